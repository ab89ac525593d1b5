package dev.granary.bench.run;

import static dev.granary.bench.run.Markdown.figure;

import com.google.common.collect.ImmutableMap;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.tpch.TpchFiles;
import dev.granary.bench.tpch.TpchKeys;
import dev.granary.bench.tpch.TpchQuery;
import dev.granary.bench.tpch.TpchSchema;
import dev.granary.client.GranaryClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** TPC-H with declared keys and join indexes, beside DuckDB's own tables in the generator's order and in Granary's. */
public final class IndexedBenchmark {
    private static final double MIN_SPEED_UP = 2;
    private static final double MAX_SLOW_DOWN = 1.2;
    private static final List<Contender> PEERS = List.of(Contender.DUCKDB_NATIVE, Contender.DUCKDB_SORTED);

    private final BenchmarkOptions options;
    private final List<TpchQuery> queries;
    private final Consumer<String> progress;
    private final Consumer<Runnable> cleanup;

    public record Outcome(String report, boolean allRight) {}

    public IndexedBenchmark(BenchmarkOptions options, Consumer<String> progress, Consumer<Runnable> cleanup) {
        this.options = options;
        this.queries = options.queries();
        this.progress = progress;
        this.cleanup = cleanup;
    }

    public Outcome run() throws IOException {
        Benchmark data = new Benchmark(options, progress, cleanup);
        TpchFiles files = data.generate();
        progress.accept("Preparing DuckDB");
        Engine unsorted = data.duckDb(Contender.DUCKDB_NATIVE);
        data.writeParquet(unsorted, files);
        data.defineOverParquet(unsorted, "TABLE");
        Engine sorted = data.duckDb(Contender.DUCKDB_SORTED);
        data.defineOverParquet(sorted, "TABLE", TpchSchema::partitionOrder);

        progress.accept("Loading CSV into Granary");
        GranaryClient client = options.startServer(data.scratch, cleanup).client();
        data.load(client, files);
        GranaryEngine granary = new GranaryEngine(client);
        progress.accept("Validating keys and building join indexes");
        long start = System.nanoTime();
        // Otherwise the checks would have the cache filled without the indexes first.
        GranaryClient uncached = client.openSession();
        uncached.execute("ALTER SESSION SET cell_flash_cache = FALSE");
        TpchKeys.keys().forEach(uncached::execute);
        TpchKeys.joinIndexes().forEach(uncached::execute);
        long declared = System.nanoTime();
        for (String table : TpchSchema.tables()) {
            granary.run("SELECT MAX(%s) FROM %s".formatted(TpchSchema.commentOf(table), table));
        }
        granary.settle();
        String costs = "Validating the keys took %s, and filling the flash cache %s. With the indexes, it takes %s."
                .formatted(
                        figure((declared - start) / 1e9, 0, " s"),
                        figure((System.nanoTime() - declared) / 1e9, 0, " s"),
                        figure(client.metric("granary_flash_cache_bytes") / 1e6, 0, " MB"));

        Passes passes = new Race(
                        ImmutableMap.of(
                                Contender.GRANARY,
                                granary,
                                Contender.DUCKDB_NATIVE,
                                unsorted,
                                Contender.DUCKDB_SORTED,
                                sorted),
                        Contender.DUCKDB_NATIVE,
                        queries,
                        data.publishedAnswers())
                .run(options.warmups(), options.runs(), progress);
        return new Outcome(
                String.join(
                        "\n",
                        "TPC-H queries at scale %s, with keys and join indexes. These are not TPC results."
                                .formatted(options.scale().toPlainString()),
                        "Times are medians in milliseconds of %s passes, after %s to warm up."
                                .formatted(options.runs(), options.warmups()),
                        costs + "\n",
                        times(passes),
                        targets(passes),
                        passes.verdict("DuckDB's")),
                passes.failures().isEmpty());
    }

    private String times(Passes passes) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Query", "Granary", "DuckDB native", "DuckDB sorted"));
        for (int i = 0; i < queries.size(); i++) {
            int query = i;
            rows.add(row(queries.get(i).toString(), passes, times -> times[query]));
        }
        rows.add(row("Total", passes, times -> Arrays.stream(times).sum()));
        rows.add(row("Geometric mean", passes, Passes::geometricMean));
        return Markdown.table(rows);
    }

    private List<String> row(String name, Passes passes, ToDoubleFunction<double[]> measure) {
        double own = measure.applyAsDouble(passes.millis(Contender.GRANARY, queries));
        return Stream.concat(
                        Stream.of(name, figure(own, 1, "")),
                        PEERS.stream()
                                .map(peer -> measure.applyAsDouble(passes.millis(peer, queries)))
                                .map(peer -> "%s (%s)".formatted(figure(peer, 1, ""), figure(peer / own, 2, "x"))))
                .toList();
    }

    private String targets(Passes passes) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("Target", "Measured", "Result"));
        double[] own = passes.millis(Contender.GRANARY, queries);
        for (Contender peer : PEERS) {
            double[] other = passes.millis(peer, queries);
            double mean = Passes.geometricMean(other) / Passes.geometricMean(own);
            rows.add(List.of("2x as fast as " + peer, figure(mean, 2, "x"), Markdown.outcome(mean >= MIN_SPEED_UP)));
            String slow = IntStream.range(0, own.length)
                    .filter(i -> !(own[i] / other[i] <= MAX_SLOW_DOWN))
                    .mapToObj(i -> queries.get(i) + " " + figure(own[i] / other[i], 2, "x"))
                    .collect(Collectors.joining(", "));
            rows.add(List.of(
                    "No query over 1.2x the time of " + peer,
                    slow.isEmpty() ? "None" : slow,
                    Markdown.outcome(slow.isEmpty())));
        }
        return Markdown.table(rows);
    }
}
