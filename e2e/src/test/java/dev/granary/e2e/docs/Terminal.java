package dev.granary.e2e.docs;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.Apps;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.LoopbackPorts;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A reader's terminal and SQL shell. It runs examples as they are written, but for their ports, which become free ones. */
final class Terminal implements AutoCloseable {
    private static final String PASSWORD = "choose-one";
    private static final Pattern PORT =
            Pattern.compile("(?<=localhost:|127\\.0\\.0\\.1:|port |:\\{|:\\{\\d{4},)\\d{4,5}\\b");

    private final Path checkout;
    private final Path running;
    private final Map<String, Integer> ports = new HashMap<>();
    private GranaryClient session;

    record Outcome(boolean failed, String output) {}

    Terminal(Path checkout) throws IOException {
        this.checkout = checkout;
        running = Files.createTempDirectory(checkout, "running");
    }

    /** Makes an empty folder look like the root of the repository. */
    static void furnish(Path checkout) throws IOException {
        for (String name : List.of("examples", "libs")) {
            Files.createSymbolicLink(checkout.resolve(name), Apps.HOME.resolve(name));
        }
        Files.createSymbolicLink(checkout.resolve("granary"), Apps.HOME.resolve("e2e/src/test/resources/docs/granary"));
        // By default, curl succeeds whatever the status.
        Files.writeString(checkout.resolve(".curlrc"), "fail-with-body\nno-progress-meter\nnoproxy = *\n");
    }

    Outcome sql(String script) {
        if (session == null) {
            session = new GranaryClient(URI.create("http://localhost:" + port("8080")), GranaryClient.ADMIN, PASSWORD)
                    .openSession();
        }
        try {
            String rows = session.execute(withOwnPorts(script)).stream()
                    .flatMap(result -> Answers.lines(result).stream())
                    .collect(Collectors.joining("\n"));
            return new Outcome(false, rows);
        } catch (GranaryException error) {
            return new Outcome(true, error.getMessage() + " at " + error.position());
        }
    }

    /** Leaves the SQL shell, which commits. */
    void endSession() {
        try (GranaryClient open = session) {
            session = null;
            if (open != null) {
                open.commit();
            }
        }
    }

    /** Variables that a script exports do not last to the next, but for the password, which is always the same. */
    Outcome shell(String script) throws IOException, InterruptedException {
        Path output = Files.createTempFile(running, "shell", ".txt");
        ProcessBuilder builder = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", withOwnPorts(script))
                .directory(checkout.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()));
        Map<String, String> environment = builder.environment();
        environment.put("PATH", Path.of(System.getProperty("java.home"), "bin") + ":" + environment.get("PATH"));
        // Otherwise the cache would follow HOME, and be written to while that is deleted.
        environment.putIfAbsent(
                "XDG_CACHE_HOME", Apps.HOME.resolve("e2e/target/cache").toString());
        environment.putAll(Map.of(
                "HOME", checkout.toString(),
                "DOCS_HOME", Apps.HOME.toString(),
                "DOCS_RUNNING", running.toString(),
                "GRANARY_PASSWORD", PASSWORD,
                "GRANARY_PASSWORD_ROUNDS", "1000"));
        for (String usual : List.of("8080", "7400", "7401")) {
            environment.put("DOCS_PORT_" + usual, port(usual));
        }
        Process process = builder.start();
        if (!process.waitFor(5, TimeUnit.MINUTES)) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().waitFor();
        }
        return new Outcome(process.exitValue() != 0, Files.readString(output));
    }

    private String withOwnPorts(String script) {
        return PORT.matcher(script).replaceAll(usual -> port(usual.group()));
    }

    private String port(String usual) {
        return ports.computeIfAbsent(usual, unused -> LoopbackPorts.reserve()).toString();
    }

    /** Stops the servers that its scripts started. */
    @Override
    public void close() throws IOException {
        List<ProcessHandle> servers = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(running, "*.pid")) {
            for (Path file : files) {
                ProcessHandle.of(Long.parseLong(Files.readString(file).strip())).ifPresent(servers::add);
            }
        }
        try {
            endSession();
        } finally {
            // Where nothing reaps orphans, the commands stay listed. Their children hold the folders and ports.
            List<ProcessHandle> children =
                    servers.stream().flatMap(ProcessHandle::children).toList();
            servers.forEach(ProcessHandle::destroy);
            children.forEach(child -> child.onExit().join());
        }
    }
}
