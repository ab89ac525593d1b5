-- The tables that the examples in docs/ use. Running it again replaces them.

DROP TABLE IF EXISTS claim CASCADE CONSTRAINTS;
DROP TABLE IF EXISTS stage;
DROP TABLE IF EXISTS provider CASCADE CONSTRAINTS;
DROP TABLE IF EXISTS sales;
DROP TABLE IF EXISTS shops;

-- An insurer's claims, the providers who sent them, and claims that have yet to be merged in.
CREATE TABLE provider (id NUMBER(9) PRIMARY KEY, name VARCHAR2(40) NOT NULL, city VARCHAR2(20), state CHAR(2), rate NUMBER, score NUMBER);
INSERT INTO provider VALUES (1, 'Elm Clinic', 'Albany', 'NY', 90, 4), (2, 'Oak Surgery', 'Buffalo', 'NY', 120, 5), (3, 'Ash Dental', 'Hartford', 'CT', 75, 3);

CREATE TABLE claim (id NUMBER(12), svc DATE, cust VARCHAR2(12), prov NUMBER(9), status CHAR(1) DEFAULT 'O', amt NUMBER(12,2))
  PARTITION BY RANGE (svc) SUBPARTITION BY LIST (cust)
  SUBPARTITION TEMPLATE (SUBPARTITION c1 VALUES ('C1'), SUBPARTITION oth VALUES (DEFAULT))
  (PARTITION q1 VALUES LESS THAN (DATE '2024-04-01'), PARTITION pmax VALUES LESS THAN (MAXVALUE));
CREATE INDEX claim_svc ON claim (svc) LOCAL;
INSERT INTO claim
  SELECT LEVEL, DATE '2024-01-01' + MOD(LEVEL, 180), 'C' || (MOD(LEVEL, 4) + 1), MOD(LEVEL, 3) + 1,
         CASE WHEN MOD(LEVEL * 37, 1000) < 600 THEN 'P' ELSE 'O' END, MOD(LEVEL * 37, 1000) + 10
  FROM dual CONNECT BY LEVEL <= 1000;

CREATE TABLE stage FOR EXCHANGE WITH TABLE claim;
INSERT INTO stage VALUES (4, DATE '2024-01-05', 'C1', 2, 'P', 160), (1001, DATE '2024-02-10', 'C1', 1, 'O', 9500), (1002, DATE '2024-03-01', 'C1', 3, 'O', 42.5);

-- A bakery's shops, and four months of their sales.
CREATE TABLE shops (name VARCHAR2(20) PRIMARY KEY, city VARCHAR2(20), country VARCHAR2(20));
INSERT INTO shops VALUES ('North', 'Paris', 'France'), ('South', 'Lyon', 'France'), ('East', 'Milan', 'Italy');

CREATE TABLE sales (sold DATE, shop VARCHAR2(20), amount NUMBER(10,2))
  PARTITION BY RANGE (sold) (
    PARTITION jan VALUES LESS THAN (DATE '2025-02-01'), PARTITION feb VALUES LESS THAN (DATE '2025-03-01'),
    PARTITION mar VALUES LESS THAN (DATE '2025-04-01'), PARTITION later VALUES LESS THAN (MAXVALUE));
INSERT INTO sales
  SELECT DATE '2025-01-01' + MOD(LEVEL, 120), DECODE(MOD(LEVEL, 7), 0, 'East', 1, 'South', 2, 'South', 'North'), 2.5 + MOD(LEVEL, 11)
  FROM dual CONNECT BY LEVEL <= 6000;
COMMIT;
