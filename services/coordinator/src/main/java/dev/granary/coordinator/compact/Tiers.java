package dev.granary.coordinator.compact;

import dev.granary.model.segment.Box;
import dev.granary.model.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Chooses the segments to merge. Segments whose row counts have equally many octal digits form a tier, and a tier is
 * merged once it has eight. The result lies in a higher tier, so a row is rewritten at most once for each tier.
 */
final class Tiers {
    private static final int FAN_IN_BITS = 3;
    private static final int FAN_IN = 1 << FAN_IN_BITS;

    /** Six tiers. A segment of this size scans at full speed, so merging it would gain nothing. */
    private static final long LARGE_ROWS = 1 << (6 * FAN_IN_BITS);

    private static final long LARGE_BYTES = 8 << 20;
    private static final int MAX_MERGED_SEGMENTS = 512;

    /** A segment is rewritten, whatever its size, once this many of its rows and a fifth of them are deleted. */
    private static final long MANY_DELETED_ROWS = 1000;

    private static final int DELETED_SHARE = 5;

    private Tiers() {}

    static boolean hasManyDeletes(Segment segment) {
        return segment.deleted().count() >= Math.max(MANY_DELETED_ROWS, segment.rows() / DELETED_SHARE);
    }

    /** The segments of one leaf to merge next, in their order, or none. */
    static List<Segment> choose(List<Segment> segments, Predicate<Segment> eligible) {
        List<Segment> sparse = segments.stream().filter(Tiers::hasManyDeletes).toList();
        if (!sparse.isEmpty()) {
            return oneMergeOf(sparse);
        }
        Map<Integer, List<Segment>> tiers = segments.stream()
                .filter(segment -> segment.rows() < LARGE_ROWS && segment.bytes() < LARGE_BYTES)
                .filter(segment -> segment.rows() < Box.SEGMENT_ROWS || !hasBox(segment))
                .filter(eligible)
                .collect(Collectors.groupingBy(Tiers::tierOf, TreeMap::new, Collectors.toList()));
        return tiers.values().stream()
                .filter(tier -> tier.size() >= FAN_IN)
                .findFirst()
                .map(Tiers::oneMergeOf)
                .orElse(List.of());
    }

    private static boolean hasBox(Segment segment) {
        return segment.columns().stream().anyMatch(column -> column.stats().box() != null);
    }

    private static int tierOf(Segment segment) {
        return (Long.SIZE - 1 - Long.numberOfLeadingZeros(segment.liveRows())) / FAN_IN_BITS;
    }

    private static List<Segment> oneMergeOf(List<Segment> tier) {
        List<Segment> chosen = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        for (Segment segment : tier) {
            rows += segment.liveRows();
            bytes += segment.bytes();
            boolean tooLarge = rows > FAN_IN * LARGE_ROWS || bytes > FAN_IN * LARGE_BYTES;
            if (chosen.size() == MAX_MERGED_SEGMENTS || (tooLarge && !chosen.isEmpty())) {
                break;
            }
            chosen.add(segment);
        }
        return chosen;
    }
}
