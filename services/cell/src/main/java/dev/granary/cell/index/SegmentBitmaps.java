package dev.granary.cell.index;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.model.fragment.BitmapTest;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.DeletionVector;
import dev.granary.protocol.encryption.AesKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.BufferFastAggregation;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** One cell's bitmap indexes. */
public final class SegmentBitmaps {
    private static final long OPEN_VALUES = 200_000;
    private static final int VALUES_PER_FILE = 50;
    private static final int BYTES_PER_VALUE = 100;
    /** Combining a byte of bitmaps costs less than scanning a row. Skipping saves a scan only sometimes, so it may cost less. */
    private static final int ROWS_PER_BYTE_TO_SKIP = 4;

    private static final long FREE_BYTES = 64 << 10;

    /**
     * How many rows of each segment pass, by its id. Those that are cheaper to read are left out.
     *
     * @param complete whether every segment had its bitmaps
     */
    public record Answer(Map<String, Long> rows, boolean complete) {}

    private final IndexFiles files;
    private final Cache<Path, ColumnBitmaps> open = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(OPEN_VALUES)
            .weigher((Path file, ColumnBitmaps bitmaps) ->
                    VALUES_PER_FILE + bitmaps.values().size() + bitmaps.heapBytes() / BYTES_PER_VALUE)
            .expireAfterAccess(Duration.ofMinutes(10))
            .build();

    public SegmentBitmaps(SegmentStore store, IndexFiles.Reader reader, Executor background) {
        files = new IndexFiles(
                store,
                reader,
                background,
                ".bitmaps.v" + ColumnBitmaps.FORMAT,
                (values, key) -> new ColumnBitmaps.Builder(key));
    }

    /** Deleted rows, by segment id, are not counted. Without them, it only matters whether any row passes. */
    public Answer count(TableRead read, BitmapTest test, @Nullable Map<String, DeletionVector> deleted) {
        IndexFiles.Probe probe = files.new Probe();
        List<TableRead> columns = byColumn(read);
        Map<String, Long> rows = new HashMap<>();
        for (TableRead.SegmentFile segment : read.segments()) {
            Map<Integer, ColumnBitmaps> bitmaps = new HashMap<>();
            for (TableRead column : columns) {
                probe.ask(column, segment, this::open)
                        .filter(found -> !found.values().isEmpty())
                        .ifPresent(found -> bitmaps.put(column.columnIds().get(0), found));
            }
            if (bitmaps.size() == columns.size()) {
                count(
                                test,
                                leaf -> Objects.requireNonNull(bitmaps.get(leaf.columnId()))
                                        .among(leaf),
                                deleted == null
                                        ? DeletionVector.NONE
                                        : deleted.getOrDefault(segment.id(), DeletionVector.NONE),
                                FREE_BYTES + segment.rows() / (deleted == null ? ROWS_PER_BYTE_TO_SKIP : 1))
                        .ifPresent(count -> rows.put(segment.id(), count));
            }
        }
        return new Answer(rows, probe.isComplete());
    }

    private static OptionalLong count(
            BitmapTest test,
            Function<BitmapTest, List<ImmutableRoaringBitmap>> leaves,
            DeletionVector deleted,
            long maxBytes) {
        if (test.kind() == BitmapTest.Kind.AMONG && deleted.isEmpty()) {
            return OptionalLong.of(leaves.apply(test).stream()
                    .mapToLong(ImmutableRoaringBitmap::getLongCardinality)
                    .sum());
        }
        long bytes = test.leaves()
                .flatMap(leaf -> leaves.apply(leaf).stream())
                .mapToLong(ImmutableRoaringBitmap::serializedSizeInBytes)
                .sum();
        if (bytes > maxBytes) {
            return OptionalLong.empty();
        }
        ImmutableRoaringBitmap passing = combine(test, leaves);
        return OptionalLong.of(
                deleted.isEmpty() ? passing.getLongCardinality() : deleted.liveAmong(passing.toRoaringBitmap()));
    }

    private static ImmutableRoaringBitmap combine(
            BitmapTest test, Function<BitmapTest, List<ImmutableRoaringBitmap>> leaves) {
        List<ImmutableRoaringBitmap> parts = test.kind() == BitmapTest.Kind.AMONG
                ? leaves.apply(test)
                : test.parts().stream().map(part -> combine(part, leaves)).toList();
        if (parts.size() == 1) {
            return parts.get(0);
        }
        return test.kind() == BitmapTest.Kind.ALL
                ? BufferFastAggregation.and(parts.iterator())
                : BufferFastAggregation.or(parts.iterator());
    }

    public void build(TableRead read) {
        byColumn(read).forEach(files::build);
    }

    public void drop(TableRead read) {
        byColumn(read).forEach(files::drop);
        open.invalidateAll();
    }

    private ColumnBitmaps open(Path file, @Nullable AesKey key) throws IOException {
        ColumnBitmaps bitmaps = open.getIfPresent(file);
        if (bitmaps == null) {
            bitmaps = ColumnBitmaps.open(file, key);
            open.put(file, bitmaps);
        }
        return bitmaps;
    }

    private static List<TableRead> byColumn(TableRead read) {
        return read.columnIds().stream()
                .map(id -> new TableRead(
                        read.tableId(), read.flashCache(), read.columnTypes(), List.of(id), read.segments(), Set.of()))
                .toList();
    }
}
