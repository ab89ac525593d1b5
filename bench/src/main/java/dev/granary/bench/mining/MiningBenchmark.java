package dev.granary.bench.mining;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.functions.FunctionsBenchmark;
import dev.granary.bench.run.Markdown;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Times the scoring of many rows, beside a plain SUM over the columns that the model reads. */
public final class MiningBenchmark {
    private static final int WARMUPS = 3;
    private static final int TRAINING_ROWS = 20_000;
    private static final int TARGET_RATIO = 3;
    private static final double TOLERANCE = 1e-6;

    private static final String ROWS = """
            SELECT i AS id, CAST(CAST(hash(i, 1) %% 10000000 AS BIGINT) * 0.01 AS DECIMAL(12,2)) AS amount,
              CAST(hash(i, 2) %% 50 + 1 AS INTEGER) AS quantity, CAST(CAST(hash(i, 3) %% 30 AS INTEGER) * 0.01 AS DECIMAL(4,2)) AS discount,
              CAST(hash(i, 4) %% 80 + 18 AS INTEGER) AS age, chr(CAST(65 + hash(i, 5) %% 5 AS INTEGER)) AS region
            FROM range(%d) r(i)""";
    private static final String TABLE =
            "CREATE TABLE facts (id NUMBER(12), amount NUMBER(12,2), quantity NUMBER(4), discount NUMBER(4,2),"
                    + " age NUMBER(3), region VARCHAR2(1)) STORAGE (CELL_FLASH_CACHE KEEP)";

    private static final List<String> NUMBERS = List.of("amount", "quantity", "discount", "age");
    private static final String LINE = "0.001 * amount + 2 * quantity - 100 * discount + age";
    private static final String SIDE = "CASE WHEN " + LINE + " > 140 THEN 1 ELSE 0 END";

    /**
     * A model, and how it is scored.
     *
     * @param truth what the model is to learn
     * @param tolerance how far the sum of its scores may be from that of the truth
     */
    private record Case(
            String title, String algorithm, boolean byRegion, String truth, String score, double tolerance) {
        String columns() {
            return String.join(", ", NUMBERS) + (byRegion ? ", region" : "");
        }

        List<String> summed() {
            return Stream.concat(
                            NUMBERS.stream(),
                            Stream.of("DECODE(region, 'A', 1, 0)").filter(term -> byRegion))
                    .toList();
        }
    }

    private static final List<Case> CASES = List.of(
            new Case(
                    "Linear regression, 4 numbers",
                    "linear_regression",
                    false,
                    LINE,
                    "PREDICTION(m USING *)",
                    TOLERANCE),
            new Case(
                    "The same with a category",
                    "linear_regression",
                    true,
                    LINE + " + DECODE(region, 'A', 40, 'B', 20, 0)",
                    "PREDICTION(m USING *)",
                    TOLERANCE),
            new Case("Logistic regression's class", "logistic_regression", false, SIDE, "PREDICTION(m USING *)", 0.02),
            new Case(
                    "Its probability",
                    "logistic_regression",
                    false,
                    SIDE,
                    "PREDICTION_PROBABILITY(m, 1 USING *)",
                    0.02));

    private final FunctionsBenchmark.Options options;
    private final GranaryEngine granary;

    /**
     * Starts and loads a warehouse.
     *
     * @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends
     */
    public MiningBenchmark(FunctionsBenchmark.Options options, Consumer<Runnable> cleanup) throws IOException {
        this.options = options;
        Path file = options.work().resolve("facts.parquet");
        try (DuckDbProcess generator =
                new DuckDbProcess(options.home(), options.work().resolve("rows.duckdb"))) {
            generator.run("COPY (" + ROWS.formatted(options.rows()) + ") TO " + DuckDbProcess.literal(file));
        }
        ServerProcess server =
                BenchServer.start(BenchServer.in(options.home(), options.work()).memory(options.memory()), cleanup);
        server.client().execute(TABLE);
        server.client().load("facts", file);
        granary = new GranaryEngine(server.client());
        granary.run("SELECT SUM(" + LINE + "), MAX(region) FROM facts");
        granary.settle();
    }

    /** Returns the report, or throws if a model's scores are wrong. */
    public String run(Consumer<String> progress) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of(
                "Model",
                "Scoring, ms",
                "SUM(a + b + ...), ms",
                "A SUM for each, ms",
                "Ratio to the quicker",
                "Target",
                "Bytes from the cells"));
        for (Case each : CASES) {
            progress.accept(each.title());
            lines.add(measure(each));
        }
        return Markdown.table(lines) + "\nThe scores added up to what the models were taught, over "
                + Markdown.figure((double) options.rows(), 0, " rows.\n");
    }

    private List<String> measure(Case each) {
        granary.client()
                .execute(
                        "CREATE OR REPLACE MINING MODEL m USING %s (target = truth) AS SELECT %s, %s truth FROM facts WHERE id < %d"
                                .formatted(each.algorithm(), each.columns(), each.truth(), TRAINING_ROWS));
        String scoring = "SELECT SUM(" + each.score() + ") FROM facts";
        Result scored = granary.client().query(scoring);
        double expected = valueOf(granary.client().query("SELECT SUM(" + each.truth() + ") FROM facts"));
        if (!(Math.abs(valueOf(scored) - expected) <= each.tolerance() * expected)) {
            throw new GranaryException(
                    ErrorCode.INTERNAL_ERROR, scoring + " gave " + scored.value() + ", not " + expected);
        }
        List<String> queries = List.of(
                scoring,
                "SELECT SUM(" + String.join(" + ", each.summed()) + ") FROM facts",
                "SELECT SUM(" + String.join("), SUM(", each.summed()) + ") FROM facts");
        long[][] nanos = new long[queries.size()][WARMUPS + options.runs()];
        for (int run = 0; run < nanos[0].length; run++) {
            for (int i = 0; i < queries.size(); i++) {
                nanos[i][run] = granary.run(queries.get(i)).nanos();
            }
        }
        double ours = millis(nanos[0]);
        double plain = millis(nanos[1]);
        double apart = millis(nanos[2]);
        double ratio = ours / Math.min(plain, apart);
        return List.of(
                each.title(),
                Markdown.figure(ours, 0, ""),
                Markdown.figure(plain, 0, ""),
                Markdown.figure(apart, 0, ""),
                Markdown.figure(ratio, 2, "x"),
                TARGET_RATIO + "x, " + Markdown.outcome(ratio <= TARGET_RATIO),
                Long.toString(scored.stats().bytesReturned()));
    }

    private static double millis(long[] nanos) {
        return Quantiles.median().compute(Arrays.copyOfRange(nanos, WARMUPS, nanos.length)) / 1e6;
    }

    private static double valueOf(Result result) {
        return ((Number) Objects.requireNonNull(result.value())).doubleValue();
    }
}
