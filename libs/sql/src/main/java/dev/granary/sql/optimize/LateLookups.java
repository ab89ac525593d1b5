package dev.granary.sql.optimize;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.AggregateFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Joins a table after the grouping, where it only describes the groups: it is the parent of a foreign key, and its key is
 * grouped by. The groups then have short keys, and a top-N looks up only the rows that it returns.
 */
public final class LateLookups {
    private final Aggregate aggregate;
    private final FlatQuery query;
    private final TrustedKeys keys;
    private final List<RexNode> conditions;
    private final List<RexNode> lookupConditions = new ArrayList<>();
    private final SortedSet<Integer> late = new TreeSet<>();
    private ImmutableBitSet lateColumns = ImmutableBitSet.of();

    private LateLookups(Aggregate aggregate, TrustedKeys keys) {
        this.aggregate = aggregate;
        this.query = FlatQuery.of(aggregate.getInput());
        this.keys = keys;
        this.conditions = new ArrayList<>(query.conditions());
    }

    public static RelNode apply(RelNode plan, TrustedKeys keys) {
        return TrustedKeys.hasForeignKeys(plan) ? Relations.replace(plan, node -> rewrite(node, keys)) : plan;
    }

    private static Optional<RelNode> rewrite(RelNode node, TrustedKeys keys) {
        if (node instanceof Aggregate aggregate) {
            return new LateLookups(aggregate, keys).build(null);
        }
        return node instanceof Sort sort && sort.fetch != null && sort.offset == null
                ? rewriteTopN(sort, keys)
                : Optional.empty();
    }

    private static Optional<RelNode> rewriteTopN(Sort sort, TrustedKeys keys) {
        FlatQuery sorted = FlatQuery.of(sort.getInput());
        List<RelFieldCollation> order = new ArrayList<>();
        for (RelFieldCollation key : sort.getCollation().getFieldCollations()) {
            if (!(sorted.outputs().get(key.getFieldIndex()) instanceof RexInputRef column)) {
                return Optional.empty();
            }
            order.add(key.withFieldIndex(column.getIndex()));
        }
        boolean ofGroups = sorted.atoms().size() == 1
                && sorted.conditions().isEmpty()
                && sorted.outputs().stream().noneMatch(value -> Expressions.contains(value, Meaning.Windowed.class));
        return ofGroups && sorted.atoms().get(0) instanceof Aggregate aggregate
                ? new LateLookups(aggregate, keys)
                        .build(new TopN(order, sort.fetch))
                        .map(groups -> Relations.withInputs(sort, List.of(Relations.project(groups, sorted.outputs()))))
                : Optional.empty();
    }

    /** @param order by the aggregate's columns */
    private record TopN(List<RelFieldCollation> order, RexNode rows) {}

    private Optional<RelNode> build(@Nullable TopN top) {
        int keyCount = aggregate.getGroupCount();
        List<RexNode> groupKeys = query.outputs().subList(0, keyCount);
        if (aggregate.getGroupSets().size() > 1
                || aggregate.getAggCallList().stream()
                        .map(Relations::functionOf)
                        .anyMatch(AggregateFunctions.GROUPING::equals)
                || query.outputs().stream()
                        .anyMatch(value -> Expressions.contains(value, Meaning.Windowed.class)
                                || Expressions.contains(value, Meaning.SubQuery.class))) {
            return Optional.empty();
        }
        findLate(determinedBy(groupKeys));
        if (groupKeys.stream().noneMatch(this::isLate)
                || groupKeys.stream().anyMatch(key -> isLate(key) && !(key instanceof RexInputRef))) {
            return Optional.empty();
        }
        List<RexNode> earlyKeys = Stream.concat(
                        groupKeys.stream().filter(key -> !isLate(key)),
                        Expressions.columnsUsed(lookupConditions).except(lateColumns).toList().stream()
                                .map(query::column))
                .distinct()
                .toList();
        RelNode groups = group(earlyKeys);
        int groupsWidth = Relations.width(groups);
        UnaryOperator<RexNode> above = value -> Expressions.column(
                isLate(value)
                        ? groupsWidth + lateColumns.indexOf(((RexInputRef) value).getIndex())
                        : earlyKeys.indexOf(value),
                Types.of(value));
        List<RexNode> outputs = FlatQuery.concat(
                groupKeys.stream().map(above).toList(),
                Expressions.columns(groups, groupsWidth).subList(earlyKeys.size(), groupsWidth));
        if (top != null) {
            List<RelFieldCollation> order = top.order.stream()
                    .map(key -> key.withFieldIndex(((RexInputRef) outputs.get(key.getFieldIndex())).getIndex()))
                    .toList();
            if (order.stream().allMatch(key -> key.getFieldIndex() < groupsWidth)) {
                groups = Relations.sort(groups, order, null, top.rows);
            }
        }
        return Optional.of(new FlatQuery(
                        FlatQuery.concat(
                                List.of(groups),
                                late.stream().map(query.atoms()::get).toList()),
                        lookupConditions.stream()
                                .map(equality -> Expressions.mapOperands(equality, above))
                                .toList(),
                        outputs)
                .build());
    }

    /** The columns that have one value in each group. */
    private ImmutableBitSet determinedBy(List<RexNode> groupKeys) {
        ImmutableBitSet known = Expressions.columnsUsed(
                groupKeys.stream().filter(RexInputRef.class::isInstance).toList());
        for (int before = -1; before < known.cardinality(); ) {
            before = known.cardinality();
            for (RexNode condition : conditions) {
                ImmutableBitSet pair = Expressions.columnsUsed(List.of(condition));
                known = Expressions.equatesColumns(condition) && known.intersects(pair) ? known.union(pair) : known;
            }
            for (int atom = 0; atom < query.atoms().size(); atom++) {
                ImmutableBitSet own = known.intersect(query.columnsOf(atom)).shift(-query.offsetOf(atom));
                // Rows whose unique key is NULL may differ.
                if (query.atoms().get(atom) instanceof Scan scan
                        && keys.keysOf(scan)
                                .anyMatch(key -> key.stream()
                                        .allMatch(column -> own.get(column)
                                                && scan.table()
                                                        .columns()
                                                        .get(column)
                                                        .notNull()))) {
                    known = known.union(query.columnsOf(atom));
                }
            }
        }
        return known;
    }

    /** Takes the outermost tables of a snowflake first, since the others are joined for their sake too. */
    private void findLate(ImmutableBitSet determined) {
        ImmutableBitSet aggregated = Expressions.columnsUsed(query.outputs()
                        .subList(aggregate.getGroupCount(), query.outputs().size()))
                .union(Expressions.columnsUsed(aggregate.getAggCallList().stream()
                        .flatMap(call -> call.getArgList().stream())
                        .map(query.outputs()::get)
                        .toList()));
        for (int atom = 0; atom < query.atoms().size(); atom++) {
            ImmutableBitSet own = query.columnsOf(atom);
            TrustedKeys.Lookup lookup = late.contains(atom) || own.intersects(aggregated) || !determined.contains(own)
                    ? null
                    : keys.lookupOf(query, atom, conditions).orElse(null);
            if (lookup != null
                    && lookup.childColumns().values().stream()
                            .allMatch(column ->
                                    query.tableColumn(column).orElseThrow().notNull())) {
                late.add(atom);
                lateColumns = lateColumns.union(own);
                conditions.removeAll(lookup.conditions());
                lookupConditions.addAll(lookup.conditions());
                atom = -1;
            }
        }
    }

    private RelNode group(List<RexNode> earlyKeys) {
        UnaryOperator<RexNode> moved = value -> Expressions.substitute(
                value,
                column -> Expressions.column(
                        column - lateColumns.get(0, column).cardinality(), Types.of(query.column(column))));
        List<RexNode> read = new ArrayList<>(earlyKeys);
        List<AggregateCall> calls = new ArrayList<>();
        for (AggregateCall call : aggregate.getAggCallList()) {
            call.getArgList().stream()
                    .map(query.outputs()::get)
                    .filter(value -> !read.contains(value))
                    .forEach(read::add);
            calls.add(call.withArgList(call.getArgList().stream()
                    .map(query.outputs()::get)
                    .map(read::indexOf)
                    .toList()));
        }
        FlatQuery rows = new FlatQuery(
                IntStream.range(0, query.atoms().size())
                        .filter(atom -> !late.contains(atom))
                        .mapToObj(atom -> apply(query.atoms().get(atom), keys))
                        .toList(),
                conditions.stream().map(moved).toList(),
                read.stream().map(moved).toList());
        return Relations.aggregate(rows.build(), earlyKeys.size(), null, calls);
    }

    private boolean isLate(RexNode value) {
        return lateColumns.intersects(Expressions.columnsUsed(List.of(value)));
    }
}
