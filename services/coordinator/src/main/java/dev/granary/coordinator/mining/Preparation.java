package dev.granary.coordinator.mining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.granary.model.mining.Predictor;
import dev.granary.model.mining.Predictor.Form;
import dev.granary.model.type.Datum;
import dev.granary.sql.mining.TrainingQuery;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/** Decides from a column's training values how it becomes features, or that it tells nothing. */
final class Preparation {
    private static final int BINS = 10;

    private Preparation() {}

    /** @param binned whether numbers are cut into bins of about equal counts */
    static Predictor of(TrainingQuery.Input input, List<Datum> values, boolean binned, int maxCategories) {
        List<Datum> present =
                values.stream().filter(value -> !value.equals(Datum.NULL)).toList();
        if (present.isEmpty()) {
            return leftOut(input, Form.ALL_NULL);
        } else if (values.stream().allMatch(values.get(0)::equals)) {
            return leftOut(input, Form.CONSTANT);
        } else if (present.get(0) instanceof Datum.Text) {
            return categories(input, present, maxCategories);
        }
        double[] numbers = present.stream()
                .mapToDouble(value -> ((Datum.Real) value).value())
                .sorted()
                .toArray();
        if (binned) {
            return new Predictor(input.name(), input.type(), Form.BINS, 0, 0, edges(numbers), List.of());
        }
        SummaryStatistics statistics = new SummaryStatistics();
        Arrays.stream(numbers).forEach(statistics::addValue);
        double deviation = statistics.getStandardDeviation();
        return deviation > 0
                ? new Predictor(
                        input.name(), input.type(), Form.NUMBER, statistics.getMean(), deviation, List.of(), List.of())
                : leftOut(input, Form.CONSTANT);
    }

    /** The commonest values. One that occurs once teaches nothing, and would give its row away. */
    private static Predictor categories(TrainingQuery.Input input, List<Datum> present, int most) {
        Multiset<Datum> counts = HashMultiset.create(present);
        List<String> kept = counts.elementSet().stream()
                .filter(value -> counts.count(value) > 1)
                .sorted(Comparator.<Datum>comparingInt(counts::count).reversed().thenComparing(Datum::compare))
                .limit(most)
                .sorted(Datum::compare)
                .map(value -> ((Datum.Text) value).value())
                .toList();
        int different = counts.elementSet().size();
        return kept.isEmpty() || (different > most && different > present.size() / 2)
                ? leftOut(input, Form.IDENTIFIER)
                : new Predictor(input.name(), input.type(), Form.CATEGORIES, 0, 0, List.of(), kept);
    }

    private static List<Double> edges(double[] sorted) {
        double greatest = sorted[sorted.length - 1];
        List<Double> below = Arrays.stream(sorted)
                .filter(value -> value < greatest)
                .distinct()
                .boxed()
                .toList();
        if (below.size() < BINS) {
            return below;
        }
        return IntStream.range(1, BINS)
                .mapToObj(bin -> Math.min(sorted[bin * sorted.length / BINS], below.get(below.size() - 1)))
                .distinct()
                .toList();
    }

    private static Predictor leftOut(TrainingQuery.Input input, Form reason) {
        return Predictor.leftOut(input.name(), input.type(), reason);
    }
}
