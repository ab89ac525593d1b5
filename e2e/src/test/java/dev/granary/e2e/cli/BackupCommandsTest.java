package dev.granary.e2e.cli;

import static dev.granary.e2e.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.App;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Grid;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Backups and restores of real warehouses, by the command line and through REST. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class BackupCommandsTest {
    private static final int RESTORES = Integer.getInteger("granary.backup.restores", 1);
    private static final String ROWS = "SELECT id, part, amount FROM sales ORDER BY id";
    private static final String SALES = """
            CREATE TABLE sales (id NUMBER PRIMARY KEY, part NUMBER, amount NUMBER(10,2))
              PARTITION BY LIST (part) (PARTITION p0 VALUES (0), PARTITION p1 VALUES (1));
            INSERT INTO sales VALUES (1, 0, 1.25), (2, 1, 2.5), (3, 1, NULL)""";

    @TempDir
    Path folder;

    @Test
    void aDestroyedWarehouseComesBackAtAnyCommit() throws IOException {
        Cli cli = new Cli(folder);
        String repository = folder.resolve("repository").toString();
        NavigableMap<Long, List<List<Object>>> history = new TreeMap<>();
        Random random = new Random(1);
        try (ServerProcess server = Apps.server(folder.resolve("source"))
                .cells(2)
                .setting("granary.backup.archive-to", repository)
                .setting("granary.backup.archive-interval", "50ms")
                .start()) {
            GranaryClient client = server.client();
            JobsClient jobs = new JobsClient(client);
            client.execute(SALES + "; CREATE SEQUENCE ids START WITH 10");
            client.execute(
                    "CREATE TOPIC sold AS 'sold' ON BROKER absent; CREATE CAPTURE sold FROM sales TO TOPIC sold");
            client.execute(
                    "CREATE MINING MODEL twice USING linear_regression (target = y) AS SELECT LEVEL x, 2 * LEVEL y FROM dual CONNECT BY LEVEL < 9");
            client.execute(
                    "CREATE MATERIALIZED VIEW totals REFRESH ON COMMIT ENABLE QUERY REWRITE AS SELECT part, COUNT(*) n FROM sales GROUP BY part");
            await(() -> client.metric("granary_backup_archived_scn") > 0);
            for (int step = 0; step < 40; step++) {
                client.execute(statement(random, step));
                history.put(scnOf(client), client.query(ROWS).rows());
                if (step % 15 == 5) {
                    jobs.run("backup", Map.of("repository", repository, "keep", 3));
                }
            }
            await(() -> client.metric("granary_backup_archived_scn") >= history.lastKey());
            Cli.Outcome verified =
                    cli.run("backup", "verify", "--url", server.url().toString(), "--from", repository, "--restore");
            assertThat(verified.out()).as(verified.err()).contains("Intact: 3 backups", "compared with the warehouse");
            assertThat(verified.out()).doesNotContain("; 0 compared");
            assertThat(verified.err()).isEmpty();

            List<Map<?, ?>> backups = JobsClient.objects(jobs.listBackups(repository), "backups");
            history.headMap(JobsClient.number(backups.get(0), "scn")).clear();
            server.kill();
        }
        Folders.delete(folder.resolve("source"));

        List<Long> scns = List.copyOf(history.keySet());
        for (int round = 0; round < RESTORES; round++) {
            long scn = scns.get(random.nextInt(scns.size()));
            Cli.Outcome restored =
                    cli.run("restore", "--from", "repository", "--data", "copy", "--cells", "3", "--scn", "" + scn);
            assertThat(restored.out()).as(restored.err()).startsWith("Restored SCN " + scn);
            try (ServerProcess copy = Apps.server(folder.resolve("copy")).start()) {
                assertThat(copy.client().query(ROWS).rows()).isEqualTo(history.get(scn));
                assertThat(copy.client()
                                .query("SELECT state FROM user_captures")
                                .value())
                        .isEqualTo("STOPPED");
                assertThat(copy.client()
                                .query("SELECT ROUND(PREDICTION(twice USING 21 x)) FROM dual")
                                .value())
                        .isEqualTo(42.0);
                copy.client().execute("INSERT INTO sales (id, part) VALUES (ids.NEXTVAL, 0)");
                assertThat(copy.client()
                                .query("SELECT /*+ REWRITE_OR_ERROR */ COUNT(*) FROM sales")
                                .rows())
                        .isEqualTo(copy.client()
                                .query("SELECT /*+ NOREWRITE */ COUNT(*) FROM sales")
                                .rows());
            }
            assertThat(cli.run("restore", "--from", "repository", "--data", "copy")
                            .err())
                    .contains("is not empty");
            Folders.delete(folder.resolve("copy"));
        }
    }

    /** Single rows fill partitions with small segments, which compaction merges meanwhile. */
    private static String statement(Random random, int step) {
        return switch (random.nextInt(12)) {
            case 0 -> "UPDATE sales SET amount = amount + 1 WHERE MOD(id, 3) = " + random.nextInt(3);
            case 1 -> "DELETE FROM sales WHERE MOD(id, 5) = " + random.nextInt(5);
            case 2 -> "ALTER TABLE sales TRUNCATE PARTITION p1 UPDATE INDEXES";
            case 3 -> "ALTER TABLE sales ADD (extra" + step + " NUMBER DEFAULT 1)";
            case 4 -> "CREATE TABLE copy" + step + " AS SELECT * FROM sales";
            default ->
                "INSERT INTO sales (id, part, amount) VALUES (ids.NEXTVAL, %d, %d / 4)"
                        .formatted(random.nextInt(4) / 3, step);
        };
    }

    @Test
    void aKilledServiceResumesAndAKilledRestoreLeavesNoWarehouse() throws IOException {
        Path repository = folder.resolve("repository");
        Map<String, String> parameters = Map.of("repository", repository.toString());
        String address = "127.0.0.1:" + LoopbackPorts.reserve();
        List<List<Object>> rows;
        try (Grid grid = new Grid(folder.resolve("grid"), 1, 1, Map.of("granary.backup.address", address))) {
            GranaryClient client = grid.client();
            JobsClient jobs = new JobsClient(client);
            client.execute(SALES);
            rows = client.query(ROWS).rows();
            ServerOptions service = Apps.of(App.BACKUP, folder.resolve("service"))
                    .environment("GRANARY_SERVICE_SECRET", grid.secret())
                    .setting("granary.catalog.address", grid.address("catalog"))
                    .setting("granary.backup.address", address)
                    .backupLocations(repository.toString());
            try (ServerProcess doomed = service.start()) {
                // The stalled cell keeps the backup from ending, until it is given up on.
                grid.whileStalled("cell-1", () -> {
                    await(() ->
                            jobs.start("nightly", "backup", parameters).step().equals("Copying segments"));
                    doomed.kill();
                });
            }
            assertThatThrownBy(() -> jobs.find("nightly")).hasMessageContaining("The backup service");
            try (ServerProcess restarted = service.start()) {
                assertThat(JobsClient.objects(jobs.listBackups(repository.toString()), "backups"))
                        .isEmpty();
                JobsClient.State state = jobs.find("nightly").state();
                assertThat(state).isIn(JobsClient.State.INTERRUPTED, JobsClient.State.FAILED);
                jobs.run(state == JobsClient.State.FAILED ? "again" : "nightly", "backup", parameters, status -> {});
                assertThat(jobs.run("prune", Map.of("repository", repository, "keep", 1)))
                        .containsEntry("keptBackups", 1L);
                assertThat(restarted.client().metric("granary_backup_age_seconds"))
                        .isNotNaN();
            }
        }

        // The restore waits for this prune, which never falls silent.
        Path lease = Files.createFile(repository.resolve("leases/prune_other_1"));
        Files.setLastModifiedTime(lease, FileTime.from(Instant.now().plus(Duration.ofDays(1))));
        Cli cli = new Cli(folder);
        Process restore = cli.command("restore", "--from", "repository", "--data", "copy")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        await(() -> !restore.isAlive() || Files.exists(folder.resolve("copy/jobs/named")));
        List<ProcessHandle> servers = restore.descendants().toList();
        restore.destroyForcibly().onExit().join();
        servers.forEach(server -> server.onExit().join());
        assertThatThrownBy(() -> Apps.server(folder.resolve("copy")).start().close())
                .hasMessageContaining("did not finish");

        Files.delete(lease);
        Cli.Outcome again = cli.run("restore", "--from", "repository", "--data", "copy");
        assertThat(again.status()).as(again.err()).isZero();
        try (ServerProcess copy = Apps.server(folder.resolve("copy")).start()) {
            assertThat(copy.client().query(ROWS).rows()).isEqualTo(rows);
        }
        assertThat(cli.run("backup", "create", "--data", "copy", "--to", "repository")
                        .err())
                .contains("belongs to another database");
        assertThat(cli.run("backup", "create", "--data", "cpoy", "--to", "repository")
                        .err())
                .contains("There is no warehouse");
    }

    private static long scnOf(GranaryClient client) {
        return ((BigDecimal) client.query("SELECT current_scn FROM v$database").value()).longValueExact();
    }
}
