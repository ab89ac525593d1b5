package dev.granary.sql.split;

import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code EXISTS} on one key as {@code IN}. For the former the engine first finds the different keys of the outer rows,
 * which saves work only if those rows are the fewer, and otherwise takes four times as long.
 */
final class Memberships {
    private final RowEstimates estimates;
    private final IdentityHashMap<RelNode, RelNode> done = new IdentityHashMap<>();

    Memberships(RowEstimates estimates) {
        this.estimates = estimates;
    }

    /** Replaces such tests where they ask about fewer rows than they filter. Rows that were used twice stay one node. */
    RelNode applyTo(RelNode relation) {
        RelNode result = done.get(relation);
        if (result == null) {
            RelNode rebuilt = Relations.mapParts(relation, this::applyTo);
            result = rebuilt instanceof Filter filter ? rewritten(filter) : rebuilt;
            done.put(relation, result);
        }
        return result;
    }

    private RelNode rewritten(Filter filter) {
        List<RexNode> conditions = RelOptUtil.conjunctions(filter.getCondition());
        List<RexNode> replaced = conditions.stream()
                .map(condition -> {
                    boolean negated = condition.isA(SqlKind.NOT);
                    return asMembership(
                                    negated ? Expressions.operands(condition).get(0) : condition,
                                    keys -> estimates.rows(keys) < estimates.rows(filter.getInput()))
                            // A NULL on either side makes IN unknown, where EXISTS is false.
                            .map(member -> negated ? Expressions.test(SqlStdOperatorTable.IS_NOT_TRUE, member) : member)
                            .orElse(condition);
                })
                .toList();
        return replaced.equals(conditions) ? filter : Relations.filter(filter.getInput(), replaced);
    }

    private static Optional<RexNode> asMembership(RexNode test, Predicate<RelNode> areFew) {
        if (!(Expressions.meaning(test) instanceof Meaning.SubQuery sub)
                || !sub.use().equals(Meaning.Use.EXISTS)
                || sub.outerIds().size() != 1) {
            return Optional.empty();
        }
        RelNode query = sub.query();
        while (query instanceof Project project) {
            query = project.getInput();
        }
        if (!(query instanceof Filter filter)) {
            return Optional.empty();
        }
        List<RexNode> others = RelOptUtil.conjunctions(filter.getCondition());
        for (RexNode condition : others) {
            RexNode key = keyEqualTo(new Meaning.Outer(sub.outerIds().get(0)), condition);
            if (key != null) {
                RelNode keys = Relations.project(
                        Relations.filter(
                                filter.getInput(),
                                others.stream()
                                        .filter(other -> !other.equals(condition))
                                        .toList()),
                        List.of(key));
                return Relations.isCorrelated(keys) || !areFew.test(keys)
                        ? Optional.empty()
                        : Optional.of(Expressions.call(
                                new Meaning.SubQuery(
                                        new Meaning.Use(Meaning.Use.Form.ANY, SqlKind.EQUALS), keys, List.of()),
                                SqlType.BOOLEAN,
                                Expressions.operands(test)));
            }
        }
        return Optional.empty();
    }

    private static @Nullable RexNode keyEqualTo(Meaning.Outer outer, RexNode condition) {
        List<RexNode> sides = Expressions.operands(condition);
        for (int side = 0; condition.isA(SqlKind.EQUALS) && side < 2; side++) {
            if (sides.get(side) instanceof RexInputRef && outer.equals(Expressions.meaning(sides.get(1 - side)))) {
                return sides.get(side);
            }
        }
        return null;
    }
}
