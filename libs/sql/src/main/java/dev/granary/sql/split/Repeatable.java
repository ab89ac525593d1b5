package dev.granary.sql.split;

import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Series;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.AggregateFunctions;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;

/** Tells the relations that yield the same rows however often and wherever they run. */
final class Repeatable {
    private Repeatable() {}

    static boolean is(RelNode relation) {
        List<RelNode> nodes = new ArrayList<>();
        Relations.walk(relation, nodes::add);
        return nodes.stream()
                .allMatch(node -> isRepeatableNode(node)
                        && Relations.expressions(node).stream().allMatch(Repeatable::isRepeatable));
    }

    private static boolean isRepeatableNode(RelNode node) {
        if (node instanceof Sort sort) {
            return sort.fetch == null && sort.offset == null;
        } else if (node instanceof Aggregate aggregate) {
            // A sum of floating-point numbers depends on their order.
            return aggregate.getAggCallList().stream()
                    .allMatch(call -> AggregateFunctions.mergeOf(Relations.functionOf(call))
                                    .isPresent()
                            && !isFloat(Types.of(call.type)));
        }
        return node instanceof Scan
                || node instanceof Project
                || node instanceof Filter
                || node instanceof Join
                || node instanceof LateralJoin
                || node instanceof Shared
                || node instanceof Fence
                || node instanceof Series
                || node instanceof SetOp
                || node instanceof Rows;
    }

    private static boolean isFloat(SqlType type) {
        return type.kind() == SqlType.Kind.BINARY_FLOAT || type.kind() == SqlType.Kind.BINARY_DOUBLE;
    }

    private static boolean isRepeatable(RexNode expression) {
        Meaning meaning = Expressions.meaning(expression);
        boolean own = meaning == null
                || meaning instanceof Meaning.Scalar
                || meaning instanceof Meaning.Outer
                || meaning instanceof Meaning.SubQuery
                || Expressions.isFixed(expression);
        return own && Expressions.operands(expression).stream().allMatch(Repeatable::isRepeatable);
    }
}
