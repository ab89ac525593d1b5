package dev.granary.e2e.cube;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs {@code examples/cubes}, and then checks the cube that it has left. */
@ExtendWith(SharedServers.Resolver.class)
class CubeExampleTest {
    private static GranaryClient admin;
    private static GranaryClient client;
    private static List<Result> results;

    @BeforeAll
    static void runTheScript(SharedServers servers) throws IOException {
        admin = servers.withCells(3).client();
        admin.execute(
                "CREATE USER baker IDENTIFIED BY baker; GRANT CONNECT, RESOURCE, CREATE MATERIALIZED VIEW, CREATE DIMENSION TO baker");
        client = new GranaryClient(servers.withCells(3).url(), "baker", "baker");
        results = client.execute(Files.readString(Apps.HOME.resolve("examples/cubes/sales.sql"))).stream()
                .filter(result -> !result.columns().isEmpty())
                .toList();
    }

    @AfterAll
    static void drop() {
        admin.execute("DROP USER baker CASCADE");
    }

    @Test
    void theScriptShowsWhatItsCommentsSay() {
        assertThat(results.subList(1, 4))
                .allMatch(result -> !result.stats().rewrittenWith().isEmpty());
        assertThat(results.get(2).rows())
                .extracting(row -> row.get(0) + (row.get(2) == null ? " alone" : ""))
                .containsExactly("2023-12", "2024-01", "2024-03 alone", "2024-04");
        assertThat(results.get(3).rows().stream()
                        .map(row -> (BigDecimal) row.get(2))
                        .reduce(BigDecimal.ZERO, BigDecimal::add))
                .isEqualByComparingTo("350000");
        List<List<Object>> bread = new ArrayList<>(results.get(4).rows().subList(0, 12));
        bread.sort(Comparator.comparing(row -> (BigDecimal) row.get(2)));
        assertThat(bread).extracting(row -> row.get(1)).startsWith("2025-08").endsWith("2025-12");
        assertThat(Answers.lines(results.get(5))).containsExactly("TRADE | FRESH");
    }

    @Test
    void theViewsThatWereChosenAreFewAndSmall() {
        List<Long> sizes = results.get(0).rows().stream()
                .map(row -> ((BigDecimal) row.get(2)).longValueExact())
                .toList();
        assertThat(sizes).hasSizeBetween(4, 8).anyMatch(rows -> rows < 100).anyMatch(rows -> rows > 20_000);
        assertThat(sizes.stream().mapToLong(Long::longValue).sum()).isLessThan(60_000);
    }

    @Test
    void ordinarySqlAtEveryCombinationOfLevelsIsRewritten() {
        for (List<String> levels : Lists.cartesianProduct(
                List.of("", "TRUNC(sold, 'YYYY')", "TRUNC(sold, 'Q')", "TRUNC(sold, 'MM')", "sold"),
                List.of("", "country", "city"),
                List.of("", "category", "product"))) {
            String keys = levels.stream().filter(level -> !level.isEmpty()).collect(Collectors.joining(", "));
            String query = "SELECT SUM(amount), AVG(amount) FROM receipts"
                    + (levels.get(1).isEmpty() ? "" : " JOIN stores s ON s.id = store")
                    + (levels.get(2).isEmpty() ? "" : " JOIN products p ON p.id = item")
                    + (keys.isEmpty() ? "" : " GROUP BY " + keys) + " FETCH FIRST 1 ROW ONLY";
            assertThat(client.query(query).stats().rewrittenWith()).as(query).hasSize(1);
        }
    }

    @Test
    void aStalePartitionAloneIsReadFromTheFactsUntilEveryViewIsRefreshedByPartition() {
        String total = "SELECT %s SUM(amount), COUNT(*) FROM receipts";
        client.execute("UPDATE receipts SET amount = amount + 1 WHERE sold = DATE '2023-05-05'");
        Result stale = client.query(total.formatted(""));
        assertThat(stale.rows())
                .isEqualTo(client.query(total.formatted("/*+ NOREWRITE */")).rows());
        assertThat(Answers.lines(client.query("EXPLAIN PLAN FOR " + total.formatted(""))))
                .anyMatch(line -> line.contains("partitions: 1 of 13"))
                .anyMatch(line -> line.contains("CB$TRADE"));
        client.execute("EXEC DBMS_CUBE.BUILD('trade', 'P')");
        assertThat(Answers.lines(client.query("SELECT DISTINCT staleness, last_refresh_type FROM user_mviews")))
                .containsExactly("FRESH | FAST_PCT");
        Result fresh = client.query(total.formatted(""));
        assertThat(fresh.rows()).isEqualTo(stale.rows());
        assertThat(fresh.stats().partitionsScanned()).isEqualTo(1);
    }

    @Test
    void racingDdlLeavesNoViewWithoutItsCube() {
        String create = "CREATE CUBE IF NOT EXISTS raced ON stores DIMENSION geography MEASURES (COUNT(*) n)";
        Stream.of(create, create, "ALTER CUBE raced REBUILD", "DROP CUBE raced")
                .map(sql -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 6).forEach(i -> attempt(sql)), work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        client.execute(create);
        assertThat(Answers.lines(client.query("SELECT table_name FROM user_tables WHERE table_name LIKE 'CB$RACED%'")))
                .hasSize(1)
                .isEqualTo(Answers.lines(
                        client.query("SELECT mview_name FROM user_cube_views WHERE cube_name = 'RACED'")));
        client.execute("DROP CUBE raced");
    }

    private static void attempt(String sql) {
        try {
            client.execute(sql);
        } catch (GranaryException lost) {
            assertThat(lost.code())
                    .as(lost.getMessage())
                    .isIn(ErrorCode.CONCURRENT_CHANGE, ErrorCode.NAME_IN_USE, ErrorCode.TABLE_NOT_FOUND);
        }
    }
}
