package dev.granary.coordinator.partition;

import dev.granary.coordinator.compact.Rewriter;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.partition.Partition;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.partition.edit.Reshaping;
import dev.granary.model.partition.edit.Transfer;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.PartitionChange;
import dev.granary.model.segment.Segment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Settles where each segment of a leaf that goes away belongs: by its statistics if they prove it, else by reading its
 * keys. Only a segment with rows for several leaves, or for one that differs in encryption, is written again.
 */
final class Handover {
    private final Rewriter rewriter;
    private final TableDefinition bound;
    private final Work work;
    private final Map<String, Integer> examined = new HashMap<>();
    private final Map<String, Long> rewritten = new HashMap<>();
    private final List<Change.AppendSegments> pieces = new ArrayList<>();
    private Reshaping reshaping;

    Handover(Rewriter rewriter, TableDefinition bound, Reshaping reshaping, Work work) {
        this.rewriter = rewriter;
        this.bound = bound;
        this.reshaping = reshaping;
        this.work = work;
    }

    /** Deals with the segments that are new in the work's state, for which the statement has been planned again. */
    void catchUp(Reshaping latest) {
        adopt(latest);
        Table table = work.table(bound);
        Partitioning after = reshaping.applyTo(table.definition().partitioning());
        TableDefinition target = table.definition().withPartitioning(after);
        List<Segment> straddling = new ArrayList<>();
        for (Transfer transfer : reshaping.transfers()) {
            List<Segment> unsettled = table.leaf(transfer.sourceId()).segments().stream()
                    .filter(segment -> !examined.containsKey(segment.id()) && !rewritten.containsKey(segment.id()))
                    .toList();
            KeyReader keys =
                    new KeyReader(rewriter, work, target, transfer.targetIds(), key -> stranded(table, transfer, key));
            for (Segment segment : unsettled) {
                OptionalInt proven = transfer.provenTarget(after, segment);
                OptionalInt only = proven.isPresent() ? proven : keys.onlyLeafOf(List.of(segment));
                if (only.isEmpty()
                        || Encryption.covers(work.state().snapshot(), target, after.leaf(only.getAsInt()))
                                != (segment.seal() != null)) {
                    straddling.add(segment);
                } else if (proven.isEmpty()) {
                    examined.put(segment.id(), only.getAsInt());
                }
            }
        }
        if (!straddling.isEmpty()) {
            pieces.addAll(work.keep(rewriter.rewrite(work.state(), target, straddling, work.cancellation())));
            straddling.forEach(segment -> rewritten.put(segment.id(), segment.liveRows()));
        }
    }

    List<Change> changes() {
        List<Change> changes = new ArrayList<>();
        changes.add(new PartitionChange.Repartition(bound.id(), reshaping, examined, rewritten));
        changes.addAll(pieces);
        return changes;
    }

    /** Maintenance of other partitions may have used up the ids that the new leaves were to have. */
    private void adopt(Reshaping latest) {
        Map<Integer, Integer> ids = new HashMap<>();
        if (!outline(reshaping).equals(outline(latest))) {
            throw Table.leafIsGone();
        }
        for (int i = 0; i < latest.transfers().size(); i++) {
            List<Integer> old = reshaping.transfers().get(i).targetIds();
            for (int k = 0; k < old.size(); k++) {
                ids.put(old.get(k), latest.transfers().get(i).targetIds().get(k));
            }
        }
        examined.replaceAll((segmentId, leafId) -> ids.getOrDefault(leafId, leafId));
        pieces.replaceAll(piece -> new Change.AppendSegments(
                bound.id(), ids.getOrDefault(piece.leafId(), piece.leafId()), piece.segments()));
        reshaping = latest;
    }

    /** All that the findings so far depend on. A leaf that stays and is a target keeps its id only as it keeps its keys. */
    private static List<Object> outline(Reshaping plan) {
        Set<Integer> made = plan.writtenLeaves().stream().map(Partition::leafId).collect(Collectors.toSet());
        List<Object> outline = new ArrayList<>();
        plan.writtenLeaves().forEach(leaf -> outline.add(List.of(leaf.valuesAt(0), leaf.valuesAt(1))));
        for (Transfer transfer : plan.transfers()) {
            outline.add(transfer.sourceId());
            outline.add(transfer.targetIds().stream()
                    .map(leafId -> made.contains(leafId) ? -1 : leafId)
                    .toList());
        }
        return outline;
    }

    private static String stranded(Table table, Transfer transfer, String key) {
        return "%s of %s holds rows that this change would leave without their place, such as one with %s"
                .formatted(
                        table.definition()
                                .partitioning()
                                .leaf(transfer.sourceId())
                                .name(),
                        table.definition().name(),
                        key);
    }
}
