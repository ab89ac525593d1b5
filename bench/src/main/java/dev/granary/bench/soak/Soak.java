package dev.granary.bench.soak;

import dev.granary.bench.run.Markdown;
import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Every kind of work at once, on a redundant warehouse with a standby, under random faults. */
public final class Soak {
    private static final Duration LONGEST_CALM = Duration.ofSeconds(20);
    private static final int CALMS_IN_A_SHORT_RUN = 40;

    /**
     * Where to run, and for how long.
     *
     * @param pace divides the clients' rests
     */
    public record Options(Path home, Path work, Duration length, long seed, double pace) {
        public Options {
            if (length.toMinutes() < 1 || length.toDays() > 30 || !(pace >= 0.25 && pace <= 1000)) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST, "--minutes must be from 1 to 43200, and --pace from 0.25 to 1000");
            } else if (!Files.exists(Path.of("/proc/self/smaps"))) {
                throw new GranaryException(ErrorCode.NOT_SUPPORTED, "The soak reads /proc, so it needs Linux");
            }
        }
    }

    private final Options options;
    private final Consumer<String> progress;
    private final Consumer<String> details;
    private final SoakReport report = new SoakReport();
    private final Sites sites;
    private final Sales sales;
    private final List<Teller> tellers;
    private final Clients clients;
    private volatile long start = System.nanoTime();

    /**
     * The cleanup takes the steps that end the run; its caller runs them, however the run ends.
     *
     * @param details takes the servers' logs, the failures that had an excuse, and the samples
     */
    public Soak(Options options, Consumer<Runnable> cleanup, Consumer<String> progress, Consumer<String> details) {
        this.options = options;
        this.details = line -> details.accept(stamped(line));
        this.progress = line -> progress.andThen(details).accept(stamped(line));
        sites = new Sites(options.home(), options.work(), this.details);
        cleanup.accept(sites::close);
        sales = new Sales(options.seed());
        tellers = Teller.all(options.seed());
        clients = new Clients(options.seed(), options.pace(), this::find, this.details);
        cleanup.accept(clients::abandon);
    }

    public SoakReport run() {
        report.note("A soak of %s minutes, with seed %d and pace %s."
                .formatted(
                        Markdown.figure(options.length().toSeconds() / 60.0, 1, ""), options.seed(), options.pace()));
        sales.create(sites.client(Sites.COORDINATORS.get(0)));
        Teller.createAccounts(sites.client(Sites.COORDINATORS.get(0)));
        sites.join();
        start = System.nanoTime();
        startClients();
        try {
            inflictFaults();
            clients.finish();
            reconcile();
        } catch (GranaryException failure) {
            find("The run ended early. " + failure.getMessage());
        }
        report.tally(clients.tallies());
        return report;
    }

    private void startClients() {
        clients.start("Loads", Duration.ofSeconds(2), random -> sales.load(sites.primary(random)));
        for (Teller teller : tellers) {
            clients.start("Transfers", Duration.ofSeconds(4), random -> teller.transfer(sites.primary(random)));
        }
        clients.start(
                "Partition operations",
                Duration.ofSeconds(1),
                sales::isMaintenanceDue,
                random -> sales.maintain(sites.primary(random)));
        clients.start("Refreshes", Duration.ofSeconds(6), random -> sales.refresh(sites.primary(random)));
        clients.start(
                "Backups with pruning",
                Duration.ofSeconds(20),
                random -> new JobsClient(sites.primary(random))
                        .run("backup", Map.of("repository", sites.repository(), "keep", 2)));
        clients.start("Queries on the primary", Duration.ofMillis(700), random -> {
            BooleanSupplier current = sites.watchRoles();
            query(sites.primary(random), random, current);
        });
        clients.start(
                "Queries on the standby",
                Duration.ofSeconds(2),
                random -> query(sites.standby(random), random, () -> false));
    }

    private void query(GranaryClient client, Random random, BooleanSupplier current) {
        Teller teller = tellers.get(random.nextInt(tellers.size()));
        switch (random.nextInt(6)) {
            case 0 -> sales.checkTotals(client, current);
            case 1 -> sales.checkJoin(client, random, current);
            case 2 -> sales.checkLines(client, current);
            case 3 -> sales.checkStaleView(client);
            case 4 -> teller.checkAccounts(client, current);
            default -> teller.checkView(client, current);
        }
    }

    private void inflictFaults() {
        Schedule schedule = new Schedule(options.seed());
        Saboteur saboteur = new Saboteur(sites, clients, options.seed());
        Duration calm = Collections.min(List.of(LONGEST_CALM, options.length().dividedBy(CALMS_IN_A_SHORT_RUN)));
        double busy = 0;
        long calmNanos = 0;
        while (true) {
            long began = System.nanoTime();
            double before = cpuSeconds();
            Waiting.pause(calm);
            busy += cpuSeconds() - before;
            calmNanos += System.nanoTime() - began;
            raiseFloors();
            Fault fault = schedule.next(passed());
            // Those have little time, and nothing that early is judged.
            if (!fault.endsOnlyProcess()) {
                sample();
            }
            if (passed() >= 1) {
                break;
            }
            progress.accept(fault.toString());
            saboteur.inflict(fault);
            report.count(fault);
        }
        report.note("Between faults the servers used %s cores."
                .formatted(Markdown.figure(busy / (calmNanos / 1e9), 2, "")));
    }

    /** Otherwise a standby or a view that was empty, or had gone back, would pass for one that lags. */
    private void raiseFloors() {
        List<Runnable> marks = Stream.concat(
                        Stream.of(sales.mark()), tellers.stream().map(Teller::mark))
                .toList();
        sites.awaitStandby();
        marks.forEach(Runnable::run);
    }

    private double cpuSeconds() {
        return Sites.ALL.stream()
                .flatMap(name ->
                        ProcessHandle.of(sites.process(name).pid())
                                .flatMap(process -> process.info().totalCpuDuration())
                                .stream())
                .mapToDouble(time -> time.toMillis() / 1e3)
                .sum();
    }

    private void sample() {
        for (String name : Sites.ALL) {
            long pid = sites.process(name).pid();
            try {
                add(new Sample(name, passed(), pid, Sampler.ofProcess(pid, sites.folder(name))));
            } catch (IOException failure) {
                throw new GranaryException(
                        ErrorCode.UNAVAILABLE, "Cannot measure %s: %s".formatted(name, failure.getMessage()), failure);
            }
        }
        add(new Sample("repository", passed(), 0, Sampler.ofFolder(sites.repository())));
    }

    private void add(Sample sample) {
        report.add(sample);
        details.accept(sample.toString());
    }

    /** The restore replays the archive from the last of the backups that were taken under load. */
    private void reconcile() {
        GranaryClient primary = sites.client(Sites.COORDINATORS.get(0));
        sales.refresh(primary);
        Sites.COORDINATORS.forEach(name -> audit("the primary, through " + name, sites.client(name)));
        sites.awaitCopies();
        audit("the standby", sites.client(Sites.WEST));
        Map<String, Path> repository = Map.of("repository", sites.repository());
        new JobsClient(primary).run("verify", repository);
        try (ServerProcess restored = sites.startAnother("restored");
                GranaryClient client = restored.client()) {
            new JobsClient(client).run("restore", repository);
            audit("the restored backup", client);
        }
    }

    private void audit(String where, GranaryClient client) {
        try {
            sales.checkTotals(client, () -> true);
            sales.checkJoin(client, new Random(options.seed()), () -> true);
            sales.checkFreshView(client);
            for (Teller teller : tellers) {
                teller.checkAccounts(client, () -> true);
                teller.checkView(client, () -> true);
            }
            report.note("The totals reconcile on " + where + ".");
        } catch (GranaryException failure) {
            find("The totals do not reconcile on %s. %s".formatted(where, failure.getMessage()));
        }
    }

    private void find(String finding) {
        progress.accept(finding);
        report.find(stamped(finding));
    }

    private double passed() {
        return (double) (System.nanoTime() - start) / options.length().toNanos();
    }

    private String stamped(String line) {
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        return String.format(Locale.ROOT, "%d:%02d %s", time.toMinutes(), time.toSecondsPart(), line);
    }
}
