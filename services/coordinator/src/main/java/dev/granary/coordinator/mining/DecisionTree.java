package dev.granary.coordinator.mining;

import com.google.common.primitives.Longs;
import dev.granary.model.mining.Feature;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.TreeNode;
import dev.granary.model.mining.Predictor;
import dev.granary.sql.mining.Recipe;
import dev.granary.sql.mining.Setting;
import java.util.ArrayList;
import java.util.List;
import org.tribuo.ImmutableFeatureMap;
import org.tribuo.classification.Label;
import org.tribuo.classification.dtree.CARTClassificationTrainer;
import org.tribuo.classification.dtree.impurity.GiniIndex;
import org.tribuo.common.tree.Node;
import org.tribuo.common.tree.SplitNode;
import org.tribuo.common.tree.TreeModel;

/** A CART tree by Tribuo. */
final class DecisionTree {
    /** A split must remove this much of the Gini impurity of all rows, which also bounds a tree to 2,000 of them. */
    private static final float MIN_GAIN = 0.0005f;

    private DecisionTree() {}

    /** Tribuo lists every row under every feature, and counts the classes for each different number. */
    static long bytesPerRow(List<Predictor> predictors, int classes) {
        return Feature.allOf(predictors).stream()
                .mapToLong(feature -> feature.isNumber() ? 250 + 8L * classes : 12)
                .sum();
    }

    static Knowledge learn(Lesson lesson) {
        GiniIndex impurity = new GiniIndex() {
            @Override
            public double impurityNormed(double[] shares) {
                lesson.cancellation().throwIfCancelled();
                return super.impurityNormed(shares);
            }
        };
        Recipe recipe = lesson.recipe();
        TreeModel<Label> model = new CARTClassificationTrainer(
                        recipe.count(Setting.MAX_DEPTH),
                        (float) recipe.number(Setting.MIN_SPLIT_ROWS),
                        MIN_GAIN,
                        1,
                        impurity,
                        recipe.seed())
                .train(lesson.labelled());
        List<TreeNode> tree = new ArrayList<>();
        add(model.getRoot(), model.getFeatureIDMap(), lesson.classes(), tree);
        for (Case each : lesson.cases()) {
            List<Long> counts = tree.get(each.leafIn(tree)).counts();
            counts.set(each.label(), counts.get(each.label()) + 1);
        }
        return Knowledge.ofTree(tree);
    }

    /** Returns the node's position. Its leaves have no rows yet. */
    private static int add(Node<Label> node, ImmutableFeatureMap features, int classes, List<TreeNode> tree) {
        int at = tree.size();
        tree.add(TreeNode.leaf(Longs.asList(new long[classes])));
        if (node instanceof SplitNode<Label> split) {
            int below = add(split.getLessThanOrEqual(), features, classes, tree);
            int above = add(split.getGreaterThan(), features, classes, tree);
            int feature = Lesson.positionOf(features.get(split.getFeatureID()).getName());
            tree.set(at, new TreeNode(feature, split.splitValue(), below, above, List.of()));
        }
        return at;
    }
}
