SELECT REGEXP_REPLACE('a1b2', '[0-9]', '#'), REGEXP_REPLACE('a1b2c3', '\d', '#', 3, 2), REGEXP_REPLACE('a1b2', '\d'), REGEXP_REPLACE('abc', NULL, 'x'), REGEXP_REPLACE('a', 'a'), REGEXP_REPLACE('abc', 'c', 'x', 9) FROM dual;
=> a#b# | a1b2c# | ab | abc | NULL | abc
SELECT REGEXP_REPLACE('John Smith', '(\w+) (\w+)', '\2, \1'), REGEXP_REPLACE('ab', '(a)|(x)', '[\2\\$1\n]'), REGEXP_REPLACE('a,a,b,b,b,c', '([^,]+)(,\1)+', '\1'), REGEXP_REPLACE('a😀', 'x*', '-') FROM dual;
=> Smith, John | [\$1\n]b | a,b,c | -a-😀-
SELECT REGEXP_SUBSTR('a,b,,d', '[^,]+', 1, 3), REGEXP_SUBSTR('a,b,,d', '(.*?)(,|$)', 1, 3, NULL, 1), REGEXP_SUBSTR('a,b,,d', '(.*?)(,|$)', 1, 4, NULL, 1), REGEXP_SUBSTR('aaa', 'aa|aaa'), REGEXP_SUBSTR('abc', '(a)', 1, 1, 'c', 2) FROM dual;
=> d | NULL | d | aa | NULL
SELECT REGEXP_INSTR('é😀ab ab', 'ab', 1, 2), REGEXP_INSTR('é😀ab ab', 'ab', 4, 1, 1), REGEXP_INSTR('1234567890', '(123)(4(56)(78))', 1, 1, 0, 'i', 4), REGEXP_INSTR('a', 'b'), REGEXP_INSTR('a', '') FROM dual;
=> 6 | 8 | 7 | 0 | NULL
SELECT REGEXP_COUNT('123123123123123', '(12)3', 1, 'i'), REGEXP_COUNT('123123123123', '123', 3), REGEXP_COUNT('ÉéE', 'é', 1, 'i'), REGEXP_COUNT('Éé', 'é', 1, 'ic'), REGEXP_COUNT(NULL, 'a') FROM dual;
=> 5 | 3 | 2 | 1 | NULL

-- In a list a backslash is itself, and outside one it makes no control characters.
SELECT REGEXP_SUBSTR('1\d', '[\d]+'), REGEXP_SUBSTR('a]-b', '[]-]+'), REGEXP_SUBSTR('ant', '\n\t'), REGEXP_SUBSTR('x&&y', '[a&&y]+'), REGEXP_SUBSTR('a{,2}', 'a{,2}'), REGEXP_SUBSTR('1 héé_', '[[:alpha:]_]{2,}'), REGEXP_SUBSTR('aab', 'a++ab') FROM dual;
=> \d | ]- | nt | &&y | a{,2} | héé_ | aab
SELECT REGEXP_LIKE(t, 'a.b'), REGEXP_LIKE(t, 'a.b', 'n'), REGEXP_LIKE(t, '^b'), REGEXP_LIKE(t, 'a$', 'm'), REGEXP_LIKE(t, '\Ab', 'm'), REGEXP_LIKE(t, 'a \s b', 'x'), REGEXP_LIKE(t, 'b.') FROM (SELECT 'a' || CHR(10) || 'b' t FROM dual);
=> false | true | false | true | false | true | false

SELECT REGEXP_COUNT('a', '(a') FROM dual;
=! INVALID_REGEXP
SELECT REGEXP_COUNT('a', '(?i)a') FROM dual;
=! INVALID_REGEXP
SELECT REGEXP_COUNT('a', '[z-a]') FROM dual;
=! INVALID_REGEXP
SELECT REGEXP_COUNT('a', '[[=a=]]') FROM dual;
=! NOT_SUPPORTED
SELECT REGEXP_COUNT('a', 'a', 0) FROM dual;
=! INVALID_ARGUMENT
SELECT REGEXP_COUNT('a', 'a', 1, 'g') FROM dual;
=! INVALID_ARGUMENT

-- Long results reach the engine in several pieces.
SELECT SUM(LENGTH(REGEXP_REPLACE(RPAD(LEVEL, 9000, 'é'), '5'))), COUNT(REGEXP_SUBSTR(RPAD(LEVEL, 9000, 'é'), '^[^1].*')) FROM dual CONNECT BY LEVEL <= 12;
=> 107999 | 8

-- A pattern that would take years fails, whether or not it reads the text.
SELECT REGEXP_COUNT(RPAD('a', 60, 'a'), '(.*){1,30}\1b') FROM dual;
=! LIMIT_EXCEEDED
SELECT REGEXP_COUNT('a', 'a' || RPAD('(|)', 300, '(|)') || '^') FROM dual;
=! LIMIT_EXCEEDED

CREATE TABLE rx (id NUMBER, t VARCHAR2(20), p VARCHAR2(9)) PARTITION BY HASH (id) PARTITIONS 3;
INSERT INTO rx VALUES (1, 'ab-12', '\d+'), (2, 'AB-7', '^a'), (3, 'c', '('), (4, NULL, 'a');
SELECT LOWER(REGEXP_SUBSTR(t, '^[^-]+')), SUM(REGEXP_SUBSTR(t, '\d+')), COUNT(CASE WHEN p <> '(' THEN REGEXP_SUBSTR(t, p) END) FROM rx WHERE NOT REGEXP_LIKE(t, 'x') GROUP BY LOWER(REGEXP_SUBSTR(t, '^[^-]+'));
=> ab | 19 | 1
=> c | NULL | 0

-- The engine's own matcher misreads these: counts with a leading zero, anchors in the middle, and both cases of a letter among alternatives.
SELECT id, REGEXP_SUBSTR(t, '\d{02}'), REGEXP_SUBSTR(t, '\d{1,02}'), REGEXP_REPLACE(t, 'b|[Bb]', '.') FROM rx WHERE id < 3;
=> 1 | 12 | 12 | a.-12
=> 2 | NULL | 7 | A.-7
SELECT COUNT(*) FROM rx WHERE REGEXP_LIKE(t, 'c^') OR REGEXP_LIKE(t, '$c') OR REGEXP_LIKE(t, 'a$b') OR REGEXP_LIKE(t, 'a\Ab');
=> 0
