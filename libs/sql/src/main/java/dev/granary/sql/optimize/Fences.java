package dev.granary.sql.optimize;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Recursion;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Series;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.function.Conversions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Takes away each {@link Fence} that nothing could be moved across, so that most queries lose no optimisation to one. */
public final class Fences {
    private static final Set<Primitive> INFALLIBLE = Set.of(Comparisons.IN, Comparisons.IS_NAN, Conversions.WIDEN);

    /**
     * What stands above a relation.
     *
     * @param tested its columns that conditions use
     * @param exposed whether one of those conditions could fail
     * @param joined whether it is joined with something that could fail, which the engine might do first, or not at all
     */
    private record Place(RelNode rows, ImmutableBitSet tested, boolean exposed, boolean joined) {}

    private final Map<Place, RelNode> done = new HashMap<>();
    private final Map<RelNode, Boolean> fallible = new HashMap<>();

    private Fences() {}

    public static RelNode keepNeeded(RelNode rows) {
        List<RelNode> nodes = new ArrayList<>();
        Relations.walk(rows, nodes::add);
        return nodes.stream().anyMatch(Fence.class::isInstance) ? new Fences().inOpen(rows) : rows;
    }

    static boolean mayPass(RexNode condition, Fence fence) {
        return cannotFail(condition)
                && Expressions.columnsUsed(List.of(condition)).toList().stream().allMatch(fence::admits);
    }

    /** Fixed values count as safe, because a query that hides rows computes them before it reads any. */
    public static boolean cannotFail(RexNode expression) {
        Meaning meaning = Expressions.meaning(expression);
        List<RexNode> operands = Expressions.operands(expression);
        boolean own = meaning == null
                || meaning instanceof Meaning.Outer
                || (meaning instanceof Meaning.Scalar scalar && INFALLIBLE.contains(scalar.function()))
                || (Expressions.is(expression, Comparisons.LIKE) && operands.size() == 2)
                || (meaning instanceof Meaning.SubQuery sub
                        && (sub.outerIds().isEmpty()
                                || (sub.use().form() != Meaning.Use.Form.SCALAR
                                        && !new Fences().mayFail(sub.query()))));
        return (own && operands.stream().allMatch(Fences::cannotFail)) || Expressions.isFixed(expression);
    }

    private RelNode inOpen(RelNode rows) {
        return visit(new Place(rows, ImmutableBitSet.of(), false, false));
    }

    private RelNode visit(Place place) {
        RelNode result = done.get(place);
        if (result == null) {
            result = place.rows instanceof Fence fence ? decide(fence, place) : descend(place);
            done.put(place, result);
        }
        return result;
    }

    private RelNode decide(Fence fence, Place place) {
        RelNode input = fence.getInput();
        if (place.joined) {
            return Relations.withInputs(fence.sealed(), List.of(inOpen(input)));
        }
        return place.exposed
                ? Relations.withInputs(fence, List.of(inOpen(input)))
                : visit(new Place(input, place.tested, false, false));
    }

    private RelNode descend(Place place) {
        RelNode node = place.rows;
        List<RexNode> own = Relations.expressions(node);
        List<RexNode> tests = node instanceof Project
                ? place.tested.toList().stream().map(own::get).toList()
                : own;
        boolean exposed = place.exposed
                || !tests.stream().allMatch(Fences::cannotFail)
                || (node instanceof LateralJoin && mayFail(node.getInput(1)));
        ImmutableBitSet tested =
                Expressions.columnsUsed(tests).union(node instanceof Project ? ImmutableBitSet.of() : place.tested);
        List<RelNode> parts = Stream.concat(node.getInputs().stream(), Relations.subQueries(node).stream())
                .toList();
        return Relations.mapParts(node, part -> {
            boolean joined = place.joined
                    || (parts.size() > 1
                            && !(node instanceof Union)
                            && (exposed
                                    || failsItself(node)
                                    || Collections.frequency(parts, part) > 1
                                    || parts.stream().anyMatch(other -> !other.equals(part) && mayFail(other))));
            return visit(new Place(part, testedIn(part, node, tested), exposed, joined));
        });
    }

    private static ImmutableBitSet testedIn(RelNode part, RelNode node, ImmutableBitSet tested) {
        int width = Relations.width(part);
        if (Collections.frequency(node.getInputs(), part) == 1
                && !Relations.subQueries(node).contains(part)) {
            if (node instanceof Aggregate aggregate) {
                return tested.intersect(aggregate.getGroupSet());
            } else if (node instanceof Join join && part.equals(join.getRight())) {
                int left = Relations.width(join.getLeft());
                return tested.get(left, left + width).shift(-left);
            } else if (node instanceof Join
                    || node instanceof Project
                    || node instanceof Filter
                    || node instanceof Sort
                    || node instanceof SetOp) {
                return tested.get(0, width);
            }
        }
        return ImmutableBitSet.range(width);
    }

    private boolean mayFail(RelNode rows) {
        Boolean known = fallible.get(rows);
        if (known == null) {
            known = failsItself(rows)
                    || Stream.concat(rows.getInputs().stream(), Relations.subQueries(rows).stream())
                            .anyMatch(this::mayFail);
            fallible.put(rows, known);
        }
        return known;
    }

    private static boolean failsItself(RelNode node) {
        List<RexNode> parts = new ArrayList<>();
        Relations.expressions(node).forEach(expression -> Expressions.walk(expression, parts::add));
        return !Relations.expressions(node).stream().allMatch(Fences::cannotFail)
                || parts.stream()
                        .anyMatch(part -> Expressions.meaning(part) instanceof Meaning.SubQuery sub
                                && sub.use().form() == Meaning.Use.Form.SCALAR)
                || node instanceof Recursion
                || node instanceof Series
                || (node instanceof Aggregate aggregate
                        && !aggregate.getAggCallList().isEmpty());
    }
}
