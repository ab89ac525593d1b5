package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.ObjectChange;
import dev.granary.sql.external.AccessParameters;
import dev.granary.sql.grammar.OracleSqlParser.AddElementsContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterationContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.DropColumnsContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyColumnsContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameColumnContext;
import dev.granary.sql.parse.DataTypes;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Binds ALTER TABLE's clauses about an external table's columns. No rows are stored, so any type may become any other. */
final class ExternalColumnsBinder {
    private final ExternalTable table;
    private final List<Column> columns;

    ExternalColumnsBinder(ExternalTable table) {
        this.table = table;
        this.columns = new ArrayList<>(table.columns());
    }

    Statement bind(List<AlterationContext> clauses) {
        AlterationContext last = clauses.get(clauses.size() - 1);
        clauses.forEach(this::apply);
        if (columns.isEmpty() || columns.size() > TableBinder.MAX_COLUMNS) {
            throw Syntax.error(
                    last,
                    ErrorCode.INVALID_DEFINITION,
                    "A table must have 1 to " + TableBinder.MAX_COLUMNS + " columns");
        }
        TableBinder.requireDistinct(columns.stream().map(Column::name).toList(), i -> last);
        ExternalTable changed = table.with(
                table.name(),
                IntStream.range(0, columns.size())
                        .mapToObj(i -> new Column(
                                i + 1,
                                columns.get(i).name(),
                                columns.get(i).type(),
                                columns.get(i).notNull(),
                                null))
                        .toList());
        // Every column must still have its field.
        Syntax.run(last.start, () -> AccessParameters.of(changed));
        return new Statement.Define(List.of(new ObjectChange.PutObject(changed, true)));
    }

    private void apply(AlterationContext clause) {
        if (clause instanceof AddElementsContext add && add.tableConstraint().isEmpty()) {
            CreateConstraints.requireOnlyNotNull(add.tableElement());
            (add.columnDefinition() != null
                            ? List.of(add.columnDefinition())
                            : CreateConstraints.columnsOf(add.tableElement()))
                    .forEach(this::add);
        } else if (clause instanceof ModifyColumnsContext modify) {
            for (ColumnDefinitionContext definition : modify.columnDefinition()) {
                int position = positionOf(definition.identifier());
                columns.set(position, changed(columns.get(position), definition));
            }
        } else if (clause instanceof DropColumnsContext drop) {
            (drop.identifier() != null
                            ? List.of(drop.identifier())
                            : drop.identifierList().identifier())
                    .forEach(name -> columns.remove(positionOf(name)));
        } else if (clause instanceof RenameColumnContext rename) {
            int position = positionOf(rename.identifier(0));
            Column old = columns.get(position);
            columns.set(
                    position, new Column(old.id(), Syntax.name(rename.identifier(1)), old.type(), old.notNull(), null));
        } else {
            throw ExternalBinder.readOnly(clause, table.name());
        }
    }

    private void add(ColumnDefinitionContext definition) {
        if (definition.dataType() == null) {
            throw Syntax.error(definition, ErrorCode.INVALID_DEFINITION, "A column needs a type");
        }
        columns.add(changed(
                new Column(
                        columns.size() + 1,
                        Syntax.name(definition.identifier()),
                        DataTypes.of(definition.dataType()),
                        false,
                        null),
                definition));
    }

    private static Column changed(Column old, ColumnDefinitionContext definition) {
        if (definition.value() != null
                || definition.columnConstraint().stream().anyMatch(clause -> clause.otherConstraint() != null)) {
            throw Syntax.unsupported(definition, "In an external table, a DEFAULT or a constraint other than NOT NULL");
        }
        EncryptionClauses.refuseInExternalTable(definition);
        return new Column(
                old.id(),
                old.name(),
                definition.dataType() == null ? old.type() : DataTypes.of(definition.dataType()),
                definition.columnConstraint().isEmpty()
                        ? old.notNull()
                        : definition.columnConstraint().stream().anyMatch(clause -> clause.NOT() != null),
                null);
    }

    private int positionOf(IdentifierContext written) {
        int position = columns.stream().map(Column::name).toList().indexOf(Syntax.name(written));
        if (position < 0) {
            throw Syntax.error(
                    written, ErrorCode.INVALID_IDENTIFIER, "The table has no column " + Syntax.name(written));
        }
        return position;
    }
}
