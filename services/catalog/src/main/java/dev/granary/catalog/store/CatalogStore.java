package dev.granary.catalog.store;

import com.google.protobuf.ByteString;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.RedoRecord;
import dev.granary.protocol.codec.ModelCodec;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.CRC32C;

/** Everything that the catalog keeps on disk. It is for one thread at a time, and every write is durable. */
public final class CatalogStore implements AutoCloseable {
    private static final long MIN_REDO_BYTES_BETWEEN_CHECKPOINTS = 256 << 10;

    private final Database database;
    private final LifecycleStore lifecycle;
    private final ReplacementStore replacement;
    private long checkpointBytes;
    private long redoBytesSinceCheckpoint;

    public CatalogStore(Path folder) {
        database = new Database(folder.resolve("catalog.db"));
        lifecycle = new LifecycleStore(database);
        replacement = new ReplacementStore(database, this);
    }

    public LifecycleStore lifecycle() {
        return lifecycle;
    }

    public String warehouseId() {
        return database.query("SELECT id FROM warehouse", row -> row.getString(1))
                .get(0);
    }

    public String databaseId() {
        return database.query("SELECT database_id FROM warehouse", row -> row.getString(1))
                .get(0);
    }

    /** The latest checkpoint with the redo that follows it, and today's placement. */
    public WarehouseState load() {
        Replay replay = replayUpTo(Long.MAX_VALUE);
        checkpointBytes = replay.checkpoint().size();
        redoBytesSinceCheckpoint =
                replay.redo().stream().mapToLong(ByteString::size).sum();
        return new WarehouseState(replay.run(database::damaged), placement().load());
    }

    /** Reads what the snapshot at an SCN of the retention window is made from. Making it needs the store no more. */
    public Supplier<Snapshot> snapshotAt(long scn) {
        Replay replay = replayUpTo(scn);
        return () -> replay.run(database::damaged);
    }

    private Replay replayUpTo(long scn) {
        long start = database.query(
                        "SELECT coalesce(max(scn), 0) FROM checkpoint WHERE scn <= ?", row -> row.getLong(1), scn)
                .get(0);
        return new Replay(
                ByteString.copyFrom(
                        database.query("SELECT * FROM checkpoint WHERE scn = ?", this::checkedContent, start)),
                database.query(
                        "SELECT * FROM redo WHERE scn > ? AND scn <= ? ORDER BY scn",
                        this::checkedContent,
                        start,
                        scn));
    }

    public PlacementStore placement() {
        return new PlacementStore(database);
    }

    public ReplacementStore replacement() {
        return replacement;
    }

    /** Logs a record together with where its segments lie. */
    public void append(
            LoggedRecord logged, Instant time, List<PlacedSegment> segments, List<String> retiredSegmentIds) {
        database.inTransaction(() -> {
            insert("redo", logged);
            segments.forEach(placement()::insert);
            lifecycle.noteCommit(logged.record().scn(), time, retiredSegmentIds);
        });
        redoBytesSinceCheckpoint += logged.encoded().size();
    }

    void insert(String table, LoggedRecord logged) {
        byte[] content = logged.encoded().toByteArray();
        database.update(
                "INSERT INTO " + table + " VALUES (?, ?, ?, ?)",
                logged.record().scn(),
                logged.record().commitId(),
                checksum(content),
                content);
    }

    /** What tells the record at an SCN from any other history's; empty if there is none, or it may have been trimmed. */
    public String markAt(long scn) {
        if (scn < lifecycle.oldestScn()
                && recordFrom(scn).filter(record -> record.changes().isEmpty()).isPresent()) {
            return "";
        }
        return String.join(
                "",
                database.query(
                        "SELECT commit_id || ':' || checksum FROM redo WHERE scn = ?", row -> row.getString(1), scn));
    }

    /** A warehouse that joins a primary takes its database's id, and one that leaves takes a new one. */
    public void setDatabaseId(String id) {
        database.update("UPDATE warehouse SET database_id = ?", id);
    }

    /** The first few records after one SCN and up to another, as they are stored. Those before the retention window may be trimmed or absent. */
    public List<ByteString> redoBetween(long afterScn, long upToScn) {
        return database.query("""
                SELECT redo.* FROM (
                  SELECT scn, sum(bytes) OVER (ORDER BY scn) - bytes before
                  FROM (SELECT scn, length(content) bytes FROM redo WHERE scn > ? AND scn <= ? ORDER BY scn LIMIT 1000))
                JOIN redo USING (scn) WHERE before < 4000000 ORDER BY scn""", this::checkedContent, afterScn, upToScn);
    }

    /** The record of an SCN, or else the next. That one is of the same epoch, since trimming keeps the last of each. */
    public Optional<RedoRecord> recordFrom(long scn) {
        return firstRecord("SELECT * FROM redo WHERE scn >= ? ORDER BY scn LIMIT 1", scn);
    }

    public Optional<RedoRecord> recordOf(String commitId) {
        return firstRecord("SELECT * FROM redo WHERE commit_id = ?", commitId);
    }

    private Optional<RedoRecord> firstRecord(String query, Object parameter) {
        return database.query(query, this::checkedContent, parameter).stream()
                .findFirst()
                .map(content -> ModelCodec.decode(content, RedoRecord.class));
    }

    /** The last SCN that no snapshot of the retention window is made from, and that no checkpoint is of. */
    public long lastUnusedScn() {
        return database.query(
                        "SELECT coalesce(max(scn), 0) - 1 FROM checkpoint WHERE scn <= ?",
                        row -> row.getLong(1),
                        lifecycle.oldestScn())
                .get(0);
    }

    /** Puts a few records in the place of all those up to an SCN that have not been trimmed yet. */
    public void trimUpTo(long scn, List<LoggedRecord> remains) {
        database.inTransaction(() -> {
            database.update("DELETE FROM redo WHERE scn > ? AND scn <= ?", lifecycle.trimmedScn(), scn);
            remains.forEach(record -> insert("redo", record));
            database.update("UPDATE lifecycle SET trimmed_scn = ?", scn);
        });
    }

    public void refuse(String attemptId) {
        database.update("INSERT OR IGNORE INTO refused_attempt VALUES (?)", attemptId);
    }

    public boolean isRefused(String attemptId) {
        return !database.query("SELECT 1 FROM refused_attempt WHERE id = ?", row -> true, attemptId)
                .isEmpty();
    }

    /** Waits for as much redo as the last checkpoint was large, so that checkpoints cost in proportion to changes. */
    public boolean isCheckpointDue() {
        return redoBytesSinceCheckpoint >= Math.max(checkpointBytes, MIN_REDO_BYTES_BETWEEN_CHECKPOINTS);
    }

    public void saveCheckpoint(long scn, ByteString snapshot) {
        byte[] content = snapshot.toByteArray();
        // Counted first, so that a failing disk is not tried again after every commit.
        checkpointBytes = content.length;
        redoBytesSinceCheckpoint = 0;
        database.update("INSERT OR REPLACE INTO checkpoint VALUES (?, ?, ?)", scn, checksum(content), content);
    }

    public Optional<String> folderOf(String cellId) {
        return database.query("SELECT folder_id FROM cell WHERE id = ?", row -> row.getString(1), cellId).stream()
                .findFirst();
    }

    private ByteString checkedContent(ResultSet row) throws SQLException {
        byte[] content = row.getBytes("content");
        if (checksum(content) != row.getLong("checksum")) {
            throw database.damaged("the record of SCN " + row.getLong("scn") + " does not match its checksum");
        }
        return ByteString.copyFrom(content);
    }

    static long checksum(byte[] content) {
        CRC32C crc = new CRC32C();
        crc.update(content);
        return crc.getValue();
    }

    @Override
    public void close() {
        database.close();
    }
}
