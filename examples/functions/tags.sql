-- Needs SplitTags in a jar; docs/table-functions.md says how to install it.
CREATE OR REPLACE FUNCTION split_tags (articles SYS_REFCURSOR, separator VARCHAR2)
  RETURN TABLE (id NUMBER(9), tag VARCHAR2(20)) AS LANGUAGE JAVA NAME 'SplitTags';

DROP TABLE IF EXISTS articles;
DROP TABLE IF EXISTS article_tags;
CREATE TABLE articles (id NUMBER(9), tags VARCHAR2(200));
INSERT INTO articles VALUES (1, 'rye; organic'), (2, NULL), (3, 'oat;organic;new');

CREATE TABLE article_tags AS SELECT * FROM TABLE(split_tags(CURSOR(SELECT id, tags FROM articles), ';'));
SELECT tag, COUNT(*) AS articles FROM article_tags GROUP BY tag ORDER BY tag;
