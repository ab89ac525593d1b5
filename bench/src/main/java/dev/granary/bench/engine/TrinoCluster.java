package dev.granary.bench.engine;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A Trino coordinator and one worker on loopback, as child processes. Only the worker reads splits that any node could. */
public final class TrinoCluster implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofMinutes(5);
    private static final Duration POLL = Duration.ofMillis(500);

    /**
     * What to run.
     *
     * @param server an unpacked Trino
     * @param plugins the folder of each
     * @param catalogs by name, the text of each one's file
     */
    public record Setup(
            Path java, Path server, List<Path> plugins, Map<String, String> catalogs, List<String> jvmFlags) {}

    private final Path folder;
    private final int port = LoopbackPorts.reserve();
    private final List<Process> processes = new ArrayList<>();

    /** Starts both, without waiting for them. */
    public TrinoCluster(Path folder, Setup setup) throws IOException {
        this.folder = folder.toAbsolutePath();
        Path plugins = Files.createDirectories(this.folder.resolve("plugin"));
        for (Path plugin : setup.plugins) {
            Files.createSymbolicLink(plugins.resolve(plugin.getFileName()), plugin.toRealPath());
        }
        try {
            start("coordinator", port, "coordinator=true\nnode-scheduler.include-coordinator=false", setup);
            start("worker", LoopbackPorts.reserve(), "coordinator=false", setup);
        } catch (IOException failure) {
            close();
            throw failure;
        }
    }

    /** The connector as the build leaves it. */
    public static Path connector(Path home) {
        Path plugin = home.resolve("integrations/trino/target/granary");
        if (!Files.isDirectory(plugin)) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST,
                    "Build the connector first, on JDK 24 or newer: mvn package -pl integrations/trino -am");
        }
        return plugin;
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + port);
    }

    /** Where the coordinator, and not the worker, finds a file that a catalog names without a folder. */
    public Path coordinatorFolder() {
        return folder.resolve("coordinator");
    }

    public void awaitReady() throws IOException {
        Engine trino = new TrinoEngine(url(), "system", "runtime");
        for (long start = System.nanoTime(); !hasWorker(trino); LockSupport.parkNanos(POLL.toNanos())) {
            if (!processes.stream().allMatch(Process::isAlive) || System.nanoTime() - start > START_LIMIT.toNanos()) {
                String log =
                        Files.readString(folder.resolve(processes.get(1).isAlive() ? "coordinator/log" : "worker/log"));
                throw new GranaryException(
                        ErrorCode.UNAVAILABLE,
                        "Trino did not start:\n" + log.substring(Math.max(0, log.length() - 5000)));
            }
        }
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private static boolean hasWorker(Engine trino) {
        try {
            return trino.run("SELECT * FROM nodes WHERE state = 'active'")
                            .answer()
                            .rows()
                            .size()
                    == 2;
        } catch (GranaryException starting) {
            return false;
        }
    }

    private void start(String name, int ownPort, String role, Setup setup) throws IOException {
        Path node = folder.resolve(name);
        Path catalogs = Files.createDirectories(node.resolve("etc/catalog"));
        for (Map.Entry<String, String> catalog : setup.catalogs.entrySet()) {
            Files.writeString(catalogs.resolve(catalog.getKey() + ".properties"), catalog.getValue());
        }
        Files.writeString(node.resolve("etc/config.properties"), """
                %s
                node.id=%s
                node.environment=granary
                node.bind-ip=127.0.0.1
                node.internal-address=127.0.0.1
                http-server.http.port=%d
                http-server.log.enabled=false
                discovery.uri=%s
                plugin.dir=../plugin
                query.max-memory-per-node=60%%
                """.formatted(role, name, ownPort, url()));
        List<String> command = new ArrayList<>(List.of(setup.java.toString()));
        command.addAll(setup.jvmFlags);
        command.addAll(List.of(
                "-XX:+UseG1GC",
                "-XX:ReservedCodeCacheSize=512M",
                "--enable-native-access=ALL-UNNAMED",
                "-Djdk.attach.allowAttachSelf=true",
                "-Dconfig=etc/config.properties",
                "-cp",
                setup.server.toAbsolutePath().resolve("lib") + "/*",
                "io.trino.server.TrinoServer"));
        processes.add(new ProcessBuilder(command)
                .directory(node.toFile())
                .redirectErrorStream(true)
                .redirectOutput(node.resolve("log").toFile())
                .start());
    }
}
