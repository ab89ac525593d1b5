package dev.granary.e2e.trino;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.granary.bench.answer.Expectation;
import dev.granary.bench.answer.Match;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.TrinoCluster;
import dev.granary.bench.engine.TrinoEngine;
import dev.granary.bench.tpch.TpchFiles;
import dev.granary.bench.tpch.TpchQuery;
import dev.granary.bench.tpch.TpchSchema;
import dev.granary.client.Authorities;
import dev.granary.client.GranaryClient;
import dev.granary.client.LocalGrid;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Certificates;
import dev.granary.e2e.Relay;
import dev.granary.e2e.Waiting;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The connector on a real Trino coordinator and worker. The catalog {@code one} is an all-in-one server, read as admin.
 * The catalog {@code grid} is separate services that speak HTTPS, read as a restricted user.
 */
@EnabledIfSystemProperty(named = "granary.trino.server", matches = ".+", disabledReason = ".ci/trino runs these")
class TrinoTest {
    private static final Deque<AutoCloseable> STARTED = new ArrayDeque<>();
    private static final String TYPES = """
            CREATE TABLE kinds (id NUMBER(3), bare NUMBER, whole NUMBER(38), money NUMBER(10,2), tiny NUMBER(2,4),
              hundreds NUMBER(3,-2), f BINARY_FLOAT, d BINARY_DOUBLE, c CHAR(4), v VARCHAR2(9), text CLOB, bytes RAW(2),
              day_ DATE, moment TIMESTAMP(3), yes BOOLEAN, "Mixed case" NUMBER);
            INSERT INTO kinds VALUES (1, 0.000000000000000000001, -99999999999999999999999999999999999999, -12.5, 0.0012, 12300,
              0.1f, BINARY_DOUBLE_NAN, 'é', 'it''s ', 'long', HEXTORAW('C0FF'), TO_DATE('2024-02-29 13:14:15', 'YYYY-MM-DD HH24:MI:SS'),
              TIMESTAMP '1969-12-31 23:59:59.999', TRUE, 1);
            INSERT INTO kinds VALUES (2, -12345678901234567, 5, 0, 0, -100, BINARY_FLOAT_NAN, -BINARY_DOUBLE_INFINITY, ' ', '😀', 'x',
              HEXTORAW('00'), DATE '0001-01-01', TIMESTAMP '9999-12-31 23:59:59.5', FALSE, 2);
            INSERT INTO kinds (id, v, c) VALUES (3, '', '');
            INSERT INTO kinds (id, bare, f, d, c, v, day_) VALUES (4, 1, -0.0f, 1.5d, 'a' || CHR(9), 'ａ', DATE '2024-02-29');
            INSERT INTO kinds (id, d, c, v) VALUES (5, -0.0d, 'a', 'a' || CHR(0));""";

    @TempDir
    static Path folder;

    private static TrinoCluster cluster;
    private static GranaryClient admin;
    private static LocalGrid grid;
    private static GranaryClient gridAdmin;
    private static Relay firstCell;
    private static Engine trino;

    @BeforeAll
    static void start() throws Exception {
        Path certificates = Files.createDirectory(folder.resolve("tls"));
        Certificates.issue(certificates, "EC");
        int port = LoopbackPorts.reserve();
        int gridPort = LoopbackPorts.reserve();
        String catalog = "connector.name=granary\ngranary.url=%s\ngranary.user=%s\ngranary.password-file=password\n";
        cluster = keep(new TrinoCluster(
                folder.resolve("trino"),
                new TrinoCluster.Setup(
                        Path.of(System.getProperty("granary.trino.java")),
                        Path.of(System.getProperty("granary.trino.server")),
                        List.of(TrinoCluster.connector(Apps.HOME)),
                        Map.of(
                                "one",
                                catalog.formatted("http://127.0.0.1:" + port, "admin")
                                        + "granary.dynamic-filter-wait=60s",
                                "grid",
                                catalog.formatted("https://localhost:" + gridPort, "trino") + "granary.ca-file="
                                        + certificates.resolve("tls.crt")),
                        List.of("-Xmx1g", "-XX:TieredStopAtLevel=1"))));
        // The worker has no such file.
        Files.writeString(cluster.coordinatorFolder().resolve("password"), Apps.PASSWORD + "\n");

        admin = keep(Apps.server(folder.resolve("one")).port(port).cells(3).start())
                .client();
        TpchFiles files = TpchFiles.generate(folder.resolve("csv"), 0.01);
        for (String table : TpchSchema.tables()) {
            admin.execute(TpchSchema.createTable(table));
            admin.load(table, files.csv(table));
        }
        admin.execute(TYPES);
        startGrid(gridPort, certificates);
        cluster.awaitReady();
        trino = new TrinoEngine(cluster.url(), "one", "admin");
    }

    private static void startGrid(int port, Path certificates) throws IOException {
        Map<String, Integer> ports =
                Map.of("coordinator", port, "cell-1", LoopbackPorts.reserve(), "cell-2", LoopbackPorts.reserve());
        firstCell = keep(new Relay("127.0.0.1:" + ports.get("cell-1")));
        Map<String, String> ticketUrls = Map.of(
                "cell-1",
                firstCell.address().replace("127.0.0.1", "https://localhost"),
                "cell-2",
                "https://localhost:" + ports.get("cell-2"));
        grid = keep(new LocalGrid(folder.resolve("grid"), 2, 1, (app, data) -> {
            String name = data.getFileName().toString();
            return Apps.of(app, data)
                    .port(ports.getOrDefault(name, 0))
                    .setting("granary.client.certificates", certificates.toString())
                    .setting("granary.cell.ticket-url", ticketUrls.getOrDefault(name, ""));
        }));
        gridAdmin = new GranaryClient(
                grid.process("coordinator").url(),
                "admin",
                Apps.PASSWORD,
                Authorities.read(certificates.resolve("tls.crt")));
        gridAdmin.execute("""
                CREATE USER trino IDENTIFIED BY "%s"; GRANT CREATE SESSION TO trino;
                CREATE TABLE cards (n NUMBER(9), region NUMBER(1), card VARCHAR2(20)) PARTITION BY HASH (n) PARTITIONS 4;
                INSERT INTO cards SELECT LEVEL, MOD(LEVEL, 3), 'card ' || LEVEL FROM dual CONNECT BY LEVEL <= 300000;
                CREATE TABLE open_regions AS SELECT 1 region FROM dual;
                CREATE POLICY listed ON cards USING (region IN (SELECT region FROM open_regions));
                CREATE MASK last_digit ON cards (card) AS '*' || SUBSTR(card, -1);
                GRANT SELECT ON cards TO trino""".formatted(Apps.PASSWORD));
    }

    @AfterAll
    static void stop() throws Exception {
        while (!STARTED.isEmpty()) {
            STARTED.pop().close();
        }
    }

    @ParameterizedTest
    @MethodSource("dev.granary.bench.tpch.TpchQuery#all")
    void tpchGivesTheRightAnswers(TpchQuery query) {
        Expectation tiny = query.tinyAnswer();
        // Trino rounds a quotient of decimals to the scale of its operands.
        Match match = (expected, actual) -> tiny.match().test(expected, actual)
                || (actual instanceof BigDecimal rounded
                        && rounded.scale() >= 6
                        && new BigDecimal((String) expected)
                                        .setScale(rounded.scale(), RoundingMode.HALF_UP)
                                        .compareTo(rounded)
                                == 0);
        assertThat(new Expectation(tiny.rows(), tiny.ordering(), match)
                        .differenceFrom(trino.run(query.selfContained()).answer()))
                .isEmpty();
    }

    @Test
    void everyTypeKeepsItsValues() {
        assertThat(
                        rows(
                                "SELECT data_type FROM information_schema.columns WHERE table_name = 'kinds' ORDER BY ordinal_position"))
                .containsExactly(
                        "bigint",
                        "decimal(38,21)",
                        "decimal(38,0)",
                        "decimal(10,2)",
                        "decimal(4,4)",
                        "bigint",
                        "real",
                        "double",
                        "char(4)",
                        "varchar(9)",
                        "varchar",
                        "varbinary",
                        "timestamp(0)",
                        "timestamp(3)",
                        "boolean",
                        "decimal(38,0)");
        String[] expected = {
            "1|0.000000000000000000001|-99999999999999999999999999999999999999|-12.50|0.0012|12300|0.1|NaN|é   |it's |long|wP8="
                    + "|2024-02-29 13:14:15|1969-12-31 23:59:59.999|true|1",
            "2|-12345678901234567.000000000000000000000|5|0.00|0.0000|-100|NaN|-Infinity|    |😀|x|AA==|0001-01-01"
                    + "|9999-12-31 23:59:59.500|false|2",
            "3" + "|null".repeat(15)
        };
        assertThat(rows("SELECT * FROM kinds WHERE id <= 3 ORDER BY id")).containsExactly(expected);
        admin.execute("CREATE VIEW first_kinds AS SELECT * FROM kinds ORDER BY id FETCH FIRST 3 ROWS ONLY");
        assertThat(rows("SELECT * FROM first_kinds ORDER BY id"))
                .as("through the coordinator")
                .containsExactly(expected);
    }

    @Test
    void aPushedDownConditionChangesNoAnswer() {
        List<String> conditions =
                """
                bare = 0.000000000000000000001; bare < 1; bare NOT IN (1, 2); whole > DECIMAL '-99999999999999999999999999999999999999'
                money BETWEEN -12.5 AND -12.499; tiny > 0; hundreds = 12300; hundreds < 9223372036854775807
                f = REAL '0.1'; f >= 0; f <> REAL '0.1'; d > 1; d <> 1.5; NOT (d > 1); d = 0; d <= -infinity(); d IS NOT NULL
                d IS DISTINCT FROM 1.5; d < infinity(); d IS NOT DISTINCT FROM nan()
                c = 'é'; c = 'a  '; c = ''; c IN ('a', 'éééé'); c < 'a'; c <> 'a'
                v = ''; v <> ''; v > ''; v = 'it''s'; v = 'it''s '; v > 'ａ'; v LIKE 'a%'; v = 'a' || chr(0); v IS NULL OR v < 'b'
                text = 'x'; bytes = X'00'; yes; NOT yes; yes IS DISTINCT FROM true; "mixed case" = 2
                day_ = DATE '2024-02-29'; day_ > DATE '2024-02-29'; CAST(day_ AS DATE) = DATE '2024-02-29'; year(day_) = 1
                day_ > TIMESTAMP '0000-06-01 00:00:00'; moment < TIMESTAMP '10000-01-01 00:00:00'
                moment = TIMESTAMP '1969-12-31 23:59:59.999'""".lines().flatMap(line -> Stream.of(line.split("; "))).toList();
        // A select list is not pushed down.
        List<List<Object>> truths = trino.run("SELECT id, " + String.join(", ", conditions) + " FROM kinds")
                .answer()
                .rows();
        for (List<String> some : Lists.partition(conditions, 12)) {
            List<String> expected = new ArrayList<>();
            List<String> queries = new ArrayList<>();
            for (String condition : some) {
                queries.add("SELECT '%s', id FROM kinds WHERE %s".formatted(condition.replace("'", "''"), condition));
                truths.stream()
                        .filter(row -> "true".equals(row.get(1 + conditions.indexOf(condition))))
                        .forEach(row -> expected.add(condition + "|" + row.get(0)));
            }
            assertThat(rows(String.join(" UNION ALL ", queries)))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void cellsSendOnlyWhatColumnsConditionsJoinKeysAndLimitsLeave() {
        String oneDay = " FROM lineitem WHERE l_shipdate = DATE '1995-03-15'";
        assertThat(sent("rows_returned", "SELECT l_tax" + oneDay)).isEqualTo(count("SELECT COUNT(*)" + oneDay));
        assertThat(sent("fragments", "SELECT l_tax" + oneDay))
                .as("one partition")
                .isEqualTo(1);
        assertThat(sent("bytes_returned", "SELECT max(l_linenumber) FROM lineitem"))
                .isLessThan(5 * 60_175);
        assertThat(
                        sent(
                                "rows_returned",
                                "SELECT l_tax FROM lineitem JOIN supplier ON l_suppkey = s_suppkey WHERE s_name = 'Supplier#000000007'"))
                .isEqualTo(1 + count("SELECT COUNT(*) FROM lineitem WHERE l_suppkey = 7"));
        // Last, since its other splits may still be read after Trino has answered.
        assertThat(sent("rows_returned", "SELECT * FROM lineitem LIMIT 2")).isBetween(2L, 6L);
    }

    @Test
    void theOptimiserGetsStatistics() {
        assertThat(rows("SHOW STATS FOR orders"))
                .contains("null|null|null|null|15000.0|null|null", "o_shippriority|null|1.0|0.0|null|0|0")
                .anyMatch(row ->
                        row.matches("o_orderdate\\|null\\|2\\d{3}.0\\|0.0\\|null\\|1992-01-01.*\\|1998-08-02.*"));
    }

    @Test
    void viewsAreReadAndTheirErrorsAreNamed() {
        admin.execute("""
                CREATE VIEW named_orders AS SELECT o_orderkey, c_name, o_totalprice / 3 third FROM orders JOIN customer ON o_custkey = c_custkey;
                CREATE VIEW status_counts AS SELECT o_orderstatus status, COUNT(*) n FROM orders GROUP BY o_orderstatus;
                CREATE TABLE many AS SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 400000;
                CREATE VIEW failing AS SELECT 1 / (n - 400000) x FROM many;
                CREATE VIEW spans AS SELECT INTERVAL '1' DAY span, SDO_GEOMETRY(1, 2) place FROM dual;
                CREATE TABLE gone (n NUMBER); CREATE VIEW broken AS SELECT n FROM gone; DROP TABLE gone""");
        assertThat(rows("SELECT count(*), count(DISTINCT c_name) FROM named_orders"))
                .containsExactly("15000|1000");
        assertThat((BigDecimal) trino.run("SELECT third FROM named_orders WHERE o_orderkey = 1")
                        .answer()
                        .rows()
                        .get(0)
                        .get(0))
                .isEqualByComparingTo((BigDecimal) admin.query("SELECT third FROM named_orders WHERE o_orderkey = 1")
                        .value());
        assertThat(rows("SELECT * FROM status_counts WHERE n > 1000 ORDER BY 1"))
                .containsExactly("F|7304", "O|7333");
        assertThatThrownBy(() -> rows("SELECT sum(x) FROM failing")).hasMessageContaining("zero");
        assertThat(rows("SELECT * FROM spans WHERE span < 'x' AND place > 'A'"))
                .containsExactly("+01 00:00:00|SRID=4326;POINT (1 2)");
        assertThatThrownBy(() -> rows("SELECT * FROM broken")).hasMessageContaining("no longer valid");
        assertThat(rows("SELECT DISTINCT table_name FROM information_schema.columns"))
                .contains("named_orders")
                .doesNotContain("broken");
        assertThatThrownBy(() -> rows("DELETE FROM orders")).hasMessageContaining("does not support");
        Waiting.await(() -> admin.metric("granary_snapshots_held") == 0);
    }

    @Test
    void aTrinoUserWithATokenReadsAsThatTokensUser() {
        admin.execute("CREATE USER ann IDENTIFIED BY ann; GRANT CREATE SESSION TO ann; GRANT SELECT ON region TO ann");
        String token = given().auth()
                .preemptive()
                .basic("ann", "ann")
                .put(admin.url() + "v1/api-tokens/trino")
                .path("token");
        Engine ann =
                new TrinoEngine(cluster.url(), "one", "admin", "X-Trino-Extra-Credential", "granary-token=" + token);
        assertThat(ann.run("SHOW TABLES").answer().rows()).containsExactly(List.of("region"));
        assertThatThrownBy(() -> ann.run("SELECT * FROM nation")).hasMessageContaining("does not exist");
    }

    @Test
    void policiesAndMasksHoldAndAFailingCellCostsNoRow() {
        String query = "SELECT count(*), count(DISTINCT n), sum(n), max(card) FROM grid.admin.cards";
        String answer = "100000|100000|14999950000|*9";
        assertThat(rows("SHOW TABLES FROM grid.admin")).containsExactly("cards");
        assertThat(rows("SELECT n FROM grid.admin.cards WHERE card = 'card 1' OR region = 2"))
                .isEmpty();
        assertThat(rows("SHOW STATS FOR grid.admin.cards")).allMatch(row -> row.matches("\\w+(\\|null)+"));

        firstCell.cutAfter(400_000);
        assertThat(rows(query)).containsExactly(answer);
        assertThat(firstCell.cuts()).as("streams that broke midway").isPositive();

        firstCell.cutAfter(Integer.MAX_VALUE);
        grid.process("cell-2").kill();
        assertThat(rows(query)).containsExactly(answer);
        firstCell.cutAfter(400_000);
        assertThatThrownBy(() -> rows(query)).hasMessageContaining("before the answer was complete");
    }

    private static List<String> rows(String query) {
        return trino.run(query).answer().rows().stream()
                .map(row -> row.stream()
                        .map(value ->
                                value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value))
                        .collect(Collectors.joining("|")))
                .toList();
    }

    /** By how much a query of Trino's raises one of the cells' totals. */
    private static long sent(String figure, String query) {
        String total = "SELECT SUM(" + figure + ") FROM v$cell";
        long before = count(total);
        trino.run(query);
        return count(total) - before;
    }

    private static long count(String query) {
        return ((BigDecimal) admin.query(query).value()).longValueExact();
    }

    private static <T extends AutoCloseable> T keep(T started) {
        STARTED.push(started);
        return started;
    }
}
