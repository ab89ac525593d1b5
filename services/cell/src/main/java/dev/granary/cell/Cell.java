package dev.granary.cell;

import dev.granary.arrow.BatchReader;
import dev.granary.cell.cache.FlashCache;
import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.engine.Engine;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.cell.SegmentSpec;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.arrow.vector.ipc.ArrowReader;

/** What one cell does with its segments. */
final class Cell {
    private final Engine engine;
    private final SegmentStore segments;
    private final Loans loans;
    private final FlashCache cache;

    Cell(SegmentStore segments, Loans loans, Engine engine, FlashCache cache) {
        this.loans = loans;
        this.segments = segments;
        this.engine = engine;
        this.cache = cache;
    }

    String id() {
        return segments.folder().cellId();
    }

    /**
     * Runs a fragment.
     *
     * @param piece whether its reads name only some of the segments that their tables have here
     * @param consumer takes the rows, and a check to make after the last of them, before calling them complete
     */
    void execute(
            Fragment fragment,
            Map<Integer, List<ArrowReader>> inputs,
            boolean piece,
            Cancellation cancellation,
            BiConsumer<ArrowReader, Runnable> consumer) {
        try (Loans.Hold hold = loans.new Hold();
                FlashCache.Reads own = cache.reads(segments, loans, cancellation);
                FlashCache.Reads borrowed = cache.reads(loans.store(), loans, cancellation)) {
            List<FlashCache.Reads> reads = List.of(own, borrowed);
            Function<TableRead, Optional<String>> rowsOf = read -> {
                if (!fragment.borrows(read)) {
                    return own.scan(read, piece);
                }
                read.segments()
                        .forEach(file -> hold.borrow(
                                file, Objects.requireNonNull(fragment.lenders().get(file.id())), cancellation));
                return borrowed.scan(read, piece);
            };
            IdentityHashMap<TableRead, Optional<String>> queries = new IdentityHashMap<>();
            for (Fragment.Part part : fragment.shortcut()) {
                if (part instanceof TableRead read && !read.star().joined().isEmpty()) {
                    queries.put(read, rowsOf.apply(read));
                }
            }
            boolean shortened = !queries.isEmpty() && queries.values().stream().allMatch(Optional::isPresent);
            if (shortened) {
                cache.countShortcut();
            }
            Function<TableRead, String> tables =
                    read -> queries.computeIfAbsent(read, rowsOf).orElseThrow();
            try (BatchReader rows =
                    engine.execute(shortened ? fragment.shortened() : fragment, inputs, tables, cancellation)) {
                reads.forEach(FlashCache.Reads::started);
                consumer.accept(rows, () -> reads.forEach(FlashCache.Reads::confirm));
            } catch (GranaryException failure) {
                // Garbage from a file that changed can cause any error.
                reads.forEach(FlashCache.Reads::confirm);
                if (failure.code() == ErrorCode.STORAGE_FAILURE) {
                    reads.forEach(FlashCache.Reads::distrust);
                }
                throw failure;
            }
        }
    }

    Segment writeSegment(SegmentSpec spec, ArrowReader rows, Cancellation cancellation) {
        return segments.write(spec, rows, cancellation);
    }

    void preload(TableRead read) {
        cache.preload(loans, read);
    }

    void discard(List<String> segmentIds) {
        segments.abandon(segmentIds);
    }
}
