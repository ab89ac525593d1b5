// Users, roles, grants, contexts, row policies and masks.
grammar Security;

securityStatement
    : CREATE USER (IF NOT EXISTS)? identifier userOption* credentials userOption*           # createUser
    | ALTER USER identifier (credentials userOption* | userOption+)                         # alterUser
    | DROP USER (IF EXISTS)? identifier CASCADE?                                            # dropUser
    | CREATE ROLE (IF NOT EXISTS)? identifier (NOT IDENTIFIED)?                             # createRole
    | DROP ROLE (IF EXISTS)? identifier                                                     # dropRole
    | GRANT privileges TO grantees (WITH option = (ADMIN | GRANT) OPTION)?                  # grantPrivileges
    | REVOKE privileges FROM grantees (CASCADE CONSTRAINTS)?                                # revokePrivileges
    | CREATE (OR REPLACE)? CONTEXT identifier USING identifier                              # createContext
    | DROP CONTEXT identifier                                                               # dropContext
    | CREATE (OR REPLACE)? POLICY identifier ON qualifiedName
        (FOR policyAction (',' policyAction)*)? USING '(' expression ')'                    # createPolicy
    | CREATE (OR REPLACE)? MASK identifier ON qualifiedName identifierList
        (AS mask = value)? (UNLESS '(' expression ')')?                                     # createMask
    | ALTER (POLICY | MASK) identifier ON qualifiedName (ENABLE | DISABLE)                  # alterPolicy
    | DROP (POLICY | MASK) (IF EXISTS)? identifier ON qualifiedName                         # dropPolicy
    ;

credentials : IDENTIFIED (BY password (REPLACE password)? | GLOBALLY AS STRING) | NO AUTHENTICATION ;

password : identifier | STRING ;

userOption
    : ACCOUNT (LOCK | UNLOCK)
    | (ENABLE | DISABLE) DICTIONARY? PROTECTION
    | DEFAULT TABLESPACE tablespace = identifier
    | SET CONTEXT identifier '.' identifier '=' (STRING | NULL)
    | QUOTA (UNLIMITED | byteSize) ON identifier
    | TEMPORARY TABLESPACE identifier
    | PROFILE DEFAULT
    | DEFAULT ROLE ALL
    ;

privileges
    : privilege (',' privilege)* (ON (DIRECTORY directory = identifier | TOPIC topic = identifier | (MINING MODEL)? qualifiedName))?
    ;

privilege : ON? ~(',' | ON | TO | FROM | OPEN)+ identifierList? ;

grantees : identifier (',' identifier)* ;

policyAction : SELECT | INSERT | UPDATE | DELETE ;

securityWord
    : ACCOUNT | ADMIN | AUTHENTICATION | CONTEXT | GLOBALLY | GRANT | MASK | OPTION | POLICY | PROFILE | PROTECTION | QUOTA | REVOKE | ROLE
    | UNLESS | UNLOCK | USER
    ;

AUTHENTICATION : 'AUTHENTICATION';
ACCOUNT : 'ACCOUNT'; ADMIN : 'ADMIN'; CONTEXT : 'CONTEXT'; GLOBALLY : 'GLOBALLY'; GRANT : 'GRANT'; MASK : 'MASK';
OPTION : 'OPTION'; POLICY : 'POLICY'; PROFILE : 'PROFILE'; PROTECTION : 'PROTECTION'; QUOTA : 'QUOTA'; REVOKE : 'REVOKE';
ROLE : 'ROLE'; UNLESS : 'UNLESS'; UNLOCK : 'UNLOCK'; USER : 'USER';
