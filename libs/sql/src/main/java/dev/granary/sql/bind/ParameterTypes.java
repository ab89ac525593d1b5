package dev.granary.sql.bind;

import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.grammar.OracleSqlParser.CastContext;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.FunctionCallContext;
import dev.granary.sql.grammar.OracleSqlParser.ParameterContext;
import dev.granary.sql.grammar.OracleSqlParser.StatementContext;
import dev.granary.sql.parse.DataTypes;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** Works out what each parameter stands for, from a statement that was bound with {@link StandInTypes}. */
final class ParameterTypes {
    private static final Pattern CONVERSION = Pattern.compile("TO_NUMBER|TO_FLOATING|TO_DATE|HEXTORAW|CAST|WIDEN");

    private final Map<Integer, SqlType> found = new HashMap<>();

    private ParameterTypes() {}

    static List<SqlType> of(Statement statement, StatementContext written, Binding binding) {
        ParameterTypes types = new ParameterTypes();
        for (ParseTree node : Trees.getDescendants(written)) {
            if (node instanceof FunctionCallContext call
                    && call.functionName().getText().matches("(?i)TO_(?!CHAR).*|HEXTORAW")
                    && call.expression(0) != null) {
                types.declare(call.expression(0), SqlType.TEXT, binding);
            } else if (node instanceof CastContext cast) {
                types.declare(cast.expression(0), DataTypes.of(cast.dataType()), binding);
            }
        }
        if (statement instanceof Statement.Insert insert) {
            for (int i = 0; i < insert.table().columns().size(); i++) {
                types.store(
                        insert.rows().root(), i, insert.table().columns().get(i).type());
            }
        } else if (statement instanceof Modification change) {
            for (Modification.Step step : change.steps()) {
                for (int i = 0; i < step.values().size(); i++) {
                    types.store(
                            change.rows().root(),
                            step.values().get(i).column(),
                            step.table().columns().get(i).type());
                }
            }
        }
        queryOf(statement)
                .ifPresent(query -> Relations.walkToSources(
                        query.root(),
                        node -> Relations.expressions(node).forEach(expression -> types.visit(expression, null))));
        return IntStream.range(0, binding.environment.parameterTypes().size())
                .mapToObj(index -> types.found.getOrDefault(
                        index, binding.environment.parameterTypes().get(index).orElse(SqlType.TEXT)))
                .toList();
    }

    private static Optional<QueryPlan> queryOf(Statement statement) {
        if (statement instanceof Statement.Select select) {
            return Optional.of(select.query());
        } else if (statement instanceof Statement.Insert insert) {
            return Optional.of(insert.rows());
        }
        return statement instanceof Modification change ? Optional.of(change.rows()) : Optional.empty();
    }

    private void declare(ExpressionContext value, SqlType type, Binding binding) {
        if (ExpressionBinder.solePrimary(value) instanceof ParameterContext parameter
                && Expressions.meaning(binding.parameter(parameter.start)) instanceof Meaning.Parameter known) {
            found.putIfAbsent(known.index(), type);
        }
    }

    /** Follows a column that is stored in a table back to its values. */
    private void store(RelNode rows, int column, SqlType type) {
        if (rows instanceof Rows listed) {
            listed.values().forEach(row -> visit(row.get(column), type));
        } else if (rows instanceof Project project) {
            RexNode value = withoutConversions(project.getProjects().get(column));
            if (value instanceof RexInputRef source) {
                store(project.getInput(), source.getIndex(), type);
            } else {
                visit(value, type);
            }
        }
    }

    private void visit(RexNode expression, @Nullable SqlType expected) {
        if (Expressions.meaning(withoutConversions(expression)) instanceof Meaning.Parameter parameter) {
            found.putIfAbsent(
                    parameter.index(), expected != null && !expected.isText() ? expected : Types.of(expression));
            return;
        }
        List<RexNode> operands = Expressions.operands(expression);
        SqlType beside = expression.isA(SqlKind.BINARY_COMPARISON) || Expressions.is(expression, Comparisons.IN)
                ? operands.stream()
                        .filter(operand -> !Expressions.isFixed(operand))
                        .map(Types::of)
                        .findFirst()
                        .orElse(null)
                : null;
        operands.forEach(operand -> visit(operand, beside));
    }

    private static RexNode withoutConversions(RexNode value) {
        return Expressions.meaning(value) instanceof Meaning.Scalar scalar
                        && CONVERSION.matcher(scalar.function().name()).matches()
                ? withoutConversions(Expressions.operands(value).get(0))
                : value;
    }
}
