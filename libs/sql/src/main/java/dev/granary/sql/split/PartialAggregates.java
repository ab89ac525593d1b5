package dev.granary.sql.split;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.function.AggregateFunctions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;

/** Places an Aggregate: whole in the cells if each group lies on one, else as partial aggregates and their merge. */
public final class PartialAggregates {
    private PartialAggregates() {}

    static Placed place(Aggregate aggregate, Placed input) {
        Map<Integer, Spread> keys = new HashMap<>(input.keys());
        keys.keySet().removeIf(column -> !aggregate.getGroupSets().stream().allMatch(set -> set.get(column)));
        if (input.cells().size() <= 1 || !keys.isEmpty()) {
            return input.under(aggregate).withKeys(keys);
        }
        return merges(aggregate)
                ? Placed.anywhere(inTwoSteps(aggregate, input.relation(), parts -> new Gather(parts, input.cells())))
                : input.gatheredUnder(aggregate);
    }

    /** The same aggregate over the groups of all its keys, if it has so many grouping sets that this saves work. */
    public static Aggregate fromFinestGroups(Aggregate aggregate) {
        return aggregate.getGroupSets().size() > 2 && merges(aggregate) && !(aggregate.getInput() instanceof Gather)
                ? (Aggregate) inTwoSteps(aggregate, aggregate.getInput(), parts -> parts)
                : aggregate;
    }

    private static boolean merges(Aggregate aggregate) {
        return aggregate.getAggCallList().stream()
                .allMatch(call -> isFinalOnly(call) || mergeOf(call).isPresent());
    }

    /** The first step groups by all the keys and by the arguments of DISTINCT; the second rolls those groups up. */
    private static RelNode inTwoSteps(Aggregate aggregate, RelNode rows, UnaryOperator<RelNode> between) {
        Set<Integer> grouped = new LinkedHashSet<>(aggregate.getGroupSet().toList());
        aggregate.getAggCallList().stream()
                .filter(AggregateCall::isDistinct)
                .forEach(call -> grouped.addAll(call.getArgList()));
        List<Integer> keys = List.copyOf(grouped);
        List<AggregateCall> partial = new ArrayList<>();
        List<AggregateCall> merging = new ArrayList<>();
        for (AggregateCall call : aggregate.getAggCallList()) {
            if (isFinalOnly(call)) {
                merging.add(call.withArgList(
                        call.getArgList().stream().map(keys::indexOf).toList()));
            } else {
                merging.add(merging(call, keys.size() + partial.size()));
                partial.add(call);
            }
        }
        RelNode parts = between.apply(groupedBy(rows, keys, partial));
        return Relations.aggregate(parts, aggregate.getGroupCount(), aggregate.getGroupSets(), merging);
    }

    /** Groups by any of the rows' columns, where an Aggregate takes only the first ones. */
    static RelNode groupedBy(RelNode rows, List<Integer> keys, List<AggregateCall> calls) {
        List<RexNode> columns = Stream.concat(
                        keys.stream().map(column -> Expressions.column(rows, column)),
                        Expressions.columns(rows, Relations.width(rows)).stream())
                .toList();
        List<AggregateCall> moved = calls.stream()
                .map(call -> call.withArgList(call.getArgList().stream()
                        .map(column -> keys.size() + column)
                        .toList()))
                .toList();
        return Relations.aggregate(Relations.project(rows, columns), keys.size(), null, moved);
    }

    /** The call that combines an aggregate's results over parts of a group, which stand in a column. */
    static AggregateCall merging(AggregateCall call, int column) {
        return Relations.aggregateCall(mergeOf(call).orElseThrow(), false, List.of(column), Types.of(call.type));
    }

    /** Its arguments are among the keys that the cells group by. */
    private static boolean isFinalOnly(AggregateCall call) {
        return call.isDistinct() || Relations.functionOf(call).equals(AggregateFunctions.GROUPING);
    }

    private static Optional<Primitive> mergeOf(AggregateCall call) {
        return AggregateFunctions.mergeOf(Relations.functionOf(call));
    }
}
