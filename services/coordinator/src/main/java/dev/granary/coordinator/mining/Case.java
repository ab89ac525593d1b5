package dev.granary.coordinator.mining;

import dev.granary.model.mining.Knowledge.Score;
import dev.granary.model.mining.Knowledge.TreeNode;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.stat.StatUtils;

/**
 * One row's features. Each predictor gives one, in rising order, and the others are 0.
 *
 * @param target a number, or the position of a class; -1 for a class that training never met
 */
@SuppressWarnings("ArrayRecordComponent") // There may be a million.
record Case(int[] features, double[] values, double target) {
    int label() {
        return (int) target;
    }

    double score(Score score) {
        double sum = score.intercept();
        for (int i = 0; i < features.length; i++) {
            sum += score.weights().get(features[i]) * values[i];
        }
        return sum;
    }

    double[] scores(List<Score> scores) {
        return scores.stream().mapToDouble(this::score).toArray();
    }

    /** The position of the leaf that it reaches. */
    int leafIn(List<TreeNode> tree) {
        int at = 0;
        while (!tree.get(at).isLeaf()) {
            TreeNode branch = tree.get(at);
            int found = Arrays.binarySearch(features, branch.feature());
            at = (found < 0 ? 0 : values[found]) > branch.threshold() ? branch.above() : branch.below();
        }
        return at;
    }

    double squaredDistanceTo(double[] point) {
        double sum = StatUtils.sumSq(point);
        for (int i = 0; i < features.length; i++) {
            sum += values[i] * (values[i] - 2 * point[features[i]]);
        }
        return sum;
    }
}
