package dev.granary.coordinator.dml;

import com.google.common.collect.Iterables;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.Modification.ErrorLog;
import dev.granary.sql.statement.Modification.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** One try at turning a statement's rows into writes. Closing it discards the writes unless they were taken. */
final class Pass implements StepRows.Effects, AutoCloseable {
    private final Modification statement;
    private final Execution execution;
    private final @Nullable Deletions deletions;
    private final BufferAllocator allocator;
    private final TempFolder folder;
    private final Map<Integer, Rejects> rejectsByTag = new TreeMap<>();
    private final List<Writes> written = new ArrayList<>();
    private final Violations violations;
    private boolean rehearsal;
    private boolean keepsParents;
    private long rowsAffected;

    Pass(
            Modification statement,
            Execution execution,
            TargetLocks.@Nullable Target target,
            Violations violations,
            BufferAllocator allocator,
            TempFolder folder) {
        this.violations = violations;
        this.statement = statement;
        this.execution = execution;
        this.deletions = target == null ? null : new Deletions(target);
        this.allocator = allocator;
        this.folder = folder;
    }

    /** Carries out steps that are all for one table. A rehearsal writes their rows to another, with their numbers. */
    Pass write(List<Step> steps, ArrowReader source, TableDefinition table) {
        try (StepRows rows = new StepRows(source, steps, this, rehearsal, allocator)) {
            written.add(execution
                    .writer()
                    .insert(table, execution.state().placement(), rows, execution.cancellation())
                    .writes());
            rowsAffected += rows.rowsAffected();
            return this;
        }
    }

    /** From now on, rows that would be logged are just left out. */
    Pass rehearsing() {
        rehearsal = true;
        return this;
    }

    Pass keepingParents(boolean keeps) {
        keepsParents = keeps;
        return this;
    }

    @Override
    public boolean keepsParents() {
        return keepsParents;
    }

    @Override
    public Evaluator evaluator() {
        return execution.evaluator();
    }

    long rowsAffected() {
        return rowsAffected;
    }

    /** The new segments, which are the caller's from now on. */
    List<Writes> takeWrites() {
        List<Writes> taken = List.copyOf(written);
        written.clear();
        return taken;
    }

    /** Those of its only table, which are still discarded at the close. */
    Writes peekWrites() {
        return Iterables.getOnlyElement(written);
    }

    void saveRejects() {
        rejectsByTag.values().forEach(rejects -> rejects.save(execution));
    }

    @Override
    public Deletions deletions() {
        return Objects.requireNonNull(deletions);
    }

    @Override
    public void refuse(Step step, List<FieldVector> batch, int row, boolean deleted, RowCheck.Refusal refusal) {
        ErrorLog log = step.log();
        // Logging a sub-query's second row would keep its first, as if that were the only one.
        if (log == null || refusal.code() == ErrorCode.SUBQUERY_RETURNS_MANY_ROWS) {
            throw new GranaryException(refusal.code(), refusal.message());
        }
        if (!rehearsal) {
            rejectsByTag
                    .computeIfAbsent(log.tag(), tag -> new Rejects(log, folder, allocator))
                    .add(step, batch, row, deleted, refusal);
        }
    }

    @Override
    public RowCheck.@Nullable Refusal violation(TableDefinition table, long number) {
        return violations.of(table, number);
    }

    @Override
    public RowCheck.Refusal changedTwice() {
        return statement.kind() == Modification.Kind.MERGE
                ? new RowCheck.Refusal(
                        ErrorCode.UNSTABLE_MERGE,
                        "MERGE would update one row of %s twice: more than one row of USING matches it"
                                .formatted(statement.steps().get(0).table().name()))
                : new RowCheck.Refusal(
                        ErrorCode.SUBQUERY_RETURNS_MANY_ROWS, "A sub-query in SET returned more than one row");
    }

    @Override
    public void close() {
        takeWrites().forEach(execution.transaction()::abandon);
        rejectsByTag.values().forEach(Rejects::close);
    }
}
