package dev.granary.sql.split;

import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.AggregateFunctions;
import dev.granary.sql.function.Percentiles;
import dev.granary.sql.session.SessionSettings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Finds percentiles of columns with few values from how often each value occurs. Cells and their threads count their own
 * rows, where otherwise every value would be gathered into one list.
 */
public final class CountedPercentiles {
    private static final double MIN_ROWS = 100_000;
    private static final double MIN_ROWS_PER_VALUE = 20;

    private CountedPercentiles() {}

    public static RelNode apply(RelNode plan, RowEstimates estimates, SessionSettings settings) {
        return Relations.replace(
                plan,
                node -> node instanceof Aggregate aggregate
                                && aggregate.getGroupSets().size() == 1
                                && aggregate.getAggCallList().stream().anyMatch(CountedPercentiles::isPercentile)
                                && aggregate.getInput() instanceof Project rows
                                && aggregate.getAggCallList().stream().allMatch(call -> suits(call, rows))
                                && estimates.rows(rows) >= settings.threshold(MIN_ROWS)
                                && !Relations.isCorrelated(aggregate)
                        ? counted(aggregate, rows, estimates)
                        : Optional.empty());
    }

    private static boolean isPercentile(AggregateCall call) {
        return Percentiles.pickOf(Relations.functionOf(call)).isPresent();
    }

    private static boolean suits(AggregateCall call, Project rows) {
        return !call.isDistinct()
                && (isPercentile(call)
                        ? Expressions.isFixed(fractionOf(call, rows))
                        : AggregateFunctions.mergeOf(Relations.functionOf(call)).isPresent());
    }

    private static RexNode fractionOf(AggregateCall call, Project rows) {
        return rows.getProjects().get(call.getArgList().get(1));
    }

    private static Optional<RelNode> counted(Aggregate aggregate, Project rows, RowEstimates estimates) {
        List<AggregateCall> calls = aggregate.getAggCallList();
        int keys = aggregate.getGroupCount();
        Set<Integer> distinct = new LinkedHashSet<>(aggregate.getGroupSet().toList());
        calls.stream()
                .filter(CountedPercentiles::isPercentile)
                .forEach(call -> distinct.add(call.getArgList().get(0)));
        List<Integer> grouped = List.copyOf(distinct);
        // Equal times in different zones are one value to a window, but not to a grouping.
        if (grouped.stream().anyMatch(column -> Types.of(rows).get(column).isZoned())
                || MIN_ROWS_PER_VALUE * estimates.groups(rows, ImmutableBitSet.of(grouped)) > estimates.rows(rows)) {
            return Optional.empty();
        }

        List<AggregateCall> partial = calls.stream()
                .map(call -> isPercentile(call)
                        ? Relations.aggregateCall(
                                AggregateFunctions.COUNT,
                                false,
                                call.getArgList().subList(0, 1),
                                SqlType.NUMBER)
                        : call)
                .toList();
        RelNode groups = PartialAggregates.groupedBy(rows, grouped, partial);
        List<RexNode> partition = Expressions.columns(groups, keys);
        List<RexNode> columns = new ArrayList<>(partition);
        List<AggregateCall> merging = new ArrayList<>();
        for (AggregateCall call : calls) {
            RexNode part = Expressions.column(groups, grouped.size() + merging.size());
            Percentiles.Pick pick =
                    Percentiles.pickOf(Relations.functionOf(call)).orElse(null);
            if (pick == null) {
                merging.add(PartialAggregates.merging(call, columns.size()));
                columns.add(part);
            } else {
                RexNode value = Expressions.column(
                        groups, grouped.indexOf(call.getArgList().get(0)));
                merging.add(Relations.aggregateCall(pick.first(), false, List.of(columns.size()), Types.of(call.type)));
                columns.add(pick.fromThereOn(partition, value, part, fractionOf(call, rows)));
            }
        }
        return Optional.of(Relations.aggregate(Relations.project(groups, columns), keys, null, merging));
    }
}
