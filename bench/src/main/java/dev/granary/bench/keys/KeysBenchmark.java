package dev.granary.bench.keys;

import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.client.Stats;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Times look-ups with and without an index, and inserts with and without a primary key, on keys in no order. */
public final class KeysBenchmark {
    private static final int BLOCK = 1000;
    private static final int RUNS = 201;

    /** Both are prime, so that multiplying by one modulo the other shuffles the keys. */
    private static final long SHUFFLE = 982_451_653;

    private static final long MODULUS = 2_147_483_647;

    /**
     * Where to run, and the size of the table.
     *
     * @param thousands how many thousand rows each of the segments has
     */
    public record Options(Path home, Path work, int segments, int thousands) {
        public Options {
            if (segments < 1 || segments > 1000 || thousands < 1 || thousands > BLOCK) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST, "--segments and --thousands must be from 1 to 1000");
            }
        }
    }

    private final Options options;
    private final Consumer<Runnable> cleanup;
    private final StringBuilder report = new StringBuilder();
    private final long rows;

    /** The cleanup takes the steps that end the run; its caller runs them, however the run ends. */
    public KeysBenchmark(Options options, Consumer<Runnable> cleanup) {
        this.options = options;
        this.cleanup = cleanup;
        this.rows = (long) options.segments() * options.thousands() * BLOCK;
    }

    /** Returns the report, or throws at a wrong answer. */
    public String run() {
        ServerProcess server = BenchServer.start(BenchServer.in(options.home(), options.work()), cleanup);
        GranaryClient session = server.client().openSession();
        fill(session);
        report.append(String.format(Locale.ROOT, "%d rows in %d segments%n", rows, options.segments()));
        report.append(line("CREATE INDEX", nanos(() -> session.execute("CREATE INDEX facts_id ON facts (id) LOCAL"))));
        report.append(line("ADD PRIMARY KEY", nanos(() -> session.execute("ALTER TABLE facts ADD PRIMARY KEY (id)"))));
        for (String cache : List.of("FALSE", "TRUE")) {
            session.execute("ALTER SESSION SET cell_flash_cache = " + cache + " index_lookups = FALSE");
            lookUp(session, 0);
            new GranaryEngine(session).settle();
            long without = median(run -> lookUp(session, run));
            session.execute("ALTER SESSION SET index_lookups = TRUE");
            compare(
                    "Look-up, flash cache " + (cache.equals("TRUE") ? "on" : "off") + ", index",
                    without,
                    median(run -> lookUp(session, run)));
        }
        Stats stats = session.query("SELECT n FROM facts WHERE id = " + idOf(rows / 2))
                .stats();
        report.append(String.format(
                Locale.ROOT,
                "A look-up by the index skips %.1f%% of the table's bytes%n",
                100.0 * stats.bytesSkipped() / stats.bytesEligible()));
        long checked = median(run -> insert(session, rows + run));
        session.execute("ALTER TABLE facts DROP PRIMARY KEY");
        compare("One row and COMMIT, primary key", median(run -> insert(session, rows + RUNS + run)), checked);
        return report.toString();
    }

    private void fill(GranaryClient session) {
        session.execute(IntStream.range(0, BLOCK)
                .mapToObj(n -> "(" + n + ")")
                .collect(
                        Collectors.joining(", ", "CREATE TABLE digits (n NUMBER(4)); INSERT INTO digits VALUES ", "")));
        session.execute(IntStream.range(0, options.segments())
                .mapToObj(part -> "PARTITION VALUES (" + part + ")")
                .collect(Collectors.joining(
                        ", ",
                        "CREATE TABLE facts (part NUMBER(4), id NUMBER(12), n NUMBER(12)) PARTITION BY LIST (part) (",
                        ")")));
        for (int part = 0; part < options.segments(); part++) {
            session.execute(
                    """
                    INSERT INTO facts SELECT %d, MOD(n * %d, %d), n FROM (
                        SELECT (a.n * %d + b.n) * %d + %d n FROM digits a, digits b WHERE a.n < %d);
                    COMMIT""".formatted(part, SHUFFLE, MODULUS, BLOCK, options.segments(), part, options.thousands()));
        }
    }

    private long lookUp(GranaryClient session, long run) {
        long n = run * SHUFFLE % rows;
        return nanos(() -> {
            Result found = session.query("SELECT n FROM facts WHERE id = " + idOf(n));
            if (!found.rows().equals(List.of(List.of(BigDecimal.valueOf(n))))) {
                throw new GranaryException(ErrorCode.INTERNAL_ERROR, "A look-up of row " + n + " gave " + found.rows());
            }
        });
    }

    private static long insert(GranaryClient session, long n) {
        return nanos(() -> session.execute("INSERT INTO facts VALUES (0, " + idOf(n) + ", " + n + "); COMMIT"));
    }

    private static long idOf(long n) {
        return n * SHUFFLE % MODULUS;
    }

    private void compare(String what, long without, long with) {
        report.append(String.format(
                Locale.ROOT,
                "%-36s %9.1f ms with, %9.1f ms without, ratio %.2f%n",
                what,
                with / 1e6,
                without / 1e6,
                (double) with / without));
    }

    private static String line(String what, long nanos) {
        return String.format(Locale.ROOT, "%-36s %9.1f ms%n", what, nanos / 1e6);
    }

    private static long median(LongUnaryOperator timed) {
        long[] nanos = LongStream.range(0, RUNS).map(timed).toArray();
        // The first half warms the server up.
        return LongStream.of(nanos).skip(RUNS / 2).sorted().toArray()[RUNS / 4];
    }

    private static long nanos(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return System.nanoTime() - start;
    }
}
