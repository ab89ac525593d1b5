package dev.granary.sql.schema;

import dev.granary.model.catalog.Column;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.SchemaChange;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Index;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.bind.CheckBinder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Oracle's rules for adding, changing and dropping one table's columns. */
public final class ColumnRules {
    private final SchemaDraft schema;
    private final TableDraft table;

    public ColumnRules(SchemaDraft schema, TableDraft table) {
        this.schema = schema;
        this.table = table;
    }

    /**
     * Adds a column after the others.
     *
     * @param value what the rows that are there get; nothing if each gets its own
     */
    public void add(Column column, Optional<Datum> value, boolean mandatory) {
        requireUnused(column.name(), ErrorCode.COLUMN_EXISTS);
        boolean wasEncrypted = Encryption.isOfColumn(table.columns);
        table.columns.add(column);
        followEncryption(wasEncrypted);
        table.voidCheckedRows();
        RowTest anyRow = RowTest.anything(table.original.columns().get(0));
        if (value.isEmpty()) {
            schema.rewriteTests.add(anyRow);
        } else if (!value.get().equals(Datum.NULL)) {
            schema.fills.add(new SchemaChange.FillColumn(table.id(), column, value.get()));
        } else if (mandatory) {
            refuse(
                    anyRow,
                    ErrorCode.MANDATORY_COLUMN_NEEDS_DEFAULT,
                    "Table %s has rows, so NOT NULL column %s needs a DEFAULT".formatted(table.name, column.name()));
        }
    }

    public void drop(List<Column> columns, boolean cascade) {
        Set<Integer> ids = columns.stream().map(Column::id).collect(Collectors.toSet());
        if (ids.size() == table.columns.size()) {
            throw new GranaryException(ErrorCode.CANNOT_DROP_ALL_COLUMNS, "A table must keep at least one column");
        }
        for (Column column : columns) {
            if (isPartitionKey(column)) {
                throw new GranaryException(
                        ErrorCode.CANNOT_DROP_PARTITION_KEY, "Column " + column.name() + " is in the partition key");
            }
        }
        dropConstraintsOn(ids, cascade);
        schema.forget(table.id(), ids::contains);
        for (Index index : List.copyOf(table.indexes)) {
            if (!Collections.disjoint(index.columnIds(), ids)) {
                replaceIndexOfKeys(index);
            }
        }
        for (Column column : columns) {
            table.columns.removeIf(other -> other.id() == column.id());
            table.comments = table.comments.with(column.name(), null);
            table.retiredColumnId = Math.max(table.retiredColumnId, column.id());
            schema.fills.add(new SchemaChange.FillColumn(table.id(), column, Datum.NULL));
        }
        table.voidCheckedRows();
    }

    public void rename(Column column, String name) {
        requireUnused(name, ErrorCode.DUPLICATE_COLUMN);

        table.constraints.replaceAll(
                check -> check.condition() != null && check.columnIds().contains(column.id())
                        ? check.withCondition(CheckBinder.renamed(check.condition(), column.name(), name))
                        : check);
        table.comments = table.comments
                .with(name, table.comments.columns().get(column.name()))
                .with(column.name(), null);
        table.replace(new Column(
                column.id(), name, column.type(), column.notNull(), column.defaultSql(), column.encryption()));
    }

    /** Gives a column another type, default or encryption. */
    public void modify(Column changed) {
        Column old = table.column(changed.id());
        boolean wasEncrypted = Encryption.isOfColumn(table.columns);
        table.replace(changed);
        followEncryption(wasEncrypted);
        if (old.type().equals(changed.type())) {
            return;
        }
        if (!table.original.columns().stream()
                .anyMatch(column -> column.id() == old.id() && column.type().equals(old.type()))) {
            throw new GranaryException(
                    ErrorCode.DUPLICATE_COLUMN, "One statement can give column " + old.name() + " only one type");
        }
        table.voidCheckedRows();
        int demands = schema.refusals.size();
        boolean valuesChange = changeType(old, changed);
        boolean widens = !valuesChange
                && schema.refusals.size() == demands
                && old.type().kind() == changed.type().kind();
        if (!widens && isPartitionKey(old)) {
            throw new GranaryException(
                    ErrorCode.CANNOT_MODIFY_PARTITION_KEY,
                    "Column " + old.name() + " is in the partition key, so it can only be made wider");
        }
        if (!widens) {
            keepConstraintsOn(changed, valuesChange);
        }
    }

    /** Files are encrypted whole, so they are written again for the first encrypted column and after the last. */
    private void followEncryption(boolean wasEncrypted) {
        if (wasEncrypted != Encryption.isOfColumn(table.columns)) {
            table.voidCheckedRows();
            schema.rewriteTests.add(RowTest.anything(table.original.columns().get(0)));
        }
    }

    /** Returns whether stored values may have to change. */
    private boolean changeType(Column old, Column changed) {
        SqlType from = old.type();
        SqlType to = changed.type();
        String needsEmpty = "Column %s must hold only NULL to go from %s to %s".formatted(old.name(), from, to);
        if (from.kind() == SqlType.Kind.NUMBER && to.kind() == SqlType.Kind.NUMBER) {
            boolean narrows = !to.isBareNumber()
                    && (from.isBareNumber()
                            || to.scale() < from.scale()
                            || to.size() - to.scale() < from.size() - from.scale());
            if (narrows) {
                requireEmpty(old, changed, ErrorCode.CANNOT_DECREASE_PRECISION, needsEmpty);
            }
        } else if (from.isDatetime() && to.isDatetime()) {
            if (to.kind() == SqlType.Kind.DATE) {
                return schema.rewriteTests.add(RowTest.withFractionOfSecond(old));
            } else if (to.size() < from.size()) {
                requireEmpty(old, changed, ErrorCode.CANNOT_DECREASE_FRACTION, needsEmpty);
            }
        } else if (hasLength(from) && hasLength(to) && from.isText() == to.isText()) {
            if (to.size() < from.size() || (from.countsCharacters() && !to.countsCharacters())) {
                refuse(
                        RowTest.longerThan(old, to),
                        ErrorCode.CANNOT_DECREASE_LENGTH,
                        "Column %s has a value that is too long for %s".formatted(old.name(), to));
            }
            return to.kind() == SqlType.Kind.CHAR && schema.rewriteTests.add(RowTest.shorterThan(old, to));
        } else {
            requireEmpty(old, changed, ErrorCode.COLUMN_NOT_EMPTY, needsEmpty);
        }
        return false;
    }

    private static boolean hasLength(SqlType type) {
        return (type.isText() || type.isBinary()) && type.size() > 0;
    }

    private void requireEmpty(Column old, Column changed, ErrorCode code, String message) {
        refuse(RowTest.notNull(old), code, message);
        // The files hold the column in its old type, and deleted rows may have values that the new one cannot take.
        schema.fills.add(new SchemaChange.FillColumn(table.id(), changed, Datum.NULL));
    }

    /** The constraints and indexes on a column must still make sense, and still hold. */
    private void keepConstraintsOn(Column column, boolean valuesChange) {
        List<SchemaDraft.Child> foreignKeys = new ArrayList<>(schema.childrenOf(table));
        for (Constraint constraint : table.constraints) {
            if (constraint.columnIds().contains(column.id())) {
                if (constraint.reference() != null) {
                    foreignKeys.add(new SchemaDraft.Child(table, constraint));
                } else if (constraint.condition() != null) {
                    CheckBinder.bind(table.definition(), constraint.condition());
                }
                if (constraint.state().validated()) {
                    schema.validations.add(new AlterSchema.Validation(table.id(), constraint, false));
                }
            }
        }
        for (Index index : table.indexes) {
            if (index.columnIds().contains(column.id())) {
                IndexRules.requireIndexable(table, index.columnIds(), ErrorCode.INDEX_ON_LOB);
                if (valuesChange && index.unique() && !index.implicit()) {
                    schema.validations.add(new AlterSchema.Validation(table.id(), IndexRules.keyOf(index), true));
                }
            }
        }
        for (SchemaDraft.Child child : foreignKeys) {
            Constraint key = child.foreignKey();
            Constraint.Reference reference = Objects.requireNonNull(key.reference());
            for (int i = 0; i < key.columnIds().size(); i++) {
                ConstraintRules.requireComparable(
                        child.table().column(key.columnIds().get(i)),
                        schema.table(reference.tableId())
                                .column(reference.columnIds().get(i)));
            }
            if (key.state().validated()
                    && reference.tableId() == table.id()
                    && reference.columnIds().contains(column.id())) {
                child.table().voidCheckedRows();
                schema.validations.add(new AlterSchema.Validation(child.table().id(), key, false));
            }
        }
    }

    private void dropConstraintsOn(Set<Integer> ids, boolean cascade) {
        for (SchemaDraft.Child child : schema.childrenOf(table)) {
            Constraint key = child.foreignKey();
            boolean goesToo = child.table().id() == table.id() && ids.containsAll(key.columnIds());
            if (!cascade
                    && !goesToo
                    && !Collections.disjoint(
                            Objects.requireNonNull(key.reference()).columnIds(), ids)) {
                throw new GranaryException(
                        ErrorCode.COLUMN_IS_PARENT_KEY,
                        "Foreign key %s of %s refers to the column; drop that, or add CASCADE CONSTRAINTS"
                                .formatted(key.name(), child.table().name));
            }
        }
        for (Constraint constraint : List.copyOf(table.constraints)) {
            if (!Collections.disjoint(constraint.columnIds(), ids)) {
                if (!cascade && !ids.containsAll(constraint.columnIds())) {
                    throw new GranaryException(
                            ErrorCode.COLUMN_IN_WIDER_CONSTRAINT,
                            "Constraint %s has other columns too; drop it, or add CASCADE CONSTRAINTS"
                                    .formatted(constraint.name()));
                }
                new ConstraintRules(schema, table).drop(constraint, true, ConstraintRules.IndexFate.DROP_IF_IMPLICIT);
            }
        }
    }

    /** Removes an index. A key on just its first columns stays, and gets another. */
    private void replaceIndexOfKeys(Index index) {
        IndexRules indexes = new IndexRules(schema, table);
        indexes.remove(index);
        for (Constraint key : List.copyOf(table.constraints)) {
            if (index.name().equals(key.indexName())) {
                table.replace(key, key.withIndex(indexes.indexFor(key, null)));
            }
        }
    }

    private boolean isPartitionKey(Column column) {
        return table.original.partitioning().keyColumnIds().contains(column.id());
    }

    private void requireUnused(String name, ErrorCode code) {
        if (table.columns.stream().anyMatch(column -> column.name().equals(name))) {
            throw new GranaryException(code, "Table " + table.name + " already has a column " + name);
        }
    }

    private void refuse(RowTest test, ErrorCode code, String message) {
        schema.refusals.add(new AlterSchema.Refusal(table.id(), test, code, message));
    }
}
