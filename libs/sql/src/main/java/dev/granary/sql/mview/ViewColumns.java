package dev.granary.sql.mview;

import static dev.granary.sql.optimize.FlatQuery.concat;

import dev.granary.model.catalog.Dimension;
import dev.granary.model.type.Datum;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.Arithmetic;
import dev.granary.sql.optimize.FlatQuery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Writes a query's expressions over a view's columns. After those come the columns of the query's other tables, and of
 * any that are joined back for what the view lacks.
 */
final class ViewColumns {
    private final Overlap overlap;
    private final RewriteContext context;
    private final boolean sameGroups;
    /** By the canonical form of each of the view's outputs. */
    private final Map<RexNode, RexNode> stored = new LinkedHashMap<>();

    private final List<RelNode> joined = new ArrayList<>();
    private final List<RexNode> conditions = new ArrayList<>();
    /** By the query's column, where it is among those that are joined. */
    private final Map<Integer, RexNode> elsewhere = new HashMap<>();

    private int width;

    /** @param sameGroups whether each of the view's groups is one of the query's, so that its aggregates need no merging */
    ViewColumns(Overlap overlap, RewriteContext context, boolean sameGroups) {
        this.overlap = overlap;
        this.context = context;
        this.sameGroups = sameGroups;
        for (RexNode output : overlap.moved(overlap.view.outputs())) {
            stored.putIfAbsent(overlap.inView.canonical(output), Expressions.column(width++, Types.of(output)));
        }
        FlatQuery query = overlap.query;
        for (int atom = 0; atom < query.atoms().size(); atom++) {
            if (!overlap.covers(atom)) {
                joinWhole(atom);
            }
        }
        overlap.otherConditions().forEach(condition -> conditions.add(express(condition)));
    }

    /** The view's column with just this value. */
    Optional<RexNode> stored(RexNode value) {
        return Optional.ofNullable(stored.get(overlap.inView.canonical(value)))
                .map(column -> StoredView.typed(column, Types.of(value)));
    }

    RexNode express(RexNode value) {
        return express(value, false);
    }

    /** What {@link #express} has written its expressions over, given the view's rows. */
    RelNode rows(RelNode view) {
        return new FlatQuery(concat(List.of(view), joined), conditions, List.of()).rows();
    }

    private RexNode express(RexNode value, boolean isOperand) {
        if (Expressions.isFixed(value)) {
            return value;
        }
        // A function may use more of a quotient than the decimals that were stored, or tell -0 from the 0 that was.
        boolean usable = (sameGroups || !GroupedQuery.aggregates(value))
                && !(isOperand
                        && (Arithmetic.isQuotient(value)
                                || (Types.of(value).isFloating() && !(value instanceof RexInputRef))));
        Optional<RexNode> found = usable ? stored(value).or(() -> byCalendar(value)) : Optional.empty();
        if (found.isPresent()) {
            return found.get();
        } else if (value instanceof RexInputRef column) {
            return columnElsewhere(column.getIndex());
        } else if (Expressions.meaning(value) instanceof Meaning.Aggregated call) {
            throw lacks(call, value);
        }
        boolean computes = Expressions.meaning(value) instanceof Meaning.Scalar;
        return Expressions.mapOperands(value, operand -> express(operand, computes));
    }

    Mismatch lacks(Meaning.Aggregated call, RexNode value) {
        return new Mismatch(
                Mismatch.Stage.COLUMNS,
                () -> "the query's %s(%s%s) cannot be computed from it"
                        .formatted(
                                call.function(),
                                call.distinct() ? "DISTINCT " : "",
                                Expressions.operands(value).isEmpty() ? "*" : overlap.describe(value)));
    }

    /** A function of a date, or its test against the start of a period, from the stored start of a period. */
    private Optional<RexNode> byCalendar(RexNode value) {
        List<RexNode> operands = Expressions.operands(value);
        if (operands.isEmpty() || !Types.of(operands.get(0)).isDatetime()) {
            return Optional.empty();
        }
        RexNode date = overlap.inView.canonical(operands.get(0));
        for (Map.Entry<RexNode, RexNode> column : stored.entrySet()) {
            Period period = Period.startedBy(column.getKey()).orElse(null);
            if (period != null
                    && Expressions.operands(column.getKey()).get(0).equals(date)
                    && !GroupedQuery.aggregates(date)
                    && (period.fixes(value) || testsAgainstStart(value, period))) {
                return Optional.of(Expressions.mapOperands(
                        value,
                        operand -> operand.equals(operands.get(0))
                                ? StoredView.typed(column.getValue(), Types.of(operand))
                                : operand));
            }
        }
        return Optional.empty();
    }

    private boolean testsAgainstStart(RexNode condition, Period period) {
        return (condition.isA(SqlKind.GREATER_THAN_OR_EQUAL) || condition.isA(SqlKind.LESS_THAN))
                && context.evaluator()
                                .known(Expressions.operands(condition).get(1))
                                .orElse(Datum.NULL)
                        instanceof Datum.Moment bound
                && period.start(bound.value()).equals(bound.value());
    }

    private RexNode columnElsewhere(int column) {
        if (!elsewhere.containsKey(column) && !joinBack(column)) {
            throw new Mismatch(
                    Mismatch.Stage.COLUMNS,
                    () -> "it has neither %s nor a key that determines it"
                            .formatted(overlap.describe(overlap.query.column(column))));
        }
        return Objects.requireNonNull(elsewhere.get(column));
    }

    /** Joins a column's table again, by a unique key or else by a level of a dimension. */
    private boolean joinBack(int column) {
        FlatQuery query = overlap.query;
        int atom = query.atomOf(column);
        if (!(query.atoms().get(atom) instanceof Scan table)) {
            return false;
        }
        int offset = query.offsetOf(atom);
        for (List<Integer> key : context.keys().keysOf(table).toList()) {
            List<RexNode> columns =
                    key.stream().map(index -> query.column(offset + index)).toList();
            if (columns.stream()
                    .allMatch(part ->
                            overlap.inView.isNeverNull(part) && stored(part).isPresent())) {
                joinWhole(atom);
                key.forEach(index -> conditions.add(Expressions.test(
                        SqlStdOperatorTable.EQUALS,
                        stored(query.column(offset + index)).orElseThrow(),
                        columnElsewhere(offset + index))));
                return true;
            }
        }
        int wanted = table.table().columns().get(column - offset).id();
        for (Dimension.Dependency dependency :
                context.dependenciesOf(table.table()).toList()) {
            List<Integer> level = dependency.determinantIds().stream()
                    .map(table.table()::indexOf)
                    .toList();
            if (dependency.dependentIds().contains(wanted)
                    && level.stream()
                            .allMatch(index ->
                                    stored(query.column(offset + index)).isPresent())) {
                List<RexNode> values = concat(level, List.of(column - offset)).stream()
                        .map(index -> Expressions.column(table, index))
                        .toList();
                List<RexNode> members = join(GroupedQuery.aggregate(table, values, null, List.of()));
                IntStream.range(0, level.size())
                        .forEach(i -> conditions.add(Expressions.test(
                                SqlStdOperatorTable.IS_NOT_DISTINCT_FROM,
                                stored(query.column(offset + level.get(i))).orElseThrow(),
                                members.get(i))));
                elsewhere.put(column, members.get(level.size()));
                return true;
            }
        }
        return false;
    }

    private void joinWhole(int atom) {
        List<RexNode> columns = join(overlap.query.atoms().get(atom));
        IntStream.range(0, columns.size())
                .forEach(i -> elsewhere.put(overlap.query.offsetOf(atom) + i, columns.get(i)));
    }

    private List<RexNode> join(RelNode rows) {
        joined.add(rows);
        List<RexNode> columns = RexUtil.shift(Expressions.columns(rows, Relations.width(rows)), width);
        width += columns.size();
        return columns;
    }
}
