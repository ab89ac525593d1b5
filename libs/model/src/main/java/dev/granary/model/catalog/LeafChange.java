package dev.granary.model.catalog;

import dev.granary.model.partition.Partition;
import dev.granary.model.redo.Change;
import dev.granary.model.segment.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a change did to one leaf. It is found by comparing tables, so it holds for every kind of change.
 *
 * @param before null for a new leaf
 * @param after null for a dropped one
 */
record LeafChange(@Nullable Side before, @Nullable Side after) {
    record Side(TableDefinition table, Partition partition, List<Segment> segments) {
        long tablespaceId() {
            return Tablespaces.idOf(partition.tablespaceId());
        }

        LeafId leafId() {
            return new LeafId(table.id(), partition.leafId());
        }

        long bytes() {
            return segments.stream().mapToLong(Segment::bytes).sum();
        }
    }

    /** @param changed what the change returned, before its space was accounted for */
    static List<LeafChange> between(Snapshot original, Change change, Snapshot changed) {
        List<LeafChange> found = new ArrayList<>();
        for (long tableId : changed.space().changedTables().keySet()) {
            Table before = original.tables().get(tableId);
            Table after = changed.tables().get(tableId);
            Optional<Set<Integer>> touched = before == null ? Optional.empty() : change.leavesTouchedIn(before);
            if (touched.isPresent()) {
                touched.get().forEach(leafId -> compare(before, after, leafId, found));
            } else {
                leafIds(after).forEach(leafId -> compare(before, after, leafId, found));
                leafIds(before).stream()
                        .filter(leafId -> after == null || !after.leaves().containsKey(leafId))
                        .forEach(leafId -> compare(before, after, leafId, found));
            }
        }
        return found;
    }

    private static Set<Integer> leafIds(@Nullable Table table) {
        return table == null ? Set.of() : table.leaves().keySet();
    }

    @SuppressWarnings("ReferenceEquality") // Snapshots share what a change leaves alone.
    private static void compare(@Nullable Table before, @Nullable Table after, int leafId, List<LeafChange> found) {
        Side old = side(before, leafId);
        Side now = side(after, leafId);
        if (old == null
                || now == null
                || old.segments() != now.segments()
                || old.tablespaceId() != now.tablespaceId()) {
            found.add(new LeafChange(old, now));
        }
    }

    private static @Nullable Side side(@Nullable Table table, int leafId) {
        Leaf leaf = table == null ? null : table.leaves().get(leafId);
        return table == null || leaf == null
                ? null
                : new Side(table.definition(), table.definition().partitioning().leaf(leafId), leaf.segments());
    }
}
