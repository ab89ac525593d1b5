package dev.granary.sql.split;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.AggregateFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** Aggregates one side of a join before the join, so that its groups are joined, or gathered, rather than its rows. */
public final class EarlyAggregates {
    private static final double MIN_ROWS_PER_GROUP = 6;

    private EarlyAggregates() {}

    /** Does so wherever a whole table is joined on columns that are grouped by anyway, since that makes no more groups. */
    public static RelNode byJoinKeys(RelNode plan, RowEstimates estimates) {
        return Relations.replace(
                plan,
                node -> node instanceof Aggregate aggregate && groupsByJoinKeys(aggregate)
                        ? belowJoin(aggregate, estimates)
                        : Optional.empty());
    }

    private static boolean groupsByJoinKeys(Aggregate aggregate) {
        if (!(aggregate.getInput() instanceof Project project) || !(project.getInput() instanceof Join join)) {
            return false;
        }
        ImmutableBitSet keys = Expressions.columnsUsed(project.getProjects().subList(0, aggregate.getGroupCount()));
        return !keys.isEmpty()
                && join.getInput(keys.nth(0) < Relations.width(join.getLeft()) ? 0 : 1) instanceof Scan table
                && table.conditions().isEmpty()
                && RelOptUtil.conjunctions(join.getCondition()).stream()
                        .allMatch(condition -> Expressions.equatesColumns(condition)
                                && keys.intersects(Expressions.columnsUsed(List.of(condition))));
    }

    /**
     * The same aggregate in two steps, if it groups by columns of one side of a join and aggregates only the other's.
     * A row that is padded with NULLs adds nothing to such an aggregate, before or after.
     */
    static Optional<RelNode> belowJoin(Aggregate aggregate, RowEstimates estimates) {
        if (!(aggregate.getInput() instanceof Project project)
                || !project.getProjects().stream().allMatch(RexInputRef.class::isInstance)
                || !(project.getInput() instanceof Join join)
                || !Relations.subQueries(join).isEmpty()
                || aggregate.getAggCallList().isEmpty()
                || !aggregate.getAggCallList().stream().allMatch(EarlyAggregates::mergesOneColumn)) {
            return Optional.empty();
        }
        int leftWidth = Relations.width(join.getLeft());
        List<RexNode> keys = project.getProjects().subList(0, aggregate.getGroupCount());
        List<RexNode> arguments = aggregate.getAggCallList().stream()
                .map(call -> project.getProjects().get(call.getArgList().get(0)))
                .toList();
        boolean onLeft = Expressions.columnsUsed(arguments).nth(0) < leftWidth;
        RelNode side = onLeft ? join.getLeft() : join.getRight();
        int offset = onLeft ? 0 : leftWidth;
        ImmutableBitSet ownColumns = ImmutableBitSet.range(offset, offset + Relations.width(side));
        ImmutableBitSet joinedOn =
                Expressions.columnsUsed(List.of(join.getCondition())).intersect(ownColumns);
        if (!ownColumns.contains(Expressions.columnsUsed(arguments))
                || ownColumns.intersects(Expressions.columnsUsed(keys))
                || joinedOn.isEmpty()
                || JoinTree.of(side) != null
                || MIN_ROWS_PER_GROUP * estimates.groups(side, joinedOn.shift(-offset)) > estimates.rows(side)) {
            return Optional.empty();
        }
        List<RexNode> read = new ArrayList<>();
        joinedOn.forEach(column -> read.add(Expressions.column(side, column - offset)));
        read.addAll(RexUtil.shift(arguments, -offset));
        int width = read.size();
        int grouped = joinedOn.cardinality();
        List<AggregateCall> calls = aggregate.getAggCallList();
        RelNode groups = Relations.aggregate(
                Relations.project(side, read),
                grouped,
                null,
                IntStream.range(0, calls.size())
                        .mapToObj(i -> calls.get(i).withArgList(List.of(grouped + i)))
                        .toList());
        IntFunction<RexNode> moved = column -> Expressions.column(
                ownColumns.get(column)
                        ? offset + joinedOn.indexOf(column)
                        : (onLeft ? column - leftWidth + width : column),
                Types.of(join).get(column));
        RelNode joined = Relations.join(
                onLeft ? groups : join.getLeft(),
                onLeft ? join.getRight() : groups,
                join.getJoinType(),
                List.of(Expressions.substitute(join.getCondition(), moved)));
        List<RexNode> columns = new ArrayList<>(
                keys.stream().map(key -> Expressions.substitute(key, moved)).toList());
        IntStream.range(grouped, width).forEach(column -> columns.add(Expressions.column(joined, offset + column)));
        return Optional.of(Relations.aggregate(
                Relations.project(joined, columns),
                keys.size(),
                aggregate.getGroupSets(),
                IntStream.range(0, calls.size())
                        .mapToObj(i -> PartialAggregates.merging(calls.get(i), keys.size() + i))
                        .toList()));
    }

    private static boolean mergesOneColumn(AggregateCall call) {
        return !call.isDistinct()
                && call.getArgList().size() == 1
                && AggregateFunctions.mergeOf(Relations.functionOf(call)).isPresent();
    }
}
