package dev.granary.e2e.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.e2e.Apps;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.List;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.auth2.BasicAuthCredentialWriter;
import org.apache.arrow.flight.grpc.CredentialCallOption;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.flight.sql.FlightSqlClient.Transaction;
import org.junit.jupiter.api.Test;

/** Updates, batches, transactions and what else lasts for a connection. */
abstract class TransactionCases extends FlightFixture {
    @Test
    void updatesCountTheirRowsAndRunOnce() throws Exception {
        try (Statement statement = jdbc.createStatement()) {
            assertThat(statement.execute("CREATE TABLE counted (id NUMBER(5), n NUMBER(7,2))"))
                    .isFalse();
            assertThat(statement.executeUpdate("INSERT INTO counted SELECT n, 0 FROM many WHERE n <= 10;"))
                    .isEqualTo(10);
            assertThatThrownBy(() -> statement.execute("DELETE FROM counted; DELETE FROM counted"))
                    .hasStackTraceContaining("one statement");
        }
        assertThat(update("UPDATE counted SET n = n + ? WHERE id > ?", 0.25, 6)).isEqualTo(4);
        assertThat(update("MERGE INTO counted USING dual ON (id = ?) WHEN MATCHED THEN UPDATE SET n = ?", 1, 5))
                .isEqualTo(1);
        assertThat(update("DELETE FROM counted WHERE id = ?", 10)).isEqualTo(1);
        try (PreparedStatement insert = jdbc.prepareStatement("INSERT INTO counted VALUES (?, 100)")) {
            bind(insert, 11);
            insert.execute();
        }
        assertThat(stored("SELECT COUNT(*), SUM(n) FROM counted")).containsExactly("10|105.75");
    }

    @Test
    void aBatchIsAllOrNothingEvenInATransaction() throws Exception {
        rest.execute("CREATE TABLE batched (id NUMBER(3) PRIMARY KEY)");
        try (Connection own = connect("admin", Apps.PASSWORD)) {
            batch(own, 1, 2);
            assertThatThrownBy(() -> batch(own, 3, 1)).hasStackTraceContaining("ORA-00001");
            execute(own, "SET TRANSACTION READ WRITE");
            batch(own, 4, 5);
            assertThatThrownBy(() -> batch(own, 6, 1000)).hasStackTraceContaining("ORA-01438");
            execute(own, "COMMIT");
        }
        assertThat(stored("SELECT id FROM batched ORDER BY id")).containsExactly("1", "2", "4", "5");
    }

    @Test
    void anEmptyBatchDoesNotRunTheLastOneAgain() throws Exception {
        rest.execute("CREATE TABLE flushed (id NUMBER(3))");
        try (Connection own = connect("admin", Apps.PASSWORD);
                PreparedStatement insert = own.prepareStatement("INSERT INTO flushed VALUES (?)")) {
            for (String end : List.of("ROLLBACK", "COMMIT")) {
                execute(own, "SET TRANSACTION READ WRITE");
                for (int id : List.of(1, 2)) {
                    insert.setInt(1, id);
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).containsExactly(2);
                execute(own, end);
            }
            assertThatThrownBy(insert::executeBatch).hasStackTraceContaining("has just run the same batch");
            insert.setInt(1, 3);
            assertThat(insert.executeUpdate() + insert.executeUpdate()).isEqualTo(2);
        }
        assertThat(stored("SELECT id FROM flushed ORDER BY id")).containsExactly("1", "2", "3", "3");
    }

    /** As when a proxy carries them. */
    @Test
    void twoSignInsOverOneConnectionShareNoTransaction() throws Exception {
        rest.execute("CREATE TABLE proxied (id NUMBER(3))");
        try (Flight shared = flight()) {
            CallOption[] first = shared.signIn("admin", Apps.PASSWORD).token;
            CallOption[] second = shared.signIn("admin", Apps.PASSWORD).token;
            shared.with(first).update("SET TRANSACTION READ WRITE");
            shared.with(first).update("INSERT INTO proxied VALUES (1)");
            shared.with(second).update("INSERT INTO proxied VALUES (2)");
            shared.with(first).update("ROLLBACK");
        }
        assertThat(stored("SELECT id FROM proxied")).containsExactly("2");
    }

    @Test
    void statementsThatWereLeftOpenMakeWayForNewOnes() throws Exception {
        String large = "SELECT /* " + "x".repeat(2_000_000) + " */ 1 FROM dual";
        for (int i = 0; i < 20; i++) {
            FlightSqlClient.PreparedStatement leftOpen = admin.sql.prepare(large, admin.token);
            assertThat(admin.rows(leftOpen.execute(admin.token))).containsExactly("1");
        }
    }

    @Test
    void jdbcHasTransactionsThroughSql() throws Exception {
        rest.execute("CREATE TABLE ledger (id NUMBER(3))");
        try (Connection own = connect("admin", Apps.PASSWORD)) {
            assertThat(own.getMetaData().supportsTransactions()).isFalse();
            execute(own, "SET TRANSACTION READ WRITE", "INSERT INTO ledger VALUES (1)");
            assertThat(query(own, "SELECT id FROM ledger")).containsExactly("1");
            assertThat(query(jdbc, "SELECT id FROM ledger")).isEmpty();
            execute(
                    own,
                    "ROLLBACK",
                    "SET TRANSACTION READ WRITE",
                    "INSERT INTO ledger VALUES (2)",
                    "SAVEPOINT s",
                    "INSERT INTO ledger VALUES (3)",
                    "ROLLBACK TO s");
            assertThat(stored("SELECT id FROM ledger")).isEmpty();
            execute(own, "COMMIT", "INSERT INTO ledger VALUES (4)");
            // The manual warns of this: the driver tells the server nothing.
            own.setAutoCommit(false);
            execute(own, "INSERT INTO ledger VALUES (5)");
            own.rollback();
            execute(own, "SET TRANSACTION READ WRITE", "DELETE FROM ledger");
        }
        // It waits for the lock of the connection that left.
        assertThat(update("UPDATE ledger SET id = id * 10")).isEqualTo(3);
        assertThat(stored("SELECT id FROM ledger ORDER BY id")).containsExactly("20", "40", "50");
    }

    @Test
    void flightTransactionsCommitOrRollBack() throws Exception {
        rest.execute("CREATE TABLE pending (id NUMBER(3))");
        Transaction kept = admin.sql.beginTransaction(admin.token);
        Transaction undone = admin.sql.beginTransaction(admin.token);
        admin.sql.executeUpdate("INSERT INTO pending VALUES (1)", kept, admin.token);
        admin.sql.executeUpdate("INSERT INTO pending VALUES (2)", undone, admin.token);
        assertThat(admin.rows(admin.sql.execute("SELECT id FROM pending", kept, admin.token)))
                .containsExactly("1");
        assertThat(admin.query("SELECT id FROM pending")).isEmpty();
        admin.sql.rollback(undone, admin.token);
        admin.sql.commit(kept, admin.token);
        assertFails(FlightStatusCode.NOT_FOUND, () -> admin.sql.commit(undone, admin.token));
        assertThat(stored("SELECT id FROM pending")).containsExactly("1");
    }

    @Test
    void aClientThatReconnectsLearnsThatItsTransactionIsGone() throws Exception {
        rest.execute("CREATE TABLE dropped (id NUMBER(3)); INSERT INTO dropped VALUES (1)");
        try (Flight second = flight()) {
            try (Flight first = flight().signIn("admin", Apps.PASSWORD)) {
                first.update("SET TRANSACTION READ WRITE");
                first.update("UPDATE dropped SET id = 2");
                second.with(first.token);
            }
            rest.execute("UPDATE dropped SET id = id + 10");
            assertFails(FlightStatusCode.NOT_FOUND, () -> second.update("INSERT INTO dropped VALUES (3)"));
            assertFails(FlightStatusCode.NOT_FOUND, () -> second.update("COMMIT"));
            assertThat(second.query("SELECT id FROM dropped")).containsExactly("11");

            second.with(new CredentialCallOption(new BasicAuthCredentialWriter("admin", Apps.PASSWORD)));
            assertThatThrownBy(() -> second.update("SET TRANSACTION READ WRITE"))
                    .hasMessageContaining("use BeginTransaction");
        }
    }

    @Test
    void settingsAndSequencesLastForTheConnection() throws Exception {
        rest.execute("CREATE SEQUENCE tickets START WITH 7");
        try (Connection own = connect("admin", Apps.PASSWORD)) {
            execute(own, "ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY/MM'");
            assertThat(query(own, "SELECT tickets.NEXTVAL FROM dual")).containsExactly("7");
            String sql = "SELECT TO_CHAR(DATE '2024-03-01') FROM dual";
            assertThat(query(own, sql)).containsExactly("2024/03").isNotEqualTo(query(jdbc, sql));
            assertThat(query(own, "SELECT tickets.CURRVAL FROM dual")).containsExactly("7");
        }
    }
}
