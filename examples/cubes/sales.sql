-- A cube of three years of sales, from nothing. Run it with: ./granary sql --data ./warehouse -f examples/cubes/sales.sql

CREATE TABLE stores (id NUMBER PRIMARY KEY, city VARCHAR2(20), country VARCHAR2(20));
INSERT INTO stores VALUES (1, 'Paris', 'France'), (2, 'Paris', 'France'), (3, 'Lyon', 'France'),
  (4, 'Rome', 'Italy'), (5, 'Milan', 'Italy'), (6, 'Turin', 'Italy');
CREATE DIMENSION geography LEVEL city IS stores.city LEVEL country IS stores.country HIERARCHY up (city CHILD OF country);

CREATE TABLE products (id NUMBER PRIMARY KEY, product VARCHAR2(20), category VARCHAR2(20));
INSERT INTO products VALUES (1, 'Rye', 'Bread'), (2, 'Spelt', 'Bread'), (3, 'Tart', 'Cake'), (4, 'Scone', 'Cake');

CREATE TABLE receipts (sold DATE NOT NULL, store NUMBER NOT NULL REFERENCES stores, item NUMBER NOT NULL REFERENCES products, amount NUMBER(8,2))
  PARTITION BY RANGE (sold) INTERVAL (NUMTOYMINTERVAL(3, 'MONTH')) (PARTITION p0 VALUES LESS THAN (DATE '2022-01-01'));

-- Sales grow, and peak in December. Lyon was shut in February 2024.
INSERT INTO receipts
  SELECT sold, store, item, ROUND((2 + item + store / 2) * (1 + day / 3000) * DECODE(EXTRACT(MONTH FROM sold), 12, 1.6, 8, 0.7, 1), 2)
  FROM (SELECT DATE '2022-01-01' + MOD(n, 1096) sold, MOD(n, 1096) day, ORA_HASH(n, 5, 1) + 1 store, ORA_HASH(n, 3, 2) + 1 item
        FROM (SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 120000))
  WHERE NOT (store = 3 AND TRUNC(sold, 'MM') = DATE '2024-02-01');

CREATE CUBE trade ON receipts r
  DIMENSION period TIME (sold)
  DIMENSION geography JOIN stores s ON s.id = r.store
  DIMENSION goods JOIN products p ON p.id = r.item HIERARCHY (product CHILD OF category)
  MEASURES (SUM(amount) AS revenue, AVG(amount) AS average, COUNT(*) AS sales);

-- The levels that were worth storing.
SELECT mview_name, levels, num_rows FROM user_cube_views WHERE cube_name = 'TRADE' ORDER BY num_rows DESC;

-- Ordinary SQL reads the cube.
SELECT EXTRACT(YEAR FROM sold) year, country, SUM(amount) revenue
FROM receipts r JOIN stores s ON s.id = r.store GROUP BY EXTRACT(YEAR FROM sold), country ORDER BY 1, 2;

-- March has no prior month in Lyon.
SELECT TO_CHAR(month, 'YYYY-MM') month, revenue, previous, ytd, ROUND(100 * part, 1) percent_of_france
FROM CUBE_TABLE(trade BY month, city
  MEASURES revenue, PRIOR_PERIOD(revenue) previous, YEAR_TO_DATE(revenue) ytd, SHARE_OF_PARENT(revenue, geography) part)
WHERE city = 'Lyon' AND month BETWEEN DATE '2023-12-01' AND DATE '2024-04-01' ORDER BY 1;

-- Each country's budget, divided among its cities as their revenue is, to the cent.
CREATE TABLE budgets AS SELECT 'France' country, 100000 budget FROM dual UNION ALL SELECT 'Italy', 250000 FROM dual;
SELECT * FROM CUBE_ALLOCATE((SELECT country, budget FROM budgets) OVER trade TO city BY revenue) ORDER BY country, city;

-- Next year, by category.
SELECT category, TO_CHAR(month, 'YYYY-MM') month, CAST(revenue AS INTEGER) revenue, CAST(lower_bound AS INTEGER) low, CAST(upper_bound AS INTEGER) high
FROM FORECAST((SELECT * FROM CUBE_TABLE(trade BY month, category MEASURES revenue))
  PARTITION BY category ORDER BY month EVERY MONTH MEASURES revenue HORIZON 12 SEASON 12 MULTIPLICATIVE)
ORDER BY 1, 2;

-- A late receipt makes one partition stale, and a refresh reads only that.
INSERT INTO receipts VALUES (DATE '2024-12-31', 4, 3, 250);
EXEC DBMS_CUBE.BUILD('trade', method => 'P');
SELECT cube_name, staleness FROM user_cubes WHERE cube_name = 'TRADE';
