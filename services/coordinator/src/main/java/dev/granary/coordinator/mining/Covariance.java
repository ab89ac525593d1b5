package dev.granary.coordinator.mining;

import com.google.common.primitives.Doubles;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.Score;
import dev.granary.sql.mining.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.stat.StatUtils;

/** The algorithms that need only the features' means and covariances, solved by Commons Math. */
final class Covariance {
    /** Categories always add up to 1, and columns may repeat each other, so the plain matrix has no inverse. */
    private static final double MIN_RIDGE = 1e-10;

    /** The variance of what never varied in training. */
    private static final double MIN_VARIANCE = 1e-6;

    /** Keeps rounding from making anomalies of the rows that lie at the threshold. */
    private static final double MARGIN = 1 + 1e-6;

    private final Lesson lesson;
    private final RealVector means;
    private final RealMatrix matrix;

    Covariance(Lesson lesson) {
        this.lesson = lesson;
        this.means = meansOf(lesson.cases(), lesson.width());
        double[][] products = new double[lesson.width()][lesson.width()];
        for (Case each : lesson.cases()) {
            lesson.cancellation().throwIfCancelled();
            int[] features = each.features();
            double[] values = each.values();
            for (int i = 0; i < features.length; i++) {
                for (int j = 0; j < features.length; j++) {
                    products[features[i]][features[j]] += values[i] * values[j];
                }
            }
        }
        this.matrix = MatrixUtils.createRealMatrix(products)
                .scalarMultiply(1.0 / lesson.cases().size())
                .subtract(means.outerProduct(means));
    }

    static RealVector meansOf(List<Case> cases, int width) {
        return meanOf(cases, width, each -> 1);
    }

    /** Least squares, with the intercept free of the ridge. */
    Knowledge regression() {
        double mean =
                lesson.cases().stream().mapToDouble(Case::target).average().orElseThrow();
        RealVector withTarget = meanOf(lesson.cases(), lesson.width(), each -> each.target() - mean);
        double ridge = MIN_RIDGE
                + lesson.recipe().number(Setting.RIDGE) / lesson.cases().size();
        RealVector weights = factorised(ridge).getSolver().solve(withTarget);
        return Knowledge.ofScores(List.of(centred(weights, mean)));
    }

    /** The principal components, each turned so that its largest weight is positive. */
    Knowledge components() {
        EigenDecomposition eigen = new EigenDecomposition(matrix);
        return Knowledge.ofScores(IntStream.range(0, Math.min(lesson.recipe().count(Setting.FEATURES), lesson.width()))
                .mapToObj(eigen::getEigenvector)
                .map(axis -> centred(axis, 0).times(axis.getMaxValue() >= -axis.getMinValue() ? 1 : -1))
                .toList());
    }

    /** Scores whose squares add up to the squared Mahalanobis distance, as a share of the outliers' least. */
    Knowledge anomalies() {
        RealMatrix upper = factorised(MIN_VARIANCE).getLT();
        List<Score> scores = new ArrayList<>();
        for (int i = 0; i < lesson.width(); i++) {
            RealVector row = new ArrayRealVector(lesson.width());
            row.setEntry(i, 1);
            MatrixUtils.solveUpperTriangularSystem(upper, row);
            scores.add(centred(row, 0));
        }
        double[] distances = lesson.cases().stream()
                .mapToDouble(each -> {
                    lesson.cancellation().throwIfCancelled();
                    return StatUtils.sumSq(each.scores(scores));
                })
                .sorted()
                .toArray();
        int outliers = (int) (distances.length * lesson.recipe().number(Setting.OUTLIER_RATE));
        double threshold = Math.max(distances[distances.length - 1 - outliers], MIN_VARIANCE) * MARGIN;
        return Knowledge.ofScores(scores.stream()
                .map(score -> score.times(1 / Math.sqrt(threshold)))
                .toList());
    }

    private CholeskyDecomposition factorised(double ridge) {
        RealMatrix ridged = matrix.copy();
        IntStream.range(0, lesson.width()).forEach(i -> ridged.addToEntry(i, i, ridge));
        return new CholeskyDecomposition(ridged, CholeskyDecomposition.DEFAULT_RELATIVE_SYMMETRY_THRESHOLD, 0);
    }

    private Score centred(RealVector weights, double atMeans) {
        return new Score(atMeans - weights.dotProduct(means), Doubles.asList(weights.toArray()));
    }

    /** Of the features, each case's times a factor. */
    private static RealVector meanOf(List<Case> cases, int width, ToDoubleFunction<Case> factor) {
        RealVector sums = new ArrayRealVector(width);
        for (Case each : cases) {
            for (int i = 0; i < each.features().length; i++) {
                sums.addToEntry(each.features()[i], each.values()[i] * factor.applyAsDouble(each));
            }
        }
        return sums.mapDivideToSelf(cases.size());
    }
}
