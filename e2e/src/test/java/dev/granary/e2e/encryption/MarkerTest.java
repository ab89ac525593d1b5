package dev.granary.e2e.encryption;

import static dev.granary.e2e.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.MemoryBudget;
import dev.granary.client.Result;
import dev.granary.client.ResultListener;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.client.Stats;
import dev.granary.e2e.Apps;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Takes a marker through every place where values rest, and searches the disks for it on the way. */
@EnabledOnOs(OS.LINUX)
class MarkerTest {
    /** Short enough for the engine's own statistics to hold it whole. */
    private static final String MARKER = "Zq7xKw9J";

    private static final int ROWS = 600_000;
    private static final List<String> PLACES =
            List.of("catalog", "segments", "flash-cache", "filters", "spill", "loads", "backups", "bundle");

    @TempDir
    Path folder;

    @Test
    void theSearchFindsItEverywhereWithoutEncryption() {
        assertThat(work(options(), "").found()).containsAll(PLACES);
    }

    @Test
    void itIsNowhereWithEncryption(@TempDir Path elsewhere) throws IOException {
        Path keys = Files.writeString(elsewhere.resolve("keys"), "c3".repeat(32));
        Disks disks = work(options().keyFile(keys), "ENCRYPTION ENCRYPT");
        assertThat(disks.searched()).containsAll(PLACES);
        assertThat(disks.found()).isEmpty();
    }

    private ServerOptions options() {
        return Apps.server(folder.resolve("data"))
                .cells(2)
                .memory(MemoryBudget.parse("1g"))
                .backupLocations(folder.toString());
    }

    private Disks work(ServerOptions options, String encryption) {
        Disks disks = new Disks(folder, MARKER);
        try (ServerProcess server = options.start();
                GranaryClient client = server.client()) {
            client.execute("CREATE TABLESPACE safe " + encryption + """
                    ;
                    CREATE TABLE t (n NUMBER, secret VARCHAR2(20)) TABLESPACE safe NOCOMPRESS PARTITION BY HASH (n) PARTITIONS 2;
                    CREATE TABLE kinds (secret VARCHAR2(20) PRIMARY KEY, label VARCHAR2(20)) TABLESPACE safe NOCOMPRESS""");
            client.load(
                    "t",
                    "t.csv",
                    rows(() -> await(() -> {
                        disks.search(server);
                        return disks.searched().contains("loads");
                    })),
                    Map.of(),
                    new Cancellation());
            client.withIdempotencyKey("once")
                    .execute("SELECT MAX(secret) FROM t; INSERT INTO kinds VALUES ('%s', '%s')"
                            .formatted(MARKER, MARKER));
            client.execute("""
                    CREATE INDEX by_n ON t (n);
                    CREATE BITMAP INDEX by_secret ON t (secret) LOCAL;
                    CREATE MATERIALIZED VIEW totals NOCOMPRESS AS SELECT secret, COUNT(*) n FROM t GROUP BY secret;
                    UPDATE kinds SET label = label || '!'""");
            if (!encryption.isEmpty()) {
                client.execute(
                        "CREATE DATABASE LINK far CONNECT TO u IDENTIFIED BY \"%s\" USING 'far'".formatted(MARKER));
            }
            assertOffloads(client);
            await(() -> client.metric("granary_flash_cache_pending_segments") == 0);
            assertThat(client.metric("granary_flash_cache_segments")).isPositive();
            assertOffloads(client);
            sort(client, () -> disks.search(server));

            JobsClient jobs = new JobsClient(client);
            jobs.run("backup", Map.of("repository", folder.resolve("backups").toString()));
            client.execute("ALTER TABLESPACE safe READ ONLY");
            jobs.run(
                    "export",
                    Map.of(
                            "tablespaces",
                            List.of("safe"),
                            "to",
                            folder.resolve("bundle").toString()));
            disks.search(server);
        }
        return disks;
    }

    private static void assertOffloads(GranaryClient client) {
        Result result =
                client.query("SELECT label, SUM(n) FROM t JOIN kinds USING (secret) WHERE n < 100 GROUP BY label");
        assertThat(Answers.lines(result)).containsExactly(MARKER + "! | 4950");
        assertThat(result.stats().bytesReturned()).isLessThan(result.stats().bytesEligible() / 100);
        assertThat(Answers.lines(client.query("SELECT secret FROM t WHERE n = 77777")))
                .containsExactly(MARKER);
        assertThat(Answers.lines(client.query("SELECT COUNT(*) FROM t WHERE secret = '%s'".formatted(MARKER))))
                .containsExactly("" + ROWS);
    }

    /** A file that stops before its end, while its rows wait in the coordinator. */
    private static InputStream rows(Runnable beforeEnd) {
        String csv = IntStream.range(0, ROWS)
                .mapToObj(n -> n + "," + MARKER + "\n")
                .collect(Collectors.joining("", "n,secret\n", ""));
        return new SequenceInputStream(new ByteArrayInputStream(csv.getBytes(UTF_8)), new InputStream() {
            @Override
            public int read(byte[] bytes, int at, int length) {
                return read();
            }

            @Override
            public int read() {
                beforeEnd.run();
                return -1;
            }
        });
    }

    /** Sorts more than the engines' memory, and gives up after the first row. */
    private static void sort(GranaryClient client, Runnable whileSpilled) {
        Cancellation enough = new Cancellation();
        assertThatThrownBy(() -> client.execute(
                        "SELECT n, RPAD(n, 500, secret) FROM t ORDER BY n DESC",
                        new ResultListener() {
                            @Override
                            public void start(List<Result.Column> columns) {}

                            @Override
                            public void row(List<Object> values) {
                                if (!enough.isCancelled()) {
                                    assertThat(values.get(1).toString()).startsWith((ROWS - 1) + MARKER);
                                    whileSpilled.run();
                                    enough.cancel();
                                }
                            }

                            @Override
                            public void end(long rowsAffected, Stats stats) {}
                        },
                        enough))
                .hasFieldOrPropertyWithValue("code", ErrorCode.CANCELLED);
    }
}
