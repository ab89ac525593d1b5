package dev.granary.sql.algebra;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.granary.model.type.SqlType;
import dev.granary.sql.code.Primitive;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalIntersect;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalMinus;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Optionality;
import org.jspecify.annotations.Nullable;

/** Builds and inspects relational algebra. The nodes are immutable, and no metadata is asked of them, so threads share them. */
public final class Relations {
    static final RelOptCluster CLUSTER =
            RelOptCluster.create(new HepPlanner(HepProgram.builder().build()), Expressions.BUILDER);
    static final RelTraitSet TRAITS = CLUSTER.traitSetOf(Convention.NONE);

    private Relations() {}

    public static int width(RelNode relation) {
        return relation.getRowType().getFieldCount();
    }

    public static RelNode filter(RelNode input, List<RexNode> conditions) {
        return conditions.isEmpty()
                ? input
                : new LogicalFilter(CLUSTER, TRAITS, List.of(), input, Expressions.and(conditions), ImmutableSet.of());
    }

    public static RelNode project(RelNode input, List<RexNode> expressions) {
        if (RexUtil.isIdentity(expressions, input.getRowType())) {
            return input;
        }
        RelDataType row = Types.row(expressions.stream().map(Types::of).toList());
        return new LogicalProject(CLUSTER, TRAITS, List.of(), input, expressions, row, Set.of());
    }

    public static RelNode join(RelNode left, RelNode right, JoinRelType type, List<RexNode> conditions) {
        return new LogicalJoin(
                CLUSTER,
                TRAITS,
                List.of(),
                left,
                right,
                Expressions.and(conditions),
                Set.of(),
                type,
                false,
                ImmutableList.of());
    }

    /** Groups by the input's first columns. */
    public static RelNode aggregate(
            RelNode input, int keys, @Nullable List<ImmutableBitSet> groupingSets, List<AggregateCall> calls) {
        return new LogicalAggregate(
                CLUSTER, TRAITS, List.of(), input, ImmutableBitSet.range(keys), groupingSets, calls);
    }

    public static AggregateCall aggregateCall(
            Primitive function, boolean distinct, List<Integer> arguments, SqlType type) {
        RelDataType wrapped = Types.wrap(type);
        return AggregateCall.create(
                new AggregateOperator(function, wrapped),
                distinct,
                false,
                false,
                List.of(),
                arguments,
                -1,
                null,
                RelCollations.EMPTY,
                wrapped,
                null);
    }

    public static Primitive functionOf(AggregateCall call) {
        return ((AggregateOperator) call.getAggregation()).function;
    }

    /** Offset and fetch are fixed expressions whose values are whole and not negative. */
    public static RelNode sort(
            RelNode input, List<RelFieldCollation> keys, @Nullable RexNode offset, @Nullable RexNode fetch) {
        if (keys.isEmpty() && offset == null && fetch == null) {
            return input;
        }
        return LogicalSort.create(input, RelCollations.of(keys), offset, fetch);
    }

    public static RelNode setOperation(SqlKind kind, boolean all, List<RelNode> inputs) {
        return switch (kind) {
            case UNION -> LogicalUnion.create(inputs, all);
            case INTERSECT -> LogicalIntersect.create(inputs, all);
            default -> LogicalMinus.create(inputs, all);
        };
    }

    public static RelNode withInputs(RelNode relation, List<RelNode> inputs) {
        return inputs.equals(relation.getInputs()) ? relation : relation.copy(TRAITS, inputs);
    }

    /** The expressions that this node itself evaluates. */
    public static List<RexNode> expressions(RelNode relation) {
        if (relation instanceof Project project) {
            return project.getProjects();
        } else if (relation instanceof Filter filter) {
            return List.of(filter.getCondition());
        } else if (relation instanceof Join join) {
            return List.of(join.getCondition());
        } else if (relation instanceof Sort sort) {
            return Stream.of(sort.offset, sort.fetch).filter(Objects::nonNull).toList();
        } else if (relation instanceof Scan scan) {
            return scan.conditions();
        } else if (relation instanceof Series series) {
            return List.of(series.last());
        } else if (relation instanceof Rows rows) {
            return rows.values().stream().flatMap(List::stream).toList();
        }
        return List.of();
    }

    /** The relations of this node's own sub-queries. */
    public static List<RelNode> subQueries(RelNode relation) {
        List<RelNode> found = new ArrayList<>();
        forEachMeaning(relation, meaning -> {
            if (meaning instanceof Meaning.SubQuery sub) {
                found.add(sub.query());
            }
        });
        return found;
    }

    /** Replaces each sub-query's relation by one made from its call and its meaning. */
    public static RelNode mapSubQueries(RelNode relation, BiFunction<RexNode, Meaning.SubQuery, RelNode> change) {
        if (subQueries(relation).isEmpty()) {
            return relation;
        }
        List<RexNode> mapped = expressions(relation).stream()
                .map(e -> Expressions.mapSubQueries(e, change))
                .toList();
        if (relation instanceof Join join) {
            return join(join.getLeft(), join.getRight(), join.getJoinType(), mapped);
        }
        return relation instanceof Project
                ? project(relation.getInput(0), mapped)
                : filter(relation.getInput(0), mapped);
    }

    /** Changes each relation that a node reads: its inputs and its sub-queries. If none changes, the node is the same. */
    public static RelNode mapParts(RelNode relation, UnaryOperator<RelNode> change) {
        RelNode rebuilt =
                withInputs(relation, relation.getInputs().stream().map(change).toList());
        Map<RelNode, RelNode> queries = new HashMap<>();
        subQueries(relation).forEach(query -> queries.put(query, change.apply(query)));
        return queries.entrySet().stream().allMatch(query -> query.getKey().equals(query.getValue()))
                ? rebuilt
                : mapSubQueries(rebuilt, (call, sub) -> Objects.requireNonNull(queries.get(sub.query())));
    }

    /** From the top down, replaces the nodes that the function has another for. Rows that were used twice stay one node. */
    public static RelNode replace(RelNode relation, Function<RelNode, Optional<RelNode>> replacement) {
        return replace(relation, replacement, new HashMap<>());
    }

    private static RelNode replace(
            RelNode relation, Function<RelNode, Optional<RelNode>> replacement, Map<RelNode, RelNode> done) {
        RelNode result = done.get(relation);
        if (result == null) {
            result = replacement
                    .apply(relation)
                    .orElseGet(() -> mapParts(relation, part -> replace(part, replacement, done)));
            done.put(relation, result);
        }
        return result;
    }

    /** Visits every node, those of sub-queries too, which Calcite's own visitors skip. Shared rows are visited once. */
    public static void walk(RelNode relation, Consumer<RelNode> visitor) {
        walk(relation, visitor, new HashSet<>());
    }

    private static void walk(RelNode relation, Consumer<RelNode> visitor, Set<Shared> seen) {
        if (!(relation instanceof Shared shared) || seen.add(shared)) {
            visitor.accept(relation);
            relation.getInputs().forEach(input -> walk(input, visitor, seen));
            subQueries(relation).forEach(query -> walk(query, visitor, seen));
        }
    }

    /** Also visits what its supplied rows are made from. */
    public static void walkToSources(RelNode relation, Consumer<RelNode> visitor) {
        walk(relation, node -> {
            visitor.accept(node);
            if (node instanceof Supplied supplied) {
                supplied.origin().sources().forEach(source -> walkToSources(source, visitor));
            }
        });
    }

    public static List<Scan> scans(RelNode relation) {
        List<Scan> scans = new ArrayList<>();
        walk(relation, node -> {
            if (node instanceof Scan scan) {
                scans.add(scan);
            }
        });
        return scans;
    }

    /** Whether the relation uses a column or work table of a query around it, and so cannot run by itself. */
    public static boolean isCorrelated(RelNode relation) {
        Set<Integer> used = new HashSet<>();
        Set<Integer> supplied = new HashSet<>();
        walk(relation, node -> {
            if (node instanceof LateralJoin lateral) {
                supplied.addAll(lateral.columnsByOuterId().keySet());
            } else if (node instanceof Let let) {
                supplied.add(let.table().tableId());
            } else if (node instanceof Recursion recursion) {
                supplied.add(recursion.previous().tableId());
            } else if (node instanceof WorkTable table) {
                used.add(table.tableId());
            }
            forEachMeaning(node, meaning -> {
                if (meaning instanceof Meaning.Outer outer) {
                    used.add(outer.id());
                } else if (meaning instanceof Meaning.SubQuery sub) {
                    supplied.addAll(sub.outerIds());
                }
            });
        });
        return !supplied.containsAll(used);
    }

    private static void forEachMeaning(RelNode relation, Consumer<Meaning> visitor) {
        for (RexNode expression : expressions(relation)) {
            Expressions.walk(expression, part -> {
                Meaning meaning = Expressions.meaning(part);
                if (meaning != null) {
                    visitor.accept(meaning);
                }
            });
        }
    }

    private static final class AggregateOperator extends SqlAggFunction {
        private final Primitive function;

        AggregateOperator(Primitive function, RelDataType type) {
            super(
                    function.name(),
                    null,
                    SqlKind.OTHER_FUNCTION,
                    binding -> type,
                    null,
                    null,
                    SqlFunctionCategory.SYSTEM,
                    false,
                    false,
                    Optionality.FORBIDDEN);
            this.function = function;
        }
    }
}
