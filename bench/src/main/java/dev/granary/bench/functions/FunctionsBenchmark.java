package dev.granary.bench.functions;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.run.Markdown;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Times Oracle's functions over many rows, beside the nearest that DuckDB has built in. */
public final class FunctionsBenchmark {
    private static final int WARMUPS = 2;
    /** A prime, so that the rows whose values are compared one by one follow no pattern of the data. */
    private static final int SAMPLE_STEP = 9973;
    /** Of a sum of doubles beside the exact one. */
    private static final double TOLERANCE = 1e-9;

    private static final String ROWS = """
            SELECT i AS id, DATE '2015-01-01' + CAST(hash(i, 1) %% 3653 AS INTEGER) AS sold,
                TIMESTAMP '2015-01-01' + to_seconds(CAST(hash(i, 2) %% 315000000 AS BIGINT)) AS seen,
                CAST(CAST(hash(i, 3) %% 10000000 AS BIGINT) * 0.01 AS DECIMAL(12,2)) AS amount,
                CAST(hash(i, 4) %% 50 + 1 AS INTEGER) AS quantity, chr(CAST(65 + hash(i, 5) %% 5 AS INTEGER)) AS code
            FROM range(%d) r(i)""";
    private static final String TABLE = "CREATE TABLE facts (id NUMBER(12), sold DATE, seen DATE, amount NUMBER(12,2),"
            + " quantity NUMBER(4), code VARCHAR2(1))";

    /** An expression in each dialect, the aggregate that consumes it, and the ratio of times not to exceed. */
    private record Case(String oracle, String duckDb, String aggregate, int target) {}

    private static final List<Case> CASES = List.of(
            new Case("TO_CHAR(sold, 'YYYY-MM-DD')", "strftime(sold, '%Y-%m-%d')", "MAX", 3),
            new Case("TO_CHAR(seen, 'DD-MON-RR HH24:MI')", "upper(strftime(seen, '%d-%b-%y %H:%M'))", "MAX", 3),
            new Case("TO_CHAR(amount, 'FM999,990.00')", "format('{:,.2f}', amount)", "MAX", 3),
            new Case("TRUNC(seen, 'MM')", "CAST(date_trunc('month', seen) AS DATE)", "MAX", 3),
            new Case("TRUNC(amount, 1)", "trunc(amount, 1)", "SUM", 3),
            new Case(
                    "DECODE(code, 'A', 1, 'B', 2, 'C', 3, 0)",
                    "CASE code WHEN 'A' THEN 1 WHEN 'B' THEN 2 WHEN 'C' THEN 3 ELSE 0 END",
                    "SUM",
                    3),
            new Case("amount / quantity", "amount / quantity", "SUM", 10));

    public record Options(Path home, Path work, long rows, MemoryBudget memory, int runs) {
        public Options {
            if (rows < 1 || rows > 1_000_000_000 || runs < 1) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST, "--rows must be from 1 to 1000000000, and --runs at least 1");
            }
        }
    }

    private final Options options;
    private final Engine granary;
    private final Engine duckDb;

    /**
     * Starts and loads both engines.
     *
     * @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends
     */
    public FunctionsBenchmark(Options options, Consumer<Runnable> cleanup) throws IOException {
        this.options = options;
        Path file = options.work().resolve("facts.parquet");
        DuckDbProcess peer = new DuckDbProcess(options.home(), options.work().resolve("peer.duckdb"));
        cleanup.accept(peer::close);
        peer.run("CREATE TABLE facts AS " + ROWS.formatted(options.rows()));
        peer.run("CHECKPOINT");
        peer.run("COPY facts TO " + DuckDbProcess.literal(file));
        duckDb = peer;

        ServerProcess server =
                BenchServer.start(BenchServer.in(options.home(), options.work()).memory(options.memory()), cleanup);
        server.client().execute(TABLE + " STORAGE (CELL_FLASH_CACHE KEEP)");
        server.client().load("facts", file);
        granary = new GranaryEngine(server.client());
        granary.run("SELECT MAX(sold), MAX(seen), MAX(amount), MAX(quantity), MAX(code), MAX(id) FROM facts");
        granary.settle();
    }

    /** Returns the report, or throws if the engines ever disagree. */
    public String run(Consumer<String> progress) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("Expression", "Granary, ms", "DuckDB, ms", "Ratio", "Target"));
        for (Case each : CASES) {
            progress.accept(each.oracle());
            compare(each, "SELECT %s FROM facts WHERE MOD(id, " + SAMPLE_STEP + ") = 0 ORDER BY id");
            List<long[]> times = Stream.generate(() -> compare(each, "SELECT " + each.aggregate() + "(%s) FROM facts"))
                    .limit(WARMUPS + (long) options.runs())
                    .toList()
                    .subList(WARMUPS, WARMUPS + options.runs());
            double ours = Quantiles.median()
                    .compute(times.stream().mapToLong(pair -> pair[0]).toArray());
            double theirs = Quantiles.median()
                    .compute(times.stream().mapToLong(pair -> pair[1]).toArray());
            lines.add(List.of(
                    "`" + each.oracle() + "`",
                    Markdown.figure(ours / 1e6, 0, ""),
                    Markdown.figure(theirs / 1e6, 0, ""),
                    Markdown.figure(ours / theirs, 2, "x"),
                    each.target() + "x, " + Markdown.outcome(ours <= each.target() * theirs)));
        }
        return Markdown.table(lines) + "\nThe answers agreed, over "
                + Markdown.figure((double) options.rows(), 0, " rows.\n");
    }

    /** Runs a query on both engines, and returns their times. */
    private long[] compare(Case each, String query) {
        Engine.Timed ours = granary.run(query.formatted(each.oracle()));
        Engine.Timed theirs = duckDb.run(query.formatted(each.duckDb()));
        List<List<@Nullable Object>> actual = ours.answer().rows();
        List<List<@Nullable Object>> expected = theirs.answer().rows();
        if (actual.size() != expected.size()
                || !IntStream.range(0, actual.size())
                        .allMatch(
                                i -> agree(actual.get(i).get(0), expected.get(i).get(0)))) {
            throw new GranaryException(
                    ErrorCode.INTERNAL_ERROR, "The answers differ for " + query.formatted(each.oracle()));
        }
        return new long[] {ours.nanos(), theirs.nanos()};
    }

    private static boolean agree(@Nullable Object ours, @Nullable Object theirs) {
        if (ours instanceof BigDecimal exact && theirs instanceof Double inexact) {
            return Math.abs(exact.doubleValue() - inexact) <= TOLERANCE * Math.abs(inexact);
        }
        return (ours instanceof BigDecimal a && theirs instanceof BigDecimal b)
                ? a.compareTo(b) == 0
                : Objects.equals(ours, theirs);
    }
}
