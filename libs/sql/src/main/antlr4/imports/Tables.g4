// Columns, constraints and a table's properties.
grammar Tables;

tableElement : tableConstraint | columnDefinition ;
columnDefinition : identifier dataType? (DEFAULT value)? columnEncryption? columnConstraint* ;
columnConstraint : (CONSTRAINT identifier)? (NOT? NULL | otherConstraint) constraintState* ;
tableConstraint : (CONSTRAINT identifier)? otherConstraint constraintState* ;
otherConstraint
    : (PRIMARY KEY | UNIQUE) key = identifierList?
    | (FOREIGN KEY key = identifierList)? REFERENCES qualifiedName parentKey = identifierList? onDelete?
    | CHECK '(' expression ')'
    ;

dataType
    : name = (DOUBLE | CHARACTER) (PRECISION | VARYING) typeSize?
    | name = TIMESTAMP typeSize? (WITH LOCAL? TIME ZONE)?
    | name = INTERVAL intervalFields
    | (MDSYS '.')? name = (CHAR | CHARACTER | DATE | IDENTIFIER) typeSize?
    ;
typeSize : '(' (size = NUMBER_LITERAL | '*') (unit = (BYTE | CHAR) | ',' minus = '-'? scale = NUMBER_LITERAL)? ')' ;

forExchange : FOR EXCHANGE WITH TABLE qualifiedName ;
tableProperty : partitioning | physicalClause | rowMovement | clustering ;
flashCache : CELL_FLASH_CACHE policy = (KEEP | DEFAULT | NONE) ;
compression
    : NOCOMPRESS
    | (ROW STORE)? COMPRESS (BASIC | ADVANCED | FOR OLTP)?
    | (COLUMN STORE)? COMPRESS FOR (QUERY | ARCHIVE) (LOW | HIGH)?
    ;
