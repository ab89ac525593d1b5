package dev.granary.coordinator.dml;

import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.redo.Change;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Declarations;
import dev.granary.model.schema.Index;
import dev.granary.model.type.SqlType;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.Modification.Step;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/**
 * The new rows of a statement that break a constraint, for LOG ERRORS. The usual check stops at the first such row, so
 * these are found by putting all the rows into tables that are never committed, and querying those.
 */
final class Violations {
    static final Violations NONE = new Violations();

    /** No statement can name it. */
    private static final String SAVEPOINT = "\"violations";

    /** By table id, then by what is wrong, the numbers that {@link StepRows} gives the rows. */
    private final Map<Long, Map<RowCheck.Refusal, Roaring64Bitmap>> rows = new HashMap<>();

    private Violations() {}

    static boolean arePossible(Step step) {
        Declarations declared = step.table().declarations();
        return !step.values().isEmpty()
                && (declared.constraints().stream()
                                .anyMatch(one -> one.state().enabled() && one.kind() != Constraint.Kind.NOT_NULL)
                        || declared.indexes().stream().anyMatch(Index::unique));
    }

    /** @param stage writes the new rows of some steps, each followed by its number, to a table */
    static Violations find(
            Modification statement,
            Collection<List<Step>> stepsByTable,
            Execution execution,
            BiFunction<List<Step>, TableDefinition, Writes> stage) {
        Transaction transaction = execution.transaction();
        transaction.savepoint(SAVEPOINT);
        try {
            Map<Long, ObjectName> newRows = new HashMap<>();
            for (List<Step> steps : stepsByTable) {
                TableDefinition scratch =
                        scratchFor(steps.get(0).table(), execution.state().snapshot());
                Writes written = stage.apply(steps, scratch);
                List<Change> changes = new ArrayList<>(List.of(new Change.CreateTable(scratch)));
                changes.addAll(written.changes());
                transaction.add(new Writes(List.of(), changes, written.locations()));
                newRows.put(steps.get(0).table().id(), scratch.name());
            }
            Violations found = new Violations();
            Execution staged = execution.refreshed();
            for (List<Step> steps : stepsByTable) {
                TableDefinition table = steps.get(0).table();
                found.look(table, newRows, statement.kind() == Modification.Kind.INSERT, staged);
                ;
            }
            return found;
        } finally {
            transaction.rollbackTo(SAVEPOINT);
        }
    }

    /** The same for rows that a query can already read under a name, each followed by its number. */
    static Violations among(TableDefinition table, ObjectName newRows, boolean withKeys, Execution execution) {
        Violations found = new Violations();
        found.look(table, Map.of(table.id(), newRows), withKeys, execution);
        return found;
    }

    private void look(TableDefinition table, Map<Long, ObjectName> newRows, boolean withKeys, Execution execution) {
        ViolationQuery query = new ViolationQuery(table, execution.state().snapshot(), newRows);
        Statement.Select select =
                (Statement.Select) execution.trusted().binder().bind(SqlText.of(query.sql(withKeys)), () -> {});
        rows.put(
                table.id(),
                execution
                        .queries()
                        .read(select.query(), verdicts -> collect(verdicts, query.refusals()))
                        .value());
    }

    RowCheck.@Nullable Refusal of(TableDefinition table, long number) {
        for (Map.Entry<RowCheck.Refusal, Roaring64Bitmap> broken :
                rows.getOrDefault(table.id(), Map.of()).entrySet()) {
            if (broken.getValue().contains(number)) {
                return broken.getKey();
            }
        }
        return null;
    }

    private static Map<RowCheck.Refusal, Roaring64Bitmap> collect(
            BatchReader verdicts, List<RowCheck.Refusal> refusals) {
        Map<RowCheck.Refusal, Roaring64Bitmap> found = new HashMap<>();
        while (verdicts.loadNextBatch()) {
            VectorSchemaRoot batch = verdicts.getVectorSchemaRoot();
            for (int row = 0; row < batch.getRowCount(); row++) {
                found.computeIfAbsent(refusals.get((int) whole(batch, 1, row)), refusal -> new Roaring64Bitmap())
                        .addLong(whole(batch, 0, row));
            }
        }
        return found;
    }

    private static long whole(VectorSchemaRoot batch, int column, int row) {
        return ((BaseIntVector) batch.getVector(column)).getValueAsLong(row);
    }

    private static TableDefinition scratchFor(TableDefinition table, Snapshot snapshot) {
        long id = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
        List<Column> columns = new ArrayList<>(table.columns());
        int numberId = columns.stream().mapToInt(Column::id).max().orElseThrow() + 1;
        Column number = new Column(numberId, ViolationQuery.NUMBER, SqlType.number(18, 0), true, null);
        columns.add(Encryption.coversAny(snapshot, table) ? number.encrypted() : number);
        return new TableDefinition(
                id,
                1,
                new ObjectName(table.name().schema(), "granary$" + id),
                columns,
                Partitioning.NONE,
                Compression.NONE,
                FlashCachePolicy.NONE);
    }
}
