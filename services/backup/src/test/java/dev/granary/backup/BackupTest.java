package dev.granary.backup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.granary.backup.repository.Repository;
import dev.granary.backup.repository.RestorePoint;
import dev.granary.backup.save.Backups;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.Change;
import dev.granary.model.segment.Segment;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class BackupTest {
    private final Path folder;
    private final Path repository;

    @AutoClose
    private final TestWarehouse source;

    BackupTest(@TempDir Path folder) {
        this.folder = folder;
        repository = folder.resolve("repository");
        source = new TestWarehouse(folder.resolve("source"), 1, "granary.backup.archive-to", repository.toString());
        source.createTable(1);
    }

    @Test
    void copiesEachSegmentOnceAndAgainIfItsFileIsCut() throws IOException {
        Segment first = source.append(1, "12345");
        assertThat(backup().get("copiedBytes").asLong()).isEqualTo(5);
        source.append(1, "678");
        assertThat(backup().get("copiedBytes").asLong()).isEqualTo(3);
        assertThat(backup().get("copiedBytes").asLong()).isZero();

        Files.writeString(repository.resolve(Repository.segmentKey(first)), "12");
        Checks.fails(ErrorCode.REPOSITORY_DAMAGED, "nothing was pruned", () -> prune("keep", 1));
        assertThat(backup().get("copiedBytes").asLong()).isEqualTo(5);
        assertThat(Checks.restorable(source, repository)).containsExactly(3L, 4L);
    }

    @Test
    void aRestoredCopyOverwritesNothingAndCannotWriteToItsSourcesRepository() throws IOException {
        source.append(1, "rows");
        backup();
        List<Path> files = Checks.filesIn(repository);
        try (TestWarehouse copy =
                new TestWarehouse(folder.resolve("copy"), 2, "granary.backup.archive-to", repository.toString())) {
            assertThat(copy.run("restore", "repository", repository).get("scn").asLong())
                    .isEqualTo(3);
            Checks.holdsTheSame(copy, source, 3);

            Checks.fails(ErrorCode.WAREHOUSE_NOT_EMPTY, "T1", () -> copy.run("restore", "repository", repository));
            Checks.fails(ErrorCode.FOREIGN_REPOSITORY, "another", () -> copy.run("backup", "repository", repository));
            Checks.fails(
                    ErrorCode.FOREIGN_REPOSITORY,
                    "another",
                    () -> copy.run("prune", "repository", repository, "keep", 1));
            Checks.fails(ErrorCode.FOREIGN_REPOSITORY, "another", copy::archive);
            assertThat(Checks.filesIn(repository)).isEqualTo(files);
            assertThat(copy.run("backup", "repository", "its-own").get("scn").asLong())
                    .isEqualTo(4);
        }
    }

    @Test
    void aTimeGivesTheLastCommitUpToItOrAnError() {
        Instant beforeAll = Instant.EPOCH;
        source.archive();
        Instant atTwo = tick();
        source.append(1, "a");
        Instant atThree = tick();
        source.append(1, "b");
        source.archive();
        tick();
        source.append(1, "lost in a gap");
        Instant inGap = tick();
        source.append(1, "d");
        Instant idle = tick();
        backup();
        Instant afterAll = tick();

        try (Repository opened = Checks.open(repository, null)) {
            Function<Instant, Long> scnAt =
                    time -> new RestorePoint(null, null, time).in(opened).scn();
            assertThat(Stream.of(atTwo, atThree, idle).map(scnAt)).containsExactly(2L, 3L, 6L);
            Checks.fails(ErrorCode.BACKUP_NOT_FOUND, "all later", () -> scnAt.apply(beforeAll));
            Checks.fails(ErrorCode.BACKUP_NOT_FOUND, "nothing after SCN 4", () -> scnAt.apply(inGap));
            Checks.fails(ErrorCode.BACKUP_NOT_FOUND, "nothing after SCN 6", () -> scnAt.apply(afterAll));
            Checks.fails(ErrorCode.BACKUP_NOT_FOUND, "SCN 5", () -> new RestorePoint(null, 5L, null).in(opened));
        }
    }

    @Test
    void theArchiverKeepsFilesThatItHasYetToCopyAndStartsAnewAfterALapse() {
        source.archive();
        source.append(1, "short-lived");
        source.truncate(1);
        source.forgetPast(false);
        source.restartService();
        source.archive();
        assertThat(Checks.restorable(source, repository)).containsExactly(2L, 3L, 4L);

        source.append(1, "gone before it was copied");
        source.truncate(1);
        source.forgetPast(true);
        source.archive();
        source.append(1, "later");
        source.archive();
        assertThat(Checks.restorable(source, repository)).containsExactly(2L, 3L, 4L, 6L, 7L);
    }

    @Test
    void aHistoryThatPartsGetsAChainOfItsOwnAndTheOldOneStays() throws IOException {
        source.archive();
        source.append(1, "common");
        source.archive();
        Checks.copyFolder(folder.resolve("source"), folder.resolve("twin"));
        source.append(1, "old 4");
        source.append(1, "old 5");
        source.archive();
        try (TestWarehouse twin = new TestWarehouse(
                        folder.resolve("twin"), 1, "granary.backup.archive-to", repository.toString());
                Repository opened = Checks.open(repository, null)) {
            twin.archive();
            twin.append(1, "new 4");
            twin.archive();

            assertThat(new RestorePoint(null, null, null).in(opened)).isEqualTo(twin.history.get(4L));
            assertThat(new RestorePoint(null, 4L, null).in(opened)).isEqualTo(twin.history.get(4L));
            assertThat(new RestorePoint(1L, 4L, null).in(opened)).isEqualTo(source.history.get(4L));
            assertThat(new RestorePoint(null, 5L, null).in(opened)).isEqualTo(source.history.get(5L));
            assertThat(twin.run("verify", "repository", repository)
                            .get("commits")
                            .asLong())
                    .isEqualTo(4);
        }
    }

    @Test
    void aPruneKeepsABackupOfItsOwnHistoryThoughThatRedoIsTrimmed() throws IOException {
        source.run("backup", "repository", repository);
        Checks.copyFolder(folder.resolve("source"), folder.resolve("twin"));
        source.append(1, "old 3");
        source.append(1, "old 4");
        source.run("backup", "repository", repository);
        try (TestWarehouse twin = new TestWarehouse(folder.resolve("twin"), 1)) {
            twin.append(1, "new 3");
            twin.trimRedo();

            assertThat(twin.run("prune", "repository", repository, "keep", 1)
                            .get("keptBackups")
                            .asInt())
                    .isEqualTo(2);
        }
    }

    @Test
    void twoWritersCannotForkAChain() throws IOException {
        source.archive();
        Checks.copyFolder(folder.resolve("source"), folder.resolve("twin"));
        try (TestWarehouse twin =
                new TestWarehouse(folder.resolve("twin"), 1, "granary.backup.archive-to", repository.toString())) {
            twin.archive();
            source.append(1, "one's");
            twin.append(1, "the other's");
            source.archive();
            twin.archive();
            try (Repository opened = Checks.open(repository, null)) {
                assertThat(new RestorePoint(1L, 3L, null).in(opened)).isEqualTo(source.snapshot());
                assertThat(new RestorePoint(2L, 3L, null).in(opened)).isEqualTo(twin.snapshot());
            }
        }
    }

    @Test
    void aWarehouseThatAnotherHasSucceededIsRefused() throws IOException {
        source.truncate(1);
        source.commit(Map.of(), new Change.DropTable(1));
        source.archive();
        Checks.copyFolder(folder.resolve("source"), folder.resolve("twin"));
        try (TestWarehouse twin =
                new TestWarehouse(folder.resolve("twin"), 1, "granary.backup.archive-to", repository.toString())) {
            twin.archive();
            // A restore opens a new epoch, as a failover does.
            twin.run("restore", "repository", repository);
            twin.archive();
            source.createTable(2);
            source.restartService();

            Checks.fails(ErrorCode.FOREIGN_REPOSITORY, "later epoch", source::archive);
            Checks.fails(ErrorCode.FOREIGN_REPOSITORY, "later epoch", this::backup);
            Checks.fails(ErrorCode.FOREIGN_REPOSITORY, "later epoch", () -> prune("keep", 1));
            assertThat(twin.list(repository).get("backups").findValuesAsText("lastScn"))
                    .endsWith("5");
        }
    }

    @Test
    void aStandbyArchivesNothingAndItsBackupNeverPassesForALaterOne() throws IOException {
        Checks.copyFolder(folder.resolve("source"), folder.resolve("standby"));
        source.append(1, "not yet applied");
        Instant later = tick();
        try (TestWarehouse standby =
                new TestWarehouse(folder.resolve("standby"), 1, "granary.backup.archive-to", repository.toString())) {
            standby.standby = true;
            standby.archive();
            assertThat(repository).doesNotExist();

            standby.run("backup", "repository", repository);
            try (Repository opened = Checks.open(repository, null)) {
                RestorePoint time = new RestorePoint(null, null, later);
                Checks.fails(ErrorCode.BACKUP_NOT_FOUND, "nothing after SCN 2", () -> time.in(opened));
            }
            backup();
            Checks.fails(ErrorCode.CONCURRENT_CHANGE, "behind", () -> standby.run("backup", "repository", repository));
        }
    }

    @Test
    void aRepositoryThatHasGoneIsNotMadeAgainUnasked() throws IOException {
        source.archive();
        Files.move(repository, folder.resolve("unmounted"));
        source.restartService();
        Checks.fails(ErrorCode.BACKUP_NOT_FOUND, "no repository", source::archive);
        assertThat(repository).doesNotExist();

        backup();
        source.append(1, "rows");
        source.archive();
        assertThat(Checks.restorable(source, repository)).containsExactly(2L, 3L);
    }

    @Test
    void pruningFreesOnlyItsOwnUnneededFiles() throws IOException {
        Segment old = source.append(1, "old");
        backup();
        source.truncate(1);
        Segment current = source.append(1, "current");
        backup();
        source.forgetPast(false);
        Path stranger = Files.writeString(repository.resolve("segments/notes.txt"), "someone's");
        Path draft = Files.writeString(repository.resolve("segments/.draft-1"), "cut off");

        assertThat(prune("window", "1d").get("removedBackups").asLong()).isZero();
        assertThat(prune("window", "0s").get("removedBackups").asLong()).isOne();

        assertThat(repository.resolve(Repository.segmentKey(old))).doesNotExist();
        assertThat(draft).doesNotExist();
        assertThat(Checks.filesIn(repository.resolve("segments")))
                .containsExactlyInAnyOrder(stranger, repository.resolve(Repository.segmentKey(current)));
        assertThat(Checks.filesIn(repository.resolve("snapshots"))).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a passphrase"})
    void anyFileThatIsAlteredCutOrLostIsNamed(String passphrase) throws IOException {
        source.settings.put(BackupSettings.PASSPHRASE_VARIABLE, passphrase);
        source.restartService();
        source.append(1, "in the backup");
        for (int piece = 0; piece < 3; piece++) {
            source.archive();
            source.append(1, "archived " + piece);
        }
        source.archive();
        List<Path> pieces = Checks.filesIn(repository.resolve("redo"));
        try (Repository opened = Checks.open(repository, passphrase)) {
            for (Path file : Checks.filesIn(repository)) {
                String key = repository.relativize(file).toString();
                if (!key.contains("/")) {
                    continue;
                }
                byte[] good = Files.readAllBytes(file);
                byte[] flipped = good.clone();
                flipped[good.length - 6] ^= 1;
                for (byte[] bad : List.of(flipped, Arrays.copyOf(good, good.length - 1), new byte[0])) {
                    Files.write(file, bad);
                    Checks.fails(ErrorCode.REPOSITORY_DAMAGED, key, () -> readLatest(opened));
                }
                Checks.fails(ErrorCode.REPOSITORY_DAMAGED, key, this::verify);
                Files.delete(file);
                // Nothing names the newest piece, or the only manifest.
                if (!file.equals(pieces.get(2)) && !key.startsWith("backups")) {
                    Checks.fails(ErrorCode.REPOSITORY_DAMAGED, key.split("/", -1)[0], () -> readLatest(opened));
                }
                Files.write(file, good);
            }
        }
        assertThat(verify().get("segments").asLong()).isEqualTo(4);
    }

    @Test
    void aDamagedFileLeavesTheRestoredWarehouseEmpty() throws IOException {
        Segment segment = source.append(1, "rows");
        backup();
        Files.writeString(repository.resolve(Repository.segmentKey(segment)), "raws");
        try (TestWarehouse copy = new TestWarehouse(folder.resolve("copy"), 1)) {
            Checks.fails(
                    ErrorCode.REPOSITORY_DAMAGED, segment.id(), () -> copy.run("restore", "repository", repository));
            assertThat(copy.snapshot().tables()).isEmpty();
        }
    }

    @Test
    void encryptsEverythingAndNeedsTheRightPassphrase() throws IOException {
        source.append(1, "a secret row");
        source.run("backup", "repository", "plain");
        withPassphrase("right");
        Checks.fails(ErrorCode.WRONG_PASSPHRASE, "not encrypted", () -> source.run("backup", "repository", "plain"));
        source.archive();
        source.append(1, "a secret row too");
        source.archive();
        List<Path> files = Checks.filesIn(repository);
        for (Path file : files) {
            // The second is how gzip starts.
            assertThat(new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1))
                    .doesNotContain("secret")
                    .doesNotStartWith("\u001f\u008b");
        }

        withPassphrase("wrong");
        Checks.fails(ErrorCode.WRONG_PASSPHRASE, "is not the passphrase", this::backup);
        Checks.fails(ErrorCode.WRONG_PASSPHRASE, "is not the passphrase", () -> prune("keep", 1));
        withPassphrase("");
        Checks.fails(ErrorCode.WRONG_PASSPHRASE, "is encrypted", this::backup);
        assertThat(Checks.filesIn(repository)).isEqualTo(files);

        Files.delete(repository.resolve("repository.json"));
        Checks.fails(ErrorCode.REPOSITORY_DAMAGED, "no repository.json", this::backup);
    }

    @Test
    void aJobRunsOnceUnderItsNameAndTheGaugeOutlastsARestart() {
        assertThat(source.meters.get("granary.backup.age").gauge().value()).isNaN();
        JsonNode first = source.finish("nightly", "backup", "repository", repository);
        source.restartService();

        assertThat(source.finish("nightly", "backup", "repository", repository)).isEqualTo(first);
        assertThat(source.list(repository).get("backups")).hasSize(1);
        assertThat(source.meters.get("granary.backup.age").gauge().value()).isNotNaN();
        Checks.fails(
                ErrorCode.IDEMPOTENCY_KEY_REUSED,
                "nightly",
                () -> source.finish("nightly", "backup", "repository", "b"));
        Checks.fails(ErrorCode.JOB_NOT_FOUND, "weekly", () -> source.client.find("weekly"));
        Checks.fails(ErrorCode.INVALID_REQUEST, "name", () -> source.client.find("../service-id"));
        Checks.fails(ErrorCode.INVALID_REQUEST, "be one of", () -> source.run("backups"));
        Checks.fails(ErrorCode.INVALID_REQUEST, "\"csn\"", () -> source.run("restore", "repository", "r", "csn", 1));
        Checks.fails(
                ErrorCode.INVALID_REQUEST, "offset", () -> source.run("restore", "repository", "r", "time", "noon"));
        Checks.fails(ErrorCode.INVALID_REQUEST, "at least 1", () -> prune("keep", 0));
        Checks.fails(ErrorCode.INVALID_REQUEST, "7d", () -> prune("window", "-1d"));
    }

    private static void readLatest(Repository opened) {
        Backups.segmentsOf(new RestorePoint(null, null, null).in(opened))
                .forEach(segment -> Checks.fileOf(opened, segment));
    }

    /** A time after everything so far, and before everything to come. */
    private static Instant tick() {
        long before = System.currentTimeMillis();
        Checks.await(() -> System.currentTimeMillis() > before + 1);
        return Instant.ofEpochMilli(before + 1);
    }

    private void withPassphrase(String passphrase) {
        source.settings.put(BackupSettings.PASSPHRASE_VARIABLE, passphrase);
        source.restartService();
    }

    private JsonNode backup() {
        return source.run("backup", "repository", repository);
    }

    private JsonNode verify() {
        return source.run("verify", "repository", repository);
    }

    private JsonNode prune(String rule, Object value) {
        return source.run("prune", "repository", repository, rule, value);
    }
}
