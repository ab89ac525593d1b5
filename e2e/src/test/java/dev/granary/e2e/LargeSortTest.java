package dev.granary.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.MemoryBudget;
import dev.granary.client.Result;
import dev.granary.client.ResultListener;
import dev.granary.client.ServerProcess;
import dev.granary.client.Stats;
import dev.granary.model.error.Cancellation;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeSortTest {
    private static final int SIDE = 1700;

    @Test
    void theSmallestServerSortsMoreThanItsMemoryFromThreeCells(@TempDir Path data) {
        try (ServerProcess server = Apps.server(data)
                        .cells(3)
                        .memory(MemoryBudget.parse("1g"))
                        .start();
                GranaryClient client = server.client()) {
            client.query("CREATE TABLE side (n NUMBER)");
            client.query(IntStream.range(0, SIDE)
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining("), (", "INSERT INTO side VALUES (", ")")));
            client.query("CREATE TABLE many PARTITION BY HASH (n) PARTITIONS 3 AS SELECT a.n * " + SIDE
                    + " + b.n n FROM side a, side b");
            assertSorts(client, SIDE * SIDE, 400);
            assertSorts(client, 400_000, 1500);
            assertTooLargeAJoinPointsToTrino(client);
        }
    }

    private static void assertTooLargeAJoinPointsToTrino(GranaryClient client) {
        try (GranaryClient session = client.openSession()) {
            session.execute("ALTER SESSION SET optimizer_table_scale = 1000000");
            assertThatThrownBy(
                            () -> session.query("SELECT MEDIAN(a.n * 1e20 + b.n) FROM many a, side b WHERE b.n < 20"))
                    .hasMessageContainingAll("needs more memory", "Trino can spread this query");
        }
    }

    private static void assertSorts(GranaryClient client, int rows, int width) {
        AtomicLong next = new AtomicLong(rows);
        client.execute(
                "SELECT n, LPAD(n, %d, 'x') FROM many WHERE n < %d ORDER BY n DESC".formatted(width, rows),
                new ResultListener() {
                    @Override
                    public void start(List<Result.Column> columns) {}

                    @Override
                    public void row(List<Object> values) {
                        assertThat(((BigDecimal) values.get(0)).longValueExact())
                                .isEqualTo(next.decrementAndGet());
                    }

                    @Override
                    public void end(long rowsAffected, Stats stats) {}
                },
                new Cancellation());
        assertThat(next).hasValue(0);
    }
}
