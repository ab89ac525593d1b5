package dev.granary.e2e.flight;

import dev.granary.client.Authorities;
import dev.granary.client.GranaryClient;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Certificates;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Flight SQL over TLS, through the stock JDBC driver, Arrow's own client and SQLLine. REST says what was really stored. */
@Timeout(300)
class FlightSqlTest extends FlightFixture {
    @BeforeAll
    static void start(@TempDir Path temporary) throws Exception {
        folder = temporary;
        Certificates.issue(folder, "EC");
        server = Apps.server(folder.resolve("data"))
                .environment("GRANARY_CLIENT_CERTIFICATES", folder.toString())
                .flightPort(PORT)
                .start();
        rest = new GranaryClient(server.url(), "admin", Apps.PASSWORD, Authorities.read(folder.resolve("tls.crt")));
        rest.execute("CREATE TABLE many AS SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 5000");
        jdbc = connect("admin", Apps.PASSWORD);
        admin = flight().signIn("admin", Apps.PASSWORD);
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable open : new AutoCloseable[] {jdbc, admin, rest, server}) {
            if (open != null) {
                open.close();
            }
        }
    }

    // One class runs them all, so that they share a server whatever the number of forks.

    @Nested
    class Values extends ValueCases {}

    @Nested
    class Transactions extends TransactionCases {}

    @Nested
    class Results extends ResultCases {}

    @Nested
    class Ingest extends IngestCases {}

    @Nested
    class Access extends AccessCases {}
}
