package dev.granary.model.segment;

import dev.granary.model.catalog.Compression;
import dev.granary.model.encryption.Seal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable Parquet file holding rows of one leaf.
 *
 * @param id random, in lower-case hexadecimal
 * @param rows in the file, deleted or not; the statistics cover them all
 * @param checksum of the whole file, as {@code algorithm:hex}
 * @param deleted goes wherever the segment goes
 * @param seal null unless the file is encrypted
 */
public record Segment(
        String id,
        long rows,
        long bytes,
        String checksum,
        Compression compression,
        List<StoredColumn> columns,
        DeletionVector deleted,
        @Nullable Seal seal) {
    public Segment {
        columns = List.copyOf(columns);
    }

    /** A file that is not encrypted. */
    public Segment(
            String id,
            long rows,
            long bytes,
            String checksum,
            Compression compression,
            List<StoredColumn> columns,
            DeletionVector deleted) {
        this(id, rows, bytes, checksum, compression, columns, deleted, null);
    }

    /** The same, with none of its rows deleted. */
    public Segment(
            String id, long rows, long bytes, String checksum, Compression compression, List<StoredColumn> columns) {
        this(id, rows, bytes, checksum, compression, columns, DeletionVector.NONE);
    }

    /** The rows that a query sees. */
    public long liveRows() {
        return rows - deleted.count();
    }

    /** This segment with more of its rows deleted. */
    public Segment minus(DeletionVector positions) {
        return withDeleted(deleted.plus(positions));
    }

    public Segment withDeleted(DeletionVector positions) {
        return new Segment(id, rows, bytes, checksum, compression, columns, positions, seal);
    }

    /** The same rows as columns of another table. */
    public Segment withColumns(List<StoredColumn> changed) {
        return new Segment(id, rows, bytes, checksum, compression, changed, deleted, seal);
    }

    public @Nullable StoredColumn column(int columnId) {
        for (StoredColumn column : columns) {
            if (column.columnId() == columnId) {
                return column;
            }
        }
        return null;
    }
}
