package dev.granary.coordinator.partition;

import dev.granary.arrow.ArrowValues;
import dev.granary.coordinator.compact.Rewriter;
import dev.granary.coordinator.load.stage.Destinations;
import dev.granary.coordinator.query.StageRows;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.PartitionRouter;
import dev.granary.model.schema.KeyText;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Finds out where rows belong by reading their different partition keys. */
final class KeyReader {
    private final Rewriter rewriter;
    private final Work work;
    private final TableDefinition table;
    private final List<Integer> allowedLeafIds;
    private final UnaryOperator<String> refusal;

    /** @param refusal words the error for a key that none of the allowed leaves takes */
    KeyReader(
            Rewriter rewriter,
            Work work,
            TableDefinition table,
            List<Integer> allowedLeafIds,
            UnaryOperator<String> refusal) {
        this.rewriter = rewriter;
        this.work = work;
        this.table = table;
        this.allowedLeafIds = allowedLeafIds;
        this.refusal = refusal;
    }

    /** The leaf that takes every row of the segments; empty if they are for several. */
    OptionalInt onlyLeafOf(List<Segment> segments) {
        List<Integer> keyIds = table.partitioning().keyColumnIds();
        return rewriter.read(
                work.state(),
                table,
                segments,
                whole -> QueryPlan.ofDistinctValues(whole, keyIds),
                work.cancellation(),
                this::onlyLeafOf);
    }

    private OptionalInt onlyLeafOf(StageRows rows) {
        PartitionRouter router = new PartitionRouter(table.partitioning());
        int only = PartitionRouter.NO_PARTITION;
        while (rows.loadNextBatch()) {
            VectorSchemaRoot batch = rows.getVectorSchemaRoot();
            for (int row = 0; row < batch.getRowCount(); row++) {
                List<Datum> key = new ArrayList<>();
                for (FieldVector column : batch.getFieldVectors()) {
                    key.add(ArrowValues.datum(column, row));
                }
                int position = router.route(key);
                if (position == PartitionRouter.NO_PARTITION
                        || (position != only && !allowedLeafIds.contains(leafIdAt(position)))) {
                    throw new GranaryException(
                            ErrorCode.ROWS_OUTSIDE_PARTITION,
                            refusal.apply(work.readsAllOf(table) ? Destinations.describe(table, key) : KeyText.HIDDEN));
                } else if (position != only && only != PartitionRouter.NO_PARTITION) {
                    return OptionalInt.empty();
                }
                only = position;
            }
        }
        return OptionalInt.of(only == PartitionRouter.NO_PARTITION ? allowedLeafIds.get(0) : leafIdAt(only));
    }

    private int leafIdAt(int position) {
        return table.partitioning().partitions().get(position).leafId();
    }
}
