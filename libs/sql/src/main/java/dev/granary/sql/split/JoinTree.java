package dev.granary.sql.split;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Adjacent inner joins, taken as one. The order in which they were written means nothing: a part of the tree may be a
 * cross join that the engine would never compute.
 */
public record JoinTree(Join root) {
    /** A column of one of the inputs. */
    public record Column(int input, int index) {}

    public static @Nullable JoinTree of(RelNode relation) {
        return relation instanceof Join join && join.getJoinType() == JoinRelType.INNER ? new JoinTree(join) : null;
    }

    public List<RelNode> inputs() {
        return root.getInputs().stream()
                .flatMap(input -> {
                    JoinTree inner = of(input);
                    return inner == null ? Stream.of(input) : inner.inputs().stream();
                })
                .toList();
    }

    RelNode withInputs(List<RelNode> inputs) {
        return rebuild(root, inputs.iterator());
    }

    /** Whether the conditions tie together all the inputs that pass the test, so that the result is no cross product of them. */
    boolean connects(Predicate<RelNode> matters) {
        List<ImmutableBitSet> links = new ArrayList<>();
        conditions().forEach(condition -> links.add(Expressions.columnsUsed(List.of(condition))));
        List<ImmutableBitSet> required = new ArrayList<>();
        int offset = 0;
        for (RelNode input : inputs()) {
            ImmutableBitSet columns = ImmutableBitSet.range(offset, offset + Relations.width(input));
            links.add(columns);
            if (matters.test(input)) {
                required.add(columns);
            }
            offset += Relations.width(input);
        }
        ImmutableBitSet reached = required.isEmpty() ? ImmutableBitSet.of() : required.get(0);
        for (ImmutableBitSet before = null; !reached.equals(before); ) {
            before = reached;
            for (ImmutableBitSet link : links) {
                reached = link.intersects(reached) ? reached.union(link) : reached;
            }
        }
        return reached.contains(ImmutableBitSet.union(required));
    }

    /** Where an input's columns start among those of the whole tree. */
    int offsetOf(int input) {
        return inputs().stream().limit(input).mapToInt(Relations::width).sum();
    }

    /** The sets of columns that the conditions make equal, directly or through others. */
    List<List<Column>> equalColumns() {
        return equalities().values().stream().distinct().map(this::located).toList();
    }

    /** The columns that equal one of the whole tree's, itself included. */
    public List<Column> equalTo(int column) {
        return located(equalities().getOrDefault(column, ImmutableBitSet.of(column)));
    }

    private Map<Integer, ImmutableBitSet> equalities() {
        Map<Integer, ImmutableBitSet> classes = new TreeMap<>();
        for (RexNode condition : conditions()) {
            if (Expressions.equatesColumns(condition)) {
                ImmutableBitSet joined =
                        ImmutableBitSet.union(Expressions.columnsUsed(List.of(condition)).toList().stream()
                                .map(column -> classes.getOrDefault(column, ImmutableBitSet.of(column)))
                                .toList());
                joined.forEach(column -> classes.put(column, joined));
            }
        }
        return classes;
    }

    private List<Column> located(ImmutableBitSet columns) {
        List<RelNode> inputs = inputs();
        List<Column> located = new ArrayList<>();
        int input = 0;
        int offset = 0;
        for (int column : columns) {
            while (column >= offset + Relations.width(inputs.get(input))) {
                offset += Relations.width(inputs.get(input++));
            }
            located.add(new Column(input, column - offset));
        }
        return located;
    }

    /** The conditions of all the joins, over the columns of the whole tree. */
    public List<RexNode> conditions() {
        List<RexNode> conditions = new ArrayList<>();
        collectConditions(root, 0, conditions);
        return conditions;
    }

    private static void collectConditions(RelNode relation, int offset, List<RexNode> conditions) {
        JoinTree tree = of(relation);
        if (tree != null) {
            conditions.addAll(RexUtil.shift(RelOptUtil.conjunctions(tree.root.getCondition()), offset));
            collectConditions(tree.root.getLeft(), offset, conditions);
            collectConditions(tree.root.getRight(), offset + Relations.width(tree.root.getLeft()), conditions);
        }
    }

    private static RelNode rebuild(RelNode relation, Iterator<RelNode> inputs) {
        return of(relation) == null
                ? inputs.next()
                : Relations.withInputs(
                        relation,
                        List.of(rebuild(relation.getInput(0), inputs), rebuild(relation.getInput(1), inputs)));
    }
}
