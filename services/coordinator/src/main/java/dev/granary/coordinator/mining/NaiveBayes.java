package dev.granary.coordinator.mining;

import com.google.common.primitives.Doubles;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.Score;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.util.MathArrays;
import org.tribuo.Model;
import org.tribuo.MutableDataset;
import org.tribuo.classification.Label;
import org.tribuo.classification.mnb.MultinomialNaiveBayesTrainer;
import org.tribuo.impl.ArrayExample;

/** Naive Bayes over categories and bins. Tribuo gives the likelihoods, but leaves out how common each class is. */
final class NaiveBayes {
    private NaiveBayes() {}

    static Knowledge learn(Lesson lesson) {
        MutableDataset<Label> dataset = lesson.labelled();
        // Tribuo smooths only the features that it has met with a class, so each class meets all in a row of no weight.
        String[] names = dataset.getFeatureMap().keySet().toArray(String[]::new);
        for (int label = 0; label < lesson.classes(); label++) {
            dataset.add(new ArrayExample<>(Lesson.labelOf(label), names, new double[names.length]));
        }
        Model<Label> model = new MultinomialNaiveBayesTrainer().train(dataset);

        double[] rows = new double[lesson.classes()];
        lesson.cases().forEach(each -> rows[each.label()]++);
        double[][] weights = new double[lesson.classes()][lesson.width()];
        model.getTopFeatures(-1)
                .forEach((label, features) -> features.forEach(feature ->
                        weights[Lesson.positionOf(label)][Lesson.positionOf(feature.getA())] = feature.getB()));
        if (lesson.classes() == 2) {
            return Knowledge.ofScores(List.of(new Score(
                    Math.log(rows[1] / rows[0]), Doubles.asList(MathArrays.ebeSubtract(weights[1], weights[0])))));
        }
        return Knowledge.ofScores(IntStream.range(0, lesson.classes())
                .mapToObj(label ->
                        new Score(Math.log(rows[label] / lesson.cases().size()), Doubles.asList(weights[label])))
                .toList());
    }
}
