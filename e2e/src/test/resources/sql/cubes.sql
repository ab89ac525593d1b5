-- Cubes: their definition, calculations and allocation, and what keeps their views their own.
CREATE USER cuber IDENTIFIED BY cuber;
CREATE USER cube_reader IDENTIFIED BY cube_reader;
GRANT CONNECT, RESOURCE, CREATE VIEW, CREATE MATERIALIZED VIEW, CREATE DIMENSION TO cuber;
GRANT CONNECT TO cube_reader;
CREATE TABLESPACE cube_space;
CONNECT cuber;
CREATE TABLE shop (id NUMBER, city VARCHAR2(10), country VARCHAR2(10));
INSERT INTO shop VALUES (1, 'Paris', 'FR'), (2, 'Lyon', 'FR'), (3, 'Paris', 'US'), (4, NULL, 'US');
CREATE TABLE sale (sold DATE, shop NUMBER, cust NUMBER, amt NUMBER(10,2))
  PARTITION BY RANGE (sold) (PARTITION y23 VALUES LESS THAN (DATE '2024-01-01'), PARTITION y24 VALUES LESS THAN (DATE '2025-01-01'), PARTITION rest VALUES LESS THAN (MAXVALUE));
-- Shop 1 has no February, shop 9 has no row, and one sale has no date.
INSERT INTO sale VALUES (DATE '2023-12-31', 1, 1, 10), (DATE '2024-01-05', 1, 1, 20), (DATE '2024-01-06', 1, 2, 40), (DATE '2024-03-01', 1, 1, 30),
  (DATE '2024-02-10', 2, 3, 5), (DATE '2024-03-10', 2, 3, NULL), (DATE '2024-03-11', 3, 4, 7), (DATE '2024-04-01', 4, 4, 14), (DATE '2024-04-02', 9, 5, 1000),
  (NULL, 1, 1, 3);
CREATE DIMENSION place LEVEL city IS shop.city LEVEL country IS shop.country HIERARCHY up (city CHILD OF country);
CREATE CUBE c ON sale s
  DIMENSION period TIME (sold)
  DIMENSION place JOIN shop h ON h.id = s.shop
  MEASURES (SUM(amt) AS revenue, AVG(amt) AS mean, COUNT(DISTINCT cust) AS buyers, MAX(amt) - MIN(amt) spread)
  TABLESPACE cube_space;
SELECT cube_name, fact_table, refresh_mode, views, staleness FROM user_cubes;
=> C | SALE | DEMAND | 1 | FRESH
SELECT dimension_name, level_name, depth, time_unit FROM user_cube_levels ORDER BY position;
=> PERIOD | YEAR | 1 | YEAR
=> PERIOD | QUARTER | 2 | QUARTER
=> PERIOD | MONTH | 3 | MONTH
=> PERIOD | DAY | 4 | DAY
=> PLACE | COUNTRY | 1 | NULL
=> PLACE | CITY | 2 | NULL
SELECT measure_name, rolls_up FROM user_cube_measures ORDER BY position;
=> REVENUE | Y
=> MEAN | Y
=> BUYERS | N
=> SPREAD | Y
SELECT mview_name, levels, num_rows, tablespace_name FROM user_cube_views JOIN (SELECT table_name, tablespace_name FROM user_tables) ON table_name = mview_name;
=> CB$C_1 | keys of PERIOD, keys of PLACE | 10 | CUBE_SPACE
SELECT object_type FROM user_objects WHERE object_name = 'C';
=> CUBE

-- Ordinary SQL is rewritten, with or without the join that loses a fact.
SELECT /*+ REWRITE */ country, SUM(amt), AVG(amt) FROM sale JOIN shop ON id = shop WHERE sold >= DATE '2024-01-01' GROUP BY country;
=> FR | 95 | 23.75
=> US | 21 | 10.5
=# rewritten with CB$C_1
SELECT SUM(amt) FROM sale;
=> 1129
=# rewritten with CB$C_1
SELECT * FROM CUBE_TABLE(c);
=> 1129 | 125.444444444444444444 | 5 | 997
=# not rewritten
SELECT * FROM CUBE_TABLE(c BY city MEASURES revenue, SHARE_OF_PARENT(revenue)) t WHERE t.country = 'US';
=> US | Paris | 7 | 0.333333333333333333
=> US | NULL | 14 | 0.666666666666666667
=# rewritten with CB$C_1

-- A period without facts is not passed over, and the year to date starts again in January.
SELECT TO_CHAR(month, 'YYYY-MM') m, city, revenue, back1, back2, ytd, ytd_mean FROM CUBE_TABLE(c BY month, city
    MEASURES revenue, PRIOR_PERIOD(revenue) back1, PRIOR_PERIOD(revenue, 2) back2, YEAR_TO_DATE(revenue) ytd, YEAR_TO_DATE(mean) ytd_mean)
  WHERE country = 'FR' ORDER BY 2, 1;
=> 2024-02 | Lyon | 5 | NULL | NULL | 5 | 5
=> 2024-03 | Lyon | NULL | 5 | NULL | 5 | 5
=> 2023-12 | Paris | 10 | NULL | NULL | 10 | 10
=> 2024-01 | Paris | 60 | 10 | NULL | 60 | 30
=> 2024-03 | Paris | 30 | NULL | 60 | 90 | 30
=> NULL | Paris | 3 | NULL | NULL | NULL | NULL
=# rewritten with CB$C_1
SELECT revenue_prior_period, revenue_year_to_date, spread_year_to_date FROM CUBE_TABLE(c BY month MEASURES PRIOR_PERIOD(revenue), YEAR_TO_DATE(revenue), YEAR_TO_DATE(spread))
  WHERE month = DATE '2024-03-01';
=> 5 | 102 | 35
SELECT TO_CHAR(quarter, 'YYYY-Q'), p, b FROM CUBE_TABLE(c BY quarter MEASURES PRIOR_PERIOD(revenue) p, PRIOR_PERIOD(buyers) b) ORDER BY quarter;
=> 2023-4 | NULL | NULL
=> 2024-1 | 10 | 1
=> 2024-2 | 102 | 4
=> NULL | NULL | NULL
SELECT TO_CHAR(day, 'MM-DD'), p FROM CUBE_TABLE(c BY day MEASURES PRIOR_PERIOD(revenue) p) WHERE p IS NOT NULL;
=> 01-06 | 20
=> 04-02 | 14
SELECT country, ROUND(of_year, 2), ROUND(of_time, 2) FROM CUBE_TABLE(c BY year, country MEASURES SHARE_OF_PARENT(revenue, place) of_year, SHARE_OF_PARENT(revenue, period) of_time)
  WHERE year = DATE '2024-01-01';
=> FR | 0.82 | 0.88
=> US | 0.18 | 1
SELECT * FROM CUBE_TABLE(c BY year, country MEASURES SHARE_OF_PARENT(revenue));
=! INVALID_ARGUMENT 1:54
=~ must name a dimension
SELECT * FROM CUBE_TABLE(c BY country MEASURES PRIOR_PERIOD(revenue));
=! INVALID_ARGUMENT
=~ needs a level of a TIME dimension
SELECT * FROM CUBE_TABLE(c BY month MEASURES YEAR_TO_DATE(buyers));
=! INVALID_ARGUMENT
=~ COUNT\(DISTINCT cust\)
SELECT * FROM CUBE_TABLE(c BY week);
=! INVALID_IDENTIFIER 1:31
SELECT * FROM CUBE_TABLE(c MEASURES profit);
=! INVALID_IDENTIFIER 1:37
SELECT * FROM CUBE_TABLE(nothing);
=! TABLE_NOT_FOUND 1:26

-- Allocation: the parts add up exactly, and nothing is lost for want of facts or of a basis.
CREATE TABLE budget (country VARCHAR2(10), target NUMBER);
INSERT INTO budget VALUES ('FR', 60), ('FR', 40), ('US', -0.105), ('DE', 7);
SELECT * FROM CUBE_ALLOCATE((SELECT country, target FROM budget) OVER c TO city BY revenue);
=> FR | Lyon | 4.63
=> FR | Paris | 95.37
=> US | Paris | -0.04
=> US | NULL | -0.065
=> DE | NULL | 7
=# rewritten with CB$C_1
SELECT TO_CHAR(quarter, 'YYYY-Q'), n FROM CUBE_ALLOCATE((SELECT 100 n FROM dual) OVER c TO quarter DECIMALS 0) ORDER BY quarter;
=> 2023-4 | 25
=> 2024-1 | 25
=> 2024-2 | 25
=> NULL | 25
SELECT TO_CHAR(day, 'MM-DD'), n FROM CUBE_ALLOCATE((SELECT 'Lyon' city, DATE '2024-03-01' month, 1 n FROM dual) OVER c TO day BY revenue);
=> 03-10 | 1
SELECT country, n FROM CUBE_ALLOCATE((SELECT CAST(NULL AS VARCHAR2(5)) city, 1 n FROM dual) OVER c TO city);
=> US | 1
SELECT n FROM CUBE_ALLOCATE((SELECT 0.9 n FROM dual) OVER c TO quarter DECIMALS 0) ORDER BY quarter;
=> 0
=> 0
=> 0.9
=> 0
SELECT COUNT(*) FROM CUBE_ALLOCATE((SELECT target FROM budget WHERE target = 0) OVER c TO city);
=> 0
SELECT * FROM CUBE_ALLOCATE((SELECT country land, target FROM budget) OVER c TO city);
=! INVALID_IDENTIFIER
SELECT * FROM CUBE_ALLOCATE((SELECT country FROM budget) OVER c TO city);
=! TYPE_MISMATCH

-- They compose with views, materialized views and INSERT.
CREATE VIEW by_country AS SELECT * FROM CUBE_TABLE(c BY country MEASURES revenue);
CREATE MATERIALIZED VIEW kept AS SELECT * FROM CUBE_TABLE(c BY country MEASURES revenue);
INSERT INTO budget SELECT city, target FROM CUBE_ALLOCATE((SELECT country, revenue target FROM by_country) OVER c TO city BY mean);
SELECT (SELECT SUM(target) FROM budget) - 106.895, (SELECT SUM(revenue) FROM kept) FROM dual;
=> 129 | 129
ROLLBACK;

-- A stale partition is read from the facts, and a refresh reads only that.
INSERT INTO sale VALUES (DATE '2023-06-01', 2, 1, 100);
COMMIT;
SELECT staleness FROM user_cubes;
=> STALE
SELECT /*+ REWRITE */ * FROM by_country;
=> FR | 208
=> US | 21
=# rewritten with CB$C_1
EXEC DBMS_CUBE.BUILD('c', method => 'P');
SELECT staleness, last_refresh_type FROM user_mviews WHERE mview_name = 'CB$C_1';
=> FRESH | FAST_PCT
EXEC DBMS_CUBE.BUILD('c', 'X');
=! INVALID_ARGUMENT
EXEC DBMS_CUBE.BUILD('kept');
=! TABLE_NOT_FOUND

-- Its views can be refreshed and moved, and no more.
DROP MATERIALIZED VIEW cb$c_1;
=! MATERIALIZED_VIEW_IS_READ_ONLY
=~ part of cube CUBER.C
DROP MATERIALIZED VIEW cb$c_1 PRESERVE TABLE;
=! MATERIALIZED_VIEW_IS_READ_ONLY
ALTER MATERIALIZED VIEW cb$c_1 DISABLE QUERY REWRITE;
=! MATERIALIZED_VIEW_IS_READ_ONLY
ALTER MATERIALIZED VIEW cb$c_1 CONSIDER FRESH;
=! MATERIALIZED_VIEW_IS_READ_ONLY
TRUNCATE TABLE cb$c_1;
=! MATERIALIZED_VIEW_IS_READ_ONLY
DELETE FROM cb$c_1;
=! MATERIALIZED_VIEW_IS_READ_ONLY
RENAME cb$c_1 TO mine;
=! MATERIALIZED_VIEW_IS_READ_ONLY
ALTER TABLE cb$c_1 DROP COLUMN shop;
=! MATERIALIZED_VIEW_IS_READ_ONLY
CREATE TABLE swap PARTITION BY LIST (shop) (PARTITION p VALUES (DEFAULT)) AS SELECT * FROM cb$c_1 WHERE 1 = 0;
ALTER TABLE swap EXCHANGE PARTITION p WITH TABLE cb$c_1;
=! MATERIALIZED_VIEW_IS_READ_ONLY
ALTER TABLE cb$c_1 MOVE COMPRESS FOR ARCHIVE LOW;
EXEC DBMS_MVIEW.REFRESH('cb$c_1', 'C');
CONNECT admin;
DROP TABLESPACE cube_space INCLUDING CONTENTS;
=! MATERIALIZED_VIEW_IS_READ_ONLY

-- A build that fails leaves what there was.
ALTER TABLESPACE cube_space READ ONLY;
CONNECT cuber;
ALTER CUBE c REBUILD REFRESH ON COMMIT;
=! TABLESPACE_READ_ONLY
CREATE CUBE failing ON sale DIMENSION d HIERARCHY (cust) MEASURES (SUM(1 / (amt - 7)) m);
=! DIVISION_BY_ZERO
=~ Cube CUBER.FAILING could not be stored
SELECT cube_name, refresh_mode, staleness, (SELECT COUNT(*) FROM user_tables WHERE table_name LIKE 'CB$%') FROM user_cubes;
=> C | DEMAND | FRESH | 1
ALTER CUBE c REBUILD REFRESH ON COMMIT TABLESPACE users;
DELETE FROM sale WHERE amt = 100;
COMMIT;
SELECT refresh_mode, staleness FROM user_cubes;
=> COMMIT | FRESH

-- A reader needs the tables, and gets what their policies and masks allow.
CONNECT cube_reader;
SELECT * FROM CUBE_TABLE(cuber.c);
=! TABLE_NOT_FOUND
SELECT COUNT(*) FROM all_cube_levels WHERE owner = 'CUBER';
=> 0
CONNECT cuber;
GRANT SELECT ON by_country TO cube_reader;
CONNECT cube_reader;
SELECT * FROM cuber.by_country;
=> FR | 108
=> US | 21
CONNECT cuber;
GRANT SELECT ON sale TO cube_reader;
GRANT SELECT ON shop TO cube_reader;
GRANT SELECT ON cb$c_1 TO cube_reader;
CONNECT admin;
CREATE POLICY few ON cuber.sale USING (USER = 'CUBER' OR cust = 1);
GRANT EXEMPT ACCESS POLICY TO cuber;
CONNECT cube_reader;
SELECT /*+ REWRITE */ * FROM CUBE_TABLE(cuber.c BY country MEASURES revenue, SHARE_OF_PARENT(revenue));
=> FR | 63 | 1
=# not rewritten
SELECT * FROM cuber.cb$c_1;
=! INSUFFICIENT_PRIVILEGES
SELECT num_rows FROM all_cube_views WHERE owner = 'CUBER';
=> NULL
SELECT ROUND(n) FROM FORECAST((SELECT ROWNUM i, n FROM (SELECT SUM(amt) OVER () n FROM cuber.sale)) ORDER BY i MEASURES n HORIZON 1);
=> 63.0
CONNECT admin;
DROP POLICY few ON cuber.sale;
CREATE MASK vague ON cuber.shop (country) AS 'XX' UNLESS (USER = 'CUBER');
GRANT EXEMPT REDACTION POLICY TO cuber;
CONNECT cube_reader;
SELECT /*+ REWRITE */ * FROM CUBE_TABLE(cuber.c BY country MEASURES revenue);
=> XX | 129
CONNECT admin;
DROP MASK vague ON cuber.shop;
CONNECT cuber;

-- Definitions that are refused.
CREATE CUBE c ON sale DIMENSION d HIERARCHY (cust) MEASURES (COUNT(*) n);
=! NAME_IN_USE
CREATE CUBE IF NOT EXISTS c ON sale DIMENSION d HIERARCHY (cust) MEASURES (COUNT(*) n);
CREATE CUBE x ON by_country DIMENSION d HIERARCHY (country) MEASURES (COUNT(*) n);
=! TABLE_NOT_FOUND
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust CHILD OF tribe) MEASURES (COUNT(*) n);
=! INVALID_IDENTIFIER 1:60
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (amt);
=! INVALID_DEFINITION 1:62
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (SUM(amt));
=! INVALID_DEFINITION
=~ name with AS
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (MAX(sold) m);
=! TYPE_MISMATCH
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (COUNT(*) cust);
=! DUPLICATE_COLUMN
CREATE CUBE x ON sale DIMENSION d HIERARCHY (1 AS one) MEASURES (COUNT(*) n);
=! INVALID_DEFINITION
CREATE CUBE x ON sale DIMENSION d HIERARCHY (SYSDATE - sold AS age) MEASURES (COUNT(*) n);
=! INVALID_DEFINITION
=~ current time
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (SUM((SELECT 1 FROM dual)) n);
=! INVALID_DEFINITION
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (SUM(amt * ROWNUM) n);
=! INVALID_DEFINITION
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (SUM(:a) n);
=! UNBOUND_PARAMETER
CREATE CUBE x ON sale DIMENSION d TIME (cust) MEASURES (COUNT(*) n);
=! TYPE_MISMATCH
CREATE CUBE x ON sale DIMENSION d TIME (sold) HIERARCHY (year CHILD OF month) MEASURES (COUNT(*) n);
=! INVALID_DEFINITION
CREATE CUBE x ON sale DIMENSION d MEASURES (COUNT(*) n);
=! DIMENSION_NOT_FOUND
CREATE CUBE x ON sale DIMENSION place MEASURES (COUNT(*) n);
=! INVALID_DEFINITION
=~ needs a JOIN
CREATE CUBE x ON sale DIMENSION a JOIN shop ON id = shop HIERARCHY (city) DIMENSION b JOIN shop ON id = cust HIERARCHY (country) MEASURES (COUNT(*) n);
=! INVALID_DEFINITION
=~ Two tables are called SHOP
CREATE CUBE x ON sale DIMENSION d HIERARCHY (cust) MEASURES (COUNT(*) n) STORE 51 VIEWS;
=! INVALID_DEFINITION

-- Sizes are counted, so of three dimensions that go together only the combination of all is stored. The ids save nothing.
CREATE TABLE alike AS SELECT LEVEL id, MOD(LEVEL, 20) a, MOD(LEVEL, 20) + 1 b, MOD(LEVEL, 20) + 2 c FROM dual CONNECT BY LEVEL <= 20000;
CREATE CUBE few ON alike DIMENSION a HIERARCHY (a) DIMENSION b HIERARCHY (b) DIMENSION c HIERARCHY (c) DIMENSION id HIERARCHY (id) MEASURES (COUNT(*) n);
SELECT levels, num_rows FROM user_cube_views WHERE cube_name = 'FEW';
=> A, B, C | 20
DROP CUBE few;

-- Odd names stay names, and the new words still are names.
CREATE TABLE forecast (season NUMBER, "it's %s" NUMBER, views NUMBER);
INSERT INTO forecast VALUES (1, 2, 3);
CREATE CUBE "a'b %d" ON forecast every DIMENSION horizon HIERARCHY ("it's %s" CHILD OF season -- above
  ) MEASURES (SUM(every.views /* all */) "x, y");
SELECT "it's %s", n FROM CUBE_ALLOCATE((SELECT season, "x, y" n FROM CUBE_TABLE("a'b %d" BY season)) OVER "a'b %d" TO "it's %s" BY "x, y");
=> 2 | 3

-- A cube outlasts its tables, as a view does, and takes its views along.
RENAME shop TO store;
SELECT * FROM by_country;
=! INVALID_VIEW
=~ Cube CUBER.C is no longer valid
ALTER CUBE c REBUILD;
=! INVALID_VIEW
RENAME store TO shop;
SELECT staleness FROM user_mviews WHERE mview_name = 'KEPT';
=> STALE
DROP CUBE c;
SELECT staleness FROM user_mviews WHERE mview_name = 'KEPT';
=> NEEDS_COMPILE
DROP CUBE c;
=! TABLE_NOT_FOUND
DROP CUBE IF EXISTS c;
SELECT table_name FROM user_tables WHERE table_name LIKE 'CB$%';
=> CB$a'b %d_1
CONNECT admin;
DROP USER cuber CASCADE;
DROP USER cube_reader;
DROP TABLESPACE cube_space;
SELECT COUNT(*) FROM dba_objects WHERE owner = 'CUBER';
=> 0
