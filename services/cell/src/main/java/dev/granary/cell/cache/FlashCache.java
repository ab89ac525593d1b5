package dev.granary.cell.cache;

import dev.granary.cell.segment.Integrity;
import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.engine.DeletedRows;
import dev.granary.engine.Engine;
import dev.granary.engine.NativeTable;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Star;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.segment.DeletionVector;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps hot segments a second time in the engine's own format, for all the cells of a process. One background thread
 * does all the filling and dropping; readers never wait for it.
 */
public final class FlashCache implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(FlashCache.class.getName());
    private static final long IDLE_MILLIS = Duration.ofMinutes(1).toMillis();
    private static final long SAVE_POLL_MILLIS = 500;

    private final Object lock = new Object();
    private final Engine engine;
    private final CacheContents contents;
    private final SaveSchedule saves;
    private final LongSupplier nanoTime;
    private final Counter codedJoins;
    private final Cancellation closing = new Cancellation();
    private final Thread filler = new Thread(this::work, "granary-flash-cache");

    /**
     * Starts an empty cache.
     *
     * @param capacity in bytes of disk; 0 turns the cache off
     */
    public FlashCache(Engine engine, long capacity, LongSupplier nanoTime, MeterRegistry meters) {
        this.engine = engine;
        this.contents = new CacheContents(engine, capacity);
        this.saves = new SaveSchedule(contents);
        this.nanoTime = nanoTime;
        codedJoins = Counter.builder("granary.flash.cache.coded.joins")
                .description("Fragments that read join indexes instead of joining")
                .register(meters);
        gauge(meters, "bytes", "Disk space that the flash cache takes", contents::bytes);
        gauge(meters, "segments", "Segments in the flash cache", contents::segments);
        gauge(
                meters,
                "pending.segments",
                "Segments on their way into the flash cache, or whose deleted rows are on their way out",
                contents::pendingSegments);
        gauge(
                meters,
                "unsaved.tables",
                "Tables whose latest changes a crash would take from the flash cache",
                () -> saves.unsaved().size());
        filler.setDaemon(true);
        filler.start();
    }

    /** Takes up what a cell had cached before its last stop, and deletes what is of no use. It comes before the cell's first read. */
    public void restore(Loans loans) {
        synchronized (lock) {
            long now = nanoTime.getAsLong();
            SavedTables.restore(engine, loans, contents.room(), now).forEach(table -> saves.restored(table, now));
        }
    }

    /** The segments that a cell's copies were made from, and of whose end its own files may say nothing. */
    public Set<String> sourcesToAskAbout(SegmentStore own) {
        synchronized (lock) {
            return new Orphans(contents, own, nanoTime.getAsLong()).suspects();
        }
    }

    /** Gives up what a cell has cached of these segments, and of tables whose files it has deleted. */
    public void forget(SegmentStore own, Set<String> goneSegmentIds) {
        synchronized (lock) {
            new Orphans(contents, own, nanoTime.getAsLong()).drop(goneSegmentIds);
            wakeFillerIfNeeded();
        }
    }

    public void countShortcut() {
        codedJoins.increment();
    }

    /** The disk space that it takes. */
    public long bytes() {
        synchronized (lock) {
            return contents.bytes();
        }
    }

    /** Starts choosing where one fragment's rows come from. */
    public Reads reads(SegmentStore store, Loans loans, Cancellation cancellation) {
        return new Reads(store, loans, cancellation);
    }

    /** Queues a KEEP table's segments. Any other table waits until it is read. */
    public void preload(Loans loans, TableRead read) {
        if (read.flashCache() == FlashCachePolicy.KEEP) {
            synchronized (lock) {
                contents.request(loans.own(), loans, read, false, nanoTime.getAsLong());
                lock.notifyAll();
            }
        }
    }

    /** One fragment's hold on the cache. The tables that it reads are not dropped until it is closed. */
    public final class Reads implements AutoCloseable {
        private final SegmentStore store;
        private final Loans loans;
        private final Cancellation cancellation;
        private final List<Integrity.Reading> files = new ArrayList<>();
        private final List<CachedTable> pinned = new ArrayList<>();
        private final List<CachedTable> unfiltered = new ArrayList<>();
        private final DeletedRows.Lookup deleted = engine.deletedRows();

        private Reads(SegmentStore store, Loans loans, Cancellation cancellation) {
            this.loans = loans;
            this.cancellation = cancellation;
            this.store = store;
        }

        /**
         * The query for a read's rows: from the cache as far as they are in it, and from their files for the rest. It is
         * empty only if the read needs a join index that the cache does not have ready.
         *
         * @param piece whether the read leaves out segments that are still in use
         */
        public Optional<String> scan(TableRead read, boolean piece) {
            Set<String> needed =
                    read.segments().stream().map(SegmentFile::id).collect(Collectors.toCollection(HashSet::new));
            List<SegmentFile> uncached;
            CachedTable table;
            List<Star.Joined> joined = List.of();
            String cached = null;
            synchronized (lock) {
                long now = nanoTime.getAsLong();
                boolean bypass = read.flashCache() == FlashCachePolicy.BYPASS;
                if (!bypass) {
                    contents.observe(
                            store,
                            read,
                            needed,
                            mark -> piece || read.harmlessMarks().contains(mark),
                            now);
                }
                table = bypass ? null : contents.request(store, loans, read, !piece, now);
                uncached = read.segments().stream()
                        .filter(segment -> table == null || !table.serves(segment))
                        .toList();
                uncached.forEach(segment -> needed.remove(segment.id()));
                if (!read.star().joined().isEmpty()) {
                    // Looking a row up in the index costs more than the real join, so most rows must be in the cache.
                    joined = table == null || needed.isEmpty() || 2 * rowsOf(uncached) > rowsOf(read.segments())
                            ? List.of()
                            : table.copy.find(read.star()).orElse(List.of());
                    if (joined.isEmpty()) {
                        return Optional.empty();
                    }
                }
                if (table != null && !needed.isEmpty()) {
                    cached = pin(table, read, needed, joined);
                }
            }
            Function<List<Integer>, String> fromFiles = columnIds -> {
                files.add(store.integrity().open(uncached, columnIds, cancellation));
                return store.parquet().scan(read.withColumns(columnIds), uncached, deleted);
            };
            return Optional.of(
                    table == null || cached == null
                            ? fromFiles.apply(read.columnIds())
                            : table.copy.complete(
                                    cached, read.columnIds(), joined, uncached.isEmpty() ? null : fromFiles));
        }

        /** Says that the engine has its snapshot, so that rows added or removed from now on make no difference to it. */
        public void started() {
            synchronized (lock) {
                unfiltered.forEach(table -> table.unfilteredStarts--);
                unfiltered.clear();
                pinned.forEach(table -> table.removals.started(this));
                wakeFillerIfNeeded();
            }
        }

        /** Throws if a file that the fragment read has changed since it was checked. */
        public void confirm() {
            files.forEach(Integrity.Reading::confirm);
        }

        /** Gives up the cached tables, so that a damaged one fails no second query. */
        public void distrust() {

            synchronized (lock) {
                pinned.forEach(table -> contents.abandon(table, nanoTime.getAsLong()));
            }
        }

        @Override
        public void close() {
            synchronized (lock) {
                pinned.forEach(table -> table.readers--);
                started();
                pinned.clear();
            }
            deleted.close();
        }

        private String pin(CachedTable table, TableRead read, Set<String> needed, List<Star.Joined> joined) {
            table.readers++;
            pinned.add(table);
            table.removals.starting(this);
            Map<Integer, DeletionVector> leftOut = new HashMap<>();
            for (SegmentFile segment : read.segments()) {
                if (!segment.deleted().isEmpty()
                        && needed.contains(segment.id())
                        && table.removals.needsFilter(segment)) {
                    leftOut.put(table.numberOf(segment.id()), segment.deleted());
                }
            }
            List<NativeTable.Range> ranges = List.of();
            if (table.needsNoFilter(read, needed)) {
                table.unfilteredStarts++;
                unfiltered.add(table);
            } else {
                ranges = table.ranges(read, needed);
            }
            return table.copy.scan(read.columnIds(), joined, ranges, leftOut, deleted);
        }
    }

    private static long rowsOf(List<SegmentFile> segments) {
        return segments.stream().mapToLong(SegmentFile::rows).sum();
    }

    private void wakeFillerIfNeeded() {
        if (contents.hasWork()) {
            lock.notifyAll();
        }
    }

    private void work() {
        try {
            for (Runnable job = awaitJob(); job != null; job = awaitJob()) {
                job.run();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private @Nullable Runnable awaitJob() throws InterruptedException {
        synchronized (lock) {
            while (!closing.isCancelled()) {
                long now = nanoTime.getAsLong();
                saves.retireOrphans(now);
                Optional<CachedTable> unwanted = contents.nextToDrop(now);
                if (unwanted.isPresent()) {
                    return () -> drop(unwanted.get());
                }
                for (CachedTable table : contents.tables()) {
                    Map<Integer, DeletionVector> due = new HashMap<>();
                    table.removals.due().forEach((id, rows) -> due.put(table.numberOf(id), rows));
                    if (!due.isEmpty()) {
                        return () -> remove(table, due);
                    }
                }
                Optional<CachedTable> unsaved = saves.nextToSave(now);
                if (unsaved.isPresent()) {
                    return () -> save(unsaved.get());
                }
                Optional<CachedTable> next = contents.nextToFill();
                if (next.isEmpty()) {
                    lock.wait(saves.unsaved().isEmpty() ? IDLE_MILLIS : SAVE_POLL_MILLIS);
                    continue;
                }
                CachedTable table = next.get();
                contents.admit(table, now);
                List<SegmentFile> step = table.arriving;
                int firstNumber = table.segmentCount();
                if (!step.isEmpty()) {
                    saves.changed(table);
                    return () -> fill(table, step, firstNumber);
                }
            }
            return null;
        }
    }

    private void fill(CachedTable table, List<SegmentFile> step, int firstNumber) {
        long started = nanoTime.getAsLong();
        boolean doubtful = false;
        try (DimensionFiles dimensions =
                new DimensionFiles(engine, table.layout.loans(), table.layout.lenders(), closing)) {
            Integrity.Reading files = table.store.integrity().open(step, table.types.keySet(), closing);
            try {
                table.copy.append(table.store.parquet(), step, firstNumber, dimensions::scan, closing);
            } finally {
                doubtful = !files.isUnchanged() || !dimensions.areUnchanged();
            }
        } catch (RuntimeException failure) {
            if (closing.isCancelled()) {
                return;
            }
            LOG.log(Level.WARNING, "The flash cache could not take segments of table " + table.tableId, failure);
            // The first step makes the table, so there may be none to count, and there is nothing to lose.
            doubtful |= firstNumber == 0;
        }
        // A failure does not say whether the rows were committed, so the count decides.
        long rows = doubtful ? -1 : countRows(table);
        long bytes = table.copy.bytes();
        long fileBytes = step.stream()
                .mapToLong(segment -> table.store.bytes(segment.id()))
                .sum();
        synchronized (lock) {
            long now = nanoTime.getAsLong();
            table.bytes = bytes;
            table.arriving = List.of();
            if (rows == table.liveRows() + rowsOf(step)) {
                table.added(step, fileBytes, started, now);
                saves.changed(table);
                contents.shrinkToCapacity(table, now);
            } else if (rows == table.liveRows()) {
                contents.pause(table, now);
            } else {
                contents.abandon(table, now);
            }
        }
    }

    private void remove(CachedTable table, Map<Integer, DeletionVector> rows) {
        try {
            table.copy.delete(rows, closing);
            synchronized (lock) {
                table.removals.done();
                saves.changed(table);
            }
        } catch (RuntimeException failure) {
            if (!closing.isCancelled()) {
                LOG.log(Level.WARNING, "The flash cache could not delete rows of table " + table.tableId, failure);
            }
            synchronized (lock) {
                contents.abandon(table, nanoTime.getAsLong());
            }
        }
    }

    /** Gives -1 if the table cannot be read. */
    private static long countRows(CachedTable table) {
        try {
            return table.copy.countRows();
        } catch (RuntimeException failure) {
            LOG.log(Level.WARNING, "The flash cache lost its copy of table " + table.tableId, failure);
            return -1;
        }
    }

    private void save(CachedTable table) {
        SavedTables.save(table);
        long bytes = table.copy.bytes();
        synchronized (lock) {
            table.bytes = bytes;
            saves.saved(table, nanoTime.getAsLong());
        }
    }

    private void drop(CachedTable table) {
        SavedTables.drop(table);
        synchronized (lock) {
            saves.dropped(table);
            contents.dropped(table);
        }
    }

    private void gauge(MeterRegistry meters, String name, String description, LongSupplier value) {
        Gauge.builder("granary.flash.cache." + name, () -> {
                    synchronized (lock) {
                        return value.getAsLong();
                    }
                })
                .description(description)
                .register(meters);
    }

    /** Stops filling, and saves what has changed for the next start. */
    @Override
    public void close() {
        closing.cancel();
        synchronized (lock) {
            lock.notifyAll();
        }
        try {
            filler.join();
            synchronized (lock) {
                contents.retired().stream().filter(table -> table.readers == 0).forEach(this::drop);
                saves.unsaved().forEach(this::save);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
