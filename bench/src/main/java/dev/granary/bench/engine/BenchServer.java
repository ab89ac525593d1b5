package dev.granary.bench.engine;

import dev.granary.client.App;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Starts the all-in-one servers of benchmarks. */
public final class BenchServer {
    private BenchServer() {}

    /** Returns once it is ready, having told the cleanup to stop it. It logs only warnings. */
    public static ServerProcess start(ServerOptions options, Consumer<Runnable> cleanup) {
        ServerProcess server = ServerProcess.launch(options.setting("quarkus.log.console.level", "WARNING"));
        cleanup.accept(server::close);
        server.awaitReady();
        return server;
    }

    /** The options of a server whose data lies in the work folder. */
    public static ServerOptions in(Path home, Path work) {
        return new ServerOptions(home, App.SERVER, work.resolve("granary"));
    }

    /** A field of Linux's status of a process, such as {@code VmRSS}, in MiB; NaN on other systems. */
    public static double memory(ServerProcess server, String field) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/" + server.pid() + "/status"))) {
            return lines.filter(line -> line.startsWith(field + ":"))
                    .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                    .findFirst()
                    .orElse(Double.NaN);
        } catch (IOException absent) {
            return Double.NaN;
        }
    }
}
