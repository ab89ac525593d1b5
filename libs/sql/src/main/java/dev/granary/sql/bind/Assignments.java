package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.grammar.OracleSqlParser.AssignmentContext;
import dev.granary.sql.grammar.OracleSqlParser.AssignmentsContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertValueContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.parse.Syntax;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/** Binds a SET clause. */
final class Assignments {
    private final Binding binding;
    private final InsertBinder inserts;
    private final DmlTarget target;
    private final Relation visible;
    private final Scope scope;
    private final Map<Column, RexNode> values = new HashMap<>();
    private RelNode rows;

    Assignments(Binding binding, DmlTarget target, Relation visible, AssignmentsContext clause) {
        this.binding = binding;
        this.inserts = new InsertBinder(binding);
        this.target = target;
        this.visible = visible;
        this.scope = new Scope(binding, visible, Surroundings.NONE);
        this.rows = visible.rel();
        clause.assignment().forEach(this::bind);
    }

    /** The visible rows, followed by the columns of each sub-query that sets several. */
    RelNode rows() {
        return rows;
    }

    Set<Column> assigned() {
        return values.keySet();
    }

    Set<Integer> assignedIds() {
        return values.keySet().stream().map(Column::id).collect(Collectors.toUnmodifiableSet());
    }

    /** The whole new row, given where the old one starts in {@link #rows}. */
    List<RexNode> newRow(int offset) {
        List<Column> columns = target.table().columns();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> values.getOrDefault(columns.get(i), Expressions.column(visible.rel(), offset + i)))
                .toList();
    }

    private void bind(AssignmentContext assignment) {
        List<QualifiedNameContext> names = assignment.columnList() == null
                ? List.of(assignment.qualifiedName())
                : assignment.columnList().qualifiedName();
        if (assignment.query() != null) {
            bindQuery(names, assignment.query());
            return;
        }
        List<InsertValueContext> items = assignment.valuesRow() == null
                ? List.of(assignment.insertValue())
                : assignment.valuesRow().insertValue();
        requireCount(names, items.size(), assignment);
        ExpressionBinder binder = new ExpressionBinder(scope, Clause.perRow("SET"));
        for (int i = 0; i < names.size(); i++) {
            Column column = target.column(names.get(i), assigned());
            values.put(column, inserts.value(items.get(i), target.table(), column, binder));
        }
    }

    /** The query is run once for all its columns. A second row of it shows as a second change of one row. */
    private void bindQuery(List<QualifiedNameContext> names, QueryContext query) {
        Correlation correlation = new Correlation(scope, binding);
        RelNode right = new QueryBinder(binding)
                .bind(query, Surroundings.NONE.within(correlation))
                .rel();
        requireCount(names, Relations.width(right), query);
        Map<Integer, Integer> columns = new HashMap<>();
        correlation.outerIds().forEach((column, id) -> columns.put(id, ((RexInputRef) column).getIndex()));
        int first = Relations.width(rows);
        rows = new LateralJoin(rows, right, columns, true);
        for (int i = 0; i < names.size(); i++) {
            Column column = target.column(names.get(i), assigned());
            RexNode value = Expressions.column(rows, first + i);
            values.put(column, Syntax.at(names.get(i).start, () -> inserts.convert(value, column)));
        }
    }

    private static void requireCount(List<QualifiedNameContext> names, int given, ParserRuleContext where) {
        if (given != names.size()) {
            throw Syntax.error(
                    where,
                    ErrorCode.WRONG_COLUMN_COUNT,
                    "SET has " + names.size() + " columns but " + given + " values");
        }
    }
}
