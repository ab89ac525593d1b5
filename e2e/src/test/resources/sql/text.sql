-- Empty text is NULL, wherever it comes from.
SELECT LENGTH(''), '' IS NULL, TRIM('  ') IS NULL, SUBSTR('abc', 9) IS NULL, REPLACE('a', 'a') IS NULL, NULL || '' IS NULL FROM dual;
=> NULL | true | true | true | true | true
SELECT 'a' || NULL, CONCAT(NULL, 'b'), LENGTH(UPPER(TRIM(' '))), NVL(LTRIM('aa', 'a'), 'none') FROM dual;
=> a | b | NULL | none
SELECT SUBSTR('abcde', 0, 2), SUBSTR('abcde', -2), SUBSTR('abcde', 3, -1), SUBSTR('abcde', -7), SUBSTR('abcde', 2.9, 2.9), SUBSTR('abcde', -3, 2) FROM dual;
=> ab | de | NULL | NULL | bc | cd
SELECT INSTR('banana', 'a', -2), INSTR('abc', ''), INSTR('banana', 'an', 1, 2), INSTR('banana', 'x'), INSTR('é😀a', 'a'), INSTR('é😀a', 'a', 2) FROM dual;
=> 4 | NULL | 4 | 0 | 3 | 3
SELECT REPLACE('abc', 'b', NULL), REPLACE('abc', NULL, 'x'), TRANSLATE('abc', 'b', ''), TRANSLATE('abc', 'ab', 'x'), INITCAP('mary o''neil') FROM dual;
=> ac | abc | NULL | xc | Mary O'Neil
SELECT LPAD('7', 3, '0'), RPAD('abc', 2), LPAD('a', 0), TRIM(LEADING '0' FROM '0070'), TRIM('x' FROM 'xax'), LENGTHB('é'), ASCII('A'), CHR(66) FROM dual;
=> 007 | ab | NULL | 70 | a | 2 | 65 | B
SELECT GREATEST(1, NULL), LEAST('b', 'a'), GREATEST(1, '10', 2.5), DECODE(NULL, NULL, 'y', 'n'), DECODE(1, 2, 'x', 10), NVL2(NULL, 1, 2), NULLIF(1, 1) FROM dual;
=> NULL | a | 10 | y | 10 | 2 | NULL
SELECT 'a_c' LIKE 'a\_c' ESCAPE '\', 'abc' LIKE 'a\_c' ESCAPE '\', 'a\c' LIKE 'a\c', 'abc' LIKE '', 'é' LIKE '_' FROM dual;
=> true | false | true | NULL | true

-- Users' text stays text.
SELECT q'[it's]', 'x''); DROP TABLE t; --', '$0 $1 %s', LENGTH('a' || CHR(0)), REPLACE('$1', '$', '$0') FROM dual;
=> it's | x'); DROP TABLE t; -- | $0 $1 %s | 2 | $01
SELECT "A" FROM (SELECT 1 "a", 2 "A" FROM dual);
=> 2

-- CHAR is padded, and compares as if padded; VARCHAR2 is neither.
SELECT LENGTH(CAST('ab' AS CHAR(4))), 'ab' = 'ab  ', CAST('ab' AS VARCHAR2(4)) = 'ab  ', CASE WHEN 1 = 1 THEN 'a' ELSE 'bcd' END || '.', CAST('abc' AS VARCHAR2(2)) FROM dual;
=> 4 | true | false | a. | ab
CREATE TABLE "odd ""name" (x NUMBER);
=! SYNTAX_ERROR
CREATE TABLE "txt; --" (c CHAR(4), v VARCHAR2(4), u VARCHAR2(2 CHAR), "it's" CLOB);
INSERT INTO "txt; --" VALUES ('ab', 'ab', 'éé', 'long'), ('', '', '', '');
SELECT c || '.', v || '.', u, "it's" FROM "txt; --" WHERE c = 'ab' AND c IN ('x', 'ab ') AND UPPER(c) = 'AB' AND c = 'ab      ';
=> ab  . | ab. | éé | long
SELECT COUNT(*) FROM "txt; --" WHERE c = v OR v = 'ab ' OR v = '';
=> 0
SELECT COUNT(*), COUNT(c), COUNT(v), COUNT(SUBSTR(v, 3)), COUNT(DISTINCT TRIM(c)) FROM "txt; --";
=> 2 | 1 | 1 | 0 | 1
SELECT SUBSTR(v, 3), COUNT(*) FROM "txt; --" GROUP BY SUBSTR(v, 3);
=> NULL | 2
SELECT COUNT(SUBSTR(v, 1, 1)), COUNT(SUBSTR(v, 1, 0)), COUNT(SUBSTR(v, 1, LENGTH(v) - 2)), COUNT(SUBSTR(SUBSTR(v, 3), 1, 1)), COUNT(SUBSTR(v || v, 1)),
       COUNT(UPPER(v)), COUNT(UPPER(SUBSTR(v, 3))), COUNT(LOWER(LTRIM(v, 'ab'))), COUNT(v || '.'), COUNT(v || ''), COUNT(SUBSTR(v, 3) || NULL) FROM "txt; --";
=> 1 | 0 | 0 | 0 | 1 | 1 | 0 | 0 | 2 | 1 | 0
INSERT INTO "txt; --" (v) VALUES ('abcde');
=! VALUE_TOO_LONG
INSERT INTO "txt; --" (v) VALUES ('ééé');
=! VALUE_TOO_LONG

-- Nesting functions that use an argument twice must not double the work at each level.
SELECT SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(
  SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(SUBSTR(v, -2), -2), -2), -2), -2), -2), -2), -2), -2), -2),
  -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -2), -1) FROM "txt; --" ORDER BY 1;
=> b
=> NULL

CREATE TABLE txt_raw (r RAW(4), b BOOLEAN);
INSERT INTO txt_raw VALUES ('c0ffee', TRUE), (HEXTORAW('01'), 1 > 2);
SELECT r, RAWTOHEX(r), b FROM txt_raw WHERE r = 'C0FFEE' AND b;
=> C0FFEE | C0FFEE | true

SELECT v || c || 'x' FROM "txt; --" GROUP BY v || c;
=> abab  x
=> x
SELECT c = 'a' || 'b', c IN ('a' || 'b', v), c || 'x' = 'ab  x ', c = v || '' FROM "txt; --" WHERE c IS NOT NULL;
=> true | true | true | false
SELECT UPPER('straße é'), UPPER('ẞß'), UPPER(NULL) FROM dual;
=> STRAßE É | ẞß | NULL
