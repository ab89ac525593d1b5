-- Kinds of query that DuckDB 1.5.6 can answer wrongly when it is asked in the plainest way.
CREATE TABLE ef_digits (d NUMBER(1));
INSERT INTO ef_digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE ef_many AS SELECT n, 400000 - n down, DATE '2999-12-31' - n day_ FROM (
  SELECT a.d * 100000 + b.d * 10000 + c.d * 1000 + d.d * 100 + e.d * 10 + f.d n
  FROM ef_digits a, ef_digits b, ef_digits c, ef_digits d, ef_digits e, ef_digits f WHERE a.d < 4) ORDER BY n;
CREATE TABLE ef_some AS SELECT n FROM ef_many WHERE MOD(n, 1000) = 0;
CREATE TABLE ef_posts (id NUMBER(3), seen NUMBER(3), liked NUMBER(3));
INSERT INTO ef_posts VALUES (1, 100, 10), (2, 150, 20), (3, NULL, 5), (4, 200, 30), (5, 50, NULL);

-- A join's keys must not reach below a limit.
SELECT COUNT(*) FROM (SELECT MOD(n, 100) m, COUNT(*) FROM ef_many GROUP BY MOD(n, 100) ORDER BY 1 DESC FETCH FIRST 50 ROWS ONLY), ef_posts WHERE m = id;
=> 0
SELECT COUNT(*) FROM (SELECT n, COUNT(*) c FROM ef_many GROUP BY n ORDER BY n DESC, c FETCH FIRST 500 ROWS ONLY), ef_posts WHERE n = id;
=> 0
SELECT COUNT(*) FROM (SELECT n FROM ef_many ORDER BY down DESC OFFSET 3 ROWS), ef_posts WHERE n = id;
=> 3
SELECT COUNT(*) FROM ((SELECT n FROM ef_many ORDER BY n DESC FETCH FIRST 500 ROWS ONLY) UNION ALL SELECT n FROM ef_some), ef_posts WHERE n = id;
=> 0

-- Rows that cannot come first still match their partners in an outer join.
SELECT m.down FROM ef_some s LEFT JOIN ef_many m ON m.n = s.n ORDER BY m.down DESC FETCH FIRST 2 ROWS ONLY;
=> 400000
=> 399000
SELECT m.down FROM ef_some s FULL JOIN ef_many m ON m.n = s.n ORDER BY m.down DESC FETCH FIRST 2 ROWS ONLY;
=> 400000
=> 399999
SELECT m.day_ FROM ef_some s FULL JOIN ef_many m ON m.n = s.n ORDER BY m.day_ DESC FETCH FIRST ROW ONLY;
=> 2999-12-31T00:00:00

-- A bound for the first rows holds for integers of another width.
CREATE TABLE ef_wide AS SELECT -2147483649 - n n FROM ef_many;
SELECT n FROM (SELECT n FROM ef_wide UNION ALL SELECT n FROM ef_many) ORDER BY n DESC FETCH FIRST ROW ONLY;
=> 399999

-- A correlated <> beside another comparison.
SELECT id FROM ef_posts p WHERE EXISTS (SELECT * FROM ef_posts o WHERE o.seen <> p.id AND o.liked < p.liked);
=> 2
=> 4
SELECT id FROM ef_posts p WHERE NOT EXISTS (SELECT * FROM ef_posts o WHERE NOT o.seen = p.id AND o.liked < p.liked);
=> 1
=> 3
=> 5
SELECT id FROM ef_posts p WHERE EXISTS (SELECT * FROM ef_posts o WHERE o.liked <> p.liked AND o.liked + p.liked = 50);
=> 2
=> 4

-- Rules that are turned off.
SELECT id FROM (SELECT p.id, ROW_NUMBER() OVER (ORDER BY d DESC NULLS LAST) r FROM ef_posts p JOIN ef_digits ON d > p.id + 6) WHERE r <= 3 AND id = 1;
=> 1
=> 1
SELECT COUNT(*) FROM (SELECT ROW_NUMBER() OVER (PARTITION BY id ORDER BY seen + liked) r FROM ef_posts) WHERE r <= 2;
=> 5

-- An outer join hashes on its key whatever else is in ON. Comparing every pair of these rows would take minutes.
SELECT COUNT(*), COUNT(b.n) FROM ef_many a LEFT JOIN ef_many b ON a.n = b.down AND MOD(a.n, 4) = 1 WHERE a.n < 100000;
=> 100000 | 25000
SELECT COUNT(*), COUNT(a.n), COUNT(b.n) FROM (SELECT n FROM ef_many WHERE n < 100000) a FULL JOIN (SELECT n FROM ef_many WHERE n < 100000) b ON a.n = b.n AND a.n + b.n < 20;
=> 199990 | 100000 | 100000

-- A WITH query that is used twice, once under a FULL JOIN in a correlated sub-query.
WITH w AS (SELECT id, MAX(seen) m FROM ef_posts GROUP BY id)
SELECT COUNT(*) FROM w WHERE EXISTS (SELECT 1 FROM ef_digits FULL JOIN w x ON d = x.id WHERE d > w.id + 6);
=> 2

-- A grouping right above three tables, with a condition between two of them, must keep its columns.
CREATE TABLE ef_fact (g NUMBER(4), k NUMBER(4), t VARCHAR2(4), v NUMBER(18), w NUMBER(9, 2));
INSERT INTO ef_fact SELECT MOD(LEVEL, 12), NULLIF(MOD(LEVEL, 8), 3), MOD(LEVEL, 4), MOD(LEVEL, 5), LEVEL FROM dual CONNECT BY LEVEL <= 30;
CREATE TABLE ef_near (k NUMBER(4), far NUMBER(4), a NUMBER(18));
INSERT INTO ef_near VALUES (0, 4, 2), (1, 0, NULL), (2, 2, 2), (3, NULL, 2), (4, 0, 2), (5, 1, 1), (6, 3, 0);
CREATE TABLE ef_far (far NUMBER(4));
INSERT INTO ef_far VALUES (0), (1), (2), (3);
COMMIT;
SELECT g, a, MAX(v), COUNT(t), COUNT(w) FROM ef_fact f, ef_near n, ef_far r
  WHERE f.k IS NULL AND n.k = f.k AND NOT (a IS NULL AND t >= '3') AND r.far = n.far GROUP BY g, a;
=> (no rows)

-- A function that runs in Java, in the third and later inequalities of a join, must not end the process.
CREATE TABLE ef_spans AS SELECT LEVEL i, MOD(LEVEL * 37, 100) p, MOD(LEVEL * 53, 100) q FROM dual CONNECT BY LEVEL <= 2500;
SELECT COUNT(*) - (SELECT COUNT(*) FROM ef_spans a JOIN ef_spans b ON a.p <= b.q - 90 AND a.q >= b.p + 50 AND a.i <= b.i AND a.i + a.p >= b.i - 500)
  FROM ef_spans a JOIN ef_spans b ON a.p <= b.q - 90 AND a.q >= b.p + 50 AND POWER(a.i, 1) <= POWER(b.i, 1) AND REMAINDER(a.i + a.p, 10000) >= REMAINDER(b.i - 500, 10000);
=> 0
