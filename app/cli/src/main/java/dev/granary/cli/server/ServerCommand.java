package dev.granary.cli.server;

import dev.granary.cli.connect.Servers;
import dev.granary.client.App;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "server",
        description = "Run a whole warehouse in one process, until Ctrl-C or SIGTERM.",
        customSynopsis =
                "granary server --data DIR [--port N] [--flight-port N] [--cells N] [--files DIR] [--memory SIZE]",
        footer = {
            "  granary server --data ./warehouse",
            "  GRANARY_PASSWORD=secret granary server --data ./warehouse --port 9000 --cells 3 --memory 4g"
        })
public final class ServerCommand implements Runnable {
    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Option(
            names = "--flight-port",
            paramLabel = "N",
            description = "Serve Arrow Flight SQL on this port, for JDBC (default: off).")
    @Nullable
    Integer flightPort;

    @Option(
            names = "--cells",
            paramLabel = "N",
            description = "The number of storage cells (default: as before, or 1).")
    @Nullable
    Integer cells;

    @Option(names = "--files", paramLabel = "DIR", description = "The only folder whose files SQL may name.")
    @Nullable
    Path files;

    @Option(
            names = "--backups",
            paramLabel = "PLACE",
            description = "A folder or s3://bucket/prefix that backups and bundles may use; may be repeated.")
    List<String> backups = new ArrayList<>();

    @Option(names = "--archive-to", paramLabel = "REPO", description = "Archive every commit to this repository.")
    @Nullable
    String archiveTo;

    @Option(
            names = "--key-file",
            paramLabel = "FILE",
            description = "The master keys for encrypted tables, one to a line.")
    @Nullable
    Path keyFile;

    @Override
    public void run() {
        ServerOptions options = process.of(App.SERVER);
        if (flightPort != null) {
            options.flightPort(flightPort);
        }
        if (cells != null) {
            options.cells(cells);
        }
        if (files != null) {
            options.files(files);
        }
        if (!backups.isEmpty()) {
            options.backupLocations(backups.stream().map(Servers::location).toArray(String[]::new));
        }
        if (keyFile != null) {
            options.keyFile(keyFile);
        }
        if (archiveTo != null) {
            options.setting(Servers.ARCHIVE_TO, Servers.location(archiveTo));
        }
        ProcessOptions.serve(options, this::announce);
    }

    private void announce(ServerProcess server) {
        String shell = "./granary sql --url " + server.url();
        System.out.println("Granary is ready at " + server.url());
        if (flightPort != null) {
            System.out.println("Flight SQL is at jdbc:arrow-flight-sql://%s:%d%s"
                    .formatted(
                            server.url().getHost(),
                            flightPort,
                            server.url().getScheme().equals("https") ? "" : "?useEncryption=false"));
        }
        if (Files.exists(server.passwordFile())) {
            System.out.println("The user is admin, and the password is in " + server.passwordFile());
            shell += " --password-file " + server.passwordFile();
        } else {
            System.out.println("The user is admin, and the password is the one last given in GRANARY_PASSWORD");
        }
        System.out.println("Open a shell with: " + shell);
    }
}
