package dev.granary.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the all-in-one server does with its data folder, and which mistakes it refuses. */
class DataFolderTest {
    private final Ledger ledger = new Ledger();
    private Path data;

    @BeforeEach
    void chooseAnAwkwardName(@TempDir Path parent) {
        data = parent.resolve("it's ${my} [data]* 50%#");
    }

    @Test
    void isPrivateAndHasOneUser() throws IOException {
        Files.setPosixFilePermissions(
                Files.createDirectories(data.resolve("cells")), PosixFilePermissions.fromString("rwxr-xr-x"));
        List<String> log = new CopyOnWriteArrayList<>();
        try (ServerProcess server = Apps.server(data).password("").log(log::add).start();
                GranaryClient client = server.client()) {
            ledger.create(client);
            ledger.load(client, 100);

            assertThatThrownBy(() -> Apps.server(data).start())
                    .hasMessageContainingAll(data.toString(), "in use by process " + server.pid());

            ledger.verify(client);
            try (Stream<Path> entries = Files.list(data)) {
                assertThat(entries)
                        .isNotEmpty()
                        .allSatisfy(
                                entry -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(entry)))
                                        .as(entry.toString())
                                        .endsWith("------"));
            }
        }
        assertThat(log).noneMatch(line -> line.matches(".*(WARN|ERROR|SEVERE|Exception).*"));
    }

    @Test
    void startsOnlyWithItsOwnCatalogAndEveryCellThatHoldsData() throws IOException {
        try (ServerProcess server = Apps.server(data).cells(2).start();
                GranaryClient client = server.client()) {
            ledger.create(client);
            ledger.load(client, 1000);
        }

        assertThatThrownBy(() -> Apps.server(data).cells(1).start()).hasMessageContaining("spread over 2 cells");
        assertRefusedWithout("catalog", "Start the catalog on its own folder");
        assertRefusedWithout("cells/2", "another folder");

        try (ServerProcess server = Apps.server(data).cells(3).start();
                GranaryClient client = server.client()) {
            ledger.load(client, 1000);
            ledger.verify(client);
        }
    }

    @Test
    void aStartClearsWhatACrashLeftAndNothingElse() throws IOException {
        Path temporary = Files.createDirectories(data.resolve("tmp"));
        Path foreign = Files.writeString(temporary.resolve("sqlite-backup.db"), "someone's own file");
        try (ServerProcess server = Apps.server(data).start();
                GranaryClient client = server.client()) {
            ledger.create(client);
            ledger.load(client, 1);
            server.kill();
        }
        List<Path> left;
        try (Stream<Path> entries = Files.list(temporary)) {
            left = entries.filter(Files::isRegularFile).toList();
        }

        List<String> log = new CopyOnWriteArrayList<>();
        Apps.server(data).log(log::add).start().close();

        assertThat(log).as("a stop right after the start").noneMatch(line -> line.contains("WARN"));
        assertThat(left).hasSizeGreaterThan(1).filteredOn(Files::exists).containsExactly(foreign);
    }

    @Test
    void refusesAPathThatTheEngineWouldMisread() {
        assertThatThrownBy(() -> Apps.server(data.resolve("why?")).start()).hasMessageContaining("question mark");
    }

    private void assertRefusedWithout(String part, String reason) throws IOException {
        Path setAside = Files.move(data.resolve(part), data.resolveSibling("set aside"));
        assertThatThrownBy(() -> Apps.server(data).cells(2).start()).hasMessageContaining(reason);
        Files.move(data.resolve(part), data.resolveSibling("empty " + part.replace('/', ' ')));
        Files.move(setAside, data.resolve(part));
    }
}
