package dev.granary.app.catalog;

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
import dev.granary.host.Host;
import dev.granary.host.Settings;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceSecret;
import dev.granary.protocol.channel.ServiceServer;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.List;

@QuarkusMain
public final class CatalogMain {
    private CatalogMain() {}

    public static void main(String[] arguments) {
        Host.run(CatalogMain::start);
    }

    private static void start(Host host) {
        ServiceSecret secret = ServiceSecret.fromEnvironment();
        CommitLog log = host.keep(new CommitLog(host.data().subfolder("catalog")));
        host.readyWhile("catalog file", log::isReadable);
        Settings settings = host.settings();
        Channels channels = host.keep(new Channels(() -> secret));
        StorageService storage = host.keep(new StorageService(
                log,
                channels,
                ReplicaSettings.orDefaults(
                        settings.repairDelay(), settings.scrubInterval(), settings.scrubBytesPerSecond()),
                host.meters()));
        LifecycleSettings times =
                LifecycleSettings.orDefaults(settings.retention(), settings.leaseTime(), settings.holdLimit(), true);
        LifecycleService lifecycle = new LifecycleService(log, times, System::nanoTime);
        Guard guard = host.keep(new Guard(
                log,
                Guard.Port.of(settings.guardAddress(), settings.guardListen()),
                channels,
                lifecycle::renewLease,
                ServiceSecret::ofSites,
                host.meters()));
        ServiceServer server = host.keep(ServiceServer.start(
                settings.catalogListen(),
                List.of(
                        new CatalogService(log, host.meters()),
                        storage,
                        lifecycle,
                        new FeedService(log),
                        new WorkloadService(WorkloadService.LEASE, System::nanoTime),
                        host.keep(new AuditService(
                                host.data().subfolder("catalog"), settings.auditRetention(), settings.auditMaxBytes())),
                        guard.service(),
                        new LockService(log, times.leaseTime())),
                () -> secret));
        host.drainAtStop(server::drain);
        host.drainAtStop(log.locks()::drain);
        storage.start();
    }
}
