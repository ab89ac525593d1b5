package dev.granary.model.mining;

import java.util.Collections;
import java.util.List;

/**
 * What an algorithm learned, as plain numbers that mean the same to every release. Each algorithm fills one of the lists.
 *
 * @param scores one for each class, cluster or extracted feature. Two classes have only one, the log-odds of the second.
 *     A row is an anomaly if the squares of its scores add up to more than 1
 * @param tree its root comes first
 * @param importance for each predictor that is used
 */
public record Knowledge(
        List<Score> scores, List<TreeNode> tree, List<Association> associations, List<Double> importance) {
    /** A weighted sum of the features, of which numbers count in deviations from their mean. */
    public record Score(double intercept, List<Double> weights) {
        public Score times(double factor) {
            return new Score(
                    intercept * factor,
                    weights.stream().map(weight -> weight * factor).toList());
        }
    }

    /**
     * A branch or a leaf. Rows go to {@code above} if their feature, as a plain number, is over the threshold.
     *
     * @param counts the training rows of each class that ended here; empty for a branch
     */
    public record TreeNode(int feature, double threshold, int below, int above, List<Long> counts) {
        public static TreeNode leaf(List<Long> counts) {
            return new TreeNode(0, 0, 0, 0, counts);
        }

        public boolean isLeaf() {
            return !counts.isEmpty();
        }

        public long rows() {
            return counts.stream().mapToLong(Long::longValue).sum();
        }

        /** The first of the commonest classes. */
        public int winner() {
            return counts.indexOf(Collections.max(counts));
        }

        public double share(int ofClass) {
            return (double) counts.get(ofClass) / Math.max(rows(), 1);
        }
    }

    /** Cases that have all of the first items tend to have the other. */
    public record Association(List<String> given, String then, double support, double confidence, double lift) {}

    public static Knowledge ofScores(List<Score> scores) {
        return new Knowledge(scores, List.of(), List.of(), List.of());
    }

    public static Knowledge ofTree(List<TreeNode> tree) {
        return new Knowledge(List.of(), tree, List.of(), List.of());
    }

    public static Knowledge ofAssociations(List<Association> associations) {
        return new Knowledge(List.of(), List.of(), associations, List.of());
    }

    public static Knowledge ofImportance(List<Double> importance) {
        return new Knowledge(List.of(), List.of(), List.of(), importance);
    }
}
