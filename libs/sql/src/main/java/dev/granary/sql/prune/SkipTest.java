package dev.granary.sql.prune;

import dev.granary.model.type.Datum;
import dev.granary.spatial.Geometries;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.spatial.AreaOfInterest;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** A condition, reduced to a test of whether any row with the given facts could meet it. */
interface SkipTest {
    SkipTest ALWAYS_READ = facts -> true;
    SkipTest NEVER_READ = facts -> false;

    /** Takes the facts by each column's position in its table. */
    boolean mayMatch(IntFunction<ColumnFacts> facts);

    /** Compiles a condition. The constants give the value of an expression, if it has one that is known. */
    static SkipTest of(RexNode condition, Function<RexNode, Optional<Datum>> constants) {
        return of(condition, true, constants);
    }

    /** Could the condition be true, or could it be false? Where it is NULL it is neither, which is why NOT can swap them. */
    private static SkipTest of(RexNode condition, boolean wanted, Function<RexNode, Optional<Datum>> constants) {
        Optional<Datum> constant = constants.apply(condition);
        if (constant.isPresent()) {
            return constant.get().equals(new Datum.Bool(wanted)) ? ALWAYS_READ : NEVER_READ;
        }
        SqlKind kind = condition.getKind();
        List<RexNode> operands = Expressions.operands(condition);
        if (kind == SqlKind.NOT) {
            return of(operands.get(0), !wanted, constants);
        } else if (kind == SqlKind.AND || kind == SqlKind.OR) {
            List<SkipTest> parts = operands.stream()
                    .map(operand -> of(operand, wanted, constants))
                    .toList();
            return (kind == SqlKind.AND) == wanted
                    ? facts -> parts.stream().allMatch(part -> part.mayMatch(facts))
                    : facts -> parts.stream().anyMatch(part -> part.mayMatch(facts));
        } else if (kind.belongsTo(SqlKind.BINARY_COMPARISON) && kind != SqlKind.IS_NOT_DISTINCT_FROM) {
            SqlKind holds = wanted ? kind : kind.negateNullSafe();
            return columnOf(operands.get(0)) >= 0
                    ? comparison(holds, columnOf(operands.get(0)), constants.apply(operands.get(1)))
                    : comparison(holds.reverse(), columnOf(operands.get(1)), constants.apply(operands.get(0)));
        }
        Optional<AreaOfInterest> area = wanted ? AreaOfInterest.of(condition, constants) : Optional.empty();
        if (area.isPresent()) {
            int geometry = columnOf(area.get().subject());
            return geometry < 0 ? ALWAYS_READ : meets(geometry, area.get());
        }
        int column = operands.isEmpty() ? -1 : columnOf(operands.get(0));
        if (column < 0) {
            return ALWAYS_READ;
        } else if (kind == SqlKind.IS_NULL) {
            return facts -> wanted
                    ? facts.apply(column).mayBeNull()
                    : facts.apply(column).mayHaveValues();
        }
        List<Optional<Datum>> values = operands.stream().skip(1).map(constants).toList();
        if (!wanted || !values.stream().allMatch(Optional::isPresent)) {
            return ALWAYS_READ;
        } else if (Expressions.is(condition, Comparisons.IN)) {
            return equalsAny(column, values.stream().map(Optional::orElseThrow).toList());
        } else if (Expressions.is(condition, Comparisons.LIKE)
                && values.size() == 1
                && values.get(0).orElseThrow() instanceof Datum.Text pattern) {
            return startsWith(column, pattern.value().split("[%_]", 2)[0]);
        }
        return ALWAYS_READ;
    }

    private static SkipTest comparison(SqlKind kind, int column, Optional<Datum> constant) {
        if (column < 0 || constant.isEmpty()) {
            return ALWAYS_READ;
        } else if (constant.get().equals(Datum.NULL)) {
            return NEVER_READ;
        }
        Datum value = constant.get();
        SkipTest equal = equalsAny(column, List.of(value));
        SkipTest below = facts -> facts.apply(column).mayBeBelow(value);
        SkipTest above = facts -> facts.apply(column).mayBeAbove(value);
        return switch (kind) {
            case EQUALS -> equal;
            case LESS_THAN -> below;
            case GREATER_THAN -> above;
            case LESS_THAN_OR_EQUAL -> below.or(equal);
            case GREATER_THAN_OR_EQUAL -> above.or(equal);
            case NOT_EQUALS -> below.or(above);
            default -> ALWAYS_READ;
        };
    }

    /** Geometries in the other system are read wherever they lie, since comparing them is an error. */
    private static SkipTest meets(int column, AreaOfInterest area) {
        SqlKind ofOthers = area.geodetic() ? SqlKind.LESS_THAN : SqlKind.GREATER_THAN;
        return comparison(ofOthers, column, Optional.of(Datum.of(Geometries.GEODETIC_PREFIX)))
                .or(facts -> facts.apply(column).mayMeet(area.box()));
    }

    private static SkipTest equalsAny(int column, List<Datum> values) {
        NavigableSet<Datum> sorted = new TreeSet<>(Datum::compare);
        values.stream().filter(value -> !value.equals(Datum.NULL)).forEach(sorted::add);
        return sorted.isEmpty() ? NEVER_READ : facts -> facts.apply(column).mayEqualAny(sorted);
    }

    /** Text with a prefix lies between it and the prefix with its last character raised by one. */
    private static SkipTest startsWith(int column, String prefix) {
        if (prefix.isEmpty()) {
            return ALWAYS_READ;
        }
        SkipTest from = comparison(SqlKind.GREATER_THAN_OR_EQUAL, column, Optional.of(Datum.of(prefix)));
        int last = prefix.length() - 1;
        if (prefix.charAt(last) >= Character.MIN_SURROGATE - 1) {
            return from;
        }
        Datum end = Datum.of(prefix.substring(0, last) + (char) (prefix.charAt(last) + 1));
        return facts -> from.mayMatch(facts) && facts.apply(column).mayBeBelow(end);
    }

    /** The position of the column that the expression is, or -1. */
    static int columnOf(RexNode expression) {
        if (Expressions.is(expression, Conversions.WIDEN)) {
            return columnOf(Expressions.operands(expression).get(0));
        }
        return expression instanceof RexInputRef column ? column.getIndex() : -1;
    }

    private SkipTest or(SkipTest other) {
        return facts -> mayMatch(facts) || other.mayMatch(facts);
    }
}
