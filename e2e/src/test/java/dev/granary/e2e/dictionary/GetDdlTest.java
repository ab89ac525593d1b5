package dev.granary.e2e.dictionary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.Result;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.sql.Answers;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Drops one of everything, makes it again from its DDL, and compares what the dictionary says. */
@ExtendWith(SharedServers.Resolver.class)
class GetDdlTest {
    private static final String OBJECTS = """
            CREATE TABLESPACE ddl_ts DATAFILE 'ddl''a.dbf' SIZE 1M, 'ddl_b.dbf' SIZE 2M AUTOEXTEND ON NEXT 1M MAXSIZE 1G DEFAULT COMPRESS FOR QUERY LOW;
            CREATE TABLESPACE ddl_frozen DEFAULT NOCOMPRESS; ALTER TABLESPACE ddl_frozen READ ONLY; ALTER TABLESPACE ddl_frozen OFFLINE;
            CREATE DIRECTORY ddl_dir AS 'ddl';
            CREATE SEQUENCE ddl_seq START WITH -5 INCREMENT BY -2 MINVALUE -99 MAXVALUE 7 CYCLE CACHE 3 ORDER;
            CREATE TABLE "DDL_a b" (id NUMBER(9) CONSTRAINT ddl_pk PRIMARY KEY RELY, "from" VARCHAR2(4 CHAR) DEFAULT 'a''b' CONSTRAINT ddl_nn NOT NULL, n NUMBER(5,-2),
              r RAW(3), b BOOLEAN, t TIMESTAMP(3), CONSTRAINT ddl_uq UNIQUE (n, r) DISABLE VALIDATE) TABLESPACE ddl_ts NOCOMPRESS STORAGE (CELL_FLASH_CACHE KEEP);
            CREATE TABLE ddl_claim (id NUMBER, svc DATE, cust CHAR(3), CONSTRAINT ddl_fk FOREIGN KEY (id) REFERENCES "DDL_a b" ON DELETE SET NULL ENABLE NOVALIDATE,
                CONSTRAINT ddl_ck CHECK (id > 0) RELY DISABLE, CONSTRAINT ddl_local UNIQUE (svc, cust) USING INDEX LOCAL)
              PARTITION BY RANGE (svc) SUBPARTITION BY LIST (cust) SUBPARTITION TEMPLATE (SUBPARTITION c1 VALUES ('C1', NULL) TABLESPACE ddl_ts, SUBPARTITION oth VALUES (DEFAULT))
              (PARTITION q1 VALUES LESS THAN (DATE '0900-04-01' + 0.5) TABLESPACE ddl_ts (SUBPARTITION q1_c1 VALUES ('''') COMPRESS FOR ARCHIVE LOW, SUBPARTITION q1_c2 VALUES ('C2')),
               PARTITION pmax VALUES LESS THAN (MAXVALUE)) ENABLE ROW MOVEMENT;
            CREATE TABLE ddl_hash (a NUMBER, b NUMBER) PARTITION BY HASH (a) SUBPARTITION BY HASH (b, a) SUBPARTITIONS 2 STORE IN (ddl_ts, users) PARTITIONS 3;
            CREATE TABLE ddl_bare_list (a NUMBER, b NUMBER, c NUMBER ENCRYPT) PARTITION BY HASH (a) SUBPARTITION BY LIST (b) PARTITIONS 2;
            CREATE TABLE ddl_bare_range (a NUMBER, b NUMBER) PARTITION BY LIST (a) SUBPARTITION BY RANGE (b)
              (PARTITION x VALUES (1) (SUBPARTITION x_low VALUES LESS THAN (5)), PARTITION y VALUES (DEFAULT));
            CREATE TABLE ddl_keys (t TIMESTAMP, d BINARY_DOUBLE, f BINARY_FLOAT, r RAW(2), n NUMBER) PARTITION BY RANGE (t, d, f, r, n)
              (PARTITION p1 VALUES LESS THAN (TIMESTAMP '2024-01-01 00:00:00.25', -1e-300d, 0.1f, HEXTORAW('0A'), -0.5),
               PARTITION p2 VALUES LESS THAN (DATE '2025-01-01', TO_BINARY_DOUBLE('Inf'), MAXVALUE, MAXVALUE, MAXVALUE));
            CREATE TABLE ddl_step (d DATE) COMPRESS FOR QUERY HIGH PARTITION BY RANGE (d) INTERVAL (NUMTODSINTERVAL(7, 'DAY')) STORE IN (ddl_ts) (PARTITION p0 VALUES LESS THAN (DATE '2024-01-01'));
            CREATE TABLE ddl_file (id NUMBER, svc DATE) ORGANIZATION EXTERNAL (TYPE ORACLE_LOADER DEFAULT DIRECTORY ddl_dir ACCESS PARAMETERS (
              RECORDS DELIMITED BY NEWLINE -- one a line
              FIELDS TERMINATED BY ';' (id, svc CHAR(10) DATE_FORMAT DATE MASK "YYYY-MM-DD") -- two fields
              ) LOCATION ('a.csv', ddl_dir:'b.csv')) REJECT LIMIT UNLIMITED;
            CREATE INDEX ddl_ix ON ddl_keys (n DESC, t) LOCAL (PARTITION i1, PARTITION i2);
            CREATE UNIQUE INDEX ddl_gx ON ddl_keys (n, d) GLOBAL PARTITION BY RANGE (n) (PARTITION g1 VALUES LESS THAN (5), PARTITION g2 VALUES LESS THAN (MAXVALUE));
            CREATE INDEX ddl_hx ON ddl_keys (r) TABLESPACE ddl_ts GLOBAL PARTITION BY HASH (r) PARTITIONS 2;
            CREATE TABLE ddl_keyed (a NUMBER, b NUMBER); CREATE UNIQUE INDEX ddl_own ON ddl_keyed (a) TABLESPACE ddl_ts;
            ALTER TABLE ddl_keyed ADD CONSTRAINT ddl_keyed_pk PRIMARY KEY (a) USING INDEX ddl_own ADD CONSTRAINT ddl_keyed_uq UNIQUE (b) USING INDEX TABLESPACE ddl_ts;
            ALTER TABLE ddl_keyed ADD CLUSTERING BY (b, a); CREATE BITMAP INDEX ddl_bx ON ddl_hash (b) LOCAL;
            CREATE BITMAP INDEX ddl_jx ON ddl_hash (k.b) FROM ddl_hash h, ddl_keyed k WHERE h.a = k.a LOCAL;
            CREATE DIMENSION ddl_dim LEVEL a IS ddl_hash.a LEVEL b IS ddl_hash.b HIERARCHY up (a CHILD OF b);
            CREATE MATERIALIZED VIEW of_ddl ("a b") NOCOMPRESS REFRESH COMPLETE ON COMMIT ENABLE QUERY REWRITE AS SELECT MAX(a) FROM DDL_HASH;
            CREATE CUBE ddl_cube ON ddl_claim c DIMENSION t TIME (svc) HIERARCHY (month AS "m m" CHILD OF year) DIMENSION ddl_dim JOIN ddl_hash ON a = c.id
              MEASURES (AVG(id) + 1 n) STORE 2 VIEWS REFRESH ON COMMIT TABLESPACE ddl_ts;
            CREATE VIEW ddl_v ("x y") AS SELECT id + 1 FROM ddl_claim;
            CREATE MINING MODEL ddl_tree USING decision_tree (target = "o k", seed = 5) AS SELECT LEVEL n, LEVEL > 30 "o k" FROM dual CONNECT BY LEVEL < 50;
            CREATE MINING MODEL ddl_means USING kmeans (clusters = 2) AS SELECT LEVEL n FROM dual CONNECT BY LEVEL < 9;
            CREATE MINING MODEL ddl_axes USING pca (unencrypted = TRUE, holdout = 12.5) AS SELECT LEVEL n FROM dual CONNECT BY LEVEL < 9;
            CREATE PUBLIC SYNONYM ddl_syn FOR ddl_v;
            CREATE TOPIC ddl_topic AS 'a.b' ON BROKER absent; CREATE CAPTURE ddl_out FROM ddl_keyed KEY (b, a) TO TOPIC ddl_topic WITHOUT SNAPSHOT;
            CREATE FEED ddl_in FROM TOPIC ddl_topic FORMAT DEBEZIUM UPSERT INTO ddl_keyed ENCODING (b BASE64 2);
            CREATE DATABASE LINK ddl_link.far CONNECT TO "Etl" IDENTIFIED BY pw USING 'srcdb';
            COMMENT ON TABLE ddl_claim IS 'It''s; claims'; COMMENT ON COLUMN ddl_claim.svc IS 'When'""";

    /** In an order in which they can be made. */
    private static final List<String> CALLS = List.of(
            "GET_DDL('TABLESPACE', tablespace_name) FROM dba_tablespaces WHERE tablespace_name LIKE 'DDL%'",
            "GET_DDL('DIRECTORY', 'DDL_DIR') FROM dual",
            "GET_DDL('SEQUENCE', 'DDL_SEQ') FROM dual",
            "GET_DDL('TABLE', table_name, owner) FROM all_tables WHERE table_name LIKE 'DDL%' ORDER BY table_name DESC",
            "GET_DDL('INDEX', 'DDL_IX') FROM dual",
            "GET_DDL('INDEX', index_name) FROM user_indexes WHERE index_name IN ('DDL_GX', 'DDL_HX', 'DDL_BX', 'DDL_JX')",
            "GET_DDL('DIMENSION', 'DDL_DIM') FROM dual",
            "GET_DDL('MATERIALIZED_VIEW', 'OF_DDL') FROM dual",
            "GET_DDL('CUBE', 'DDL_CUBE') FROM dual",
            "GET_DDL('VIEW', 'DDL_V') FROM dual",
            "GET_DDL('MINING_MODEL', model_name) FROM user_mining_models WHERE model_name LIKE 'DDL%'",
            "GET_DDL('SYNONYM', 'DDL_SYN', 'PUBLIC') FROM dual",
            "GET_DDL('TOPIC', 'DDL_TOPIC') FROM dual",
            "GET_DDL('FEED', 'DDL_IN') FROM dual",
            "GET_DDL('CAPTURE', 'DDL_OUT') FROM dual",
            "GET_DDL('DB_LINK', 'DDL_LINK.FAR') FROM dual",
            "GET_DEPENDENT_DDL('COMMENT', 'DDL_CLAIM') FROM dual");

    @Test
    void runningTheDdlMakesTheSameObjects(SharedServers servers) throws IOException {
        Files.createDirectories(SharedServers.FILES.resolve("ddl"));
        try (Sql session = Sql.on(servers.withCells(1))) {
            session.run(OBJECTS);
            Map<String, List<String>> before = dictionary(session);
            List<String> ddl = ddl(session);

            session.run("DROP CUBE ddl_cube; DROP MATERIALIZED VIEW of_ddl; DROP DIMENSION ddl_dim");
            for (String table : session.rows("SELECT table_name FROM user_tables WHERE table_name LIKE 'DDL%'")) {
                session.run("DROP TABLE \"" + table + "\" CASCADE CONSTRAINTS");
            }
            session.run("""
                    DROP TABLESPACE ddl_ts; DROP TABLESPACE ddl_frozen; DROP DIRECTORY ddl_dir; DROP SEQUENCE ddl_seq; DROP VIEW ddl_v;
                    DROP MINING MODEL ddl_tree; DROP MINING MODEL ddl_means; DROP MINING MODEL ddl_axes;
                    DROP TOPIC ddl_topic; DROP PUBLIC SYNONYM ddl_syn; DROP DATABASE LINK ddl_link.far""");
            assertThat(session.rows("SELECT object_name FROM dba_objects WHERE object_name LIKE 'DDL%'"))
                    .isEmpty();
            ddl.forEach(session::run);
            assertThat(ddl(session)).containsExactlyInAnyOrderElementsOf(ddl);

            List<String> parts = session.rows("""
                    SELECT DBMS_METADATA.GET_DDL('REF_CONSTRAINT', 'DDL_FK') FROM dual
                    UNION ALL SELECT DBMS_METADATA.GET_DDL('CONSTRAINT', 'DDL_CK') FROM dual
                    UNION ALL SELECT DBMS_METADATA.GET_DDL('CONSTRAINT', 'DDL_NN') FROM dual
                    UNION ALL SELECT DBMS_METADATA.GET_DEPENDENT_DDL('INDEX', 'DDL_KEYS') FROM dual""");
            session.run("""
                    ALTER TABLE ddl_claim DROP CONSTRAINT ddl_fk DROP CONSTRAINT ddl_ck; ALTER TABLE "DDL_a b" DROP CONSTRAINT ddl_nn;
                    DROP INDEX ddl_ix; DROP INDEX ddl_gx; DROP INDEX ddl_hx""");
            parts.forEach(session::run);

            Map<String, List<String>> after = dictionary(session);
            before.forEach((view, rows) ->
                    assertThat(after.get(view)).as(view).isNotEmpty().isEqualTo(rows));
        }
    }

    private static List<String> ddl(Sql session) {
        return CALLS.stream()
                .flatMap(call -> session.rows("SELECT DBMS_METADATA." + call).stream())
                .toList();
    }

    /** What each view that describes definitions says of this test's objects, without times. */
    private static Map<String, List<String>> dictionary(Sql session) {
        Map<String, List<String>> views = new TreeMap<>();
        // GET_DDL gives no users, grants, policies or resource plans, nor how far a feed or capture has come.
        for (String view : session.rows("""
                SELECT * FROM dictionary WHERE table_name LIKE 'DBA%'
                AND NOT REGEXP_LIKE(table_name, '^DBA_(USERS|SEGMENTS|RESUMABLE|API_TOKENS|ROLES|.*_PRIVS|POLICIES|MASKS|.*CONTEXT|RSRC_.*|FEEDS|FEED_OFFSETS|CAPTURES)$')""")) {
            Result rows = session.client().query("SELECT * FROM " + view);
            views.put(
                    view,
                    Answers.lines(rows).stream()
                            .filter(row -> row.contains("DDL_"))
                            .map(row -> row.replaceAll("\\d{4}-\\d\\d-\\d\\dT[\\d:]+", ""))
                            .sorted()
                            .toList());
        }
        return views;
    }
}
