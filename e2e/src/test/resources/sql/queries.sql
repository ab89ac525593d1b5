CREATE TABLE dept (id NUMBER(2), name VARCHAR2(10)) PARTITION BY HASH (id) PARTITIONS 2;
CREATE TABLE emp (id NUMBER(4) NOT NULL, name VARCHAR2(10), dept NUMBER(2), pay NUMBER(7,2), hired DATE) PARTITION BY HASH (id) PARTITIONS 5;
INSERT INTO dept VALUES (10, 'sales'), (20, 'ops'), (30, 'empty');
INSERT INTO emp VALUES (1, 'a', 10, 100, DATE '2020-01-01'), (2, 'b', 10, 200, DATE '2020-01-10'), (3, 'c', 20, 200, DATE '2020-03-01'),
  (4, 'd', 20, NULL, DATE '2021-01-01'), (5, 'e', NULL, 50.5, NULL);

-- Joins
SELECT e.name, d.name FROM emp e JOIN dept d ON e.dept = d.id WHERE e.pay > 100;
=> b | sales
=> c | ops
SELECT d.name, COUNT(e.id) FROM dept d LEFT OUTER JOIN emp e ON e.dept = d.id AND e.pay > 100 GROUP BY d.name;
=> sales | 1
=> ops | 1
=> empty | 0
SELECT dept.name FROM emp RIGHT JOIN dept ON emp.dept = dept.id WHERE emp.id IS NULL;
=> empty
SELECT e.id, d.id FROM emp e FULL JOIN dept d ON e.dept = d.id WHERE e.id IS NULL OR d.id IS NULL;
=> 5 | NULL
=> NULL | 30
SELECT d.id, x.one FROM dept d LEFT JOIN (SELECT DISTINCT dept, 1 one FROM emp) x ON x.dept = d.id AND d.id > 10;
=> 10 | NULL
=> 20 | 1
=> 30 | NULL
SELECT * FROM (SELECT id dept, name dname FROM dept) FULL JOIN (SELECT dept, name FROM emp WHERE id IN (1, 5)) USING (dept);
=> 10 | sales | a
=> 20 | ops | NULL
=> 30 | empty | NULL
=> NULL | NULL | e
SELECT * FROM (SELECT id dept, name dname FROM dept) NATURAL JOIN (SELECT name, dept FROM emp WHERE id = 3);
=> 20 | ops | c
SELECT COUNT(*) FROM emp CROSS JOIN dept, dual;
=> 15
SELECT d.name, best.name FROM dept d OUTER APPLY (SELECT name FROM emp WHERE dept = d.id ORDER BY pay DESC NULLS LAST FETCH FIRST 1 ROW ONLY) best;
=> sales | b
=> ops | c
=> empty | NULL
SELECT d.name, n FROM dept d, LATERAL (SELECT COUNT(*) n FROM emp WHERE dept = d.id);
=> sales | 2
=> ops | 2
=> empty | 0
SELECT d.id, e.id FROM dept d LEFT JOIN emp e ON e.dept = d.id AND e.pay = (SELECT MAX(pay) FROM emp x WHERE x.dept = d.id);
=> 10 | 2
=> 20 | 3
=> 30 | NULL

-- Sub-queries
SELECT name FROM emp e WHERE pay > (SELECT AVG(pay) FROM emp WHERE dept = e.dept);
=> b
SELECT name, (SELECT COUNT(*) FROM emp WHERE dept = d.id) FROM dept d WHERE NOT EXISTS (SELECT * FROM emp WHERE dept = d.id AND pay IS NULL);
=> sales | 2
=> empty | 0
SELECT id FROM dept WHERE id NOT IN (SELECT dept FROM emp);
=> (no rows)
SELECT id FROM dept WHERE id NOT IN (SELECT dept FROM emp WHERE dept IS NOT NULL);
=> 30
SELECT id FROM emp WHERE (dept, pay) IN (SELECT dept, MAX(pay) FROM emp GROUP BY dept);
=> 2
=> 3
SELECT (1, 2) NOT IN (SELECT 3, NULL FROM dual), (1, 2) NOT IN (SELECT 1, NULL FROM dual), (1, 2) IN ((1, 2), (3, 4)) FROM dual;
=> true | NULL | true
SELECT id FROM emp WHERE pay >= ALL (SELECT pay FROM emp WHERE dept = 10) OR pay < ANY (60, 70);
=> 2
=> 3
=> 5
SELECT d.id FROM dept d WHERE EXISTS (SELECT 1 FROM emp a WHERE EXISTS (SELECT 1 FROM (SELECT * FROM emp WHERE dept = d.id) b WHERE b.pay > a.pay AND a.dept = d.id));
=> 10
SELECT dept FROM emp e GROUP BY dept HAVING SUM(pay) > (SELECT id * 20 FROM dept WHERE id = e.dept);
=> 10
SELECT (SELECT id FROM emp) FROM dual;
=! SUBQUERY_RETURNS_MANY_ROWS
SELECT (SELECT id FROM emp WHERE dept = d.id) FROM dept d;
=! SUBQUERY_RETURNS_MANY_ROWS
WITH totals (d, total) AS (SELECT dept, SUM(pay) FROM emp GROUP BY dept), top AS (SELECT MAX(total) m FROM totals)
SELECT d FROM totals, top WHERE total = m;
=> 10

-- Set operators rank equally.
SELECT 1 FROM dual UNION SELECT 2 FROM dual INTERSECT SELECT 2 FROM dual;
=> 2
SELECT id FROM dept MINUS SELECT dept FROM emp UNION ALL SELECT 0.5 FROM dual UNION ALL SELECT NULL FROM dual ORDER BY id DESC;
=> NULL
=> 30
=> 0.5
SELECT pay FROM emp EXCEPT ALL SELECT 200 FROM dual INTERSECT ALL SELECT pay FROM emp WHERE pay > 60;
=> 100
=> 200
SELECT COUNT(*) FROM (SELECT dept, pay FROM emp UNION SELECT dept, pay FROM emp);
=> 5

-- Grouping
SELECT dept, GROUPING(dept), SUM(pay), COUNT(*) FROM emp GROUP BY ROLLUP (dept);
=> 10 | 0 | 300 | 2
=> 20 | 0 | 200 | 2
=> NULL | 0 | 50.5 | 1
=> NULL | 1 | 550.5 | 5
SELECT dept, pay, GROUPING_ID(dept, pay), COUNT(DISTINCT name) FROM emp WHERE id < 3 GROUP BY CUBE (dept, pay) HAVING pay IS NULL;
=> 10 | NULL | 1 | 2
=> NULL | NULL | 3 | 2
SELECT COUNT(*) FROM emp WHERE pay * pay < 0 GROUP BY GROUPING SETS (dept, ());
=> (no rows)
SELECT 'one row' FROM emp HAVING 1 = 1;
=> one row
SELECT COUNT(*) FROM (SELECT MAX(pay) FROM emp WHERE id < 0);
=> 1
SELECT COUNT(*) FROM emp WHERE id < 0 GROUP BY 'x';
=> (no rows)
SELECT NVL(dept, 0) + 1, AVG(pay) FROM emp GROUP BY NVL(dept, 0) ORDER BY COUNT(pay) DESC, 1;
=> 11 | 150
=> 1 | 50.5
=> 21 | 200
SELECT DISTINCT pay FROM emp ORDER BY -pay;
=> 200
=> 100
=> 50.5
=> NULL

-- Windows
SELECT id, RANK() OVER (ORDER BY pay DESC), SUM(pay) OVER (PARTITION BY dept ORDER BY id), LAG(pay, 1, 0.125) OVER (ORDER BY id), RATIO_TO_REPORT(pay) OVER (PARTITION BY dept) FROM emp;
=> 1 | 4 | 100 | 0.125 | 0.333333333333333333
=> 2 | 2 | 300 | 100 | 0.666666666666666667
=> 3 | 2 | 200 | 200 | 1
=> 4 | 1 | 200 | 200 | NULL
=> 5 | 5 | 50.5 | NULL | 1
SELECT id, AVG(pay) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), COUNT(*) OVER (ORDER BY hired RANGE 9 PRECEDING),
  COUNT(*) OVER (ORDER BY hired RANGE INTERVAL '2' MONTH PRECEDING), COUNT(*) OVER (ORDER BY id RANGE 1.5 PRECEDING), LAST_VALUE(pay) IGNORE NULLS OVER (ORDER BY id) FROM emp WHERE id < 5;
=> 1 | 150 | 1 | 1 | 1 | 100
=> 2 | 166.666666666666666667 | 2 | 2 | 2 | 200
=> 3 | 200 | 1 | 3 | 2 | 200
=> 4 | 200 | 1 | 1 | 2 | 200
SELECT dept, SUM(SUM(pay)) OVER (ORDER BY dept), NTILE(2) OVER (ORDER BY dept), CUME_DIST() OVER (ORDER BY dept) FROM emp WHERE dept > 0 GROUP BY dept;
=> 10 | 300 | 1 | 0.5
=> 20 | 500 | 2 | 1
SELECT r FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY id) r FROM emp) WHERE id = 4;
=> 4

-- Order and limits. NULL sorts highest.
SELECT name n FROM emp ORDER BY pay DESC, n DESC FETCH FIRST 2 ROWS ONLY;
=> d
=> c
SELECT id FROM emp ORDER BY id OFFSET 1 ROW FETCH NEXT 1 + 1.9 ROWS ONLY;
=> 2
=> 3
SELECT pay FROM emp ORDER BY pay DESC NULLS LAST FETCH FIRST ROW WITH TIES;
=> 200
=> 200
SELECT id FROM emp ORDER BY id FETCH FIRST 30 PERCENT ROWS ONLY;
=> 1
=> 2
SELECT id FROM (SELECT id FROM emp ORDER BY id FETCH FIRST 2 ROWS ONLY) WHERE id > 1;
=> 2
SELECT id FROM emp FETCH FIRST NULL ROWS ONLY;
=> (no rows)
SELECT -id id FROM emp WHERE id < 3 ORDER BY id;
=> -2
=> -1

-- A frame that ends before it starts is empty.
SELECT COUNT(*) OVER (ORDER BY id RANGE BETWEEN 1 PRECEDING AND 3 PRECEDING), COUNT(*) OVER (ORDER BY id ROWS BETWEEN 3 FOLLOWING AND 1 FOLLOWING) FROM emp;
=> 0 | 0
=> 0 | 0
=> 0 | 0
=> 0 | 0
=> 0 | 0

-- Outer joins may use the columns of an enclosing query.
SELECT id, (SELECT COUNT(e.id) FROM dept x LEFT JOIN emp e ON e.dept = x.id AND e.dept = d.id),
  (SELECT COUNT(*) FROM dept x FULL JOIN emp e ON e.dept = x.id AND e.dept = d.id),
  (SELECT COUNT(*) FROM (SELECT id dept FROM dept WHERE id <= d.id) FULL JOIN emp USING (dept)) FROM dept d;
=> 10 | 2 | 7 | 5
=> 20 | 2 | 7 | 5
=> 30 | 0 | 8 | 6
SELECT RANK() OVER (ORDER BY id) r FROM emp ORDER BY SUM(r) OVER ();
=! MISPLACED_FUNCTION 1:54

-- A computed correlation is a join key; comparing every pair of these rows would take minutes.
CREATE TABLE serial AS WITH digit (n) AS (SELECT id - 1 FROM emp UNION ALL SELECT id + 4 FROM emp)
SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n + 100000 * f.n n FROM digit a, digit b, digit c, digit d, digit e, digit f WHERE f.n < 3;
SELECT n FROM serial a WHERE NOT EXISTS (SELECT * FROM serial WHERE n = a.n + 1);
=> 299999

-- EXISTS over fewer rows than it filters runs as IN, which must not let a NULL on either side change the answer.
CREATE TABLE ex_many (id NUMBER, k NUMBER) PARTITION BY HASH (id) PARTITIONS 3;
CREATE TABLE ex_few (k NUMBER(3,1), v NUMBER);
INSERT INTO ex_many SELECT LEVEL, NULLIF(MOD(LEVEL, 5), 0) FROM dual CONNECT BY LEVEL <= 50;
INSERT INTO ex_few VALUES (1, 1), (1, 2), (2, 3), (NULL, 4), (3.5, 5);
SELECT COUNT(*), COUNT(k), SUM(k) FROM ex_many m WHERE NOT EXISTS (SELECT 1 FROM ex_few f WHERE f.k = m.k);
=> 30 | 20 | 70
SELECT COUNT(*), SUM(k) FROM ex_many m WHERE EXISTS (SELECT * FROM ex_few f WHERE m.k = f.k AND v <> 3) AND id > 1;
=> 9 | 9
SELECT COUNT(*) FROM ex_many m WHERE NOT EXISTS (SELECT m.k FROM ex_few f WHERE f.k = m.k AND v + 0 > 9);
=> 50
SELECT COUNT(*), SUM(k) FROM ex_many m WHERE EXISTS (SELECT 1 FROM ex_few f WHERE f.k = m.k AND v > m.k + 0.5 AND v <> 2);
=> 10 | 20
SELECT COUNT(*) FROM ex_many m WHERE EXISTS (SELECT MAX(v) FROM ex_few f WHERE f.k = m.k);
=> 50
