package dev.granary.e2e.dictionary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.granary.e2e.SharedServers;
import dev.granary.model.error.ErrorCode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Needs the PostgreSQL that .ci/with-postgres starts. */
@ExtendWith(SharedServers.Resolver.class)
class PostgresLinkTest {
    private static final String PORT = System.getenv("GRANARY_TEST_POSTGRES_PORT");
    private static final String PASSWORD = System.getenv("GRANARY_TEST_POSTGRES_PASSWORD");
    private static final String ADDRESS = "postgresql://127.0.0.1:" + PORT + "/postgres";
    private static final String NO_CONNECTION =
            "SELECT 1 WHERE NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'Granary')";

    private static Connection postgres;
    private static Sql here;

    @BeforeAll
    static void connect(SharedServers servers) throws SQLException {
        assumeTrue(PORT != null, "No PostgreSQL is running; use .ci/with-postgres mvn verify");
        postgres = DriverManager.getConnection("jdbc:" + ADDRESS, "etl", PASSWORD);
        here = Sql.on(servers.withCells(3));
        here.run(link("pg", PASSWORD, ""));
    }

    @AfterAll
    static void close() throws SQLException {
        if (postgres != null) {
            postgres.close();
            here.close();
        }
    }

    @Test
    void mapsEachTypeExactly() {
        source("""
                CREATE SCHEMA ops; CREATE DOMAIN cents AS numeric(12,2); CREATE TYPE mood AS ENUM ('ok');
                CREATE TABLE ops.kinds (a int2, b serial, c int8, d numeric, e cents, f real, g float8, h char(3), "Mixed" varchar(5), j text, k date,
                  l timestamp(3), m timestamptz, n bool, o bytea, p uuid, q jsonb, r int[], s mood, t numeric(3,-2));
                INSERT INTO ops.kinds VALUES (-32768, 2147483647, 9223372036854775807, 0.000000000000000000123, -1.5, 0.1, 'NaN', 'é', '😀', '', '1582-10-10',
                  '2024-03-31 02:30:00.123', '2024-01-01 00:00:00.000001+02', true, '\\x00ff', '00000000-0000-0000-0000-000000000001', '{"a":1}', '{1,2}', 'ok', 12345);
                INSERT INTO ops.kinds (b) VALUES (0)""");
        assertThat(here.rows("DESCRIBE ops.kinds@pg").stream().map(row -> row.replace(" | NULL |", "")))
                .containsExactly(
                        "A NUMBER(5)",
                        "B NUMBER(10)",
                        "C NUMBER(19)",
                        "D NUMBER",
                        "E NUMBER(12,2)",
                        "F BINARY_FLOAT",
                        "G BINARY_DOUBLE",
                        "H CHAR(3 CHAR)",
                        "Mixed VARCHAR2(5 CHAR)",
                        "J CLOB",
                        "K DATE",
                        "L TIMESTAMP(3)",
                        "M TIMESTAMP(6)",
                        "N BOOLEAN",
                        "O BLOB",
                        "P VARCHAR2(36)",
                        "Q CLOB",
                        "R CLOB",
                        "S CLOB",
                        "T NUMBER");
        assertThat(here.rows("SELECT * FROM ops.kinds@pg ORDER BY b DESC"))
                .containsExactly(
                        "-32768 | 2147483647 | 9223372036854775807 | 0.000000000000000000123 | -1.5 | 0.1 | NaN | é   | 😀 | NULL | 1582-10-10T00:00:00"
                                + " | 2024-03-31T02:30:00.123 | 2023-12-31T22:00:00.000001 | true | 00FF | 00000000-0000-0000-0000-000000000001 | {\"a\": 1} | {1,2} | ok | 12300",
                        "NULL | 0" + " | NULL".repeat(18));
    }

    @Test
    void aPushedConditionKeepsTheAnswerOfALocalCopy() {
        source("""
                CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
                CREATE TABLE traps (id int, v varchar(5) COLLATE "und-x-icu", i text COLLATE nocase, c char(3), f real, d float8, n numeric(5,2), day date, z timestamptz, r bytea);
                INSERT INTO traps VALUES (1, '', '', '', 'NaN', 'NaN', 1.5, '2024-01-01', '2024-01-01 00:30+01', ''), (2, 'a', 'a', 'a', 0.1, '-0', -2, '2024-01-02', '2024-01-01 00:30-01', '\\x01'),
                  (3, 'B', 'A', E'a\\t', 1, 'Infinity', 0, NULL, NULL, NULL), (4, 'a ', 'é', 'B', NULL, 1, NULL, NULL, NULL, NULL), (5, 'a\\b', '😀', '%', -1, -1, 999.99, NULL, NULL, NULL),
                  (6, NULL, E'\\uFFFD', NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");
        here.run("CREATE TABLE pg_traps AS SELECT * FROM traps@pg");
        List<String> conditions = new ArrayList<>(List.of(
                "r IS NULL", "id IN (1, 2.5, NULL)", "v = 'a' OR LENGTH(v) = 2", "v = 'a' || CHR(0)", "v = 'x''; --'"));
        for (String column : List.of("v", "i", "c")) {
            Stream.of(
                            "IS NULL",
                            "= 'a'",
                            "= 'a '",
                            "< 'a'",
                            ">= 'a'",
                            "> '😀'",
                            "IN ('a', 'B')",
                            "LIKE '_'",
                            "LIKE 'a__'",
                            "LIKE 'a\\b'")
                    .forEach(test -> conditions.add(column + " " + test));
        }
        conditions.addAll(List.of(
                "f = 0.1f",
                "f > 0.1d",
                "f = 0.1",
                "d > 1",
                "d = 0",
                "d = TO_BINARY_DOUBLE('NaN')",
                "n > 1.499",
                "id < 1e30",
                "day < DATE '2024-01-01' + 0.5",
                "z < DATE '2024-01-01'"));
        for (String condition : conditions) {
            String both =
                    "SELECT 'is', id FROM # WHERE %s UNION ALL SELECT 'not', id FROM # WHERE NOT (%s) ORDER BY 1, 2"
                            .formatted(condition, condition);
            assertThat(here.rows(both.replace("#", "traps@pg")))
                    .as(condition)
                    .isEqualTo(here.rows(both.replace("#", "pg_traps")));
        }
        assertThat(here.rows("SELECT id FROM traps@pg WHERE v IS NULL ORDER BY id"))
                .containsExactly("1", "6");
    }

    @Test
    void sendsQuotedNamesAndParameters() {
        source("CREATE VIEW \"own; query\" AS SELECT current_query() q, 1 AS \"a\"\"?\", 2 n, 3 unused");
        assertThat(here.value("SELECT q FROM \"own; query\"@pg WHERE n = 2"))
                .isEqualTo("SELECT \"q\", \"n\" FROM \"public\".\"own; query\" WHERE \"n\" = $1");
        assertThat(here.value("SELECT * FROM \"own; query\"@pg WHERE n = 2")).endsWith("| 1 | 2 | 3");
    }

    @Test
    void readsMoreThanItHoldsInMemory() {
        int rows = Integer.getInteger("granary.link.rows", 50_000);
        source("CREATE VIEW many AS SELECT n, n / 100.0 AS share, repeat('x', 100) AS filler FROM generate_series(1, "
                + rows + ") n");
        long sum = (long) rows * (rows + 1) / 2;
        assertThat(here.value("SELECT SUM(n), SUM(LENGTH(filler)) FROM many@pg"))
                .isEqualTo(sum + " | " + 100L * rows);
        assertThat(here.value("SELECT SUM(\"SHARE\") * 100 FROM many@pg")).isEqualTo(String.valueOf(sum));
    }

    @Test
    void refusesWhatItCannotHoldAndWritesNothing() {
        source("""
                CREATE VIEW odd AS SELECT 'NaN'::numeric(5,2) nan, 1e40::numeric big, 'infinity'::timestamptz never, '0001-01-01 BC'::date old;
                CREATE SEQUENCE counter; CREATE VIEW writer AS SELECT nextval('counter') n""");
        here.fails("SELECT \"NAN\" FROM odd@pg", ErrorCode.INVALID_NUMBER);
        here.fails("SELECT big FROM odd@pg", ErrorCode.NUMERIC_OVERFLOW);
        here.fails("SELECT never FROM odd@pg", ErrorCode.DATE_OUT_OF_RANGE);
        here.fails("SELECT old FROM odd@pg", ErrorCode.DATE_OUT_OF_RANGE);
        here.fails("SELECT * FROM absent@pg", ErrorCode.TABLE_NOT_FOUND);
        assertThat(here.fails("SELECT * FROM writer@pg", ErrorCode.LINK_FAILED)).contains("read-only");
        here.run(link("pg_wrong", "not it", "") + ";" + link("pg_tls", PASSWORD, "?sslmode=require"));
        assertThat(here.fails("SELECT * FROM odd@pg_wrong", ErrorCode.LINK_FAILED))
                .contains("authentication")
                .doesNotContain("not it");
        assertThat(here.fails("SELECT * FROM odd@pg_tls", ErrorCode.LINK_FAILED))
                .contains("sslmode");
    }

    @Test
    void aDeadlineOrACancelStopsTheSourceToo(SharedServers servers) {
        source("CREATE VIEW slow AS SELECT 1.5 n FROM pg_sleep(600)");
        here.run(link("pg_hasty", PASSWORD, "?timeout=1"));
        assertThat(here.rows("EXPLAIN PLAN FOR SELECT * FROM slow@pg")).anyMatch(line -> line.contains("REMOTE"));
        here.fails("SELECT * FROM slow@pg_hasty", ErrorCode.LINK_UNREACHABLE);

        Sql.await(() -> source(NO_CONNECTION));

        Sql doomed = Sql.on(servers.withCells(3));
        CompletableFuture<Void> query = doomed.start("SELECT * FROM slow@pg");
        Sql.await(() -> source("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"));
        doomed.close();
        Sql.failure(query::join, ErrorCode.CANCELLED);
        Sql.await(() -> source(NO_CONNECTION));
    }

    private static List<String> source(String sql) {
        try (Statement statement = postgres.createStatement()) {
            List<String> values = new ArrayList<>();
            ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null;
            while (rows != null && rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException failure) {
            throw new AssertionError(failure);
        }
    }

    private static String link(String name, String password, String options) {
        return "CREATE DATABASE LINK %s CONNECT TO etl IDENTIFIED BY \"%s\" USING '%s%s'"
                .formatted(name, password, ADDRESS, options);
    }
}
