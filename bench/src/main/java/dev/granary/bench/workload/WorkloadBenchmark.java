package dev.granary.bench.workload;

import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.run.Markdown;
import dev.granary.bench.soak.Sampler;
import dev.granary.client.GranaryClient;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Many users at once: under the default plan, and then under that of {@code examples/workload}. */
public final class WorkloadBenchmark {

    private static final int CLIENTS = 200;
    private static final Map<String, Integer> SHARES = Map.of("analyst", 70, "reporter", 20, "batch", 10);
    private static final Map<String, Integer> CLIENTS_OF = Map.of("analyst", 8, "reporter", 45, "batch", 8);

    /** The example's places for background statements, active and queued. */
    private static final int BACKGROUND_PLACES = 25;

    /**
     * Where to run, and for how long.
     *
     * @param crowd how long the 200 clients run
     * @param phase how long each of the other measurements takes
     */
    public record Options(Path home, Path work, int millions, MemoryBudget memory, Duration crowd, Duration phase) {
        public Options {
            if (millions < 1 || millions > 100 || crowd.toSeconds() < 6 || phase.toSeconds() < 1) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "--millions must be from 1 to 100, --minutes at least 0.1, and --seconds at least 1");
            }
        }
    }

    private final Options options;
    private final Sales sales;
    private final ServerProcess server;
    private final GranaryClient admin;
    private final String password = UUID.randomUUID().toString();
    private final List<List<String>> report =
            new ArrayList<>(List.of(List.of("Measure", "Result", "Target", "Outcome")));

    /** The cleanup takes the steps that end the run; its caller runs them, however the run ends. */
    public WorkloadBenchmark(Options options, Consumer<Runnable> cleanup) {
        this.options = options;
        server =
                BenchServer.start(BenchServer.in(options.home(), options.work()).memory(options.memory()), cleanup);
        sales = new Sales(options.millions());
        admin = server.client();
    }

    /** Returns the report, or throws at a wrong answer or a failed query. */
    public String run() throws IOException {
        sales.create(admin);
        sales.heavy().run(admin);
        sales.heavy().run(admin);
        new GranaryEngine(admin).settle();
        throughput(2, options.phase());
        crowd();
        dashboard();
        for (String user : SHARES.keySet()) {
            admin.execute(
                    "CREATE USER %1$s IDENTIFIED BY \"%2$s\"; GRANT CREATE SESSION TO %1$s".formatted(user, password));
            try (GranaryClient client = connect(user)) {
                sales.dashboard(0).run(client);
            }
        }
        admin.execute(Files.readString(options.home().resolve("examples/workload/plan.sql")));
        shares("All busy", List.of("analyst", "reporter", "batch"));
        shares("Analysts idle", List.of("reporter", "batch"));
        refusal();
        return Markdown.table(report);
    }

    private void crowd() {
        Crowd crowd = new Crowd(CLIENTS, server::client, sales::mixed);
        double[] resident = new double[(int) options.crowd().toSeconds()];
        double[] outsideHeap = new double[resident.length];
        for (int second = 0; second < resident.length; second++) {
            pause(Duration.ofSeconds(1));
            resident[second] = BenchServer.memory(server, "VmRSS");
            outsideHeap[second] = megabytesOutsideHeap();
        }
        double crowded = crowd.finish();
        // These come second, so that they have the warmer server.
        double best = crowded;
        for (int clients : List.of(1, 2, 4, 16)) {
            double rate = throughput(clients, options.phase().dividedBy(2));
            note("Queries a second, clients: " + clients, Markdown.figure(rate, 1, ""));
            best = Math.max(best, rate);
        }
        note("Queries a second, clients: " + CLIENTS, Markdown.figure(crowded, 1, ""));
        note("Answers checked with " + CLIENTS + " clients", Markdown.figure((double) crowd.answered(), 0, ""));
        judge(
                "Of the best throughput",
                Markdown.figure(100 * crowded / best, 0, "%"),
                "80% or more",
                crowded >= 0.8 * best);
        double peak = Arrays.stream(resident).max().orElseThrow();
        double budget = (double) (options.memory().bytes() >> 20);
        judgeThirds("Resident memory, middle and last third", resident);
        judgeThirds("The same outside the Java heap", outsideHeap);
        judge(
                "Resident memory, peak",
                Markdown.figure(peak, 0, " MiB"),
                Markdown.figure(budget, 0, " MiB or less"),
                peak <= budget);
    }

    private void judgeThirds(String measure, double[] sizes) {
        int third = sizes.length / 3;
        double middle = Arrays.stream(sizes, third, 2 * third).average().orElseThrow();
        double last = Arrays.stream(sizes, 2 * third, sizes.length).average().orElseThrow();
        String result = Markdown.figure(middle, 0, ", ") + Markdown.figure(last, 0, " MiB");
        judge(measure, result, "within 10%", last <= 1.1 * middle);
    }

    /** NaN where there is no /proc. */
    private double megabytesOutsideHeap() {
        try {
            return Sampler.mebibytesOutsideHeap(server.pid());
        } catch (IOException absent) {
            return Double.NaN;
        }
    }

    private double throughput(int clients, Duration time) {
        Crowd crowd = new Crowd(clients, server::client, sales::mixed);
        pause(time);
        return crowd.finish();
    }

    private void dashboard() {
        double idle = dashboardMillis();
        Crowd heavy = new Crowd(2, server::client, run -> sales.heavy());
        double busy = dashboardMillis();
        double rate = heavy.finish();
        note("Dashboard's 95th percentile, idle", Markdown.figure(idle, 1, " ms"));
        note(
                "The same beside two heavy queries of " + Markdown.figure(2 / rate, 1, " s"),
                Markdown.figure(busy, 1, " ms"));
        judge("Their ratio", Markdown.figure(busy / idle, 2, ""), "3 or less", busy <= 3 * idle);
    }

    private double dashboardMillis() {
        List<Long> nanos = new ArrayList<>();
        for (long start = System.nanoTime();
                System.nanoTime() - start < options.phase().toNanos();
                pause(Duration.ofMillis(20))) {
            long sent = System.nanoTime();
            sales.dashboard(nanos.size()).run(admin);
            nanos.add(System.nanoTime() - sent);
        }
        Collections.sort(nanos);
        return nanos.get(nanos.size() * 95 / 100) / 1e6;
    }

    /** All run the same queries, so a group's part of the answers is its part of the CPU, by a count that is not the server's. */
    private void shares(String title, List<String> users) {
        List<Crowd> crowds = users.stream()
                .map(user ->
                        new Crowd(Objects.requireNonNull(CLIENTS_OF.get(user)), () -> connect(user), sales::report))
                .toList();
        pause(Duration.ofSeconds(1));
        long[] before = crowds.stream().mapToLong(Crowd::answered).toArray();
        pause(options.phase());
        long[] answers = IntStream.range(0, users.size())
                .mapToLong(i -> crowds.get(i).answered() - before[i])
                .toArray();
        crowds.forEach(Crowd::stop);
        crowds.forEach(Crowd::finish);
        double all = (double) LongStream.of(answers).sum();
        int[] shares = users.stream()
                .mapToInt(user -> Objects.requireNonNull(SHARES.get(user)))
                .toArray();
        note(
                title + ": reports a second",
                Markdown.figure(all / (double) options.phase().toSeconds(), 1, ""));
        for (int i = 0; i < users.size(); i++) {
            double due = 100.0 * shares[i] / IntStream.of(shares).sum();
            double got = 100 * answers[i] / all;
            judge(
                    title + ": " + users.get(i) + "'s share",
                    Markdown.figure(got, 1, "%"),
                    Markdown.figure(due, 0, "%, within 10 points"),
                    Math.abs(got - due) <= 10);
        }
    }

    private void refusal() {
        try (GranaryClient batch = connect("batch")) {
            List<CompletableFuture<GranaryException>> runaways = IntStream.range(0, BACKGROUND_PLACES)
                    .mapToObj(
                            i -> CompletableFuture.supplyAsync(() -> failure(batch, Sales.RUNAWAY), Crowd::onOwnThread))
                    .toList();
            while (background("active_sessions + queue_length") < BACKGROUND_PLACES
                    && runaways.stream().noneMatch(CompletableFuture::isDone)) {
                pause(Duration.ofMillis(50));
            }
            pause(Duration.ofSeconds(1));
            long slowest = 0;
            for (int run = 0; run < 20; run++) {
                long sent = System.nanoTime();
                GranaryException refusal = failure(
                        batch.withTimeout(Duration.ofSeconds(10)),
                        sales.dashboard(0).sql());
                slowest = Math.max(slowest, System.nanoTime() - sent);
                if (refusal.code() != ErrorCode.QUEUE_FULL
                        || !refusal.getMessage().contains("try again in")) {
                    throw refusal;
                }
            }
            judge(
                    "Slowest of 20 refusals by a full queue",
                    Markdown.figure(slowest / 1e6, 1, " ms"),
                    "100 ms or less",
                    slowest <= 100e6);
            cancel(runaways);
        }
    }

    private void cancel(List<CompletableFuture<GranaryException>> runaways) {
        String script = admin
                .query("SELECT sid || ',' || serial# FROM gv$session WHERE username = 'BATCH' ORDER BY event")
                .rows()
                .stream()
                .map(row -> "ALTER SYSTEM CANCEL SQL '" + row.get(0) + "'")
                .collect(Collectors.joining(";"));
        long sent = System.nanoTime();
        admin.execute(script);
        runaways.forEach(CompletableFuture::join);
        long idle;
        long used;
        do {
            used = background("consumed_cpu_time");
            idle = System.nanoTime();
            pause(Duration.ofMillis(100));
        } while (background("consumed_cpu_time") != used);
        judge(
                "From CANCEL SQL of those %d until the cell is idle".formatted(runaways.size()),
                Markdown.figure((idle - sent) / 1e6, 0, " ms"),
                "1,000 ms or less",
                idle - sent <= 1e9);
    }

    private long background(String figure) {
        return ((BigDecimal) Objects.requireNonNull(
                        admin.query("SELECT " + figure + " FROM v$rsrc_consumer_group WHERE name = 'BACKGROUND'")
                                .value()))
                .longValue();
    }

    private static GranaryException failure(GranaryClient client, String sql) {
        try {
            client.execute(sql);
            return new GranaryException(ErrorCode.INTERNAL_ERROR, "This should have failed: " + sql);
        } catch (GranaryException expected) {
            return expected;
        }
    }

    private GranaryClient connect(String user) {
        return new GranaryClient(server.url(), user, password);
    }

    /** NaN where there is no /proc. */
    private void note(String measure, String result) {
        report.add(List.of(measure, result, "", ""));
    }

    private void judge(String measure, String result, String target, boolean met) {
        report.add(List.of(measure, result, target, Markdown.outcome(met)));
    }

    private static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new GranaryException(ErrorCode.CANCELLED, "The benchmark was interrupted", interrupted);
        }
    }
}
