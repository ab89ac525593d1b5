package dev.granary.sql.optimize;

import dev.granary.model.type.Datum;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.function.Comparisons;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/**
 * Finds what an OR over several tables demands of single columns, which can be tested before the tables are joined. It
 * gives only lists of values and single bounds, since an OR of ranges costs more than it saves.
 */
final class ImpliedConditions {
    private static final int MAX_BRANCHES = 20;

    private ImpliedConditions() {}

    static List<RexNode> of(RexNode condition) {
        List<RexNode> branches = RelOptUtil.disjunctions(condition);
        if (branches.size() < 2 || branches.size() > MAX_BRANCHES) {
            return List.of();
        }
        List<RexNode> implied = new ArrayList<>();
        for (int column : Expressions.columnsUsed(List.of(condition))) {
            inEach(branches, column, test -> test.isA(SqlKind.EQUALS) || Expressions.is(test, Comparisons.IN))
                    .ifPresent(tests -> implied.add(Expressions.or(tests)));
            inEach(branches, column, test -> isBound(test, SqlKind.LESS_THAN_OR_EQUAL))
                    .ifPresent(tests ->
                            implied.add(Collections.max(tests, Comparator.comparing(ImpliedConditions::boundOf))));
            inEach(branches, column, test -> isBound(test, SqlKind.GREATER_THAN_OR_EQUAL))
                    .ifPresent(tests ->
                            implied.add(Collections.min(tests, Comparator.comparing(ImpliedConditions::boundOf))));
        }
        return implied;
    }

    /** A test of the column against fixed values from every branch, if each has one of the kind. */
    private static Optional<List<RexNode>> inEach(List<RexNode> branches, int column, Predicate<RexNode> kind) {
        List<RexNode> tests = branches.stream()
                .flatMap(branch -> RelOptUtil.conjunctions(branch).stream()
                        .filter(kind)
                        .filter(test -> Expressions.operands(test).get(0) instanceof RexInputRef tested
                                && tested.getIndex() == column
                                && Expressions.operands(test).stream().skip(1).allMatch(Expressions::isFixed))
                        .limit(1))
                .toList();
        return tests.size() == branches.size()
                ? Optional.of(tests.stream().distinct().toList())
                : Optional.empty();
    }

    private static boolean isBound(RexNode test, SqlKind kind) {
        return test.isA(kind)
                && Expressions.constantValue(Expressions.operands(test).get(1)) instanceof Datum.Decimal;
    }

    private static BigDecimal boundOf(RexNode test) {
        return ((Datum.Decimal) Objects.requireNonNull(
                        Expressions.constantValue(Expressions.operands(test).get(1))))
                .value();
    }
}
