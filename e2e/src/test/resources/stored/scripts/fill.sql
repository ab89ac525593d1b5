-- Something of most kinds that are stored; Kafka's records are in ModelCodecTest's golden files. A user's password is its name.
CREATE TABLESPACE plain DATAFILE 'plain.dbf' SIZE 64M;
CREATE TABLESPACE secret ENCRYPTION USING 'AES256' DEFAULT STORAGE (ENCRYPT);
CREATE SEQUENCE shop_ids START WITH 10 NOCACHE;

CREATE TABLE shops (id NUMBER DEFAULT shop_ids.NEXTVAL CONSTRAINT shops_pk PRIMARY KEY, city VARCHAR2(20), country VARCHAR2(20),
  place SDO_GEOMETRY(4326)) TABLESPACE plain;
INSERT INTO shops (city, country, place) VALUES ('Paris', 'France', 'POINT (2.35 48.86)');
INSERT INTO shops (city, country, place) VALUES ('Lyon', 'France', 'POINT (4.83 45.76)');
INSERT INTO shops (city, country, place) VALUES ('Rome', 'Italy', 'POINT (12.5 41.9)');
COMMENT ON TABLE shops IS 'Where we sell';

CREATE TABLE sales (id NUMBER(9), sold DATE NOT NULL, shop NUMBER NOT NULL CONSTRAINT sales_shop REFERENCES shops, channel CHAR(1),
  amount NUMBER(8,2) CONSTRAINT sales_positive CHECK (amount > 0), obsolete NUMBER) TABLESPACE plain
  PARTITION BY RANGE (sold) INTERVAL (NUMTOYMINTERVAL(1, 'YEAR')) SUBPARTITION BY LIST (channel)
  SUBPARTITION TEMPLATE (SUBPARTITION web VALUES ('W'), SUBPARTITION rest VALUES (DEFAULT))
  (PARTITION y2024 VALUES LESS THAN (DATE '2025-01-01') COMPRESS FOR ARCHIVE HIGH);
INSERT INTO sales SELECT LEVEL, CASE WHEN LEVEL <= 300 THEN DATE '2024-06-01' ELSE DATE '2025-06-01' END, 10 + MOD(LEVEL, 3),
  DECODE(MOD(LEVEL, 2), 0, 'W', 'S'), LEVEL + 0.25, 0 FROM dual CONNECT BY LEVEL <= 600;
DELETE FROM sales WHERE id <= 10;
ALTER TABLE sales DROP COLUMN obsolete;
ALTER TABLE sales ADD (currency CHAR(3) DEFAULT 'EUR');
CREATE INDEX sales_id ON sales (id);
CREATE BITMAP INDEX sales_channel ON sales (channel) LOCAL;
CREATE BITMAP INDEX sales_country ON sales (s.country) FROM sales f, shops s WHERE f.shop = s.id LOCAL;

CREATE TABLE kinds (n NUMBER, wide NUMBER(38,10), f BINARY_FLOAT, d BINARY_DOUBLE, c CHAR(3), v VARCHAR2(9 CHAR), l CLOB, day DATE,
  moment TIMESTAMP(6), r RAW(4), b BLOB, yes BOOLEAN) TABLESPACE plain PARTITION BY HASH (n) PARTITIONS 2;
INSERT INTO kinds VALUES (0.1, 1234567890123456789012345678.0123456789, 1.5f, 'NaN', 'a', 'Zürich', 'long', '2024-02-29T23:59:58',
  TIMESTAMP '0001-01-01 00:00:00.000001', 'C0FFEE', '00FF', TRUE);
INSERT INTO kinds (n) VALUES (-7);

CREATE TABLE cards (holder VARCHAR2(9), pan VARCHAR2(19)) TABLESPACE secret;
INSERT INTO cards VALUES ('ANN', '4000-0000-0000-1111'), ('BOB', '4000-0000-0000-2222');
CREATE TABLE notes (text VARCHAR2(20) ENCRYPT);
INSERT INTO notes VALUES ('under the old key');

CREATE VIEW french AS SELECT city FROM shops WHERE country = 'France';
CREATE PUBLIC SYNONYM stores FOR admin.shops;
CREATE DIMENSION geography LEVEL city IS shops.city LEVEL country IS shops.country HIERARCHY up (city CHILD OF country);
CREATE MATERIALIZED VIEW by_channel REFRESH FAST ON COMMIT ENABLE QUERY REWRITE AS
  SELECT channel, SUM(amount) total, COUNT(amount) amounts, COUNT(*) n FROM sales GROUP BY channel;
CREATE CUBE trade ON sales f DIMENSION geography JOIN shops s ON s.id = f.shop MEASURES (SUM(amount) AS revenue) STORE 1 VIEWS;
CREATE MINING MODEL line USING linear_regression (target = amount) AS SELECT id, amount FROM sales;
CREATE FUNCTION split_tags (articles SYS_REFCURSOR) RETURN TABLE (tag VARCHAR2(20)) AS LANGUAGE JAVA NAME 'SplitTags';
CREATE DATABASE LINK src CONNECT TO etl IDENTIFIED BY "etl" USING 'srcdb';
CREATE TABLE arrivals (id NUMBER) ORGANIZATION EXTERNAL (DEFAULT DIRECTORY staging LOCATION ('arrivals.csv'));

CREATE USER ann IDENTIFIED BY "ann";
CREATE ROLE clerk;
GRANT CREATE SESSION TO clerk;
GRANT clerk TO ann;
CREATE TABLE salaries (person VARCHAR2(9), team VARCHAR2(9), pay NUMBER);
INSERT INTO salaries VALUES ('ANN', 'RED', 1234), ('BOB', 'BLUE', 5678);
GRANT SELECT ON salaries TO clerk;
ALTER USER ann SET CONTEXT app.team = 'RED';
CREATE POLICY own_team ON salaries USING (USER = 'ADMIN' OR team = SYS_CONTEXT('app', 'team'));
CREATE MASK rough ON salaries (pay) AS ROUND(pay, -3);

CREATE CONSUMER GROUP reports;
ALTER CONSUMER GROUP reports ADD USER ann;
CREATE RESOURCE PLAN daytime (other_groups SHARES 8, reports SHARES 2 ACTIVE 4);
ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = daytime;
