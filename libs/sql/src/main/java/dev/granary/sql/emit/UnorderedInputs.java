package dev.granary.sql.emit;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.algebra.WindowShape;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.split.RowEstimates;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;

/**
 * Finds the large inputs of a fragment that it groups or sorts, so that their order is lost anyway. The engine stores
 * those as they come, where keeping their order would copy each row once more.
 */
final class UnorderedInputs {
    /** Up to a row group, the engine reads a table on one thread, and ties come out the same way each time. */
    private static final double MIN_ROWS = 122_880;

    private UnorderedInputs() {}

    /** Empty for a fragment that cells run: {@link dev.granary.model.fragment.Fragment.Unordered} is not sent to them. */
    static Set<RelNode> of(Gather fragment, RowEstimates estimates, SessionSettings settings) {
        if (!fragment.cells().isEmpty() || !settings.uses(Optimization.UNORDERED_GATHER)) {
            return Set.of();
        }
        Set<RelNode> found = new HashSet<>();
        collect(fragment.getInput(), false, found);
        found.removeIf(input -> estimates.rows(input) <= settings.threshold(MIN_ROWS));
        return found;
    }

    private static void collect(RelNode node, boolean orderIsLost, Set<RelNode> found) {
        if (node instanceof Gather gather) {
            // One cell's rows may be sorted.
            if (orderIsLost && gather.cells().size() > 1) {
                found.add(gather);
            }
        } else if (!(node instanceof Shared)) {
            boolean lost = losesOrder(node, orderIsLost);
            node.getInputs().forEach(input -> collect(input, lost, found));
        }
    }

    /** A row limit with no ORDER BY, and ROWNUM, go by the order in which rows come. */
    private static boolean losesOrder(RelNode node, boolean isLostAbove) {
        if (node instanceof Sort sort) {
            return !sort.getCollation().getFieldCollations().isEmpty();
        }
        List<WindowShape> windows = new ArrayList<>();
        for (RexNode expression : Relations.expressions(node)) {
            Expressions.walk(expression, part -> {
                if (Expressions.meaning(part) instanceof Meaning.Windowed window) {
                    windows.add(window.shape());
                }
            });
        }
        return windows.isEmpty()
                ? isLostAbove || node instanceof Aggregate
                : windows.stream()
                        .noneMatch(window ->
                                window.partitionKeys() == 0 && window.order().isEmpty());
    }
}
