package dev.granary.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.Authorities;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Certificates;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server with certificates for its clients, and a management port. */
class HttpsTest {
    private static final String VARIABLE = "GRANARY_CLIENT_CERTIFICATES";
    private static final int MANAGEMENT_PORT = LoopbackPorts.reserve();

    @TempDir
    private static Path folder;

    private static ServerProcess server;

    @BeforeAll
    static void start() throws Exception {
        Certificates.issue(folder, "EC");
        server = Apps.server(folder.resolve("data"))
                .environment(VARIABLE, folder.toString())
                .environment("GRANARY_MANAGEMENT_PORT", String.valueOf(MANAGEMENT_PORT))
                .start();
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void theCommandLineTrustsTheGivenFileAndNoOther() throws IOException {
        Cli cli = new Cli(folder);
        String url = server.url().toString();
        assertThat(cli.run(
                        "sql", "--url", url, "--ca-file", "tls.crt", "--format", "csv", "-c", "SELECT 7 n FROM dual"))
                .isEqualTo(new Cli.Outcome(0, "N\n7\n", ""));
        assertThat(cli.run("sql", "--url", url, "-c", "SELECT 7 FROM dual").err())
                .contains("not from a trusted authority");
        assertThatThrownBy(() -> Authorities.read(folder.resolve("tls.key")))
                .hasMessageEndingWith("tls.key must hold certificates in PEM form");
    }

    @Test
    void refusesAnotherNameAndPlainHttp() {
        int port = server.url().getPort();
        assertThatThrownBy(() -> query(URI.create("https://127.0.0.1:" + port), trusted()))
                .hasMessageEndingWith("is not valid for the name 127.0.0.1");
        assertThatThrownBy(() -> query(URI.create("http://127.0.0.1:" + port), null))
                .hasMessageContaining("failed before the answer");
    }

    @Test
    void takesUpNewFilesAndKeepsTheOldWhileTheyAreUnusable() throws Exception {
        // Each query gets authorities of its own, or it would resume an earlier TLS session.
        String first = Files.readString(folder.resolve("tls.crt"));
        Files.writeString(folder.resolve("tls.key"), "half written");
        assertThat(query(server.url(), Authorities.parse(first))).isEqualTo(1);

        Certificates.issue(folder, "RSA");
        assertThat(query(server.url(), trusted())).isEqualTo(1);
        assertThatThrownBy(() -> query(server.url(), Authorities.parse(first)))
                .hasMessageContaining("not from a trusted authority");
    }

    @Test
    void theManagementPortHasHealthAndMetricsButNoSql() {
        try (GranaryClient plain =
                new GranaryClient(URI.create("http://127.0.0.1:" + MANAGEMENT_PORT), "admin", Apps.PASSWORD)) {
            assertThat(plain.isReady()).isTrue();
            assertThat(plain.metric("granary_catalog_cells")).isEqualTo(1);
            assertThatThrownBy(() -> plain.execute("SELECT 1 FROM dual")).hasMessageContaining("not a Granary server");
        }
    }

    @Test
    void doesNotStartWithoutTheFiles(@TempDir Path empty) {
        assertThatThrownBy(() -> Apps.server(empty.resolve("data"))
                        .environment(VARIABLE, empty.toString())
                        .start())
                .hasMessageContaining("tls.crt is missing or cannot be read");
    }

    private static Authorities trusted() {
        return Authorities.read(folder.resolve("tls.crt"));
    }

    private static int query(URI url, Authorities authorities) {
        try (GranaryClient client = new GranaryClient(url, "admin", Apps.PASSWORD, authorities)) {
            return client.query("SELECT 1 FROM dual").rows().size();
        }
    }
}
