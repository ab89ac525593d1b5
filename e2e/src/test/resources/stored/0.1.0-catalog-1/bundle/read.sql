-- In this folder, run: duckdb -init read.sql
-- A table is left out, because it is encrypted.
CREATE SCHEMA IF NOT EXISTS "ADMIN";
CREATE VIEW "ADMIN"."KINDS" AS
  SELECT CAST("c1" AS DECIMAL(18,1)) AS "N", CAST("c2" AS DECIMAL(38,10)) AS "WIDE", CAST("c3" AS FLOAT) AS "F", CAST("c4" AS DOUBLE) AS "D", CAST("c5" AS VARCHAR) AS "C", CAST("c6" AS VARCHAR) AS "V", CAST("c7" AS VARCHAR) AS "L", CAST("c8" AS TIMESTAMP) AS "DAY", CAST("c9" AS TIMESTAMP) AS "MOMENT", CAST("c10" AS BLOB) AS "R", CAST("c11" AS BLOB) AS "B", CAST("c12" AS BOOLEAN) AS "YES"
    FROM read_parquet(['data/1a7b049c93beec832ad47d2ad7826694.parquet'])
  UNION ALL
  SELECT CAST("c1" AS DECIMAL(18,1)) AS "N", CAST("c2" AS DECIMAL(38,10)) AS "WIDE", CAST("c3" AS FLOAT) AS "F", CAST("c4" AS DOUBLE) AS "D", CAST("c5" AS VARCHAR) AS "C", CAST("c6" AS VARCHAR) AS "V", CAST("c7" AS VARCHAR) AS "L", CAST("c8" AS TIMESTAMP) AS "DAY", CAST("c9" AS TIMESTAMP) AS "MOMENT", CAST("c10" AS BLOB) AS "R", CAST("c11" AS BLOB) AS "B", CAST("c12" AS BOOLEAN) AS "YES"
    FROM read_parquet(['data/7111ff8c03bc5ba91354dd7fd8aabec7.parquet']);
CREATE SCHEMA IF NOT EXISTS "ADMIN";
CREATE VIEW "ADMIN"."SALES" AS
  SELECT CAST("c1" AS INTEGER) AS "ID", CAST("c2" AS DATE) AS "SOLD", CAST("c3" AS INTEGER) AS "SHOP", CAST("c4" AS VARCHAR) AS "CHANNEL", CAST("c5" AS DECIMAL(18,2)) AS "AMOUNT", CAST(decode(from_hex('455552')) AS VARCHAR) AS "CURRENCY"
    FROM read_parquet(['data/c926e38f40ba0ab4e78cf4b3a789d3d8.parquet'])
    WHERE file_row_number NOT IN (FROM read_csv('data/c926e38f40ba0ab4e78cf4b3a789d3d8.deleted.csv', header = true))
  UNION ALL
  SELECT CAST("c1" AS INTEGER) AS "ID", CAST("c2" AS DATE) AS "SOLD", CAST("c3" AS INTEGER) AS "SHOP", CAST("c4" AS VARCHAR) AS "CHANNEL", CAST("c5" AS DECIMAL(18,2)) AS "AMOUNT", CAST(decode(from_hex('455552')) AS VARCHAR) AS "CURRENCY"
    FROM read_parquet(['data/c7ec24bcb0420d3b41e317be0da6b8d5.parquet'])
    WHERE file_row_number NOT IN (FROM read_csv('data/c7ec24bcb0420d3b41e317be0da6b8d5.deleted.csv', header = true))
  UNION ALL
  SELECT CAST("c1" AS INTEGER) AS "ID", CAST("c2" AS DATE) AS "SOLD", CAST("c3" AS INTEGER) AS "SHOP", CAST("c4" AS VARCHAR) AS "CHANNEL", CAST("c5" AS DECIMAL(18,2)) AS "AMOUNT", CAST(decode(from_hex('455552')) AS VARCHAR) AS "CURRENCY"
    FROM read_parquet(['data/2f4a69fb5329175296152c6c44fbe9f8.parquet'])
    WHERE file_row_number NOT IN (FROM read_csv('data/2f4a69fb5329175296152c6c44fbe9f8.deleted.csv', header = true))
  UNION ALL
  SELECT CAST("c1" AS INTEGER) AS "ID", CAST("c2" AS DATE) AS "SOLD", CAST("c3" AS INTEGER) AS "SHOP", CAST("c4" AS VARCHAR) AS "CHANNEL", CAST("c5" AS DECIMAL(18,2)) AS "AMOUNT", CAST("c7" AS VARCHAR) AS "CURRENCY"
    FROM read_parquet(['data/783a4c775f9f4cef8f9e7b7e3fbc3821.parquet'])
  UNION ALL
  SELECT CAST("c1" AS INTEGER) AS "ID", CAST("c2" AS DATE) AS "SOLD", CAST("c3" AS INTEGER) AS "SHOP", CAST("c4" AS VARCHAR) AS "CHANNEL", CAST("c5" AS DECIMAL(18,2)) AS "AMOUNT", CAST(decode(from_hex('455552')) AS VARCHAR) AS "CURRENCY"
    FROM read_parquet(['data/faf3f3089aded386ae997eb4fea7df42.parquet'])
    WHERE file_row_number NOT IN (FROM read_csv('data/faf3f3089aded386ae997eb4fea7df42.deleted.csv', header = true));
CREATE SCHEMA IF NOT EXISTS "ADMIN";
CREATE VIEW "ADMIN"."SHOPS" AS
  SELECT CAST("c1" AS INTEGER) AS "ID", CAST("c2" AS VARCHAR) AS "CITY", CAST("c3" AS VARCHAR) AS "COUNTRY", CAST("c4" AS VARCHAR) AS "PLACE"
    FROM read_parquet(['data/5069ae1564db22921000f50f63b2d86a.parquet', 'data/099e79624103f2eaf215547ba3bddd19.parquet', 'data/ca722a388fde2e058a0b588b3c19cd62.parquet']);
