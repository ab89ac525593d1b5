package dev.granary.cli.connect;

import dev.granary.cli.terminal.Tty;
import dev.granary.client.Authorities;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.Console;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that say which warehouse a command works on. */
public final class Target {
    @Option(names = "--data", paramLabel = "DIR", description = "Start a private server on this data folder.")
    @Nullable
    Path data;

    @Option(names = "--url", paramLabel = "URL", description = "Use the server that runs at this address.")
    @Nullable
    URI url;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "The user for --url (default: that of GRANARY_TOKEN, or admin).")
    String user = GranaryClient.ADMIN;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "Holds the password for --url. Otherwise it is GRANARY_PASSWORD, or is asked for.")
    @Nullable
    Path passwordFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "Holds the authorities to trust for an https --url, in PEM form (default: the JDK's).")
    @Nullable
    Path caFile;

    @Option(
            names = "--files",
            paramLabel = "DIR",
            description = "With --data, the only folder whose files SQL may name.")
    @Nullable
    Path files;

    @Option(
            names = "--key-file",
            paramLabel = "FILE",
            description = "With --data, the master keys for encrypted tables.")
    @Nullable
    Path keyFile;

    /** Whether the command was told of a warehouse at all. */
    public boolean isGiven() {
        return data != null || url != null;
    }

    /** The folder of {@code --data}. */
    public Optional<Path> data() {
        return Optional.ofNullable(data);
    }

    /** For a command that needs rows or tables, so that a mistyped folder does not become an empty warehouse. */
    public void requireWarehouse() {
        if (data != null && !Files.isDirectory(data.resolve("catalog"))) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "There is no warehouse in " + data);
        }
    }

    /** What to call a folder or bucket in a request. With {@code --url}, a folder is one of the server's. */
    public String location(String given) {
        return url == null ? Servers.location(given) : given;
    }

    /** A private server may use the given folders and buckets for backups and bundles. */
    public GranaryClient connect(CommandSpec command, Cleanup cleanup, String... locations) throws IOException {
        return connect(
                command,
                cleanup,
                options -> options.backupLocations(
                        Arrays.stream(locations).map(this::location).toArray(String[]::new)));
    }

    /** Adjusts the options of a private server. */
    public GranaryClient connect(CommandSpec command, Cleanup cleanup, Consumer<ServerOptions> adjust)
            throws IOException {
        if ((files != null || keyFile != null) && data == null) {
            throw new ParameterException(
                    command.commandLine(),
                    (files != null ? "--files" : "--key-file") + " goes with --data; a running server has its own");
        } else if (url != null && data == null) {
            Authorities authorities = caFile == null ? null : Authorities.read(caFile);
            String token = Objects.requireNonNullElse(System.getenv("GRANARY_TOKEN"), "")
                    .strip();
            boolean named = passwordFile != null
                    || command.commandLine().getParseResult().hasMatchedOption("--user");
            return token.isEmpty() || named
                    ? new GranaryClient(url, user, password(), authorities)
                    : GranaryClient.withToken(url, token, authorities);
        } else if (url != null || data == null) {
            throw new ParameterException(command.commandLine(), "Give either --data DIR or --url URL");
        } else if (passwordFile != null || caFile != null || !user.equalsIgnoreCase(GranaryClient.ADMIN)) {
            throw new ParameterException(command.commandLine(), "--user, --password-file and --ca-file go with --url");
        }
        return Servers.startPrivate(
                data,
                options -> {
                    adjust.accept(options);
                    if (files != null) {
                        options.files(files);
                    }
                    if (keyFile != null) {
                        options.keyFile(keyFile);
                    }
                },
                cleanup);
    }

    private String password() throws IOException {
        if (passwordFile != null) {
            return Files.readString(passwordFile).lines().findFirst().orElse("");
        }
        String given = System.getenv(ServerProcess.PASSWORD_VARIABLE);
        if (given != null && !given.isEmpty()) {
            return given;
        }
        Console console = Tty.INPUT.isTerminal() && Tty.OUTPUT.isTerminal() ? System.console() : null;
        char[] typed = console == null ? null : console.readPassword("Password for %s: ", user);
        if (typed == null) {
            throw new GranaryException(
                    ErrorCode.NOT_AUTHENTICATED,
                    "Set GRANARY_PASSWORD, or give --password-file, such as admin-password in the server's data folder");
        }
        return new String(typed);
    }
}
