package dev.granary.catalog;

import static dev.granary.catalog.RunningCatalog.append;
import static dev.granary.catalog.RunningCatalog.commitOf;
import static dev.granary.catalog.RunningCatalog.createTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.catalog.lifecycle.History;
import dev.granary.catalog.log.Imports;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.catalog.store.PlacementStore;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.guard.Configuration;
import dev.granary.model.guard.Peer;
import dev.granary.model.guard.Reign;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.SetAsideCommit;
import dev.granary.model.guard.SiteState;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.RedoRecord;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.SweepReply;
import dev.granary.protocol.wire.SweepRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A site whose second commit added segment aa, and whose primary lacks that commit. */
class SetAsideTest {
    private static final Imports.Uploads NONE = new Imports.Uploads(Map.of(), 0);

    @AutoClose
    private final RunningCatalog catalog;

    private final Imports imports;
    private final Snapshot common;
    private final Snapshot own;
    private final RedoRecord added;
    private final Reign reign;

    SetAsideTest(@TempDir Path folder) {
        catalog = new RunningCatalog(folder);
        catalog.join("a");
        imports = new Imports(catalog.log);
        catalog.client.commit(commitOf(createTable(1, "T")));
        common = catalog.log.shown();
        catalog.client.commit(append(1, "aa", "a"));
        own = catalog.log.shown();
        added = catalog.log.betweenCommits(store -> store.recordOf("append aa")).orElseThrow();
        reign = new Reign(own.epoch(), "east");
        followWithDelay(Duration.ZERO);
    }

    @Test
    void discardingFreesAFileThatNothingElseNeeds() {
        setAside();
        assertThat(placed()).containsExactly("aa");
        imports.discardSetAside(1);
        assertThat(placed()).isEmpty();
    }

    @Test
    void commitsThatTheCallerHasNotSeenAreNotDiscarded() {
        setAside();
        assertThatThrownBy(() -> imports.discardSetAside(0)).hasMessageContaining("set aside 1 commits, not 0");
        assertThat(placed()).containsExactly("aa");
    }

    @Test
    void discardingKeepsAFileWhoseCommitHasComeBack() {
        setAside();
        comeBack();
        imports.discardSetAside(1);
        assertThat(placed()).containsExactly("aa");
    }

    @Test
    void discardingKeepsAFileThatTheRetentionWindowNeeds() {
        setAside();
        comeBack();
        apply(0, new Change.TruncateTable(1));
        imports.discardSetAside(1);
        assertThat(placed()).containsExactly("aa");
        catalog.log.startWindowAt(catalog.log.shown().scn());
        assertThat(placed()).isEmpty();
    }

    @Test
    void theRetentionWindowLeavesAFileThatIsSetAside() {
        setAside();
        comeBack();
        apply(0, new Change.TruncateTable(1));
        catalog.log.startWindowAt(catalog.log.shown().scn());
        assertThat(placed()).containsExactly("aa");
        imports.discardSetAside(1);
        assertThat(placed()).isEmpty();
    }

    @Test
    void redoMayNameAFileThatIsSetAside() {
        setAside();
        assertThat(imports.apply(reign, LoggedRecord.of(added), NONE)).isTrue();
        assertThat(catalog.log.shown().tables()).isEqualTo(own.tables());
    }

    @Test
    void flashbackForgetsAHistoryThatWasReplacedInItsOwnEpoch() {
        History history = new History(catalog.log);
        assertThat(history.snapshotAt(2).tables()).containsOnlyKeys(1L);
        setAside();
        apply(0, createTable(2, "U"));
        apply(0, createTable(3, "W"));
        assertThat(history.snapshotAt(2).tables()).containsOnlyKeys(1L, 2L);
    }

    @Test
    void cellsAreNotToldThatTheCatalogWentBack() {
        SweepReply before = sweep();
        setAside();
        SweepReply after = sweep();
        assertThat(after.getScn()).isLessThan(before.getScn());
        assertThat(after.getEpoch()).isGreaterThan(before.getEpoch());
    }

    @Test
    void aDelayShowsOnlyWhatIsOldEnough() {
        setAside();
        followWithDelay(Duration.ofDays(1));
        apply(0, createTable(2, "U"));
        apply(System.currentTimeMillis(), createTable(3, "W"));
        catalog.log.showWhatIsDue();
        assertThat(catalog.log.shown().tables()).containsOnlyKeys(1L, 2L);
        catalog.restart();
        assertThat(catalog.log.shown().tables()).containsOnlyKeys(1L, 2L);
    }

    private void followWithDelay(Duration delay) {
        Configuration sites = Configuration.NONE.with(new Peer("west", "west:1", "http://west", delay.toMillis()));
        catalog.log.site().change(site -> {
            site.join("west", SiteState.starting("east", Role.PRIMARY, reign, sites));
            site.matches(reign);
        });
    }

    private void setAside() {
        imports.reseed(reign, 1, common, NONE, List.of(SetAsideCommit.of(added, own, KeyRing.EMPTY, segment -> true)));
    }

    private void comeBack() {
        catalog.log.betweenCommits(store -> {
            store.replacement().addIncoming(List.of(LoggedRecord.of(added)));
            return imports.reseed(reign, 1, own, NONE, List.of());
        });
    }

    private void apply(long timeMillis, Change change) {
        long scn = catalog.log.state().snapshot().scn() + 1;
        RedoRecord record =
                new RedoRecord(reign.epoch(), scn, timeMillis, UUID.randomUUID().toString(), "", List.of(change));
        assertThat(imports.apply(reign, LoggedRecord.of(record), NONE)).isTrue();
    }

    private Set<String> placed() {
        Set<String> stored =
                PlacementStore.locationsOf(catalog.log.segmentsAfter("", 10)).keySet();
        assertThat(catalog.log.state().placement().locations().keySet()).isEqualTo(stored);
        return stored;
    }

    private SweepReply sweep() {
        return new LifecycleClient(catalog.channel())
                .sweep(SweepRequest.newBuilder()
                        .setWarehouseId(catalog.log.warehouseId())
                        .setCellId("a")
                        .setFolderId("folder of a")
                        .build());
    }
}
