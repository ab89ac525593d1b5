// Consumer groups, resource plans, and stopping other sessions.
grammar Workload;

workloadStatement
    : CREATE CONSUMER GROUP (IF NOT EXISTS)? identifier                                     # createConsumerGroup
    | ALTER CONSUMER GROUP identifier (ADD | DROP) USER grantees                            # alterConsumerGroup
    | DROP CONSUMER GROUP (IF EXISTS)? identifier                                           # dropConsumerGroup
    | CREATE (OR REPLACE)? RESOURCE PLAN identifier '(' directive (',' directive)* ')'      # createResourcePlan
    | DROP RESOURCE PLAN (IF EXISTS)? identifier                                            # dropResourcePlan
    | ALTER SYSTEM SET RESOURCE_MANAGER_PLAN '=' (STRING | plan = identifier)
        (option = identifier '=' (identifier | STRING))*                                    # activatePlan
    | ALTER SYSTEM (CANCEL SQL STRING | KILL SESSION STRING IMMEDIATE?)                     # stopSession
    ;

directive : identifier directiveLimit* ;

directiveLimit
    : (SHARES | ACTIVE | QUEUE TIMEOUT? | PARALLEL | ESTIMATE) NUMBER_LITERAL
    | AFTER ESTIMATED? NUMBER_LITERAL SECONDS (SWITCH TO identifier | CANCEL SQL | KILL SESSION)
    ;

workloadWord
    : ACTIVE | AFTER | CANCEL | CONSUMER | ESTIMATE | ESTIMATED | KILL | QUEUE | RESOURCE | RESOURCE_MANAGER_PLAN |
    SECONDS | SHARES | SQL | SWITCH | SYSTEM
    ;

ACTIVE : 'ACTIVE'; AFTER : 'AFTER'; CANCEL : 'CANCEL'; CONSUMER : 'CONSUMER'; ESTIMATE : 'ESTIMATE';
ESTIMATED : 'ESTIMATED'; KILL : 'KILL'; QUEUE : 'QUEUE'; RESOURCE : 'RESOURCE';
RESOURCE_MANAGER_PLAN : 'RESOURCE_MANAGER_PLAN'; SECONDS : 'SECONDS'; SHARES : 'SHARES'; SQL : 'SQL';
SWITCH : 'SWITCH'; SYSTEM : 'SYSTEM';
