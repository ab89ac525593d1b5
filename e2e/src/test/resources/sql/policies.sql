-- Row policies and masks, on every path to a table's rows. CONNECT signs in as a user whose password is its name.
CREATE USER ins IDENTIFIED BY ins;
CREATE USER ann IDENTIFIED BY ann SET CONTEXT app.cust = '1';
CREATE USER bob IDENTIFIED BY bob SET CONTEXT app.cust = '2';
CREATE ROLE clerk;
CREATE ROLE payroll;
GRANT CONNECT, RESOURCE, CREATE VIEW, CREATE MATERIALIZED VIEW, CREATE SYNONYM TO ins, ann, bob;
GRANT clerk TO ann, bob;
CONNECT ins;
CREATE TABLE claim (id NUMBER(6) PRIMARY KEY, cust NUMBER(3), yr NUMBER(4), amt NUMBER(8,2), note VARCHAR2(20), ssn VARCHAR2(11))
  PARTITION BY RANGE (yr) (PARTITION y1 VALUES LESS THAN (2025), PARTITION y2 VALUES LESS THAN (MAXVALUE));
INSERT INTO claim VALUES (1, 1, 2024, 10, '11', '111-11-1111'), (2, 2, 2024, 777, 'secret', '222-22-2222');
INSERT INTO claim VALUES (3, 1, 2025, 30, '33', '333-33-3333'), (4, 2, 2025, 40, 'hush', '444-44-4444'), (5, NULL, 2025, 50, 'nobody', NULL);
CREATE TABLE cust (id NUMBER(3) PRIMARY KEY, name VARCHAR2(10));
INSERT INTO cust VALUES (1, 'one'), (2, 'two');
CREATE BITMAP INDEX claim_note ON claim (note) LOCAL;
CREATE BITMAP INDEX claim_name ON claim (cust.name) FROM claim, cust WHERE claim.cust = cust.id LOCAL;
CREATE VIEW every_claim AS SELECT * FROM claim;
CREATE MATERIALIZED VIEW by_year ENABLE QUERY REWRITE AS SELECT yr, SUM(amt) total FROM claim GROUP BY yr;
CREATE MATERIALIZED VIEW by_cust ENABLE QUERY REWRITE AS SELECT cust, yr, SUM(amt) total FROM claim GROUP BY cust, yr;
GRANT ALL ON claim TO clerk;
GRANT SELECT ON cust TO clerk;
GRANT SELECT ON every_claim TO clerk;
GRANT SELECT ON by_year TO clerk;
CREATE POLICY mine ON claim USING (cust = 1);
=! INSUFFICIENT_PRIVILEGES

-- A plan that was cached before the policy is not used after it.
CONNECT ann;
SELECT SUM(amt) FROM ins.claim;
=> 907
CONNECT admin;
CREATE POLICY mine ON ins.claim USING (nothing = 1);
=! INVALID_POLICY
CREATE POLICY mine ON ins.claim USING (USER = 'INS' OR cust = SYS_CONTEXT('app', 'cust'));
SELECT COUNT(*) FROM ins.claim;
=> 0
CONNECT ins;
SELECT COUNT(*) FROM claim;
=> 5
DROP POLICY mine ON claim;
=! INSUFFICIENT_PRIVILEGES
CONNECT bob;
SELECT SUM(amt) FROM ins.claim;
=> 817
CONNECT ann;
SELECT SUM(amt) FROM ins.claim;
=> 40

-- Views, synonyms, sub-queries, joins, partitions, samples, indexes and the past.
CREATE SYNONYM claims FOR ins.claim;
CREATE VIEW own_view AS SELECT id FROM claims;
SELECT id FROM ins.every_claim UNION ALL SELECT id FROM own_view;
=> 1
=> 3
=> 1
=> 3
SELECT name, (SELECT MAX(amt) FROM claims c WHERE c.cust = cust.id) FROM ins.cust;
=> one | 30
=> two | NULL
SELECT name FROM ins.cust WHERE id NOT IN (SELECT cust FROM claims);
=> two
SELECT name, COUNT(*) FROM claims c, ins.cust WHERE c.cust = cust.id GROUP BY name;
=> one | 2
WITH r (n) AS (SELECT MIN(id) FROM claims UNION ALL SELECT id FROM r, claims WHERE id = n + 1) SELECT n FROM r;
=> 1
SELECT id FROM claims PARTITION (y1);
=> 1
SELECT COUNT(*) FROM claims SAMPLE (99.999999) SEED (1) WHERE cust = 2;
=> 0
SELECT COUNT(*) FROM claims WHERE note = 'secret';
=> 0
SELECT COUNT(*) FROM claims AS OF SCN DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER;
=> 2
CREATE TABLE copied AS SELECT * FROM claims;
CREATE TABLE unloaded ORGANIZATION EXTERNAL (TYPE ORACLE_DATAPUMP DEFAULT DIRECTORY staging LOCATION ('claims.parquet')) AS SELECT id FROM claims;
SELECT (SELECT COUNT(*) FROM copied), COUNT(*) FROM unloaded;
=> 2 | 2

-- A rewrite applies the policy to the view, or does not happen.
SELECT yr, SUM(amt) FROM ins.claim GROUP BY yr;
=> 2024 | 10
=> 2025 | 30
=# rewritten with BY_CUST
SELECT * FROM ins.by_year;
=! INSUFFICIENT_PRIVILEGES
CREATE MATERIALIZED VIEW stolen AS SELECT * FROM ins.claim;
=! INSUFFICIENT_PRIVILEGES
EXEC DBMS_MVIEW.EXPLAIN_REWRITE('SELECT SUM(amt) FROM ins.claim');
=! INSUFFICIENT_PRIVILEGES

-- No expression of the user's sees a hidden row, so none can fail on one.
SELECT id FROM claims WHERE TO_NUMBER(note) > 0;
=> 1
=> 3
SELECT id FROM claims WHERE amt = 777 AND 1 / (amt - 777) = 1;
=> (no rows)
SELECT id FROM (SELECT id, TO_NUMBER(note) n FROM ins.every_claim) WHERE n = 11;
=> 1
SELECT c.id FROM claims c, ins.cust d WHERE (d.id = 1 AND TO_NUMBER(note) = 11) OR (d.id = 2 AND 1 / (amt - 777) > 0);
=> 1
SELECT name FROM ins.cust d WHERE EXISTS (SELECT 1 FROM claims WHERE TO_NUMBER(note) = 11 * d.id);
=> one
SELECT id FROM claims WHERE amt = 777 AND id = TO_NUMBER('x');
=! INVALID_NUMBER
SELECT id FROM claims WHERE amt = 778 AND id = TO_NUMBER('x');
=! INVALID_NUMBER
SELECT id FROM claims WHERE 1 / (amt - 10) > 0;
=! DIVISION_BY_ZERO

-- Figures would tell of the hidden rows.
SELECT id FROM claims WHERE amt > 700;
=> (no rows)
=# no figures
SELECT num_rows, blocks FROM all_tables WHERE table_name IN ('CLAIM', 'BY_YEAR') UNION SELECT num_rows, blocks FROM all_tab_partitions WHERE table_name = 'CLAIM'
  UNION SELECT num_rows, NULL FROM all_indexes WHERE table_name = 'CLAIM' UNION SELECT num_distinct, NULL FROM all_tab_columns WHERE table_name = 'CLAIM'
  UNION SELECT extents, bytes FROM all_segments WHERE segment_name = 'CLAIM';
=> NULL | NULL
SELECT num_rows FROM all_tables WHERE owner = 'INS' AND table_name = 'CUST';
=> 2
EXPLAIN ANALYZE SELECT id FROM claims WHERE amt > 700;
=~ TABLE ACCESS STORAGE FULL \| CLAIM \| +\| +\| +\| +\|
=- skips|Bytes|bytes:|partitions:
EXPLAIN PLAN FOR SELECT id FROM claims WHERE note = 'secret';
=~ the plan has no figures
=- skips|Bytes|partitions:

-- Changes reach only the rows that pass, and must leave them passing.
UPDATE claims SET amt = amt + 1;
DELETE FROM claims WHERE 1 / (amt - 777) > 0 OR id = 2;
UPDATE claims SET cust = 2 WHERE id = 1;
=! POLICY_VIOLATED
INSERT INTO claims (id, cust, yr) VALUES (6, 2, 2025);
=! POLICY_VIOLATED
INSERT INTO claims (id, cust, yr) VALUES (6, NULL, 2025);
=! POLICY_VIOLATED
INSERT ALL INTO claims (id, cust, yr) VALUES (6, 1, 2025) INTO claims (id, cust, yr) VALUES (7, 2, 2025) SELECT * FROM dual;
=! POLICY_VIOLATED
MERGE INTO claims c USING (SELECT 4 id FROM dual) s ON (c.id = s.id) WHEN MATCHED THEN UPDATE SET amt = 0;
MERGE INTO claims c USING (SELECT 8 id FROM dual) s ON (c.id = s.id) WHEN NOT MATCHED THEN INSERT (id, cust, yr) VALUES (8, 2, 2025);
=! POLICY_VIOLATED
INSERT INTO claims (id, cust, yr, amt) VALUES (6, 1.4, 2025, 6);
COMMIT;
CONNECT ins;
SELECT id, cust, amt FROM claim;
=> 1 | 1 | 11
=> 2 | 2 | 777
=> 3 | 1 | 31
=> 4 | 2 | 40
=> 5 | NULL | 50
=> 6 | 1 | 6
CONNECT bob;
DELETE FROM ins.claim;
SELECT COUNT(*) FROM ins.claim;
=> 0
ROLLBACK;

-- Work on the whole table is for those whom no policy restricts.
CONNECT ann;
CREATE TABLE swapped FOR EXCHANGE WITH TABLE ins.claim;
ALTER TABLE ins.claim EXCHANGE PARTITION y1 WITH TABLE swapped;
=! INSUFFICIENT_PRIVILEGES
ALTER TABLE ins.claim ADD CHECK (amt < 700);
=! INSUFFICIENT_PRIVILEGES
ALTER TABLE ins.claim RENAME COLUMN cust TO was;
=! INSUFFICIENT_PRIVILEGES
CREATE UNIQUE INDEX ins.claim_cust ON ins.claim (cust);
=! INSUFFICIENT_PRIVILEGES
CONNECT admin;
ALTER TABLE ins.claim ADD CHECK (amt < 700);
=! CANNOT_VALIDATE_CHECK
=- 777
ALTER TABLE ins.claim DROP COLUMN cust;
=! INVALID_POLICY
GRANT EXEMPT ACCESS POLICY TO bob;
CONNECT bob;
SELECT COUNT(*) FROM ins.claim;
=> 6
CONNECT admin;
REVOKE EXEMPT ACCESS POLICY FROM bob;

-- A mask is applied before anything that the user wrote.
CREATE MASK ssn ON ins.claim (ssn) AS 'xxx-' || SUBSTR(ssn, -4) UNLESS (USER = 'INS' OR SYS_CONTEXT('SYS_SESSION_ROLES', 'payroll') = 'TRUE');
CREATE MASK again ON ins.claim (ssn);
=! POLICY_EXISTS
CREATE MASK of_key ON ins.claim (yr);
=! INVALID_POLICY
CONNECT ann;
SELECT id, ssn FROM ins.every_claim WHERE id < 6;
=> 1 | xxx-1111
=> 3 | xxx-3333
SELECT COUNT(*), MAX(LENGTH(ssn)) FROM claims WHERE ssn LIKE '111%' OR ssn = '333-33-3333';
=> 0 | NULL
SELECT TO_NUMBER(ssn) FROM claims WHERE id = 1;
=! INVALID_NUMBER
=- 111-11
UPDATE claims SET note = ssn WHERE id = 1 OR ssn = '333-33-3333';
MERGE INTO claims c USING (SELECT 3 id FROM dual) s ON (c.id = s.id) WHEN MATCHED THEN UPDATE SET note = c.ssn;
EXEC DBMS_ERRLOG.CREATE_ERROR_LOG('ins.claim', 'log', 'ann');
UPDATE claims SET amt = 1e9 LOG ERRORS INTO log REJECT LIMIT UNLIMITED;
=! INSUFFICIENT_PRIVILEGES
COMMIT;
CONNECT admin;
GRANT payroll TO ann;
CONNECT ann;
SELECT note, ssn FROM claims WHERE id < 6;
=> xxx-1111 | 111-11-1111
=> xxx-3333 | 333-33-3333

-- A policy may read a table that its users cannot, and a middle tier may set the context.
CONNECT admin;
CREATE TABLE may_see (who VARCHAR2(10), cust NUMBER(3));
INSERT INTO may_see VALUES ('ANN', 1);
CREATE OR REPLACE POLICY mine ON ins.claim
  USING (cust IN (SELECT cust FROM admin.may_see WHERE who = USER) OR cust = SYS_CONTEXT('web', 'cust'));
CREATE CONTEXT web USING payroll;
CONNECT bob;
EXEC DBMS_SESSION.SET_CONTEXT('web', 'cust', 2);
=! INSUFFICIENT_PRIVILEGES
SELECT COUNT(*) FROM ins.claim;
=> 0
CONNECT ann;
SELECT id FROM claims WHERE 1 / (amt - 777) < 0 AND amt > 10;
=> 1
=> 3
SELECT c.id FROM claims c JOIN ins.cust d ON 1 / (amt - 777) < d.id - 1 WHERE d.name = 'one' AND amt > 10;
=> 1
=> 3
EXEC DBMS_SESSION.SET_CONTEXT('web', 'cust', 2);
SELECT COUNT(*) FROM claims;
=> 5
CONNECT admin;
REVOKE payroll FROM ann;
CONNECT ann;
SELECT COUNT(*) FROM claims;
=> 3

-- A policy that cannot be bound hides everything.
CONNECT admin;
DROP TABLE may_see;
CONNECT ann;
SELECT COUNT(*) FROM claims;
=! INVALID_POLICY

-- Oracle's packages.
CONNECT admin;
EXEC DBMS_RLS.DROP_POLICY('ins', 'claim', 'mine');
DROP MASK ssn ON ins.claim;
EXEC DBMS_RLS.ADD_POLICY(object_schema => 'INS', object_name => 'CLAIM', policy_name => 'OWN', policy_function => 'CUST_FILTER');
=! NOT_SUPPORTED
EXEC DBMS_RLS.ADD_POLICY('ins', 'claim', 'own', policy_function => 'yr = 2024', statement_types => 'select, update', update_check => FALSE);
EXEC DBMS_RLS.ADD_POLICY('ins', 'claim', 'notes', policy_function => 'cust = 1', sec_relevant_cols => 'note', sec_relevant_cols_opt => DBMS_RLS.ALL_ROWS);
EXEC DBMS_REDACT.ADD_POLICY('ins', 'claim', 'amounts', 'amt', DBMS_REDACT.FULL, expression => 'USER <> ''BOB'' -- a comment');
SELECT policy_name, predicate, sel, ins, chk_option FROM dba_policies WHERE object_owner = 'INS';
=> OWN | yr = 2024 | YES | NO | NO
CONNECT ann;
SELECT id, amt, note FROM claims;
=> 1 | 0 | xxx-1111
=> 2 | 0 | NULL
CONNECT admin;
EXEC DBMS_RLS.ENABLE_POLICY('ins', 'claim', 'own', FALSE);
CONNECT bob;
SELECT SUM(amt) FROM ins.claim;
=> 915

-- A view is a fence too, for a user who has nothing but the view.
CONNECT ins;
CREATE TABLE pay (who VARCHAR2(10), grade VARCHAR2(10), n NUMBER);
INSERT INTO pay VALUES ('ANN', '7', 1), ('BOB', 'boss', 2), ('ANN', '9', 3), ('ANN', '8', 2);
CREATE VIEW my_pay AS SELECT grade, n FROM pay WHERE who = USER ORDER BY n DESC;
GRANT SELECT ON my_pay TO ann;
CONNECT ann;
SELECT grade FROM ins.my_pay WHERE TO_NUMBER(grade) > 0 AND ROWNUM <= 2;
=> 9
=> 8
=# no figures
CONNECT admin;
DROP USER ins CASCADE;
DROP USER ann CASCADE;
DROP USER bob CASCADE;
DROP ROLE clerk;
DROP ROLE payroll;
