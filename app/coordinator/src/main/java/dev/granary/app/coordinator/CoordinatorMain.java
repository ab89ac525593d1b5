package dev.granary.app.coordinator;

import dev.granary.coordinator.Coordinator;
import dev.granary.coordinator.CoordinatorSettings;
import dev.granary.coordinator.auth.SecuritySettings;
import dev.granary.host.Host;
import dev.granary.host.Settings;
import dev.granary.protocol.audit.AuditClient;
import dev.granary.protocol.catalog.CatalogClient;
import dev.granary.protocol.catalog.StorageClient;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.RestartWait;
import dev.granary.protocol.guard.GuardClient;
import dev.granary.protocol.job.JobClient;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.workload.WorkloadClient;
import io.grpc.Channel;
import io.quarkus.runtime.annotations.QuarkusMain;
import org.apache.arrow.memory.RootAllocator;

@QuarkusMain
public final class CoordinatorMain {
    private CoordinatorMain() {}

    public static void main(String[] arguments) {
        Host.run(CoordinatorMain::start);
    }

    private static void start(Host host) {
        Settings settings = host.settings();
        Channels channels = host.keep(new Channels());
        Channel toCatalog = channels.to(settings.catalogAddress().toString());
        RestartWait restart = new RestartWait(settings.restartWait());
        CatalogClient catalog = new CatalogClient(toCatalog, restart);
        host.data().subfolder("coordinator");
        Coordinator coordinator = host.keep(new Coordinator(
                new CoordinatorSettings(
                        host.data().root(),
                        host.memory().engineBytes(),
                        settings.maxSessions().orElse(CoordinatorSettings.DEFAULT_MAX_SESSIONS),
                        settings.sessionIdleTimeout().orElse(CoordinatorSettings.DEFAULT_SESSION_IDLE_TIMEOUT),
                        settings.files().orElse(null),
                        settings.brokers().orElse(null),
                        settings.maxStagedBytes().orElse(CoordinatorSettings.DEFAULT_MAX_STAGED_BYTES),
                        settings.restartWait(),
                        settings.snapshotLife(),
                        SecuritySettings.of(settings::text)),
                System.getenv(Coordinator.PASSWORD_VARIABLE),
                catalog,
                new LifecycleClient(toCatalog, restart),
                new AuditClient(toCatalog),
                new WorkloadClient(toCatalog),
                channels,
                new RootAllocator(),
                host.meters()));
        // Requests have had their time by then, and the catalog may be gone for good.
        host.keep(restart::giveUp);
        coordinator.serve(
                host.awaitRouter(),
                new StorageClient(toCatalog, restart),
                new GuardClient(toCatalog),
                new JobClient(() -> channels.to(settings.backupAddress().toString())));
        settings.flightAddress().ifPresent(address -> host.keep(coordinator.serveFlight(address, host.clientKeys())));
        host.readyWhile("catalog and cells", coordinator::canServe);
    }
}
