package dev.granary.e2e.encryption;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.granary.bench.standby.LocalPair;
import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.guard.GuardCommand;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rotation, and what a missing key does, on a primary and its standby that each have a key file of their own. */
class MasterKeysTest {
    private static final String FIRST = "11".repeat(32);
    private static final String SECOND =
            Base64.getEncoder().encodeToString("thirty-two bytes of a second key".getBytes(UTF_8));
    private static final String STRANGER = "ee".repeat(32);
    private static final String WORDS = "SELECT LISTAGG(word, ' ') WITHIN GROUP (ORDER BY word) FROM t";

    @TempDir
    Path folder;

    @Test
    void rotationStrandsNothingAndAWrongKeyLosesNothing() throws IOException {
        try (LocalPair pair = new LocalPair(this::options)) {
            GranaryClient east = pair.client("east");
            GranaryClient west = pair.client("west");
            assertRefused(() -> east.execute("CREATE TABLESPACE safe ENCRYPTION ENCRYPT"), "does not exist");
            keys("east", "not a key");
            assertRefused(() -> east.execute("CREATE TABLE t (word VARCHAR2(9) ENCRYPT)"), "line 1");
            keys("east", "# the first", FIRST);
            east.execute("""
                    CREATE TABLE t (word VARCHAR2(9) ENCRYPT); CREATE TABLE open (n NUMBER);
                    INSERT INTO t VALUES ('a'); INSERT INTO open VALUES (1);
                    CREATE DATABASE LINK self CONNECT TO admin IDENTIFIED BY "%s" USING 'granary://127.0.0.1:%d'""".formatted(Apps.PASSWORD, east.url().getPort()));
            String retried = "SELECT MAX(word) FROM t; INSERT INTO open VALUES (2)";
            east.withIdempotencyKey("once").execute(retried);
            String before = one(east, "SELECT current_scn FROM v$database");
            new JobsClient(east)
                    .run(
                            "backup",
                            Map.of("repository", folder.resolve("backups").toString()));

            pair.join();
            keys("west", STRANGER);
            assertRefused(() -> one(west, WORDS), one(east, "SELECT master_key_id FROM v$encryption_keys"));
            assertThat(one(west, "SELECT SUM(n) FROM open")).isEqualTo("3");

            keys("east", SECOND);
            assertRefused(() -> east.execute("ADMINISTER KEY MANAGEMENT SET KEY"), "does not hold master key");
            keys("east", FIRST, SECOND);
            east.execute("ADMINISTER KEY MANAGEMENT SET KEY; INSERT INTO t VALUES ('b')");
            pair.server("east").kill();
            keys("east", STRANGER);
            pair.restart("east");
            pair.awaitInSync();
            assertRefused(() -> one(east, WORDS), "does not hold master key");
            assertRefused(() -> east.execute("INSERT INTO t VALUES ('x')"), "does not hold master key");
            east.withIdempotencyKey("keyless").execute("INSERT INTO open VALUES (3)");

            keys("east", SECOND);
            assertThat(one(east, WORDS)).isEqualTo("a b");
            assertThat(one(east, WORDS + " AS OF SCN " + before)).isEqualTo("a");
            assertThat(one(east, "SELECT COUNT(*) FROM t@self")).isEqualTo("2");
            assertThat(east.withIdempotencyKey("once").execute(retried).get(0).value())
                    .isEqualTo("a");
            assertThat(one(east, "SELECT SUM(n) FROM open")).isEqualTo("6");

            keys("west", SECOND);
            pair.guard("east").run(new GuardCommand.Switchover());
            pair.awaitInSync();
            west.execute("INSERT INTO t VALUES ('c')");
            assertThat(one(west, WORDS)).isEqualTo("a b c");
            exportsWhatAFailoverSetAside(pair);
        }
        restoresUnderTheKeyOfItsTime();
    }

    /** Even the key of these rows is in a commit that is set aside. */
    private void exportsWhatAFailoverSetAside(LocalPair pair) {
        pair.server("east").kill();
        pair.client("west").execute("ADMINISTER KEY MANAGEMENT SET KEY; INSERT INTO t VALUES ('lost')");
        pair.server("west").kill();
        pair.restart("east");
        pair.guard("east").run(new GuardCommand.Failover(true));
        pair.restart("west");
        pair.guard("west").run(new GuardCommand.Reinstate());
        pair.awaitInSync();

        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        pair.guard("west")
                .fetch(Iterables.getLast(pair.guard("west").setAside()).files().get(0), rows);
        GranaryClient east = pair.client("east");
        east.execute("CREATE TABLE found (c1 VARCHAR2(9) ENCRYPT)");
        east.load("found", "lost.parquet", new ByteArrayInputStream(rows.toByteArray()), Map.of(), new Cancellation());
        assertThat(one(east, "SELECT c1 FROM found")).isEqualTo("lost");
    }

    private void restoresUnderTheKeyOfItsTime() throws IOException {
        keys("restored", SECOND);
        try (ServerProcess restored = options("restored").start()) {
            GranaryClient client = restored.client();
            new JobsClient(client)
                    .run(
                            "restore",
                            Map.of("repository", folder.resolve("backups").toString()));
            assertRefused(() -> one(client, WORDS), "does not hold master key");
            keys("restored", FIRST, SECOND);
            assertThat(one(client, WORDS)).isEqualTo("a");

            // Even with no rows left, the past needs the key.
            String before = one(client, "SELECT current_scn FROM v$database");
            client.execute("DELETE FROM t; DROP DATABASE LINK self");
            keys("restored", STRANGER);
            assertRefused(() -> client.execute("ADMINISTER KEY MANAGEMENT SET KEY"), "does not hold master key");
            client.execute("ADMINISTER KEY MANAGEMENT SET KEY FORCE; ADMINISTER KEY MANAGEMENT SET KEY");
            assertThat(one(client, WORDS + " AS OF SCN " + before)).isEqualTo("a");
        }
    }

    private ServerOptions options(String site) {
        return Apps.server(folder.resolve(site))
                .keyFile(folder.resolve(site + ".keys"))
                .backupLocations(folder.toString());
    }

    private void keys(String site, String... lines) throws IOException {
        Files.write(folder.resolve(site + ".keys"), List.of(lines));
    }

    private static String one(GranaryClient client, String sql) {
        return Answers.lines(client.query(sql)).get(0);
    }

    private static void assertRefused(Runnable work, String inMessage) {
        assertThatThrownBy(work::run)
                .hasMessageContaining(inMessage)
                .hasFieldOrPropertyWithValue("code", ErrorCode.KEY_UNAVAILABLE);
    }
}
