package dev.granary.coordinator.partition;

import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.LeafId;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Precondition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One attempt at a maintenance statement. Unless it commits, closing it frees its locks and deletes what it wrote. */
final class Work implements AutoCloseable {
    /** Enough for a short UPDATE or a compaction to end, but an open transaction is reported rather than awaited. */
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(2);

    private final Execution execution;
    private final Set<Precondition> preconditions = new LinkedHashSet<>();
    private final List<Change> changes = new ArrayList<>();
    private final Map<String, List<String>> locations = new HashMap<>();
    private WarehouseState state;

    Work(Execution execution) {
        execution.cancellation().throwIfCancelled();
        this.execution = execution;
        this.state = transaction().state();
    }

    Transaction transaction() {
        return execution.transaction();
    }

    boolean readsAllOf(TableDefinition table) {
        return execution.binder().readsAllOf(table);
    }

    Cancellation cancellation() {
        return execution.cancellation();
    }

    WarehouseState state() {
        return state;
    }

    void refresh() {
        state = transaction().state();
    }

    /** The table as it is now, whose columns must stay as the statement saw them until it commits. */
    Table table(TableDefinition bound) {
        Precondition unaltered = new Precondition.DefinitionIs(bound.id(), bound.version());
        unaltered.check(state.snapshot());
        require(unaltered);
        return state.snapshot().table(bound.id());
    }

    /** Keeps deletes and compaction out of some leaves until the work ends. */
    void lock(TableDefinition table, List<Integer> leafIds) {
        Set<LeafId> leaves =
                leafIds.stream().map(leafId -> new LeafId(table.id(), leafId)).collect(Collectors.toSet());
        if (!transaction().locks().tryToAcquire(leaves, LOCK_PATIENCE, cancellation())) {
            throw new GranaryException(
                    ErrorCode.RESOURCE_BUSY,
                    "Another session is changing rows in that part of %s; try again once it has committed or rolled back"
                            .formatted(table.name()));
        }
    }

    void require(Precondition precondition) {
        preconditions.add(precondition);
    }

    void add(Change change) {
        changes.add(change);
    }

    /** Takes charge of new segments, which the caller then names in changes. */
    List<Change.AppendSegments> keep(Writes written) {
        locations.putAll(written.locations());
        return written.changes().stream()
                .flatMap(change -> change.addition().stream())
                .toList();
    }

    void commit() {
        Writes writes = new Writes(List.copyOf(preconditions), changes, Map.copyOf(locations));
        locations.clear();
        transaction().add(writes);
        transaction().commit();
    }

    @Override
    public void close() {
        transaction().abandon(new Writes(List.of(), List.of(), locations));
        transaction().rollback();
    }
}
