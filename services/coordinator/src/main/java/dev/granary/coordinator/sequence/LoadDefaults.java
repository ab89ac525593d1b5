package dev.granary.coordinator.sequence;

import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.type.Datum;
import dev.granary.sql.schema.SequenceNumbering;
import dev.granary.sql.statement.QueryPlan;
import java.util.List;
import java.util.function.IntFunction;

/** Evaluates a column's DEFAULT for a load. */
public final class LoadDefaults {
    /** A load asks for a few hundred numbers at a time, and what it leaves is used by later statements. */
    private static final long NUMBERS_AHEAD = 16_384;

    private LoadDefaults() {}

    public static ColumnDefault of(TableDefinition table, Column column, Execution execution, Sequences sequences) {
        QueryPlan row = execution.binder().defaultOf(table, column);
        IntFunction<List<Datum>> next = rows -> {
            synchronized (execution.session()) {
                // An evaluator remembers every value, so each step has its own.
                Execution step = execution.against(execution.state());
                return SequenceNumbering.values(
                        row, rows, new SessionNumbers(sequences, step, NUMBERS_AHEAD), step.evaluator());
            }
        };
        return SequenceNumbering.isNeeded(row)
                ? new ColumnDefault.PerRow(next)
                : new ColumnDefault.Fixed(next.apply(1).get(0));
    }
}
