// Changes to columns; constraints, indexes, sequences, synonyms and comments.
grammar Schema;

schemaStatement
    : ALTER TABLE qualifiedName RENAME TO identifier                                            # renameTable
    | ALTER TABLE qualifiedName alteration+                                                     # alterDefinition
    | RENAME identifier TO identifier                                                           # renameObject
    | COMMENT ON (TABLE | COLUMN) qualifiedName IS text = (STRING | QUOTED_STRING)              # commentOn
    | indexDefinition                                                                           # createIndex
    | ALTER INDEX qualifiedName indexAction                                                     # alterIndex
    | DROP INDEX (IF EXISTS)? qualifiedName ONLINE? FORCE?                                      # dropIndex
    | CREATE SEQUENCE (IF NOT EXISTS)? qualifiedName sequenceOption*                            # createSequence
    | ALTER SEQUENCE qualifiedName sequenceOption+                                              # alterSequence
    | DROP SEQUENCE (IF EXISTS)? qualifiedName                                                  # dropSequence
    | CREATE (OR REPLACE)? PUBLIC? SYNONYM qualifiedName FOR qualifiedName                      # createSynonym
    | DROP PUBLIC? SYNONYM (IF EXISTS)? qualifiedName FORCE?                                    # dropSynonym
    ;

alteration
    : ADD clustering                                                                            # addClustering
    | DROP CLUSTERING                                                                           # dropClustering
    | ADD ('(' tableElement (',' tableElement)* ')' | tableConstraint+ | columnDefinition)      # addElements
    | MODIFY constraintName constraintState+ CASCADE?                                           # modifyConstraint
    | MODIFY PARTITION identifier localIndexesAction                                            # modifyLocalIndexes
    | MODIFY SUBPARTITION identifier localIndexesAction                                         # modifyLocalIndexes
    | MODIFY ('(' columnDefinition (',' columnDefinition)* ')' | columnDefinition)              # modifyColumns
    | (DROP | SET UNUSED) (COLUMN identifier | identifierList) (CASCADE CONSTRAINTS)?           # dropColumns
    | DROP UNUSED COLUMNS                                                                       # dropUnusedColumns
    | DROP constraintName CASCADE? indexFate? ONLINE?                                           # dropConstraint
    | (ENABLE | DISABLE) (VALIDATE | NOVALIDATE)? constraintName usingIndex? CASCADE? indexFate?    # switchConstraint
    | RENAME COLUMN identifier TO identifier                                                    # renameColumn
    | RENAME CONSTRAINT identifier TO identifier                                                # renameConstraint
    ;
localIndexesAction : REBUILD? UNUSABLE LOCAL INDEXES ;

constraintName : CONSTRAINT identifier | PRIMARY KEY | UNIQUE identifierList ;
constraintState
    : ENABLE | DISABLE | VALIDATE | NOVALIDATE | RELY | NORELY | NOT? DEFERRABLE | INITIALLY (IMMEDIATE | DEFERRED)
    | usingIndex | EXCEPTIONS INTO qualifiedName
    ;
onDelete : ON DELETE (CASCADE | SET NULL) ;
usingIndex : USING INDEX (indexProperty+ | existingIndex | '(' indexDefinition ')')? ;
existingIndex : (identifier '.')? plainName ;
plainName : IDENTIFIER | QUOTED_IDENTIFIER | securityWord ;
indexFate : (KEEP | DROP) INDEX ;

indexDefinition
    : CREATE (UNIQUE | BITMAP)? INDEX (IF NOT EXISTS)? name = qualifiedName ON table = qualifiedName
        '(' indexKey (',' indexKey)* ')' (FROM joinedTable (',' joinedTable)* WHERE expression)? indexProperty*
    ;
indexKey : value (ASC | DESC)? ;
indexProperty
    : LOCAL ('(' indexPartition (',' indexPartition)* ')' | STORE IN identifierList)?
    | GLOBAL globalPartitioning?
    | UNUSABLE
    | indexStorage
    ;
globalPartitioning
    : PARTITION BY (RANGE | HASH) key = identifierList
        (PARTITIONS NUMBER_LITERAL (STORE IN identifierList)? | '(' indexPartition (',' indexPartition)* ')')
    ;
indexPartition
    : PARTITION identifier? (VALUES LESS THAN '(' partitionValue (',' partitionValue)* ')')? indexStorage*
        ('(' indexSubpartition (',' indexSubpartition)* ')')?
    ;
indexSubpartition : SUBPARTITION identifier? indexStorage* ;
indexStorage
    : TABLESPACE identifier | LOGGING | NOLOGGING | NOPARALLEL | PARALLEL NUMBER_LITERAL? | ONLINE | REVERSE | NOSORT
    | (PCTFREE | INITRANS | MAXTRANS) NUMBER_LITERAL | COMPRESS NUMBER_LITERAL? | NOCOMPRESS | COMPUTE STATISTICS
    | STORAGE '(' (identifier | NUMBER_LITERAL | DEFAULT)+ ')'
    ;
indexAction
    : RENAME TO identifier                                                                      # renameIndex
    | (MODIFY indexPart)? UNUSABLE                                                              # makeIndexUnusable
    | REBUILD indexPart? indexStorage*                                                          # rebuildIndex
    | indexStorage+                                                                             # storeIndex
    ;
indexPart : (PARTITION | SUBPARTITION) identifier ;

sequenceOption
    : option = (START | INCREMENT) (WITH | BY) wholeNumber
    | option = (MAXVALUE | MINVALUE | CACHE) wholeNumber
    | option = (NOMAXVALUE | NOMINVALUE | CYCLE | NOCYCLE | NOCACHE | ORDER | NOORDER | RESTART)
    | option = (NOKEEP | NOSCALE | GLOBAL)
    ;
wholeNumber : ('+' | '-')? NUMBER_LITERAL ;

schemaWord
    : ADD | BITMAP | CACHE | COLUMNS | COMMENT | COMPUTE | CYCLE | DEFERRABLE | DEFERRED | DISABLE | EXCEPTIONS | FORCE
    | GLOBAL | IMMEDIATE | INCREMENT | INDEX | INDEXES | INITIALLY | MAXTRANS | MINVALUE | MODIFY | NOCACHE | NOCYCLE
    | NOKEEP | NOMAXVALUE | NOMINVALUE | NOORDER | NORELY | NOSCALE | NOSORT | NOVALIDATE | ONLINE | PUBLIC | REBUILD
    | RELY | RENAME | RESTART | REVERSE | SEQUENCE | START | STATISTICS | SUBPARTITION | SYNONYM | TABLESPACE | UNUSABLE
    | UNUSED | VALIDATE
    ;

ADD : 'ADD'; BITMAP : 'BITMAP'; CACHE : 'CACHE'; COLUMNS : 'COLUMNS'; COMMENT : 'COMMENT'; COMPUTE : 'COMPUTE';
CYCLE : 'CYCLE'; DEFERRABLE : 'DEFERRABLE'; DEFERRED : 'DEFERRED'; DELETE : 'DELETE'; DISABLE : 'DISABLE';
EXCEPTIONS : 'EXCEPTIONS'; FORCE : 'FORCE'; GLOBAL : 'GLOBAL'; IMMEDIATE : 'IMMEDIATE'; INCREMENT : 'INCREMENT';
INDEX : 'INDEX'; INDEXES : 'INDEXES'; INITIALLY : 'INITIALLY'; MAXTRANS : 'MAXTRANS'; MINVALUE : 'MINVALUE';
MODIFY : 'MODIFY'; NOCACHE : 'NOCACHE'; NOCYCLE : 'NOCYCLE'; NOKEEP : 'NOKEEP'; NOMAXVALUE : 'NOMAXVALUE';
NOMINVALUE : 'NOMINVALUE'; NOORDER : 'NOORDER'; NORELY : 'NORELY'; NOSCALE : 'NOSCALE'; NOSORT : 'NOSORT';
NOVALIDATE : 'NOVALIDATE'; ONLINE : 'ONLINE'; PUBLIC : 'PUBLIC'; REBUILD : 'REBUILD'; RELY : 'RELY'; RENAME : 'RENAME';
RESTART : 'RESTART'; REVERSE : 'REVERSE'; SEQUENCE : 'SEQUENCE'; START : 'START'; STATISTICS : 'STATISTICS';
SUBPARTITION : 'SUBPARTITION'; SYNONYM : 'SYNONYM'; TABLESPACE : 'TABLESPACE'; UNUSABLE : 'UNUSABLE'; UNUSED : 'UNUSED';
VALIDATE : 'VALIDATE';
