package dev.granary.client;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A packaged app running as a child JVM, which never outlives this one. {@link ServerOptions} starts it. */
public final class ServerProcess implements AutoCloseable {
    public static final String PASSWORD_VARIABLE = "GRANARY_PASSWORD";
    static final String CERTIFICATES = "granary.client.certificates";
    static final String MANAGEMENT_PORT = "granary.management.port";

    private static final Duration START_LIMIT = Duration.ofMinutes(5);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(25);

    private final App app;
    private final Process process;
    private final ServerOutput output;
    private final URI url;
    private final URI healthUrl;
    private final Path passwordFile;
    private final @Nullable String givenPassword;
    private final ServerClasses classes;
    private volatile boolean wasReady;

    private ServerProcess(ServerOptions options) throws IOException {
        int port = claim(options.port);
        boolean secure = options.valueOf(CERTIFICATES).isPresent();
        // The certificate need not be valid for this machine's own name, so the probe takes a plain port.
        String healthPort = secure
                ? options.valueOf(MANAGEMENT_PORT)
                        .filter(given -> given.matches("[0-9]+"))
                        .orElseGet(() -> String.valueOf(claim(0)))
                : String.valueOf(port);
        healthUrl = URI.create("http://127.0.0.1:" + healthPort);
        ProcessBuilder builder = new ProcessBuilder().redirectErrorStream(true);
        builder.environment().putAll(options.environment);
        classes = new ServerClasses(options.app, options.jar, builder.environment());
        // As an argument, hundreds of jars would fill every listing of processes.
        builder.environment().put("CLASSPATH", classes.classPath());
        builder.command(options.command(classes, port, secure ? Map.of(MANAGEMENT_PORT, healthPort) : Map.of()));
        app = options.app;
        url = URI.create((secure ? "https://localhost:" : "http://127.0.0.1:") + port);
        passwordFile = options.data.resolve("admin-password");
        givenPassword = builder.environment().get(PASSWORD_VARIABLE);
        process = builder.start();
        output = new ServerOutput(process.getInputStream(), options.log);
    }

    /** Starts the app and waits until it is ready. */
    static ServerProcess start(ServerOptions options) {
        ServerProcess server = launch(options);
        server.awaitReady();
        return server;
    }

    /** Starts the app without waiting, for services that become ready only once their peers run. */
    public static ServerProcess launch(ServerOptions options) {
        if (!Files.isRegularFile(options.jar)) {
            throw failure("%s is missing; build it with mvn package".formatted(options.jar), null);
        }
        try {
            return new ServerProcess(options);
        } catch (IOException failure) {
            throw failure("Cannot start the %s: %s".formatted(options.app, failure.getMessage()), failure);
        }
    }

    /** Returns once the app is ready, or stops it and throws its reason for failing. */
    public void awaitReady() {
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        try (GranaryClient probe = new GranaryClient(healthUrl, GranaryClient.ADMIN, "")) {
            while (!probe.isReady()) {
                if (process.waitFor(POLL.toMillis(), TimeUnit.MILLISECONDS)) {
                    output.awaitEnd();
                    String reason = output.reasonForFailure().orElse("it ended with status " + process.exitValue());
                    throw failure("The %s could not start: %s".formatted(app, reason), null);
                } else if (System.nanoTime() - deadline > 0) {
                    output.release();
                    kill();
                    throw failure(
                            "The %s was not ready after %d minutes".formatted(app, START_LIMIT.toMinutes()), null);
                }
            }
            wasReady = true;
            output.release();
        } catch (InterruptedException interrupted) {
            throw abandon(interrupted);
        }
    }

    public URI url() {
        return url;
    }

    public long pid() {
        return process.pid();
    }

    /** Where the server keeps a password that it generated. */
    public Path passwordFile() {
        return passwordFile;
    }

    /** The password of {@code admin}. */
    public String password() {
        if (givenPassword != null && !givenPassword.isEmpty()) {
            return givenPassword;
        }
        try {
            return Files.readString(passwordFile).strip();
        } catch (IOException failure) {
            throw new GranaryException(
                    ErrorCode.NOT_AUTHENTICATED,
                    "The password of admin is not in %s. Set %s to it, or to a new one"
                            .formatted(passwordFile, PASSWORD_VARIABLE),
                    failure);
        }
    }

    /** A new client, signed in as {@code admin}. */
    public GranaryClient client() {
        return new GranaryClient(url, GranaryClient.ADMIN, password());
    }

    /** Waits until the app ends, and returns its exit status. */
    public int awaitExit() {
        try {
            output.release();
            int status = process.waitFor();
            output.awaitEnd();
            return status;
        } catch (InterruptedException interrupted) {
            throw abandon(interrupted);
        }
    }

    /** Freezes the app with SIGSTOP while the action runs, as a fault. */
    public void whileFrozen(Runnable action) {
        signal("STOP");
        try {
            action.run();
        } finally {
            signal("CONT");
        }
    }

    private void signal(String name) {
        try {
            if (new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + pid())
                            .start()
                            .onExit()
                            .join()
                            .exitValue()
                    != 0) {
                throw failure("The %s has ended, and takes no signal".formatted(app), null);
            }
        } catch (IOException cause) {
            throw failure("Cannot signal the " + app, cause);
        }
    }

    /** Ends the app as {@code kill -9} does, and waits until it is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
        classes.ended(wasReady);
    }

    /** Stops the app cleanly, or by force if that takes too long. */
    @Override
    public void close() {
        // Process.destroy would also close the pipes, and lose the server's last words.
        process.toHandle().destroy();
        try {
            if (!process.waitFor(STOP_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                kill();
            }
            output.awaitEnd();
            classes.ended(wasReady);
        } catch (InterruptedException interrupted) {
            throw abandon(interrupted);
        }
    }

    private GranaryException abandon(InterruptedException cause) {
        kill();
        Thread.currentThread().interrupt();
        return new GranaryException(ErrorCode.CANCELLED, "Stopped waiting for the " + app, cause);
    }

    /** Checks the port first, since another server on it would answer the readiness probe. */
    private static int claim(int port) {
        if (port == 0) {
            return LoopbackPorts.reserve();
        }
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException | IllegalArgumentException failure) {
            throw failure("Cannot listen on port %d: %s".formatted(port, failure.getMessage()), failure);
        }
    }

    private static GranaryException failure(String message, @Nullable Throwable cause) {
        return new GranaryException(ErrorCode.UNAVAILABLE, message, cause);
    }
}
