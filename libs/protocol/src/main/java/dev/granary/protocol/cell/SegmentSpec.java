package dev.granary.protocol.cell;

import dev.granary.model.catalog.Compression;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.BoxedColumns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to write a segment.
 *
 * @param layout the file's columns; the rows may arrive in wider types, whose values are known to fit these
 * @param orderColumnIds what to order rows by, if that helps later scans
 * @param clustered whether to do so at every level of compression
 * @param rows how many there will be, which decides only how many threads work on them
 * @param key what to encrypt the file under; null for a file in the clear
 */
public record SegmentSpec(
        Compression compression,
        List<TableRead.FileColumn> layout,
        List<Integer> orderColumnIds,
        boolean clustered,
        long rows,
        @Nullable DataKey key,
        @Nullable BoxedColumns boxed) {
    public SegmentSpec(
            Compression compression, List<TableRead.FileColumn> layout, List<Integer> orderColumnIds, long rows) {
        this(compression, layout, orderColumnIds, false, rows, null, null);
    }
}
