package dev.granary.coordinator.capture;

import com.google.common.base.Suppliers;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** When the rows of one segment came and went, within a range of SCNs. */
final class SegmentEvents {
    /** An event with at least this share of the rows is tested for every row. The others are looked up by position. */
    private static final int DENSE_SHARE = 16;

    /**
     * Some rows came or went in one commit.
     *
     * @param others the rows that did not
     * @param values the SCN, the time, and 1 or -1
     */
    record Event(DeletionVector others, List<Datum> values) {}

    private final List<Event> dense = new ArrayList<>();
    private final List<Event> sparse = new ArrayList<>();
    private final LongStream.Builder added = LongStream.builder();

    /** Each is a position in the high half and the index of a sparse event in the low. */
    private final Supplier<long[]> index =
            Suppliers.memoize(() -> added.build().sorted().toArray());

    private Segment segment;

    SegmentEvents(Segment first) {
        segment = first;
    }

    /** With every row deleted but those that have an event. */
    Segment segment() {
        return segment;
    }

    void add(Segment rows, List<Datum> values) {
        DeletionVector others = rows.deleted();
        segment = segment.withDeleted(segment.deleted().minus(segment.deleted().minus(others)));
        Event event = new Event(others, values);
        if (rows.liveRows() >= rows.rows() / DENSE_SHARE) {
            dense.add(event);
            return;
        }
        BitSet absent = others.toBitSet();
        for (int position = absent.nextClearBit(0);
                position < rows.rows();
                position = absent.nextClearBit(position + 1)) {
            added.add(((long) position << Integer.SIZE) | sparse.size());
        }
        sparse.add(event);
    }

    void forEachAt(int position, Consumer<Event> action) {
        for (Event event : dense) {
            if (!event.others.contains(position)) {
                action.accept(event);
            }
        }
        long[] sorted = index.get();
        int found = Arrays.binarySearch(sorted, (long) position << Integer.SIZE);
        for (int i = found >= 0 ? found : -found - 1;
                i < sorted.length && sorted[i] >>> Integer.SIZE == position;
                i++) {
            action.accept(sparse.get((int) sorted[i]));
        }
    }
}
