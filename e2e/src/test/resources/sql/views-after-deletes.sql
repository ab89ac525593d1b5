-- A fast refresh subtracts exactly the rows that went since its build, whatever other refreshes were tried meanwhile.
CREATE TABLE vd_sale AS SELECT LEVEL n, MOD(LEVEL, 2) k FROM dual CONNECT BY LEVEL <= 100;
CREATE MATERIALIZED VIEW vd_sums REFRESH FAST ON DEMAND AS SELECT k, SUM(n) s, COUNT(n) c, COUNT(*) a FROM vd_sale GROUP BY k;
DELETE FROM vd_sale WHERE n IN (1, 2);
COMMIT;
EXEC DBMS_MVIEW.REFRESH('vd_sums', 'F');
DELETE FROM vd_sale WHERE n = 3;
INSERT INTO vd_sale VALUES (1000, 0), (2000, 0);
COMMIT;
DELETE FROM vd_sale WHERE n = 1000;
COMMIT;
EXEC DBMS_MVIEW.REFRESH('vd_sums', 'F');
SELECT k, s, a FROM vd_sums ORDER BY k;
=> 0 | 4548 | 50
=> 1 | 2496 | 48

-- The second view fails, so the first one's refresh is undone after it has read the table.
CREATE MATERIALIZED VIEW vd_frail AS SELECT 1 / (SUM(a) - 97) q FROM vd_sums;
DELETE FROM vd_sale WHERE n = 4;
COMMIT;
EXEC DBMS_MVIEW.REFRESH('vd_sums, vd_frail', 'FC');
=! DIVISION_BY_ZERO
DELETE FROM vd_sale WHERE n = 5;
COMMIT;
EXEC DBMS_MVIEW.REFRESH('vd_sums', 'F');
SELECT k, s, a FROM vd_sums ORDER BY k;
=> 0 | 4544 | 49
=> 1 | 2491 | 47
DROP MATERIALIZED VIEW vd_frail;
DROP MATERIALIZED VIEW vd_sums;

-- The delta of a large file is kept in a table of its own, which must not alter a value.
ALTER SESSION SET optimizer_table_scale = 100000;
CREATE TABLE vd_kinds (id NUMBER(3), p NUMBER(4, 2), c CHAR(3), t TIMESTAMP, r RAW(2), d BINARY_DOUBLE, b BOOLEAN);
INSERT INTO vd_kinds SELECT LEVEL, 99.99, 'a', TIMESTAMP '2024-01-01 00:00:00.123456', HEXTORAW('00FF'), 0.1d, TRUE
  FROM dual CONNECT BY LEVEL <= 9;
CREATE MATERIALIZED VIEW vd_rows REFRESH FAST ON DEMAND AS
  SELECT id, p / 7 q, c, c || c cc, t, r, d / 3 d, b, CAST(NULL AS DATE) z FROM vd_kinds WHERE id <> 9;
CREATE MATERIALIZED VIEW vd_groups REFRESH FAST ON DEMAND AS
  SELECT c, t, r, d, b, SUM(p) s, COUNT(p) n, SUM(p / 7) q, COUNT(p / 7) m, COUNT(*) a FROM vd_kinds GROUP BY c, t, r, d, b;
DELETE FROM vd_kinds WHERE id <= 3;
COMMIT;
EXEC DBMS_MVIEW.REFRESH('vd_rows, vd_groups', 'FF');
SELECT COUNT(*), MIN(id) FROM vd_rows;
=> 5 | 4
SELECT s, a, q - (SELECT /*+ NOREWRITE */ SUM(p / 7) FROM vd_kinds) FROM vd_groups;
=> 599.94 | 6 | 0

-- This delta is empty.
DELETE FROM vd_kinds WHERE id = 9;
COMMIT;
EXEC DBMS_MVIEW.REFRESH('vd_rows', 'F');
SELECT COUNT(*), MIN(id) FROM vd_rows;
=> 5 | 4
DROP MATERIALIZED VIEW vd_rows;
DROP MATERIALIZED VIEW vd_groups;
