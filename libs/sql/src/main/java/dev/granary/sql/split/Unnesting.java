package dev.granary.sql.split;

import dev.granary.sql.algebra.Existence;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.optimize.Fences;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** Decides which {@code EXISTS} tests may find their rows without the outer rows' keys. */
public final class Unnesting {
    /** Fewer than are assumed for a key of which nothing is known. */
    private static final double MAX_ROWS_PER_KEY = 8;

    private Unnesting() {}

    /** A join tests its inequalities on each pair of rows that share a key, where EXISTS takes equal outer rows once. */
    public static Optional<Existence> asJoin(RexNode test, RowEstimates estimates) {
        return ofSafe(test).filter(exists -> {
            List<RexNode> keys = exists.ties().stream()
                    .filter(tie -> tie.isA(SqlKind.EQUALS))
                    .toList();
            RelNode rows = exists.candidates();
            return keys.size() == exists.ties().size()
                    || estimates.rows(rows) <= MAX_ROWS_PER_KEY * estimates.groups(rows, Expressions.columnsUsed(keys));
        });
    }

    /** A condition that may fail is left where the engine tests it only on rows that match an outer row. */
    static Optional<Existence> ofSafe(RexNode test) {
        return Existence.of(test).filter(exists -> conditionsCannotFail(exists.candidates()));
    }

    /** Shared rows, and those of an earlier stage, are all found in any case. */
    private static boolean conditionsCannotFail(RelNode rows) {
        return rows instanceof Gather
                || rows instanceof Shared
                || ((rows instanceof Project
                                || Relations.expressions(rows).stream().allMatch(Fences::cannotFail))
                        && rows.getInputs().stream().allMatch(Unnesting::conditionsCannotFail));
    }
}
