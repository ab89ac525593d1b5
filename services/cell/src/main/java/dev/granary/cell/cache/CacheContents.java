package dev.granary.cell.cache;

import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.engine.Engine;
import dev.granary.engine.NativeTable;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.SegmentFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what the cache holds, what it adds next and what it gives up. The cache's lock guards it. */
final class CacheContents {
    /** A table read this recently is not evicted for one of its own rank, or two that do not fit would take turns. */
    private static final long IN_USE = Duration.ofMinutes(1).toNanos();

    private static final long PAUSE = Duration.ofMinutes(1).toNanos();
    private static final long COLD = Duration.ofMinutes(10).toNanos();
    private static final long FORGOTTEN = Duration.ofDays(1).toNanos();

    private static final int STEP_SEGMENTS = 200;
    private static final long STEP_ROWS = 8_000_000;
    /** A table's first step is short, since how much room its rows take is only a guess until then. */
    private static final long FIRST_STEP_ROWS = 100_000;
    /** Left free for segments, whatever the cache's size. */
    private static final long DISK_RESERVE_BYTES = 1L << 30;

    private final Engine engine;
    private final long capacity;
    private final List<CachedTable> current = new ArrayList<>();
    /** No longer offered to readers, but still on disk. */
    private final List<CachedTable> retired = new ArrayList<>();

    CacheContents(Engine engine, long capacity) {
        this.engine = engine;
        this.capacity = capacity;
    }

    /** Ages a table's segments by what a read knew of. */
    void observe(SegmentStore store, TableRead read, Set<String> needed, Predicate<String> known, long now) {
        for (CachedTable table : versionsOf(store, read)) {
            boolean sameTypes = table.types.equals(read.columnTypes());
            boolean anyStale = table.observe(sameTypes ? needed : Set.of(), sameTypes ? known : id -> false, now);
            if (read.flashCache() == FlashCachePolicy.NONE || (anyStale && !sameTypes)) {
                retire(table);
            } else if (anyStale && !table.isFilling()) {
                rebuild(table, table.segmentsNotStale(now), table.layout, now);
            }
        }
    }

    /**
     * Queues a read's segments, and returns the table that can serve it now, if any may.
     *
     * @param arranges whether the read says how its table is arranged. A join index that it lacks was then dropped, and
     *     must not keep values of a dimension that may since have been dropped or encrypted
     */
    @Nullable
    CachedTable request(SegmentStore store, Loans loans, TableRead read, boolean arranges, long now) {
        if (capacity == 0
                || read.flashCache() == FlashCachePolicy.NONE
                || read.segments().isEmpty()) {
            return null;
        }
        boolean sealed = read.isSealed();
        CachedTable wanted = null;
        for (CachedTable table : versionsOf(store, read)) {
            if (sealed && !table.layout.sealed()) {
                retire(table);
            } else if (table.types.equals(read.columnTypes())) {
                wanted = table;
            } else {
                table.waiting.clear();
            }
        }
        CachedTable.Layout layout = new CachedTable.Layout(
                read.star().arrangement(),
                read.star().lenders(),
                loans,
                sealed || (wanted != null && wanted.layout.sealed()));
        if (wanted == null) {
            wanted = new CachedTable(
                    engine, store, read.tableId(), read.columnTypes(), layout, NativeTable.newName(), now);
            current.add(wanted);
        } else if (arranges && wanted.shouldBecome(layout.arrangement(), now)) {
            wanted = rebuild(wanted, wanted.segmentsNotStale(now), layout, now);
        } else if (wanted.layout.arrangement().equals(layout.arrangement())) {
            // Cells change their addresses, and a table may be built again long after its first read.
            wanted.layout = layout;
        }
        wanted.keep = read.flashCache() == FlashCachePolicy.KEEP;
        wanted.lastRead = now;
        if (now - wanted.pausedUntil >= 0) {
            wanted.request(read.segments());
        }
        return wanted.predecessor == null ? wanted : wanted.predecessor;
    }

    /** Offers a table from before the last start, which gives way as an idle one does. */
    void adopt(CachedTable table) {
        table.lastRead -= IN_USE;
        current.add(table);
    }

    long room() {
        return capacity - bytes();
    }

    /** Retires what has been replaced or forgotten, and returns a retired table that nobody reads any more. */
    Optional<CachedTable> nextToDrop(long now) {
        for (CachedTable table : List.copyOf(current)) {
            if (!table.keep && now - table.lastRead >= FORGOTTEN) {
                retire(table);
            } else if (!table.isFilling()) {
                retirePredecessor(table);
            }
        }
        return retired.stream().filter(table -> table.readers == 0).findFirst();
    }

    boolean hasWork() {
        return !retired.isEmpty()
                || current.stream()
                        .anyMatch(table -> !table.waiting.isEmpty()
                                || table.predecessor != null
                                || table.removals.pendingSegments() > 0);
    }

    /** The tables that are offered to readers, or soon will be. */
    List<CachedTable> tables() {
        return current;
    }

    List<CachedTable> retired() {
        return List.copyOf(retired);
    }

    void dropped(CachedTable table) {
        retired.remove(table);
    }

    /** KEEP tables first, then those with least to add, so that small tables do not wait behind a large one. */
    Optional<CachedTable> nextToFill() {
        return current.stream()
                .filter(table -> !table.waiting.isEmpty() && table.unfilteredStarts == 0)
                .min(Comparator.comparing((CachedTable table) -> !table.keep)
                        .thenComparingInt(table -> table.waiting.size()));
    }

    /**
     * Moves as many waiting segments as fit to {@link CachedTable#arriving}. If none does, it retires a table to make
     * room, or else gives up for a while.
     */
    void admit(CachedTable table, long now) {
        long room = Math.min(capacity - bytes(), table.store.usableBytes() - DISK_RESERVE_BYTES);
        long bytes = table.bytes == 0 ? CachedTable.EMPTY_FILE_BYTES : 0;
        long maxRows = table.rows < FIRST_STEP_ROWS ? FIRST_STEP_ROWS : STEP_ROWS;
        long rows = 0;
        List<SegmentFile> step = new ArrayList<>();
        for (SegmentFile segment : List.copyOf(table.waiting.values())) {
            long fileBytes = table.store.bytes(segment.id());
            bytes += (long) (table.expansion * fileBytes);
            if (bytes > room || rows >= maxRows || step.size() == STEP_SEGMENTS) {
                break;
            }
            table.waiting.remove(segment.id());
            // A segment that was discarded after it was queued has no file.
            if (fileBytes > 0) {
                step.add(segment);
                rows += segment.rows();
            }
        }
        table.arriving = step;
        if (step.isEmpty() && !table.waiting.isEmpty() && !(bytes <= capacity && evictFor(table, now))) {
            pause(table, now);
        }
    }

    /** Restores the bound after a step that took more room than was guessed. */
    void shrinkToCapacity(CachedTable grown, long now) {
        while (live().mapToLong(table -> table.bytes).sum() > capacity && current.contains(grown)) {
            if (!evictFor(grown, now)) {
                abandon(grown, now);
            }
        }
    }

    void pause(CachedTable table, long now) {
        table.waiting.clear();
        table.pausedUntil = now + PAUSE;
    }

    /** Gives up a copy that cannot be trusted or kept, and does not start another at once. */
    void abandon(CachedTable table, long now) {
        CachedTable empty = table.emptyTwin(engine, table.layout, now);
        pause(empty, now);
        if (current.contains(table)) {
            retire(table);
            current.add(empty);
        }
    }

    void retire(CachedTable table) {
        retirePredecessor(table);
        table.waiting.clear();
        if (current.remove(table)) {
            retired.add(table);
        }
    }

    long bytes() {
        return Stream.concat(live(), retired.stream())
                .mapToLong(table -> table.bytes)
                .sum();
    }

    long segments() {
        return current.stream()
                .mapToLong(table -> (table.predecessor == null ? table : table.predecessor).segmentCount())
                .sum();
    }

    long pendingSegments() {
        return current.stream()
                .mapToLong(table -> table.waiting.size() + table.arriving.size() + table.removals.pendingSegments())
                .sum();
    }

    private boolean evictFor(CachedTable needy, long now) {
        if (needy.predecessor != null) {
            retirePredecessor(needy);
            return true;
        }
        Optional<CachedTable> victim = current.stream()
                .filter(other -> other != needy && other.bytes > 0 && other.readers == 0 && yields(other, needy, now))
                .min(Comparator.comparing((CachedTable other) -> isKept(other, now))
                        .thenComparingLong(other -> other.lastRead - now));
        victim.ifPresent(this::retire);
        return victim.isPresent() || shedColdSegments(needy, now);
    }

    /** Lets a table that is larger than the cache follow its readers from old partitions to new ones. */
    private boolean shedColdSegments(CachedTable table, long now) {
        List<SegmentFile> hot = table.segmentsReadSince(now - COLD);
        if (2 * hot.stream().mapToLong(SegmentFile::rows).sum() >= table.rows) {
            return false;
        }
        List<SegmentFile> wanted = new ArrayList<>(hot);
        wanted.addAll(table.waiting.values());
        rebuild(table, wanted, table.layout, now);
        return true;
    }

    private static boolean yields(CachedTable holder, CachedTable needy, long now) {
        return isKept(holder, now) == needy.keep ? isIdle(holder, now) : needy.keep;
    }

    static boolean isIdle(CachedTable table, long now) {
        return now - table.lastRead >= IN_USE;
    }

    private static boolean isKept(CachedTable table, long now) {
        return table.keep && now - table.lastRead < FORGOTTEN;
    }

    /** The next read says how the table is to be arranged now. */
    void rebuildWithoutIndexes(CachedTable table, long now) {
        rebuildUnread(
                table,
                new CachedTable.Layout(Arrangement.NONE, Map.of(), table.layout.loans(), table.layout.sealed()),
                now);
    }

    /** Segments whose files have gone are left out as their turn comes. */
    void rebuildUnread(CachedTable table, CachedTable.Layout layout, long now) {
        rebuild(table, table.segmentsNotStale(now), layout, now).lastRead = table.lastRead;
    }

    private CachedTable rebuild(CachedTable old, List<SegmentFile> segments, CachedTable.Layout layout, long now) {
        CachedTable successor = old.emptyTwin(engine, layout, now);
        successor.request(segments);
        retirePredecessor(old);
        old.waiting.clear();
        successor.predecessor = old;
        current.set(current.indexOf(old), successor);
        return successor;
    }

    private void retirePredecessor(CachedTable table) {
        if (table.predecessor != null) {
            retired.add(table.predecessor);
            table.predecessor = null;
        }
    }

    private Stream<CachedTable> live() {
        return current.stream()
                .flatMap(table -> table.predecessor == null ? Stream.of(table) : Stream.of(table, table.predecessor));
    }

    private List<CachedTable> versionsOf(SegmentStore store, TableRead read) {
        return current.stream()
                .filter(table -> table.tableId == read.tableId() && table.store.equals(store))
                .toList();
    }
}
