package dev.granary.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Http.Answer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class RestTest {
    private static final String ARROW = "application/vnd.apache.arrow.stream";
    private static final String SESSION = "Granary-Session";
    private static final String KEY = "Idempotency-Key";
    private static final MemoryBudget MEMORY = MemoryBudget.parse("1g");
    private static final int ROWS = 2_000_000;
    private static final List<String> LOG = new CopyOnWriteArrayList<>();

    private static ServerOptions options;
    private static ServerProcess server;
    private static Http http;

    @BeforeAll
    static void startAndLoad(@TempDir Path data) {
        options = Apps.server(data).password("").memory(MEMORY).log(LOG::add);
        server = options.start();
        http = new Http(server);
        http.sql("CREATE TABLE confidential (n NUMBER(10))");
        // Larger than the body that Quarkus allows by default.
        String csv = IntStream.range(0, ROWS).mapToObj(n -> n + "\n").collect(Collectors.joining("", "n\n", ""));
        Answer loaded = http.send(http.post("/v1/tables/confidential/load", csv));
        assertThat(loaded.at("/results/0/rowsAffected").asInt())
                .as(loaded.text())
                .isEqualTo(ROWS);
    }

    @AfterAll
    static void stop() {
        server.close();
        assertThat(LOG).as("a request that broke off holds up no stop").noneMatch(line -> line.contains("Timed out"));
    }

    @Test
    void valuesAndParametersAreExact() {
        String request = """
                {"sql": "SELECT ? + 0.10 n, ? + 0.5 d, ? t, ? e FROM dual",
                 "params": [12345678901234567890.123456789, {"date": "2024-02-29"}, "it's \\"ż\\"", ""]}""";
        assertThat(http.sql(request, "Content-Type", "application/json").text())
                .contains(
                        "\"rows\":[[12345678901234567890.223456789,\"2024-02-29T12:00:00\",\"it's \\\"ż\\\"\",null]]");
    }

    @Test
    void aRetryRepeatsOnlyRowsThatTheUserMayStillRead() {
        http.sql("""
                CREATE USER retrier IDENTIFIED BY retrier; GRANT CONNECT TO retrier;
                CREATE TABLE pay AS SELECT 7 n FROM dual; CREATE TABLE reads (n NUMBER);
                GRANT SELECT ON pay TO retrier; GRANT INSERT ON reads TO retrier""");
        String basic = "Basic " + Base64.getEncoder().encodeToString("retrier:retrier".getBytes(UTF_8));
        Supplier<String> rows = () -> http.sql(
                        "SELECT n FROM admin.pay; INSERT INTO admin.reads VALUES (1)", "Authorization", basic, KEY, "k")
                .at("/results/0/rows")
                .toString();
        assertThat(List.of(rows.get(), rows.get())).containsOnly("[[7]]");
        http.sql("REVOKE SELECT ON pay FROM retrier");
        assertThat(rows.get()).isEqualTo("null");
        http.sql("GRANT SELECT ON pay TO retrier");
        assertThat(rows.get()).isEqualTo("[[7]]");
        http.sql("CREATE POLICY none_of_it ON pay USING (n = 0)");
        assertThat(rows.get()).isEqualTo("null");
        assertThat(http.sql("SELECT COUNT(*) FROM reads").at("/results/0/rows")).hasToString("[[1]]");
    }

    @Test
    void aNullParameterMayStandForADate() {
        String request = """
                {"sql": "SELECT COUNT(*) FROM dual WHERE :d IS NULL OR SYSDATE < :d + 1 OR SYSDATE > TRUNC(:d, 'MM')",
                 "params": [null]}""";
        assertThat(http.sql(request, "Content-Type", "application/json").text()).contains("\"rows\":[[1]]");
    }

    @Test
    void csvIsExactUnlessItIsForASpreadsheet() {
        String sql = "SELECT '=1+1' \"a,b\", -2 n FROM dual";
        assertThat(http.sql(sql, "Accept", "text/csv").text()).isEqualTo("\"a,b\",N\n=1+1,-2\n");
        assertThat(http.send(http.post("/v1/sql?spreadsheet=true", sql, "Accept", "text/csv"))
                        .text())
                .isEqualTo("\"a,b\",\"N\"\n\"'=1+1\",-2\n");
    }

    @Test
    void arrowHasTheDeclaredTypes() throws IOException {
        String sql = "SELECT CAST(n AS NUMBER(12,2)) price FROM confidential WHERE n < 100000";
        InputStream body = http.send(http.post("/v1/sql", sql, "Accept", ARROW), BodyHandlers.ofInputStream())
                .body();
        BigDecimal sum = BigDecimal.ZERO;
        try (BufferAllocator allocator = new RootAllocator();
                ArrowStreamReader reader = new ArrowStreamReader(body, allocator)) {
            while (reader.loadNextBatch()) {
                for (int row = 0; row < reader.getVectorSchemaRoot().getRowCount(); row++) {
                    sum = sum.add((BigDecimal)
                            reader.getVectorSchemaRoot().getVector("PRICE").getObject(row));
                }
            }
        }
        assertThat(sum).isEqualTo("4999950000.00");
    }

    @Test
    void anErrorHasItsPlaceInTheScriptAndRollsBack() {
        Answer answer =
                http.sql("CREATE TABLE undone (n NUMBER);\nINSERT INTO undone VALUES (1);\nSELECT nope FROM dual");
        assertThat(answer.verdict()).isEqualTo("400 INVALID_IDENTIFIER");
        assertThat(answer.text()).contains("\"line\":3,\"column\":8");
        assertThat(count("undone")).isZero();
    }

    @Test
    void aLateErrorNeverLooksLikeAWholeResult() {
        String sql = "SELECT n, CASE WHEN n = 900000 THEN 1 / (n - 900000) END FROM confidential";
        assertThat(http.sql(sql).verdict()).isEqualTo("200 DIVISION_BY_ZERO");
        assertThatThrownBy(() -> http.sql(sql, "Accept", "text/csv")).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aResultLargerThanTheServersMemoryStreams() throws IOException {
        String sql = "SELECT RPAD(n, 599, '.') t FROM confidential";
        try (InputStream body = http.send(http.post("/v1/sql", sql, "Accept", "text/csv"), BodyHandlers.ofInputStream())
                .body()) {
            assertThat(body.transferTo(OutputStream.nullOutputStream()))
                    .isEqualTo("T\n".length() + 600L * ROWS)
                    .isGreaterThan(MEMORY.bytes());
        }
    }

    @Test
    void aClientThatLeavesCancelsItsQuery() throws Exception {
        try (GranaryClient client = server.client()) {
            String cancelled = "granary_statements_seconds_count{outcome=\"cancelled\",}";
            // An earlier test may have hung up on its last bytes.
            Waiting.await(() -> client.metric("granary_statements_running") == 0);
            double before = client.metric(cancelled);
            Socket socket = http.start("SELECT SUM(MOD(a.n + b.n, 7)) FROM confidential a, confidential b");
            Waiting.await(() -> client.metric("granary_statements_running") == 1);
            socket.close();
            Waiting.await(() -> client.metric("granary_statements_running") == 0);
            assertThat(client.metric(cancelled)).isEqualTo(before + 1);
        }
    }

    @Test
    void aSessionLoadsFilesInOneTransaction() {
        http.sql("CREATE TABLE \"Mixed/ü\" (n NUMBER, note VARCHAR2(5) DEFAULT 'none')");
        String id = openSession();
        String path = "/v1/tables/%22Mixed%2F%C3%BC%22/load?delimiter=%3B&file=";
        assertThat(http.send(http.post(path + "a.csv", "n\n1\n2\n", SESSION, id))
                        .verdict())
                .isEqualTo("200");
        assertThat(http.send(http.post(path + "b.csv", "n\n3\nfour\n", SESSION, id))
                        .at("/error/message")
                        .asText())
                .contains("b.csv", "four");
        assertThat(count("\"Mixed/ü\"")).isZero();
        http.sql("COMMIT", SESSION, id);
        assertThat(count("\"Mixed/ü\" WHERE note = 'none'")).isEqualTo(2);
    }

    @Test
    void aSessionWhoseTableWasDroppedCanRollBack() {
        String id = openSession();
        http.sql("CREATE TABLE doomed (n NUMBER); INSERT INTO doomed VALUES (1)", SESSION, id);
        http.sql("DROP TABLE doomed");
        Answer refused = http.sql("SELECT COUNT(*) FROM confidential", SESSION, id);
        assertThat(refused.verdict()).isEqualTo("409 CONCURRENT_CHANGE");
        assertThat(refused.text()).contains("ADMIN.DOOMED");
        assertThat(http.sql("ROLLBACK; SELECT COUNT(*) FROM confidential", SESSION, id)
                        .verdict())
                .isEqualTo("200");
    }

    @Test
    void keysAndThePasswordOutliveACrashAndSessionsDoNot() {
        String script = "CREATE TABLE once AS SELECT 1 n FROM dual; INSERT INTO once VALUES (2); COMMIT;"
                + " INSERT INTO once VALUES (3)";
        Answer first = http.sql(script, KEY, "script");
        http.send(http.post("/v1/tables/once/load", "n\n4\n", KEY, "file"));
        String id = openSession();
        http.sql("INSERT INTO once VALUES (5)", SESSION, id);
        String password = server.password();

        server.kill();
        server = options.start();
        http = new Http(server, password);

        Answer again = http.sql(script, KEY, "script");
        assertThat(again.verdict()).isEqualTo("200");
        assertThat(again.at("").findValues("rowsAffected"))
                .isEqualTo(first.at("").findValues("rowsAffected"));
        assertThat(http.send(http.post("/v1/tables/once/load", "n\n4\n", KEY, "file"))
                        .verdict())
                .isEqualTo("200");
        assertThat(http.sql("COMMIT", SESSION, id).verdict()).isEqualTo("410 SESSION_LOST");
        assertThat(count("once")).isEqualTo(4);
    }

    @Test
    void onlyAPasswordOrItsTokenRunsSql() {
        String token = http.send(http.post("/v1/tokens", "")).at("/token").asText();
        assertThat(http.sql("SELECT 1 FROM dual", "Authorization", "Bearer " + token)
                        .verdict())
                .isEqualTo("200");
        assertThat(new Http(server, "wrong").sql("SELECT 1 FROM dual").verdict())
                .isEqualTo("401 NOT_AUTHENTICATED");
    }

    @Test
    void pathsForOperatorsAreOpenAndShowNoUserData() {
        http.send(http.post("/v1/tables/confidential/load", "n\n"));
        assertThat(http.get("/q/health/ready").status()).isEqualTo(200);
        assertThat(http.get("/q/openapi").text()).contains("/v1/tables/{table}/load", "bytesSkipped");
        assertThat(http.get("/q/metrics").text())
                .contains("granary_rows_loaded_total", "granary_scan_skipped_bytes_total", "granary_sessions_open")
                .doesNotContainIgnoringCase("confidential");
    }

    @Test
    void strayRequestsGetOurErrorShape() {
        assertThat(http.get("/").verdict()).isEqualTo("404 UNKNOWN_PATH");
        assertThat(http.get("/q/nothing").verdict()).isEqualTo("404 UNKNOWN_PATH");
        assertThat(http.get("/v1/sql").verdict()).isEqualTo("405 METHOD_NOT_ALLOWED");
        assertThat(http.sql(" ".repeat(17 << 20)).verdict()).isEqualTo("413 REQUEST_TOO_LARGE");
    }

    @Test
    void theConsoleServesItsOwnFilesOnlyUnderAStrictPolicy() {
        HttpResponse<String> page = http.send(http.post("/console/", "").GET(), HttpResponse.BodyHandlers.ofString());
        String version = page.headers().firstValue("ETag").orElseThrow();

        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe", "http", "*");
        assertThat(http.send(http.post("/console/", "", "If-None-Match", version)
                                .GET())
                        .status())
                .isEqualTo(304);
        assertThat(http.get("/console/lib/ace/ace.js").status()).isEqualTo(200);
        assertThat(List.of("nothing.js", "lib/", "..%2Fconsole%2Fmain.js", "../META-INF/openapi.yaml"))
                .allSatisfy(path ->
                        assertThat(http.get("/console/" + path).status()).isEqualTo(404));
    }

    private static String openSession() {
        return http.send(http.post("/v1/sessions", "")).at("/session").asText();
    }

    private static long count(String from) {
        Answer answer = http.sql("SELECT COUNT(*) FROM " + from);
        assertThat(answer.verdict()).as(answer.text()).isEqualTo("200");
        return answer.at("/results/0/rows/0/0").asLong();
    }
}
