package dev.granary.coordinator.dml;

import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.partition.PartitionRouter;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.security.Policy;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.kafka.BatchRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds in one pass the rows of a feed that a table's partitions, constraints or policies refuse. */
public final class RowScreen {
    private RowScreen() {}

    /**
     * Returns why each is refused, by its position. A write of the others may still fail.
     *
     * @param name for the rows, which no table has
     * @param replacing whether a row takes the place of any that has its key
     */
    public static Map<Integer, BadValue> refused(
            TableDefinition table, ObjectName name, List<List<Datum>> rows, boolean replacing, Execution execution) {
        Map<Integer, BadValue> refused = new HashMap<>();
        findUnplaced(table, rows, refused);
        try {
            BatchRows all = numbered(table, name, rows, refused);
            Set<Policy.Action> actions =
                    replacing ? Set.of(Policy.Action.INSERT, Policy.Action.UPDATE_CHECK) : Set.of(Policy.Action.INSERT);
            if (!execution.rights().policiesOn(table).isEmpty()) {
                BadValue forbidden = new BadValue(
                        ErrorCode.POLICY_VIOLATED,
                        "A policy on %s does not let %s write the row"
                                .formatted(table.name(), execution.session().user()));
                execution
                        .queries()
                        .valuesOf(execution.binder().refusedAmong(table, all, actions))
                        .forEach(number ->
                                refused.put(((Datum.Decimal) number).value().intValueExact(), forbidden));
            }
            // A row that is refused already must not cost a later one its key.
            execution.session().batch(numbered(table, name, rows, refused));
            Violations violations = Violations.among(table, name, !replacing, execution);
            for (int i = 0; i < rows.size(); i++) {
                RowCheck.Refusal refusal = violations.of(table, i);
                if (refusal != null) {
                    refused.put(i, new BadValue(refusal.code(), refusal.message()));
                }
            }
            return refused;
        } finally {
            execution.session().batch(null);
        }
    }

    private static void findUnplaced(TableDefinition table, List<List<Datum>> rows, Map<Integer, BadValue> refused) {
        Partitioning partitioning = table.partitioning();
        PartitionRouter router = new PartitionRouter(partitioning);
        List<Integer> positions =
                partitioning.keyColumnIds().stream().map(table::indexOf).toList();
        BadValue unplaced =
                new BadValue(ErrorCode.NO_PARTITION_FOR_ROW, "No partition of " + table.name() + " takes the row");
        for (int i = 0; i < rows.size() && !positions.isEmpty(); i++) {
            List<Datum> key = positions.stream().map(rows.get(i)::get).toList();
            if (router.route(key) == PartitionRouter.NO_PARTITION && !RowCheck.growsFor(partitioning, key)) {
                refused.put(i, unplaced);
            }
        }
    }

    private static BatchRows numbered(
            TableDefinition table, ObjectName name, List<List<Datum>> rows, Map<Integer, BadValue> refused) {
        Column number = new Column(0, ViolationQuery.NUMBER, SqlType.NUMBER, true, null);
        return new BatchRows(
                name,
                Stream.concat(table.columns().stream(), Stream.of(number)).toList(),
                IntStream.range(0, rows.size())
                        .filter(i -> !refused.containsKey(i))
                        .mapToObj(i -> Stream.concat(rows.get(i).stream(), Stream.of(Datum.of(i)))
                                .toList())
                        .toList());
    }
}
