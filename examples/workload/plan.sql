-- Three kinds of user on one warehouse.
BEGIN
  DBMS_RESOURCE_MANAGER.CREATE_PENDING_AREA();
  DBMS_RESOURCE_MANAGER.CREATE_CONSUMER_GROUP('POWER', 'Analysts who write their own queries');
  DBMS_RESOURCE_MANAGER.CREATE_CONSUMER_GROUP('REPORTS', 'Many users of fixed reports');
  DBMS_RESOURCE_MANAGER.CREATE_CONSUMER_GROUP('BACKGROUND', 'Extracts, and whatever has run too long');
  DBMS_RESOURCE_MANAGER.CREATE_PLAN('DAYTIME', 'While people are waiting for answers');

  -- A statement that takes a minute, or is expected to, goes on in the background.
  DBMS_RESOURCE_MANAGER.CREATE_PLAN_DIRECTIVE(plan => 'DAYTIME', group_or_subplan => 'POWER', mgmt_p1 => 70,
    switch_time => 60, switch_group => 'BACKGROUND', switch_estimate => TRUE);

  -- One that is expected to take over 30 seconds is refused. If the estimate was too low, it is cancelled after 120.
  DBMS_RESOURCE_MANAGER.CREATE_PLAN_DIRECTIVE(plan => 'DAYTIME', group_or_subplan => 'REPORTS', mgmt_p1 => 20,
    parallel_degree_limit_p1 => 1, active_sess_pool_p1 => 40, queueing_p1 => 60,
    max_est_exec_time => 30, switch_time => 120, switch_group => 'CANCEL_SQL');

  DBMS_RESOURCE_MANAGER.CREATE_PLAN_DIRECTIVE(plan => 'DAYTIME', group_or_subplan => 'BACKGROUND', mgmt_p1 => 10,
    active_sess_pool_p1 => 5, queue_length => 20);

  -- Everyone else has what these leave.
  DBMS_RESOURCE_MANAGER.CREATE_PLAN_DIRECTIVE(plan => 'DAYTIME', group_or_subplan => 'OTHER_GROUPS', mgmt_p2 => 100);

  DBMS_RESOURCE_MANAGER.SET_CONSUMER_GROUP_MAPPING(DBMS_RESOURCE_MANAGER.ORACLE_USER, 'ANALYST', 'POWER');
  DBMS_RESOURCE_MANAGER.SET_CONSUMER_GROUP_MAPPING(DBMS_RESOURCE_MANAGER.ORACLE_USER, 'REPORTER', 'REPORTS');
  DBMS_RESOURCE_MANAGER.SET_CONSUMER_GROUP_MAPPING(DBMS_RESOURCE_MANAGER.ORACLE_USER, 'BATCH', 'BACKGROUND');
  DBMS_RESOURCE_MANAGER.SUBMIT_PENDING_AREA();
END;
/

ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = 'DAYTIME';

SELECT group_or_subplan, cpu_percent, active_sess_pool_p1, parallel_degree_limit_p1, max_est_exec_time, switch_time, switch_group
FROM dba_rsrc_plan_directives WHERE plan = 'DAYTIME' ORDER BY cpu_percent DESC;
