package dev.granary.app.server;

import dev.granary.backup.BackupService;
import dev.granary.backup.BackupSettings;
import dev.granary.catalog.CatalogService;
import dev.granary.catalog.audit.AuditService;
import dev.granary.catalog.feed.FeedService;
import dev.granary.catalog.guard.Guard;
import dev.granary.catalog.lifecycle.LifecycleService;
import dev.granary.catalog.lifecycle.LifecycleSettings;
import dev.granary.catalog.lock.LockService;
import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.replica.ReplicaSettings;
import dev.granary.catalog.replica.StorageService;
import dev.granary.catalog.workload.WorkloadService;
import dev.granary.cell.CellHost;
import dev.granary.cell.CellSettings;
import dev.granary.coordinator.Coordinator;
import dev.granary.coordinator.CoordinatorSettings;
import dev.granary.coordinator.auth.SecuritySettings;
import dev.granary.host.Host;
import dev.granary.host.Settings;
import dev.granary.host.TicketRoute;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.audit.AuditClient;
import dev.granary.protocol.catalog.CatalogClient;
import dev.granary.protocol.catalog.StorageClient;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceSecret;
import dev.granary.protocol.channel.ServiceServer;
import dev.granary.protocol.encryption.KeyFile;
import dev.granary.protocol.guard.GuardClient;
import dev.granary.protocol.job.JobClient;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.workload.WorkloadClient;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.time.Duration;
import java.util.Optional;
import org.apache.arrow.memory.RootAllocator;

/** Every service in one process. They call each other over in-process gRPC, so only the HTTP port is open. */
@QuarkusMain
public final class ServerMain {
    /** The cells scan, join and aggregate; the coordinator mostly merges what they return. */
    private static final double CELLS_SHARE_OF_ENGINE = 0.75;

    /** With several cells the coordinator sorts and joins too, and with less than this it cannot sort rows of a few hundred bytes. */
    private static final long MIN_GATHERING_BYTES = 256 << 20;

    private ServerMain() {}

    public static void main(String[] arguments) {
        Host.run(ServerMain::start);
    }

    private static void start(Host host) {
        Settings settings = host.settings();
        long engineBytes = host.memory().engineBytes();

        CommitLog log = host.keep(new CommitLog(host.data().subfolder("catalog")));
        host.readyWhile("catalog file", log::isReadable);
        LifecycleSettings times =
                LifecycleSettings.orDefaults(settings.retention(), settings.leaseTime(), settings.holdLimit(), false);
        LifecycleService lifecycleService = new LifecycleService(log, times, System::nanoTime);
        Channels channels = host.keep(new Channels());
        StorageService storage = new StorageService(
                log,
                channels,
                ReplicaSettings.orDefaults(
                        settings.repairDelay(), settings.scrubInterval(), settings.scrubBytesPerSecond()),
                host.meters());
        Guard guard = new Guard(
                log,
                Guard.Port.of(settings.guardAddress(), settings.guardListen()),
                channels,
                lifecycleService::renewLease,
                ServiceSecret::ofSites,
                host.meters());
        ServiceServer catalogServer = host.keep(ServiceServer.inProcess(
                new CatalogService(log, host.meters()),
                storage,
                lifecycleService,
                new FeedService(log),
                new WorkloadService(Duration.ZERO, System::nanoTime),
                host.keep(new AuditService(
                        host.data().subfolder("catalog"), settings.auditRetention(), settings.auditMaxBytes())),
                guard.service(),
                new LockService(log, times.leaseTime())));
        CatalogClient catalog = new CatalogClient(channels.to(catalogServer.address()));
        LifecycleClient lifecycle = new LifecycleClient(channels.to(catalogServer.address()));

        // The cells come before the coordinator, so that a wrong catalog is refused before a password is made for it.
        host.data().subfolder("cells");
        int cellCount =
                cellCount(settings.cellCount(), log.state().placement().cells().size());
        long cellsBytes = cellsShare(engineBytes, cellCount);
        CellSettings cells = new CellSettings(
                host.data().root(),
                "cell",
                cellCount,
                cellsBytes,
                settings.flashCacheBytes(),
                Optional.empty(),
                Optional.empty(),
                KeyFile.of(settings::text));
        CellHost cellHost = host.keep(CellHost.start(cells, catalog, host.meters()));
        host.readyWhile("cell storage", cellHost::isReady);
        cellHost.collectGarbage(lifecycle, host.meters());
        // These watch the cells, so they stop first: they would take the cells' stop for a fault.
        host.keep(guard);
        host.keep(storage).start();

        BackupService backups = host.keep(new BackupService(
                BackupSettings.of(host.data().subfolder("jobs"), settings::text, System.getenv()),
                channels.to(catalogServer.address()),
                channels,
                host.meters()));
        ServiceServer backupServer = host.keep(ServiceServer.inProcess(backups.jobs(), backups.checkedCommits()));

        host.data().subfolder("coordinator");
        Coordinator coordinator = host.keep(new Coordinator(
                new CoordinatorSettings(
                        host.data().root(),
                        engineBytes - cellsBytes,
                        settings.maxSessions().orElse(CoordinatorSettings.DEFAULT_MAX_SESSIONS),
                        settings.sessionIdleTimeout().orElse(CoordinatorSettings.DEFAULT_SESSION_IDLE_TIMEOUT),
                        settings.files().orElse(null),
                        settings.brokers().orElse(null),
                        settings.maxStagedBytes().orElse(CoordinatorSettings.DEFAULT_MAX_STAGED_BYTES),
                        Duration.ZERO,
                        settings.snapshotLife(),
                        SecuritySettings.of(settings::text)),
                System.getenv(Coordinator.PASSWORD_VARIABLE),
                catalog,
                lifecycle,
                new AuditClient(channels.to(catalogServer.address())),
                new WorkloadClient(channels.to(catalogServer.address())),
                channels,
                new RootAllocator(),
                host.meters()));
        host.keep(new TicketRoute(host.awaitRouter(), cellHost.takeTickets("")));
        coordinator.serve(
                host.awaitRouter(),
                new StorageClient(channels.to(catalogServer.address())),
                new GuardClient(channels.to(catalogServer.address())),
                new JobClient(() -> channels.to(backupServer.address())));
        backups.start();
        settings.flightAddress().ifPresent(address -> host.keep(coordinator.serveFlight(address, host.clientKeys())));
        host.readyWhile("catalog and cells", coordinator::canServe);
    }

    private static long cellsShare(long engineBytes, int cellCount) {
        long usual = (long) (engineBytes * CELLS_SHARE_OF_ENGINE);
        return cellCount == 1 ? usual : Math.min(usual, Math.max(engineBytes - MIN_GATHERING_BYTES, engineBytes / 2));
    }

    private static int cellCount(Optional<Integer> wanted, int members) {
        int count = wanted.orElse(Math.max(members, 1));
        if (count < members && count > 0) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "This warehouse is spread over %d cells, so it cannot start with %d. Leave --cells out, or drain a cell first"
                            .formatted(members, count));
        }
        return count;
    }
}
