// Table functions in Java.
grammar Routines;

functionStatement
    : CREATE (OR REPLACE)? FUNCTION qualifiedName parameters = functionFields? RETURN TABLE columns = functionFields
        PIPELINED? (AS | IS) LANGUAGE JAVA NAME_WORD STRING                                     # createFunction
    | DROP FUNCTION (IF EXISTS)? qualifiedName                                                  # dropFunction
    ;
functionFields : '(' functionField (',' functionField)* ')' ;
functionField : identifier IN? (SYS_REFCURSOR | dataType) ;

tableArgument : CURSOR '(' query ')' | expression ;

routineWord : CURSOR | FUNCTION | JAVA | LANGUAGE | PIPELINED | SYS_REFCURSOR ;

CURSOR : 'CURSOR'; FUNCTION : 'FUNCTION'; JAVA : 'JAVA'; LANGUAGE : 'LANGUAGE'; PIPELINED : 'PIPELINED';
SYS_REFCURSOR : 'SYS_REFCURSOR';
