package dev.granary.catalog.log;

import dev.granary.catalog.store.CatalogStore;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.catalog.store.PlacedSegment;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Reign;
import dev.granary.model.guard.SetAsideCommit;
import dev.granary.model.placement.Arrival;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.redo.ReplacePipe;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Takes another warehouse's history into this one: a backup's snapshot, or a primary's snapshot and redo. */
public final class Imports {
    /**
     * Files that have been put on the cells.
     *
     * @param round pinned before the first was written
     */
    public record Uploads(Map<String, List<String>> locations, long round) {}

    private final CommitLog log;

    public Imports(CommitLog log) {
        this.log = log;
    }

    /** Gives an empty warehouse the contents of a snapshot, in a new epoch. Its own users keep their passwords. */
    public void restore(Snapshot restored, Uploads uploads) {
        log.betweenCommits(store -> {
            requireEmptyAndAlone();
            Snapshot own = log.state().snapshot();
            List<Change> changes = new ArrayList<>(ReplacePipe.stoppingAll(restored, System.currentTimeMillis()));
            own.users().values().forEach(user -> changes.add(new Change.PutUser(user)));
            RedoRecord opening = Commits.opening(Math.max(own.epoch(), restored.epoch()) + 1, restored, changes);
            store.replacement().clearIncoming();
            store.replacement().addIncoming(List.of(LoggedRecord.of(opening)));
            replace(store, 0, restored.apply(opening), uploads, List.of());
            log.site().change(site -> site.logEndsAt(opening.scn()));
            return true;
        });
    }

    public void requireEmptyAndAlone() {
        log.state().snapshot().requireEmpty();
        if (log.site().state().configured()) {
            throw new GranaryException(
                    ErrorCode.WAREHOUSE_NOT_EMPTY,
                    "The warehouse is site " + log.site().state().name() + " of a Data Guard configuration");
        }
    }

    /** Logs the primary's next record. Returns false, and does nothing, if this site has stopped following it. */
    public boolean apply(Reign reign, LoggedRecord logged, Uploads uploads) {
        return log.betweenCommits(store -> {
            if (!log.site().get(site -> site.follows(reign))) {
                return false;
            }
            WarehouseState state = log.state();
            RedoRecord record = logged.record();
            log.append(
                    logged,
                    Instant.ofEpochMilli(record.timeMillis()),
                    state.snapshot().apply(record),
                    locate(Arrival.of(state.snapshot(), record.changes()), uploads),
                    log.site().state().applyDelay().isZero());
            return true;
        });
    }

    /** Takes the primary's snapshot, and the incoming redo in the place of its own after an SCN, if it still follows it. */
    public boolean reseed(
            Reign reign, long commonScn, Snapshot snapshot, Uploads uploads, List<SetAsideCommit> setAside) {
        return log.betweenCommits(store -> {
            boolean follows = log.site().get(site -> site.follows(reign));
            if (follows) {
                replace(store, commonScn, snapshot, uploads, setAside);
            }
            return follows;
        });
    }

    /** Deletes the commits that were set aside, and frees the files that nothing else needs. */
    public void discardSetAside(long expected) {
        log.betweenCommits(store -> {
            if (log.setAsideCount() != expected) {
                throw new GranaryException(
                        ErrorCode.CONCURRENT_CHANGE,
                        "This site has set aside %d commits, not %d, so none was discarded. Export them again"
                                .formatted(log.setAsideCount(), expected));
            }
            log.forget(() -> store.replacement().discardSetAside(log.state().snapshot()));
            return true;
        });
    }

    /** A file that is placed here already, even for a commit that was set aside, is not copied again. */
    private List<PlacedSegment> locate(List<Arrival> arrivals, Uploads uploads) {
        log.requireLive(uploads.locations(), uploads.round());
        Placement placement = log.state().placement();
        return Membership.locate(arrivals, placement.locations().plusAll(uploads.locations()), placement);
    }

    private void replace(
            CatalogStore store, long commonScn, Snapshot snapshot, Uploads uploads, List<SetAsideCommit> setAside) {
        WarehouseState own = log.state();
        List<PlacedSegment> placed = locate(Arrival.allOf(snapshot), uploads);
        log.replace(
                uploads.locations().keySet(),
                () -> store.replacement()
                        .replace(commonScn, own.snapshot(), snapshot.succeeding(own.snapshot()), placed, setAside));
    }
}
