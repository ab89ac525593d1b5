package dev.granary.coordinator.dml;

import com.google.common.collect.Sets;
import dev.granary.coordinator.session.LeafLocks;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.catalog.LeafId;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.redo.Change;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.QueryPlan;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Locks the leaves that a statement may change, and only then lets it read them. */
final class TargetLocks {
    /** No partition has this leaf. Its lock stands for those that an interval table has yet to make. */
    private static final int FUTURE_LEAVES = -2;

    /** @param kept the leaves whose locks the transaction needs from now on */
    record Outcome(StatementResult result, Set<LeafId> kept) {}

    /**
     * The part of a table that a statement has locked.
     *
     * @param reliesOnAbsence whether it inserts rows for which it finds no match
     */
    record Target(Table table, Set<LeafId> leaves, boolean reliesOnAbsence) {
        /** What the statement must hold while it runs. */
        Set<LeafId> locks() {
            TableDefinition definition = table.definition();
            return reliesOnAbsence && definition.partitioning().interval() != null
                    ? Sets.union(leaves, Set.of(new LeafId(definition.id(), FUTURE_LEAVES)))
                    : leaves;
        }

        /** What keeps another MERGE from missing the rows that this one has inserted. */
        Set<LeafId> locksGuarding(List<Change> changes) {
            boolean inNewLeaves = changes.stream()
                    .anyMatch(change -> change instanceof Change.AppendSegments append
                            && !table.leaves().containsKey(append.leafId()));
            return inNewLeaves ? locks() : leaves;
        }
    }

    interface Work {
        Outcome run(Modification statement, Execution execution, @Nullable Target target);
    }

    private TargetLocks() {}

    /** A statement that fails keeps none of the locks that it took. */
    static StatementResult run(Modification bound, Execution first, Work work) {
        LeafLocks locks = first.transaction().locks();
        Set<LeafId> before = locks.held();
        Set<LeafId> kept = Set.of();
        try {
            Modification statement = bound;
            Execution execution = first;
            Target target = targetOf(statement, execution);
            while (target != null && !locks.held().containsAll(target.locks())) {
                locks.acquire(target.locks(), execution.cancellation());
                long schemaVersion = execution.state().snapshot().schemaVersion();
                execution = execution.refreshed();
                if (execution.state().snapshot().schemaVersion() != schemaVersion) {
                    statement = (Modification) execution.binder().bind(SqlText.of(statement.sql()), () -> {});
                }
                target = targetOf(statement, execution);
            }
            Outcome outcome = work.run(statement, execution, target);
            kept = outcome.kept();
            return outcome.result();
        } finally {
            locks.retain(Sets.union(before, kept));
        }
    }

    private static @Nullable Target targetOf(Modification statement, Execution execution) {
        QueryPlan scan = statement.target();
        if (scan == null) {
            return null;
        }
        ScanChoice choice = execution.queries().plan(scan).scans().get(0);
        TableDefinition table = choice.table().definition();
        return new Target(
                choice.table(),
                choice.partitions().stream()
                        .map(position -> new LeafId(
                                table.id(),
                                table.partitioning().partitions().get(position).leafId()))
                        .collect(Collectors.toUnmodifiableSet()),
                statement.reliesOnAbsence());
    }
}
