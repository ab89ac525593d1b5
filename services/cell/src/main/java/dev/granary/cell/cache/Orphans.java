package dev.granary.cell.cache;

import dev.granary.cell.segment.SegmentStore;
import dev.granary.model.fragment.TableRead.SegmentFile;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes out of the cache what came from segments that the warehouse no longer has. A table that was dropped or encrypted
 * may never be read again, and nor may the facts that hold its values in a join index. The cache's lock guards it.
 */
final class Orphans {
    private final CacheContents contents;
    private final SegmentStore own;
    private final long now;

    Orphans(CacheContents contents, SegmentStore own, long now) {
        this.contents = contents;
        this.own = own;
        this.now = now;
    }

    /** The segments that {@link #drop} must be told of, since they may have come from other cells. */
    Set<String> suspects() {
        return tables().stream()
                .flatMap(table ->
                        Stream.concat(dimensionIds(table), isIdleLoan(table) ? ids(table.segments()) : Stream.empty()))
                .collect(Collectors.toSet());
    }

    /** A table that is being read sheds its own segments by itself. */
    void drop(Set<String> gone) {
        for (CachedTable table : tables()) {
            boolean orphaned = isIdleLoan(table)
                    ? ids(table.segments()).anyMatch(gone::contains)
                    : CacheContents.isIdle(table, now) && ids(table.segments()).allMatch(id -> own.bytes(id) == 0);
            if (orphaned) {
                contents.retire(table);
            } else if (dimensionIds(table).anyMatch(gone::contains)) {
                contents.rebuildWithoutIndexes(table, now);
            } else if (table.store.equals(own)
                    && now - table.lastRead >= table.patience()
                    && ids(table.segments()).anyMatch(id -> own.bytes(id) == 0)) {
                contents.rebuildUnread(table, table.layout, now);
            }
        }
    }

    private List<CachedTable> tables() {
        return contents.tables().stream()
                .filter(table -> table.store.folder().equals(own.folder()))
                .filter(table -> table.segmentCount() > 0 && !table.isFilling())
                .toList();
    }

    private boolean isIdleLoan(CachedTable table) {
        return !table.store.equals(own) && CacheContents.isIdle(table, now);
    }

    private static Stream<String> dimensionIds(CachedTable table) {
        return table.layout.arrangement().dimensions().flatMap(read -> ids(read.segments()));
    }

    private static Stream<String> ids(List<SegmentFile> segments) {
        return segments.stream().map(SegmentFile::id);
    }
}
