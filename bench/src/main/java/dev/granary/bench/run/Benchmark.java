package dev.granary.bench.run;

import static dev.granary.bench.engine.DuckDbProcess.literal;

import com.google.common.math.Quantiles;
import dev.granary.bench.answer.Expectation;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.engine.TrinoEngine;
import dev.granary.bench.tpch.Dialect;
import dev.granary.bench.tpch.TpchFiles;
import dev.granary.bench.tpch.TpchQuery;
import dev.granary.bench.tpch.TpchSchema;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Puts the same data into every engine, then measures them one after another. */
public final class Benchmark {
    private static final int LATENCY_WARMUPS = 2000;
    private static final int LATENCY_RUNS = 1000;

    private final BenchmarkOptions options;
    private final List<TpchQuery> queries;
    private final Consumer<String> progress;
    private final Consumer<Runnable> cleanup;
    private final Map<Contender, Engine> engines = new LinkedHashMap<>();

    /** Holds what the engines make of the CSV files, for this run only. */
    final Path scratch;

    /** @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends */
    public Benchmark(BenchmarkOptions options, Consumer<String> progress, Consumer<Runnable> cleanup) {
        this.options = options;
        this.queries = options.queries();
        this.progress = progress;
        this.cleanup = cleanup;
        scratch = options.work().resolve(options.name()).resolve("run");
    }

    public Measurements run() throws IOException {
        Map<TpchQuery, Expectation> published = publishedAnswers();
        Engine trino = options.trino() == null ? null : connectTrino(options.trino());
        TpchFiles files = generate();

        progress.accept("Converting CSV to Parquet with DuckDB");
        Engine parquet = duckDb(Contender.DUCKDB_PARQUET);
        Duration duckDbLoad = writeParquet(parquet, files);
        progress.accept("Preparing the peers");
        defineOverParquet(parquet, "VIEW");
        defineOverParquet(duckDb(Contender.DUCKDB_NATIVE), "TABLE");
        if (trino != null) {
            defineInTrino(trino);
        }

        progress.accept("Loading CSV into Granary");
        long start = System.nanoTime();
        ServerProcess server = options.startServer(scratch, cleanup);
        Duration firstStart = since(start);
        GranaryClient client = server.client();
        Duration granaryLoad = load(client, files);

        Passes passes = new Race(engines, Contender.DUCKDB_NATIVE, queries, published)
                .run(options.warmups(), options.runs(), progress);
        progress.accept("Measuring latency and restart");
        Duration selectOne = latency(new GranaryEngine(client));
        double peak = BenchServer.memory(server, "VmHWM");
        server.close();
        start = System.nanoTime();
        options.startServer(scratch, cleanup);
        Duration restart = since(start);
        String version = String.valueOf(
                parquet.run("SELECT version()").answer().rows().get(0).get(0));
        return new Measurements(version, passes, granaryLoad, duckDbLoad, selectOne, firstStart, restart, peak);
    }

    Map<TpchQuery, Expectation> publishedAnswers() throws IOException {
        Map<TpchQuery, Expectation> answers = new HashMap<>();
        Path folder = options.answers();
        if (folder != null) {
            for (TpchQuery query : queries) {
                answers.put(query, query.tpcAnswer(folder));
            }
        }
        return answers;
    }

    TpchFiles generate() throws IOException {
        Path folder = scratch.resolveSibling("csv");
        progress.accept("Preparing CSV files in " + folder);
        TpchFiles files = TpchFiles.generate(folder, options.scale().doubleValue());
        // Reading them now means that neither load is the one to pay for a cold file cache.
        for (String table : TpchSchema.tables()) {
            try (InputStream csv = Files.newInputStream(files.csv(table))) {
                csv.transferTo(OutputStream.nullOutputStream());
            }
        }
        Folders.delete(scratch);
        Files.createDirectories(scratch);
        cleanup.accept(() -> Folders.delete(scratch));
        return files;
    }

    Engine duckDb(Contender contender) throws IOException {
        DuckDbProcess process = new DuckDbProcess(
                options.home(), scratch.resolve(contender.label().replace(' ', '-') + ".duckdb"));
        cleanup.accept(process::close);
        engines.put(contender, process);
        return process;
    }

    Duration writeParquet(Engine duckDb, TpchFiles files) throws IOException {
        long nanos = 0;
        for (String table : TpchSchema.tables()) {
            Files.createDirectories(parquetFolder(table));
            String columns = TpchSchema.columns(table, Dialect.STANDARD, "'%s': '%s'"::formatted);
            String read = "read_csv(%s, header = true, auto_detect = false, quote = '\"', columns = {%s})"
                    .formatted(literal(files.csv(table)), columns);
            nanos += duckDb.run("COPY (FROM %s) TO %s (FORMAT parquet)".formatted(read, parquetFile(table)))
                    .nanos();
        }
        return Duration.ofNanos(nanos);
    }

    void defineOverParquet(Engine duckDb, String kind) {
        defineOverParquet(duckDb, kind, table -> "");
    }

    /** @param order gives each table's ORDER BY */
    void defineOverParquet(Engine duckDb, String kind, UnaryOperator<String> order) {
        for (String table : TpchSchema.tables()) {
            duckDb.run("CREATE %s %s AS FROM read_parquet(%s)%s"
                    .formatted(kind, table, parquetFile(table), order.apply(table)));
        }
        prepare(duckDb, Dialect.STANDARD);
        duckDb.run("CHECKPOINT");
    }

    /** Done first, so that a wrong address costs no wait. */
    Engine connectTrino(URI url) {
        Engine trino = new TrinoEngine(url, "hive", options.name());
        trino.run("CREATE SCHEMA IF NOT EXISTS " + options.name());
        engines.put(Contender.TRINO, trino);
        return trino;
    }

    void defineInTrino(Engine trino) {
        for (String table : TpchSchema.tables()) {
            String columns = TpchSchema.columns(table, Dialect.STANDARD, "%s %s"::formatted);
            trino.run("DROP TABLE IF EXISTS " + table);
            trino.run("CREATE TABLE %s (%s) WITH (format = 'PARQUET', external_location = 'local:///%s')"
                    .formatted(table, columns, options.work().relativize(parquetFolder(table))));
            trino.run("ANALYZE " + table);
        }
        prepare(trino, Dialect.STANDARD);
    }

    Duration load(GranaryClient client, TpchFiles files) {
        TpchSchema.tables().forEach(table -> client.execute(TpchSchema.createTable(table)));
        long start = System.nanoTime();
        TpchSchema.tables().forEach(table -> client.load(table, files.csv(table)));
        Duration time = since(start);

        Engine cached = new GranaryEngine(client);
        prepare(cached, Dialect.ORACLE);
        engines.put(Contender.GRANARY, cached);
        GranaryClient session = client.openSession();
        session.execute("ALTER SESSION SET cell_flash_cache = FALSE");
        engines.put(Contender.GRANARY_NO_CACHE, new GranaryEngine(session));
        cached.settle();
        return time;
    }

    private void prepare(Engine engine, Dialect dialect) {
        queries.forEach(query -> query.preparation(dialect).forEach(engine::run));
    }

    private static Duration latency(Engine granary) {
        List<Long> nanos = Stream.generate(
                        () -> granary.run("SELECT 1 FROM dual").nanos())
                .limit(LATENCY_WARMUPS + LATENCY_RUNS)
                .toList();
        return Duration.ofNanos((long) Quantiles.median().compute(nanos.subList(LATENCY_WARMUPS, nanos.size())));
    }

    private Path parquetFolder(String table) {
        return scratch.resolve("parquet").resolve(table);
    }

    private String parquetFile(String table) {
        return literal(parquetFolder(table).resolve("data.parquet"));
    }

    private static Duration since(long start) {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
