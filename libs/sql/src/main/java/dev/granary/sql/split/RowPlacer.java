package dev.granary.sql.split;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Places a Filter or Project, with its sub-queries and windows, over data that is spread over cells. */
final class RowPlacer {
    private final Splitter splitter;
    private final Transfers transfers;
    private final JoinFilters filters;
    private final RowEstimates estimates;

    RowPlacer(Splitter splitter, Transfers transfers, JoinFilters filters, RowEstimates estimates) {
        this.splitter = splitter;
        this.transfers = transfers;
        this.filters = filters;
        this.estimates = estimates;
    }

    Placed place(RelNode relation) {
        Placed input = splitter.place(relation.getInput(0));
        List<RexNode> conjuncts =
                relation instanceof Filter filter ? RelOptUtil.conjunctions(filter.getCondition()) : List.of();
        Map<RexNode, RelNode> moved = new HashMap<>();
        BiFunction<RexNode, Meaning.SubQuery, RelNode> gathered =
                (call, sub) -> moved.computeIfAbsent(call, absent -> gathered(relation, conjuncts, call));
        RelNode onCells = Relations.mapSubQueries(
                relation,
                (call, sub) -> duplicated(sub, input)
                        .or(() -> Colocation.correlated(call, sub, input, splitter::place))
                        .or(() -> isOnlyAConjunct(call, conjuncts)
                                ? Colocation.membership(call, sub, input, splitter::place)
                                : Optional.empty())
                        .orElseGet(() -> transfers.settled(gathered.apply(call, sub))));
        if (!windowsStayTogether(relation, input) || !transfers.isWorthSending(Relations.subQueries(onCells), input)) {
            List<RexNode> local = conjuncts.stream()
                    .filter(condition -> needsNoRows(condition, input))
                    .toList();
            if (local.isEmpty() || local.size() == conjuncts.size()) {
                return input.gatheredUnder(Relations.mapSubQueries(relation, gathered));
            }
            return splitter.place(Relations.filter(
                    Relations.filter(relation.getInput(0), local),
                    conjuncts.stream()
                            .filter(condition -> !local.contains(condition))
                            .toList()));
        }
        Map<Integer, Spread> keys = new HashMap<>();
        for (int i = 0; i < Relations.width(relation); i++) {
            Spread spread = relation instanceof Project project
                    ? Placed.spreadOf(project.getProjects().get(i), input.keys())
                    : input.keys().get(i);
            if (spread != null) {
                keys.put(i, spread);
            }
        }
        return input.under(onCells).withKeys(keys);
    }

    /** Whether the input's cells can test a condition with nothing sent to them. */
    private boolean needsNoRows(RexNode condition, Placed input) {
        List<RexNode> parts = new ArrayList<>();
        Expressions.walk(condition, parts::add);
        return !input.cells().isEmpty()
                && parts.stream()
                        .allMatch(part -> !(Expressions.meaning(part) instanceof Meaning.SubQuery sub)
                                || duplicated(sub, input).isPresent());
    }

    private Optional<RelNode> duplicated(Meaning.SubQuery sub, Placed input) {
        return splitter.asDuplicated(sub.query())
                .filter(rows -> transfers.canStay(rows, input))
                .map(Placed::relation);
    }

    /** A sub-query as the coordinator sees it, reading no more rows than its use calls for. */
    private RelNode gathered(RelNode relation, List<RexNode> conjuncts, RexNode call) {
        Meaning.SubQuery sub = (Meaning.SubQuery) Objects.requireNonNull(Expressions.meaning(call));
        List<RexNode> operands = Expressions.operands(call);
        int compared = operands.size() - sub.outerIds().size();
        RelNode query = sub.query();
        if (!filters.isFilter(relation)) {
            // Rows that fail another condition need no answer.
            RelNode outer = Relations.filter(
                    relation.getInput(0),
                    conjuncts.stream()
                            .filter(other -> !other.equals(call)
                                    && KeySources.membership(other, any -> true).isPresent())
                            .toList());
            query = filterCorrelated(
                    query,
                    outer,
                    id -> sub.outerIds().contains(id)
                            ? operands.get(compared + sub.outerIds().indexOf(id))
                            : null);
            if (isOnlyAConjunct(call, conjuncts)
                    && KeySources.membership(call, any -> true).isPresent()) {
                query = filters.filter(
                        query, relation.getInput(0), Map.of(0, ((RexInputRef) operands.get(0)).getIndex()));
            }
        }
        RelNode placed = splitter.whole(query);
        return sub.use().form() == Meaning.Use.Form.SCALAR
                ? placed
                : withoutRepeats(placed, ImmutableBitSet.range(compared));
    }

    /** Rows that equal no outer row never pass the correlated condition, whatever stands above it. */
    private RelNode filterCorrelated(RelNode node, RelNode outer, IntFunction<@Nullable RexNode> passed) {
        if (node.getInputs().size() != 1) {
            return node;
        }
        RelNode input = node.getInput(0);
        if (Relations.isCorrelated(input)) {
            return Relations.withInputs(node, List.of(filterCorrelated(input, outer, passed)));
        }
        Map<Integer, Integer> equal = new TreeMap<>();
        for (RexNode condition :
                node instanceof Filter filter ? RelOptUtil.conjunctions(filter.getCondition()) : List.<RexNode>of()) {
            List<RexNode> pair = Expressions.operands(condition);
            for (int side = 0; side < 2 && condition.isA(SqlKind.EQUALS); side++) {
                if (pair.get(side) instanceof RexInputRef inner
                        && Expressions.meaning(pair.get(1 - side)) instanceof Meaning.Outer reference
                        && passed.apply(reference.id()) instanceof RexInputRef column) {
                    equal.put(inner.getIndex(), column.getIndex());
                }
            }
        }
        return Relations.withInputs(node, List.of(filters.filter(input, outer, equal)));
    }

    /** EXISTS and IN do not count rows, so cells need not send one twice. */
    private RelNode withoutRepeats(RelNode node, ImmutableBitSet needed) {
        if (node instanceof Gather gather) {
            return 2 * gather.cells().size() * estimates.groups(gather, needed) < estimates.rows(gather)
                    ? gather.distinct()
                    : gather;
        }
        List<RexNode> used = node instanceof Project project
                ? needed.toList().stream().map(project.getProjects()::get).toList()
                : Relations.expressions(node);
        if (!(node instanceof Filter || node instanceof Project)
                || used.stream().anyMatch(value -> Expressions.contains(value, Meaning.Windowed.class))) {
            return node;
        }
        ImmutableBitSet below = Expressions.columnsUsed(used);
        return Relations.withInputs(
                node, List.of(withoutRepeats(node.getInput(0), node instanceof Filter ? below.union(needed) : below)));
    }

    /** Where the same call is also part of a larger condition, a NULL from it would matter. */
    private static boolean isOnlyAConjunct(RexNode call, List<RexNode> conjuncts) {
        List<RexNode> uses = new ArrayList<>();
        conjuncts.forEach(conjunct -> Expressions.walk(conjunct, uses::add));
        return conjuncts.contains(call) && Collections.frequency(uses, call) == Collections.frequency(conjuncts, call);
    }

    private static boolean windowsStayTogether(RelNode relation, Placed input) {
        List<RexNode> parts = new ArrayList<>();
        Relations.expressions(relation).forEach(expression -> Expressions.walk(expression, parts::add));
        return input.cells().size() == 1
                || parts.stream()
                        .allMatch(part -> !(Expressions.meaning(part) instanceof Meaning.Windowed window)
                                || input.keepsTogether(Expressions.operands(part)
                                        .subList(
                                                window.argumentCount(),
                                                window.argumentCount()
                                                        + window.shape().partitionKeys())));
    }
}
