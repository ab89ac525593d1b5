package dev.granary.sql.plan;

import dev.granary.sql.algebra.Gather;
import dev.granary.sql.emit.Stage;
import dev.granary.sql.emit.StageEmitter;
import dev.granary.sql.split.RowBytes;
import dev.granary.sql.split.RowEstimates;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.util.ImmutableBitSet;

/** What a plan's cells send to the coordinator for it to work on, rather than to pass on. */
record Gathering(Map<Gather, ImmutableBitSet> columns) {
    static Gathering of(Stage root, StageEmitter emitter) {
        Map<Gather, ImmutableBitSet> found = new HashMap<>();
        collect(root, emitter, found);
        return new Gathering(found);
    }

    double bytes(RowEstimates estimates) {
        return columns.entrySet().stream()
                .mapToDouble(gather -> RowBytes.gathered(gather.getKey(), gather.getValue(), estimates))
                .sum();
    }

    private static void collect(Stage stage, StageEmitter emitter, Map<Gather, ImmutableBitSet> found) {
        for (Stage input : stage.inputs().values()) {
            if (!isOnCells(stage) && isOnCells(input)) {
                found.put(
                        (Gather) emitter.edges().get(input.id()),
                        ImmutableBitSet.of(emitter.columnsOf(input).keySet()));
            }
            collect(input, emitter, found);
        }
    }

    private static boolean isOnCells(Stage stage) {
        return stage.tasks().stream().anyMatch(task -> task.cell() != null);
    }
}
