grammar OracleSql;

options { caseInsensitive = true; }

// Each feature's grammar has its own keywords, and a rule that lists those which may still be names.
import Cubes, Dictionary, Dml, Encryption, External, Functions, Kafka, Links, Mining, Partitions, Procedures, Queries,
    Routines, Schema, Security, Spatial, Tables, Tablespaces, Views, Workload, Tokens;

singleStatement : statement EOF ;
singleQuery : query EOF ;
singleExpression : expression EOF ;
singleName : qualifiedName EOF ;
singleType : dataType EOF ;
nameList : qualifiedName (',' qualifiedName)* EOF ;

statement
    : query                                                                                     # queryStatement
    | EXPLAIN PLAN (SET STATEMENT_ID '=' STRING)? FOR statement                                 # explainPlan
    | EXPLAIN ANALYZE query                                                                     # explainAnalyze
    | INSERT INTO tableName partitionSelector? identifier? identifierList?
        (VALUES valuesRow (',' valuesRow)* | query) errorLogging?                               # insert
    | dmlStatement                                                                              # changeRows
    | CREATE TABLE (IF NOT EXISTS)? qualifiedName ('(' tableElement (',' tableElement)* ')')?
        externalOrganization? tableProperty* (AS query | forExchange tableProperty*)?           # createTable
    | externalStatement                                                                         # defineExternal
    | partitionStatement                                                                        # maintainPartitions
    | lockStatement                                                                             # lockPartition
    | DROP TABLE (IF EXISTS)? qualifiedName (CASCADE CONSTRAINTS)? PURGE?                       # dropTable
    | TRUNCATE TABLE qualifiedName ((DROP ALL? | REUSE) STORAGE)?                               # truncateTable
    | CREATE (OR REPLACE)? VIEW qualifiedName identifierList? AS query (WITH READ ONLY)?        # createView
    | DROP VIEW (IF EXISTS)? qualifiedName (CASCADE CONSTRAINTS)?                               # dropView
    | COMMIT WORK?                                                                              # commit
    | ROLLBACK WORK?                                                                            # rollback
    | ALTER SESSION SET setting+                                                                # alterSession
    | tablespaceStatement                                                                       # defineTablespace
    | resumableStatement                                                                        # setResumable
    | linkStatement                                                                             # defineLink
    | describeStatement                                                                         # describe
    | procedureStatement                                                                        # callProcedures
    | schemaStatement                                                                           # changeSchema
    | miningStatement                                                                           # mine
    | viewStatement                                                                             # defineView
    | cubeStatement                                                                             # defineCube
    | securityStatement                                                                         # secure
    | functionStatement                                                                         # defineFunction
    | keyStatement                                                                              # setKey
    | kafkaStatement                                                                            # definePipe
    | workloadStatement                                                                         # manageWorkload
    ;

setting : name = identifier '=' (STRING | TRUE | FALSE | CHAR | NUMBER_LITERAL | word = identifier) ;

valuesRow : '(' insertValue (',' insertValue)* ')' ;
insertValue : DEFAULT | expression ;

// Queries

query : (WITH commonTable (',' commonTable)*)? queryTerm setOperation* (orderBy | siblingOrder)? rowLimit ;
commonTable : identifier identifierList? AS '(' query ')' searchClause? cycleClause? ;
setOperation : operator = (UNION | INTERSECT | MINUS | EXCEPT) ALL? queryTerm ;
queryTerm : select | '(' query ')' ;

orderBy : ORDER BY sortItem (',' sortItem)* ;
sortItem : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;
rowLimit
    : (OFFSET offset = value (ROW | ROWS))?
        (FETCH (FIRST | NEXT) (count = value PERCENT?)? (ROW | ROWS) (ONLY | WITH TIES))?
    ;

select
    : SELECT (DISTINCT | UNIQUE | ALL)? selectItem (',' selectItem)*
        (FROM joinedTable (',' joinedTable)*)?
        (WHERE where = expression)?
        connectBy?
        (GROUP BY groupingElement (',' groupingElement)* (HAVING having = expression)?
        | HAVING having = expression (GROUP BY groupingElement (',' groupingElement)*)?)?
        model?
    ;
selectItem : '*' | qualifiedName '.' '*' | expression (AS? identifier)? ;

groupingElement
    : (ROLLUP | CUBE) '(' groupingSet (',' groupingSet)* ')'
    | GROUPING SETS '(' groupingElement (',' groupingElement)* ')'
    | groupingSet
    ;
groupingSet : '(' ')' | expression ;

joinedTable : tableReference join* ;
join
    : CROSS JOIN tableReference
    | NATURAL joinType JOIN tableReference
    | before = partitionedBy? joinType JOIN tableReference reshape* after = partitionedBy?
        (ON expression | USING identifierList)
    | (CROSS | OUTER) APPLY tableReference
    | reshape
    ;
joinType : INNER? | (LEFT | RIGHT | FULL) OUTER? ;
tableReference
    : tableName atLink? partitionSelector? sample? (asOf | changeRange)? tableAlias?    # namedTable
    | LATERAL? '(' query ')' tableAlias?                        # derivedTable
    | cubeSource tableAlias?                                    # cubeRows
    | '(' joinedTable ')'                                       # nestedJoin
    | TABLE '(' qualifiedName ('(' (tableArgument (',' tableArgument)*)? ')')? ')' tableAlias?   # tableFunction
    ;
tableName : qualifiedName ;
asOf : AS OF (SCN | TIMESTAMP) value ;
tableAlias : AS? aliasName ;
// Expressions. Chains are lists rather than left recursion, so that a long one does not make a deep tree.

expression : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation : NOT* value test? ;
test
    : comparison quantifier = (ANY | SOME | ALL) ('(' query ')' | expressionList)   # quantifiedTest
    | comparison value                                                              # comparisonTest
    | NOT? BETWEEN value AND value                                                  # betweenTest
    | NOT? IN ('(' query ')' | expressionList | value)                              # inTest
    | NOT? LIKE value (ESCAPE value)?                                               # likeTest
    | IS NOT? what = (NULL | TRUE | FALSE | NAN)                                    # isTest
    ;
comparison : '=' | '<>' | '!=' | '^=' | '<' | '<=' | '>' | '>=' | '<' '>' | '<' '=' | '>' '=' ;
expressionList : '(' expression (',' expression)* ')' ;

value : term (operators += ('+' | '-' | '||') term)* ;
term : factor (operators += ('*' | SLASH) factor)* ;
factor : signs += ('+' | '-')* relative = (PRIOR | CONNECT_BY_ROOT)? primary cell? datetimeSuffix* ;

primary
    : NUMBER_LITERAL                                                                # numberLiteral
    | (STRING | QUOTED_STRING)                                                      # stringLiteral
    | (NULL | TRUE | FALSE)                                                         # keywordLiteral
    | (DATE | TIMESTAMP) STRING                                                     # datetimeLiteral
    | INTERVAL STRING from = datetimeField leading = typeSize?
        (TO to = datetimeField trailing = typeSize?)?                               # intervalLiteral
    | PARAMETER                                                                     # parameter
    | CASE operand = expression? whenClause+ (ELSE otherwise = expression)? END     # caseExpression
    | (CAST | VALIDATE_CONVERSION) '(' expression AS dataType onConversionError?
        (',' expression (',' expression)?)? ')'                                     # cast
    | EXTRACT '(' identifier FROM expression ')'                                    # extract
    | TRIM '(' (side = (LEADING | TRAILING | BOTH)? characters = value? FROM)? source = value ')'   # trim
    | EXISTS '(' query ')'                                                          # exists
    | scoring                                                                       # score
    | '(' query ')'                                                                 # scalarQuery
    | expressionList                                                                # parenthesized
    | qualifiedName OUTER_JOIN?                                                     # columnReference
    | functionName '(' ('*' | (DISTINCT | UNIQUE | ALL)? expression onConversionError? (',' expression)*)?
        onOverflow? nullTreatment? ')' keepRank? (WITHIN GROUP '(' orderBy ')')?
        ((FROM (FIRST | LAST))? nullTreatment? OVER '(' window ')')?                # functionCall
    ;
functionName : (DBMS_METADATA '.' | spatialPrefix)? identifier ;
whenClause : WHEN expression THEN expression ;
datetimeField : YEAR | MONTH | DAY | HOUR | MINUTE | SECOND ;
nullTreatment : (IGNORE | RESPECT) NULLS ;

window : (PARTITION BY expression (',' expression)*)? orderBy? frame? ;
frame : (ROWS | RANGE) (BETWEEN frameBound AND frameBound | frameBound) ;
frameBound : CURRENT ROW | (UNBOUNDED | value) (PRECEDING | FOLLOWING) ;

// Names

qualifiedName : identifier ('.' identifier)* ;
identifierList : '(' identifier (',' identifier)* ')' ;
identifier : aliasName | EXCEPT | FULL | INNER | LEFT | NATURAL | OUTER | RIGHT | USING ;
// Without the words that may follow a table, so that LEFT JOIN is never a table called LEFT and an inner join.
aliasName : IDENTIFIER | QUOTED_IDENTIFIER | nonReserved ;
nonReserved
    : ADVANCED | ANALYZE | APPLY | ARCHIVE | BASIC | BOTH | BYTE | CASCADE | CAST | CELL_FLASH_CACHE | CHARACTER
    | COMMIT | CONSTRAINT | CONSTRAINTS | CUBE | CURRENT | DAY | DOUBLE | ENABLE | END | ESCAPE | EXPLAIN | EXTRACT
    | FETCH | FIRST | FOLLOWING | FOREIGN | GROUPING | HASH | HIGH | HOUR | IF | IGNORE | INITRANS | INTERVAL | KEEP
    | KEY | LAST | LATERAL | LEADING | LESS | LIST | LOCAL | LOGGING | LOW | MAXVALUE | MINUTE | MONTH | NAN | NEXT
    | NOLOGGING | NONE | NOPARALLEL | NULLS | OF | OFFSET | OLTP | ONLY | OVER | PARALLEL | PARTITION | PARTITIONS
    | PCTUSED | PERCENT | PLAN | PRECEDING | PRECISION | PRIMARY | PURGE | QUERY | RANGE | READ | REFERENCES | REPLACE
    | RESPECT | REUSE | ROLLBACK | ROLLUP | SCN | SECOND | SESSION | SETS | SOME | STATEMENT_ID | STORAGE | STORE | THAN
    | TIES | TIME | TIMESTAMP | TRAILING | TRIM | TRUNCATE | UNBOUNDED | VARYING | WITHIN | WORK | YEAR | ZONE
    | cubeWord | dictionaryWord | dmlWord | encryptionWord | externalWord | functionWord | kafkaWord | linkWord
    | miningWord | partitionWord | procedureWord | queryWord | routineWord | schemaWord | securityWord | spatialWord
    | tablespaceWord | viewWord | workloadWord
    ;

ADVANCED : 'ADVANCED'; ALL : 'ALL'; ALTER : 'ALTER'; AND : 'AND'; ANY : 'ANY'; APPLY : 'APPLY'; ARCHIVE : 'ARCHIVE';
AS : 'AS'; ASC : 'ASC'; BASIC : 'BASIC'; BETWEEN : 'BETWEEN'; BOTH : 'BOTH'; BY : 'BY'; BYTE : 'BYTE';
CASCADE : 'CASCADE'; CASE : 'CASE'; CAST : 'CAST'; CELL_FLASH_CACHE : 'CELL_FLASH_CACHE'; CHAR : 'CHAR';
CHARACTER : 'CHARACTER'; CHECK : 'CHECK'; COLUMN : 'COLUMN'; COMMIT : 'COMMIT'; COMPRESS : 'COMPRESS';
CONSTRAINT : 'CONSTRAINT'; CONSTRAINTS : 'CONSTRAINTS'; CREATE : 'CREATE'; CROSS : 'CROSS'; CUBE : 'CUBE';
CURRENT : 'CURRENT'; DATE : 'DATE'; DAY : 'DAY'; DEFAULT : 'DEFAULT'; DESC : 'DESC'; DISTINCT : 'DISTINCT';
DOUBLE : 'DOUBLE'; DROP : 'DROP'; ELSE : 'ELSE'; ENABLE : 'ENABLE'; END : 'END'; ESCAPE : 'ESCAPE'; EXCEPT : 'EXCEPT';
EXISTS : 'EXISTS'; EXPLAIN : 'EXPLAIN'; EXTRACT : 'EXTRACT'; FALSE : 'FALSE'; FETCH : 'FETCH'; FIRST : 'FIRST';
FOLLOWING : 'FOLLOWING'; FOR : 'FOR'; FOREIGN : 'FOREIGN'; FROM : 'FROM'; FULL : 'FULL'; GROUP : 'GROUP';
GROUPING : 'GROUPING'; HASH : 'HASH'; HAVING : 'HAVING'; HIGH : 'HIGH'; HOUR : 'HOUR'; IF : 'IF'; IGNORE : 'IGNORE';
IN : 'IN'; INITRANS : 'INITRANS'; INNER : 'INNER'; INSERT : 'INSERT'; INTERSECT : 'INTERSECT'; INTERVAL : 'INTERVAL';
INTO : 'INTO'; IS : 'IS'; JOIN : 'JOIN'; KEEP : 'KEEP'; KEY : 'KEY'; LAST : 'LAST'; LATERAL : 'LATERAL';
LEADING : 'LEADING'; LEFT : 'LEFT'; LESS : 'LESS'; LIKE : 'LIKE'; LIST : 'LIST'; LOCAL : 'LOCAL'; LOGGING : 'LOGGING';
LOW : 'LOW'; MAXVALUE : 'MAXVALUE'; MINUS : 'MINUS'; MINUTE : 'MINUTE'; MONTH : 'MONTH'; NAN : 'NAN';
NATURAL : 'NATURAL'; NEXT : 'NEXT'; NOCOMPRESS : 'NOCOMPRESS'; NOLOGGING : 'NOLOGGING'; NONE : 'NONE';
NOPARALLEL : 'NOPARALLEL'; NOT : 'NOT'; NULL : 'NULL'; NULLS : 'NULLS'; OFFSET : 'OFFSET'; OLTP : 'OLTP'; ON : 'ON';
ONLY : 'ONLY'; OR : 'OR'; ORDER : 'ORDER'; OUTER : 'OUTER'; OVER : 'OVER'; PARALLEL : 'PARALLEL';
PARTITION : 'PARTITION'; PARTITIONS : 'PARTITIONS'; PCTFREE : 'PCTFREE'; PCTUSED : 'PCTUSED'; PERCENT : 'PERCENT';
PLAN : 'PLAN'; PRECEDING : 'PRECEDING'; PRECISION : 'PRECISION'; PRIMARY : 'PRIMARY'; PURGE : 'PURGE';
QUERY : 'QUERY'; RANGE : 'RANGE'; READ : 'READ'; REFERENCES : 'REFERENCES'; REPLACE : 'REPLACE'; RESPECT : 'RESPECT';
REUSE : 'REUSE'; RIGHT : 'RIGHT'; ROLLBACK : 'ROLLBACK'; ROLLUP : 'ROLLUP'; ROW : 'ROW'; ROWS : 'ROWS';
SECOND : 'SECOND'; SELECT : 'SELECT'; SESSION : 'SESSION'; SET : 'SET'; SETS : 'SETS'; SOME : 'SOME';
STATEMENT_ID : 'STATEMENT_ID'; STORAGE : 'STORAGE'; STORE : 'STORE'; TABLE : 'TABLE'; THAN : 'THAN'; THEN : 'THEN';
TIES : 'TIES'; TIME : 'TIME'; TIMESTAMP : 'TIMESTAMP'; TO : 'TO'; TRAILING : 'TRAILING'; TRIM : 'TRIM'; TRUE : 'TRUE';
TRUNCATE : 'TRUNCATE'; UNBOUNDED : 'UNBOUNDED'; UNION : 'UNION'; UNIQUE : 'UNIQUE'; USING : 'USING';
VALUES : 'VALUES'; VARYING : 'VARYING'; VIEW : 'VIEW'; WHEN : 'WHEN'; WHERE : 'WHERE'; WITH : 'WITH';
WITHIN : 'WITHIN'; WORK : 'WORK'; YEAR : 'YEAR'; ZONE : 'ZONE'; OF : 'OF'; SCN : 'SCN'; ANALYZE : 'ANALYZE';
