package dev.granary.coordinator.dml;

import dev.granary.coordinator.constraint.RowEffect;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.policy.NewRows;
import dev.granary.coordinator.query.Spool;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Queries;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.ScanStats;
import dev.granary.model.catalog.LeafId;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.DeleteRows;
import dev.granary.model.redo.Precondition;
import dev.granary.model.security.Policy;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.Modification.Kind;
import dev.granary.sql.statement.Modification.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link Modification} whose target is locked. All that it does enters the transaction in one piece. */
final class Modifier {
    /** No statement can name it. */
    private static final String SAVEPOINT = "\"logged";

    private final Modification statement;
    private final Execution execution;
    private final TargetLocks.@Nullable Target target;
    private final BufferAllocator allocator;
    private final TempFolder folder;
    private final Collection<List<Step>> stepsByTable;

    Modifier(
            Modification statement,
            Execution execution,
            TargetLocks.@Nullable Target target,
            BufferAllocator allocator,
            TempFolder folder) {
        this.statement = statement;
        this.execution = execution;
        this.target = target;
        this.allocator = allocator;
        this.folder = folder;
        this.stepsByTable = statement.steps().stream()
                .collect(Collectors.groupingBy(step -> step.table().id(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    TargetLocks.Outcome run() {
        try {
            if (statement.kind() == Kind.DELETE_ALL) {
                try (Pass pass = newPass(Violations.NONE)) {
                    pass.deletions().addEveryRow();
                    return add(pass, ScanStats.NONE, null);
                }
            }
            return logs() || stepsByTable.size() > 1 || mergesUnderPolicies() ? spooled() : streamed();
        } catch (GranaryException failure) {
            throw failure.code() == ErrorCode.NULL_NOT_ALLOWED && statement.kind() == Kind.UPDATE
                    ? new GranaryException(ErrorCode.UPDATE_TO_NULL, failure.getMessage(), failure)
                    : failure;
        }
    }

    private TargetLocks.Outcome streamed() {
        Queries.Read<Pass> read = execution.queries().read(statement.rows(), rows -> {
            Pass pass = newPass(Violations.NONE);
            execution.closeAtEnd(pass::close);
            return pass.write(statement.steps(), rows, statement.steps().get(0).table());
        });
        return add(read.value(), read.stats(), null);
    }

    /** The query runs once, however often its rows are gone through. */
    private TargetLocks.Outcome spooled() {
        Queries.Read<Spool> read =
                execution.queries().read(statement.rows(), rows -> Spool.of(rows, folder, allocator));
        try (Spool spool = read.value()) {
            boolean constrained =
                    statement.steps().stream().anyMatch(step -> step.log() != null && Violations.arePossible(step));
            Violations violations = constrained
                    ? Violations.find(
                            statement, stepsByTable, execution, (steps, scratch) -> stage(spool, steps, scratch))
                    : Violations.NONE;
            return replay(spool, violations, false, read.stats());
        }
    }

    /**
     * Rows that have children are refused only once the statement has failed as a whole, since it may delete those too,
     * or give their key to another row.
     */
    private TargetLocks.Outcome replay(Spool spool, Violations violations, boolean keepParents, ScanStats stats) {
        Transaction transaction = execution.transaction();
        try (Pass pass = newPass(violations).keepingParents(keepParents)) {
            transaction.savepoint(SAVEPOINT);
            TargetLocks.Outcome outcome;
            try {
                stepsByTable.forEach(steps ->
                        spool.read(rows -> pass.write(steps, rows, steps.get(0).table())));
                outcome = add(pass, stats, spool);
            } catch (GranaryException failure) {
                if (failure.code() == ErrorCode.CHILD_RECORD_FOUND && !keepParents && logsParents()) {
                    return replay(spool, violations, true, stats);
                } else if (!execution.cancellation().isCancelled()) {
                    pass.saveRejects();
                }
                throw failure;
            }
            try {
                pass.saveRejects();
                return outcome;
            } catch (RuntimeException unlogged) {
                transaction.rollbackTo(SAVEPOINT);
                throw unlogged;
            }
        }
    }

    private boolean logsParents() {
        return statement.steps().stream().anyMatch(step -> step.parent() != null);
    }

    /** A rehearsal, which logs nothing and has no limit. */
    private Writes stage(Spool spool, List<Step> steps, TableDefinition scratch) {
        try (Pass pass = newPass(Violations.NONE).rehearsing()) {
            return spool.read(rows -> pass.write(steps, rows, scratch))
                    .takeWrites()
                    .get(0);
        }
    }

    private boolean logs() {
        return statement.steps().stream().anyMatch(step -> step.log() != null);
    }

    private TargetLocks.Outcome add(Pass pass, ScanStats stats, @Nullable Spool spool) {
        List<DeleteRows> deletes = target == null ? List.of() : pass.deletions().changes();
        List<Precondition> preconditions = new ArrayList<>();
        List<Change> changes = new ArrayList<>(deletes);
        Map<String, List<String>> locations = new HashMap<>();
        for (Writes writes : pass.takeWrites()) {
            preconditions.addAll(writes.preconditions());
            changes.addAll(writes.changes());
            locations.putAll(writes.locations());
        }
        Set<LeafId> kept = deletes.stream()
                .map(delete -> new LeafId(delete.tableId(), delete.leafId()))
                .collect(Collectors.toSet());
        if (target != null) {
            TableDefinition table = target.table().definition();
            preconditions.add(new Precondition.DefinitionIs(table.id(), table.version()));
            if (statement.reliesOnAbsence() && !changes.isEmpty()) {
                // A plain INSERT reads nothing, so one that commits meanwhile counts as having come after this.
                kept = target.locksGuarding(changes);
            }
        }
        Writes all = new Writes(preconditions, changes, locations);
        checkPolicies(all, spool);
        long additions = execution.transaction().additions();
        execution.transaction().add(all, RowEffect.of(statement));
        if (execution.transaction().additions() > additions + 1) {
            // The statements that it cascaded to need their locks too.
            kept = execution.transaction().locks().held();
        }
        long rows = statement.kind() == Kind.DELETE_ALL
                ? deletes.stream().mapToLong(DeleteRows::count).sum()
                : pass.rowsAffected();
        return new TargetLocks.Outcome(new Results.Done(rows, stats), kept);
    }

    private boolean mergesUnderPolicies() {
        return statement.kind() == Kind.MERGE
                && statement.steps().size() > 1
                && !execution
                        .rights()
                        .policiesOn(statement.steps().get(0).table())
                        .isEmpty();
    }

    private void checkPolicies(Writes writes, @Nullable Spool spool) {
        try {
            stepsByTable.forEach(steps -> checkPolicies(steps, writes, spool));
        } catch (RuntimeException refused) {
            execution.transaction().abandon(writes);
            throw refused;
        }
    }

    private void checkPolicies(List<Step> steps, Writes writes, @Nullable Spool spool) {
        TableDefinition table = steps.get(0).table();
        Set<Policy.Action> actions = steps.stream()
                .filter(step -> !step.values().isEmpty())
                .map(step -> step.address() == Modification.NONE ? Policy.Action.INSERT : Policy.Action.UPDATE_CHECK)
                .collect(Collectors.toSet());
        try {
            NewRows.check(table, actions, writes, execution);
        } catch (GranaryException refused) {
            if (refused.code() != ErrorCode.POLICY_VIOLATED || actions.size() < 2 || spool == null) {
                throw refused;
            }
            // Inserted and updated rows share segments, and each kind need pass only its own policies.
            for (Step step : steps) {
                try (Pass alone = newPass(Violations.NONE)) {
                    checkPolicies(
                            List.of(step),
                            spool.read(rows -> alone.write(List.of(step), rows, table))
                                    .peekWrites(),
                            null);
                }
            }
        }
    }

    private Pass newPass(Violations violations) {
        return new Pass(statement, execution, target, violations, allocator, folder);
    }
}
