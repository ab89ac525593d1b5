package dev.granary.e2e.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens what each release has written with {@code stored/write}, and the same made to look like a later release's. */
class StoredDataTest {
    private static final Path STORED = Path.of("src/test/resources/stored");
    private static final String LATEST = "0.1.0";
    private static final String RECORD_FORMAT = "(?m)^\\{\"format\":\\d+";
    private static final String NEWER_RECORD = "{\"format\":99";

    @TempDir
    private Path copy;

    static List<String> releases() throws IOException {
        try (Stream<Path> entries = Files.list(STORED)) {
            return entries.filter(entry -> Files.isDirectory(entry.resolve("data")))
                    .map(entry -> entry.getFileName().toString())
                    .toList();
        }
    }

    private void copyFrom(String release) throws IOException {
        Path original = STORED.resolve(release);
        for (Path file : filesIn(original)) {
            Path target = copy.resolve(original.relativize(file));
            Files.createDirectories(target.getParent());
            Files.copy(file, target);
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theFolderOpensAndPrunesNoRepositoryOfALaterRelease(String release) throws IOException {
        copyFrom(release);
        try (ServerProcess server = server("data").start();
                GranaryClient client = server.client()) {
            refusesLaterRepositories(client, "prune", Map.of("keep", 1));
            check(server, "objects", "tables");
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theRepositoryRestoresButNotOneOfALaterRelease(String release) throws IOException {
        copyFrom(release);
        try (ServerProcess server = server("restored").start();
                GranaryClient client = server.client()) {
            refusesLaterRepositories(client, "restore", Map.of());
            new JobsClient(client).run("restore", Map.of("repository", "repository"));
            check(server, "objects", "tables");
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theBundleAttachesButNotOneOfALaterRelease(String release) throws IOException {
        copyFrom(release);
        Path manifest = copy.resolve("bundle/manifest.json");
        try (ServerProcess server = server("other").start();
                GranaryClient client = server.client()) {
            JobsClient jobs = new JobsClient(client);
            byte[] original = edit(manifest, "\"granaryBundle\":\\d+", "\"granaryBundle\":99");
            assertRefused("bundle", () -> jobs.run("import", Map.of("from", "bundle")));
            Files.write(manifest, original);

            jobs.run("import", Map.of("from", "bundle"));
            check(server, "tables");
        }
    }

    @Test
    void aCatalogWithALaterSchemaIsRefused() throws IOException, SQLException {
        copyFrom(LATEST);
        try (Connection catalog = openCatalog();
                Statement statement = catalog.createStatement()) {
            statement.execute("PRAGMA user_version = 99");
        }
        assertRefused("data/catalog", () -> server("data").start().close());
    }

    @Test
    void aRedoRecordOfALaterReleaseIsRefused() throws IOException, SQLException {
        copyFrom(LATEST);
        byte[] record = (NEWER_RECORD + ",\"value\":{\"unheardOf\":true}}").getBytes(UTF_8);
        CRC32C checksum = new CRC32C();
        checksum.update(record);
        try (Connection catalog = openCatalog();
                PreparedStatement append = catalog.prepareStatement(
                        "INSERT INTO redo (scn, commit_id, checksum, content) SELECT MAX(scn) + 1, 'later', ?, ? FROM redo")) {
            append.setLong(1, checksum.getValue());
            append.setBytes(2, record);
            append.execute();
        }
        assertRefused("data/cells", () -> server("data").start().close());
        try (Connection catalog = openCatalog();
                Statement statement = catalog.createStatement()) {
            assertThat(statement
                            .executeQuery("SELECT content FROM redo ORDER BY scn DESC")
                            .getBytes(1))
                    .isEqualTo(record);
        }
    }

    @Test
    void aCellOfALaterReleaseIsRefused() throws IOException {
        copyFrom(LATEST);
        edit(copy.resolve("data/cells/1/cell.properties"), "format=\\d+", "format=99");
        assertRefused("data/cells/1", () -> server("data").start().close());
    }

    /** With each kind of file in turn in a later format. */
    private void refusesLaterRepositories(GranaryClient client, String job, Map<String, ?> options) throws IOException {
        Map<String, Object> parameters = new TreeMap<>(options);
        parameters.put("repository", "repository");
        ThrowingCallable run = () -> new JobsClient(client).run(job, parameters);

        Path header = copy.resolve("repository/repository.json");
        byte[] original = edit(header, "\"layout\":\\d+", "\"layout\":99,\"unheardOf\":true");
        assertRefused("repository", run);
        Files.write(header, original);
        for (String folder : List.of("backups", "snapshots", "redo")) {
            Path file = filesIn(copy.resolve("repository").resolve(folder)).stream()
                    .filter(one -> one.toString().endsWith(".gz"))
                    .findFirst()
                    .orElseThrow();
            original = edit(file, RECORD_FORMAT, NEWER_RECORD);
            assertRefused("repository", run);
            Files.write(file, original);
        }
    }

    private void assertRefused(String untouched, ThrowingCallable use) throws IOException {
        Map<Path, Long> before = checksumsIn(untouched);
        assertThatThrownBy(use).message().containsPattern("(format|layout|version) 99\\b.*; upgrade it");
        assertThat(checksumsIn(untouched)).isEqualTo(before);
    }

    private void check(ServerProcess server, String... scripts) throws IOException {
        for (String script : scripts) {
            SqlFilesTest.Connection connection = new SqlFilesTest.Connection(server);
            assertThat(SqlFile.read(copy.resolve("check-" + script + ".sql")).cases())
                    .isNotEmpty()
                    .allSatisfy(test -> connection.run(test, 2));
        }
    }

    private ServerOptions server(String folder) {
        return Apps.server(copy.resolve(folder))
                .cells(2)
                .keyFile(copy.resolve("master-keys"))
                .backupLocations(copy.toString());
    }

    private Connection openCatalog() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + copy.resolve("data/catalog/catalog.db"));
    }

    /** Returns what the file held. */
    private static byte[] edit(Path file, String pattern, String replacement) throws IOException {
        byte[] original = Files.readAllBytes(file);
        boolean zipped = file.toString().endsWith(".gz");
        String text;
        try (InputStream in = zipped ? new GZIPInputStream(Files.newInputStream(file)) : Files.newInputStream(file)) {
            text = new String(in.readAllBytes(), UTF_8);
        }
        try (OutputStream out =
                zipped ? new GZIPOutputStream(Files.newOutputStream(file)) : Files.newOutputStream(file)) {
            out.write(text.replaceAll(pattern, replacement).getBytes(UTF_8));
        }
        return original;
    }

    /** Of all files but locks, and SQLite's empty log and its index, which even a reader makes. */
    private Map<Path, Long> checksumsIn(String folder) throws IOException {
        Map<Path, Long> checksums = new TreeMap<>();
        for (Path file : filesIn(copy.resolve(folder))) {
            if (Files.size(file) > 0 && !file.toString().endsWith("-shm")) {
                CRC32C checksum = new CRC32C();
                checksum.update(Files.readAllBytes(file));
                checksums.put(file, checksum.getValue());
            }
        }
        return checksums;
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
