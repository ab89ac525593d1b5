package dev.granary.e2e.trino;

import static dev.granary.e2e.trino.Tickets.issued;
import static io.restassured.RestAssured.given;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.client.SnapshotClient;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.Waiting;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.Cancellation;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots, splits and tickets, without Trino. */
@ExtendWith(SharedServers.Resolver.class)
class TicketsTest {
    private static ServerProcess server;
    private static GranaryClient admin;
    private static GranaryClient reader;

    @BeforeAll
    static void start(SharedServers servers) {
        server = servers.withCells(3);
        admin = server.client();
        admin.execute("CREATE USER tk_reader IDENTIFIED BY pass; GRANT CREATE SESSION TO tk_reader");
        reader = admin.as("tk_reader", "pass");
        create("tk_rows");
    }

    @Test
    void splitsGiveEveryRowOnceAndOnlyFromThePartitionsThatAreLeft() {
        try (SnapshotClient snapshot = new SnapshotClient(admin)) {
            assertThat(snapshot.split("SELECT n FROM tk_rows", OptionalLong.empty())
                            .orElseThrow())
                    .extracting(split -> split.tickets().get(0).cell())
                    .hasSize(3)
                    .doesNotHaveDuplicates();
            assertThat(read(snapshot, "SELECT n FROM tk_rows")).containsExactly(range(1, 900));
            assertThat(issued(snapshot, "SELECT n FROM tk_rows WHERE n BETWEEN 310 AND 320"))
                    .hasSize(1);
            assertThat(read(snapshot, "SELECT n FROM tk_rows WHERE n BETWEEN 310 AND 320"))
                    .containsExactly(range(310, 320));
            assertThat(issued(snapshot, "SELECT n FROM tk_rows WHERE secret < 0"))
                    .isEmpty();
        }
    }

    @Test
    void aLargeSegmentIsCutByPositionWithoutItsDeletedRows() {
        admin.execute("""
                CREATE TABLE tk_wide AS SELECT LEVEL n, TO_CLOB('x') text FROM dual CONNECT BY LEVEL <= 100000;
                DELETE FROM tk_wide WHERE MOD(n, 100) = 0""");
        long[] left =
                LongStream.rangeClosed(1, 100_000).filter(n -> n % 100 != 0).toArray();
        try (SnapshotClient snapshot = new SnapshotClient(admin)) {
            List<byte[]> tickets = issued(snapshot, "SELECT n, text FROM tk_wide");
            assertThat(tickets).hasSizeGreaterThan(2);
            assertThat(Tickets.numbers(server, tickets)).isEqualTo(left);
            Waiting.await(() -> admin.metric("granary_flash_cache_pending_segments") == 0);
            assertThat(Tickets.numbers(server, tickets)).isEqualTo(left);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT COUNT(*) FROM tk_rows",
                "SELECT DISTINCT secret FROM tk_rows",
                "SELECT ROWNUM FROM tk_rows",
                "SELECT n FROM tk_rows FETCH FIRST 5 ROWS ONLY",
                "SELECT RANK() OVER (ORDER BY n) FROM tk_rows",
                "SELECT a.n FROM tk_rows a JOIN tk_rows b ON a.n = b.secret",
                "SELECT n FROM tk_rows WHERE secret = (SELECT MAX(secret) FROM tk_rows)",
                "SELECT n FROM dual LEFT JOIN tk_rows ON n = 1"
            })
    void aQueryWhosePiecesWouldNotAddUpIsNotSplit(String query) {
        try (SnapshotClient snapshot = new SnapshotClient(admin)) {
            assertThat(snapshot.split(query, OptionalLong.empty())).isEmpty();
        }
    }

    @Test
    void aSnapshotSeesNoLaterCommitAndIsItsTakersAloneToRead() {
        create("tk_changing");
        SnapshotClient snapshot = new SnapshotClient(admin);
        admin.execute("DELETE FROM tk_changing WHERE n > 5; INSERT INTO tk_changing VALUES (0, 0)");
        assertThat(read(snapshot, "SELECT n FROM tk_changing")).containsExactly(range(1, 900));
        assertThat(snapshot.describe("admin", "tk_changing").rows()).isEqualTo(900);
        assertThatThrownBy(() -> snapshot.read("DELETE FROM tk_changing", new Cancellation()))
                .hasMessageContaining("Only a query");
        assertThatThrownBy(() -> issued(snapshot, "DROP TABLE tk_changing")).hasMessageContaining("Only a query");
        snapshot.close();
        assertThatThrownBy(snapshot::tables).hasMessageContaining("not held here");

        String id = given().auth()
                .preemptive()
                .basic("admin", Apps.PASSWORD)
                .post(server.url() + "/v1/snapshots")
                .path("id");
        String path = server.url() + "/v1/snapshots/" + id;
        given().auth()
                .preemptive()
                .basic("tk_reader", "pass")
                .get(path + "/tables")
                .then()
                .statusCode(410);
        given().auth()
                .preemptive()
                .basic("admin", Apps.PASSWORD)
                .delete(path)
                .then()
                .statusCode(204);
    }

    @Test
    void aTicketThatIsAlteredOrForAnotherWarehouseIsRefused(SharedServers servers) {
        try (SnapshotClient snapshot = new SnapshotClient(admin)) {
            byte[] ticket =
                    issued(snapshot, "SELECT n FROM tk_rows WHERE n <> 123456").get(0);
            assertThat(new String(ticket, UTF_8)).doesNotContain("SELECT", "123456");
            for (int at = 0; at < ticket.length; at += 11) {
                byte[] altered = ticket.clone();
                altered[at] ^= 1;
                assertThat(Tickets.refusal(server, altered)).contains("not valid here");
            }
            for (int length : new int[] {0, 5, ticket.length - 1, ticket.length + 1}) {
                assertThat(Tickets.refusal(server, Arrays.copyOf(ticket, length)))
                        .contains("not valid here");
            }
            assertThat(Tickets.refusal(server, new byte[(8 << 20) + 1])).contains("over 8 MiB");
            assertThat(Tickets.refusal(servers.withCells(1), ticket)).contains("not valid here");
            assertThat(Tickets.redeem(server, ticket).statusCode()).isEqualTo(200);
        }
    }

    @Test
    void aSnapshotNeedsThePrivilegeBothWhenItWasTakenAndNow() {
        create("tk_private");
        String query = "SELECT n FROM admin.tk_private";
        try (SnapshotClient before = new SnapshotClient(reader)) {
            assertThat(before.tables()).noneMatch(name -> name.name().equals("TK_PRIVATE"));
            assertThatThrownBy(() -> before.describe("admin", "tk_private")).hasMessageContaining("does not exist");
            admin.execute("GRANT SELECT ON tk_private TO tk_reader");
            assertThatThrownBy(() -> issued(before, query)).hasMessageContaining("does not exist");
        }
        try (SnapshotClient granted = new SnapshotClient(reader)) {
            assertThat(read(granted, query)).hasSize(900);
            admin.execute("CREATE POLICY few ON tk_private USING (n < 3)");
            assertThatThrownBy(() -> issued(granted, query)).hasMessageContaining("have changed since");
            admin.execute("DROP POLICY few ON tk_private; REVOKE SELECT ON tk_private FROM tk_reader");
            assertThatThrownBy(() -> issued(granted, query)).hasMessageContaining("does not exist");
            assertThatThrownBy(() -> granted.read(query, new Cancellation())).hasMessageContaining("does not exist");
        }
    }

    @Test
    void policiesAndMasksHoldAndNeitherSplitsNorFiguresTellOfWhatTheyHide() {
        create("tk_guarded");
        admin.execute("""
                CREATE TABLE tk_allowed (n NUMBER); INSERT INTO tk_allowed VALUES (7); INSERT INTO tk_allowed VALUES (707);
                CREATE POLICY listed ON tk_guarded USING (n IN (SELECT n FROM tk_allowed));
                GRANT SELECT ON tk_guarded TO tk_reader""");
        try (SnapshotClient snapshot = new SnapshotClient(reader)) {
            assertThat(read(snapshot, "SELECT secret FROM admin.tk_guarded")).containsExactly(70, 7070);
            assertThat(issued(snapshot, "SELECT n FROM admin.tk_guarded WHERE secret = 4000"))
                    .hasSameSizeAs(issued(snapshot, "SELECT n FROM admin.tk_guarded WHERE secret = -1"));
            assertThat(read(snapshot, "SELECT n FROM admin.tk_guarded WHERE 1 / (secret - 4000) < 1"))
                    .containsExactly(7, 707);
            assertThat(snapshot.describe("admin", "tk_guarded").rows()).isNull();
        }
        admin.execute("DROP POLICY listed ON tk_guarded; CREATE MASK last ON tk_guarded (secret) AS MOD(secret, 7)");
        try (SnapshotClient snapshot = new SnapshotClient(reader)) {
            assertThat(read(snapshot, "SELECT secret FROM admin.tk_guarded WHERE n = 400"))
                    .containsExactly(3);
            assertThat(snapshot.describe("admin", "tk_guarded").columns()).allMatch(column -> column.figures() == null);
        }
    }

    @Test
    void aPlanThatWouldGatherMoreThanItsBudgetPointsToTrino() {
        String join = "EXPLAIN PLAN FOR SELECT COUNT(*) FROM tk_rows a FULL JOIN tk_rows b ON a.secret = b.secret";
        try (GranaryClient session = admin.openSession()) {
            assertThat(Answers.lines(session.query(join))).noneMatch(line -> line.contains("Trino"));
            session.execute("ALTER SESSION SET optimizer_table_scale = 1000000");
            assertThat(Answers.lines(session.query(join)))
                    .anyMatch(line -> line.matches(
                            "Note - the coordinator would gather about \\d+ MiB, more than its budget.*Trino.*"));
            assertThat(Answers.lines(session.query("EXPLAIN PLAN FOR SELECT * FROM tk_rows")))
                    .as("rows that only pass through")
                    .noneMatch(line -> line.contains("Trino"));
        }
    }

    private static void create(String table) {
        admin.execute("""
                CREATE TABLE %s (n NUMBER, secret NUMBER) PARTITION BY RANGE (n) (
                  PARTITION a VALUES LESS THAN (300), PARTITION b VALUES LESS THAN (600), PARTITION c VALUES LESS THAN (MAXVALUE));
                INSERT INTO %<s SELECT LEVEL, 10 * LEVEL FROM dual CONNECT BY LEVEL <= 900""".formatted(table));
    }

    private static long[] read(SnapshotClient snapshot, String query) {
        return Tickets.numbers(server, issued(snapshot, query));
    }

    private static long[] range(long first, long last) {
        return LongStream.rangeClosed(first, last).toArray();
    }
}
