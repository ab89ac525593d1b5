package dev.granary.model.mining;

import java.util.List;
import java.util.stream.IntStream;

/** One of the numbers that a model makes of a row. */
public record Feature(Predictor predictor, int slot) {
    /** In the order of a model's weights. */
    public static List<Feature> allOf(List<Predictor> predictors) {
        return predictors.stream()
                .flatMap(predictor ->
                        IntStream.range(0, predictor.width()).mapToObj(slot -> new Feature(predictor, slot)))
                .toList();
    }

    public boolean isNumber() {
        return predictor.form() == Predictor.Form.NUMBER;
    }
}
