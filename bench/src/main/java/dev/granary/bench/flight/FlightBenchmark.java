package dev.granary.bench.flight;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.engine.ServerLibraries;
import dev.granary.bench.run.Markdown;
import dev.granary.client.App;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.LoopbackPorts;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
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
    private final Process fetcher;
    private final BufferedReader replies;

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
        ServerProcess server = ServerProcess.launch(new ServerOptions(home, App.SERVER, work.resolve("granary"))
                .flightPort(port)
                .setting("quarkus.log.console.level", "WARNING"));
        cleanup.accept(server::close);
        server.awaitReady();
        GranaryClient admin = server.client();
        admin.execute(SCHEMA);
        admin.load("sales", file);
        admin.query("SELECT MAX(id), MAX(shop), MAX(weight), MAX(amount), MAX(sold), MAX(product) FROM sales");
        new GranaryEngine(admin).settle();
        ProcessBuilder child = new ProcessBuilder(
                        Folders.java().toString(),
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "--enable-native-access=ALL-UNNAMED",
                        "-Darrow.flight.enable_zero_copy_read=false",
                        "-cp",
                        classPath(home),
                        "dev.granary.bench.flight.FetchMain",
                        database.toString(),
                        String.valueOf(port))
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        child.environment().put(ServerProcess.PASSWORD_VARIABLE, server.password());
        fetcher = child.start();
        cleanup.accept(fetcher::destroyForcibly);
        replies = fetcher.inputReader(StandardCharsets.UTF_8);
    }

    /** Returns the report, or throws if the two engines' rows ever differ. */
    public String run(int runs) throws IOException {
        List<List<String>> lines =
                new ArrayList<>(List.of(List.of("Columns", "Flight SQL, ms", "DuckDB, ms", "Ratio", "Target")));
        for (Map.Entry<String, String> query : QUERIES) {
            List<Long> flight = new ArrayList<>();
            List<Long> duckDb = new ArrayList<>();
            String expected = fetch("duckdb check", query.getValue()).digest;
            require(expected, fetch("flight check", query.getValue()).digest, query.getValue());
            for (int run = 0; run < WARMUPS + runs; run++) {
                flight.add(fetch("flight time", query.getValue()).nanos);
                duckDb.add(fetch("duckdb time", query.getValue()).nanos);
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

    private record Fetched(long nanos, String digest) {}

    private Fetched fetch(String how, String sql) throws IOException {
        fetcher.getOutputStream().write((how + " " + sql + "\n").getBytes(StandardCharsets.UTF_8));
        fetcher.getOutputStream().flush();
        String reply = replies.readLine();
        if (reply == null) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "The process that fetches ended");
        }
        String[] parts = reply.split(" ", 3);
        require(String.valueOf(rows), parts[1], sql);
        return new Fetched(Long.parseLong(parts[0]), parts[2]);
    }

    private static void require(String expected, String actual, String sql) {
        if (!expected.equals(actual)) {
            throw new GranaryException(ErrorCode.INTERNAL_ERROR, "The answers differ for " + sql);
        }
    }

    /** The peer's DuckDB comes first, and so hides the server's. */
    private static String classPath(Path home) {
        return home.resolve("bench/target/peer/duckdb_jdbc.jar") + File.pathSeparator + ServerLibraries.classPath(home);
    }
}
