package dev.granary.bench.merge;

import com.google.common.math.Quantiles;
import dev.granary.bench.answer.Answer;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.tpch.Dialect;
import dev.granary.bench.tpch.TpchFiles;
import dev.granary.bench.tpch.TpchSchema;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Merges one row in a hundred into TPC-H's lineitem, in Granary and in DuckDB's own format, and commits. The rows lie all
 * over the table; nine in ten match, and the rest are inserted.
 */
public final class MergeBenchmark {
    private static final int MAX_RUNS = 15;
    private static final int SCANS = 9;
    private static final String TABLE = "lineitem";

    private static final String SCAN = """
            SELECT COUNT(*), SUM(l_quantity), SUM(l_extendedprice * (1 - l_discount)) FROM lineitem
            WHERE l_shipdate <= DATE '1998-09-02'""";

    /** It changes with any row that is lost, doubled, or given another row's values. */
    private static final String CHECK = """
            SELECT l_linestatus, COUNT(*), SUM(l_orderkey * l_linenumber), SUM(l_quantity * l_partkey), SUM(l_extendedprice),
                SUM(l_suppkey * LENGTH(l_comment)), MAX(l_shipdate), SUM(l_tax * LENGTH(l_shipmode))
            FROM lineitem GROUP BY l_linestatus ORDER BY l_linestatus""";

    /** The work folder keeps the generated files, which the TPC-H benchmark shares. */
    public record Options(Path home, Path work, BigDecimal scale, int cells, MemoryBudget memory, int runs) {
        public Options {
            if (scale.doubleValue() < 0.01 || scale.doubleValue() > 1000 || cells < 1 || runs < 1 || runs > MAX_RUNS) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "--scale must be from 0.01 to 1000, --cells at least 1, and --runs from 1 to " + MAX_RUNS);
            }
        }
    }

    private final Options options;
    private final Consumer<String> progress;
    private final Consumer<Runnable> cleanup;

    /** @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends */
    public MergeBenchmark(Options options, Consumer<String> progress, Consumer<Runnable> cleanup) {
        this.options = options;
        this.progress = progress;
        this.cleanup = cleanup;
    }

    /** Returns the report, or throws if the engines ever disagree. */
    public String run() throws IOException {
        Path folder = options.work()
                .toAbsolutePath()
                .resolve("tpch_sf"
                        + options.scale().stripTrailingZeros().toPlainString().replace('.', '_'));
        progress.accept("Preparing CSV files in " + folder);
        Path csv = TpchFiles.generate(folder.resolve("csv"), options.scale().doubleValue())
                .csv(TABLE);
        Path scratch = folder.resolve("merge");
        Folders.delete(scratch);
        Files.createDirectories(scratch);
        cleanup.accept(() -> Folders.delete(scratch));

        progress.accept("Loading");
        Engine duckDb = duckDb(scratch, csv);
        GranaryClient client = granary(scratch, csv);
        Engine granary = new GranaryEngine(client);
        GranaryClient session = client.openSession();
        session.execute("ALTER SESSION SET cell_flash_cache = FALSE");
        Engine files = new GranaryEngine(session);

        String report = String.format(Locale.ROOT, "%-44s %10s %10s %6s%n", "Median, ms", "Granary", "DuckDB", "Ratio");
        report += scans("before", granary, files, duckDb);
        List<Long> ours = new ArrayList<>();
        List<Long> theirs = new ArrayList<>();
        // The first is a warm-up, and the scans are measured after it, when one row in a hundred has been replaced.
        for (int round = 0; round <= options.runs(); round++) {
            progress.accept("Merge " + (round + 1) + " of " + (options.runs() + 1));
            ours.add(merge(granary, round));
            theirs.add(merge(duckDb, round));
            requireSame(granary.run(CHECK).answer(), duckDb.run(CHECK).answer());
            if (round == 0) {
                report += scans("after one MERGE", granary, files, duckDb);
            }
        }
        requireSame(files.run(CHECK).answer(), duckDb.run(CHECK).answer());
        String rows = "MERGE of %s rows into %s".formatted(count(duckDb, "changes"), count(duckDb, TABLE));
        return report + line(rows, median(ours.subList(1, ours.size())), median(theirs.subList(1, theirs.size())))
                + "The answers agreed after every MERGE.\n";
    }

    private Engine duckDb(Path scratch, Path csv) throws IOException {
        DuckDbProcess process = new DuckDbProcess(options.home(), scratch.resolve("peer.duckdb"));
        cleanup.accept(process::close);
        process.run(
                "CREATE TABLE %s AS FROM read_csv(%s, header = true, auto_detect = false, quote = '\"', columns = {%s})"
                        .formatted(
                                TABLE,
                                DuckDbProcess.literal(csv),
                                TpchSchema.columns(TABLE, Dialect.STANDARD, "'%s': '%s'"::formatted)));
        process.run("CHECKPOINT");
        return process;
    }

    private GranaryClient granary(Path scratch, Path csv) {
        ServerProcess server = BenchServer.start(
                BenchServer.in(options.home(), scratch).cells(options.cells()).memory(options.memory()), cleanup);
        server.client().execute(TpchSchema.createTable(TABLE));
        server.client().load(TABLE, csv);
        return server.client();
    }

    private static long merge(Engine engine, int round) {
        List<String> columns = List.of(TpchSchema.columns(TABLE, Dialect.STANDARD, (name, type) -> name)
                .split(", ", -1));
        Map<String, String> changed = Map.of(
                "l_linenumber", "l_linenumber + CASE WHEN MOD(l_suppkey, 10) = 0 THEN 10 ELSE 0 END",
                "l_quantity", "l_quantity + 1",
                "l_extendedprice", "l_extendedprice + 1",
                "l_linestatus", "'M'");
        engine.run("DROP TABLE IF EXISTS changes");
        engine.run("CREATE TABLE changes AS SELECT %s FROM lineitem WHERE MOD(l_partkey, 100) = %d"
                .formatted(
                        columns.stream()
                                .map(name -> changed.getOrDefault(name, name) + " AS " + name)
                                .collect(Collectors.joining(", ")),
                        round));
        engine.settle();
        return engine.run("""
                        MERGE INTO lineitem t USING changes s ON (t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber)
                        WHEN MATCHED THEN UPDATE SET l_quantity = s.l_quantity, l_extendedprice = s.l_extendedprice, l_linestatus = s.l_linestatus
                        WHEN NOT MATCHED THEN INSERT VALUES (s.%s)""".formatted(String.join(", s.", columns))).nanos();
    }

    private static String scans(String when, Engine cached, Engine files, Engine duckDb) {
        requireSame(cached.run(SCAN).answer(), duckDb.run(SCAN).answer());
        cached.settle();
        long theirs = scan(duckDb);
        return line("Scan " + when + ", flash cache", scan(cached), theirs)
                + line("Scan " + when + ", Parquet", scan(files), theirs);
    }

    private static long scan(Engine engine) {
        return median(
                Stream.generate(() -> engine.run(SCAN).nanos()).limit(SCANS).toList());
    }

    private static String count(Engine engine, String table) {
        return String.valueOf(engine.run("SELECT COUNT(*) FROM " + table)
                .answer()
                .rows()
                .get(0)
                .get(0));
    }

    private static void requireSame(Answer ours, Answer theirs) {
        if (!text(ours).equals(text(theirs))) {
            throw new GranaryException(
                    ErrorCode.INTERNAL_ERROR,
                    "The answers differ. Granary: " + text(ours) + ". DuckDB: " + text(theirs));
        }
    }

    private static List<String> text(Answer answer) {
        return answer.rows().stream()
                .flatMap(List::stream)
                .map(value -> value instanceof BigDecimal number
                        ? number.stripTrailingZeros().toPlainString()
                        : String.valueOf(value))
                .toList();
    }

    private static long median(List<Long> nanos) {
        return (long) Quantiles.median().compute(nanos);
    }

    private static String line(String what, long ours, long theirs) {
        return String.format(
                Locale.ROOT, "%-44s %10.1f %10.1f %6.2f%n", what, ours / 1e6, theirs / 1e6, (double) ours / theirs);
    }
}
