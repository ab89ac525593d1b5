package dev.granary.coordinator.constraint;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.schema.Child;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Declarations;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.schema.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Carries out ON DELETE CASCADE and SET NULL, each as a statement within the one that deleted the parents. */
final class Cascades {
    /** No user has this schema. */
    private static final ObjectName DEPARTED = new ObjectName("SYS", "DEPARTED_ROWS");

    private Cascades() {}

    static void follow(Execution execution, WarehouseState state, TableChange change) {
        List<Segment> departed = change.delta().departed();
        if (change.means() != TableChange.Means.DML
                || departed.isEmpty()
                || !change.effect().deletes()) {
            return;
        }
        TableDefinition parent = state.snapshot().table(change.tableId()).definition();
        for (Child child : Child.of(state.snapshot(), parent)) {
            Constraint.Reference reference = child.reference();
            if (child.foreignKey().state().enabled()
                    && reference.onDelete() != Constraint.OnDelete.NO_ACTION
                    && change.effect().deletesKeys(reference.columnIds())) {
                Table rows = Probe.scratch(parent, departed);
                TableDefinition named = rows.definition().redefined(1, DEPARTED, parent.columns(), Declarations.NONE);
                List<Datum> parameters = new ArrayList<>();
                List<Keys.Values> near = new Probe(execution, state).values(parent, departed, reference.columnIds());
                execution
                        .trusted()
                        .runWithin(
                                statement(parent, child, near, parameters),
                                parameters,
                                snapshot -> snapshot.withTable(new Table(named, rows.leaves(), rows.widths())));
            }
        }
    }

    private static String statement(
            TableDefinition parent, Child child, List<Keys.Values> near, List<Datum> parameters) {
        List<String> childKey = names(child.table(), child.foreignKey().columnIds());
        List<String> parentKey = names(parent, child.reference().columnIds());
        List<String> conditions = new ArrayList<>();
        List<String> stillThere = new ArrayList<>();
        for (int i = 0; i < childKey.size(); i++) {
            stillThere.add("p." + parentKey.get(i) + " = d." + parentKey.get(i));
            Optional<String> among = among(near.get(i), parameters);
            if (among.isPresent()) {
                stillThere.add("p." + parentKey.get(i) + among.get());
                SqlType type = child.table()
                        .column(child.foreignKey().columnIds().get(i))
                        .type();
                // A CHAR of another length is padded differently.
                if (type.kind() != SqlType.Kind.CHAR || type.equals(near.get(i).type())) {
                    conditions.add(childKey.get(i) + among.get());
                }
            }
        }
        conditions.add("(%s) IN (SELECT %s FROM %s d WHERE NOT EXISTS (SELECT 1 FROM %s p WHERE %s))"
                .formatted(
                        String.join(", ", childKey),
                        String.join(", ", parentKey),
                        quoted(DEPARTED),
                        quoted(parent.name()),
                        String.join(" AND ", stillThere)));
        String table = quoted(child.table().name());
        String action = child.reference().onDelete() == Constraint.OnDelete.CASCADE
                ? "DELETE FROM " + table
                : "UPDATE " + table + " SET " + String.join(" = NULL, ", childKey) + " = NULL";
        return action + " WHERE " + String.join(" AND ", conditions);
    }

    /** What follows a column's name to say that it is among some values, so that fewer segments are read and locked. */
    private static Optional<String> among(Keys.Values values, List<Datum> parameters) {
        Function<Datum, String> bind = value -> {
            parameters.add(value);
            return ":" + parameters.size();
        };
        if (values.listed() != null && !values.listed().isEmpty()) {
            return Optional.of(values.listed().stream().map(bind).collect(Collectors.joining(", ", " IN (", ")")));
        } else if (values.min() != null && values.max() != null) {
            return Optional.of(" BETWEEN " + bind.apply(values.min()) + " AND " + bind.apply(values.max()));
        }
        return Optional.empty();
    }

    private static List<String> names(TableDefinition table, List<Integer> columnIds) {
        return columnIds.stream().map(id -> '"' + table.column(id).name() + '"').toList();
    }

    /** No name can hold a double quote. */
    private static String quoted(ObjectName name) {
        return '"' + name.schema() + "\".\"" + name.name() + '"';
    }
}
