package dev.granary.bench.run;

import dev.granary.bench.answer.Match;
import dev.granary.bench.answer.Ordering;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.TrinoCluster;
import dev.granary.bench.engine.TrinoEngine;
import dev.granary.bench.tpch.Dialect;
import dev.granary.bench.tpch.TpchFiles;
import dev.granary.bench.tpch.TpchQuery;
import dev.granary.client.Folders;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs TPC-H on one Trino, through Granary's connector and through Hive's, on the same rows. */
public final class TrinoBenchmark {
    private static final double TARGET = 1.5;
    private static final Contender CONNECTOR =
            new Contender("Granary connector", Dialect.STANDARD, Match.ROUNDING_QUOTIENTS);
    private static final Contender HIVE = new Contender("Hive connector", Dialect.STANDARD, Match.ROUNDING_QUOTIENTS);

    private record SelfContained(TpchQuery query) implements Query {
        @Override
        public String sql(Dialect dialect) {
            return query.selfContained();
        }

        @Override
        public Ordering ordering(List<String> columns) {
            return query.ordering();
        }

        @Override
        public String toString() {
            return query.toString();
        }
    }

    private final BenchmarkOptions options;
    private final List<SelfContained> queries;

    public TrinoBenchmark(BenchmarkOptions options) {
        this.options = options;
        queries = options.queries().stream().map(SelfContained::new).toList();
    }

    /** The server is an unpacked Trino with its Hive plugin. */
    public Passes run(Path server, MemoryBudget heap, Consumer<String> progress, Consumer<Runnable> cleanup)
            throws IOException {
        Path hivePlugin = server.resolve("plugin/hive");
        if (!Files.isDirectory(hivePlugin)) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, hivePlugin + " is missing; integrations/trino/get-server fetches it");
        }
        List<Path> plugins = List.of(hivePlugin, TrinoCluster.connector(options.home()));
        Benchmark data = new Benchmark(options, progress, cleanup);
        TpchFiles files = data.generate();
        progress.accept("Converting CSV to Parquet with DuckDB");
        Engine duckDb = data.duckDb(Contender.DUCKDB_PARQUET);
        data.writeParquet(duckDb, files);
        data.defineOverParquet(duckDb, "VIEW");
        progress.accept("Loading CSV into Granary");
        ServerProcess granary = options.startServer(data.scratch, cleanup);
        data.load(granary.client(), files);

        progress.accept("Starting Trino, and analysing Hive's tables");
        Map<String, String> catalogs = Map.of(
                "granary",
                "connector.name=granary\ngranary.url=%s\ngranary.user=admin\ngranary.password-file=password\n"
                        .formatted(granary.url()),
                "hive",
                """
                connector.name=hive
                hive.metastore=file
                hive.metastore.catalog.dir=local:///%s
                fs.native-local.enabled=true
                local.location=%s
                """.formatted(options.work().relativize(data.scratch.resolve("meta")), options.work()));
        TrinoCluster trino = new TrinoCluster(
                data.scratch.resolve("trino"),
                new TrinoCluster.Setup(
                        Folders.java(),
                        server,
                        plugins,
                        catalogs,
                        List.of("-Xmx" + heap.bytes(), "--add-modules=jdk.incubator.vector")));
        cleanup.accept(trino::close);
        Files.writeString(trino.coordinatorFolder().resolve("password"), granary.password());
        trino.awaitReady();
        Engine hive = data.connectTrino(trino.url());
        data.defineInTrino(hive);

        Map<Contender, Engine> engines = new LinkedHashMap<>();
        engines.put(CONNECTOR, new TrinoEngine(trino.url(), "granary", "admin"));
        engines.put(HIVE, hive);
        engines.put(Contender.DUCKDB_PARQUET, duckDb);
        return new Race(engines, Contender.DUCKDB_PARQUET, queries, Map.of())
                .run(options.warmups(), options.runs(), progress);
    }

    public String report(Passes passes) {
        double[] ours = passes.millis(CONNECTOR, queries);
        double[] hive = passes.millis(HIVE, queries);
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("Query", CONNECTOR.label(), HIVE.label(), "Granary / Hive")));
        for (int i = 0; i < ours.length; i++) {
            rows.add(row(queries.get(i).toString(), ours[i], hive[i]));
        }
        double total = Arrays.stream(ours).sum() / Arrays.stream(hive).sum();
        double mean = Passes.geometricMean(ours) / Passes.geometricMean(hive);
        rows.add(row("Total", Arrays.stream(ours).sum(), Arrays.stream(hive).sum()));
        rows.add(row("Geometric mean", Passes.geometricMean(ours), Passes.geometricMean(hive)));
        return String.join(
                "\n",
                "TPC-H queries at scale %s on a Trino coordinator and worker. These are not TPC results."
                        .formatted(options.scale().toPlainString()),
                "Times are medians in milliseconds. Passes: %d timed, after %d to warm up.\n"
                        .formatted(options.runs(), options.warmups()),
                Markdown.table(rows),
                "Within %sx of Hive's time, in total and by geometric mean: %s"
                        .formatted(TARGET, Markdown.outcome(Math.max(total, mean) <= TARGET)),
                passes.verdict("DuckDB's"));
    }

    private static List<String> row(String name, double ours, double hive) {
        return List.of(
                name, Markdown.figure(ours, 0, ""), Markdown.figure(hive, 0, ""), Markdown.figure(ours / hive, 2, "x"));
    }
}
