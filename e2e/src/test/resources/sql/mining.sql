-- Mining models: their statements, awkward data, the dictionary, and who may use them.

CREATE TABLE mn_rows PARTITION BY HASH (id) PARTITIONS 3 AS
SELECT LEVEL id, MOD(LEVEL, 10) x, DECODE(MOD(LEVEL, 3), 0, 'it''s $0', 1, '"; --') kind, 7 same, CAST(NULL AS NUMBER) nothing, 'id' || LEVEL code,
  DATE '2024-01-01' + LEVEL sold, 1 + 2 * MOD(LEVEL, 10) + DECODE(MOD(LEVEL, 3), 0, 10, 1, 20, 30) amount,
  CASE WHEN MOD(LEVEL, 10) > 6 THEN 'o''er' ELSE 'under' END side
FROM dual CONNECT BY LEVEL <= 300;

-- Columns that tell nothing are left out. NULL is a category, and a missing number is the mean.
CREATE MINING MODEL mn_line USING linear_regression (target = amount, case_id = id, holdout = 0)
AS SELECT id, x, kind, same, nothing, code, amount FROM mn_rows;
SELECT attribute_name, usage FROM user_mining_model_attributes WHERE model_name = 'MN_LINE';
=> X | NUMBER
=> KIND | CATEGORIES
=> SAME | CONSTANT
=> NOTHING | ALL_NULL
=> CODE | IDENTIFIER
=> AMOUNT | TARGET
SELECT attribute_name, attribute_value, CAST(coefficient AS NUMBER(9,3)) FROM user_mining_model_coefficients WHERE model_name = 'MN_LINE';
=> X | NULL | 2
=> KIND | it's $0 | -10
=> KIND | "; -- | 0
=> KIND | (null) | 10
=> NULL | NULL | 21
SELECT mining_function, algorithm, source_rows, training_rows, holdout_rows, sampled FROM user_mining_models WHERE model_name = 'MN_LINE';
=> REGRESSION | LINEAR_REGRESSION | 300 | 300 | 0 | NO
SELECT COUNT(*) FROM mn_rows WHERE ABS(PREDICTION(mn_line USING *) - amount) < 1e-6;
=> 300
SELECT CAST(PREDICTION(mn_line USING 1 AS x, 'unseen' AS kind) AS NUMBER(9,3)), CAST(PREDICTION(mn_line USING 'it''s $0' AS kind) AS NUMBER(9,3)),
  CAST(PREDICTION(mn_line USING BINARY_DOUBLE_NAN x, NULL kind) AS NUMBER(9,3)), CAST(PREDICTION(admin.mn_line USING -BINARY_DOUBLE_INFINITY x, 1 same) AS NUMBER(9,3)) FROM dual;
=> 23 | 20 | 40 | 40
SELECT CAST(PREDICTION(mn_line USING r.*, x + 1 AS x) - PREDICTION(mn_line USING r.x, kind) AS NUMBER(9,3)),
  CAST(PREDICTION(mn_line USING (SELECT MAX(x) FROM mn_rows i WHERE i.id < r.id) AS x, CAST('"; --' AS CHAR(9)) AS kind) AS NUMBER(9,3))
FROM mn_rows r WHERE id = 5;
=> 2 | 29
SELECT kind, CAST(PREDICTION(mn_line USING kind, MAX(x) AS x) AS NUMBER(9,3)) FROM mn_rows GROUP BY kind;
=> it's $0 | 29
=> "; -- | 39
=> NULL | 49

-- A number that is far from 0 keeps its digits.
CREATE OR REPLACE MINING MODEL mn_odd USING linear_regression (target = y, holdout = 0) AS SELECT 1e15 + x far, x / 3 y FROM mn_rows;
SELECT CAST(PREDICTION(mn_odd USING 1e15 + 7 far) AS NUMBER(9,4)) FROM dual;
=> 2.3333
DROP MINING MODEL mn_odd;

-- A class keeps its type. A class that the model does not know has no probability.
CREATE MINING MODEL mn_tree USING decision_tree (target = side) AS SELECT x, kind, side FROM mn_rows;
SELECT PREDICTION(mn_tree USING *), COUNT(*), MIN(PREDICTION_PROBABILITY(mn_tree USING *)), MIN(PREDICTION_PROBABILITY(mn_tree, side USING *)),
  MAX(PREDICTION_PROBABILITY(mn_tree, 'under' USING *)), MAX(PREDICTION_PROBABILITY(mn_tree, 'other' USING *))
FROM mn_rows GROUP BY PREDICTION(mn_tree USING *);
=> o'er | 90 | 1.0 | 1.0 | 0.0 | NULL
=> under | 210 | 1.0 | 1.0 | 1.0 | NULL
SELECT rule_id, antecedent, consequent, confidence FROM user_mining_model_rules WHERE model_name = 'MN_TREE';
=> 1 | ("X" <= 6.5 OR "X" IS NULL) | under | 1.0
=> 2 | "X" > 6.5 | o'er | 1.0
SELECT metric, value FROM user_mining_model_quality WHERE model_name = 'MN_TREE' AND metric <> 'MAJORITY_ACCURACY';
=> ACCURACY | 1.0
=> AUC | 1.0
SELECT training_rows, holdout_rows FROM user_mining_models WHERE model_name = 'MN_TREE';
=> 240 | 60
CREATE MINING MODEL mn_late USING svm (target = late, holdout = 0) AS SELECT sold, x > 4 high, id > 150 late FROM mn_rows;
SELECT PREDICTION(mn_late USING DATE '2024-01-05' sold, TRUE high), PREDICTION(mn_late USING TIMESTAMP '2024-12-01 10:00:00' sold),
  PREDICTION_PROBABILITY(mn_late, TRUE USING DATE '0001-01-01' sold) FROM dual;
=> false | true | 0.0
CREATE MINING MODEL mn_bayes USING naive_bayes (target = band) AS SELECT x, kind, TRUNC(x / 4) * 1.5 band FROM mn_rows;
SELECT PREDICTION(mn_bayes USING *) * 2, COUNT(*), SUM(CASE WHEN PREDICTION_PROBABILITY(mn_bayes USING *) > 0.8 THEN 1 END) FROM mn_rows GROUP BY PREDICTION(mn_bayes USING *);
=> 0 | 120 | 120
=> 3 | 120 | 120
=> 6 | 60 | 60
SELECT PREDICTION(mn_bayes USING PREDICTION(mn_bayes USING x) * 3 AS x), PREDICTION_PROBABILITY(mn_bayes, 7 USING *),
  PREDICTION_PROBABILITY(mn_bayes, (SELECT 3 FROM dual) USING (SELECT MAX(x) FROM mn_rows) x) > 0.8,
  PREDICTION_PROBABILITY(mn_bayes USING BINARY_DOUBLE_NAN x) = PREDICTION_PROBABILITY(mn_bayes USING NULL x) FROM mn_rows WHERE id = 9;
=> 3 | NULL | true | true

-- Rows without a target are left out. With nothing to split on, a tree is one leaf.
CREATE MINING MODEL mn_stump USING decision_tree (target = side, min_split_rows = 1000, holdout = 0) AS SELECT x, NULLIF(side, DECODE(x, 0, side)) side FROM mn_rows;
SELECT source_rows, antecedent, PREDICTION(mn_stump USING 9 x) FROM user_mining_models JOIN user_mining_model_rules USING (model_name) WHERE model_name = 'MN_STUMP';
=> 270 | TRUE | under

CREATE MINING MODEL mn_groups USING kmeans (clusters = 2, holdout = 0) AS SELECT CASE WHEN x > 6 THEN 100 ELSE 0 END + MOD(id, 2) n FROM mn_rows;
SELECT cluster_id, CAST(mean AS NUMBER(9,2)) FROM user_mining_model_centroids WHERE model_name = 'MN_GROUPS';
=> 1 | 0.43
=> 2 | 100.67
SELECT CLUSTER_ID(mn_groups USING 10 n), CLUSTER_ID(mn_groups USING 90 n) FROM dual;
=> 1 | 2

CREATE MINING MODEL mn_odd USING mahalanobis (holdout = 0) AS SELECT x, kind, amount FROM mn_rows;
SELECT MIN(PREDICTION(mn_odd USING *)), MAX(PREDICTION(mn_odd USING *, amount + 1 AS amount)), MAX(PREDICTION(mn_odd USING *, 'unseen' AS kind)) FROM mn_rows;
=> 1 | 0 | 0

CREATE MINING MODEL mn_axes USING pca (features = 1) AS SELECT x, 3 * x y FROM mn_rows;
SELECT CAST(value AS NUMBER(9,6)), FEATURE_VALUE(mn_axes USING 9 x, 27 y) - FEATURE_VALUE(mn_axes, 1 USING 9 x, 27 y) FROM user_mining_model_quality WHERE model_name = 'MN_AXES';
=> 1 | 0.0

-- X tells all of the 0.88 bits that SIDE has.
CREATE MINING MODEL mn_causes USING attribute_importance (target = side) AS SELECT same, x, kind, side FROM mn_rows;
SELECT attribute_name, CAST(importance AS NUMBER(9,1)) FROM user_mining_model_attributes WHERE model_name = 'MN_CAUSES';
=> SAME | NULL
=> X | 0.9
=> KIND | 0
=> SIDE | NULL

-- An item that a case has twice counts once.
CREATE TABLE mn_items (basket NUMBER, item VARCHAR2(10));
INSERT INTO mn_items VALUES (1, 'tea'), (1, 'milk'), (1, 'milk'), (2, 'tea'), (2, 'milk'), (2, 'jam'), (3, 'milk'), (4, 'jam'), (4, NULL), (NULL, 'tea');
CREATE MINING MODEL mn_baskets USING association_rules (case_id = basket, item = item, min_support = 0.25, min_confidence = 0.6) AS SELECT * FROM mn_items;
SELECT rule_id, antecedent, consequent, support, CAST(confidence AS NUMBER(9,2)), CAST(lift AS NUMBER(9,2)) FROM user_mining_model_rules WHERE model_name = 'MN_BASKETS' ORDER BY 1;
=> 1 | tea | milk | 0.5 | 1 | 1.33
=> 2 | jam, milk | tea | 0.25 | 1 | 2
=> 3 | jam, tea | milk | 0.25 | 1 | 1.33
=> 4 | milk | tea | 0.5 | 0.67 | 1.33
CREATE MINING MODEL mn_bad USING association_rules (case_id = basket, item = item, max_rule_length = 10) AS SELECT 1 basket, id item FROM mn_rows;
=! LIMIT_EXCEEDED

-- What cannot be trained.
CREATE MINING MODEL mn_bad USING svm (target = side) AS SELECT x, side FROM mn_rows WHERE id < 0;
=! CANNOT_TRAIN
=~ no rows
CREATE MINING MODEL mn_bad USING svm (target = nothing) AS SELECT x, nothing FROM mn_rows;
=! CANNOT_TRAIN
=~ target is NULL
CREATE MINING MODEL mn_bad USING svm (target = same) AS SELECT x, same FROM mn_rows;
=! CANNOT_TRAIN
=~ only one value
CREATE MINING MODEL mn_bad USING svm (target = side) AS SELECT same, code, side FROM mn_rows;
=! CANNOT_TRAIN
=~ No column is of use
CREATE MINING MODEL mn_bad USING kmeans (clusters = 11) AS SELECT x FROM mn_rows;
=! CANNOT_TRAIN
=~ only 10 different rows
CREATE MINING MODEL mn_bad USING pca AS SELECT x * 1e200D n FROM mn_rows;
=! CANNOT_TRAIN
=~ beyond 1e100
CREATE MINING MODEL mn_bad USING svm (target = id) AS SELECT x, id FROM mn_rows;
=! LIMIT_EXCEEDED
CREATE MINING MODEL mn_bad USING linear_regression (target = side) AS SELECT x, side FROM mn_rows;
=! TYPE_MISMATCH
CREATE MINING MODEL mn_bad USING pca AS SELECT HEXTORAW('00') r FROM dual;
=! TYPE_MISMATCH
CREATE MINING MODEL mn_bad USING pca AS SELECT x, x FROM mn_rows;
=! DUPLICATE_COLUMN
CREATE MINING MODEL mn_bad USING magic AS SELECT x FROM mn_rows;
=! INVALID_MINING_SETTING 1:34
CREATE MINING MODEL mn_bad USING svm AS SELECT x, side FROM mn_rows;
=! INVALID_MINING_SETTING
CREATE MINING MODEL mn_bad USING svm (target = y) AS SELECT x, side FROM mn_rows;
=! INVALID_MINING_SETTING
CREATE MINING MODEL mn_bad USING pca (clusters = 2) AS SELECT x FROM mn_rows;
=! INVALID_MINING_SETTING 1:39
CREATE MINING MODEL mn_bad USING decision_tree (target = side, max_depth = 21) AS SELECT x, side FROM mn_rows;
=! INVALID_MINING_SETTING
=~ whole number from 1 to 20
CREATE MINING MODEL mn_line USING pca AS SELECT x FROM mn_rows;
=! NAME_IN_USE
CREATE OR REPLACE MINING MODEL mn_rows USING pca AS SELECT x FROM mn_rows;
=! NAME_IN_USE
CREATE MINING MODEL IF NOT EXISTS mn_line USING pca AS SELECT x FROM mn_rows;
CREATE TABLE mn_secret (n NUMBER ENCRYPT);
INSERT INTO mn_secret VALUES (1), (2);
CREATE MINING MODEL mn_bad USING pca AS SELECT (SELECT MAX(n) FROM mn_secret) * x n FROM mn_rows;
=! ENCRYPTION_MISMATCH
CREATE MINING MODEL mn_bad USING pca AS SELECT v FROM FORECAST((SELECT n, n v FROM mn_secret) ORDER BY n MEASURES v HORIZON 2);
=! ENCRYPTION_MISMATCH
CREATE MINING MODEL mn_bad USING pca AS SELECT n FROM mn_secret CHANGES AFTER SCN 1;
=! ENCRYPTION_MISMATCH
CREATE FUNCTION mn_passed (rows_in SYS_REFCURSOR) RETURN TABLE (n NUMBER) AS LANGUAGE JAVA NAME 'Passed';
CREATE MINING MODEL mn_bad USING pca AS SELECT n FROM TABLE(mn_passed(CURSOR(SELECT n FROM mn_secret)));
=! ENCRYPTION_MISMATCH
CREATE MINING MODEL mn_open USING pca (unencrypted = TRUE) AS SELECT n FROM mn_secret;

-- What cannot be scored.
SELECT PREDICTION(mn_bad USING *) FROM mn_rows;
=! MINING_MODEL_NOT_FOUND 1:19
SELECT CLUSTER_ID(mn_line USING *) FROM mn_rows;
=! WRONG_KIND_OF_MODEL
SELECT PREDICTION(mn_line USING 1 AS y) FROM dual;
=! INVALID_IDENTIFIER
SELECT PREDICTION(mn_line USING *) FROM dual;
=! INVALID_IDENTIFIER
SELECT PREDICTION(mn_line USING *) FROM mn_rows a, mn_rows b;
=! AMBIGUOUS_COLUMN
SELECT PREDICTION(mn_line USING sold AS x) FROM mn_rows;
=! TYPE_MISMATCH
SELECT FEATURE_VALUE(mn_axes, 2 USING *) FROM mn_rows;
=! INVALID_ARGUMENT
SELECT * FROM mn_line;
=! TABLE_NOT_FOUND
CREATE TABLE mn_checked (x NUMBER CHECK (PREDICTION(mn_line USING x) > 0));
=! MISPLACED_FUNCTION
CREATE POLICY mn_scored ON mn_rows USING (PREDICTION(mn_line USING x) > 0);
=! INVALID_POLICY
SELECT mining, prediction, cluster_id FROM (SELECT 1 mining, 2 prediction, 3 cluster_id FROM dual) feature_value;
=> 1 | 2 | 3

-- Neither a cached plan nor a materialized view outlasts its model.
CREATE MINING MODEL mn_now USING linear_regression (target = y) AS SELECT x, x y FROM mn_rows;
CREATE MATERIALIZED VIEW mn_sums ENABLE QUERY REWRITE AS SELECT SUM(CAST(PREDICTION(mn_now USING *) AS NUMBER(9))) total FROM mn_rows;
SELECT SUM(CAST(PREDICTION(mn_now USING *) AS NUMBER(9))) FROM mn_rows;
=> 1350
=# rewritten with MN_SUMS
CREATE OR REPLACE MINING MODEL mn_now USING linear_regression (target = y) AS SELECT x, 2 * x y FROM mn_rows;
SELECT SUM(CAST(PREDICTION(mn_now USING *) AS NUMBER(9))) FROM mn_rows;
=> 2700
=# not rewritten
SELECT staleness FROM user_mviews WHERE mview_name = 'MN_SUMS';
=> NEEDS_COMPILE
CALL DBMS_MVIEW.REFRESH('mn_sums');
SELECT total, staleness FROM mn_sums, user_mviews WHERE mview_name = 'MN_SUMS';
=> 2700 | FRESH
DROP MINING MODEL mn_now;
SELECT SUM(CAST(PREDICTION(mn_now USING *) AS NUMBER(9))) FROM mn_rows;
=! MINING_MODEL_NOT_FOUND
SELECT staleness FROM user_mviews WHERE mview_name = 'MN_SUMS';
=- FRESH
=~ COMPIL
DROP MINING MODEL mn_now;
=! MINING_MODEL_NOT_FOUND
DROP MINING MODEL IF EXISTS mn_now;

-- Training sees what its user sees, and a model is hidden from those who may not use it.
CREATE USER mn_ann IDENTIFIED BY mn_ann;
GRANT CREATE SESSION, CREATE MINING MODEL, SELECT ANY DICTIONARY TO mn_ann;
GRANT SELECT ON mn_rows TO mn_ann;
GRANT UPDATE ON mn_items TO mn_ann;
CREATE POLICY mn_half ON mn_rows USING (USER = 'ADMIN' OR id <= 100);
CREATE MASK mn_kinds ON mn_rows (kind);
GRANT SELECT ON MINING MODEL mn_items TO mn_ann;
=! TABLE_NOT_FOUND
GRANT SELECT ON MINING MODEL mn_tree TO mn_ann;
RENAME mn_tree TO mn_oak;
CREATE PUBLIC SYNONYM mn_public FOR mn_oak;
CREATE VIEW mn_scores AS SELECT id, CAST(PREDICTION(mn_line USING x) AS NUMBER(9)) score FROM mn_rows;
GRANT SELECT ON mn_scores TO mn_ann;
CONNECT mn_ann;
SELECT COUNT(*), MAX(score) FROM admin.mn_scores;
=> 100 | 49
CREATE MINING MODEL mine USING linear_regression (target = amount) AS SELECT x, kind, amount FROM admin.mn_rows;
SELECT source_rows, usage FROM user_mining_models NATURAL JOIN user_mining_model_attributes WHERE attribute_name = 'KIND';
=> 100 | ALL_NULL
SELECT PREDICTION(admin.mn_line USING 1 x) FROM dual;
=! MINING_MODEL_NOT_FOUND
SELECT PREDICTION(admin.mn_oak USING 9 x), PREDICTION(mn_public USING 1 x) FROM dual;
=> o'er | under
SELECT DISTINCT model_name FROM dba_mining_model_attributes WHERE model_name LIKE 'MN%';
=> MN_OAK
SELECT model_name FROM all_mining_models;
=> MINE
=> MN_OAK
SELECT source_rows FROM dba_mining_models WHERE model_name = 'MN_LINE';
=> NULL
UPDATE admin.mn_items SET item = PREDICTION(admin.mn_oak USING *);
=! INSUFFICIENT_PRIVILEGES
CONNECT admin;
DROP USER mn_ann;
=! USER_OWNS_OBJECTS
DROP USER mn_ann CASCADE;

-- A model outlasts its table.
DROP MATERIALIZED VIEW mn_sums;
DROP VIEW mn_scores;
DROP TABLE mn_rows;
SELECT PREDICTION(mn_oak USING 9 x), object_type FROM user_objects WHERE object_name = 'MN_OAK';
=> o'er | MINING MODEL
DROP TABLE mn_items;
DROP TABLE mn_secret;
DROP PUBLIC SYNONYM mn_public;
DROP MINING MODEL mn_line;
DROP MINING MODEL mn_oak;
DROP MINING MODEL mn_late;
DROP MINING MODEL mn_bayes;
DROP MINING MODEL mn_stump;
DROP MINING MODEL mn_groups;
DROP MINING MODEL mn_odd;
DROP MINING MODEL mn_axes;
DROP MINING MODEL mn_causes;
DROP MINING MODEL mn_baskets;
DROP MINING MODEL mn_open;
