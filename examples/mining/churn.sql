-- Made-up customers and their baskets, and one model of each kind. Run it with:
--   ./granary sql --data ./warehouse -f examples/mining/churn.sql

DROP TABLE IF EXISTS subscribers;
DROP TABLE IF EXISTS purchases;

-- Those who call often, are new, or pay by the month tend to leave. One age in twenty is unknown.
CREATE TABLE subscribers AS
SELECT id, contract, months, calls, age,
       20 + DECODE(contract, 'monthly', 15, 'yearly', 5, 0) + 2 * calls + ORA_HASH(id, 4, 5) - 2 AS bill,
       CASE WHEN 8 * calls - months + DECODE(contract, 'monthly', 25, 0) + ORA_HASH(id, 40, 6) > 50 THEN 'left' ELSE 'stayed' END AS outcome
FROM (SELECT LEVEL AS id,
             DECODE(ORA_HASH(LEVEL, 2, 1), 0, 'monthly', 1, 'yearly', 'prepaid') AS contract,
             ORA_HASH(LEVEL, 59, 2) + 1 AS months,
             ORA_HASH(LEVEL, 9, 3) AS calls,
             CASE WHEN MOD(LEVEL, 20) > 0 THEN 18 + ORA_HASH(LEVEL, 60, 4) END AS age
      FROM dual CONNECT BY LEVEL <= 3000);

PROMPT Which columns tell who leaves?
CREATE OR REPLACE MINING MODEL churn_causes USING attribute_importance (target = outcome)
AS SELECT contract, months, calls, age, outcome FROM subscribers;

SELECT attribute_name, ROUND(importance, 3) AS bits FROM user_mining_model_attributes
WHERE model_name = 'CHURN_CAUSES' AND usage <> 'TARGET' ORDER BY importance DESC;

PROMPT Two classifiers, and how they do on the fifth of the rows that they never saw.
CREATE OR REPLACE MINING MODEL churn USING logistic_regression (target = outcome, case_id = id)
AS SELECT id, contract, months, calls, age, outcome FROM subscribers;

CREATE OR REPLACE MINING MODEL churn_tree USING decision_tree (target = outcome, case_id = id, max_depth = 2)
AS SELECT id, contract, months, calls, age, outcome FROM subscribers;

SELECT model_name, metric, ROUND(value, 3) AS value FROM user_mining_model_quality
WHERE model_name IN ('CHURN', 'CHURN_TREE') ORDER BY 1, 2;

SELECT antecedent, consequent, ROUND(confidence, 2) AS confidence FROM user_mining_model_rules
WHERE model_name = 'CHURN_TREE' ORDER BY rule_id;

PROMPT The bills at risk. The cells score every row, and send only the sums.
SELECT contract, ROUND(SUM(bill * PREDICTION_PROBABILITY(churn, 'left' USING *))) AS at_risk
FROM subscribers WHERE outcome = 'stayed' GROUP BY contract ORDER BY at_risk DESC;

PROMPT What if everyone had a yearly contract?
SELECT PREDICTION(churn USING *) AS today, PREDICTION(churn USING *, 'yearly' AS contract) AS if_yearly, COUNT(*) AS customers
FROM subscribers GROUP BY PREDICTION(churn USING *), PREDICTION(churn USING *, 'yearly' AS contract) ORDER BY 1, 2;

PROMPT A regression finds that a call costs 2.
CREATE OR REPLACE MINING MODEL billing USING linear_regression (target = bill) AS SELECT contract, calls, bill FROM subscribers;

SELECT attribute_name, attribute_value, ROUND(coefficient, 1) AS coefficient FROM user_mining_model_coefficients
WHERE model_name = 'BILLING' ORDER BY 1, 2;

PROMPT Segments, and where each lies along the main direction of the data.
CREATE OR REPLACE MINING MODEL segments USING kmeans (clusters = 3) AS SELECT months, calls, bill FROM subscribers;
CREATE OR REPLACE MINING MODEL usage_axes USING pca AS SELECT months, calls, bill FROM subscribers;

SELECT CLUSTER_ID(segments USING *) AS segment, COUNT(*) AS customers, ROUND(AVG(FEATURE_VALUE(usage_axes, 1 USING *)), 1) AS heaviness
FROM subscribers GROUP BY CLUSTER_ID(segments USING *) ORDER BY 1;

PROMPT A bill of 50 is typical (1) after eight calls, and an anomaly (0) after none.
CREATE OR REPLACE MINING MODEL odd_bills USING mahalanobis AS SELECT contract, calls, bill FROM subscribers;

SELECT calls, PREDICTION(odd_bills USING calls, 'monthly' AS contract, 50 AS bill) AS typical
FROM (SELECT 0 AS calls FROM dual UNION ALL SELECT 8 FROM dual) ORDER BY calls;

PROMPT What is bought together?
CREATE TABLE purchases AS
SELECT id, 'phone' AS item FROM subscribers WHERE ORA_HASH(id, 9, 7) < 4
UNION ALL SELECT id, 'cover' FROM subscribers WHERE ORA_HASH(id, 9, 7) < 3
UNION ALL SELECT id, 'roaming' FROM subscribers WHERE ORA_HASH(id, 9, 8) < 5;

CREATE OR REPLACE MINING MODEL bought_together USING association_rules (case_id = id, item = item, min_confidence = 0.7)
AS SELECT id, item FROM purchases;

SELECT antecedent, consequent, ROUND(confidence, 2) AS confidence, ROUND(lift, 1) AS lift FROM user_mining_model_rules
WHERE model_name = 'BOUGHT_TOGETHER' ORDER BY rule_id;
