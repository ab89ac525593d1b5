package dev.granary.coordinator.policy;

import dev.granary.coordinator.constraint.Probe;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.security.Policy;
import dev.granary.model.segment.Segment;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses rows that a table's policies do not let the user write. It tests them as stored, after any rounding. */
public final class NewRows {
    private NewRows() {}

    /** The caller abandons the writes if this throws. */
    public static void check(TableDefinition table, Set<Policy.Action> actions, Writes writes, Execution execution) {
        if (TablePolicies.on(execution.state().snapshot(), table.id()).isEmpty()) {
            return;
        }
        List<Segment> segments = writes.changes().stream()
                .flatMap(change -> change instanceof Change.AppendSegments append && append.tableId() == table.id()
                        ? append.segments().stream()
                        : Stream.empty())
                .toList();
        Table rows = Probe.scratch(table, segments);
        WarehouseState state = execution.state();
        Execution seeing = execution.against(new WarehouseState(
                state.snapshot().withData(rows), state.placement().withLocations(writes.locations())));
        if (execution
                .binder()
                .refused(table, rows.definition(), actions)
                .filter(query -> !seeing.queries().readAll(query).isEmpty())
                .isPresent()) {
            throw new GranaryException(
                    ErrorCode.POLICY_VIOLATED,
                    "A policy on " + table.name() + " does not let "
                            + execution.session().user() + " write one of these rows");
        }
    }

    /** Adds inserted rows to the transaction if they pass. */
    public static void insert(TableDefinition table, Writes writes, Execution execution) {
        try {
            check(table, Set.of(Policy.Action.INSERT), writes, execution);
        } catch (RuntimeException refused) {
            execution.transaction().abandon(writes);
            throw refused;
        }
        execution.transaction().add(writes);
    }
}
