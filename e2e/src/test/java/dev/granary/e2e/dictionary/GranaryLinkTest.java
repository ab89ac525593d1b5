package dev.granary.e2e.dictionary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.model.error.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServers.Resolver.class)
class GranaryLinkTest {
    private final Sql here;
    private final Sql there;
    private final int ownPort;
    private final int sourcePort;

    GranaryLinkTest(SharedServers servers) {
        ServerProcess own = servers.withCells(3);
        ServerProcess source = servers.withCells(1);
        here = Sql.on(own);
        there = Sql.on(source);
        ownPort = own.url().getPort();
        sourcePort = source.url().getPort();
        here.run(link("IF NOT EXISTS far", Apps.PASSWORD, sourcePort + ""));
    }

    @AfterEach
    void close() {
        here.close();
        there.close();
    }

    @Test
    void everyTypeAndConditionGivesTheSourcesOwnAnswer() {
        there.run("""
                CREATE TABLE lk_all (id NUMBER(3), n NUMBER, m NUMBER(12,2), f BINARY_FLOAT, d BINARY_DOUBLE, c CHAR(3), "v x" VARCHAR2(9 CHAR),
                  t CLOB, r RAW(4), dt DATE, ts TIMESTAMP(6), b BOOLEAN);
                INSERT INTO lk_all VALUES (1, 12345678901234567890.123456, -0.05, 0.1f, TO_BINARY_DOUBLE('NaN'), 'a', 'it''s "é"', 'x?', HEXTORAW('00FF'),
                  DATE '0001-01-01', TIMESTAMP '9999-12-31 23:59:59.999999', TRUE);
                INSERT INTO lk_all VALUES (2, 1e-9, 7, -2f, 1e300d, 'abc', 'a ', 'y', NULL, DATE '2024-02-29' + 0.5, NULL, FALSE);
                INSERT INTO lk_all (id) VALUES (3); COMMIT""");
        for (String condition : List.of(
                "1 = 1",
                "0 = 1",
                "n > 1e-9",
                "NOT (m < 0 OR id = 2)",
                "f = 0.1f",
                "f < 0.1d",
                "d > 1e300d",
                "d = TO_BINARY_DOUBLE('NaN')",
                "c = 'a'",
                "c IN ('abc', 'a     ')",
                "\"v x\" = 'a'",
                "\"v x\" LIKE '%''%'",
                "t = 'x?' OR LENGTH(t) = 1",
                "r IS NULL",
                "r = HEXTORAW('00FF')",
                "id NOT IN (1, NULL)",
                "id IN (1, NULL)",
                "2 <= id",
                "dt > DATE '2024-02-29'",
                "ts IS NOT NULL",
                "b = FALSE",
                "id = '2'")) {
            Result expected = there.client().query("SELECT * FROM lk_all WHERE " + condition + " ORDER BY id");
            Result linked = here.client().query("SELECT * FROM admin.lk_all@far WHERE " + condition + " ORDER BY id");
            assertThat(linked.columns()).isEqualTo(expected.columns());
            assertThat(linked.rows()).as(condition).isEqualTo(expected.rows());
        }
    }

    @Test
    void onlyTheNeededRowsAndColumnsTravel() {
        there.run(
                "CREATE TABLE lk_feed (id NUMBER(9), svc DATE, note VARCHAR2(9)); INSERT INTO lk_feed VALUES (1, DATE '2023-12-31', 'a'), (2, DATE '2024-01-01', 'b'); COMMIT");
        here.run(
                "CREATE TABLE lk_stage (id NUMBER); INSERT INTO lk_stage SELECT id FROM lk_feed@far WHERE svc >= DATE '2024-01-01'; COMMIT");

        assertThat(there.rows(
                        "SELECT sql_text, rows_processed FROM v$sql WHERE sql_text LIKE 'SELECT /*%\"ID\"%LK_FEED%'"))
                .containsExactly("SELECT /* link hop 1 */ \"ID\", \"SVC\" FROM \"LK_FEED\" WHERE \"SVC\" >= ? | 1");
        assertThat(here.rows("SELECT note FROM lk_stage JOIN lk_feed@far ON lk_stage.id = lk_feed.id"))
                .containsExactly("b");
        assertThat(here.rows("DESCRIBE lk_feed@far"))
                .containsExactly("ID | NULL | NUMBER(9)", "SVC | NULL | DATE", "NOTE | NULL | VARCHAR2(9)");

        String again = "SELECT * FROM lk_feed@far WHERE id = 1";
        here.run(again);
        there.run("DROP TABLE lk_feed; CREATE TABLE lk_feed AS SELECT 1 id FROM dual");
        assertThat(here.rows(again)).containsExactly("1");
    }

    @Test
    void failuresNameTheLinkAndNeverThePassword() {
        here.run(link("wrong", "s3cret word", sourcePort + ""));
        List<String> shown = new ArrayList<>(List.of(
                here.fails("SELECT * FROM dual@wrong", ErrorCode.LINK_FAILED),
                here.fails("SELECT * FROM nothing@far", ErrorCode.TABLE_NOT_FOUND),
                here.fails("SELECT * FROM dual@nowhere", ErrorCode.LINK_NOT_FOUND),
                here.fails("INSERT INTO t@far VALUES (1)", ErrorCode.NOT_SUPPORTED),
                here.fails(link("wrong", "s3cret", "1"), ErrorCode.NAME_IN_USE),
                here.fails("CREATE DATABASE LINK x CONNECT TO u IDENTIFED BY s3cret USING 'a'", ErrorCode.SYNTAX_ERROR),
                here.fails(
                        "CREATE DATABASE LINK x CONNECT TO u IDENTIFIED BY 's3cret' USING a", ErrorCode.SYNTAX_ERROR)));
        for (String address : List.of(
                "postgresql://u:s3cret@127.0.0.1/db",
                "postgresql://127.0.0.1/db?password=s3cret",
                "postgresql://127.0.0.1/db?socketFactory=a.B",
                "postgresql://127.0.0.1/db?sslmode=require&sslkey=key",
                "postgresql://127.0.0.1/db%3Fsslkey=key",
                "jdbc:sqlite:file",
                "granary://127.0.0.1/q",
                "granary://127.0.0.1:99999",
                "granary://127.0.0.1?sslmode=prefer",
                "")) {
            shown.add(here.fails(
                    "CREATE DATABASE LINK x CONNECT TO u IDENTIFIED BY s3cret USING '" + address + "'",
                    ErrorCode.INVALID_DEFINITION));
        }
        shown.addAll(here.rows("SELECT * FROM v$sql"));
        shown.addAll(here.rows("SELECT l.*, DBMS_METADATA.GET_DDL('DB_LINK', db_link) FROM user_db_links l"));

        assertThat(shown.get(0)).contains("WRONG");
        assertThat(shown)
                .anyMatch(text -> text.contains("LINK wrong CONNECT TO admin IDENTIFIED BY *"))
                .noneMatch(text -> text.contains("s3cret") || text.contains(Apps.PASSWORD));
        here.run("ALTER DATABASE LINK wrong CONNECT TO admin IDENTIFIED BY \"" + Apps.PASSWORD + "\"");
        assertThat(here.rows("SELECT * FROM dual@wrong")).containsExactly("X");
        assertThat(here.rows("SELECT * FROM v$sql")).noneMatch(text -> text.contains(Apps.PASSWORD));
        here.run("DROP DATABASE LINK wrong");
        here.fails("SELECT * FROM dual@wrong", ErrorCode.LINK_NOT_FOUND);
    }

    @Test
    void anAliasIsLookedUpWhenTheLinkIsUsed() throws IOException {
        here.run("CREATE PUBLIC DATABASE LINK an.alias CONNECT TO admin IDENTIFIED BY \"" + Apps.PASSWORD
                + "\" USING 'srcdb'");
        assertThat(here.fails("SELECT * FROM dual@an.alias", ErrorCode.LINK_FAILED))
                .contains("links.properties");
        Files.writeString(
                SharedServers.dataOf(3).resolve("links.properties"), "SRCDB = granary://127.0.0.1:" + sourcePort);
        assertThat(here.rows("SELECT * FROM dual@an.alias")).containsExactly("X");
    }

    @Test
    void viewsThatLeadInACircleAreRefused() {
        here.run(link("self", Apps.PASSWORD, ownPort + ""));
        here.run(
                "CREATE VIEW lk_loop AS SELECT * FROM dual; CREATE OR REPLACE VIEW lk_loop AS SELECT * FROM lk_loop@self");
        assertThatThrownBy(() -> here.run("SELECT * FROM lk_loop")).hasMessageContaining("circle");
        here.run("DROP VIEW lk_loop");
    }

    @Test
    void aSilentSourceTimesOut() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            here.run(link("silent", "x", silent.getLocalPort() + "?timeout=1"));
            assertThat(here.fails("SELECT * FROM dual@silent", ErrorCode.LINK_UNREACHABLE))
                    .contains("in time");
        }
    }

    @Test
    void anAnswerThatIsNotWholeIsNeverTakenForRows() throws IOException {
        String start = "{\"results\":[{\"columns\":[{\"name\":\"N\",\"type\":\"NUMBER(3)\"}],\"rows\":[[1]";
        Map<String, String> messages = Map.of(
                start,
                "did not answer as a Granary",
                start
                        + "],\"incomplete\":true}],\"committed\":false,\"error\":{\"code\":\"UNAVAILABLE\",\"message\":\"A cell died\"}}",
                "A cell died",
                "<html>private</html>",
                "did not answer as a Granary");
        for (Map.Entry<String, String> answer : messages.entrySet()) {
            HttpServer fake = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            fake.createContext("/", exchange -> {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(answer.getKey().getBytes(StandardCharsets.UTF_8));
                exchange.close();
            });
            fake.start();
            try {
                here.run("DROP DATABASE LINK IF EXISTS fake;"
                        + link("fake", "x", fake.getAddress().getPort() + ""));
                assertThat(here.fails("SELECT * FROM t@fake", ErrorCode.LINK_FAILED))
                        .contains(answer.getValue())
                        .doesNotContain("private");
            } finally {
                fake.stop(0);
            }
        }
    }

    private static String link(String name, String password, String portAndOptions) {
        return "CREATE DATABASE LINK %s CONNECT TO admin IDENTIFIED BY \"%s\" USING 'granary://127.0.0.1:%s'"
                .formatted(name, password, portAndOptions);
    }
}
