package dev.granary.coordinator.schema;

import dev.granary.coordinator.constraint.ConstraintErrors;
import dev.granary.coordinator.constraint.Probe;
import dev.granary.coordinator.constraint.Retry;
import dev.granary.coordinator.constraint.RowChecks;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Precondition;
import dev.granary.model.redo.SchemaPrecondition;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.RowDelta;
import dev.granary.model.segment.Segment;
import dev.granary.sql.schema.AlterSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Carries out an {@link AlterSchema}. If rows arrive while it looks at the others, it looks at just those, and goes on. */
public final class Alteration {
    private final AlterSchema statement;
    private final Transaction transaction;
    private Execution execution;

    /** The state that the last attempt checked, without and with the statement's changes. */
    private Snapshot checkedBefore = Snapshot.EMPTY;

    private Snapshot checkedAfter = Snapshot.EMPTY;

    public Alteration(AlterSchema statement, Execution execution) {
        this.statement = statement;
        this.execution = execution;
        this.transaction = execution.transaction();
    }

    public void run() {
        Retry.whileOvertaken(execution.cancellation(), this::attempt);
    }

    private boolean attempt() {
        execution = execution.refreshed();
        WarehouseState before = execution.state();
        statement.preconditions().forEach(precondition -> precondition.check(before.snapshot()));
        for (AlterSchema.Refusal refusal : statement.refusals()) {
            requireNoRow(before, refusal);
        }
        Writes rewritten = rewrite(before);
        List<Change> changes = new ArrayList<>();
        if (!rewritten.changes().isEmpty()) {
            changes.add(new Change.TruncateTable(
                    Objects.requireNonNull(statement.rewrite()).tableId()));
        }
        changes.addAll(statement.changes());
        changes.addAll(rewritten.changes());
        WarehouseState after;
        try {
            after = new WarehouseState(
                    before.snapshot().with(changes), before.placement().withLocations(rewritten.locations()));
            for (AlterSchema.Validation validation : statement.validations()) {
                validate(after, validation);
            }
        } catch (RuntimeException failure) {
            transaction.abandon(rewritten);
            throw failure;
        }
        checkedBefore = before.snapshot();
        checkedAfter = after.snapshot();
        List<SchemaPrecondition.RowsAre> rows = tablesRead()
                .map(id -> SchemaPrecondition.RowsAre.in(checkedBefore.table(id)))
                .toList();
        List<Precondition> preconditions =
                Stream.concat(statement.preconditions().stream(), rows.stream()).toList();
        return Retry.unlessOvertaken(rows, transaction, () -> {
            transaction.add(new Writes(preconditions, changes, rewritten.locations()));
            transaction.commit();
        });
    }

    private void requireNoRow(WarehouseState state, AlterSchema.Refusal refusal) {
        Table table = state.snapshot().table(refusal.tableId());
        List<Segment> unchecked = RowDelta.between(checkedBefore.tables().get(refusal.tableId()), table)
                .arrived();
        if (!unchecked.isEmpty()) {
            Probe probe = new Probe(execution, state);
            if (probe.first(refusal.test().in(probe.part(table.definition(), unchecked)))
                    .isPresent()) {
                throw new GranaryException(refusal.code(), refusal.message());
            }
        }
    }

    private Writes rewrite(WarehouseState state) {
        AlterSchema.Rewrite rewrite = statement.rewrite();
        Writes nothing = new Writes(List.of(), List.of(), Map.of());
        if (rewrite == null) {
            return nothing;
        }
        TableDefinition old = state.snapshot().table(rewrite.tableId()).definition();
        Probe probe = new Probe(execution, state);
        if (rewrite.tests().stream().noneMatch(test -> probe.first(test.in(old)).isPresent())) {
            return nothing;
        }
        TableDefinition changed =
                state.snapshot().with(statement.changes()).table(old.id()).definition();
        return execution.queries().write(changed, rewrite.rows()).value().writes();
    }

    private void validate(WarehouseState whole, AlterSchema.Validation validation) {
        WarehouseState state = narrowed(whole, validation);
        Table table = state.snapshot().table(validation.tableId());
        Constraint constraint = validation.constraint();
        Constraint.Reference reference = constraint.reference();
        boolean lostParents = reference != null
                && !deltaOf(state, reference.tableId()).departed().isEmpty();
        RowDelta unchecked = lostParents ? RowDelta.between(null, table) : deltaOf(state, validation.tableId());
        RowChecks checks = new RowChecks(execution, state);
        checks.withNull(table.definition(), constraint, unchecked).ifPresent(key -> {
            throw ConstraintErrors.ofOldRow(table.definition(), validation, key, true);
        });
        checks.violation(table, constraint, unchecked).ifPresent(key -> {
            throw ConstraintErrors.ofOldRow(table.definition(), validation, key, false);
        });
    }

    /** The state as if the leaves that are not to be validated were empty. */
    private static WarehouseState narrowed(WarehouseState state, AlterSchema.Validation validation) {
        Set<Integer> kept = validation.leafIds();
        if (kept == null) {
            return state;
        }
        Table table = state.snapshot().table(validation.tableId());
        // The flash cache would take the empty leaves for real ones.
        Table part = Table.empty(table.definition().withFlashCache(FlashCachePolicy.BYPASS));
        for (int leafId : kept) {
            part = part.append(leafId, table.leaf(leafId).segments());
        }
        return new WarehouseState(state.snapshot().withData(part), state.placement());
    }

    private RowDelta deltaOf(WarehouseState state, long tableId) {
        return RowDelta.between(
                checkedAfter.tables().get(tableId), state.snapshot().table(tableId));
    }

    private Stream<Long> tablesRead() {
        Set<Long> ids = new HashSet<>();
        statement.refusals().forEach(refusal -> ids.add(refusal.tableId()));
        Stream.ofNullable(statement.rewrite()).forEach(rewrite -> ids.add(rewrite.tableId()));
        for (AlterSchema.Validation validation : statement.validations()) {
            ids.add(validation.tableId());
            Stream.ofNullable(validation.constraint().reference()).forEach(reference -> ids.add(reference.tableId()));
        }
        return ids.stream();
    }
}
