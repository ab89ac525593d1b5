package dev.granary.client;

import dev.granary.model.placement.LoopbackPorts;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** A warehouse whose services are separate processes, named "catalog", "coordinator", "coordinator-2", "cell-1" and so on. */
public class LocalGrid implements AutoCloseable {
    private static final String SECRET_VARIABLE = "GRANARY_SERVICE_SECRET";

    private final Map<String, ServerOptions> options = new LinkedHashMap<>();
    private final Map<String, ServerProcess> processes = new ConcurrentHashMap<>();
    private final Map<String, String> addresses = new LinkedHashMap<>();
    private final String secret = UUID.randomUUID().toString();
    private final Path folder;
    private final BiFunction<App, Path, ServerOptions> defaults;

    /**
     * Starts every service at once, as a scheduler would, and returns when all are ready.
     *
     * @param defaults the options for a service with its data in a folder
     */
    public LocalGrid(Path folder, int cells, int coordinators, BiFunction<App, Path, ServerOptions> defaults) {
        this.defaults = defaults;
        this.folder = folder;
        addresses.put("catalog", freeAddress());
        add("catalog", App.CATALOG);
        for (int i = 1; i <= cells; i++) {
            addCell("cell-" + i);
        }
        for (int i = 1; i <= coordinators; i++) {
            add(i == 1 ? "coordinator" : "coordinator-" + i, App.COORDINATOR);
        }
        try {
            options.forEach((name, service) -> processes.put(name, ServerProcess.launch(service)));
            processes.values().forEach(ServerProcess::awaitReady);
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    /** Adds a cell that {@link #start} can then start. Its id is its name followed by "-1". */
    public final void addCell(String name) {
        addresses.put(name, freeAddress());
        add(name, App.CELL).setting("granary.cell.name", name).setting("granary.cell.address", address(name));
    }

    /** Adds a service that {@link #start} can then start. */
    public final ServerOptions add(String name, App app) {
        ServerOptions service = defaults.apply(app, folder.resolve(name))
                .environment(SECRET_VARIABLE, secret)
                .setting("granary.catalog.address", address("catalog"));
        options.put(name, service);
        return service;
    }

    public GranaryClient client() {
        return process("coordinator").client();
    }

    public ServerProcess process(String name) {
        return Objects.requireNonNull(processes.get(name));
    }

    /** The secret that the services share. */
    public String secret() {
        return secret;
    }

    /** Where the catalog or a cell serves gRPC. */
    public final String address(String name) {
        return Objects.requireNonNull(addresses.get(name));
    }

    /** What the next {@link #start} of a service uses. */
    public ServerOptions options(String name) {
        return Objects.requireNonNull(options.get(name));
    }

    /** Starts a service again after it was stopped or killed. */
    public void start(String name) {
        processes.put(name, options(name).start());
    }

    private static String freeAddress() {
        return "127.0.0.1:" + LoopbackPorts.reserve();
    }

    @Override
    public final void close() {
        processes.values().forEach(ServerProcess::kill);
    }
}
