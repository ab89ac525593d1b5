package dev.granary.host;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.channel.ServerKeys;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.runtime.Quarkus;
import io.vertx.ext.web.Router;
import java.security.Security;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A Granary process: it locks its data folder, then starts its services while Quarkus starts beside them. */
public final class Host {
    private static volatile @Nullable Host running;

    private final Settings settings = new Settings();
    private final Optional<ServerKeys> clientKeys =
            settings.clientCertificates().map(ServerKeys::new);
    private final DataFolder data = new DataFolder(settings.data());
    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
    private final Map<String, BooleanSupplier> conditions = new ConcurrentHashMap<>();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();
    private final CompletableFuture<Router> router = new CompletableFuture<>();
    private long drainEnd;

    private Host() {
        opened.push(data);
        if (settings.text("granary.restoring").isEmpty()) {
            data.requireWhole();
        }
        readyWhile("started", started::isDone);
    }

    /**
     * Runs the process to its end. A failed start prints one line that says why, and exits with status 1.
     *
     * @param startServices runs on a thread of its own, and may wait for other processes
     */
    public static void run(Consumer<Host> startServices) {
        // A restarted service may have a new IP address, which the JVM and gRPC would each miss for 30 seconds.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        System.setProperty("networkaddress.cache.ttl", "0");
        orExit(() -> {
            Host host = new Host();
            running = host;
            host.deleteLeftLibraries();
            Thread starter = new Thread(
                    () -> orExit(() -> {
                        startServices.accept(host);
                        host.started.complete(true);
                    }),
                    "granary-start");
            starter.setDaemon(true);
            starter.start();
        });
        // Quarkus would answer a URL such as ?delimiter=| with an empty 400.
        System.setProperty("vertx.disableURIValidation", "true");
        Quarkus.run();
    }

    public static Host running() {
        return Objects.requireNonNull(running, "The process was not started through Host.run");
    }

    public Settings settings() {
        return settings;
    }

    public DataFolder data() {
        return data;
    }

    public MemoryShares memory() {
        return MemoryShares.of(settings);
    }

    /** Usable at once; Quarkus publishes it when it is up. */
    public PrometheusMeterRegistry meters() {
        return meters;
    }

    /** Closes the resource when the process stops, before those that were opened earlier. */
    public <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Lets running work end by itself. */
    public interface Drain {
        void await(Duration patience) throws InterruptedException;
    }

    /** Runs when the process stops, before what was kept earlier. All drains share {@code quarkus.shutdown.timeout}. */
    public void drainAtStop(Drain drain) {
        keep(() -> drain.await(Duration.ofNanos(drainEnd - System.nanoTime())));
    }

    public Optional<ServerKeys> clientKeys() {
        return clientKeys;
    }

    public void readyWhile(String name, BooleanSupplier condition) {
        conditions.put(name, condition);
    }

    /** Waits until Quarkus has set up HTTP. */
    public Router awaitRouter() {
        return router.join();
    }

    void provide(Router http) {
        StartingRoute.mount(http, started::isDone);
        router.complete(http);
    }

    public void awaitServices() {
        started.join();
    }

    Map<String, BooleanSupplier> conditions() {
        return conditions;
    }

    void stop(Duration patience) {
        drainEnd = System.nanoTime() + patience.toNanos();
        // Services that are still starting end with the process, which is as safe as any crash.
        while (started.isDone() && !opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (Exception failure) {
                Logger.getLogger(Host.class.getName()).log(Level.WARNING, "A service did not stop cleanly", failure);
            }
        }
    }

    /** Arrow, DuckDB and SQLite unpack their native code at each start, and a killed process leaves its copy behind. */
    private void deleteLeftLibraries() {
        data.deleteFiles("tmp", "{jnilib-*.tmp,libduckdb_java*,sqlite-*sqlitejdbc*}");
    }

    static void orExit(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error failure) {
            GranaryException error = GranaryException.from(failure);
            if (error.code() == ErrorCode.INTERNAL_ERROR) {
                failure.printStackTrace();
            }
            System.err.println("granary: " + error.getMessage());
            // Quarkus may be half started, and its shutdown hook would wait for the rest.
            Runtime.getRuntime().halt(1);
        }
    }
}
