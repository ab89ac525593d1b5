package dev.granary.bench.run;

import static dev.granary.bench.run.Contender.DUCKDB_NATIVE;
import static dev.granary.bench.run.Contender.DUCKDB_PARQUET;
import static dev.granary.bench.run.Contender.GRANARY;
import static dev.granary.bench.run.Contender.GRANARY_NO_CACHE;
import static dev.granary.bench.run.Contender.TRINO;
import static dev.granary.bench.run.Markdown.figure;
import static dev.granary.bench.run.Markdown.outcome;
import static dev.granary.bench.run.Markdown.table;

import dev.granary.bench.tpch.TpchQuery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoublePredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A run's figures and targets as Markdown. NaN stands for a figure that was not measured, and so spoils its means. */
public final class Report {
    private static final double MIB = 1 << 20;
    private static final double MEMORY_TARGET_MIB = 2048;

    private record Ratio(String heading, Contender dividend, Contender divisor) {
        double of(ToDoubleFunction<Contender> time) {
            return time.applyAsDouble(dividend) / time.applyAsDouble(divisor);
        }
    }

    private static final Ratio PARQUET_GAIN = new Ratio("Parquet / Granary", DUCKDB_PARQUET, GRANARY);
    private static final Ratio NATIVE_COST = new Ratio("Granary / native", GRANARY, DUCKDB_NATIVE);
    private static final Ratio NO_CACHE_COST = new Ratio("no cache / Parquet", GRANARY_NO_CACHE, DUCKDB_PARQUET);
    private static final Ratio TRINO_GAIN = new Ratio("Trino / Granary", TRINO, GRANARY);

    private final BenchmarkOptions options;
    private final Measurements measured;
    private final List<Contender> contenders;
    private final List<Ratio> ratios;

    public Report(BenchmarkOptions options, Measurements measured) {
        this.options = options;
        this.measured = measured;
        contenders = Stream.of(GRANARY, GRANARY_NO_CACHE, DUCKDB_NATIVE, DUCKDB_PARQUET, TRINO)
                .filter(contender -> !contender.equals(TRINO) || options.trino() != null)
                .toList();
        ratios = Stream.of(PARQUET_GAIN, NATIVE_COST, NO_CACHE_COST, TRINO_GAIN)
                .filter(ratio -> contenders.contains(ratio.dividend()))
                .toList();
    }

    public String text() {
        return String.join("\n", heading(), table(times()), table(targets()), verdict());
    }

    private String heading() {
        return String.format(
                Locale.ROOT,
                """
                TPC-H queries at scale %s. These are not TPC results, and cannot be compared with them.
                Times are medians in milliseconds. Passes: %d timed, after %d to warm up.
                %d cores (%s), Java %s, DuckDB %s; Granary has %d cell%s and %,.0f MiB.
                """,
                options.scale().toPlainString(),
                options.runs(),
                options.warmups(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                Runtime.version().feature(),
                measured.duckDbVersion(),
                options.cells(),
                options.cells() == 1 ? "" : "s",
                options.memory().bytes() / MIB);
    }

    private List<List<String>> times() {
        List<List<String>> rows = new ArrayList<>();
        List<String> headings = new ArrayList<>(List.of("Query"));
        contenders.forEach(contender -> headings.add(contender.toString()));
        ratios.forEach(ratio -> headings.add(ratio.heading()));
        rows.add(headings);
        options.queries().forEach(query -> rows.add(row(query.toString(), contender -> millis(contender, query))));
        rows.add(row("Total", contender -> millis(contender).sum()));
        rows.add(row("Geometric mean", this::geometricMean));
        return rows;
    }

    private List<String> row(String name, ToDoubleFunction<Contender> time) {
        List<String> cells = new ArrayList<>(List.of(name));
        contenders.forEach(contender -> cells.add(figure(time.applyAsDouble(contender), 1, "")));
        ratios.forEach(ratio -> cells.add(figure(ratio.of(time), 2, "x")));
        return cells;
    }

    private List<List<String>> targets() {
        double granaryLoad = seconds(measured.granaryLoad());
        double duckDbLoad = seconds(measured.duckDbLoad());
        String loads = " (%s against %s)".formatted(figure(granaryLoad, 1, " s"), figure(duckDbLoad, 1, " s"));
        return List.of(
                List.of("Target, set for all queries at scale 3", "Measured", "Result"),
                target("At least 2x as fast as DuckDB on Parquet", PARQUET_GAIN, gain -> gain >= 2),
                target("Within 1.15x of DuckDB native", NATIVE_COST, cost -> cost <= 1.15),
                target("At least 10x as fast as Trino", TRINO_GAIN, gain -> gain >= 10),
                target("Without the flash cache, within 1.3x of DuckDB on Parquet", NO_CACHE_COST, cost -> cost <= 1.3),
                target(
                        "CSV load within 1.5x of DuckDB's CSV to Parquet",
                        granaryLoad / duckDbLoad,
                        "x" + loads,
                        cost -> cost <= 1.5),
                target("SELECT 1 FROM dual under 3 ms", 1000 * seconds(measured.selectOne()), " ms", time -> time < 3),
                target("Ready within 5 s, first start", seconds(measured.firstStart()), " s", time -> time <= 5),
                target("Ready within 5 s, restart with data", seconds(measured.restart()), " s", time -> time <= 5),
                memoryTarget());
    }

    private List<String> target(String name, Ratio ratio, DoublePredicate met) {
        return target(name, ratio.of(this::geometricMean), "x", met);
    }

    private static List<String> target(String name, double value, String unit, DoublePredicate met) {
        return List.of(name, figure(value, 2, unit), Double.isNaN(value) ? "not measured" : outcome(met.test(value)));
    }

    private List<String> memoryTarget() {
        double peak = measured.peakResidentMib();
        boolean completed = !Double.isNaN(geometricMean(GRANARY) + geometricMean(GRANARY_NO_CACHE));
        String result = outcome(completed && peak <= MEMORY_TARGET_MIB);
        if (options.memory().bytes() / MIB > MEMORY_TARGET_MIB) {
            result = "needs --memory 2g";
        } else if (Double.isNaN(peak)) {
            result = "not measured";
        }
        return List.of("Completes in 2 GiB of memory", figure(peak, 0, " MiB peak resident"), result);
    }

    private String verdict() {
        return measured.passes().verdict("DuckDB's" + (options.answers() == null ? "" : " and TPC's"));
    }

    private double millis(Contender contender, TpchQuery query) {
        return measured.passes().millis(contender, query).orElse(Double.NaN);
    }

    private DoubleStream millis(Contender contender) {
        return options.queries().stream().mapToDouble(query -> millis(contender, query));
    }

    private double geometricMean(Contender contender) {
        return Passes.geometricMean(millis(contender).toArray());
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }
}
