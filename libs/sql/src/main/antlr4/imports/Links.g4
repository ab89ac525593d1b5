// Database links.
grammar Links;

linkStatement
    : CREATE PUBLIC? DATABASE LINK (IF NOT EXISTS)? qualifiedName
        linkLogin USING STRING                                                                  # createLink
    | ALTER PUBLIC? DATABASE LINK qualifiedName linkLogin                                       # alterLink
    | DROP PUBLIC? DATABASE LINK (IF EXISTS)? qualifiedName                                     # dropLink
    ;

linkLogin : CONNECT TO user = identifier IDENTIFIED BY password ;

atLink : '@' qualifiedName ;

linkWord : LINK | PUBLIC | IDENTIFIED ;

CONNECT : 'CONNECT'; DATABASE : 'DATABASE'; IDENTIFIED : 'IDENTIFIED'; LINK : 'LINK'; PUBLIC : 'PUBLIC';
