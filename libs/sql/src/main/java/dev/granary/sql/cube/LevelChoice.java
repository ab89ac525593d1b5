package dev.granary.sql.cube;

import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Chooses the combinations of levels that are worth storing, one by one, each for the most that it speeds up a query at
 * every combination that it answers. This is the greedy rule of Harinarayan, Rajaraman and Ullman, with ratios for differences.
 */
public final class LevelChoice {
    /** What any query costs, in rows. */
    private static final double OVERHEAD = 100;

    /** So few facts may be stored again at any level. */
    private static final long FEW_FACTS = 1000;

    /** A view must be this many times smaller than what would be read without it. */
    private static final double MIN_GAIN = 2;

    /**
     * What is known of a dimension at each of its depths.
     *
     * @param lossyJoins a bit for each join that may drop or repeat facts
     * @param least the first depth that a view may have
     */
    record Scale(List<Long> members, List<Long> lossyJoins, int least) {}

    private final List<Scale> scales;
    private final List<List<Integer>> combinations;
    private final int[] strides;
    private final long[] lossyJoins;
    private final long facts;

    /** By combination: its rows, or a high estimate of them; and those of the smallest thing that answers it. */
    private final double[] sizes;

    private final double[] costs;
    private long storedRows;
    private boolean started;

    /** @param cells how many the lowest combination has */
    LevelChoice(List<Scale> scales, long facts, long cells) {
        this.scales = scales;
        this.facts = facts;
        combinations = Lists.cartesianProduct(scales.stream()
                .map(scale -> IntStream.range(0, scale.members.size()).boxed().toList())
                .toList());
        strides = new int[scales.size()];
        for (int axis = scales.size() - 1, stride = 1; axis >= 0; axis--) {
            strides[axis] = stride;
            stride *= scales.get(axis).members.size();
        }
        lossyJoins = new long[combinations.size()];
        sizes = new double[combinations.size()];
        costs = new double[combinations.size()];
        Arrays.fill(costs, (double) facts);
        for (int i = 0; i < sizes.length; i++) {
            double possible = 1;
            for (int axis = 0; axis < scales.size(); axis++) {
                int depth = combinations.get(i).get(axis);
                possible *= Math.max(1, scales.get(axis).members.get(depth));
                lossyJoins[i] |= scales.get(axis).lossyJoins.get(depth);
            }
            // Facts that are spread evenly fill the most cells.
            sizes[i] = Math.min((double) cells, -possible * Math.expm1(-facts / possible));
        }
        sizes[sizes.length - 1] = (double) cells;
    }

    /** The combination to store next, if one is worth it. The lowest comes first, since it answers every query. */
    public Optional<List<Integer>> next() {
        int lowest = sizes.length - 1;
        if (!started && (facts <= FEW_FACTS || isWorthStoring(lowest))) {
            return Optional.of(combinations.get(lowest));
        }
        int best = -1;
        double bestGain = 0;
        for (int i = lowest; i >= 0; i--) {
            double gain = isWorthStoring(i) ? gainOf(i) : 0;
            if (gain > bestGain) {
                best = i;
                bestGain = gain;
            }
        }
        return best < 0 ? Optional.empty() : Optional.of(combinations.get(best));
    }

    /** Notes how many rows a view came to have. */
    public void stored(List<Integer> combination, long rows) {
        started = true;
        storedRows += rows;
        int index = combinations.indexOf(combination);
        forEachAnswered(index, answered -> {
            costs[answered] = Math.min(costs[answered], (double) rows);
            sizes[answered] = Math.min(sizes[answered], (double) rows);
        });
        sizes[index] = (double) rows;
    }

    private boolean isWorthStoring(int index) {
        return (sizes[index] + OVERHEAD) * MIN_GAIN <= costs[index] + OVERHEAD
                && storedRows + sizes[index] <= Math.max(facts, 2 * FEW_FACTS)
                && IntStream.range(0, scales.size())
                        .allMatch(axis -> combinations.get(index).get(axis) >= scales.get(axis).least);
    }

    private double gainOf(int index) {
        double[] gain = {0};
        forEachAnswered(index, answered -> {
            if (costs[answered] > sizes[index]) {
                gain[0] += Math.log((costs[answered] + OVERHEAD) / (sizes[index] + OVERHEAD));
            }
        });
        return gain[0];
    }

    private void forEachAnswered(int index, IntConsumer action) {
        forEachAbove(index, 0, above -> {
            if ((lossyJoins[index] & ~lossyJoins[above]) == 0) {
                action.accept(above);
            }
        });
    }

    /** A combination, and all that are less deep in some of the axes from one on. */
    private void forEachAbove(int index, int axis, IntConsumer action) {
        if (axis == strides.length) {
            action.accept(index);
            return;
        }
        for (int steps = index / strides[axis] % scales.get(axis).members.size(); steps >= 0; steps--) {
            forEachAbove(index - steps * strides[axis], axis + 1, action);
        }
    }
}
