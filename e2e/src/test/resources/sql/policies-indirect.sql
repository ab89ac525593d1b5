-- Indirect ways to what was not granted, each of which is closed.
CREATE USER shop IDENTIFIED BY shop;
CREATE USER eve IDENTIFIED BY eve;
CREATE USER vault DEFAULT TABLESPACE users NO AUTHENTICATION;
GRANT CONNECT, RESOURCE, CREATE VIEW, CREATE MATERIALIZED VIEW, CREATE SYNONYM, CREATE PROCEDURE TO shop, eve;
CREATE TABLE vault.pay AS SELECT 'secret' label FROM dual;
CONNECT shop;
CREATE TABLE o (id NUMBER(6), region VARCHAR2(5), card VARCHAR2(10));
INSERT INTO o SELECT LEVEL, CASE LEVEL WHEN 2 THEN 'E' ELSE 'W' END, CASE LEVEL WHEN 2 THEN 'HIDDEN' ELSE 'A' END FROM dual CONNECT BY LEVEL <= 10000;
CREATE TABLE dim (k NUMBER(6) PRIMARY KEY, t VARCHAR2(5));
INSERT INTO dim VALUES (1, 'x'), (2, 'y');
CREATE VIEW west AS SELECT * FROM o WHERE region = 'W';
GRANT SELECT, INSERT, UPDATE, DELETE ON west TO eve;
GRANT SELECT ON dim TO eve;
CREATE INDEX o_card ON o (card);

-- Whether another part of a query gets to fail does not depend on the hidden values.
CONNECT eve;
ALTER SESSION SET optimizer_table_scale = 100000;
SELECT COUNT(*) FROM shop.west WHERE card > 'HIDDEM' AND id = (SELECT k FROM shop.dim);
=! SUBQUERY_RETURNS_MANY_ROWS
SELECT COUNT(*) FROM shop.west WHERE card > 'HIDDEN' AND id = (SELECT k FROM shop.dim);
=! SUBQUERY_RETURNS_MANY_ROWS
CREATE MATERIALIZED VIEW kept AS SELECT * FROM shop.west WHERE id = 1 / 0;
=! INVALID_VIEW
CONNECT admin;
CREATE POLICY p ON shop.o USING (USER = 'SHOP' OR region = 'W');
GRANT SELECT ON shop.o TO eve;
CONNECT eve;
SELECT COUNT(*) FROM shop.o WHERE card = 'HIDDEN' AND id = (SELECT k FROM shop.dim);
=! SUBQUERY_RETURNS_MANY_ROWS
SELECT COUNT(*) FROM shop.o WHERE card = 'HIDDEM' AND id = (SELECT k FROM shop.dim);
=! SUBQUERY_RETURNS_MANY_ROWS
SELECT COUNT(*) FROM shop.o WHERE card = 'Z' AND id = (SELECT k FROM shop.dim);
=! SUBQUERY_RETURNS_MANY_ROWS
SELECT COUNT(*) FROM shop.o JOIN shop.dim ON id = k WHERE card > 'HIDDEM' AND TO_NUMBER(t) = 1;
=! INVALID_NUMBER
SELECT COUNT(*) FROM shop.o JOIN shop.dim ON id = k WHERE card > 'HIDDEN' AND TO_NUMBER(t) = 1;
=! INVALID_NUMBER
SELECT COUNT(*) FROM shop.o JOIN shop.dim ON id = k WHERE card < 'Z' AND UPPER(t) IN ('X', 'Y');
=> 1
ALTER SESSION SET optimizer_table_scale = 1;

-- A table's owner cannot turn a policy's sub-query on what only its author may read.
CONNECT shop;
CREATE TABLE labels AS SELECT '***' label FROM dual;
CONNECT admin;
CREATE MASK m ON shop.o (card) AS (SELECT MAX(label) FROM labels);
CONNECT shop;
DROP TABLE labels;
CREATE SYNONYM labels FOR vault.pay;
SELECT MAX(card) FROM o;
=! INVALID_POLICY
CONNECT eve;
SELECT * FROM shop.labels;
=! TABLE_NOT_FOUND
=- VAULT
CONNECT admin;
DROP MASK m ON shop.o;

-- Nor can a reader have it answered from stale rows.
CONNECT shop;
CREATE TABLE acl (who VARCHAR2(10), region VARCHAR2(5));
INSERT INTO acl VALUES ('EVE', 'E');
CREATE MATERIALIZED VIEW old_acl ENABLE QUERY REWRITE AS SELECT who, region FROM acl;
DELETE FROM acl;
CREATE MATERIALIZED VIEW copy AS SELECT id, region FROM o WHERE id < 3;
GRANT SELECT ON copy TO eve;
CONNECT admin;
CREATE OR REPLACE POLICY p ON shop.o USING (USER = 'SHOP' OR region IN (SELECT region FROM acl WHERE who = USER));
CONNECT eve;
ALTER SESSION SET query_rewrite_integrity = stale_tolerated;
SELECT /*+ REWRITE */ COUNT(*) FROM shop.o;
=> 0

-- Only a policy on reading a materialized view stands in for its sources', and only such a one restricts it.
CONNECT admin;
CREATE MASK m ON shop.copy (id);
CREATE POLICY w ON shop.copy FOR INSERT USING (1 = 1);
CONNECT eve;
SELECT COUNT(*) FROM shop.copy;
=! INSUFFICIENT_PRIVILEGES
CONNECT admin;
CREATE OR REPLACE POLICY p ON shop.o FOR INSERT USING (region = 'W');
CONNECT shop;
EXEC DBMS_MVIEW.REFRESH('copy', 'C');
CONNECT eve;
SELECT COUNT(*) FROM shop.copy;
=> 2

-- MERGE matches every row that can be seen, and puts each kind of change to its own policies.
CONNECT shop;
CREATE TABLE job (id NUMBER(2), st VARCHAR2(5));
INSERT INTO job VALUES (1, 'OPEN'), (2, 'DONE'), (5, 'KEEP');
CREATE VIEW news AS SELECT LEVEL id FROM dual CONNECT BY LEVEL <= 3;
CONNECT admin;
CREATE POLICY u ON shop.job FOR UPDATE USING (id <> 2);
CREATE POLICY i ON shop.job FOR INSERT USING (st = 'OPEN');
CREATE POLICY d ON shop.job FOR DELETE USING (id <> 5);
CONNECT shop;
MERGE INTO job j USING news n ON (j.id = n.id) WHEN MATCHED THEN UPDATE SET st = 'SHUT' WHEN NOT MATCHED THEN INSERT VALUES (n.id, 'SHUT');
=! POLICY_VIOLATED
MERGE INTO job j USING news n ON (j.id = n.id) WHEN MATCHED THEN UPDATE SET st = 'SHUT' WHEN NOT MATCHED THEN INSERT VALUES (n.id, 'OPEN');
MERGE INTO job j USING dual ON (j.id > 2) WHEN MATCHED THEN UPDATE SET st = 'GONE' DELETE WHERE st = 'GONE';
SELECT * FROM job ORDER BY id;
=> 1 | SHUT
=> 2 | DONE
=> 5 | GONE

-- ALTER alone tests no values, and a foreign key goes with REFERENCES.
CREATE TABLE b (id NUMBER(2) PRIMARY KEY, card VARCHAR2(10));
INSERT INTO b VALUES (1, 'HIDDEN');
GRANT ALTER, REFERENCES, INDEX ON b TO eve;
CONNECT eve;
ALTER TABLE shop.b ADD CHECK (TO_NUMBER(card) > 0);
=! INSUFFICIENT_PRIVILEGES
ALTER TABLE shop.b ADD note VARCHAR2(10);
CREATE INDEX b_note ON shop.b (note);
CREATE TABLE child (id NUMBER(2) REFERENCES shop.b);
CONNECT shop;
REVOKE REFERENCES ON b FROM eve;
=! REVOKE_NEEDS_CASCADE
REVOKE REFERENCES ON b FROM eve CASCADE CONSTRAINTS;
CREATE TABLE z (a VARCHAR2(4000) DEFAULT DBMS_METADATA.GET_DDL('TABLE', 'B'));
=! MISPLACED_FUNCTION
CONNECT eve;
INSERT INTO child VALUES (9);
SELECT COUNT(*) FROM user_constraints;
=> 0

-- The dictionary and the audit trail are lent as tables are.
CONNECT admin;
CREATE VIEW vaults AS SELECT table_name FROM dba_tables WHERE owner = 'VAULT';
CREATE VIEW my_trail AS SELECT sql_text FROM unified_audit_trail WHERE dbusername IN (SELECT 'NOBODY' FROM dual UNION SELECT 'NONE' FROM dual);
GRANT SELECT ON vaults TO eve;
GRANT SELECT ON my_trail TO eve;
GRANT SELECT ON dba_tables TO eve;
=! NOT_SUPPORTED
GRANT AUDIT_VIEWER TO shop;
CREATE DATABASE LINK l CONNECT TO u IDENTIFIED BY p USING 'jdbc:oracle:thin:scott/t1ger@nowhere';
=! INVALID_DEFINITION
SELECT sql_text FROM unified_audit_trail WHERE action_name = 'CREATE DATABASE LINK' AND object_name = 'L';
=> CREATE DATABASE LINK l CONNECT TO u IDENTIFIED BY * USING *
CREATE MATERIALIZED VIEW vault.again AS SELECT * FROM vault.pay;
SELECT COUNT(*) FROM unified_audit_trail WHERE dbusername = 'ADMIN' AND action_name = 'SELECT' AND object_schema = 'VAULT' AND object_name = 'PAY';
=> 1
CONNECT shop;
CREATE VIEW everything AS SELECT * FROM unified_audit_trail;
GRANT SELECT ON everything TO eve;
CONNECT eve;
SELECT * FROM admin.vaults WHERE table_name = 'PAY';
=> PAY
SELECT COUNT(*) FROM admin.my_trail WHERE TO_NUMBER(sql_text) = 1;
=> 0
SELECT COUNT(*) FROM shop.everything;
=! INSUFFICIENT_PRIVILEGES

-- An administrator is a member of PUBLIC, and learns no counts or arguments from a protected schema's statements.
CONNECT shop;
GRANT SELECT ON dim TO PUBLIC;
ALTER USER shop IDENTIFIED BY shop;
CONNECT admin;
ALTER USER shop ENABLE PROTECTION;
SELECT COUNT(*) FROM shop.dim;
=! INSUFFICIENT_PRIVILEGES
CONNECT shop;
GRANT SELECT ON b TO PUBLIC;
=! INVALID_GRANT
DELETE FROM o WHERE id > 5000;
COMMIT;
EXEC DBMS_STATS.GATHER_TABLE_STATS('SHOP', TRIM('DIM     '));
CONNECT admin;
SELECT MAX(rows_processed) FROM v$sql WHERE sql_text LIKE 'DELETE /* in a protected%';
=> 0
SELECT sql_text FROM unified_audit_trail WHERE dbusername = 'SHOP' AND object_name LIKE 'DBMS_STATS%';
=> EXECUTE ...
CONNECT shop;
ALTER USER shop DISABLE PROTECTION;
CONNECT admin;
DROP VIEW vaults;
DROP VIEW my_trail;
DROP USER eve CASCADE;
DROP USER shop CASCADE;
DROP USER vault CASCADE;
