package dev.granary.model.fragment;

import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.encryption.Seal;
import dev.granary.model.schema.IndexHash;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A hole in a fragment for the rows of some segments. Column {@code n} is named {@code cn}, and has the type given here
 * whatever its type in each file.
 *
 * @param columnTypes by id, the type of every column of the table, for the flash cache
 * @param columnIds the columns that the fragment reads, which may include those of a row's address; never empty
 * @param harmlessMarks the {@link SegmentFile#mark} of segments that need not be read, but may be: the fragment's own
 *     filter drops all their rows
 */
public record TableRead(
        long tableId,
        FlashCachePolicy flashCache,
        Map<Integer, PhysicalType> columnTypes,
        List<Integer> columnIds,
        List<SegmentFile> segments,
        Set<String> harmlessMarks,
        Star star)
        implements Fragment.Part {
    /** A read that says nothing of how its table is arranged. */
    public TableRead(
            long tableId,
            FlashCachePolicy flashCache,
            Map<Integer, PhysicalType> columnTypes,
            List<Integer> columnIds,
            List<SegmentFile> segments,
            Set<String> harmlessMarks) {
        this(tableId, flashCache, columnTypes, columnIds, segments, harmlessMarks, Star.NONE);
    }

    /** A segment without its statistics. A column that the file lacks reads as NULL. */
    public record SegmentFile(
            String id,
            long rows,
            String checksum,
            List<FileColumn> layout,
            DeletionVector deleted,
            @Nullable Seal seal) {
        public static SegmentFile of(Segment segment) {
            return new SegmentFile(
                    segment.id(),
                    segment.rows(),
                    segment.checksum(),
                    segment.columns().stream()
                            .map(column -> new FileColumn(column.columnId(), column.nameInFile(), column.type()))
                            .toList(),
                    segment.deleted(),
                    segment.seal());
        }

        /** Names its values. The id does not, since a segment that is exchanged out and in again may get other columns. */
        public String mark() {
            long hash = IndexHash.START;
            for (FileColumn column : layout) {
                hash = IndexHash.extend(IndexHash.extend(hash, column.columnId), Datum.of(column.nameInFile));
            }
            return id + "/" + Long.toHexString(hash);
        }
    }

    public record FileColumn(int columnId, String nameInFile, PhysicalType type) {}

    public TableRead withColumns(List<Integer> ids) {
        return new TableRead(tableId, flashCache, columnTypes, ids, segments, harmlessMarks, star);
    }

    /** Whether any of its segments is encrypted, or any of the dimensions that it is arranged by. */
    public boolean isSealed() {
        return segments.stream().anyMatch(file -> file.seal() != null)
                || star.arrangement().dimensions().anyMatch(TableRead::isSealed);
    }

    public static String columnName(int columnId) {
        return "c" + columnId;
    }
}
