package dev.granary.bench.flight;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.run.Markdown;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Times fetching a whole table through Flight SQL, beside DuckDB's export of it to Arrow within one process. */
public final class FlightBenchmark {
    private static final int WARMUPS = 3;
    private static final double TARGET = 2;

    private static final String ROWS = """
            SELECT i AS id, CAST(hash(i, 1) %% 1000 AS BIGINT) AS shop, CAST(hash(i, 2) %% 10000 AS DOUBLE) / 8 AS weight,
                   CAST(CAST(hash(i, 3) %% 10000000 AS BIGINT) * 0.01 AS DECIMAL(12,2)) AS amount,
                   TIMESTAMP '2020-01-01' + to_seconds(i) AS sold, 'product ' || (hash(i, 4) %% 50000) AS product
            FROM range(%d) r(i)""";
    private static final String SCHEMA = """
            CREATE TABLE sales (id NUMBER(12), shop NUMBER(4), weight BINARY_DOUBLE, amount NUMBER(12,2), sold TIMESTAMP, product VARCHAR2(20))
            STORAGE (CELL_FLASH_CACHE KEEP)""";
    private static final List<Map.Entry<String, String>> QUERIES = List.of(
            Map.entry("Three numbers", "SELECT id, shop, weight FROM sales"),
            Map.entry("With a decimal, a time and text", "SELECT * FROM sales"));

    private final long rows;
    private final Fetcher fetcher;

    /**
     * Starts and loads a server.
     *
     * @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends
     */
    public FlightBenchmark(Path home, Path work, long rows, Consumer<Runnable> cleanup) throws IOException {
        this.rows = rows;
        Path file = work.resolve("sales.parquet");
        Path database = work.resolve("rows.duckdb");
        try (DuckDbProcess writer = new DuckDbProcess(home, database)) {
            writer.run("CREATE TABLE sales AS " + ROWS.formatted(rows));
            writer.run("CHECKPOINT");
            writer.run("COPY sales TO " + DuckDbProcess.literal(file));
        }
        int port = LoopbackPorts.reserve();
        ServerProcess server = BenchServer.start(BenchServer.in(home, work).flightPort(port), cleanup);
        GranaryClient admin = server.client();
        admin.execute(SCHEMA);
        admin.load("sales", file);
        admin.query("SELECT MAX(id), MAX(shop), MAX(weight), MAX(amount), MAX(sold), MAX(product) FROM sales");
        new GranaryEngine(admin).settle();
        fetcher = new Fetcher(home, database, server, port);
        cleanup.accept(fetcher::close);
    }

    /** Returns the report, or throws if the two engines' rows ever differ. */
    public String run(int runs) {
        List<List<String>> lines =
                new ArrayList<>(List.of(List.of("Columns", "Flight SQL, ms", "DuckDB, ms", "Ratio", "Target")));
        for (Map.Entry<String, String> query : QUERIES) {
            List<Long> flight = new ArrayList<>();
            List<Long> duckDb = new ArrayList<>();
            long expected = fetch(Fetcher.Way.DUCKDB, true, query.getValue()).digest();
            require(
                    expected
                            == fetch(Fetcher.Way.FLIGHT, true, query.getValue()).digest(),
                    query.getValue());
            for (int run = 0; run < WARMUPS + runs; run++) {
                flight.add(fetch(Fetcher.Way.FLIGHT, false, query.getValue()).nanos());
                duckDb.add(fetch(Fetcher.Way.DUCKDB, false, query.getValue()).nanos());
            }
            double ours = Quantiles.median().compute(flight.subList(WARMUPS, flight.size()));
            double theirs = Quantiles.median().compute(duckDb.subList(WARMUPS, duckDb.size()));
            lines.add(List.of(
                    query.getKey(),
                    Markdown.figure(ours / 1e6, 0, ""),
                    Markdown.figure(theirs / 1e6, 0, ""),
                    Markdown.figure(ours / theirs, 2, "x"),
                    TARGET + "x, " + Markdown.outcome(ours <= TARGET * theirs)));
        }
        return Markdown.table(lines) + "\nThe answers agreed.\n";
    }

    private Fetcher.Fetched fetch(Fetcher.Way way, boolean check, String sql) {
        Fetcher.Fetched fetched = fetcher.fetch(way, check, sql);
        require(rows == fetched.rows(), sql);
        return fetched;
    }

    private static void require(boolean same, String sql) {
        if (!same) {
            throw new GranaryException(ErrorCode.INTERNAL_ERROR, "The answers differ for " + sql);
        }
    }
}
