package dev.granary.sql.algebra;

import com.google.common.collect.Streams;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;

/**
 * An {@code EXISTS} whose rows depend on the outer row only by comparisons of columns, one of them an equality.
 *
 * @param conditions those of the rows that need no outer row
 * @param ties the comparisons
 * @param outerColumns by outer id, the column of the rows that are tested
 */
public record Existence(
        RelNode rows, List<RexNode> conditions, List<RexNode> ties, Map<Integer, RexNode> outerColumns) {
    public static Optional<Existence> of(RexNode test) {
        if (!(Expressions.meaning(test) instanceof Meaning.SubQuery sub)
                || !sub.use().equals(Meaning.Use.EXISTS)) {
            return Optional.empty();
        }
        RelNode query = sub.query();
        while (query instanceof Project project) {
            query = project.getInput();
        }
        if (!(query instanceof Filter filter)) {
            return Optional.empty();
        }
        Map<Integer, RexNode> outer = new HashMap<>();
        Streams.forEachPair(sub.outerIds().stream(), Expressions.operands(test).stream(), outer::put);
        List<RexNode> all = RelOptUtil.conjunctions(filter.getCondition());
        List<RexNode> ties =
                all.stream().filter(condition -> isTie(condition, outer)).toList();
        Existence found = new Existence(
                filter.getInput(),
                all.stream().filter(condition -> !ties.contains(condition)).toList(),
                ties,
                outer);
        return ties.stream().anyMatch(tie -> tie.isA(SqlKind.EQUALS)) && !Relations.isCorrelated(found.candidates())
                ? Optional.of(found)
                : Optional.empty();
    }

    /** The rows that would match some outer row. */
    public RelNode candidates() {
        return Relations.filter(rows, conditions);
    }

    /** The ties, as conditions of a join that has the outer rows on its left. */
    public List<RexNode> joinConditions(int outerWidth) {
        return ties.stream()
                .map(tie -> Expressions.mapOperands(
                        tie,
                        side -> Expressions.meaning(side) instanceof Meaning.Outer outer
                                ? Objects.requireNonNull(outerColumns.get(outer.id()))
                                : RexUtil.shift(side, outerWidth)))
                .toList();
    }

    private static boolean isTie(RexNode condition, Map<Integer, RexNode> outerColumns) {
        List<RexNode> sides = Expressions.operands(condition);
        return condition.isA(SqlKind.BINARY_COMPARISON)
                && sides.stream().anyMatch(RexInputRef.class::isInstance)
                && sides.stream()
                        .anyMatch(side -> Expressions.meaning(side) instanceof Meaning.Outer outer
                                && outerColumns.get(outer.id()) instanceof RexInputRef);
    }
}
