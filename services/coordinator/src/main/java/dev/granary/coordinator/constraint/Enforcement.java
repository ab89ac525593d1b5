package dev.granary.coordinator.constraint;

import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.LeafId;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.PartitionChange;
import dev.granary.model.redo.Precondition;
import dev.granary.model.redo.SchemaChange;
import dev.granary.model.redo.SchemaPrecondition;
import dev.granary.model.schema.Child;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Index;
import dev.granary.sql.schema.IndexRules;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one transaction within its tables' constraints. Every statement's writes pass through here, whatever made
 * them, and so does the commit.
 */
public final class Enforcement {
    /** No partition has this leaf. Its lock lets commits to a table take turns, rather than refuse each other. */
    private static final int COMMIT_LEAF = -1;

    /** The lock only saves retries, so a commit does not wait for one whose holder is stuck. */
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(5);

    private final Transaction transaction;
    private final Set<Precondition> definitions = new LinkedHashSet<>();
    private Rechecks rechecks = new Rechecks();
    private @Nullable Execution execution;

    /** While a statement's cascades run, the changes whose own cascades are still to come. */
    private @Nullable Deque<TableChange> cascading;

    public Enforcement(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Checks are run as part of this statement, until the next. */
    public void runAs(Execution current) {
        execution = current;
    }

    /** Throws unless writes that have just been added leave every constraint true, once they have cascaded. */
    public void check(Snapshot before, WarehouseState after, List<Change> changes, @Nullable RowEffect effect) {
        List<TableChange> direct = TableChange.between(before, after.snapshot(), changes, effect);
        if (cascading != null) {
            cascading.addAll(direct);
            return;
        }
        relyOnDefinitions(before, changes);
        if (direct.isEmpty()) {
            return;
        }
        for (TableChange change : direct) {
            requireAllowed(after.snapshot(), change);
            relyOnRowsGivenTo(change.tableId(), before, changes);
        }
        long additions = transaction.additions();
        Snapshot underAfter = transaction.committedSnapshot();
        Collection<TableChange> all = cascade(direct, after);
        boolean cascaded = transaction.additions() > additions;
        WarehouseState state = cascaded ? transaction.state() : after;
        Snapshot committed = cascaded ? transaction.committedSnapshot() : underAfter;
        rechecks.catchUp(committed);
        RowChecks checks = new RowChecks(execution(), state);
        for (TableChange change : all) {
            Table table = state.snapshot().table(change.tableId());
            checkArrivals(checks, committed, table, change);
            checkDepartures(checks, committed, state.snapshot(), change);
        }
    }

    /** Sends a commit with the preconditions that the checks need, again after each commit that overtakes it. */
    public void commit(Consumer<List<Precondition>> send) {
        if (rechecks.tableIds().isEmpty()) {
            send.accept(List.copyOf(definitions));
            return;
        }
        Set<LeafId> turn = rechecks.tableIds().stream()
                .map(id -> new LeafId(id, COMMIT_LEAF))
                .collect(Collectors.toSet());
        transaction.locks().tryToAcquire(turn, LOCK_PATIENCE, execution().cancellation());
        Retry.whileOvertaken(execution().cancellation(), () -> {
            WarehouseState own = transaction.state();
            Snapshot committed = transaction.committedSnapshot();
            transaction.requirePreconditions(committed);
            definitions.forEach(definition -> definition.check(committed));
            List<SchemaPrecondition.RowsAre> relied =
                    rechecks.run(new RowChecks(execution(), own), committed, own.snapshot());
            return Retry.unlessOvertaken(
                    relied,
                    transaction,
                    () -> send.accept(
                            Stream.concat(definitions.stream(), relied.stream()).toList()));
        });
    }

    public void end() {
        definitions.clear();
        rechecks = new Rechecks();
    }

    /** Whatever takes rows away wholesale must fail if a foreign key to them is enabled first. */
    private void relyOnDefinitions(Snapshot before, List<Change> changes) {
        List<Change> wholesale = changes.stream()
                .filter(change -> !(change instanceof Change.OfLeaf))
                .toList();
        for (long id : TableChange.tableIds(wholesale)) {
            Table table = before.tables().get(id);
            boolean committed = transaction.committedSnapshot().tables().containsKey(id);
            if (table != null && committed && changes.stream().noneMatch(SchemaChange.class::isInstance)) {
                definitions.add(
                        new Precondition.DefinitionIs(id, table.definition().version()));
            }
        }
    }

    /** EXCHANGE gives a table whatever the partition holds when it commits, which must be what was checked. */
    private void relyOnRowsGivenTo(long tableId, Snapshot before, List<Change> changes) {
        for (Change change : changes) {
            if (change instanceof PartitionChange.ExchangeLeaves exchange && exchange.otherTableId() == tableId) {
                long version =
                        before.table(exchange.tableId()).leaf(exchange.leafId()).contentVersion();
                definitions.add(new Precondition.LeavesHold(exchange.tableId(), Map.of(exchange.leafId(), version)));
            }
        }
    }

    private Collection<TableChange> cascade(List<TableChange> direct, WarehouseState after) {
        Map<Long, TableChange> all = new LinkedHashMap<>();
        Deque<TableChange> pending = new ArrayDeque<>(direct);
        cascading = pending;
        try {
            for (int done = 0; !pending.isEmpty(); done++) {
                TableChange next = pending.remove();
                WarehouseState state = done < direct.size() ? after : transaction.state();
                if (done >= direct.size()) {
                    requireAllowed(state.snapshot(), next);
                }
                all.merge(next.tableId(), next, TableChange::followedBy);
                Cascades.follow(execution(), state, next);
            }
        } finally {
            cascading = null;
        }
        return all.values();
    }

    private static void requireAllowed(Snapshot snapshot, TableChange change) {
        TableDefinition table = snapshot.table(change.tableId()).definition();
        boolean isDml = change.means() == TableChange.Means.DML;
        for (Constraint constraint : table.declarations().constraints()) {
            if (constraint.state().forbidsDml() && (isDml || change.means() == TableChange.Means.TRUNCATE)) {
                throw ConstraintErrors.ofFrozen(table, table, constraint);
            }
        }
        for (Index index : table.declarations().indexes()) {
            boolean enforces = index.unique()
                    || table.declarations().constraints().stream()
                            .anyMatch(key -> index.name().equals(key.indexName()));
            if (isDml && enforces && !change.delta().leafIds().stream().allMatch(index::isUsableFor)) {
                throw ConstraintErrors.ofUnusable(table, index);
            }
        }
    }

    private void checkArrivals(RowChecks checks, Snapshot committed, Table table, TableChange change) {
        TableDefinition definition = table.definition();
        for (Constraint constraint : rulesOf(definition)) {
            if (change.delta().arrived().isEmpty() || !change.effect().mayAddKeys(constraint.columnIds())) {
                continue;
            }
            checks.withNull(definition, constraint, change.delta()).ifPresent(key -> {
                throw ConstraintErrors.ofNull(definition, constraint, key);
            });
            checks.violation(table, constraint, change.delta()).ifPresent(key -> {
                throw ConstraintErrors.ofNewRow(definition, constraint, key);
            });
            rechecks.arrivals(committed, definition.id(), constraint);
        }
    }

    private void checkDepartures(RowChecks checks, Snapshot committed, Snapshot snapshot, TableChange change) {
        if (change.means() == TableChange.Means.DML && change.delta().departed().isEmpty()) {
            return;
        }
        Table parent = snapshot.table(change.tableId());
        for (Child child : Child.of(snapshot, parent.definition())) {
            if (!change.effect().mayRemoveKeys(child.reference().columnIds())) {
                continue;
            } else if (change.means() == TableChange.Means.TRUNCATE
                    && child.table().id() != change.tableId()) {
                throw ConstraintErrors.ofTruncate(parent.definition(), child);
            } else if (change.means() == TableChange.Means.DML
                    && child.foreignKey().state().forbidsDml()) {
                throw ConstraintErrors.ofFrozen(parent.definition(), child.table(), child.foreignKey());
            }
            checks.orphan(parent, change.delta(), child, null).ifPresent(key -> {
                throw ConstraintErrors.ofOrphan(child, key, change.means());
            });
            rechecks.departures(committed, child, change.means());
        }
    }

    /** The constraints that new rows must meet, cheapest first, and the unique indexes that are not a key's. */
    private static List<Constraint> rulesOf(TableDefinition table) {
        List<Constraint> constraints = table.declarations().constraints();
        Stream<Constraint> ofIndexes = table.declarations().indexes().stream()
                .filter(index -> index.unique()
                        && constraints.stream().noneMatch(key -> index.name().equals(key.indexName())))
                .map(IndexRules::keyOf);
        return Stream.concat(
                        constraints.stream()
                                .filter(constraint -> constraint.state().binds()),
                        ofIndexes)
                .sorted(Comparator.comparingInt(constraint -> switch (constraint.kind()) {
                    case NOT_NULL -> 0;
                    case CHECK -> 1;
                    case PRIMARY_KEY, UNIQUE -> 2;
                    case FOREIGN_KEY -> 3;
                }))
                .toList();
    }

    public Execution execution() {
        return Objects.requireNonNull(execution);
    }
}
