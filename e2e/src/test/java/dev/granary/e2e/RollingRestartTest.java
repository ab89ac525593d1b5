package dev.granary.e2e;

import static dev.granary.e2e.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.App;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.placement.LoopbackPorts;
import dev.granary.protocol.channel.ServiceSecret;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Services that are known by name and come back at another IP address, as pods do. The one cell has the only copies. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@EnabledOnOs(value = OS.LINUX, disabledReason = "Others have only one loopback address")
class RollingRestartTest {
    private static final Map<App, Integer> PORTS =
            Map.of(App.CATALOG, LoopbackPorts.reserve(), App.CELL, LoopbackPorts.reserve());
    private static final Map<App, String> HOSTS = new HashMap<>();
    private static final Map<App, ServerProcess> RUNNING = new HashMap<>();

    @TempDir
    private static Path folder;

    private static int lastHost = 1;
    private static GranaryClient client;

    @BeforeAll
    static void start() {
        launchAtNewAddress(App.CATALOG);
        launchAtNewAddress(App.CELL);
        RUNNING.put(App.COORDINATOR, ServerProcess.launch(options(App.COORDINATOR, "coordinator")));
        RUNNING.values().forEach(ServerProcess::awaitReady);
        client = RUNNING.get(App.COORDINATOR).client();
    }

    @AfterAll
    static void stop() {
        RUNNING.values().forEach(ServerProcess::kill);
    }

    @Test
    void noStatementFailsWhileTheCatalogAndTheCellRestart() {
        Ledger ledger = new Ledger();
        ledger.create(client);
        client.execute("CREATE TABLE counter AS SELECT 0 n FROM dual");
        AtomicInteger updates = new AtomicInteger();
        try (Workload workload = new Workload(1, Duration.ofMillis(100))) {
            workload.add(Set.of(), random -> ledger.load(client, 200));
            workload.add(Set.of(), random -> ledger.insert(client, 3));
            workload.add(Set.of(), random -> ledger.read(client, random.nextBoolean()));
            workload.add(Set.of(), random -> {
                client.execute("UPDATE counter SET n = n + 1");
                updates.incrementAndGet();
            });
            workload.awaitProgress();
            for (App app : List.of(App.CATALOG, App.CELL)) {
                RUNNING.get(app).close();
                assertThat(client.isReady()).isTrue();
                launchAtNewAddress(app).awaitReady();
                workload.awaitProgress();
            }
            workload.finish();
        }
        ledger.verify(client);
        assertThat(client.query("SELECT n FROM counter").rows().get(0).get(0)).hasToString(updates.toString());
    }

    @Test
    void aStoppingCatalogLetsATransactionWithLocksCommit() {
        client.execute("CREATE TABLE locked AS SELECT 1 n FROM dual");
        ServerProcess catalog = RUNNING.get(App.CATALOG);
        CompletableFuture<Void> restarted = CompletableFuture.completedFuture(null);
        try (GranaryClient session = client.openSession();
                GranaryClient probe = catalog.client()) {
            session.execute("UPDATE locked SET n = 2");
            // A successor follows at once, since ending the session waits for a catalog.
            restarted = CompletableFuture.runAsync(catalog::close)
                    .thenRun(() -> launchAtNewAddress(App.CATALOG).awaitReady());
            await(() -> !probe.isReady());
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            session.commit();
        } finally {
            restarted.join();
        }
        assertThat(client.query("SELECT n FROM locked").rows().get(0).get(0)).hasToString("2");
    }

    @Test
    void aStoppingCoordinatorFinishesItsLoadAndItsTokenHoldsOnAnother() throws IOException {
        client.execute("CREATE TABLE late (n NUMBER)");
        ServerProcess leaving = options(App.COORDINATOR, "leaving")
                .setting("quarkus.shutdown.delay", "1s")
                .start();
        try (GranaryClient loader = leaving.client();
                PipedOutputStream file = new PipedOutputStream()) {
            Http http = new Http(leaving);
            String token = http.send(http.post("/v1/tokens", "")).at("/token").asText();
            PipedInputStream content = new PipedInputStream(file);
            CompletableFuture<Long> loaded = CompletableFuture.supplyAsync(
                    () -> loader.load("late", "late.csv", content, Map.of(), new Cancellation()),
                    work -> new Thread(work).start());
            file.write(("n\n" + "1\n".repeat(1 << 20)).getBytes(StandardCharsets.UTF_8));
            await(() -> loader.metric("granary_statements_running") == 1);

            ProcessHandle.of(leaving.pid()).orElseThrow().destroy();
            await(() -> http.get("/q/health/ready").status() == 503);
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(2));
            file.close();

            assertThat(loaded.join()).isEqualTo(1 << 20);
            leaving.awaitExit();
            assertThat(new Http(RUNNING.get(App.COORDINATOR))
                            .sql("SELECT SUM(n) FROM late", "Authorization", "Bearer " + token)
                            .at("/results/0/rows/0/0")
                            .asInt())
                    .isEqualTo(1 << 20);
        } finally {
            leaving.kill();
        }
    }

    @Test
    void aCatalogThatStaysAwayFailsStatementsAndReadiness() {
        try (ServerProcess hasty = options(App.COORDINATOR, "hasty")
                        .setting("granary.restart-wait", "2s")
                        .start();
                GranaryClient asker = hasty.client()) {
            RUNNING.get(App.CATALOG).kill();
            assertThatThrownBy(() -> asker.execute("SELECT 1 FROM dual"))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE);
            await(() -> !asker.isReady());
        } finally {
            launchAtNewAddress(App.CATALOG).awaitReady();
        }
        assertThat(client.query("SELECT 1 FROM dual").rows()).hasSize(1);
    }

    @Test
    void aStoppingCoordinatorDoesNotWaitForACatalogThatIsGone() {
        client.execute("CREATE SEQUENCE reserved CACHE 20");
        ServerProcess patient = options(App.COORDINATOR, "patient")
                .setting("granary.restart-wait", "1h")
                .start();
        try (GranaryClient asker = patient.client()) {
            // It will want to give the other numbers back.
            asker.execute("SELECT reserved.NEXTVAL FROM dual");
            RUNNING.get(App.CATALOG).kill();
            ProcessHandle process = ProcessHandle.of(patient.pid()).orElseThrow();
            process.destroy();
            assertThat(process.onExit()).succeedsWithin(Duration.ofMinutes(2));
        } finally {
            patient.kill();
            launchAtNewAddress(App.CATALOG).awaitReady();
        }
    }

    private static ServerProcess launchAtNewAddress(App app) {
        String host = "127.0.0." + ++lastHost;
        HOSTS.put(app, host);
        try {
            Path draft = Files.write(
                    folder.resolve("hosts.new"),
                    HOSTS.entrySet().stream()
                            .map(entry -> entry.getValue() + " " + entry.getKey() + ".test")
                            .toList());
            Files.move(draft, folder.resolve("hosts"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        ServerProcess process = ServerProcess.launch(
                options(app, app.toString()).setting("granary." + app + ".listen", host + ":" + PORTS.get(app)));
        RUNNING.put(app, process);
        return process;
    }

    private static ServerOptions options(App app, String name) {
        return Apps.of(app, folder.resolve(name))
                .environment(ServiceSecret.VARIABLE, "the secret of a rolling warehouse")
                .setting("jdk.net.hosts.file", folder.resolve("hosts").toString())
                // Defaults for the JVM's and gRPC's caches of names that would outlast the test.
                .setting("sun.net.inetaddr.ttl", "3600")
                .setting("networkaddress.cache.ttl", "3600")
                .setting("granary.restart-wait", "1m")
                .setting("granary.catalog.address", "catalog.test:" + PORTS.get(App.CATALOG))
                .setting("granary.cell.address", "cell.test:" + PORTS.get(App.CELL));
    }
}
