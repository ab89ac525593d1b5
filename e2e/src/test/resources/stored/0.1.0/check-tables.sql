-- What the bundle holds, and the folder and the repository too.
SELECT COUNT(*), SUM(amount), MIN(currency) FROM sales;
=> 589 | 180193 | EUR
SELECT COUNT(*), SUM(amount) FROM sales SUBPARTITION (y2024_web);
=> 145 | 22656.25
SELECT id, amount FROM sales WHERE id IN (10, 11, 599, 600);
=> 11 | 11.25
=> 600 | 1000
SELECT country, COUNT(*), SUM(amount) FROM sales JOIN shops s ON s.id = shop GROUP BY country;
=> France | 393 | 120658
=> Italy | 196 | 59535
SELECT id, place FROM shops WHERE SDO_WITHIN_DISTANCE(place, SDO_GEOMETRY(4.85, 45.76), 'distance=2 unit=KM') = 'TRUE';
=> 11 | SRID=4326;POINT (4.83 45.76)
SELECT n, wide, f, d, c || '.', v, l, TO_CHAR(day, 'YYYY-MM-DD HH24:MI:SS'), TO_CHAR(moment, 'YYYY-MM-DD FF6'), r, b, yes FROM kinds WHERE n = 0.1;
=> 0.1 | 1234567890123456789012345678.0123456789 | 1.5 | NaN | a  . | Zürich | long | 2024-02-29 23:59:58 | 0001-01-01 000001 | C0FFEE | 00FF | true
SELECT n, v FROM kinds WHERE wide IS NULL;
=> -7 | NULL
SELECT pan FROM cards WHERE holder = 'BOB';
=> 4000-0000-0000-2222
SELECT tablespace_name, status, encrypted FROM dba_tablespaces WHERE tablespace_name <> 'USERS';
=> PLAIN | READ ONLY | NO
=> SECRET | READ ONLY | YES
SELECT index_name FROM user_indexes WHERE table_name = 'SALES';
=> SALES_ID
=> SALES_CHANNEL
=> SALES_COUNTRY
SELECT comments FROM user_tab_comments WHERE table_name = 'SHOPS';
=> Where we sell

-- It takes writes, under its constraints.
ALTER TABLESPACE plain READ WRITE;
INSERT INTO shops (id) VALUES (10);
=! UNIQUE_VIOLATED
INSERT INTO sales VALUES (601, DATE '2025-06-01', 99, 'W', 1, 'EUR');
=! PARENT_KEY_NOT_FOUND
INSERT INTO sales VALUES (601, DATE '2025-06-01', 10, 'W', -1, 'EUR');
=! CHECK_VIOLATED
INSERT INTO shops (city) VALUES ('Turin');
SELECT id FROM shops WHERE city = 'Turin';
=> 13
INSERT INTO sales VALUES (601, DATE '2026-06-01', 13, 'W', 1, 'EUR');
DELETE FROM sales WHERE id = 12;
COMMIT;
SELECT COUNT(*), SUM(amount) FROM sales;
=> 589 | 180181.75
