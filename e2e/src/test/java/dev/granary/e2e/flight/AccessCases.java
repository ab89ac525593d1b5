package dev.granary.e2e.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.e2e.Apps;
import dev.granary.e2e.Waiting;
import io.restassured.RestAssured;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.CancelFlightInfoRequest;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.flight.sql.FlightSqlClient.ExecuteIngestOptions;
import org.apache.arrow.flight.sql.FlightSqlClient.Transaction;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions;
import org.apache.arrow.flight.sql.util.TableRef;
import org.junit.jupiter.api.Test;

/** Credentials, privileges and policies. */
abstract class AccessCases extends FlightFixture {
    @Test
    void noCallPassesWithoutCredentialsOrTls() throws Exception {
        assertThatThrownBy(() -> connect("nobody", "wrong"))
                .hasStackTraceContaining("The user name or password is wrong");
        assertThatThrownBy(() -> DriverManager.getConnection(
                        "jdbc:arrow-flight-sql://localhost:" + PORT + "?useEncryption=false", "admin", Apps.PASSWORD))
                .isInstanceOf(SQLException.class);
        FlightInfo waiting = admin.sql.execute("SELECT 1 FROM dual", admin.token);
        try (Flight stranger = flight()) {
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> stranger.update("DROP TABLE many"));
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> stranger.rows(waiting));
            assertFails(
                    FlightStatusCode.UNAUTHENTICATED,
                    () -> stranger.sql.getPrimaryKeys(TableRef.of(null, null, "MANY")));
            assertFails(
                    FlightStatusCode.UNAUTHENTICATED,
                    () -> stranger.with(bearer("flight_invented")).query("SELECT 1 FROM dual"));
        }
    }

    @Test
    void privilegesPoliciesAndMasksHoldAndAreAudited() throws Exception {
        user("ann");
        rest.execute("""
                CREATE TABLE cards (who VARCHAR2(9), card VARCHAR2(9), id NUMBER(3)); INSERT INTO cards VALUES ('ANN', '12345678', 1), ('BOB', '87654321', 2);
                CREATE POLICY own ON cards USING (who = USER); CREATE MASK tail ON cards (card) AS '*' || SUBSTR(card, -2)""");
        try (Connection ann = connect("ann", "ann");
                Flight flight = flight().signIn("ann", "ann")) {
            assertThatThrownBy(() -> ann.prepareStatement("SELECT * FROM admin.cards"))
                    .hasStackTraceContaining("ORA-00942");
            rest.execute("GRANT SELECT ON cards TO ann");
            assertFails(FlightStatusCode.UNAUTHORIZED, () -> flight.update("DELETE FROM admin.cards"));
            assertFails(
                    FlightStatusCode.UNAUTHORIZED,
                    () -> flight.sql.executeIngest(
                            new Batches(IDS, List.of(ids(1))),
                            new ExecuteIngestOptions(
                                    "cards", TableDefinitionOptions.getDefaultInstance(), null, "admin", null),
                            flight.token));
            try (PreparedStatement query = ann.prepareStatement("SELECT who, card FROM admin.cards")) {
                assertThat(rows(query.executeQuery())).containsExactly("ANN|*78");
                FlightInfo ticket = flight.sql.execute("SELECT * FROM admin.cards", flight.token);
                rest.execute("REVOKE SELECT ON cards FROM ann");
                assertThatThrownBy(() -> rows(query.executeQuery())).hasStackTraceContaining("ORA-00942");
                assertFails(FlightStatusCode.NOT_FOUND, () -> flight.rows(ticket));
            }
            assertThatThrownBy(() -> ann.prepareStatement("SELECT * FROM admin.many"))
                    .hasStackTraceContaining("ORA-00942");
        }
        List<String> expected =
                List.of("LOGON|null|0", "SELECT|MANY|942", "SELECT|CARDS|0", "DELETE|CARDS|1031", "LOAD|CARDS|1031");
        Waiting.await(() -> stored(
                        "SELECT action_name, object_name, return_code FROM unified_audit_trail WHERE dbusername = 'ANN' AND userhost = '127.0.0.1'")
                .containsAll(expected));
    }

    @Test
    void tokensEndWithTheirPasswordAndALockedAccountIsOut() throws Exception {
        user("eve");
        String token = RestAssured.given()
                .relaxedHTTPSValidation()
                .auth()
                .preemptive()
                .basic("eve", "eve")
                .put(server.url() + "/v1/api-tokens/bi")
                .path("token");
        try (Connection byToken = DriverManager.getConnection(url() + "&token=" + token);
                Flight eve = flight().signIn("eve", "eve")) {
            assertThat(query(byToken, "SELECT USER FROM dual")).containsExactly("EVE");
            rest.execute("ALTER USER eve ACCOUNT LOCK");
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> eve.query("SELECT 1 FROM dual"));
            assertThatThrownBy(() -> {
                        try (Connection late = connect("eve", "eve")) {
                            query(late, "SELECT 1 FROM dual");
                        }
                    })
                    .hasStackTraceContaining("ACCOUNT_LOCKED");
            rest.execute("ALTER USER eve ACCOUNT UNLOCK; ALTER USER eve IDENTIFIED BY other");
            assertThatThrownBy(() -> query(byToken, "SELECT 1 FROM dual")).hasStackTraceContaining("NOT_AUTHENTICATED");
            CallOption[] old = eve.token;
            assertThat(eve.signIn("eve", "other").query("SELECT USER FROM dual"))
                    .containsExactly("EVE");
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> eve.with(old).query("SELECT 1 FROM dual"));
        }
    }

    @Test
    void ticketsHandlesAndTransactionsAreTheirUsersOwn() throws Exception {
        user("bob");
        FlightInfo ticket = admin.sql.execute("SELECT USER FROM dual", admin.token);
        Transaction transaction = admin.sql.beginTransaction(admin.token);
        FlightSqlClient.PreparedStatement prepared = admin.sql.prepare("SELECT USER FROM dual", admin.token);
        try (Flight bob = flight().signIn("bob", "bob")) {
            assertFails(FlightStatusCode.NOT_FOUND, () -> bob.rows(ticket));
            assertFails(
                    FlightStatusCode.NOT_FOUND,
                    () -> bob.sql.cancelFlightInfo(new CancelFlightInfoRequest(ticket), bob.token));
            assertFails(FlightStatusCode.NOT_FOUND, () -> prepared.execute(bob.token));
            assertFails(FlightStatusCode.NOT_FOUND, () -> bob.sql.executeUpdate("COMMIT", transaction, bob.token));
            assertFails(FlightStatusCode.NOT_FOUND, () -> bob.sql.rollback(transaction, bob.token));
        }
        assertThat(admin.rows(ticket))
                .isEqualTo(admin.rows(prepared.execute(admin.token)))
                .containsExactly("ADMIN");
        assertFails(FlightStatusCode.NOT_FOUND, () -> admin.rows(ticket));
        admin.sql.commit(transaction, admin.token);
        prepared.close(admin.token);
    }
}
