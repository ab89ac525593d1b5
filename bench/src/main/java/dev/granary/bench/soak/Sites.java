package dev.granary.bench.soak;

import dev.granary.client.App;
import dev.granary.client.GranaryClient;
import dev.granary.client.GuardClient;
import dev.granary.client.LocalGrid;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.client.StorageClient;
import dev.granary.model.guard.GuardCommand;
import dev.granary.model.guard.GuardStatus;
import dev.granary.model.guard.Protection;
import dev.granary.model.guard.Role;
import dev.granary.model.placement.LoopbackPorts;
import dev.granary.model.placement.Redundancy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The two warehouses of a soak. East is separate processes, and the primary except during a change of roles. West is an
 * all-in-one server, so that both ways of running are watched.
 */
final class Sites implements AutoCloseable {
    static final String CATALOG = "catalog";
    static final String BACKUP = "backup";
    static final String WEST = "standby";
    static final List<String> CELLS = List.of("cell-1", "cell-2", "cell-3");
    static final List<String> COORDINATORS = List.of("coordinator", "coordinator-2");
    static final List<String> ALL = Stream.of(List.of(CATALOG), CELLS, COORDINATORS, List.of(BACKUP, WEST))
            .flatMap(List::stream)
            .toList();

    static final Duration LEASE = Duration.ofSeconds(20);

    /** What is kept for a time is kept briefly, so that its size can level off within a run. */
    private static final Map<String, String> SETTINGS = Map.of(
            "granary.catalog.retention", "30s",
            "granary.catalog.hold-limit", "2m",
            "granary.audit.retention", "2m",
            "granary.catalog.lease-time", LEASE.toSeconds() + "s",
            "granary.catalog.repair-delay", "10s",
            "granary.cell.flash-cache-size", "256M");

    private final Path home;
    private final Path work;
    private final Consumer<String> log;
    private final String password = UUID.randomUUID().toString();
    private final String guardSecret = UUID.randomUUID().toString();
    private final String backupAddress = freeAddress();
    private final LocalGrid grid;
    private final GranaryClient client;
    private final AtomicLong roleChanges = new AtomicLong();
    private volatile boolean eastLeads = true;

    Sites(Path home, Path work, Consumer<String> log) {
        this.home = home;
        this.work = work;
        this.log = log;
        grid = new LocalGrid(work, CELLS.size(), COORDINATORS.size(), this::options);
        client = grid.client().withTimeout(Duration.ofMinutes(1));
    }

    private ServerOptions options(App app, Path data) {
        String name = data.getFileName().toString();
        ServerOptions options = new ServerOptions(home, app, data)
                .memory(MemoryBudget.parse(app == App.SERVER ? "2g" : "1g"))
                .port(LoopbackPorts.reserve())
                .password(password)
                .backupLocations(work.toString())
                .setting("granary.backup.address", backupAddress)
                .setting("granary.backup.archive-to", repository().toString())
                .setting("granary.guard.address", freeAddress())
                .environment("GRANARY_GUARD_SECRET", guardSecret)
                .log(line -> log.accept(name + ": " + line));
        SETTINGS.forEach(options::setting);
        return options;
    }

    /** Starts the other processes, and makes west the standby. */
    void join() {
        // Until it has joined, west is a database of its own, which must not claim the repository.
        grid.add(BACKUP, App.BACKUP);
        grid.start(BACKUP);
        Waiting.until(
                "the first backup is taken", () -> Files.exists(repository().resolve("repository.json")));
        grid.add(WEST, App.SERVER).cells(CELLS.size());
        grid.start(WEST);
        guard(false).join("west", "east", client, Duration.ZERO);
        awaitSound();
    }

    /** An empty all-in-one server that is no part of either site. */
    ServerProcess startAnother(String name) {
        return options(App.SERVER, folder(name))
                .setting("granary.backup.archive-to", "")
                .start();
    }

    ServerProcess process(String name) {
        return grid.process(name);
    }

    void start(String name) {
        grid.start(name);
    }

    Path folder(String name) {
        return work.resolve(name);
    }

    Path repository() {
        return folder("repository");
    }

    GranaryClient client(String name) {
        return client.at(process(name).url());
    }

    GranaryClient primary(Random random) {
        return site(eastLeads, random);
    }

    GranaryClient standby(Random random) {
        return site(!eastLeads, random);
    }

    private GranaryClient site(boolean east, Random random) {
        return client(east ? COORDINATORS.get(random.nextInt(COORDINATORS.size())) : WEST);
    }

    private GuardClient guard(boolean east) {
        return new GuardClient(client(east ? COORDINATORS.get(0) : WEST));
    }

    StorageClient storage() {
        return new StorageClient(client(COORDINATORS.get(0)));
    }

    /** Returns a test of whether the primary has been the one that {@link #primary} gives ever since this call. */
    BooleanSupplier watchRoles() {
        long before = roleChanges.get();
        return () -> before % 2 == 0 && roleChanges.get() == before;
    }

    void switchOver() {
        awaitInSync();
        changeRoles(() -> Waiting.until("the standby takes over", () -> {
            if (guard(eastLeads).status().role() == Role.PRIMARY) {
                guard(eastLeads).run(new GuardCommand.Switchover());
            }
            return guard(!eastLeads).status().role() == Role.PRIMARY;
        }));
    }

    /**
     * Has west take over while east's catalog is lost, and go on alone for a while. Only MaximumProtection promises that
     * a failover by hand loses nothing.
     */
    void failOver(Consumer<Runnable> whileCatalogIsLost, Runnable alone) {
        protect(Protection.MAXIMUM_PROTECTION, false);
        awaitInSync();
        whileCatalogIsLost.accept(() -> {
            changeRoles(() -> guard(false).run(new GuardCommand.Failover(false)));
            protect(Protection.MAXIMUM_AVAILABILITY, true);
            alone.run();
        });
    }

    private void protect(Protection mode, boolean force) {
        guard(eastLeads).run(new GuardCommand.Protect(null, mode, null, force));
    }

    private void changeRoles(Runnable change) {
        roleChanges.incrementAndGet();
        change.run();
        eastLeads = !eastLeads;
        roleChanges.incrementAndGet();
    }

    private void awaitInSync() {
        Waiting.until("the standby is in sync", () -> {
            GuardStatus primary = guard(eastLeads).status();
            GuardStatus standby = guard(!eastLeads).status();
            return Stream.of(primary, standby).allMatch(site -> site.inSync() && site.closed() == null)
                    && standby.role() == Role.STANDBY
                    && primary.epoch() == standby.epoch()
                    && primary.terms().equals(standby.terms());
        });
    }

    /** Waits until the warehouse could take another fault. */
    void awaitSound() {
        awaitInSync();
        Waiting.until("every segment has all its copies", () -> {
            StorageClient.Report report = storage().describe();
            return report.redundancy() == Redundancy.NORMAL
                    && !report.scrubbing()
                    && report.unavailable() + report.atRisk() + report.pending() == 0
                    && report.cells().stream().allMatch(StorageClient.Cell::up);
        });
    }

    /** Waits until the standby and the archive have every commit so far. */
    void awaitCopies() {
        long scn = awaitStandby();
        Waiting.until(
                "the archive has every commit", () -> client(BACKUP).metric("granary_backup_archived_scn") >= scn);
    }

    /** Waits until the standby has every commit so far, and returns the last one's SCN. */
    long awaitStandby() {
        long scn = appliedScn(true);
        Waiting.until("the standby has every commit", () -> appliedScn(false) >= scn);
        return scn;
    }

    private long appliedScn(boolean east) {
        GuardStatus status = guard(east).status();
        return status.progressOf(status.name()).orElseThrow().appliedScn();
    }

    private static String freeAddress() {
        return "127.0.0.1:" + LoopbackPorts.reserve();
    }

    @Override
    public void close() {
        grid.close();
    }
}
