package dev.granary.app.cell;

import dev.granary.cell.CellHost;
import dev.granary.cell.CellSettings;
import dev.granary.host.Host;
import dev.granary.host.Settings;
import dev.granary.host.TicketRoute;
import dev.granary.protocol.catalog.CatalogClient;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.encryption.KeyFile;
import dev.granary.protocol.lifecycle.LifecycleClient;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.Optional;
import java.util.UUID;

@QuarkusMain
public final class CellMain {
    private CellMain() {}

    public static void main(String[] arguments) {
        Host.run(CellMain::start);
    }

    private static void start(Host host) {
        Settings settings = host.settings();
        Channels channels = host.keep(new Channels());
        CatalogClient catalog =
                new CatalogClient(channels.to(settings.catalogAddress().toString()));
        host.data().subfolder("cells");
        CellSettings cells = new CellSettings(
                host.data().root(),
                settings.cellName()
                        .orElseGet(() -> "cell-" + UUID.randomUUID().toString().substring(0, 8)),
                settings.cellCount().orElse(1),
                host.memory().engineBytes(),
                settings.flashCacheBytes(),
                Optional.of(settings.cellAddress()),
                settings.cellListen(),
                KeyFile.of(settings::text));
        CellHost cellHost = host.keep(CellHost.start(cells, catalog, host.meters()));
        host.readyWhile("cell storage", cellHost::isReady);
        cellHost.collectGarbage(
                new LifecycleClient(channels.to(settings.catalogAddress().toString())), host.meters());
        settings.ticketUrl()
                .ifPresent(url -> host.keep(new TicketRoute(host.awaitRouter(), cellHost.takeTickets(url))));
        host.drainAtStop(cellHost::drain);
    }
}
