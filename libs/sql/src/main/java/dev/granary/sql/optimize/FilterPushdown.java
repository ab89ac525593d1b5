package dev.granary.sql.optimize;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Let;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Recursion;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.Comparisons;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Moves each condition as near to its tables as it can go, where it prunes and is offloaded. Conditions with sub-queries
 * or outer columns stay where they were written: the engine decorrelates and places those better than we could.
 */
public final class FilterPushdown {
    /** A condition is not rewritten in terms of a projection that would make it larger than this. */
    private static final int MAX_GROWTH = 100;

    private record Use(RelNode relation, List<RexNode> conditions) {}

    /** Uses of a WITH query or view that take the same conditions in stay one relation. */
    private final Map<Use, RelNode> pushed = new HashMap<>();

    /** Those that some use needs whole. The others then filter its rows, rather than compute their own. */
    private final Set<RelNode> neededWhole = new HashSet<>();

    private FilterPushdown() {}

    public static RelNode apply(RelNode relation) {
        FilterPushdown pushdown = new FilterPushdown();
        RelNode result = pushdown.push(relation, List.of());
        if (pushdown.pushed.keySet().stream()
                .anyMatch(use -> !use.conditions.isEmpty() && pushdown.neededWhole.contains(use.relation))) {
            pushdown.pushed.clear();
            result = pushdown.push(relation, List.of());
        }
        return Sharing.apply(result);
    }

    private RelNode push(RelNode relation, List<RexNode> conditions) {
        if (!conditions.isEmpty() && (stopsAll(relation) || neededWhole.contains(relation))) {
            return Relations.filter(push(relation, List.of()), conditions);
        }
        Use use = new Use(relation, conditions);
        RelNode result = pushed.get(use);
        if (result == null) {
            result = pushAfresh(relation, conditions);
            if (Sharing.condenses(relation)) {
                pushed.put(use, result);
                if (conditions.isEmpty() && !Relations.isCorrelated(relation)) {
                    neededWhole.add(relation);
                }
            }
        }
        return result;
    }

    private static boolean stopsAll(RelNode relation) {
        return relation instanceof Let
                || relation instanceof Recursion
                || (relation instanceof Sort sort && (sort.offset != null || sort.fetch != null))
                || (relation instanceof Project project
                        && project.getProjects().stream()
                                .anyMatch(column -> Expressions.contains(column, Meaning.Windowed.class)));
    }

    private RelNode pushAfresh(RelNode original, List<RexNode> conditions) {
        RelNode relation = Relations.mapSubQueries(original, (call, sub) -> push(sub.query(), List.of()));
        if (relation instanceof Scan scan) {
            return scan.where(concat(scan.conditions(), conditions));
        } else if (relation instanceof Supplied supplied) {
            return Relations.filter(new Supplied(supplied.origin().testedBy(conditions)), conditions);
        } else if (relation instanceof Filter filter) {
            Map<Boolean, List<RexNode>> movable =
                    split(Expressions.conjuncts(filter.getCondition()), FilterPushdown::isMovable);
            return Relations.filter(
                    push(filter.getInput(), concat(part(movable, true), conditions)), part(movable, false));
        } else if (relation instanceof Join join) {
            return pushIntoJoin(join, conditions);
        } else if (relation instanceof SetOp) {
            return Relations.withInputs(
                    relation,
                    relation.getInputs().stream()
                            .map(input -> push(input, conditions))
                            .toList());
        } else if (relation instanceof Project project) {
            return pushThrough(project, conditions, condition -> belowProject(condition, project));
        } else if (relation instanceof Aggregate aggregate) {
            ImmutableBitSet alwaysKeys = aggregate.getGroupSets().stream()
                    .reduce(ImmutableBitSet::intersect)
                    .orElseThrow();
            // With no keys there is a row even when the input has none.
            return pushThrough(
                    aggregate,
                    conditions,
                    condition -> !alwaysKeys.isEmpty() && uses(condition, alwaysKeys) ? condition : null);
        } else if (relation instanceof LateralJoin lateral) {
            ImmutableBitSet left = ImmutableBitSet.range(Relations.width(lateral.getLeft()));
            return pushThrough(lateral, conditions, condition -> uses(condition, left) ? condition : null);
        } else if (relation instanceof Shared shared) {
            return push(shared.getInput(), conditions);
        }
        return pushThrough(
                relation,
                conditions,
                condition -> relation instanceof Sort
                                || (relation instanceof Fence fence && Fences.mayPass(condition, fence))
                        ? condition
                        : null);
    }

    /** The function gives a condition in terms of the first input, or null if it must stay above. */
    private RelNode pushThrough(
            RelNode relation, List<RexNode> conditions, Function<RexNode, @Nullable RexNode> below) {
        List<RexNode> moved = new ArrayList<>();
        List<RexNode> kept = new ArrayList<>();
        for (RexNode condition : conditions) {
            RexNode lowered = below.apply(condition);
            if (lowered == null) {
                kept.add(condition);
            } else {
                moved.add(lowered);
            }
        }
        List<RelNode> inputs = new ArrayList<>();
        for (RelNode input : relation.getInputs()) {
            inputs.add(push(input, inputs.isEmpty() ? moved : List.of()));
        }
        return Relations.filter(Relations.withInputs(relation, inputs), kept);
    }

    private static @Nullable RexNode belowProject(RexNode condition, Project project) {
        RexNode lowered = Expressions.substitute(condition, project.getProjects()::get);
        return lowered.nodeCount() <= condition.nodeCount() + MAX_GROWTH && isMovable(lowered) ? lowered : null;
    }

    private RelNode pushIntoJoin(Join join, List<RexNode> above) {
        int leftWidth = Relations.width(join.getLeft());
        ImmutableBitSet left = ImmutableBitSet.range(leftWidth);
        ImmutableBitSet right = ImmutableBitSet.range(leftWidth, Relations.width(join));
        JoinRelType type = join.getJoinType();
        if (above.stream().anyMatch(condition -> Strong.isNotTrue(condition, left))) {
            type = type.cancelNullsOnLeft();
        }
        if (above.stream().anyMatch(condition -> Strong.isNotTrue(condition, right))) {
            type = type.cancelNullsOnRight();
        }
        Map<Boolean, List<RexNode>> movable =
                split(Expressions.conjuncts(join.getCondition()), FilterPushdown::isMovable);
        boolean keepsLeft = type.generatesNullsOnRight();
        boolean keepsRight = type.generatesNullsOnLeft();
        List<RexNode> toLeft = new ArrayList<>();
        List<RexNode> toRight = new ArrayList<>();
        List<RexNode> on = new ArrayList<>();
        List<RexNode> kept = new ArrayList<>();
        // A filter above the join may enter a side that is never padded with NULLs; ON may enter one that is not
        // preserved.
        for (RexNode condition : above) {
            boolean moved = moveIfOnly(condition, left, !keepsRight, toLeft)
                    || moveIfOnly(condition, right, !keepsLeft, toRight);
            if (!moved) {
                (type == JoinRelType.INNER ? on : kept).add(condition);
            }
        }
        for (RexNode condition : part(movable, true)) {
            boolean moved = moveIfOnly(condition, left, !keepsLeft, toLeft)
                    || moveIfOnly(condition, right, !keepsRight, toRight);
            if (!moved) {
                on.add(condition);
            }
        }
        if (type == JoinRelType.INNER) {
            on.stream()
                    .flatMap(condition -> ImpliedConditions.of(condition).stream())
                    .forEach(implied -> (uses(implied, left) ? toLeft : toRight).add(implied));
        } else if (keepsLeft != keepsRight) {
            (keepsLeft ? toRight : toLeft).addAll(carriedOver(keepsLeft ? toLeft : toRight, on));
        }
        // A NULL key matches nothing here, so an outer join below need not supply it.
        for (int column : Expressions.columnsUsed(on)) {
            boolean isLeft = left.get(column);
            if (!(isLeft ? keepsLeft : keepsRight)
                    && isPadded(isLeft ? join.getLeft() : join.getRight(), isLeft ? column : column - leftWidth)
                    && on.stream().anyMatch(condition -> Strong.isNotTrue(condition, ImmutableBitSet.of(column)))) {
                (isLeft ? toLeft : toRight)
                        .add(Expressions.test(SqlStdOperatorTable.IS_NOT_NULL, Expressions.column(join, column)));
            }
        }
        List<RexNode> unmovable = type == JoinRelType.INNER ? part(movable, false) : List.of();
        RelNode joined = Relations.join(
                push(join.getLeft(), toLeft),
                push(join.getRight(), RexUtil.shift(toRight, -leftWidth)),
                type,
                type == JoinRelType.INNER ? on : concat(on, part(movable, false)));
        return Relations.filter(joined, concat(kept, unmovable));
    }

    /** Whether the column comes from the optional side of an outer join. */
    private static boolean isPadded(RelNode relation, int column) {
        if (relation instanceof Project project && project.getProjects().get(column) instanceof RexInputRef source) {
            return isPadded(project.getInput(), source.getIndex());
        } else if (relation instanceof Join join) {
            int leftWidth = Relations.width(join.getLeft());
            return column < leftWidth
                    ? join.getJoinType().generatesNullsOnLeft() || isPadded(join.getLeft(), column)
                    : join.getJoinType().generatesNullsOnRight() || isPadded(join.getRight(), column - leftWidth);
        }
        return relation instanceof Filter filter && isPadded(filter.getInput(), column);
    }

    /**
     * What an outer join's optional side must meet in order to match a row that meets the conditions. The engine works
     * this out only for inner joins.
     */
    private static List<RexNode> carriedOver(List<RexNode> conditions, List<RexNode> on) {
        List<RexNode> implied = new ArrayList<>();
        for (RexNode equality : on) {
            List<RexNode> pair = Expressions.operands(equality);
            if (equality.isA(SqlKind.EQUALS)
                    && pair.stream().allMatch(RexInputRef.class::isInstance)
                    && Types.of(pair.get(0)).equals(Types.of(pair.get(1)))) {
                for (RexNode condition : conditions) {
                    int side = pair.indexOf(testedColumn(condition));
                    if (side >= 0) {
                        implied.add(Expressions.substitute(condition, column -> pair.get(1 - side)));
                    }
                }
            }
        }
        return implied;
    }

    /** The column, if the condition compares it with fixed values; else the condition itself. */
    private static RexNode testedColumn(RexNode condition) {
        List<RexNode> varying = Expressions.operands(condition).stream()
                .filter(operand -> !Expressions.isFixed(operand))
                .toList();
        boolean compares = condition.isA(SqlKind.BINARY_COMPARISON) || Expressions.is(condition, Comparisons.IN);
        return compares && varying.size() == 1 ? varying.get(0) : condition;
    }

    private static boolean moveIfOnly(RexNode condition, ImmutableBitSet side, boolean allowed, List<RexNode> target) {
        return allowed && uses(condition, side) && target.add(condition);
    }

    private static boolean uses(RexNode condition, ImmutableBitSet only) {
        return only.contains(Expressions.columnsUsed(List.of(condition)));
    }

    private static boolean isMovable(RexNode condition) {
        return !Expressions.contains(condition, Meaning.SubQuery.class)
                && !Expressions.contains(condition, Meaning.Outer.class);
    }

    private static Map<Boolean, List<RexNode>> split(List<RexNode> conditions, Predicate<RexNode> test) {
        return conditions.stream().collect(Collectors.partitioningBy(test));
    }

    private static List<RexNode> part(Map<Boolean, List<RexNode>> parts, boolean key) {
        return Objects.requireNonNull(parts.get(key));
    }

    private static List<RexNode> concat(List<RexNode> first, List<RexNode> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
