package dev.granary.sql.link;

import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.link.RemoteFilter.Operator;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** The rows of a remote table, and the conditions that the query will put to them. */
public final class RemoteScan implements Supplied.Origin {
    private static final RemoteFilter ALWAYS = new RemoteFilter.All(List.of());
    private static final RemoteFilter NEVER = new RemoteFilter.Any(List.of());

    private final RemoteTable table;
    private final List<RexNode> conditions;

    public RemoteScan(RemoteTable table, List<RexNode> conditions) {
        this.table = table;
        this.conditions = List.copyOf(conditions);
    }

    public RemoteTable table() {
        return table;
    }

    /** What every row that meets the conditions passes, given this execution's constants. */
    public RemoteFilter filter(Evaluator evaluator) {
        evaluator.precompute(conditions);
        return filter(Expressions.and(conditions), true, evaluator);
    }

    @Override
    public Supplied.Origin testedBy(List<RexNode> tests) {
        return new RemoteScan(table, tests);
    }

    @Override
    public List<SqlType> types() {
        return table.columns().stream().map(RemoteTable.Column::type).toList();
    }

    @Override
    public String operation() {
        return "REMOTE";
    }

    @Override
    public String name() {
        return table.sourceName().name() + "@" + table.link().name().name();
    }

    /** Passes the rows for which the condition has the wanted value. Where it is NULL it has neither. */
    private RemoteFilter filter(RexNode condition, boolean wanted, Evaluator evaluator) {
        Optional<Datum> constant = evaluator.known(condition);
        if (constant.isPresent()) {
            return constant.get().equals(new Datum.Bool(wanted)) ? ALWAYS : NEVER;
        }
        SqlKind kind = condition.getKind();
        List<RexNode> operands = Expressions.operands(condition);
        if (kind == SqlKind.NOT) {
            return filter(operands.get(0), !wanted, evaluator);
        } else if (kind == SqlKind.AND || kind == SqlKind.OR) {
            List<RemoteFilter> parts = operands.stream()
                    .map(operand -> filter(operand, wanted, evaluator))
                    .toList();
            return (kind == SqlKind.AND) == wanted ? new RemoteFilter.All(parts) : new RemoteFilter.Any(parts);
        } else if (kind.belongsTo(SqlKind.ORDER_COMPARISON) || kind == SqlKind.EQUALS || kind == SqlKind.NOT_EQUALS) {
            SqlKind holds = wanted ? kind : kind.negateNullSafe();
            return columnOf(operands.get(0)) != null
                    ? test(Operator.valueOf(holds.name()), operands, evaluator)
                    : test(
                            Operator.valueOf(holds.reverse().name()),
                            List.of(operands.get(1), operands.get(0)),
                            evaluator);
        } else if (kind == SqlKind.IS_NULL || kind == SqlKind.IS_NOT_NULL) {
            return test(
                    (kind == SqlKind.IS_NULL) == wanted ? Operator.IS_NULL : Operator.IS_NOT_NULL, operands, evaluator);
        } else if (Expressions.is(condition, Comparisons.IN)) {
            return test(wanted ? Operator.IN : Operator.NOT_IN, operands, evaluator);
        } else if (Expressions.is(condition, Comparisons.LIKE) && operands.size() == 2) {
            return test(wanted ? Operator.LIKE : Operator.NOT_LIKE, operands, evaluator);
        }
        return ALWAYS;
    }

    private RemoteFilter test(Operator operator, List<RexNode> operands, Evaluator evaluator) {
        RemoteTable.Column column = columnOf(operands.get(0));
        List<Optional<Datum>> known =
                operands.stream().skip(1).map(evaluator::known).toList();
        if (column == null || !known.stream().allMatch(Optional::isPresent)) {
            return ALWAYS;
        }
        List<Datum> values = known.stream()
                .map(Optional::orElseThrow)
                .filter(value -> !value.equals(Datum.NULL))
                .toList();
        if (values.size() < known.size() && (values.isEmpty() || operator != Operator.IN)) {
            return NEVER;
        }
        return values.stream().allMatch(value -> isOfFamily(value, column.type()))
                ? new RemoteFilter.Test(column, operator, values)
                : ALWAYS;
    }

    private RemoteTable.@Nullable Column columnOf(RexNode expression) {
        if (Expressions.is(expression, Conversions.WIDEN)) {
            return columnOf(Expressions.operands(expression).get(0));
        }
        return expression instanceof RexInputRef column ? table.columns().get(column.getIndex()) : null;
    }

    private static boolean isOfFamily(Datum value, SqlType type) {
        return switch (type.kind()) {
            case NUMBER -> value instanceof Datum.Decimal;
            case BINARY_FLOAT, BINARY_DOUBLE -> value instanceof Datum.Real;
            case CHAR, VARCHAR2, CLOB -> value instanceof Datum.Text;
            case DATE, TIMESTAMP -> value instanceof Datum.Moment;
            case BOOLEAN -> value instanceof Datum.Bool;
            case RAW, BLOB, SDO_GEOMETRY, INTERVAL_YEAR_TO_MONTH, INTERVAL_DAY_TO_SECOND, TIMESTAMP_WITH_TIME_ZONE ->
                false;
        };
    }
}
