package dev.granary.sql.split;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexInputRef;

/** Finds the scans whose rows can be left out for their value in a column, when the rows made of them are unwanted. */
final class KeyTargets {
    /** Changes a relation, given where the column stands in it. */
    interface Change {
        RelNode apply(RelNode target, int column);
    }

    private KeyTargets() {}

    /** @param isTarget where to stop, besides at scans */
    static RelNode change(RelNode relation, int column, Predicate<RelNode> isTarget, Change change) {
        if (relation instanceof Scan || isTarget.test(relation)) {
            return change.apply(relation, column);
        }
        List<RelNode> inputs = new ArrayList<>(relation.getInputs());
        for (int i = 0; i < inputs.size(); i++) {
            int below = columnBelow(relation, column, i);
            if (below >= 0) {
                inputs.set(i, change(inputs.get(i), below, isTarget, change));
            }
        }
        return Relations.withInputs(relation, inputs);
    }

    /** Negative unless the input's rows with a value there make only, and all of, the relation's rows with that value. */
    private static int columnBelow(RelNode relation, int column, int input) {
        if (relation instanceof Project project) {
            boolean windowed = project.getProjects().stream()
                    .anyMatch(value -> Expressions.contains(value, Meaning.Windowed.class));
            return !windowed && project.getProjects().get(column) instanceof RexInputRef from ? from.getIndex() : -1;
        } else if (relation instanceof Join join) {
            int leftWidth = Relations.width(join.getLeft());
            JoinRelType type = join.getJoinType();
            if (input == 0) {
                return column < leftWidth && !type.generatesNullsOnLeft() ? column : -1;
            }
            return type.generatesNullsOnRight() ? -1 : column - leftWidth;
        } else if (relation instanceof Aggregate aggregate) {
            return aggregate.getGroupSets().stream().allMatch(set -> set.get(column)) ? column : -1;
        }
        return relation instanceof Filter
                        || (relation instanceof Fence fence && fence.admits(column))
                        || relation instanceof Union
                ? column
                : -1;
    }
}
