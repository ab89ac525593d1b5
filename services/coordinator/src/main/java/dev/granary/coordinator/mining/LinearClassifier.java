package dev.granary.coordinator.mining;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import com.oracle.labs.mlrg.olcut.util.Pair;
import de.bwaldvogel.liblinear.FeatureNode;
import de.bwaldvogel.liblinear.Model;
import de.bwaldvogel.liblinear.Parameter;
import dev.granary.model.error.Cancellation;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.Score;
import dev.granary.sql.mining.Setting;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.optim.MaxEval;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.optim.univariate.BrentOptimizer;
import org.apache.commons.math3.optim.univariate.SearchInterval;
import org.apache.commons.math3.optim.univariate.UnivariateObjectiveFunction;
import org.tribuo.Dataset;
import org.tribuo.ImmutableFeatureMap;
import org.tribuo.ImmutableOutputInfo;
import org.tribuo.VariableInfo;
import org.tribuo.classification.Label;
import org.tribuo.classification.liblinear.LibLinearClassificationTrainer;
import org.tribuo.classification.liblinear.LinearClassificationType;
import org.tribuo.classification.liblinear.LinearClassificationType.LinearType;
import org.tribuo.common.liblinear.LibLinearModel;

/** Logistic regression and the linear SVM, by Tribuo's LIBLINEAR. With more than two classes, each is set against the rest. */
final class LinearClassifier extends LibLinearClassificationTrainer {
    private static final int MAX_ITERATIONS = 1000;
    private static final double TOLERANCE = 1e-6;
    private static final int ROWS_BETWEEN_CHECKS = 1024;
    private static final double MAX_STEEPNESS = 20;

    private final Cancellation cancellation;

    private LinearClassifier(LinearType solver, Lesson lesson) {
        super(
                new LinearClassificationType(solver),
                1 / lesson.recipe().number(Setting.REGULARIZATION),
                MAX_ITERATIONS,
                TOLERANCE,
                lesson.recipe().seed());
        this.cancellation = lesson.cancellation();
    }

    static Knowledge learn(Lesson lesson) {
        boolean margins = lesson.recipe().algorithm() == Algorithm.SVM;
        LibLinearModel<Label> model = new LinearClassifier(
                        margins ? LinearType.L2R_L2LOSS_SVC : LinearType.L2R_LR, lesson)
                .train(lesson.labelled());
        Model inner = model.getInnerModels().get(0);
        List<Score> scores = IntStream.range(lesson.classes() == 2 ? 1 : 0, lesson.classes())
                .mapToObj(label -> scoreOf(label, model, inner, lesson.width()))
                .toList();
        return Knowledge.ofScores(margins ? asLogOdds(scores, lesson) : scores);
    }

    /** With the intercept free, a value that has no weight counts as an average one. */
    @Override
    protected Parameter setupParameters(ImmutableOutputInfo<Label> labels) {
        Parameter parameters = super.setupParameters(labels);
        parameters.setRegularizeBias(false);
        return parameters;
    }

    /** The solver cannot be interrupted, but it reads every row in each step. */
    @Override
    protected Pair<FeatureNode[][], double[][]> extractData(
            Dataset<Label> data, ImmutableOutputInfo<Label> labels, ImmutableFeatureMap features) {
        Pair<FeatureNode[][], double[][]> extracted = super.extractData(data, labels, features);
        FeatureNode[][] rows = extracted.getA();
        for (int i = 0; i < rows.length; i += ROWS_BETWEEN_CHECKS) {
            rows[i][0] = new FeatureNode(rows[i][0].getIndex(), rows[i][0].getValue()) {
                @Override
                public double getValue() {
                    cancellation.throwIfCancelled();
                    return super.getValue();
                }
            };
        }
        return extracted;
    }

    private static Score scoreOf(int label, LibLinearModel<Label> model, Model inner, int width) {
        int position = Ints.indexOf(inner.getLabels(), model.getOutputIDInfo().getID(Lesson.labelOf(label)));
        double[] weights = new double[width];
        for (VariableInfo feature : model.getFeatureIDMap()) {
            weights[Lesson.positionOf(feature.getName())] =
                    inner.getDecfunCoef(model.getFeatureIDMap().getID(feature.getName()) + 1, position);
        }
        return new Score(inner.getDecfunBias(position), Doubles.asList(weights));
    }

    /** Scales margins so that they fit the classes best as log-odds. Unlike Platt's offset, that changes no prediction. */
    private static List<Score> asLogOdds(List<Score> scores, Lesson lesson) {
        int first = lesson.classes() - scores.size();
        UnivariateObjectiveFunction loss = new UnivariateObjectiveFunction(steepness -> {
            double sum = 0;
            for (Case each : lesson.cases()) {
                lesson.cancellation().throwIfCancelled();
                for (int i = 0; i < scores.size(); i++) {
                    double wrongness = steepness * each.score(scores.get(i)) * (each.label() == first + i ? -1 : 1);
                    sum += Math.max(wrongness, 0) + Math.log1p(Math.exp(-Math.abs(wrongness)));
                }
            }
            return sum;
        });
        double steepness = new BrentOptimizer(1e-3, 1e-3)
                .optimize(
                        loss,
                        GoalType.MINIMIZE,
                        new SearchInterval(1 / MAX_STEEPNESS, MAX_STEEPNESS),
                        MaxEval.unlimited())
                .getPoint();
        return scores.stream().map(score -> score.times(steepness)).toList();
    }
}
