package dev.granary.engine.schedule;

import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import java.util.LinkedHashMap;
import java.util.Map;

/** The CPU time that fragments of each shape last took. Its caller holds the scheduler's lock. */
final class Costs {

    private static final int MAX_SHAPES = 4096;

    /** The least recently used comes first. */
    private final Map<Long, Cost> byShape = new LinkedHashMap<>(16, 0.75f, true);

    static final class Cost {
        long nanos;
        boolean known;
    }

    Cost of(long shape) {
        Cost cost = byShape.computeIfAbsent(shape, absent -> new Cost());
        if (byShape.size() > MAX_SHAPES) {
            byShape.remove(byShape.keySet().iterator().next());
        }
        return cost;
    }

    /** Fragments are alike if they differ only in digits, and read about as many rows of the same tables. */
    static long shapeOf(Fragment fragment) {
        long hash = 0;
        for (Fragment.Part part : fragment.parts()) {
            if (part instanceof Fragment.Text text) {
                for (int i = 0; i < text.sql().length(); i++) {
                    char next = text.sql().charAt(i);
                    hash = 31 * hash + (next >= '0' && next <= '9' ? '0' : next);
                }
            } else if (part instanceof TableRead read) {
                long rows = read.segments().stream()
                        .mapToLong(TableRead.SegmentFile::rows)
                        .sum();
                hash = 31 * (31 * hash + read.tableId()) + Long.numberOfLeadingZeros(rows);
            }
        }
        return hash;
    }
}
