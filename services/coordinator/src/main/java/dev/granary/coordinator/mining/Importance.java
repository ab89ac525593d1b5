package dev.granary.coordinator.mining;

import dev.granary.model.mining.Knowledge;
import java.util.ArrayList;
import java.util.List;
import org.tribuo.util.infotheory.InformationTheory;

/** How many bits each attribute tells of the target: their mutual information, by Tribuo. */
final class Importance {
    private Importance() {}

    static Knowledge learn(Lesson lesson) {
        List<Integer> targets = lesson.cases().stream().map(Case::label).toList();
        List<Double> importance = new ArrayList<>();
        for (int i = 0; i < lesson.cases().get(0).features().length; i++) {
            lesson.cancellation().throwIfCancelled();
            int predictor = i;
            List<Integer> values = lesson.cases().stream()
                    .map(each -> each.features()[predictor])
                    .toList();
            // What chance alone would give, by Miller and Madow. Without it, many categories would look informative.
            double bias = freedomOf(values) * freedomOf(targets) / (2 * targets.size() * Math.log(2));
            importance.add(Math.max(0, InformationTheory.mi(values, targets) - bias));
        }
        return Knowledge.ofImportance(importance);
    }

    private static double freedomOf(List<Integer> values) {
        return values.stream().distinct().count() - 1.0;
    }
}
