package dev.granary.client;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** How to start a {@link ServerProcess}. The same options can start it again. */
public final class ServerOptions {
    private static final String FLIGHT_PORT = "granary.flight.port";

    final App app;
    final Path jar;
    final Path data;
    final Map<String, String> environment = new LinkedHashMap<>();
    int port;
    Consumer<String> log = System.err::println;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private MemoryBudget memory = MemoryBudget.ofThisMachine();

    /** {@code home} is the root of a built repository. */
    public ServerOptions(Path home, App app, Path data) {
        this.app = app;
        this.jar = app.jar(home).toAbsolutePath().normalize();
        this.data = data.toAbsolutePath().normalize();
    }

    /** For a server that one command has to itself: plain HTTP, and a stop that cancels whatever is running. */
    public ServerOptions privately() {
        return setting(ServerProcess.CERTIFICATES, "")
                .setting(ServerProcess.MANAGEMENT_PORT, "")
                .setting(FLIGHT_PORT, "")
                .setting("quarkus.shutdown.delay", "")
                .setting("quarkus.shutdown.timeout", "");
    }

    /** The HTTP port. With 0, the default, a free one is chosen at each start. */
    public ServerOptions port(int port) {
        this.port = port;
        return this;
    }

    public ServerOptions flightPort(int port) {
        return setting(FLIGHT_PORT, String.valueOf(port));
    }

    public ServerOptions cells(int count) {
        return setting("granary.cell.count", String.valueOf(count));
    }

    public ServerOptions files(Path folder) {
        return setting("granary.files", folder.toAbsolutePath().normalize().toString());
    }

    public ServerOptions keyFile(Path file) {
        return setting(
                "granary.encryption.key-file", file.toAbsolutePath().normalize().toString());
    }

    /** The folders and {@code s3://} prefixes that backups, restores and bundles may name. */
    public ServerOptions backupLocations(String... locations) {
        return setting(
                "granary.backup.locations",
                Arrays.stream(locations).map(one -> one.replace(",", ",,")).collect(Collectors.joining(",")));
    }

    public ServerOptions memory(MemoryBudget memory) {
        this.memory = memory;
        return this;
    }

    /** A system property, which other users of the machine can see. Secrets belong in the environment. */
    public ServerOptions setting(String name, String value) {
        settings.put(name, value);
        return this;
    }

    /** Adds to the variables that the server inherits. */
    public ServerOptions environment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    public ServerOptions password(String password) {
        return environment(ServerProcess.PASSWORD_VARIABLE, password);
    }

    /** Where the server's output goes, line by line; standard error by default. */
    public ServerOptions log(Consumer<String> log) {
        this.log = log;
        return this;
    }

    public ServerProcess start() {
        return ServerProcess.start(this);
    }

    /** A setting as the server will see it, from these options or its environment. */
    Optional<String> valueOf(String name) {
        String variable = name.toUpperCase(Locale.ROOT).replace('.', '_');
        return Optional.ofNullable(
                        settings.getOrDefault(name, environment.getOrDefault(variable, System.getenv(variable))))
                .filter(value -> !value.isEmpty());
    }

    List<String> command(ServerClasses classes, int httpPort, Map<String, String> moreSettings) {
        // Ctrl-C reaches every process of a terminal, but it is for the parent to decide what it means.
        String script = "trap '' INT; umask 077; mkdir -p \"$0\" 2>/dev/null; exec \"$@\"";
        // The app clears what a killed process left here; in the system's folder it would pile up.
        String temporary = data.resolve("tmp").toString();
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", script, temporary));
        command.add(Folders.java().toString());
        command.add("-Djava.io.tmpdir=" + temporary);
        command.addAll(JvmFlags.of(memory));
        command.addAll(classes.flags());
        Arrays.stream(System.getenv().getOrDefault("GRANARY_SERVER_OPTS", "").split("\\s+"))
                .filter(flag -> !flag.isEmpty())
                .forEach(command::add);
        command.add(property("granary.data", data.toString()));
        command.add(property("quarkus.http.port", String.valueOf(httpPort)));
        moreSettings.forEach((name, value) -> command.add(property(name, value)));
        settings.forEach((name, value) -> command.add(property(name, value)));
        command.addAll(List.of(Tether.class.getName(), classes.mainClass()));
        return command;
    }

    /** Quarkus would expand {@code ${...}} in a value, such as a folder's name. */
    private static String property(String name, String value) {
        return "-D" + name + "=" + value.replace("$", "$$");
    }
}
