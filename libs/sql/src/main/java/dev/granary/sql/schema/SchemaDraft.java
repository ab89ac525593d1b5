package dev.granary.sql.schema;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Precondition;
import dev.granary.model.redo.SchemaChange;
import dev.granary.model.redo.SchemaPrecondition;
import dev.granary.model.schema.Constraint;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables that one statement changes, and what it must find out about their rows. */
public final class SchemaDraft {
    /** A foreign key, and the table that has it. */
    record Child(TableDraft table, Constraint foreignKey) {}

    private static final int GENERATED_NAMES = 10_000_000;

    final List<AlterSchema.Refusal> refusals = new ArrayList<>();
    final List<RowTest> rewriteTests = new ArrayList<>();
    final List<AlterSchema.Validation> validations = new ArrayList<>();
    final List<AlterSchema.Filters> builds = new ArrayList<>();
    final List<AlterSchema.Filters> discards = new ArrayList<>();
    final List<SchemaChange.FillColumn> fills = new ArrayList<>();

    private final Snapshot snapshot;
    private final Map<Long, TableDraft> tables = new LinkedHashMap<>();
    private final Set<String> takenNames = new HashSet<>();

    public SchemaDraft(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    /** The draft of a table, which need not exist yet. */
    public TableDraft table(TableDefinition definition) {
        return tables.computeIfAbsent(definition.id(), id -> {
            TableDraft table = new TableDraft(definition);
            Set<Integer> explained = table.mandatoryColumnIds();
            for (Column column : definition.columns()) {
                // As in a table that took its columns from a query.
                if (column.notNull() && !explained.contains(column.id())) {
                    table.constraints.add(new Constraint(
                            generateName(),
                            true,
                            Constraint.Kind.NOT_NULL,
                            List.of(column.id()),
                            null,
                            null,
                            null,
                            Constraint.State.ENFORCED));
                }
            }
            return table;
        });
    }

    TableDraft table(long tableId) {
        TableDraft known = tables.get(tableId);
        return known != null ? known : table(snapshot.table(tableId).definition());
    }

    public String generateName() {
        if (takenNames.isEmpty()) {
            snapshot.tables()
                    .values()
                    .forEach(table -> table.definition()
                            .declarations()
                            .constraints()
                            .forEach(constraint -> takenNames.add(constraint.name())));
        }
        String name;
        do {
            name = String.format(
                    Locale.ROOT, "SYS_C%07d", ThreadLocalRandom.current().nextInt(GENERATED_NAMES));
        } while (!takenNames.add(name));
        return name;
    }

    /** The foreign keys, of any table, that refer to this one. */
    List<Child> childrenOf(TableDraft parent) {
        Predicate<Constraint> refers = constraint ->
                constraint.reference() != null && constraint.reference().tableId() == parent.id();
        for (Table table : snapshot.tables().values()) {
            if (table.definition().declarations().constraints().stream().anyMatch(refers)) {
                table(table.definition());
            }
        }
        return tables.values().stream()
                .flatMap(table -> table.constraints.stream().filter(refers).map(key -> new Child(table, key)))
                .toList();
    }

    /** Takes away the join indexes and the clustering that rely on columns which are going, in any table. */
    void forget(long tableId, IntPredicate going) {
        BiPredicate<Long, Integer> stays = (id, columnId) -> id != tableId || !going.test(columnId);
        for (Table table : snapshot.tables().values()) {
            long id = table.definition().id();
            if (!table.definition()
                    .declarations()
                    .attributes()
                    .allMatch(attribute -> attribute.allColumns(id, stays))) {
                table(id);
            }
        }
        tables.forEach((id, table) -> {
            table.clustering.removeIf(attribute -> !attribute.allColumns(id, stays));
            table.indexes.removeIf(
                    index -> !index.joined().stream().allMatch(attribute -> attribute.allColumns(id, stays)));
        });
    }

    /** Whether the statement needs a column that was there to hold only NULL. */
    public boolean isEmptied(Column column) {
        return fills.stream().anyMatch(fill -> fill.column().id() == column.id());
    }

    public boolean mayRewrite() {
        return !rewriteTests.isEmpty();
    }

    /** The statement that makes the changes. A table that the snapshot lacks is created. */
    public AlterSchema finish() {
        return finish(null, List.of());
    }

    /** The same, where the query gives a table's rows if their values must change. */
    public AlterSchema finishRewriting(TableDraft table, QueryPlan rows) {
        return finish(new AlterSchema.Rewrite(table.id(), rewriteTests, rows), List.of());
    }

    /** The statement that drops tables by the given changes, with the foreign keys that other tables have to them. */
    public AlterSchema finishDropping(List<TableDefinition> dropped, boolean cascade, List<Change> drops) {
        Set<Long> ids = dropped.stream().map(TableDefinition::id).collect(Collectors.toSet());
        for (TableDefinition parent : dropped) {
            forget(parent.id(), column -> true);
            for (Child child : childrenOf(table(parent))) {
                if (!cascade && !ids.contains(child.table().id())) {
                    throw ConstraintRules.referenced(
                            ErrorCode.TABLE_IS_REFERENCED,
                            "Table " + parent.name(),
                            child,
                            "drop that, or add CASCADE CONSTRAINTS");
                }
                child.table().constraints.remove(child.foreignKey());
            }
        }
        return finish(null, drops);
    }

    /** The statement that makes the given changes, after which some tables may no longer refer to a parent. */
    public AlterSchema finishRevoking(
            TableDefinition parent, Predicate<TableDefinition> barred, boolean cascade, List<Change> revokes) {
        for (Child child : childrenOf(table(parent))) {
            if (barred.test(child.table().original)) {
                if (!cascade) {
                    throw ConstraintRules.referenced(
                            ErrorCode.REVOKE_NEEDS_CASCADE,
                            "Table " + parent.name(),
                            child,
                            "add CASCADE CONSTRAINTS to drop that");
                }
                child.table().constraints.remove(child.foreignKey());
            }
        }
        return finish(null, revokes);
    }

    private AlterSchema finish(AlterSchema.@Nullable Rewrite rewrite, List<Change> last) {
        List<Precondition> preconditions = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        List<AlterSchema.Validation> needed = new ArrayList<>();
        for (TableDraft table : tables.values()) {
            TableDefinition changed = table.definition();
            if (!snapshot.tables().containsKey(table.id())) {
                changes.add(new Change.CreateTable(changed));
                continue;
            }
            preconditions.add(new SchemaPrecondition.DefinedAs(SchemaChange.Redefine.as(table.original)));
            if (!SchemaChange.Redefine.as(changed).equals(SchemaChange.Redefine.as(table.original))) {
                changes.add(SchemaChange.Redefine.as(changed));
            }
            // A later clause may have renamed a column of a constraint, or dropped the constraint.
            validations.stream()
                    .filter(validation -> validation.tableId() == table.id())
                    .flatMap(validation -> validation.ofIndex()
                            ? changed
                                    .declarations()
                                    .index(validation.constraint().name())
                                    .map(index -> validation)
                                    .stream()
                            : changed
                                    .declarations()
                                    .constraint(validation.constraint().name())
                                    .map(now -> new AlterSchema.Validation(table.id(), now, false))
                                    .stream())
                    .distinct()
                    .forEach(needed::add);
        }
        changes.addAll(fills);
        changes.addAll(last);
        return new AlterSchema(preconditions, changes, refusals, rewrite, needed, builds, discards);
    }
}
