package dev.granary.coordinator.constraint;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.schema.Child;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.KeyText;
import dev.granary.model.schema.RowDelta;
import dev.granary.model.segment.Segment;
import dev.granary.sql.schema.Keys;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Looks for a row that breaks a constraint, reading as little as it can. Each check gives that row's key as text. */
public final class RowChecks {
    private final Execution execution;
    private final WarehouseState state;

    /** @param state has the rows that have arrived, and lacks those that have departed */
    public RowChecks(Execution execution, WarehouseState state) {
        this.execution = execution;
        this.state = state;
    }

    /** A new row that breaks a constraint of its table, other than by a NULL where none is allowed. */
    public Optional<String> violation(Table table, Constraint constraint, RowDelta delta) {
        if (delta.arrived().isEmpty()) {
            return Optional.empty();
        }
        return switch (constraint.kind()) {
            case PRIMARY_KEY, UNIQUE -> duplicate(table, constraint, delta);
            case FOREIGN_KEY -> withoutParent(table.definition(), constraint, delta);
            case CHECK -> failing(table.definition(), constraint, delta);
            case NOT_NULL -> Optional.empty();
        };
    }

    /** A new row with a NULL that a primary key or NOT NULL forbids. */
    public Optional<String> withNull(TableDefinition table, Constraint constraint, RowDelta delta) {
        List<Integer> columnIds = constraint.columnIds();
        boolean forbids =
                constraint.kind() == Constraint.Kind.PRIMARY_KEY || constraint.kind() == Constraint.Kind.NOT_NULL;
        if (!forbids || delta.arrived().stream().allMatch(segment -> hasNoNull(segment, columnIds))) {
            return Optional.empty();
        }
        Probe probe = probe();
        Keys keys = newKeys(
                probe,
                table,
                constraint,
                delta,
                part -> Keys.of(part, columnIds).withNulls());
        return shown(probe, keys, table, columnIds);
    }

    /** A key that a new row shares with a row of some other segments. */
    Optional<String> sharedWith(TableDefinition table, Constraint key, RowDelta delta, List<Segment> others) {
        if (others.isEmpty() || delta.arrived().isEmpty()) {
            return Optional.empty();
        }
        List<Integer> columnIds = key.columnIds();
        Probe probe = probe();
        List<Keys.Values> near = probe.values(table, fewer(delta.arrived(), others), columnIds);
        Keys mine = newKeys(
                probe, table, key, delta, part -> Keys.of(part, columnIds).notAllNull());
        Keys theirs = Keys.of(probe.part(table, others), columnIds);
        return shown(probe, mine.near(near).alsoIn(theirs.near(near)), table, columnIds);
    }

    /**
     * A child's key that departed rows had, and no parent has now.
     *
     * @param children the child's segments to look in; all of them if null
     */
    Optional<String> orphan(Table parent, RowDelta delta, Child child, @Nullable List<Segment> children) {
        if (delta.departed().isEmpty() || (children != null && children.isEmpty())) {
            return Optional.empty();
        }
        List<Integer> parentKey = child.reference().columnIds();
        List<Integer> childKey = child.foreignKey().columnIds();
        Probe probe = probe();
        List<Keys.Values> near = probe.values(parent.definition(), delta.departed(), parentKey);
        Keys gone = Keys.of(probe.part(parent.definition(), delta.departed()), parentKey)
                .missingFrom(Keys.of(parent.definition(), parentKey).near(near));
        TableDefinition rows = children == null ? child.table() : probe.part(child.table(), children);
        return shown(probe, Keys.of(rows, childKey).near(near).matching(gone), child.table(), childKey);
    }

    private Optional<String> duplicate(Table table, Constraint key, RowDelta delta) {
        TableDefinition definition = table.definition();
        List<Integer> columnIds = key.columnIds();
        Probe probe = probe();
        Function<TableDefinition, Keys> keysOf =
                part -> Keys.of(part, columnIds).notAllNull();
        Keys added = newKeys(probe, definition, key, delta, keysOf);
        if (Probe.liveRows(delta.arrived()) > 1) {
            Keys repeated =
                    keysOf.apply(probe.part(definition, delta.arrived())).repeated();
            Optional<String> found =
                    shown(probe, excusesOldRows(key, delta) ? repeated.alsoIn(added) : repeated, definition, columnIds);
            if (found.isPresent()) {
                return found;
            }
        }
        probe.hide(table, delta);
        Keys old = Keys.of(definition, columnIds).near(probe.values(definition, delta.arrived(), columnIds));
        return probe.mayFind(old) ? shown(probe, old.alsoIn(added), definition, columnIds) : Optional.empty();
    }

    private Optional<String> withoutParent(TableDefinition table, Constraint foreignKey, RowDelta delta) {
        Constraint.Reference reference = Objects.requireNonNull(foreignKey.reference());
        List<Integer> columnIds = foreignKey.columnIds();
        Probe probe = probe();
        Keys parents = Keys.of(state.snapshot().table(reference.tableId()).definition(), reference.columnIds())
                .near(probe.values(table, delta.arrived(), columnIds));
        Keys children = newKeys(
                probe,
                table,
                foreignKey,
                delta,
                part -> Keys.of(part, columnIds).withoutNulls());
        return shown(probe, children.missingFrom(parents), table, columnIds);
    }

    private Optional<String> failing(TableDefinition table, Constraint check, RowDelta delta) {
        Probe probe = probe();
        Keys keys = newKeys(probe, table, check, delta, part -> Keys.failing(part, check));
        return shown(probe, keys, table, Keys.shownFor(table, check));
    }

    private static Keys newKeys(
            Probe probe,
            TableDefinition table,
            Constraint constraint,
            RowDelta delta,
            Function<TableDefinition, Keys> keysOf) {
        Keys arrived = keysOf.apply(probe.part(table, delta.arrived()));
        return excusesOldRows(constraint, delta)
                ? arrived.less(keysOf.apply(probe.part(table, delta.departed())))
                : arrived;
    }

    /** Under NOVALIDATE, an old row that breaks a constraint may be written again with the same key. */
    private static boolean excusesOldRows(Constraint constraint, RowDelta delta) {
        return !constraint.state().validated() && !delta.departed().isEmpty();
    }

    private static boolean hasNoNull(Segment segment, List<Integer> columnIds) {
        return columnIds.stream()
                .map(segment::column)
                .allMatch(stored -> stored != null && stored.stats().nullCount() == 0);
    }

    private static List<Segment> fewer(List<Segment> some, List<Segment> others) {
        return Probe.liveRows(some) <= Probe.liveRows(others) ? some : others;
    }

    private Optional<String> shown(Probe probe, Keys keys, TableDefinition table, List<Integer> columnIds) {
        // A job's error is kept on disk.
        boolean stored = execution.session().caller().isInternal() && Encryption.coversAny(state.snapshot(), table);
        return probe.first(keys)
                .map(key -> !stored && execution.binder().readsAllOf(table)
                        ? KeyText.of(table, columnIds, key)
                        : KeyText.HIDDEN);
    }

    private Probe probe() {
        return new Probe(execution, state);
    }
}
