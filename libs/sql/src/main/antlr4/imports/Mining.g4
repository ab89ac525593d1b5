// Mining models, and the functions that score rows with them.
grammar Mining;

miningStatement
    : CREATE (OR REPLACE)? MINING MODEL (IF NOT EXISTS)? qualifiedName
        USING algorithm = identifier ('(' miningSetting (',' miningSetting)* ')')? AS query # createMiningModel
    | DROP MINING MODEL (IF EXISTS)? qualifiedName                                          # dropMiningModel
    ;

miningSetting : name = identifier '=' (NUMBER_LITERAL | TRUE | FALSE | column = identifier) ;

scoring
    : function = (PREDICTION | PREDICTION_PROBABILITY | CLUSTER_ID | FEATURE_VALUE)
        '(' qualifiedName (',' expression)? USING selectItem (',' selectItem)* ')'
    ;

miningWord : CLUSTER_ID | FEATURE_VALUE | MINING | PREDICTION | PREDICTION_PROBABILITY ;

CLUSTER_ID : 'CLUSTER_ID'; FEATURE_VALUE : 'FEATURE_VALUE'; MINING : 'MINING'; PREDICTION : 'PREDICTION';
PREDICTION_PROBABILITY : 'PREDICTION_PROBABILITY';
