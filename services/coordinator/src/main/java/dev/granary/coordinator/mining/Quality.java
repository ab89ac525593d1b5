package dev.granary.coordinator.mining;

import com.google.common.primitives.Doubles;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.Score;
import dev.granary.model.mining.Knowledge.TreeNode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.tribuo.classification.evaluation.LabelEvaluationUtil;

/** Measures a model on the rows that it was not trained on. */
final class Quality {
    private final Lesson lesson;
    private final Knowledge knowledge;
    private final List<Score> scores;
    private final List<Case> heldOut;

    Quality(Lesson lesson, Knowledge knowledge, List<Case> heldOut) {
        this.lesson = lesson;
        this.knowledge = knowledge;
        this.scores = knowledge.scores();
        this.heldOut = heldOut;
    }

    /** The position of the first of the greatest. */
    static int highest(double[] values) {
        return Doubles.indexOf(values, Doubles.max(values));
    }

    /** Without the measures that these rows leave undefined. */
    Map<String, Double> measures() {
        Map<String, Double> measures = new TreeMap<>(
                switch (lesson.recipe().algorithm().purpose()) {
                    case CLASSIFICATION -> ofClassifier();
                    case REGRESSION -> ofRegression();
                    // A cluster's score is half of what its centre takes off the squared distance from 0.
                    case CLUSTERING ->
                        explained(each -> StatUtils.sumSq(each.values()) - 2 * Doubles.max(each.scores(scores)));
                    case FEATURE_EXTRACTION ->
                        Map.of("VARIANCE_EXPLAINED", mean(each -> StatUtils.sumSq(each.scores(scores))) / variance());
                    case ANOMALY_DETECTION ->
                        Map.of("OUTLIER_RATE", mean(each -> StatUtils.sumSq(each.scores(scores)) > 1 ? 1 : 0));
                    case ASSOCIATION, ATTRIBUTE_IMPORTANCE -> Map.<String, Double>of();
                });
        measures.values().removeIf(value -> !Double.isFinite(value));
        return measures;
    }

    private Map<String, Double> ofClassifier() {
        double[] trained = new double[lesson.classes()];
        lesson.cases().forEach(each -> trained[each.label()]++);
        int commonest = highest(trained);
        return Map.of(
                "ACCURACY", mean(each -> highest(chances(each)) == each.label() ? 1 : 0),
                "MAJORITY_ACCURACY", mean(each -> each.label() == commonest ? 1 : 0),
                "AUC", areaUnderCurve());
    }

    /** The mean of each class's against the rest. */
    private double areaUnderCurve() {
        List<double[]> chances = heldOut.stream().map(this::chances).toList();
        return IntStream.range(0, lesson.classes())
                .filter(label -> heldOut.stream()
                                .map(each -> each.label() == label)
                                .distinct()
                                .count()
                        == 2)
                .mapToDouble(label -> {
                    lesson.cancellation().throwIfCancelled();
                    boolean[] actual = new boolean[heldOut.size()];
                    IntStream.range(0, actual.length)
                            .forEach(i -> actual[i] = heldOut.get(i).label() == label);
                    return LabelEvaluationUtil.binaryAUCROC(
                            actual,
                            chances.stream().mapToDouble(each -> each[label]).toArray());
                })
                .average()
                .orElse(Double.NaN);
    }

    private double[] chances(Case each) {
        if (!knowledge.tree().isEmpty()) {
            TreeNode leaf = knowledge.tree().get(each.leafIn(knowledge.tree()));
            return IntStream.range(0, lesson.classes()).mapToDouble(leaf::share).toArray();
        }
        boolean twoSides = lesson.classes() == 2;
        double[] raw = twoSides ? new double[] {0, each.score(scores.get(0))} : each.scores(scores);
        double top = Doubles.max(raw);
        boolean logarithms = twoSides || lesson.recipe().algorithm() == Algorithm.NAIVE_BAYES;
        double[] odds = Arrays.stream(raw)
                .map(score -> logarithms ? Math.exp(score - top) : 1 / (1 + Math.exp(Math.min(-score, 700))))
                .toArray();
        double sum = StatUtils.sum(odds);
        return Arrays.stream(odds).map(share -> share / sum).toArray();
    }

    private Map<String, Double> ofRegression() {
        ToDoubleFunction<Case> error = each -> Math.abs(each.score(scores.get(0)) - each.target());
        double squared = mean(each -> Math.pow(error.applyAsDouble(each), 2));
        double average = mean(Case::target);
        return Map.of(
                "RMSE", Math.sqrt(squared),
                "MAE", mean(error),
                "R_SQUARED", 1 - squared / mean(each -> Math.pow(each.target() - average, 2)));
    }

    private Map<String, Double> explained(ToDoubleFunction<Case> squaredError) {
        return Map.of("VARIANCE_EXPLAINED", 1 - mean(squaredError) / variance());
    }

    /** About the means of the training rows. */
    private double variance() {
        double[] centre = Covariance.meansOf(lesson.cases(), lesson.width()).toArray();
        return mean(each -> each.squaredDistanceTo(centre));
    }

    private double mean(ToDoubleFunction<Case> measure) {
        lesson.cancellation().throwIfCancelled();
        return heldOut.stream().mapToDouble(measure).average().orElse(Double.NaN);
    }
}
