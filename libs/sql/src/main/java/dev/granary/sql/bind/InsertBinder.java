package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierListContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertValueContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.ValuesRowContext;
import dev.granary.sql.parse.Hints;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** Binds INSERT as a query that has a value for every column of the table. */
final class InsertBinder {
    private final Binding binding;

    InsertBinder(Binding binding) {
        this.binding = binding;
    }

    Statement bind(InsertContext insert) {
        if (insert.partitionSelector() != null || insert.errorLogging() != null) {
            return new MultiInsertBinder(binding).bind(insert);
        }
        TableDefinition table =
                new TableResolver(binding).table(insert.tableName().qualifiedName());
        List<Column> targets = targets(table, insert.identifierList());
        RelNode source;
        if (insert.query() != null) {
            source = new QueryBinder(binding)
                    .bind(insert.query(), Surroundings.NONE)
                    .rel();
            requireCount(targets, Relations.width(source), insert.query());
        } else {
            source = values(table, insert.valuesRow(), targets);
        }
        return new Statement.Insert(table, Syntax.at(insert.start, () -> fill(table, targets, source, insert.query())));
    }

    /** The source's columns are the targets'; the table's other columns take their defaults. */
    QueryPlan fill(TableDefinition table, List<Column> targets, RelNode source, @Nullable QueryContext written) {
        List<RexNode> row = row(table, targets, i -> convert(Expressions.column(source, i), targets.get(i)));
        RelNode rows = Relations.project(source, row);
        List<String> names = table.columns().stream().map(Column::name).toList();
        return written == null ? new QueryPlan(rows, names) : new QueryPlan(rows, names, Hints.in(written));
    }

    /** A value for each of the table's columns, given one for each target. */
    List<RexNode> row(TableDefinition table, List<Column> targets, IntFunction<RexNode> given) {
        return table.columns().stream()
                .map(column -> targets.contains(column)
                        ? given.apply(targets.indexOf(column))
                        : defaultOf(table.name(), column))
                .toList();
    }

    List<RexNode> row(TableDefinition table, List<Column> targets, ValuesRowContext row, ExpressionBinder binder) {
        requireCount(targets, row.insertValue().size(), row);
        return row(table, targets, i -> value(row.insertValue(i), table, targets.get(i), binder));
    }

    RexNode value(InsertValueContext item, TableDefinition table, Column column, ExpressionBinder binder) {
        return Syntax.at(
                item.start,
                () -> item.DEFAULT() != null
                        ? defaultOf(table.name(), column)
                        : convert(binder.bind(item.expression()), column));
    }

    RexNode defaultOf(ObjectName table, Column column) {
        String sql = column.defaultSql();
        return convert(
                sql == null
                        ? Expressions.NULL
                        : DefaultBinder.binderFor(binding, table).bind(SqlParser.expression(sql)),
                column);
    }

    RexNode convert(RexNode value, Column column) {
        try {
            RexNode converted = binding.conversions.toFamilyOf(value, column.type());
            // Oracle drops a fraction of a second on the way to a DATE.
            return column.type().equals(SqlType.DATE) ? binding.conversions.cast(converted, SqlType.DATE) : converted;
        } catch (GranaryException mismatch) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH,
                    "Column " + column.name() + " is a " + column.type() + " and cannot take a "
                            + Types.of(value).kind(),
                    mismatch);
        }
    }

    private RelNode values(TableDefinition table, List<ValuesRowContext> rows, List<Column> targets) {
        ExpressionBinder binder = ExpressionBinder.standalone(binding, Clause.perRow("VALUES"));
        List<List<RexNode>> values = new ArrayList<>();
        for (ValuesRowContext row : rows) {
            List<InsertValueContext> items = row.insertValue();
            requireCount(targets, items.size(), row);
            values.add(IntStream.range(0, items.size())
                    .mapToObj(i -> value(items.get(i), table, targets.get(i), binder))
                    .toList());
        }
        if (values.stream().flatMap(List::stream).allMatch(Expressions::isFixed)) {
            return new Rows(values);
        }
        binding.countQueryBlocks(values.size(), rows.get(0));
        List<RelNode> each =
                values.stream().map(row -> Relations.project(Rows.dual(), row)).toList();
        return each.size() == 1
                ? each.get(0)
                : Relations.setOperation(SqlKind.UNION, true, QueryBinder.withSameTypes(binding, each));
    }

    static List<Column> targets(TableDefinition table, @Nullable IdentifierListContext list) {
        return list == null ? table.columns() : TableBinder.columnsNamed(list, table.columns());
    }

    static void requireCount(List<Column> targets, int given, ParserRuleContext where) {
        if (given != targets.size()) {
            throw Syntax.error(
                    where,
                    ErrorCode.WRONG_COLUMN_COUNT,
                    "INSERT has " + targets.size() + " columns but " + given + " values");
        }
    }
}
