package dev.granary.cell.cache;

import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.engine.Engine;
import dev.granary.engine.NativeTable;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.type.PhysicalType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the cache holds of one table on one cell, at one set of column types. The cache's lock guards it. */
final class CachedTable {
    static final long EMPTY_FILE_BYTES = 1 << 20;

    private static final long MIN_PATIENCE = Duration.ofMinutes(1).toNanos();
    private static final int PATIENCE_PER_FILL_TIME = 20;
    private static final int MIN_MISSES = 3;
    private static final int SPARSE_SHARE = 8;

    /** How rows are to be arranged, and where the dimensions for that are found. A sealed copy is encrypted. */
    record Layout(Arrangement arrangement, Map<String, CellInfo> lenders, Loans loans, boolean sealed) {}

    /** A cached segment. */
    private static final class Entry {
        final SegmentFile segment;
        final String mark;
        final int number;
        long lastRead;
        /** How many reads in a row have not known of it, and until when that is borne. */
        int misses;

        long patienceEnd;
        /** Whether the last read that named it wanted rows or columns that the copy lacks. */
        boolean wasUnfit;

        Entry(SegmentFile segment, int number, long now) {
            this.segment = segment;
            this.mark = segment.mark();
            this.number = number;
            this.lastRead = now;
        }
    }

    final SegmentStore store;
    final long tableId;
    final Map<Integer, PhysicalType> types;
    /** Only its lenders ever change. */
    volatile Layout layout;

    final NativeTable copy;
    final Removals removals = new Removals();
    /** By id, in the order they are to be added. */
    final Map<String, SegmentFile> waiting = new LinkedHashMap<>();

    /** The segments being added now, whose rows may appear in the copy at any moment. */
    List<SegmentFile> arriving = List.of();
    /** The table that this one is being built to replace, which serves reads until then. */
    @Nullable
    CachedTable predecessor;

    boolean keep;
    long lastRead;
    /** After a fill that failed or found no room, nothing is queued until this time. */
    long pausedUntil;

    long bytes;
    /** How many bytes of cache a byte of this table's files takes: a guess, raised by what fills have shown. */
    double expansion = 2;

    long rows;
    int readers;
    /** Readers that scan without a segment filter and have no snapshot yet. Nothing may be added while there are any. */
    int unfilteredStarts;

    /** By id, in the order of their numbers. */
    private final Map<String, Entry> entries = new LinkedHashMap<>();

    /** Another arrangement that every read has asked for, since a time. */
    private Arrangement wanted = Arrangement.NONE;

    private long wantedSince;
    long fillNanos;
    long parquetBytes;

    CachedTable(
            Engine engine,
            SegmentStore store,
            long tableId,
            Map<Integer, PhysicalType> types,
            Layout layout,
            String name,
            long now) {
        this.layout = layout;
        this.store = store;
        this.tableId = tableId;
        this.types = types;
        this.copy = new NativeTable(
                engine, store.folder().flashCache(), name, types, layout.arrangement(), layout.sealed());
        this.lastRead = now;
        this.pausedUntil = now;
    }

    /** A table for the same rows, with none of them in it. */
    CachedTable emptyTwin(Engine engine, Layout arranged, long now) {
        CachedTable twin = new CachedTable(engine, store, tableId, types, arranged, NativeTable.newName(), now);
        twin.keep = keep;
        twin.expansion = expansion;
        return twin;
    }

    /**
     * Notes what a read asks for, and returns whether to build the table again for it. Dimensions that have changed must
     * first stay as they are for as long as the last build took, or one that keeps changing would keep a core busy.
     */
    boolean shouldBecome(Arrangement asked, long now) {
        if (asked.equals(layout.arrangement())) {
            wanted = Arrangement.NONE;
            return false;
        } else if (!asked.equals(wanted)) {
            wanted = asked;
            wantedSince = now;
        }
        return !isFilling()
                && now - pausedUntil >= 0
                && (now - wantedSince >= fillNanos || !asked.isDeclaredLike(layout.arrangement()));
    }

    int segmentCount() {
        return entries.size();
    }

    boolean holds(String segmentId) {
        return entries.containsKey(segmentId);
    }

    boolean serves(SegmentFile segment) {
        // A segment that was exchanged out and in again may have lost a column meanwhile.
        Entry entry = entries.get(segment.id());
        if (entry == null) {
            return false;
        }
        entry.wasUnfit = !entry.segment.checksum().equals(segment.checksum())
                || !entry.segment.layout().equals(segment.layout())
                || !removals.serves(segment);
        return !entry.wasUnfit;
    }

    int numberOf(String segmentId) {
        return Objects.requireNonNull(entries.get(segmentId)).number;
    }

    /** How many rows the copy should have. */
    long liveRows() {
        return rows - removals.rows();
    }

    boolean isFilling() {
        return !waiting.isEmpty() || !arriving.isEmpty();
    }

    void request(Collection<SegmentFile> segments) {
        for (SegmentFile segment : segments) {
            if (!holds(segment.id())) {
                waiting.putIfAbsent(segment.id(), segment);
            }
        }
        arriving.forEach(segment -> waiting.remove(segment.id()));
    }

    void added(List<SegmentFile> segments, long fileBytes, long started, long now) {
        parquetBytes += fileBytes;
        expansion = Math.max(expansion, (double) (bytes - EMPTY_FILE_BYTES) / Math.max(parquetBytes, 1));
        for (SegmentFile segment : segments) {
            entries.put(segment.id(), new Entry(segment, entries.size(), now));
            rows += segment.rows();
        }
        fillNanos += now - started;
    }

    /**
     * Notes which segments a read needed or could spare, and returns whether any have gone unknown for long enough to
     * be taken for truncated or rolled back. The wait grows with the cost of building the table again.
     */
    boolean observe(Set<String> needed, Predicate<String> harmless, long now) {
        boolean anyStale = false;
        for (Entry entry : entries.values()) {
            if (needed.contains(entry.segment.id()) && !entry.wasUnfit) {
                entry.lastRead = now;
                entry.misses = 0;
            } else if (harmless.test(entry.mark)) {
                entry.misses = 0;
            } else if (entry.misses++ == 0) {
                // Fixed now, since a table that keeps being filled would put it off faster than time passes.
                entry.patienceEnd = now + patience();
            }
            anyStale |= isStale(entry, now);
        }
        return anyStale;
    }

    /** How long it keeps segments that have gone, before that is worth building it again. */
    long patience() {
        return Math.max(MIN_PATIENCE, PATIENCE_PER_FILL_TIME * fillNanos);
    }

    /** In the order of their numbers. */
    List<SegmentFile> segments() {
        return segments(entry -> true);
    }

    List<SegmentFile> segmentsNotStale(long now) {
        return segments(entry -> !isStale(entry, now));
    }

    List<SegmentFile> segmentsReadSince(long time) {
        return segments(entry -> entry.lastRead - time >= 0);
    }

    /** Whether a scan of all rows is right for a read, and will stay so until the reader has its snapshot. */
    boolean needsNoFilter(TableRead read, Set<String> needed) {
        return !isFilling()
                && !isSparse(needed)
                && entries.values().stream()
                        .allMatch(entry -> needed.contains(entry.segment.id())
                                || read.harmlessMarks().contains(entry.mark));
    }

    /** The fewest ranges that cover the needed segments, with only harmless ones between them. */
    List<NativeTable.Range> ranges(TableRead read, Set<String> needed) {
        List<NativeTable.Range> ranges = new ArrayList<>();
        Set<String> harmless = isSparse(needed) ? Set.of() : read.harmlessMarks();
        boolean extending = false;
        for (Entry entry : entries.values()) {
            if (needed.contains(entry.segment.id())) {
                int first = extending ? ranges.remove(ranges.size() - 1).first() : entry.number;
                ranges.add(new NativeTable.Range(first, entry.number));
                extending = true;
            } else if (!harmless.contains(entry.mark)) {
                extending = false;
            }
        }
        return ranges;
    }

    /** Then harmless segments are left out too: the engine cannot skip by itself those that an index ruled out. */
    private boolean isSparse(Set<String> needed) {
        long neededRows = needed.stream()
                .mapToLong(id -> Objects.requireNonNull(entries.get(id)).segment.rows())
                .sum();
        return needed.size() <= NativeTable.MAX_LISTED_SEGMENTS && neededRows * SPARSE_SHARE <= rows;
    }

    private boolean isStale(Entry entry, long now) {
        return entry.misses >= MIN_MISSES && now - entry.patienceEnd >= 0;
    }

    private List<SegmentFile> segments(Predicate<Entry> wanted) {
        return entries.values().stream()
                .filter(wanted)
                .map(entry -> entry.segment)
                .toList();
    }
}
