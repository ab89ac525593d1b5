package dev.granary.sql.split;

import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Writes {@code NOT EXISTS} on one key with {@code IN}. For the former the engine first finds the different keys of the outer rows,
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
                .map(condition -> asMembership(condition, filter.getInput()).orElse(condition))
                .toList();
        return replaced.equals(conditions) ? filter : Relations.filter(filter.getInput(), replaced);
    }

    private Optional<RexNode> asMembership(RexNode condition, RelNode tested) {
        if (!condition.isA(SqlKind.NOT)) {
            return Optional.empty();
        }
        return Unnesting.ofSafe(Expressions.operands(condition).get(0))
                .filter(exists -> exists.ties().size() == 1
                        && exists.outerColumns().size() == 1
                        && estimates.rows(exists.candidates()) < estimates.rows(tested))
                .map(exists -> {
                    RexNode key = Expressions.column(
                            exists.rows(),
                            Expressions.columnsUsed(exists.ties()).nth(0));
                    RexNode member = Expressions.call(
                            new Meaning.SubQuery(
                                    new Meaning.Use(Meaning.Use.Form.ANY, SqlKind.EQUALS),
                                    Relations.project(exists.candidates(), List.of(key)),
                                    List.of()),
                            SqlType.BOOLEAN,
                            List.copyOf(exists.outerColumns().values()));
                    // A NULL on either side makes IN unknown, where EXISTS is false.
                    return Expressions.test(SqlStdOperatorTable.IS_NOT_TRUE, member);
                });
    }
}
