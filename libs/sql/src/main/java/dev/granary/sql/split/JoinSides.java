package dev.granary.sql.split;

import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Keeps the engine from hashing the larger table of a join. It takes any condition but an equality to keep a fifth of a
 * table's rows, so a table that is really several times the size of another can look smaller. Testing the other's key
 * for NULL, which the join would do anyway, has it take a fifth of both.
 */
public final class JoinSides {
    private static final double ENGINES_GUESS = 0.2;

    /** The engine also weighs the rows' widths, so it may go wrong where its counts are only close. */
    private static final double MARGIN = 2;

    private static final double MIN_ROWS = 10_000;

    private final ScanLocations locations;
    private final RowEstimates estimates;
    private final SessionSettings settings;
    private final Set<RelNode> partsOfTrees = Collections.newSetFromMap(new IdentityHashMap<>());

    public JoinSides(ScanLocations locations, RowEstimates estimates, SessionSettings settings) {
        this.locations = locations;
        this.estimates = estimates;
        this.settings = settings;
    }

    /** The columns to test for NULL. Joins must be asked about from the top down, since a tree is judged as a whole. */
    public ImmutableBitSet keysToTest(Join join) {
        JoinTree joins = JoinTree.of(join);
        if (joins == null || !settings.uses(Optimization.JOIN_SIDES)) {
            return ImmutableBitSet.of();
        }
        partsOfTrees.addAll(join.getInputs());
        if (partsOfTrees.contains(join)) {
            return ImmutableBitSet.of();
        }
        List<RelNode> inputs = joins.inputs();
        List<RelNode> thinned = inputs.stream().filter(input -> !isWhole(input)).toList();
        // A table that seemed to be filtered would be joined before those that are.
        if (thinned.size() != 1 || !(thinned.get(0) instanceof Scan large)) {
            return ImmutableBitSet.of();
        }
        ImmutableBitSet.Builder keys = ImmutableBitSet.builder();
        for (List<JoinTree.Column> equal : joins.equalColumns()) {
            if (equal.stream().anyMatch(column -> inputs.get(column.input()).equals(large))) {
                equal.stream()
                        .filter(column -> seemsLarger(inputs.get(column.input()), large))
                        .forEach(column -> keys.set(joins.offsetOf(column.input()) + column.index()));
            }
        }
        return keys.build();
    }

    /** Whether the engine knows how many rows it has. */
    private static boolean isWhole(RelNode input) {
        return input instanceof Gather
                || (input instanceof Scan scan && scan.conditions().isEmpty());
    }

    private boolean seemsLarger(RelNode other, Scan large) {
        double rows = estimates.rows(other) / sharers(other, large);
        return rows >= settings.threshold(MIN_ROWS)
                && MARGIN * rows <= estimates.rows(large) / sharers(large, large)
                && MARGIN * rows > ENGINES_GUESS * estimates.rowsScanned(large) / sharers(large, large);
    }

    /** Among how many cells an input's rows are divided. */
    private int sharers(RelNode input, Scan large) {
        if (input instanceof Gather gather) {
            return gather.routing() == null ? 1 : sharers(large, large);
        }
        Scan scan = (Scan) input;
        return locations.isDuplicated(scan)
                ? 1
                : Math.max(1, locations.segmentsByCell(scan).size());
    }
}
