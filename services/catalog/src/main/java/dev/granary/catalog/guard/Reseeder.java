package dev.granary.catalog.guard;

import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.log.Imports;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.SetAsideCommit;
import dev.granary.model.placement.Arrival;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.redo.ReplaceKeys;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.lifecycle.FileLease;
import dev.granary.protocol.lifecycle.Pin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Brings a standby to its primary's latest snapshot, copying only the segments that it lacks. That seeds a new
 * standby, heals a long gap, and takes back a replaced primary.
 */
final class Reseeder {
    private final CommitLog log;
    private final Primary primary;
    private final Copier copier;
    private final FileLease lease;

    Reseeder(CommitLog log, Primary primary, Copier copier, FileLease lease) {
        this.log = log;
        this.primary = primary;
        this.copier = copier;
        this.lease = lease;
    }

    /** Commits of the primary's own epoch are set aside only when an administrator is reinstating this site. */
    void run(boolean reinstating) throws IOException {
        boolean seeding = log.site().state().role() == Role.SEEDING;
        long commonScn = seeding ? 0 : lastCommonScn();
        List<RedoRecord> own = seeding ? List.of() : toSetAside(commonScn, reinstating);
        // Without it, a file that is here now could be collected before the new snapshot names it again.
        Pin pin = lease.pin();
        try {
            Snapshot snapshot = primary.seed();
            if (snapshot.scn() < commonScn) {
                throw new IOException("The primary has yet to show the commits that this site has");
            }
            copyRedo(commonScn, snapshot.scn());
            Imports.Uploads uploads = copier.await(Arrival.allOf(snapshot));
            if (new Imports(log).reseed(primary.reign(), commonScn, snapshot, uploads, describe(own, log.state()))) {
                log.site().change(site -> site.matches(primary.reign()));
            }
            copier.forget(uploads.locations().keySet());
        } finally {
            pin.release().run();
        }
    }

    private List<RedoRecord> toSetAside(long commonScn, boolean reinstating) {
        Snapshot tip = log.state().snapshot();
        boolean putBack =
                commonScn < tip.scn() && tip.epoch() >= primary.reign().epoch();
        long trimmedScn = log.betweenCommits(store -> store.lifecycle().trimmedScn());
        // Where the redo has gaps, two histories of one epoch look alike, so they may have parted anywhere in those.
        boolean mayHavePartedEarlier = putBack && trimmedScn > 0 && trimmedScn == commonScn;
        if (trimmedScn > commonScn || mayHavePartedEarlier) {
            throw new GranaryException(
                    ErrorCode.DATA_LOSS_NOT_ACCEPTED,
                    ("It has commits that the primary lacks, as if that had been put back to an older copy. Its redo is"
                                    + " trimmed up to SCN %d, so they cannot all be set aside. Fail over to this site, or"
                                    + " give them up by making a new standby on an empty folder")
                            .formatted(trimmedScn));
        } else if (putBack && !reinstating) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    ("It has %d commits of epoch %d that the primary lacks, as if that had been put back to an older copy."
                                    + " Fail over to this site, or reinstate it to set them aside")
                            .formatted(tip.scn() - commonScn, primary.reign().epoch()));
        }
        return ownAfter(commonScn);
    }

    /** Histories that differ at one SCN differ at all later ones. */
    private long lastCommonScn() throws IOException {
        long common = 0;
        for (long other = log.state().snapshot().scn() + 1; other - common > 1; ) {
            long scn = common + (other - common) / 2;
            if (isCommon(scn)) {
                common = scn;
            } else {
                other = scn;
            }
        }
        return common;
    }

    /** Where either lacks the record, as after trimming or a restore, only the epoch is known. Each epoch has one primary. */
    private boolean isCommon(long scn) throws IOException {
        RedoRecord own = log.betweenCommits(store -> store.recordFrom(scn)).orElseThrow();
        return primary.redoAfter(scn - 1).stream()
                .findFirst()
                .map(content -> LoggedRecord.of(content).record())
                .filter(other -> (own.scn() == scn && other.scn() == scn)
                        ? own.withoutChanges().equals(other.withoutChanges())
                        : own.epoch() == other.epoch())
                .isPresent();
    }

    private List<RedoRecord> ownAfter(long scn) {
        List<RedoRecord> records = new ArrayList<>();
        long last = log.state().snapshot().scn();
        for (long reached = scn;
                reached < last;
                reached = records.get(records.size() - 1).scn()) {
            long after = reached;
            log.betweenCommits(store -> store.redoBetween(after, last))
                    .forEach(record -> records.add(LoggedRecord.of(record).record()));
        }
        return records;
    }

    /** Compaction adds no rows, so it counts only if the files that it merged have gone. Those are left out. */
    private static List<SetAsideCommit> describe(List<RedoRecord> records, WarehouseState state) {
        Predicate<Segment> kept = segment -> state.placement().locations().containsKey(segment.id());
        boolean whole = records.stream()
                .filter(SetAsideCommit::changesContent)
                .flatMap(record -> record.changes().stream())
                .flatMap(change -> change.addition().stream())
                .flatMap(append -> append.segments().stream())
                .allMatch(kept);
        KeyRing keys = records.stream()
                .flatMap(record -> record.changes().stream())
                .flatMap(change ->
                        change instanceof ReplaceKeys replaced ? Stream.of(replaced.changed()) : Stream.empty())
                .reduce(KeyRing.of(state.snapshot()), KeyRing::adopting);
        return records.stream()
                .filter(record -> !whole || SetAsideCommit.changesContent(record))
                .map(record -> SetAsideCommit.of(record, state.snapshot(), keys, kept))
                .toList();
    }

    /** The snapshot needs none of it, but the commits' ids make retries harmless after a failover. */
    private void copyRedo(long afterScn, long upToScn) throws IOException {
        log.betweenCommits(store -> {
            store.replacement().clearIncoming();
            return true;
        });
        for (long scn = afterScn; scn < upToScn; ) {
            List<LoggedRecord> records = primary.redoAfter(scn).stream()
                    .map(LoggedRecord::of)
                    .filter(logged -> logged.record().scn() <= upToScn)
                    .toList();
            log.betweenCommits(store -> {
                store.replacement().addIncoming(records);
                return true;
            });
            scn = records.get(records.size() - 1).record().scn();
        }
    }
}
