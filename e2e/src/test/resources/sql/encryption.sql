-- Tablespaces
CREATE TABLESPACE enc_safe DATAFILE 'enc_safe.dbf' SIZE 64M ENCRYPTION USING 'AES256' DEFAULT STORAGE (ENCRYPT);
CREATE TABLESPACE enc_other ENCRYPTION ENCRYPT;
CREATE TABLESPACE enc_open;
CREATE TABLESPACE enc_bad ENCRYPTION USING '3DES168' ENCRYPT;
=! NOT_SUPPORTED 1:44
ALTER TABLESPACE enc_open DEFAULT STORAGE (ENCRYPT);
=! NOT_SUPPORTED
ALTER TABLESPACE enc_other RENAME TO enc_renamed;
ALTER DATABASE DATAFILE 'enc_safe.dbf' RESIZE 128M;
SELECT tablespace_name, encrypted FROM dba_tablespaces WHERE tablespace_name LIKE 'ENC%';
=> ENC_SAFE | YES
=> ENC_RENAMED | YES
=> ENC_OPEN | NO
SELECT COUNT(*) FROM dual WHERE DBMS_METADATA.GET_DDL('TABLESPACE', 'ENC_SAFE') LIKE '%ENCRYPTION USING ''AES256'' ENCRYPT%';
=> 1
CREATE VIEW enc_segments AS SELECT SUM(segments) n FROM v$encryption_keys;

-- Rows stay exact, and partitions are still pruned
CREATE TABLE enc_pay (id NUMBER PRIMARY KEY, who VARCHAR2(20), pay NUMBER, hired DATE) TABLESPACE enc_safe PARTITION BY RANGE (id) (PARTITION p1 VALUES LESS THAN (10), PARTITION p2 VALUES LESS THAN (100) TABLESPACE enc_open);
INSERT INTO enc_pay VALUES (1, 'ann', 99999999999999999999.5, DATE '2020-01-01'), (7, 'bob', -0.000001, NULL), (11, 'cy', 3, DATE '2021-01-01');
COMMIT;
SELECT n FROM enc_segments;
=> 1
SELECT who, pay * 2 FROM enc_pay WHERE id < 10 AND who >= 'a';
=> ann | 199999999999999999999
=> bob | -0.000002
=# 1 of 2 partitions
INSERT INTO enc_pay (id) VALUES (7);
=! UNIQUE_VIOLATED
CREATE BITMAP INDEX enc_who ON enc_pay (who) LOCAL;
SELECT COUNT(*) FROM enc_pay WHERE who = 'bob';
=> 1

-- Rows follow the encryption of the tablespace that they go to
ALTER TABLE enc_pay MOVE PARTITION p2 TABLESPACE enc_safe;
SELECT n FROM enc_segments;
=> 2
ALTER TABLE enc_pay SPLIT PARTITION p1 AT (5) INTO (PARTITION p0 TABLESPACE enc_open, PARTITION p1);
SELECT n FROM enc_segments;
=> 2
ALTER TABLE enc_pay MERGE PARTITIONS p0, p1 INTO PARTITION p1 TABLESPACE enc_safe;
SELECT n FROM enc_segments;
=> 3
CREATE TABLE enc_clear TABLESPACE enc_open AS SELECT * FROM enc_pay WHERE id < 0;
ALTER TABLE enc_pay EXCHANGE PARTITION p2 WITH TABLE enc_clear;
=! ENCRYPTION_MISMATCH
DROP TABLE enc_clear;
CREATE TABLE enc_swap FOR EXCHANGE WITH TABLE enc_pay;
INSERT INTO enc_swap (id, who) VALUES (12, 'dee');
ALTER TABLE enc_pay EXCHANGE PARTITION p2 WITH TABLE enc_swap;
SELECT tablespace_name, n FROM user_tables, enc_segments WHERE table_name = 'ENC_SWAP';
=> ENC_SAFE | 4
CREATE MATERIALIZED VIEW enc_steps PARTITION BY RANGE (id) INTERVAL (10) (PARTITION p0 VALUES LESS THAN (10) TABLESPACE enc_safe) AS SELECT id, who FROM enc_pay;
SELECT n FROM enc_segments;
=> 6
DROP MATERIALIZED VIEW enc_steps;
ALTER TABLE enc_swap MOVE TABLESPACE enc_open;
ALTER TABLE enc_pay MOVE PARTITION p2 TABLESPACE enc_open;
ALTER TABLE enc_pay MOVE PARTITION p1 TABLESPACE enc_open;
SELECT LISTAGG(who, ' ') WITHIN GROUP (ORDER BY id), MAX(n) FROM enc_pay, enc_segments;
=> ann bob dee | 0

-- Columns
CREATE TABLE enc_cards (id NUMBER, card VARCHAR2(20) DEFAULT 'none' ENCRYPT USING 'AES192' 'NOMAC' NO SALT NOT NULL, pin NUMBER ENCRYPT SALT);
INSERT INTO enc_cards VALUES (1, '4111', 1234);
ALTER TABLE enc_cards RENAME COLUMN pin TO code;
ALTER TABLE enc_cards MODIFY (card VARCHAR2(30));
SELECT column_name, encryption_alg, n FROM user_encrypted_columns, enc_segments WHERE table_name = 'ENC_CARDS';
=> CARD | AES 256 bits key | 1
=> CODE | AES 256 bits key | 1
SELECT COUNT(*) FROM dual WHERE DBMS_METADATA.GET_DDL('TABLE', 'ENC_CARDS') LIKE '%DEFAULT ''none'' ENCRYPT USING ''AES256''%NOT NULL%';
=> 1
ALTER TABLE enc_cards MODIFY (card DECRYPT, code DECRYPT);
SELECT card, code, n FROM enc_cards, enc_segments;
=> 4111 | 1234 | 0
ALTER TABLE enc_swap ADD (note VARCHAR2(9) ENCRYPT);
SELECT who, n FROM enc_swap, enc_segments;
=> cy | 1
ALTER TABLE enc_pay ADD (note VARCHAR2(9));
ALTER TABLE enc_pay EXCHANGE PARTITION p2 WITH TABLE enc_swap;
=! ENCRYPTION_MISMATCH
DROP TABLE enc_swap;
CREATE TABLE enc_bad (n NUMBER ENCRYPT USING 'AES256' 'MD5');
=! INVALID_DEFINITION
CREATE TABLE enc_bad (n NUMBER ENCRYPT) ORGANIZATION EXTERNAL (DEFAULT DIRECTORY d LOCATION ('a'));
=! NOT_SUPPORTED

-- Materialized views and error logs follow their table
CREATE MATERIALIZED VIEW enc_before AS SELECT card, COUNT(*) cards FROM enc_cards GROUP BY card;
EXEC DBMS_ERRLOG.CREATE_ERROR_LOG('enc_cards', 'enc_old_log');
ALTER TABLE enc_cards MODIFY code ENCRYPT;
CREATE MATERIALIZED VIEW enc_after REFRESH FAST ON COMMIT ENABLE QUERY REWRITE AS SELECT code, COUNT(*) cards FROM enc_cards GROUP BY code;
EXEC DBMS_MVIEW.REFRESH('enc_before', 'F');
SELECT n FROM enc_segments;
=> 3
INSERT INTO enc_cards VALUES (2, NULL, 99) LOG ERRORS INTO enc_old_log REJECT LIMIT 1;
=! ENCRYPTION_MISMATCH
EXEC DBMS_ERRLOG.CREATE_ERROR_LOG('enc_cards', 'enc_log');
INSERT INTO enc_cards VALUES (2, NULL, 99) LOG ERRORS INTO enc_log REJECT LIMIT 1;
COMMIT;
SELECT code, n FROM enc_log, enc_segments;
=> 99 | 4

-- A new key is for new rows only
ADMINISTER KEY MANAGEMENT SET ENCRYPTION KEY IDENTIFIED BY unused WITH BACKUP;
SELECT segments FROM v$encryption_keys WHERE active = 'YES';
=> 0
UPDATE enc_cards SET code = code + 1;
COMMIT;
SELECT code, COUNT(*) FROM enc_cards GROUP BY code;
=> 1235 | 1
SELECT segments FROM v$encryption_keys WHERE active = 'YES';
=> 2
ALTER TABLE enc_log MOVE;
SELECT segments FROM v$encryption_keys WHERE active = 'YES';
=> 3

DROP MATERIALIZED VIEW enc_before;
DROP MATERIALIZED VIEW enc_after;
DROP VIEW enc_segments;
DROP TABLE enc_log;
DROP TABLE enc_old_log;
DROP TABLE enc_cards;
DROP TABLE enc_pay;
DROP TABLESPACE enc_safe;
DROP TABLESPACE enc_renamed;
DROP TABLESPACE enc_open;
