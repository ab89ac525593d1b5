// Tablespaces, their files, and statements that wait for space.
grammar Tablespaces;

tablespaceStatement
    : CREATE (BIGFILE | SMALLFILE)? TABLESPACE (IF NOT EXISTS)? identifier
        (DATAFILE (dataFile (',' dataFile)*)?)? tablespaceProperty*                             # createTablespace
    | ALTER TABLESPACE identifier tablespaceAction                                              # alterTablespace
    | ALTER DATABASE DATAFILE STRING fileChange                                                 # alterDataFile
    | DROP TABLESPACE (IF EXISTS)? identifier
        (INCLUDING CONTENTS ((AND | KEEP) DATAFILES)? (CASCADE CONSTRAINTS)?)?                  # dropTablespace
    ;

resumableStatement : ALTER SESSION (ENABLE RESUMABLE (TIMEOUT NUMBER_LITERAL)? (NAME_WORD STRING)? | DISABLE RESUMABLE) ;

dataFile : (STRING (SIZE byteSize)? | SIZE byteSize) REUSE? autoextend? | autoextend ;
autoextend : AUTOEXTEND (OFF | ON (NEXT next = byteSize)? (MAXSIZE (UNLIMITED | max = byteSize))?) ;
byteSize : NUMBER_LITERAL IDENTIFIER? ;
fileChange : RESIZE byteSize | autoextend ;

tablespaceProperty
    : tablespaceDefaults | ONLINE | OFFLINE | ignoredProperty | BLOCKSIZE byteSize | tablespaceEncryption
    | EXTENT MANAGEMENT (LOCAL (AUTOALLOCATE | UNIFORM (SIZE byteSize)?)? | DICTIONARY)
    | SEGMENT SPACE_WORD MANAGEMENT (AUTO | MANUAL)
    ;
tablespaceDefaults : DEFAULT (TABLE? compression extentStorage? | extentStorage) ;
extentStorage : STORAGE '(' (identifier | NUMBER_LITERAL)+ ')' ;
ignoredProperty : LOGGING | NOLOGGING | NO? FORCE LOGGING | FLASHBACK (ON | OFF) | MINIMUM EXTENT byteSize | PERMANENT ;

tablespaceAction
    : READ (ONLY | WRITE) | ONLINE | OFFLINE (NORMAL | TEMPORARY | IMMEDIATE)? | RENAME TO identifier
    | ADD DATAFILE (dataFile (',' dataFile)*)? | DROP DATAFILE STRING | fileChange
    | tablespaceDefaults | ignoredProperty | COALESCE | (BEGIN | END) BACKUP
    ;

tablespaceWord
    : AUTO | AUTOALLOCATE | AUTOEXTEND | BACKUP | BIGFILE | BLOCKSIZE | COALESCE | CONTENTS | DATABASE | DATAFILE
    | DATAFILES | DICTIONARY | DISABLE | EXTENT | FLASHBACK | FORCE | INCLUDING | MANAGEMENT | MANUAL | MAXSIZE | MINIMUM
    | NAME_WORD | NO | NORMAL | OFF | PERMANENT | RESIZE | RESUMABLE | SEGMENT | SMALLFILE | SPACE_WORD | TABLESPACE
    | TEMPORARY | TIMEOUT | UNIFORM | UNLIMITED | WRITE | ADD | IMMEDIATE | OFFLINE | ONLINE | RENAME | SIZE
    ;

ADD : 'ADD'; AUTO : 'AUTO'; AUTOALLOCATE : 'AUTOALLOCATE'; AUTOEXTEND : 'AUTOEXTEND'; BACKUP : 'BACKUP';
BIGFILE : 'BIGFILE'; BLOCKSIZE : 'BLOCKSIZE'; COALESCE : 'COALESCE'; CONTENTS : 'CONTENTS'; DATABASE : 'DATABASE';
DATAFILE : 'DATAFILE'; DATAFILES : 'DATAFILES'; DICTIONARY : 'DICTIONARY'; DISABLE : 'DISABLE'; EXTENT : 'EXTENT';
FLASHBACK : 'FLASHBACK'; FORCE : 'FORCE'; IMMEDIATE : 'IMMEDIATE'; INCLUDING : 'INCLUDING'; MANAGEMENT : 'MANAGEMENT';
MANUAL : 'MANUAL'; MAXSIZE : 'MAXSIZE'; MINIMUM : 'MINIMUM'; NAME_WORD : 'NAME'; NO : 'NO'; NORMAL : 'NORMAL';
OFF : 'OFF'; OFFLINE : 'OFFLINE'; ONLINE : 'ONLINE'; PERMANENT : 'PERMANENT'; RENAME : 'RENAME'; RESIZE : 'RESIZE';
RESUMABLE : 'RESUMABLE'; SEGMENT : 'SEGMENT'; SIZE : 'SIZE'; SMALLFILE : 'SMALLFILE'; SPACE_WORD : 'SPACE';
TABLESPACE : 'TABLESPACE'; TEMPORARY : 'TEMPORARY'; TIMEOUT : 'TIMEOUT'; UNIFORM : 'UNIFORM'; UNLIMITED : 'UNLIMITED';
WRITE : 'WRITE';
