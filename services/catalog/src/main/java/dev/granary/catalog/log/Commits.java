package dev.granary.catalog.log;

import dev.granary.catalog.store.CatalogStore;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.catalog.store.PlacedSegment;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.cube.CubeRules;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Refusal;
import dev.granary.model.guard.Reign;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.Site;
import dev.granary.model.guard.Timing;
import dev.granary.model.placement.Arrival;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Commit;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.redo.ReplacePipe;
import dev.granary.protocol.catalog.AttemptIds;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** Puts a primary's commits in one order. Each is checked, logged, confirmed by any standby that is awaited, and only then shown. */
public final class Commits {
    /** Longer than MaximumAvailability waits for a slow standby, and shorter than a caller's deadline. */
    private static final Duration PATIENCE = Timing.SLOW_STANDBY.plusSeconds(5);

    private final CommitLog log;
    /** Held until a commit is visible. The log's own lock is free while a standby reads it. */
    private final Object turn = new Object();

    Commits(CommitLog log) {
        this.log = log;
    }

    public void commit(Commit commit, String attemptId) {
        // Before the queue, so that each waits only for itself.
        log.site().require(Site::refusalToWrite);
        synchronized (turn) {
            if (receiptOf(commit.id()).isEmpty()) {
                requireAllShown();
                awaitShown(log.betweenCommits(store -> append(commit, attemptId, store)));
                log.locks().committed(commit);
            }
        }
    }

    private RedoRecord append(Commit commit, String attemptId, CatalogStore store) {
        if (store.isRefused(attemptId)) {
            throw new GranaryException(ErrorCode.CONCURRENT_CHANGE, "The commit arrived after its sender had given up");
        }
        Snapshot snapshot = log.state().snapshot();
        commit.preconditions().forEach(precondition -> precondition.check(snapshot));
        SpaceRules.check(snapshot, commit.changes());
        log.requireLive(commit.locations(), commit.round());
        List<PlacedSegment> placed = Membership.locate(
                Arrival.of(snapshot, commit.changes()),
                commit.locations(),
                log.state().placement());
        RedoRecord record = new RedoRecord(
                snapshot.epoch(),
                snapshot.scn() + 1,
                System.currentTimeMillis(),
                commit.id(),
                commit.receipt(),
                commit.changes());
        Snapshot next = snapshot.apply(record);
        CubeRules.check(snapshot, next);
        log.locks().check(commit, snapshot, next);
        LoggedRecord logged = LoggedRecord.of(record);
        boolean confirmed = log.site().get(site -> {
            Refusal refusal = site.refusalToWrite();
            if (refusal != null) {
                throw refusal.error();
            }
            try {
                site.logEndsAt(record.scn());
            } catch (RuntimeException unsaved) {
                // Otherwise it would wait for the standby to get a record that was never written.
                site.logEndsAt(snapshot.scn());
                throw unsaved;
            }
            return site.isConfirmed(record.epoch(), record.scn());
        });
        log.append(logged, Instant.now(), next, placed, confirmed);
        return record;
    }

    private void awaitShown(RedoRecord record) {
        Predicate<Site> confirmed = site -> site.isConfirmed(record.epoch(), record.scn());
        log.site().await(confirmed.or(site -> site.state().role() != Role.PRIMARY), PATIENCE);
        if (!log.site().get(confirmed::test)) {
            throw unconfirmed();
        }
        if (log.shown().scn() < record.scn()) {
            log.showWhatIsDue();
        }
    }

    /** Returns once every commit that has been checked is visible. */
    public void awaitVisible() {
        synchronized (turn) {
            requireAllShown();
        }
    }

    private void requireAllShown() {
        log.showWhatIsDue();
        if (log.shown().scn() < log.state().snapshot().scn()) {
            throw new GranaryException(
                    ErrorCode.WAREHOUSE_CLOSED,
                    "This warehouse takes no writes until its standby has confirmed the last commit");
        }
    }

    /** Whether the commit has landed. If not, this attempt never will, though a new one under the same id may. */
    public boolean settle(String commitId, String attemptId) {
        if (receiptOf(commitId).isPresent()) {
            return true;
        }
        boolean overtaken = log.betweenCommits(store -> {
            store.refuse(attemptId);
            boolean found = store.recordOf(commitId).isPresent();
            if (!found
                    && AttemptIds.scnOf(attemptId).orElse(Long.MAX_VALUE)
                            < store.lifecycle().trimmedScn()) {
                throw new GranaryException(
                        ErrorCode.SNAPSHOT_TOO_OLD, "The redo of the commit's time has been trimmed");
            }
            return found;
        });
        return overtaken && receiptOf(commitId).isPresent();
    }

    /** A commit that is logged and not confirmed may yet be set aside, so this waits to see. */
    public Optional<String> receiptOf(String commitId) {
        return log.betweenCommits(store -> {
            if (store.recordOf(commitId).isEmpty()) {
                return Optional.empty();
            }
            log.await(() -> store.recordOf(commitId).map(this::isCertain).orElse(true), PATIENCE);
            Optional<RedoRecord> record = store.recordOf(commitId);
            if (record.isPresent() && !isCertain(record.get())) {
                throw unconfirmed();
            }
            return record.map(RedoRecord::receipt);
        });
    }

    private boolean isCertain(RedoRecord record) {
        // After a restart the last record is shown, though to no statement, before it is confirmed.
        return record.scn() <= log.shown().scn() && log.site().get(site -> site.refusalToRead() == null);
    }

    private static GranaryException unconfirmed() {
        return new GranaryException(ErrorCode.WAREHOUSE_CLOSED, "The standby has not confirmed the commit");
    }

    /** Makes a promoted standby the primary, once it has waited out the old one's lease. */
    public void openEpochIfDue() {
        if (!log.site().get(Site::isDueToOpen)) {
            return;
        }
        synchronized (log) {
            Reign reign = log.site().state().reign();
            log.showWhatIsDue();
            Snapshot tip = log.state().snapshot();
            if (tip.epoch() < reign.epoch()
                    && log.site()
                            .get(site ->
                                    site.isDueToOpen() && site.state().reign().equals(reign))) {
                RedoRecord opening = opening(reign.epoch(), tip, List.of());
                log.append(LoggedRecord.of(opening), Instant.now(), tip.apply(opening), List.of(), true);
            }
            log.locks().clear();
            log.site().change(site -> site.open(reign, log.state().snapshot().scn()));
        }
    }

    /** For a standby that has just become a warehouse of its own, before it takes any commit. */
    public void stopPipes() {
        synchronized (log) {
            Snapshot tip = log.state().snapshot();
            List<Change> stops = ReplacePipe.stoppingAll(tip, System.currentTimeMillis());
            if (!stops.isEmpty()) {
                RedoRecord record = opening(tip.epoch(), tip, stops);
                log.append(LoggedRecord.of(record), Instant.now(), tip.apply(record), List.of(), true);
                log.site().change(site -> site.logEndsAt(record.scn()));
            }
        }
    }

    static RedoRecord opening(long epoch, Snapshot after, List<Change> changes) {
        return new RedoRecord(
                epoch,
                after.scn() + 1,
                System.currentTimeMillis(),
                UUID.randomUUID().toString(),
                "",
                changes);
    }
}
