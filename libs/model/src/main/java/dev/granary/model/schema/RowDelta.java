package dev.granary.model.schema;

import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.Table;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows by which two versions of a table differ, whatever made them differ. It costs in proportion to the leaves
 * that changed. Rows that were written again count as both gone and new.
 *
 * @param arrived the segments that only the later version has
 * @param departed segments of the earlier version, with every row deleted but those that have gone
 * @param leafIds the leaves that differ
 */
public record RowDelta(List<Segment> arrived, List<Segment> departed, Set<Integer> leafIds) {
    @SuppressWarnings("ReferenceEquality") // Versions share the leaves that have not changed.
    public static RowDelta between(@Nullable Table before, Table after) {
        Map<Integer, Leaf> old = before == null ? Map.of() : before.leaves();
        Set<Integer> changed = new HashSet<>();
        if (old != after.leaves()) {
            old.forEach((id, leaf) -> {
                if (after.leaves().get(id) != leaf) {
                    changed.add(id);
                }
            });
            long gone = changed.stream()
                    .filter(id -> !after.leaves().containsKey(id))
                    .count();
            if (after.leaves().size() > old.size() - gone) {
                after.leaves().keySet().stream()
                        .filter(id -> !old.containsKey(id))
                        .forEach(changed::add);
            }
        }
        Map<String, Segment> arrived = new LinkedHashMap<>();
        for (int id : changed) {
            after.leaves()
                    .getOrDefault(id, Leaf.EMPTY)
                    .segments()
                    .forEach(segment -> arrived.put(segment.id(), segment));
        }
        List<Segment> departed = new ArrayList<>();
        for (int id : changed) {
            for (Segment was : old.getOrDefault(id, Leaf.EMPTY).segments()) {
                Segment now = arrived.remove(was.id());
                if (now == null) {
                    departed.add(was);
                } else if (now.liveRows() < was.liveRows()) {
                    departed.add(was.minus(liveIn(now)));
                }
            }
        }
        return new RowDelta(List.copyOf(arrived.values()), departed, changed);
    }

    /** The net effect of this and a later one, with no compaction between them. */
    public RowDelta followedBy(RowDelta next) {
        Map<String, Segment> added = new LinkedHashMap<>();
        Map<String, Segment> removed = new LinkedHashMap<>();
        Stream.concat(arrived.stream(), next.arrived.stream()).forEach(segment -> added.put(segment.id(), segment));
        departed.forEach(segment -> removed.put(segment.id(), segment));
        for (Segment gone : next.departed) {
            if (added.containsKey(gone.id())) {
                added.computeIfPresent(
                        gone.id(), (id, was) -> was.liveRows() == gone.liveRows() ? null : was.minus(liveIn(gone)));
            } else {
                removed.merge(
                        gone.id(),
                        gone,
                        (was, more) -> was.withDeleted(was.deleted().minus(liveIn(more))));
            }
        }
        Set<Integer> leaves = new HashSet<>(leafIds);
        leaves.addAll(next.leafIds);
        return new RowDelta(List.copyOf(added.values()), List.copyOf(removed.values()), leaves);
    }

    private static DeletionVector liveIn(Segment segment) {
        return DeletionVector.uncommitted(RoaringBitmap.bitmapOfRange(0, segment.rows()))
                .minus(segment.deleted());
    }
}
