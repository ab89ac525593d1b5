package dev.granary.bench.all;

import static dev.granary.bench.engine.DuckDbProcess.literal;

import dev.granary.bench.all.Case.Time;
import dev.granary.bench.all.Case.Times;
import dev.granary.bench.answer.Answer;
import dev.granary.bench.answer.Expectation;
import dev.granary.bench.answer.Match;
import dev.granary.bench.answer.Ordering;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.flight.Fetcher;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Both engines as the cases see them for one input. A table is made when SQL first names it. */
final class Rig {
    private static final String DELETED = "MOD(customer, 100) = MOD({seed}, 100)";

    /** Something to time. */
    interface Job {
        void run() throws IOException;
    }

    final Engines engines;
    private final AllOptions options;
    private final Size size;
    private final Set<Table> made = EnumSet.noneOf(Table.class);
    private final Set<String> done = new HashSet<>();
    private @Nullable Fetcher fetcher;

    Rig(AllOptions options, Engines engines, Size size) {
        this.options = options;
        this.engines = engines;
        this.size = size;
    }

    long rows() {
        return options.rows(size);
    }

    /** Fills in the marks that {@link Table} describes, and makes the tables that the text names. */
    String sql(String text) {
        for (Table table : Table.values()) {
            if (text.contains(table.sqlName()) && made.add(table)) {
                make(table);
            }
        }
        return filled(text);
    }

    private String filled(String text) {
        return text.replace("#", "_" + size)
                .replace("{n}", String.valueOf(rows()))
                .replace("{seed}", String.valueOf(Math.floorMod(options.seed(), 1L << 31)));
    }

    /** True the first time for each step, which is for setting up. */
    boolean isFirst(String step) {
        return done.add(step);
    }

    /** A table's generated rows, as {@code parquet} or {@code csv}. */
    Path file(Table table, String format) {
        Path file = options.work().resolve(filled(table.source().sqlName()) + "." + format);
        if (!Files.exists(file)) {
            engines.duckDb().run("COPY (" + filled(table.source().rows) + ") TO " + literal(file));
        }
        return file;
    }

    Path scratch(String name) {
        return engines.folder().resolve(name);
    }

    Answer granary(String text) {
        return Answer.of(engines.client().query(sql(text)));
    }

    Answer duckDb(String text) {
        return engines.duckDb().run(sql(text)).answer();
    }

    /** Times a statement on each engine, and compares their rows if it is a query. */
    Times race(String oracle, String duckDb) throws IOException {
        String ours = sql(oracle);
        String theirs = sql(duckDb);
        List<Answer> answers = new ArrayList<>();
        Time granary = timeGranary(() -> answers.add(Answer.of(engines.client().query(ours))));
        Duration before = cpu(engines.duckDb().handle());
        Engine.Timed peer = engines.duckDb().run(theirs);
        Times times = new Times(granary, time(peer.nanos(), engines.duckDb().handle(), before));
        requireSame(peer.answer(), answers.get(0), Ordering.of(ours));
        return times;
    }

    Time timeGranary(Job job) throws IOException {
        return time(ProcessHandle.of(engines.server().pid()).orElseThrow(), job);
    }

    static Time time(ProcessHandle process, Job job) throws IOException {
        Duration before = cpu(process);
        long start = System.nanoTime();
        job.run();
        return time(System.nanoTime() - start, process, before);
    }

    private static Time time(long nanos, ProcessHandle process, Duration before) {
        return new Time(nanos / 1e6, (double) cpu(process).minus(before).toMillis());
    }

    private static Duration cpu(ProcessHandle process) {
        return process.info().totalCpuDuration().orElse(Duration.ZERO);
    }

    /** Requires the engines to agree on a query. */
    void check(String query) {
        requireSame(duckDb(query), granary(query), Ordering.of(query));
    }

    static void requireSame(Answer expected, Answer actual, Ordering ordering) {
        new Expectation(expected.rows(), ordering, Match.EXACT)
                .differenceFrom(actual)
                .ifPresent(difference -> {
                    throw wrong(difference);
                });
    }

    static GranaryException wrong(String difference) {
        return new GranaryException(ErrorCode.INTERNAL_ERROR, "Wrong answer: " + difference);
    }

    void settle() {
        new GranaryEngine(engines.client()).settle();
    }

    /** Runs {@code granary COMMAND --url URL ARGUMENTS}, with its output going to a file. */
    void commandLine(Path output, String command, String... arguments) throws IOException {
        List<String> words = new ArrayList<>(List.of(
                options.home().resolve("granary").toString(),
                command,
                "--url",
                engines.server().url().toString()));
        words.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(words)
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().remove("GRANARY_TOKEN");
        builder.environment()
                .put(ServerProcess.PASSWORD_VARIABLE, engines.server().password());
        if (builder.start().onExit().join().exitValue() != 0) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "granary " + command + " failed");
        }
    }

    /** Its DuckDB has a copy of the facts, since only one process can have a database open. */
    Fetcher fetcher() throws IOException {
        if (fetcher == null) {
            Path database = scratch("fetch-" + size + ".duckdb");
            if (!Files.exists(database)) {
                engines.duckDb().run("ATTACH " + literal(database) + " AS copy");
                duckDb("CREATE TABLE copy.facts# AS FROM facts#; DETACH copy");
            }
            fetcher = engines.startFetcher(database);
        }
        return fetcher;
    }

    /** Ends the process that holds a connection to the server, as a restart requires. */
    void disconnect() {
        if (fetcher != null) {
            fetcher.close();
            fetcher = null;
        }
    }

    private void make(Table table) {
        String name = filled(table.sqlName());
        Path file = file(table, "parquet");
        String source = "SELECT * FROM read_parquet(" + literal(file) + ")";
        engines.duckDb()
                .run("CREATE TABLE %1$s AS %2$s; CREATE VIEW %1$s_file AS %2$s%3$s"
                        .formatted(name, source, table == Table.THINNED ? " WHERE NOT " + filled(DELETED) : ""));
        granary("CREATE TABLE %s (%s) %s".formatted(name, table.columns, table.partitions));
        engines.client().load(name, file);
        cache(table);
        if (table == Table.THINNED) {
            granary("DELETE FROM thinned# WHERE " + DELETED);
            duckDb("DELETE FROM thinned# WHERE " + DELETED);
        } else if (table == Table.EXCHANGED) {
            granary("""
                    CREATE TABLE arrived# FOR EXCHANGE WITH TABLE exchanged#;
                    INSERT INTO arrived# SELECT * FROM exchanged# PARTITION (q5) WHERE code <> 'A';
                    ALTER TABLE exchanged# EXCHANGE PARTITION q5 WITH TABLE arrived#""");
            duckDb("DELETE FROM exchanged# WHERE code = 'A' AND sold BETWEEN DATE '2022-01-01' AND DATE '2022-03-31'");
        }
        duckDb("CHECKPOINT");
        cache(table);
    }

    private void cache(Table table) {
        granary("SELECT MAX(%s) FROM %s".formatted(table.columns.split(" ", 2)[0] + " + 1", table.sqlName()));
        settle();
    }
}
