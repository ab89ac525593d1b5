package dev.granary.catalog.store;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.granary.protocol.wire.AuditLine;
import dev.granary.protocol.wire.AuditQuery;
import java.nio.file.Path;
import java.util.List;
import org.sqlite.SQLiteConfig;

/** The audit trail's file. It is apart from the redo, so that reading takes no SCN and a standby can keep a trail too. */
public final class AuditStore implements AutoCloseable {
    private static final int FORMAT = 1;
    private static final int PAGE_IDS = 20_000;
    private static final int PAGE_LINES = 200;
    private static final int TRIM_LINES = 10_000;

    /** Appends keep rewriting a few pages, so SQLite's 1,000 would pile up megabytes of their versions, none of them synced. */
    private static final int CHECKPOINT_PAGES = 100;

    private final Database database;

    public AuditStore(Path folder) {
        database = new Database(folder.resolve("audit.db"), "audit", FORMAT, SQLiteConfig.SynchronousMode.NORMAL);
        database.query("PRAGMA wal_autocheckpoint = " + CHECKPOINT_PAGES, row -> row.getInt(1));
    }

    public synchronized void append(List<AuditLine> lines) {
        database.inTransaction(() -> lines.forEach(line -> database.update(
                "INSERT INTO trail (time_millis, user, action, object_name, line) VALUES (?, ?, ?, ?, ?)",
                line.getTimeMillis(),
                line.getUser(),
                line.getAction(),
                line.getObjectName(),
                line.toByteArray())));
    }

    /** Looks at a bounded stretch at a time, so that a search keeps no append waiting. */
    public List<AuditLine> read(AuditQuery query) {
        long after = query.getAfterEntryId() > 0
                ? query.getAfterEntryId()
                : number(
                        "SELECT coalesce(min(id), %d) - 1 FROM trail %s WHERE time_millis >= ?"
                                .formatted(Long.MAX_VALUE, query.getFromMillis() > 0 ? "INDEXED BY trail_by_time" : ""),
                        query.getFromMillis());
        for (long last = number("SELECT coalesce(max(id), 0) FROM trail"); after < last; after += PAGE_IDS) {
            List<AuditLine> page = read(query, after);
            if (!page.isEmpty()) {
                return page;
            }
        }
        return List.of();
    }

    private synchronized List<AuditLine> read(AuditQuery query, long after) {
        return database.query(
                """
                SELECT id, line FROM trail NOT INDEXED
                WHERE id > ?1 AND id <= ?1 + ?2 AND time_millis >= ?3 AND ?4 IN ('', user) AND ?5 IN ('', action) AND ?6 IN ('', object_name)
                ORDER BY id LIMIT ?7""",
                row -> parse(row.getBytes(2)).setEntryId(row.getLong(1)).build(),
                after,
                PAGE_IDS,
                query.getFromMillis(),
                query.getUser(),
                query.getAction(),
                query.getObjectName(),
                PAGE_LINES);
    }

    /** Deletes some of what is too old, or else some of the oldest if the file is too large. Returns whether it was. */
    public synchronized boolean trim(long oldestMillis, long maxBytes) {
        database.update(
                "DELETE FROM trail WHERE id IN (SELECT id FROM trail WHERE time_millis < ? LIMIT ?)",
                oldestMillis,
                TRIM_LINES);
        boolean full =
                (number("PRAGMA page_count") - number("PRAGMA freelist_count")) * number("PRAGMA page_size") > maxBytes;
        if (full) {
            database.update("DELETE FROM trail WHERE id IN (SELECT id FROM trail ORDER BY id LIMIT ?)", TRIM_LINES);
        }
        return full;
    }

    private synchronized long number(String sql, Object... parameters) {
        return database.query(sql, row -> row.getLong(1), parameters).get(0);
    }

    private AuditLine.Builder parse(byte[] line) {
        try {
            return AuditLine.newBuilder().mergeFrom(line);
        } catch (InvalidProtocolBufferException garbled) {
            throw database.damaged("a record cannot be read");
        }
    }

    @Override
    public synchronized void close() {
        database.close();
    }
}
