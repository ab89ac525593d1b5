package dev.granary.model.schema;

import dev.granary.model.catalog.Table;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.DeleteRows;
import dev.granary.model.redo.PartitionChange;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.redo.SchemaChange;
import dev.granary.model.redo.SchemaPrecondition;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The commits after one SCN and up to another that changed a table's rows.
 *
 * @param stamp the table's at the later SCN
 */
public record TableHistory(long afterScn, long upToScn, long stamp, List<Step> steps) {
    /** One commit. Each segment has every row deleted but those that came or went. */
    public record Step(long scn, long timeMillis, List<Segment> arrived, List<Segment> departed) {
        /** Empty if the commit left the rows alone, or only wrote them again, as compaction and a SPLIT do. */
        @SuppressWarnings("ReferenceEquality") // Snapshots share the tables that a commit leaves alone.
        public static Optional<Step> of(RedoRecord record, @Nullable Table before, @Nullable Table after) {
            if (after == null || after == before) {
                return Optional.empty();
            }
            long id = after.definition().id();
            RowDelta delta = before != null && record.changes().stream().anyMatch(change -> fills(change, id))
                    ? new RowDelta(after.segments(), before.segments(), Set.of())
                    : RowDelta.between(before, after);
            Step step = new Step(record.scn(), record.timeMillis(), delta.arrived(), delta.departed());
            boolean rewritten = liveRows(step.arrived) == liveRows(step.departed)
                    && record.changes().stream().anyMatch(change -> rewrites(change, id))
                    && record.changes().stream().noneMatch(DeleteRows.class::isInstance);
            return step.rows() == 0 || rewritten ? Optional.empty() : Optional.of(step);
        }

        public long rows() {
            return liveRows(arrived) + liveRows(departed);
        }

        private static long liveRows(List<Segment> segments) {
            return segments.stream().mapToLong(Segment::liveRows).sum();
        }

        private static boolean fills(Change change, long tableId) {
            return change instanceof SchemaChange.FillColumn fill
                    && fill.tableId() == tableId
                    && !fill.value().equals(Datum.NULL);
        }

        private static boolean rewrites(Change change, long tableId) {
            return (change instanceof Change.ReplaceSegments replace && replace.tableId() == tableId)
                    || (change instanceof PartitionChange.Repartition repartition
                            && repartition.tableId() == tableId
                            && !repartition.rewritten().isEmpty());
        }
    }

    /** Equal at two SCNs only if no row came or went between them. Compaction leaves it alone. */
    public static long stampOf(Table table) {
        return IndexHash.extend(
                SchemaPrecondition.RowsAre.in(table).stamp(),
                table.definition().partitioning().version());
    }
}
