CREATE TABLE sq_sale (id NUMBER(4), shop NUMBER(2), kind VARCHAR2(2), qty NUMBER(2));
INSERT INTO sq_sale SELECT LEVEL, NULLIF(MOD(LEVEL, 7), 0), 'K' || MOD(LEVEL, 10), MOD(LEVEL, 9) FROM dual CONNECT BY LEVEL <= 200;
COMMIT;
ALTER SESSION SET optimizer_table_scale = 1000;

-- Scans that keep the same few rows read them once, and each still tests its other conditions.
SELECT SUM(id) FROM sq_sale s WHERE kind = 'K3' AND qty > (SELECT MIN(qty) + 4 FROM sq_sale t WHERE t.kind = 'K3' AND t.shop = s.shop);
=> 143
EXPLAIN PLAN FOR SELECT SUM(id) FROM sq_sale s WHERE kind = 'K3' AND qty > (SELECT MIN(qty) + 4 FROM sq_sale t WHERE t.kind = 'K3' AND t.shop = s.shop);
=~ SHARED SCAN
SELECT (SELECT COUNT(*) FROM sq_sale WHERE kind = 'K3' AND id > 50), (SELECT COUNT(*) FROM sq_sale WHERE kind = 'K3' AND shop IS NULL) FROM dual;
=> 15 | 2
EXPLAIN PLAN FOR SELECT (SELECT COUNT(*) FROM sq_sale WHERE kind = 'K3' AND id > 50), (SELECT COUNT(*) FROM sq_sale WHERE kind = 'K3' AND shop IS NULL) FROM dual;
=~ SHARED SCAN
SELECT COUNT(*) FROM sq_sale a, sq_sale b WHERE a.kind = 'K3' AND b.kind = 'K3';
=> 400
SELECT COUNT(*) FROM sq_sale WHERE kind = 'K3' AND qty > 0 AND 8 / qty > 1 AND id > (SELECT MIN(id) FROM sq_sale WHERE kind = 'K3' AND qty > 1 AND 8 / qty > 1);
=> 15
SELECT COUNT(*) FROM sq_sale s WHERE kind = 'K3' AND EXISTS (SELECT 1 FROM (SELECT id FROM sq_sale WHERE kind = 'K3') a FULL JOIN (SELECT id FROM sq_sale WHERE kind = 'K4') b ON a.id = b.id WHERE b.id > s.id + 50);
=> 15

-- Not where most rows would have to be kept.
SELECT COUNT(*) FROM sq_sale WHERE kind <> 'K3' AND id > (SELECT MIN(id) FROM sq_sale WHERE kind <> 'K3');
=> 179
EXPLAIN PLAN FOR SELECT COUNT(*) FROM sq_sale WHERE kind <> 'K3' AND id > (SELECT MIN(id) FROM sq_sale WHERE kind <> 'K3');
=~ SQ_SALE
=- SHARED SCAN
ALTER SESSION SET shared_scans = FALSE;
EXPLAIN PLAN FOR SELECT SUM(id) FROM sq_sale s WHERE kind = 'K3' AND qty > (SELECT MIN(qty) + 4 FROM sq_sale t WHERE t.kind = 'K3' AND t.shop = s.shop);
=~ SQ_SALE
=- SHARED SCAN
ALTER SESSION SET shared_scans = TRUE;

-- EXISTS as a join gives each row once, however many match, and a NULL matches nothing.
SELECT id FROM sq_sale s WHERE id < 9 AND EXISTS (SELECT 1 FROM sq_sale t WHERE t.shop = s.shop AND t.id > 4 AND t.id < 30 AND t.qty < 3);
=> 1
=> 2
=> 3
=> 4
=> 5
=> 6
=> 8
SELECT COUNT(*) FROM sq_sale s WHERE EXISTS (SELECT 1 FROM sq_sale t WHERE t.qty = s.qty AND t.shop <> s.shop AND s.kind <> t.kind AND t.id < 12);
=> 118
SELECT COUNT(*) FROM sq_sale s WHERE EXISTS (SELECT 1 FROM sq_sale t WHERE s.shop = t.shop AND s.qty < t.qty AND t.id < 9) AND EXISTS (SELECT 1 FROM sq_sale t WHERE t.id = s.qty AND t.id > 2) AND NOT EXISTS (SELECT 1 FROM sq_sale t WHERE t.id = s.shop AND t.kind = 'K5');
=> 27
SELECT COUNT(*), COUNT(m.id) FROM sq_sale a LEFT JOIN (SELECT id FROM sq_sale s WHERE EXISTS (SELECT 1 FROM sq_sale t WHERE t.qty = s.id)) m ON m.id = a.id;
=> 200 | 8
SELECT id FROM (SELECT id, shop FROM sq_sale ORDER BY id DESC) s WHERE EXISTS (SELECT 1 FROM sq_sale t WHERE t.shop = s.shop AND t.id < 3) AND ROWNUM <= 3;
=> 198
=> 197
=> 191

-- A condition that may fail is tested only on rows that match.
SELECT COUNT(*) FROM sq_sale s WHERE qty > 0 AND EXISTS (SELECT 1 FROM sq_sale t WHERE t.id = s.id AND 8 / t.qty > 1);
=> 156
SELECT COUNT(*) FROM sq_sale s WHERE qty > 0 AND NOT EXISTS (SELECT 1 FROM sq_sale t WHERE t.id = s.id AND t.kind = 'K3' AND 8 / t.qty > 1);
=> 162

-- Scans that also give the rows' addresses keep them apart from those that do not, or do so in another order.
MERGE INTO sq_sale s USING (SELECT id FROM sq_sale WHERE kind = 'K3' AND qty > 6) u ON (s.id = u.id AND s.kind = 'K3')
WHEN MATCHED THEN UPDATE SET qty = 50;
SELECT id FROM sq_sale WHERE qty = 50;
=> 43
=> 53
=> 133
=> 143
UPDATE sq_sale SET qty = 60 WHERE kind = 'K4' AND id IN (SELECT id FROM sq_sale SAMPLE (50) SEED (1) WHERE kind = 'K4')
AND id NOT IN (SELECT id FROM sq_sale SAMPLE (50) SEED (1));
SELECT COUNT(*), COUNT(CASE WHEN qty = 60 THEN 1 END) FROM sq_sale;
=> 200 | 0
SELECT (SELECT COUNT(*) FROM sq_sale WHERE kind = 'K4') FROM dual WHERE (SELECT COUNT(*) FROM sq_sale SAMPLE (50) WHERE kind = 'K4') <= 20;
=> 20
DROP TABLE sq_sale PURGE;

-- As a join, this would compare 40 billion pairs of rows.
CREATE TABLE sq_alike AS SELECT 1 k, 5 v FROM dual CONNECT BY LEVEL <= 200000;
SELECT COUNT(*) FROM sq_alike s WHERE EXISTS (SELECT 1 FROM sq_alike t WHERE t.k = s.k AND t.v <> s.v);
=> 0
DROP TABLE sq_alike PURGE;
