package dev.granary.sql.split;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Shared;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** Finds cheaper relations that hold every value of a column, and so can say early which rows a join will want. */
final class KeySources {
    /** Past this many nodes, a source costs more to repeat in a fragment than it is likely to save. */
    private static final int MAX_NODES = 40;

    /** A column of a relation that can run by itself, and always yields the same rows. */
    record Source(RelNode relation, int column) {
        RelNode keys() {
            return Relations.project(relation, List.of(Expressions.column(relation, column)));
        }
    }

    private KeySources() {}

    /** @param isCheap which relations to offer, besides scans */
    static List<Source> of(RelNode relation, int column, Predicate<RelNode> isCheap) {
        List<Source> sources = new ArrayList<>();
        collect(relation, column, isCheap, sources);
        return sources;
    }

    /** The sub-query in {@code column IN (sub-query)}, if that is what the condition is and it can run by itself. */
    static Optional<RelNode> membership(RexNode condition, IntPredicate isColumn) {
        List<RexNode> operands = Expressions.operands(condition);
        return Expressions.meaning(condition) instanceof Meaning.SubQuery sub
                        && sub.use().comparison() == SqlKind.EQUALS
                        && operands.size() == 1
                        && operands.get(0) instanceof RexInputRef column
                        && isColumn.test(column.getIndex())
                        && !Relations.isCorrelated(sub.query())
                ? Optional.of(sub.query())
                : Optional.empty();
    }

    private static void collect(RelNode relation, int column, Predicate<RelNode> isCheap, List<Source> sources) {
        if (relation instanceof Scan || (isCheap.test(relation) && isSmallAndRepeatable(relation))) {
            sources.add(new Source(relation, column));
        }
        JoinTree joins = JoinTree.of(relation);
        if (joins != null) {
            List<RelNode> inputs = joins.inputs();
            for (JoinTree.Column equal : joins.equalTo(column)) {
                collect(inputs.get(equal.input()), equal.index(), isCheap, sources);
            }
        } else if (relation instanceof Join join) {
            int leftWidth = Relations.width(join.getLeft());
            collect(
                    column < leftWidth ? join.getLeft() : join.getRight(),
                    column < leftWidth ? column : column - leftWidth,
                    isCheap,
                    sources);
        } else if (relation instanceof Project project) {
            if (project.getProjects().get(column) instanceof RexInputRef from) {
                collect(project.getInput(), from.getIndex(), isCheap, sources);
            }
        } else if (relation instanceof Filter filter) {
            collect(filter.getInput(), column, isCheap, sources);
            for (RexNode condition : RelOptUtil.conjunctions(filter.getCondition())) {
                membership(condition, tested -> tested == column)
                        .ifPresent(query -> collect(query, 0, isCheap, sources));
            }
        } else if (relation instanceof Aggregate aggregate
                ? column < aggregate.getGroupCount()
                : (relation instanceof Sort || relation instanceof Shared || relation instanceof Fence)) {
            collect(relation.getInput(0), column, isCheap, sources);
        }
    }

    private static boolean isSmallAndRepeatable(RelNode relation) {
        List<RelNode> nodes = new ArrayList<>();
        Relations.walk(relation, nodes::add);
        return nodes.size() <= MAX_NODES && Repeatable.is(relation) && !Relations.isCorrelated(relation);
    }
}
