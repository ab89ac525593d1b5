package dev.granary.sql.cube;

import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Chooses the combinations of levels that are worth storing, one by one, each for the most that it speeds up a query at
 * every combination that it answers. This is the greedy rule of Harinarayan, Rajaraman and Ullman, with ratios for differences.
 */
final class LevelChoice {
    /** What any query costs, in rows. */
    private static final double OVERHEAD = 100;

    /** Each try counts one combination, which reads the facts. */
    private static final int TRIES_PER_VIEW = 3;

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
    private final Set<Integer> chosen = new LinkedHashSet<>();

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

    /** The combinations to store. The lowest comes first if it is worth it, since it answers every query. */
    List<List<Integer>> choose(int maxViews, ToLongFunction<List<Integer>> counter) {
        int lowest = sizes.length - 1;
        if (maxViews > 0 && (facts <= FEW_FACTS || isWorthStoring(lowest))) {
            add(lowest);
        }
        for (int tries = 0; chosen.size() < maxViews && tries < TRIES_PER_VIEW * maxViews; tries++) {
            int best = best();
            if (best < 0) {
                break;
            }
            double rows = (double) counter.applyAsLong(combinations.get(best));
            forEachAnswered(best, answered -> sizes[answered] = Math.min(sizes[answered], rows));
            sizes[best] = rows;
            if (isWorthStoring(best)) {
                add(best);
            }
        }
        return chosen.stream().map(combinations::get).toList();
    }

    /** Negative if none is worth storing. */
    private int best() {
        int best = -1;
        double bestGain = 0;
        for (int i = sizes.length - 1; i >= 0; i--) {
            double gain = isWorthStoring(i) ? gainOf(i) : 0;
            if (gain > bestGain) {
                best = i;
                bestGain = gain;
            }
        }
        return best;
    }

    /** Where dimensions go together, it may prove hardly larger than some that it answers, which then give way. */
    private void add(int index) {
        forEachAnswered(index, answered -> {
            if (!saves(sizes[answered], sizes[index])) {
                chosen.remove(answered);
            }
        });
        chosen.add(index);
        Arrays.fill(costs, (double) facts);
        chosen.forEach(view ->
                forEachAnswered(view, answered -> costs[answered] = Math.min(costs[answered], sizes[view])));
    }

    private boolean isWorthStoring(int index) {
        return saves(sizes[index], costs[index])
                && chosen.stream().mapToDouble(view -> sizes[view]).sum() + sizes[index]
                        <= Math.max(facts, 2 * FEW_FACTS)
                && IntStream.range(0, scales.size())
                        .allMatch(axis -> combinations.get(index).get(axis) >= scales.get(axis).least);
    }

    private static boolean saves(double rows, double otherwise) {
        return (rows + OVERHEAD) * MIN_GAIN <= otherwise + OVERHEAD;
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
