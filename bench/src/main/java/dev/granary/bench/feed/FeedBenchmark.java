package dev.granary.bench.feed;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.ServerLibraries;
import dev.granary.bench.run.Markdown;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Times a feed that appends JSON from a Kafka broker: how fast it works off a backlog, and how soon a steady stream is visible. */
public final class FeedBenchmark {
    private static final long TARGET_RATE = 100_000;
    private static final long TARGET_MILLIS = 2000;
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration STALL = Duration.ofMinutes(2);

    /** The backlog is a number of records, and the stream has a rate a second. */
    public record Options(Path home, Path work, String broker, long backlog, long rate, int seconds) {
        public Options {
            if (!broker.matches("[\\w.,:\\[\\]-]+:[0-9]+")) {
                throw new GranaryException(ErrorCode.INVALID_REQUEST, "--broker must be HOST:PORT");
            } else if (backlog < 1 || backlog > 1_000_000_000 || rate < 1 || rate > 10_000_000 || seconds < 1) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "--rows must be from 1 to 1000000000, --rate from 1 to 10000000, and --seconds at least 1");
            }
        }
    }

    private final Options options;
    private final String topic = "granary-bench-" + UUID.randomUUID();
    private final GranaryClient admin;
    private final Process producer;
    private final BufferedReader replies;

    /** The cleanup takes the steps that end the run; its caller runs them, however the run ends. */
    public FeedBenchmark(Options options, Consumer<Runnable> cleanup) throws IOException {
        this.options = options;
        Path brokers = Files.createDirectories(options.work().resolve("brokers"));
        Files.writeString(brokers.resolve("bench.properties"), "bootstrap.servers=" + options.broker());
        ServerProcess server = BenchServer.start(
                BenchServer.in(options.home(), options.work())
                        .setting(
                                "granary.kafka.brokers",
                                brokers.toAbsolutePath().toString()),
                cleanup);
        admin = server.client();
        producer = new ProcessBuilder(
                        Folders.java().toString(),
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
                        "-Dslf4j.internal.verbosity=ERROR",
                        "-cp",
                        ServerLibraries.classPath(options.home()),
                        "dev.granary.bench.feed.ProduceMain",
                        options.broker(),
                        topic)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        cleanup.accept(producer::destroyForcibly);
        replies = producer.inputReader(StandardCharsets.UTF_8);
    }

    /** Returns the report, or throws if a record was lost, doubled or changed. */
    public String run() throws IOException {
        admin.execute("""
                CREATE TABLE sales (id NUMBER(12), sold_at DATE, customer_id NUMBER(8), product VARCHAR2(30),
                    quantity NUMBER(4), amount NUMBER(10,2));
                CREATE TOPIC sales AS '%s' ON BROKER bench""".formatted(topic));
        send(options.backlog(), 0);
        reply();
        long start = System.nanoTime();
        admin.execute("CREATE FEED sales FROM TOPIC sales APPEND INTO sales");
        watch(options.backlog(), (rows, millis) -> {});
        double rate = (double) options.backlog() / ((double) (System.nanoTime() - start) / 1e9);

        long streamed = options.rate() * options.seconds();
        long begun = send(streamed, options.rate());
        List<Long> ages = new ArrayList<>();
        // The age of the first record that a query misses, from when it was due to be sent.
        watch(
                options.backlog() + streamed,
                (rows, millis) -> ages.add(millis - begun - (rows - options.backlog()) * 1000 / options.rate()));
        reply();
        check(options.backlog() + streamed);
        admin.execute("DROP FEED sales");
        producer.getOutputStream().close();
        producer.onExit().join();

        long worst = Collections.max(ages);
        String stream = "Visible after, at " + Markdown.figure((double) options.rate(), 0, " rows/s, ");
        return Markdown.table(List.of(
                        List.of("Appending JSON", "Measured", "Target", ""),
                        List.of(
                                "Backlog of " + Markdown.figure((double) options.backlog(), 0, " rows"),
                                Markdown.figure(rate, 0, " rows/s"),
                                Markdown.figure((double) TARGET_RATE, 0, " rows/s"),
                                Markdown.outcome(rate >= TARGET_RATE)),
                        List.of(
                                stream + "median",
                                Markdown.figure(Quantiles.median().compute(ages), 0, " ms"),
                                "",
                                ""),
                        List.of(
                                stream + "longest",
                                Markdown.figure((double) worst, 0, " ms"),
                                Markdown.figure((double) TARGET_MILLIS, 0, " ms"),
                                Markdown.outcome(worst <= TARGET_MILLIS))))
                + "\nEvery record arrived once.\n";
    }

    /** Until the table has some rows, tells what the query before each one saw, and the time at which that one ended. */
    private void watch(long all, BiConsumer<Long, Long> seen) {
        long rows = count();
        long grew = System.nanoTime();
        do {
            LockSupport.parkNanos(POLL.toNanos());
            long next = count();
            seen.accept(rows, System.currentTimeMillis());
            grew = next > rows ? System.nanoTime() : grew;
            rows = next;
            if (System.nanoTime() - grew > STALL.toNanos()) {
                throw new GranaryException(
                        ErrorCode.UNAVAILABLE,
                        "The feed stalled: "
                                + admin.query("SELECT state, records_rejected, last_error FROM user_feeds")
                                        .rows());
            }
        } while (rows < all);
    }

    private long count() {
        return ((BigDecimal) Objects.requireNonNull(
                        admin.query("SELECT COUNT(*) FROM sales").value()))
                .longValueExact();
    }

    private void check(long all) {
        Object wrong = admin.query("""
                SELECT ABS(COUNT(*) - %1$d) + ABS(COUNT(DISTINCT id) - %1$d) + ABS(MAX(id) + 1 - %1$d) + COUNT(*)
                    - COUNT(CASE WHEN amount = MOD(id, 1000) + 0.25 AND quantity = 1 + MOD(id, 9)
                        AND product = 'product ' || MOD(id, 977) AND customer_id = MOD(id * 7919, 100000)
                        AND EXTRACT(DAY FROM sold_at) = 10 + MOD(id, 20) THEN 1 END)
                FROM sales""".formatted(all)).value();
        if (!(wrong instanceof BigDecimal count && count.signum() == 0)) {
            throw new GranaryException(ErrorCode.INTERNAL_ERROR, "The table differs from the topic, by " + wrong);
        }
    }

    /** Returns the time at which the producer began. */
    private long send(long records, long rate) throws IOException {
        producer.getOutputStream().write((records + " " + rate + "\n").getBytes(StandardCharsets.UTF_8));
        producer.getOutputStream().flush();
        return Long.parseLong(reply());
    }

    private String reply() throws IOException {
        String line = replies.readLine();
        if (line == null) {
            throw new GranaryException(ErrorCode.BROKER_FAILED, "Cannot write to the broker at " + options.broker());
        }
        return line;
    }
}
