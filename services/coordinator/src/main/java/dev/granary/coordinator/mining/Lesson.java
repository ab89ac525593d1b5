package dev.granary.coordinator.mining;

import dev.granary.model.error.Cancellation;
import dev.granary.sql.mining.Recipe;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tribuo.MutableDataset;
import org.tribuo.Output;
import org.tribuo.OutputFactory;
import org.tribuo.classification.Label;
import org.tribuo.classification.LabelFactory;
import org.tribuo.impl.ArrayExample;
import org.tribuo.provenance.SimpleDataSourceProvenance;

/**
 * What a learner is given.
 *
 * @param width how many features there are
 * @param classes how many there are; 0 unless the target is classified
 */
record Lesson(Recipe recipe, List<Case> cases, int width, int classes, Cancellation cancellation) {
    /** Tribuo orders features by their names, and these sort as their positions do. */
    private static final List<String> NAMES = IntStream.range(0, Training.MAX_FEATURES)
            .mapToObj(feature -> String.format(Locale.ROOT, "%04d", feature))
            .toList();

    static String nameOf(int feature) {
        return NAMES.get(feature);
    }

    static int positionOf(String name) {
        return Integer.parseInt(name);
    }

    static Label labelOf(int position) {
        return new Label(Integer.toString(position));
    }

    MutableDataset<Label> labelled() {
        return dataset(new LabelFactory(), each -> labelOf(each.label()));
    }

    <T extends Output<T>> MutableDataset<T> dataset(OutputFactory<T> outputs, Function<Case, T> output) {
        MutableDataset<T> dataset = new MutableDataset<>(new SimpleDataSourceProvenance("query", outputs), outputs);
        for (Case each : cases) {
            cancellation.throwIfCancelled();
            String[] names =
                    Arrays.stream(each.features()).mapToObj(Lesson::nameOf).toArray(String[]::new);
            dataset.add(new ArrayExample<>(output.apply(each), names, each.values()));
        }
        return dataset;
    }
}
