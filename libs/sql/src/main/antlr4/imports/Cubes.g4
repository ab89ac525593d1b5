// Cubes, and the row sources that calculate, allocate and forecast.
grammar Cubes;

cubeStatement
    : CREATE CUBE (IF NOT EXISTS)? qualifiedName ON cubeTable cubeDimension+
        MEASURES '(' aliased (',' aliased)* ')' cubeOption*                     # createCube
    | ALTER CUBE qualifiedName REBUILD cubeOption*                              # rebuildCube
    | DROP CUBE (IF EXISTS)? qualifiedName                                      # dropCube
    ;
cubeTable : qualifiedName tableAlias? ;
cubeDimension
    : DIMENSION qualifiedName cubeJoin* (TIME '(' date = expression ')')?
        (HIERARCHY (hierarchy = identifier | '(' aliased (CHILD OF aliased)* ')'))?
    ;
cubeJoin : JOIN cubeTable ON expression ;
cubeOption : STORE NUMBER_LITERAL VIEWS | REFRESH ON (COMMIT | DEMAND) | TABLESPACE identifier ;

cubeSource
    : CUBE_TABLE '(' qualifiedName (BY levelList)? (MEASURES cubeColumn (',' cubeColumn)*)? ')'         # cubeCells
    | CUBE_ALLOCATE '(' '(' query ')' OVER qualifiedName TO levelList (BY basis = identifier)?
        (DECIMALS NUMBER_LITERAL)? ')'                                                                  # allocation
    | FORECAST '(' '(' query ')' (PARTITION BY levelList)? ORDER BY period = identifier (EVERY unit = identifier)?
        MEASURES measure = identifier HORIZON horizon = NUMBER_LITERAL
        (SEASON season = NUMBER_LITERAL)? MULTIPLICATIVE? (USING method = identifier identifierList?)?
        (CONFIDENCE confidence = NUMBER_LITERAL)? ')'                                                   # forecasting
    ;
levelList : identifier (',' identifier)* ;
cubeColumn
    : (measure = identifier
        | calculation = identifier '(' measure = identifier (',' (NUMBER_LITERAL | dimension = identifier))? ')')
        (AS? alias = identifier)?
    ;

cubeWord
    : CONFIDENCE | CUBE_ALLOCATE | CUBE_TABLE | DECIMALS | EVERY | FORECAST | HORIZON | MULTIPLICATIVE | SEASON | VIEWS
    ;

CONFIDENCE : 'CONFIDENCE'; CUBE_ALLOCATE : 'CUBE_ALLOCATE'; CUBE_TABLE : 'CUBE_TABLE'; DECIMALS : 'DECIMALS';
EVERY : 'EVERY'; FORECAST : 'FORECAST'; HORIZON : 'HORIZON'; MULTIPLICATIVE : 'MULTIPLICATIVE'; SEASON : 'SEASON';
VIEWS : 'VIEWS';
