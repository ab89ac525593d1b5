package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.grammar.OracleSqlParser.ColumnDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.TableConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.TableElementContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.schema.TableDraft;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives a new table the constraints that CREATE TABLE declares. */
final class CreateConstraints {
    private CreateConstraints() {}

    static List<ColumnDefinitionContext> columnsOf(List<TableElementContext> elements) {
        return elements.stream()
                .map(TableElementContext::columnDefinition)
                .filter(Objects::nonNull)
                .toList();
    }

    static List<TableConstraintContext> constraintsOf(List<TableElementContext> elements) {
        return elements.stream()
                .map(TableElementContext::tableConstraint)
                .filter(Objects::nonNull)
                .toList();
    }

    static void requireOnlyNotNull(List<TableElementContext> elements) {
        for (TableElementContext element : elements) {
            if (element.tableConstraint() != null
                    || element.columnDefinition().columnConstraint().stream()
                            .anyMatch(clause -> clause.otherConstraint() != null)) {
                throw Syntax.unsupported(element, "A constraint other than NOT NULL on an external table");
            }
            EncryptionClauses.refuseInExternalTable(element.columnDefinition());
        }
    }

    /** @param rows what AS SELECT fills the table with */
    static Statement bind(
            Binding binding, List<TableElementContext> elements, TableDefinition plain, @Nullable QueryPlan rows) {
        // Where columns are listed, their NOT NULL comes from the clauses, with its name and state.
        List<Column> columns = columnsOf(elements).isEmpty()
                ? plain.columns()
                : plain.columns().stream()
                        .map(column -> new Column(
                                column.id(),
                                column.name(),
                                column.type(),
                                false,
                                column.defaultSql(),
                                column.encryption()))
                        .toList();
        SchemaDraft schema = new SchemaDraft(binding.environment.snapshot());
        TableDraft table = schema.table(plain.redefined(plain.version(), plain.name(), columns, plain.declarations()));
        new ConstraintBinder(binding, schema, table).declare(columnsOf(elements), constraintsOf(elements));
        if (rows == null) {
            return schema.finish();
        } else if (table.findConstraint(constraint -> constraint.reference() != null)
                .isPresent()) {
            throw new GranaryException(
                    ErrorCode.FOREIGN_KEY_IN_CTAS, "With AS SELECT a table can have no foreign key; add it afterwards");
        }
        return new Statement.CreateTableAs(table.definition(), rows);
    }
}
