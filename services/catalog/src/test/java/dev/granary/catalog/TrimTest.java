package dev.granary.catalog;

import static dev.granary.catalog.RunningCatalog.append;
import static dev.granary.catalog.RunningCatalog.commitOf;
import static dev.granary.catalog.RunningCatalog.createTable;
import static dev.granary.catalog.RunningCatalog.replaceView;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.catalog.lifecycle.History;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.redo.Commit;
import dev.granary.model.redo.RedoRecord;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.SweepRequest;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A catalog of eight commits, of which the first and the fifth have an idempotency key. */
class TrimTest {
    @AutoClose
    private final RunningCatalog catalog;

    TrimTest(@TempDir Path folder) {
        catalog = new RunningCatalog(folder);
        catalog.join("a");
        catalog.client.commit(commitOf(createTable(1, "T")));
        catalog.commitUnkeyed(3);
        catalog.client.commit(append(1, "aa", "a"));
        catalog.commitUnkeyed(3);
    }

    @Test
    void keysHoldAndTheWindowCanBeReadAfterTrimmingAndARestart() {
        catalog.forgetPast();
        catalog.commitUnkeyed(1);
        Snapshot ninth = catalog.log.shown();
        catalog.commitUnkeyed(1);
        Snapshot tenth = catalog.log.shown();

        assertThat(catalog.trim()).containsExactly(1L, 5L, 8L, 9L, 10L);
        catalog.restart();
        catalog.client.commit(append(1, "aa", "a"));

        assertThat(catalog.client.current().snapshot()).isEqualTo(tenth);
        assertThat(new History(catalog.log).snapshotAt(9)).isEqualTo(ninth);
        assertThat(catalog.client.receiptOf("append aa")).contains("10 rows");
        assertThat(catalog.log
                        .<RedoRecord>betweenCommits(store -> store.recordFrom(5).orElseThrow())
                        .changes())
                .isEmpty();
    }

    @Test
    void theRedoThatTheWindowsFirstSnapshotIsMadeFromStays() {
        catalog.forgetPast();
        catalog.commitUnkeyed(3);
        catalog.log.startWindowAt(10);

        assertThat(catalog.trim()).containsExactly(1L, 5L, 8L, 9L, 10L, 11L);
        assertThat(new History(catalog.log).snapshotAt(10).scn()).isEqualTo(10);
    }

    @Test
    void sweepsTrimWhatIsOlderThanTheHoldLimit() {
        catalog.forgetPast();
        sweep();
        assertThat(catalog.redoScns()).hasSize(8);

        catalog.holdLimit = Duration.ZERO;
        catalog.restart();
        sweep();
        assertThat(catalog.redoScns()).containsExactly(1L, 5L, 8L);
    }

    @Test
    void aTrimmedRecordHasNoMarkRatherThanAnother() {
        LifecycleClient history = new LifecycleClient(catalog.channel());
        String last = history.markAt(8);
        catalog.forgetPast();
        catalog.trim();

        assertThat(List.of(history.markAt(4), history.markAt(5), history.markAt(8)))
                .containsExactly("", "", last);
    }

    @Test
    void aCommitThatMayHaveBeenTrimmedIsNotSaidToBeAbsent() {
        catalog.forgetPast();
        catalog.trim();

        assertThatThrownBy(() -> catalog.log.commits().settle("lost", "attempt@6"))
                .hasMessageContaining("trimmed");
        assertThat(catalog.log.commits().settle("lost", "attempt@7")).isFalse();
        assertThat(catalog.log.commits().settle("append aa", "attempt@0")).isTrue();
    }

    @Test
    void theFileStopsGrowing() throws SQLException {
        long[] pages = new long[6];
        for (int round = 0; round < pages.length; round++) {
            for (int i = 0; i < 30; i++) {
                catalog.client.commit(
                        new Commit(round + " " + i, "", List.of(), List.of(replaceView("x".repeat(5000))), Map.of()));
            }
            catalog.forgetPast();
            catalog.trim();
            try (Connection file = catalog.openFile();
                    ResultSet count = file.createStatement().executeQuery("PRAGMA page_count")) {
                pages[round] = count.getLong(1);
            }
        }

        assertThat(pages[5]).isLessThan(pages[1] + 10);
    }

    @Test
    void aFileOfTheFirstFormatIsMigrated() throws SQLException {
        catalog.stop();
        catalog.editFile("""
                ALTER TABLE lifecycle DROP COLUMN trimmed_scn;
                DELETE FROM flyway_schema_history WHERE version <> '1';
                PRAGMA user_version = 1""");
        catalog.start();
        catalog.forgetPast();

        assertThat(catalog.trim()).containsExactly(1L, 5L, 8L);
    }

    private void sweep() {
        new LifecycleClient(catalog.channel())
                .sweep(SweepRequest.newBuilder()
                        .setWarehouseId(catalog.log.warehouseId())
                        .setCellId("a")
                        .setFolderId("folder of a")
                        .build());
    }
}
