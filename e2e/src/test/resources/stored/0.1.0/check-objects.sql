-- What only the folder and the repository hold. It runs before the check of the tables, which changes rows.
SELECT text FROM notes;
=> under the old key
=> under the new key
SELECT * FROM french;
=> Paris
=> Lyon
SELECT COUNT(*) FROM stores;
=> 3
SELECT channel, SUM(amount) FROM sales GROUP BY channel;
=> W | 90743.5
=> S | 89449.5
=# rewritten with BY_CHANNEL
SELECT country, revenue FROM CUBE_TABLE(trade BY country);
=> France | 120658
=> Italy | 59535
SELECT cube_name, staleness FROM user_cubes;
=> TRADE | FRESH
SELECT CAST(PREDICTION(line USING 1000 AS id) AS NUMBER(8,2)) FROM dual;
=> 1000.25
SELECT object_type, object_name FROM user_objects WHERE object_name IN ('GEOGRAPHY', 'SPLIT_TAGS', 'ARRIVALS');
=> DIMENSION | GEOGRAPHY
=> FUNCTION | SPLIT_TAGS
=> TABLE | ARRIVALS
SELECT db_link, host FROM user_db_links;
=> SRC | srcdb
SELECT name FROM v$rsrc_plan;
=> DAYTIME
SELECT value, consumer_group FROM dba_rsrc_group_mappings WHERE value = 'ANN';
=> ANN | REPORTS
CONNECT ann;
SELECT person, pay FROM admin.salaries;
=> ANN | 1000
SELECT * FROM admin.cards;
=! TABLE_NOT_FOUND
