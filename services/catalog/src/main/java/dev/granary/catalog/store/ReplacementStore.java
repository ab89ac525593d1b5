package dev.granary.catalog.store;

import com.google.protobuf.ByteString;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.guard.SetAsideCommit;
import dev.granary.model.placement.Arrival;
import dev.granary.protocol.codec.ModelCodec;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts another history in the place of a {@link CatalogStore}'s own, and keeps what is set aside. It shares its rules. */
public final class ReplacementStore {
    private final Database database;
    private final CatalogStore store;
    private volatile long setAsideCount;

    ReplacementStore(Database database, CatalogStore store) {
        this.database = database;
        this.store = store;
        setAsideCount = database.query("SELECT count(*) FROM set_aside", row -> row.getLong(1))
                .get(0);
    }

    public void clearIncoming() {
        database.update("DELETE FROM incoming_redo");
    }

    public void addIncoming(List<LoggedRecord> records) {
        database.inTransaction(() -> records.forEach(record -> store.insert("incoming_redo", record)));
    }

    /**
     * Replaces the redo after an SCN by the incoming redo, and the contents by the snapshot that this leads to.
     *
     * @param setAside those of the replaced commits to keep
     */
    public void replace(
            long commonScn,
            Snapshot replaced,
            Snapshot snapshot,
            List<PlacedSegment> segments,
            List<SetAsideCommit> setAside) {
        database.inTransaction(() -> {
            setAside.forEach(this::keep);
            database.update("DELETE FROM redo WHERE scn > ?", commonScn);
            database.update("INSERT INTO redo SELECT * FROM incoming_redo");
            clearIncoming();
            database.update("UPDATE lifecycle SET trimmed_scn = min(trimmed_scn, ?)", commonScn);
            database.update("DELETE FROM checkpoint");
            database.update(
                    "DELETE FROM segment_location WHERE segment_id NOT IN (SELECT segment_id FROM set_aside_segment)");
            segments.forEach(store.placement()::insert);
            store.saveCheckpoint(snapshot.scn(), ModelCodec.encode(snapshot));
            store.lifecycle().restartWindowAt(snapshot.scn(), Instant.now());
            long epochsBack = replaced.epoch() - snapshot.epoch();
            if (epochsBack > 0 || (epochsBack == 0 && snapshot.scn() < replaced.scn())) {
                store.lifecycle().raiseEpochForCells(epochsBack + 1);
            }
        });
        setAsideCount = setAside().size();
    }

    private void keep(SetAsideCommit commit) {
        database.update(
                "INSERT INTO set_aside SELECT NULL, ?, content FROM redo WHERE scn = ?",
                ModelCodec.encode(commit).toByteArray(),
                commit.scn());
        for (SetAsideCommit.File file : commit.files()) {
            database.update(
                    "INSERT OR IGNORE INTO set_aside_segment VALUES (?)",
                    file.segment().segmentId());
        }
    }

    /** Any thread may ask, even while the disk hangs. */
    public long setAsideCount() {
        return setAsideCount;
    }

    /** Each a {@link SetAsideCommit} in its stored form. */
    public List<ByteString> setAside() {
        return database.query(
                "SELECT description FROM set_aside ORDER BY id", row -> ByteString.copyFrom(row.getBytes(1)));
    }

    /** Returns the segments that have left the placement. A commit may have come back, with a later primary that had it too. */
    public List<String> discardSetAside(Snapshot latest) {
        Set<String> live = Arrival.allOf(latest).stream()
                .map(arrival -> arrival.segment().id())
                .collect(Collectors.toSet());
        List<String> segmentIds = database
                .query(
                        "SELECT segment_id FROM set_aside_segment EXCEPT SELECT segment_id FROM retired_segment",
                        row -> row.getString(1))
                .stream()
                .filter(id -> !live.contains(id))
                .toList();
        database.inTransaction(() -> {
            segmentIds.forEach(id -> database.update("DELETE FROM segment_location WHERE segment_id = ?", id));
            database.update("DELETE FROM set_aside_segment");
            database.update("DELETE FROM set_aside");
        });
        setAsideCount = 0;
        return segmentIds;
    }
}
