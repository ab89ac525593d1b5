package dev.granary.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Large statements work up to the documented limits, and are refused past them. The timeout only catches a runaway. */
@ExtendWith(SharedServers.Resolver.class)
@Timeout(180)
class LimitsTest {
    @BeforeAll
    static void createTable(SharedServers servers) {
        servers.withCells(3)
                .client()
                .query(
                        "CREATE TABLE lim (n NUMBER, s VARCHAR2(9)) PARTITION BY HASH (n) PARTITIONS 3; INSERT INTO lim VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    }

    static Stream<Arguments> large() {
        return Stream.of(
                argumentSet(
                        "IN list",
                        "SELECT SUM(n) FROM lim WHERE n IN (" + join(10_000, ", ", i -> 2 * i + "") + ")",
                        "2"),
                argumentSet(
                        "ORs",
                        "SELECT SUM(n) FROM lim WHERE " + join(2000, " OR ", i -> "s = 'b" + i + "'") + " OR n = 3",
                        "3"),
                argumentSet(
                        "UNION ALL",
                        "SELECT SUM(n) FROM (" + join(200, " UNION ALL ", i -> "SELECT n FROM lim") + ")",
                        "1200"),
                argumentSet(
                        "rules",
                        "SELECT SUM(n) FROM (SELECT * FROM lim MODEL DIMENSION BY (s) MEASURES (n) ("
                                + join(50, ", ", i -> "n['a'] = n['a'] + n['b']") + "))",
                        "106"),
                argumentSet("sum", "SELECT " + join(201, " + ", i -> "n") + " FROM lim WHERE n = 2", "402"),
                argumentSet("quotients", "SELECT " + nest(60, "(", "n", " / 3 * 3)") + " FROM lim WHERE n = 3", "3"),
                argumentSet("parentheses", "SELECT " + nest(100, "(", "1", ")") + " FROM dual", "1"),
                argumentSet(
                        "inline views", "SELECT SUM(n) FROM " + nest(99, "(SELECT n + 1 n FROM ", "lim", ")"), "303"),
                argumentSet(
                        "sub-queries",
                        "SELECT " + nest(16, "(SELECT MAX(n) + ", "0", " FROM lim)") + " FROM dual",
                        "48"),
                argumentSet(
                        "CASE",
                        "SELECT " + nest(90, "CASE WHEN n < 0 THEN 0 ELSE ", "n", " END") + " FROM lim WHERE n = 2",
                        "2"),
                argumentSet(
                        "dates",
                        "SELECT " + nest(20, "ADD_MONTHS(", "DATE '2000-01-01'", ", n)") + " FROM lim WHERE n = 3",
                        "2005-01-01T00:00:00"),
                argumentSet(
                        "joins",
                        "SELECT COUNT(*) FROM lim t0 "
                                + join(40, " ", i -> "JOIN lim t" + (i + 1) + " ON t" + (i + 1) + ".n = t" + i + ".n"),
                        "3"));
    }

    static Stream<Arguments> tooLarge() {
        return Stream.of(
                argumentSet("parentheses", "SELECT " + nest(100_000, "(", "1", ")") + " FROM dual"),
                argumentSet("CASE", "SELECT " + nest(101, "CASE WHEN 1 = 1 THEN ", "1", " END") + " FROM dual"),
                argumentSet("sum", "SELECT " + join(5000, " + ", i -> "n") + " FROM lim"),
                argumentSet("sums of sums", "SELECT " + nest(90, "(", "n", " + n".repeat(199) + ")") + " FROM lim"),
                argumentSet("grouping", "SELECT n FROM " + nest(17, "(SELECT DISTINCT n FROM ", "lim", ")")),
                argumentSet("endless CONNECT BY", "SELECT COUNT(*) FROM dual CONNECT BY LEVEL > 0"),
                argumentSet(
                        "rules",
                        "SELECT * FROM lim MODEL DIMENSION BY (s) MEASURES (n) (" + join(51, ", ", i -> "n['a'] = 1")
                                + ")"),
                argumentSet("length", "SELECT '" + "x".repeat(4_000_000) + "' FROM dual"),
                argumentSet("tables", "SELECT 1 FROM " + join(101, ", ", i -> "lim t" + i)),
                argumentSet("CUBE", "SELECT 1 FROM lim GROUP BY CUBE (" + join(40, ", ", i -> "n + " + i) + ")"),
                argumentSet("doubling operands", "SELECT " + nest(60, "NULLIF(", "n", ", 1)") + " FROM lim"),
                argumentSet(
                        "doubling sub-queries",
                        "SELECT " + nest(40, "NULLIF((SELECT ", "1", " FROM dual), 1)") + " FROM dual"),
                argumentSet(
                        "doubling WITH",
                        "WITH w0 AS (SELECT n FROM lim), "
                                + join(
                                        60,
                                        ", ",
                                        i -> "w" + (i + 1) + " AS (SELECT a.n FROM w" + i + " a, w" + i + " b)")
                                + " SELECT * FROM w60"));
    }

    @ParameterizedTest
    @MethodSource("large")
    void runs(String sql, String expected, SharedServers servers) {
        assertThat(Answers.lines(servers.withCells(3).client().query(sql))).containsExactly(expected);
    }

    @ParameterizedTest
    @MethodSource("tooLarge")
    void isRefused(String sql, SharedServers servers) {
        GranaryClient client = servers.withCells(3).client();
        assertThatThrownBy(() -> client.query(sql))
                .isInstanceOfSatisfying(
                        GranaryException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED));
    }

    private static String join(int count, String separator, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
    }

    private static String nest(int depth, String open, String inner, String close) {
        return open.repeat(depth) + inner + close.repeat(depth);
    }
}
