package dev.granary.e2e;

import static dev.granary.e2e.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The flash cache of a real server, through clean stops and kill -9. Every answer is compared with that from the segments. */
class WarmRestartTest {
    private static final int ROUNDS = Integer.getInteger("granary.restart.rounds", 1);
    private static final String CACHE = "granary_flash_cache_";
    private static final String STAR =
            "SELECT d.region, COUNT(*), SUM(f.amount) FROM facts f, shops d WHERE f.shop = d.id GROUP BY d.region ORDER BY 1";
    private static final String SECRET = "SELECT SUM(n) FROM secret";

    private final Random random = new Random(Long.getLong("granary.crash.seed", 1));

    @TempDir
    private Path folder;

    @Test
    void cachedRowsAndJoinCodesOutliveTheServerAndNeverChangeAnAnswer() throws IOException {
        Path keys = Files.writeString(folder.resolve("keys"), "5a".repeat(32));
        Files.setPosixFilePermissions(keys, PosixFilePermissions.fromString("rw-------"));
        ServerOptions options = Apps.server(folder.resolve("data")).keyFile(keys);
        try (ServerProcess server = options.start();
                GranaryClient client = server.client()) {
            client.execute("""
                    CREATE TABLE shops (id NUMBER(9) PRIMARY KEY, region NUMBER(9));
                    INSERT INTO shops SELECT LEVEL, MOD(LEVEL, 7) FROM dual CONNECT BY LEVEL <= 100;
                    CREATE TABLE facts (shop NUMBER(9), amount NUMBER(9));
                    INSERT INTO facts SELECT a.id, a.id * b.id FROM shops a, shops b;
                    CREATE BITMAP INDEX by_region ON facts (d.region) FROM facts f, shops d WHERE f.shop = d.id;
                    CREATE TABLE secret (n NUMBER(9) ENCRYPT);
                    INSERT INTO secret VALUES (42)
                    """);
            check(client);
            settle(client);
            await(() -> client.metric(CACHE + "unsaved_tables") == 0);
            assertThat(client.metric(CACHE + "segments")).isEqualTo(3);
            server.kill();
        }
        try (ServerProcess server = options.start();
                GranaryClient client = server.client()) {
            assertThat(client.metric(CACHE + "segments"))
                    .as("all but the encrypted one")
                    .isEqualTo(2);
            assertThat(folder.resolve("data/cells/1/flash-cache").toFile().list())
                    .hasSize(2);
            client.query(STAR);
            assertThat(client.metric(CACHE + "coded_joins_total")).isEqualTo(1);
            client.execute("DELETE FROM facts WHERE amount < 50");
            check(client);
            settle(client);
            // The codes are now of a dimension that is no more, and no read has told the cell.
            client.execute("UPDATE shops SET region = 9 WHERE id = 3");
        }
        for (int round = 0; round <= ROUNDS; round++) {
            try (ServerProcess server = options.start();
                    GranaryClient client = server.client()) {
                if (round == 0) {
                    assertThat(client.metric(CACHE + "segments")).isGreaterThanOrEqualTo(2);
                }
                check(client);
                for (int change = 0; round < ROUNDS && change < 4; change++) {
                    client.execute(change());
                    client.query(STAR);
                }
                LockSupport.parkNanos(random.nextInt(30_000_000));
                server.kill();
            }
        }
    }

    private String change() {
        int shop = 1 + random.nextInt(100);
        return switch (random.nextInt(4)) {
            case 0 -> "DELETE FROM facts WHERE shop = " + shop;
            case 1 -> "UPDATE facts SET amount = amount + 1 WHERE shop = " + shop;
            case 2 -> "UPDATE shops SET region = region + 1 WHERE id = " + shop;
            default -> "INSERT INTO facts SELECT a.id, b.id FROM shops a, shops b";
        };
    }

    private static void check(GranaryClient client) {
        assertThat(client.query(STAR).rows())
                .isNotEmpty()
                .isEqualTo(client.query("ALTER SESSION SET cell_flash_cache = FALSE; " + STAR)
                        .rows());
        assertThat(client.query(SECRET).rows()).containsExactly(List.of(new BigDecimal(42)));
    }

    private static void settle(GranaryClient client) {
        await(() -> client.metric(CACHE + "pending_segments") == 0);
    }
}
