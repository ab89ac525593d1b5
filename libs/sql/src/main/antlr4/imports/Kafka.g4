// Kafka's topics, the feeds and captures that use them, and a table's changes.
grammar Kafka;

kafkaStatement
    : CREATE TOPIC (IF NOT EXISTS)? topic = identifier AS STRING ON BROKER broker = identifier  # createTopic
    | DROP TOPIC (IF EXISTS)? identifier                                                        # dropTopic
    | CREATE FEED (IF NOT EXISTS)? qualifiedName FROM TOPIC topic = identifier (FORMAT format = identifier)?
        (APPEND INTO tableName | UPSERT INTO tableName (KEY identifierList)?)
        feedOption* (START AT seek = identifier)?                                               # createFeed
    | ALTER FEED qualifiedName (STOP | START (AT seek = identifier)? | feedOption+)             # alterFeed
    | CREATE CAPTURE (IF NOT EXISTS)? name = qualifiedName FROM table = qualifiedName changeKey?
        TO TOPIC identifier (WITHOUT SNAPSHOT)?                                                 # createCapture
    | ALTER CAPTURE qualifiedName (STOP | START | RESET (WITHOUT SNAPSHOT)?)                    # alterCapture
    | DROP (FEED | CAPTURE) (IF EXISTS)? qualifiedName                                          # dropPipe
    ;

feedOption
    : ERRORS INTO qualifiedName
    | (WITH | WITHOUT) ROUNDING
    | ENCODING '(' fieldEncoding (',' fieldEncoding)* ')'
    ;
fieldEncoding : name = identifier form = identifier NUMBER_LITERAL? ;

changeRange : CHANGES AFTER SCN after = value (TO SCN upTo = value)? changeKey? ;
changeKey : KEY identifierList | WITHOUT KEY ;

kafkaWord : APPEND | BROKER | CAPTURE | CHANGES | ENCODING | FEED | FORMAT | RESET | ROUNDING | SNAPSHOT | STOP | TOPIC ;

APPEND : 'APPEND'; BROKER : 'BROKER'; CAPTURE : 'CAPTURE'; CHANGES : 'CHANGES'; ENCODING : 'ENCODING'; FEED : 'FEED';
FORMAT : 'FORMAT'; RESET : 'RESET'; ROUNDING : 'ROUNDING'; SNAPSHOT : 'SNAPSHOT'; STOP : 'STOP'; TOPIC : 'TOPIC';
