package dev.granary.catalog.store;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The tables that say which files are still needed. They share the file, and the rules, of a {@link CatalogStore}. */
public final class LifecycleStore {
    private static final int ORDERS_KEPT = 1000;
    private static final String RETIRED_UP_TO = """
            SELECT segment_id FROM retired_segment
            WHERE scn <= ? AND segment_id NOT IN (SELECT segment_id FROM set_aside_segment)""";

    private final Database database;

    LifecycleStore(Database database) {
        this.database = database;
    }

    /** The start of the retention window. */
    public long oldestScn() {
        return number("SELECT oldest_scn FROM lifecycle");
    }

    /** The redo has been trimmed up to here. */
    public long trimmedScn() {
        return number("SELECT trimmed_scn FROM lifecycle");
    }

    /** The files of uploads that began before this round may have been deleted. */
    public long oldestRound() {
        return number("SELECT oldest_round FROM lifecycle");
    }

    /** Returns the new round. The clock only keeps a catalog that was put back to an older copy from reusing rounds. */
    public long startRound() {
        database.update("UPDATE lifecycle SET round = max(round + 1, ?)", System.currentTimeMillis());
        return number("SELECT round FROM lifecycle");
    }

    /** Part of the transaction that logs the commit. */
    void noteCommit(long scn, Instant time, List<String> retiredSegmentIds) {
        database.update("INSERT INTO commit_time VALUES (?, ?)", scn, micros(time));
        for (String segmentId : retiredSegmentIds) {
            database.update("INSERT INTO retired_segment VALUES (?, ?)", scn, segmentId);
        }
    }

    /** Part of the transaction that replaces the warehouse's contents. */
    void restartWindowAt(long scn, Instant time) {
        for (String table : List.of("commit_time", "retired_segment", "hold")) {
            database.update("DELETE FROM " + table);
        }
        database.update("UPDATE lifecycle SET oldest_scn = ?", scn);
        noteCommit(scn, time, List.of());
    }

    /** The epoch in orders to cells. Unlike the log's, it rises when a reseed takes the log back, so that they go on obeying. */
    public long epochForCells(long epoch) {
        return epoch + number("SELECT epoch_offset FROM lifecycle");
    }

    /** Part of the transaction that replaces the warehouse's contents. */
    void raiseEpochForCells(long by) {
        database.update("UPDATE lifecycle SET epoch_offset = epoch_offset + ?", by);
    }

    public void hold(String name, long scn) {
        requireInWindow(scn);
        database.update("INSERT OR REPLACE INTO hold VALUES (?, ?)", name, scn);
    }

    public void release(String name) {
        database.update("DELETE FROM hold WHERE name = ?", name);
    }

    /** Releases the holds whose names begin so, but for some. */
    public void releaseAllBut(String prefix, Set<String> kept) {
        database.query("SELECT name FROM hold", row -> row.getString(1)).stream()
                .filter(name -> name.startsWith(prefix) && !kept.contains(name))
                .forEach(this::release);
    }

    public void requireInWindow(long scn) {
        if (scn < oldestScn()) {
            throw new GranaryException(
                    ErrorCode.SNAPSHOT_TOO_OLD,
                    "SCN %d is before the retention window, which starts at SCN %d".formatted(scn, oldestScn()));
        }
    }

    /** The oldest SCN that is held, or the largest number if there is none. */
    public long heldScn() {
        return number("SELECT coalesce(min(scn), " + Long.MAX_VALUE + ") FROM hold");
    }

    /** The last commit of the window, up to an SCN, that had been made at a time. */
    public Optional<Long> scnAt(Instant time, long upToScn) {
        return database
                .query(
                        "SELECT scn FROM commit_time WHERE scn <= ? AND micros <= ? ORDER BY scn DESC LIMIT 1",
                        row -> row.getLong(1),
                        upToScn,
                        micros(time))
                .stream()
                .findFirst();
    }

    /** The first commit after an SCN that was made after a time. It reads no later one. */
    public Optional<Long> firstAfter(Instant time, long afterScn) {
        return database
                .query(
                        "SELECT scn FROM commit_time WHERE scn > ? AND micros > ? ORDER BY scn LIMIT 1",
                        row -> row.getLong(1),
                        afterScn,
                        micros(time))
                .stream()
                .findFirst();
    }

    /** The segments that are in no snapshot from this SCN on and in no set-aside commit, and are still placed. */
    public List<String> retiredUpTo(long scn) {
        return database.query(RETIRED_UP_TO, row -> row.getString(1), scn);
    }

    /** Forgets all that only earlier SCNs need, including where the segments {@link #retiredUpTo} it lie. */
    public void startWindowAt(long scn) {
        database.inTransaction(() -> {
            database.update("UPDATE lifecycle SET oldest_scn = ?", scn);
            database.update("DELETE FROM segment_location WHERE segment_id IN (" + RETIRED_UP_TO + ")", scn);
            database.update("DELETE FROM retired_segment WHERE scn <= ?", scn);
            database.update("DELETE FROM commit_time WHERE scn < ?", scn);
            database.update("DELETE FROM hold WHERE scn < ?", scn);
            database.update("DELETE FROM checkpoint WHERE scn < (SELECT max(scn) FROM checkpoint WHERE scn <= ?)", scn);
        });
    }

    /** Logs an order, and in the same step shuts out the uploads whose files it may name. */
    public void logOrder(long epoch, String cellId, List<String> segmentIds, long oldestRound) {
        database.inTransaction(() -> {
            database.update("UPDATE lifecycle SET oldest_round = max(oldest_round, ?)", oldestRound);
            database.update(
                    "INSERT INTO deletion_order VALUES (NULL, ?, ?, ?, ?)",
                    Instant.now().toString(),
                    epoch,
                    cellId,
                    String.join(" ", segmentIds));
            database.update("DELETE FROM deletion_order WHERE id <= last_insert_rowid() - ?", ORDERS_KEPT);
        });
    }

    private long number(String sql) {
        return database.query(sql, row -> row.getLong(1)).get(0);
    }

    private static long micros(Instant time) {
        return TimeUnit.SECONDS.toMicros(time.getEpochSecond()) + TimeUnit.NANOSECONDS.toMicros(time.getNano());
    }
}
