package dev.granary.sql.schema;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.Attribute;
import dev.granary.model.schema.Comments;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Declarations;
import dev.granary.model.schema.Index;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's definition while a statement changes it. */
public final class TableDraft {
    final TableDefinition original;
    final List<Column> columns;
    final List<Constraint> constraints;
    final List<Index> indexes;
    final List<Attribute> clustering;
    ObjectName name;
    Comments comments;
    int retiredColumnId;

    private boolean voidsCheckedRows;

    TableDraft(TableDefinition original) {
        this.original = original;
        columns = new ArrayList<>(original.columns());
        constraints = new ArrayList<>(original.declarations().constraints());
        indexes = new ArrayList<>(original.declarations().indexes());
        clustering = new ArrayList<>(original.declarations().clustering());
        name = original.name();
        comments = original.declarations().comments();
        retiredColumnId = original.declarations().retiredColumnId();
    }

    public long id() {
        return original.id();
    }

    public TableDefinition original() {
        return original;
    }

    /** The definition as it stands, in which a column is NOT NULL if an enforced constraint makes it so. */
    public TableDefinition definition() {
        Set<Integer> mandatory = mandatoryColumnIds();
        return original.redefined(
                original.version() + (voidsCheckedRows ? 1 : 0),
                name,
                columns.stream()
                        .map(column -> new Column(
                                column.id(),
                                column.name(),
                                column.type(),
                                mandatory.contains(column.id()),
                                column.defaultSql(),
                                column.encryption()))
                        .toList(),
                new Declarations(constraints, indexes, comments, retiredColumnId, clustering));
    }

    public Column column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst()
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.INVALID_IDENTIFIER, "Table " + name + " has no column " + columnName));
    }

    public void rename(String newName) {
        name = new ObjectName(name.schema(), newName);
    }

    public void comment(@Nullable String columnName, @Nullable String text) {
        comments = comments.with(columnName == null ? null : column(columnName).name(), text);
    }

    /** With no columns, the table is not clustered. */
    public void clusterBy(List<Attribute> order) {
        clustering.clear();
        clustering.addAll(order);
    }

    public int nextColumnId() {
        return Math.max(
                        retiredColumnId,
                        columns.stream().mapToInt(Column::id).max().orElse(0))
                + 1;
    }

    public Optional<Constraint> findConstraint(Predicate<Constraint> test) {
        return constraints.stream().filter(test).findFirst();
    }

    /** Says that rows checked against the old definition, and not yet committed, may not meet the new one. */
    void voidCheckedRows() {
        voidsCheckedRows = true;
    }

    Column column(int columnId) {
        return columns.stream()
                .filter(column -> column.id() == columnId)
                .findFirst()
                .orElseThrow();
    }

    Set<Integer> mandatoryColumnIds() {
        return constraints.stream()
                .filter(constraint ->
                        constraint.state().enabled() && constraint.state().validated())
                .filter(constraint -> constraint.kind() == Constraint.Kind.NOT_NULL
                        || constraint.kind() == Constraint.Kind.PRIMARY_KEY)
                .flatMap(constraint -> constraint.columnIds().stream())
                .collect(Collectors.toSet());
    }

    void replace(Column changed) {
        columns.replaceAll(column -> column.id() == changed.id() ? changed : column);
    }

    void replace(Constraint old, Constraint changed) {
        constraints.replaceAll(constraint -> constraint.name().equals(old.name()) ? changed : constraint);
    }

    void replace(Index old, Index changed) {
        indexes.replaceAll(index -> index.name().equals(old.name()) ? changed : index);
    }
}
