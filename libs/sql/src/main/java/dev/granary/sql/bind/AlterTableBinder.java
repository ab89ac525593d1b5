package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.grammar.OracleSqlParser.AddClusteringContext;
import dev.granary.sql.grammar.OracleSqlParser.AddElementsContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterationContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.DropClusteringContext;
import dev.granary.sql.grammar.OracleSqlParser.DropColumnsContext;
import dev.granary.sql.grammar.OracleSqlParser.DropConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyColumnsContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyLocalIndexesContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameColumnContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameConstraintContext;
import dev.granary.sql.grammar.OracleSqlParser.SwitchConstraintContext;
import dev.granary.sql.parse.DataTypes;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.ColumnRules;
import dev.granary.sql.schema.IndexRules;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.schema.TableDraft;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** Binds ALTER TABLE's clauses about columns and constraints, which take effect together or not at all. */
final class AlterTableBinder {
    private final Binding binding;
    private final SchemaDraft schema;
    private final TableDraft table;
    private final ColumnRules columns;
    private final ConstraintBinder constraints;

    AlterTableBinder(Binding binding, TableDefinition definition) {
        this.binding = binding;
        this.schema = new SchemaDraft(binding.environment.snapshot());
        this.table = schema.table(definition);
        this.columns = new ColumnRules(schema, table);
        this.constraints = new ConstraintBinder(binding, schema, table);
    }

    Statement bind(List<AlterationContext> clauses) {
        clauses.forEach(clause -> Syntax.run(clause.start, () -> apply(clause)));
        TablePolicies.on(binding.environment.snapshot(), table.id())
                .forEach(policy -> new PolicyBinder(binding).check(policy, table.definition()));
        return schema.mayRewrite() ? schema.finishRewriting(table, newRows()) : schema.finish();
    }

    private void apply(AlterationContext clause) {
        if (clause instanceof AddElementsContext add) {
            add(add);
        } else if (clause instanceof AddClusteringContext add) {
            table.clusterBy(AttributeBinder.ofClustering(binding, table.definition(), add.clustering()));
        } else if (clause instanceof DropClusteringContext) {
            table.clusterBy(List.of());
        } else if (clause instanceof ModifyColumnsContext modify) {
            modify(modify.columnDefinition());
        } else if (clause instanceof DropColumnsContext drop) {
            columns.drop(
                    drop.identifier() != null
                            ? List.of(column(drop.identifier()))
                            : TableBinder.columnsNamed(
                                    drop.identifierList(), table.definition().columns()),
                    drop.CASCADE() != null);
        } else if (clause instanceof RenameColumnContext rename) {
            columns.rename(column(rename.identifier(0)), Syntax.name(rename.identifier(1)));
        } else if (clause instanceof ModifyConstraintContext modify) {
            constraints.modify(modify);
        } else if (clause instanceof SwitchConstraintContext change) {
            constraints.enableOrDisable(change);
        } else if (clause instanceof DropConstraintContext drop) {
            constraints.drop(drop);
        } else if (clause instanceof RenameConstraintContext rename) {
            constraints.rename(rename);
        } else if (clause instanceof ModifyLocalIndexesContext modify) {
            new IndexRules(schema, table)
                    .alterLocalIndexes(
                            Syntax.name(modify.identifier()),
                            modify.SUBPARTITION() != null,
                            modify.localIndexesAction().REBUILD() != null);
        }
        // DROP UNUSED COLUMNS has nothing to do, since SET UNUSED drops them.
    }

    private void add(AddElementsContext clause) {
        List<ColumnDefinitionContext> added = clause.columnDefinition() != null
                ? List.of(clause.columnDefinition())
                : CreateConstraints.columnsOf(clause.tableElement());
        if (table.definition().columns().size() + added.size() > TableBinder.MAX_COLUMNS) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED, "A table may have at most " + TableBinder.MAX_COLUMNS + " columns");
        }
        for (ColumnDefinitionContext definition : added) {
            if (definition.dataType() == null) {
                throw Syntax.error(definition, ErrorCode.INVALID_DEFINITION, "A column needs a type");
            }
            Column column = new Column(
                    table.nextColumnId(),
                    Syntax.name(definition.identifier()),
                    DataTypes.of(definition.dataType()),
                    false,
                    definition.value() == null ? null : Syntax.source(definition.value()),
                    EncryptionClauses.ofColumn(definition, null));
            boolean mandatory = definition.columnConstraint().stream()
                    .anyMatch(constraint -> constraint.NOT() != null
                            && constraint.constraintState().stream()
                                    .allMatch(state -> state.DISABLE() == null && state.NOVALIDATE() == null));
            Optional<Datum> value =
                    DefaultBinder.check(binding, table.original().name(), column, definition.value());
            Syntax.run(definition.start, () -> columns.add(column, value, mandatory));
        }
        constraints.declare(
                added,
                clause.tableConstraint().isEmpty()
                        ? CreateConstraints.constraintsOf(clause.tableElement())
                        : clause.tableConstraint());
    }

    private void modify(List<ColumnDefinitionContext> definitions) {
        for (ColumnDefinitionContext definition : definitions) {
            if (definition.getChildCount() == 1) {
                throw Syntax.error(
                        definition, ErrorCode.SYNTAX_ERROR, "MODIFY needs a type, a DEFAULT or a constraint");
            }
            Column old = column(definition.identifier());
            Column changed = new Column(
                    old.id(),
                    old.name(),
                    definition.dataType() == null ? old.type() : DataTypes.of(definition.dataType()),
                    old.notNull(),
                    definition.value() == null ? old.defaultSql() : Syntax.source(definition.value()),
                    EncryptionClauses.ofColumn(definition, old.encryption()));
            Syntax.run(definition.start, () -> {
                columns.modify(changed);
                if (!changed.equals(old)) {
                    DefaultBinder.check(binding, table.original().name(), changed, definition.value());
                }
                if (definition.columnConstraint().stream()
                        .anyMatch(clause -> clause.NULL() != null && clause.NOT() == null)) {
                    constraints.allowNull(changed);
                }
            });
        }
        constraints.declare(definitions, List.of());
    }

    /** The table's rows under its new definition. */
    private QueryPlan newRows() {
        TableDefinition old = table.original();
        TableDefinition changed = table.definition();
        RelNode rows = QueryPlan.ofTable(old).root();
        List<Column> kept = changed.columns().stream()
                .filter(column -> old.columns().stream().anyMatch(was -> was.id() == column.id()))
                .toList();
        List<RexNode> values = kept.stream()
                .map(column -> schema.isEmptied(column)
                        ? Expressions.NULL
                        : Expressions.column(rows, old.indexOf(column.id())))
                .toList();
        return new InsertBinder(binding).fill(changed, kept, Relations.project(rows, values), null);
    }

    private Column column(IdentifierContext name) {
        return Syntax.at(name.start, () -> table.column(Syntax.name(name)));
    }
}
