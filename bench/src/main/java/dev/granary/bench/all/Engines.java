package dev.granary.bench.all;

import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.flight.Fetcher;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** A server and DuckDB, which hold the tables of both inputs. */
final class Engines implements AutoCloseable {
    private final AllOptions options;
    private final Path folder;
    private final int cells;
    private final Consumer<Runnable> cleanup;
    private final int flightPort = LoopbackPorts.reserve();
    private final DuckDbProcess duckDb;
    private ServerProcess server;
    private GranaryClient client;

    Engines(AllOptions options, int cells, Consumer<Runnable> cleanup) throws IOException {
        this.options = options;
        this.cells = cells;
        this.cleanup = cleanup;
        folder = Files.createDirectories(options.work().resolve("cells-" + cells));
        duckDb = new DuckDbProcess(options.home(), folder.resolve("peer.duckdb"));
        cleanup.accept(duckDb::close);
        server = start(Map.of());
        client = server.client();
    }

    void restart(Map<String, String> settings) {
        client.close();
        server.close();
        server = start(settings);
        client = server.client();
    }

    private ServerProcess start(Map<String, String> settings) {
        ServerOptions how = BenchServer.in(options.home(), folder)
                .privately()
                .cells(cells)
                .memory(options.memory())
                .flightPort(flightPort)
                .backupLocations(folder.toString())
                .setting("granary.backup.archive-to", "");
        settings.forEach(how::setting);
        return BenchServer.start(how, cleanup);
    }

    Fetcher startFetcher(Path database) throws IOException {
        Fetcher fetcher = new Fetcher(options.home(), database, server, flightPort);
        cleanup.accept(fetcher::close);
        return fetcher;
    }

    ServerProcess server() {
        return server;
    }

    GranaryClient client() {
        return client;
    }

    DuckDbProcess duckDb() {
        return duckDb;
    }

    Path folder() {
        return folder;
    }

    @Override
    public void close() {
        server.close();
        duckDb.close();
        Folders.delete(folder);
    }
}
