package dev.granary.sql.split;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Series;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** How long a query would take on one core, from the rows that each of its steps handles. It may be ten times out. */
public final class TimeEstimate {

    private static final double SCAN_NANOS = 10;
    private static final double HASH_NANOS = 20;
    private static final double SORT_NANOS = 100;
    private static final double PAIR_NANOS = 2;

    private TimeEstimate() {}

    public static Duration of(RelNode query, RowEstimates estimates) {
        List<RelNode> steps = new ArrayList<>();
        Relations.walk(query, steps::add);
        Set<RelNode> insideJoins = Collections.newSetFromMap(new IdentityHashMap<>());
        steps.stream()
                .filter(step -> JoinTree.of(step) != null)
                .flatMap(join -> join.getInputs().stream())
                .filter(input -> JoinTree.of(input) != null)
                .forEach(insideJoins::add);
        return Duration.ofNanos((long) steps.stream()
                .filter(step -> !insideJoins.contains(step))
                .mapToDouble(step -> nanos(step, estimates))
                .sum());
    }

    private static double nanos(RelNode step, RowEstimates estimates) {
        JoinTree joins = JoinTree.of(step);
        if (joins != null) {
            return nanos(joins.inputs(), joins.conditions(), estimates);
        } else if (step instanceof Join outer) {
            return nanos(outer.getInputs(), RelOptUtil.conjunctions(outer.getCondition()), estimates);
        } else if (step instanceof Scan) {
            return SCAN_NANOS * estimates.rowsScanned(step);
        } else if (step instanceof Series) {
            return SCAN_NANOS * estimates.rows(step);
        } else if (step instanceof Aggregate || step instanceof Sort) {
            return (step instanceof Sort sort && sort.fetch == null ? SORT_NANOS : HASH_NANOS)
                    * estimates.rows(step.getInput(0));
        }
        return 0;
    }

    /** Inputs that equalities tie together are hashed. What is left compares every pair of rows. */
    private static double nanos(List<RelNode> inputs, List<RexNode> conditions, RowEstimates estimates) {
        Map<ImmutableBitSet, Double> tied = new HashMap<>();
        int offset = 0;
        for (RelNode input : inputs) {
            tied.merge(
                    ImmutableBitSet.range(offset, offset + Relations.width(input)),
                    estimates.rows(input),
                    (a, b) -> a * b);
            offset += Relations.width(input);
        }
        for (RexNode condition : conditions) {
            if (condition.isA(SqlKind.EQUALS) || condition.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
                List<ImmutableBitSet> touched = tied.keySet().stream()
                        .filter(Expressions.columnsUsed(List.of(condition))::intersects)
                        .toList();
                touched.stream()
                        .map(tied::remove)
                        .max(Double::compare)
                        .ifPresent(rows -> tied.put(ImmutableBitSet.union(touched), rows));
            }
        }
        return HASH_NANOS * inputs.stream().mapToDouble(estimates::rows).sum()
                + PAIR_NANOS * tied.values().stream().reduce(1.0, (a, b) -> a * b);
    }
}
