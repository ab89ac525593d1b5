package dev.granary.coordinator.mining;

import dev.granary.model.mining.Predictor;
import dev.granary.model.mining.Predictor.Form;
import dev.granary.model.type.Datum;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes features of rows, as the SQL that scores them will. */
final class Encoder {
    private final List<Predictor> predictors = new ArrayList<>();
    private final List<Integer> columns = new ArrayList<>();
    private final List<Map<Datum, Integer>> slots = new ArrayList<>();
    private final boolean scaled;

    /**
     * Takes a predictor for each of the rows' first columns.
     *
     * @param scaled whether numbers count in deviations from their mean
     */
    Encoder(List<Predictor> all, boolean scaled) {
        this.scaled = scaled;
        for (int column = 0; column < all.size(); column++) {
            if (all.get(column).isUsed()) {
                Map<Datum, Integer> known = new HashMap<>();
                all.get(column).categories().forEach(category -> known.put(Datum.of(category), known.size()));
                predictors.add(all.get(column));
                columns.add(column);
                slots.add(known);
            }
        }
    }

    int width() {
        return predictors.stream().mapToInt(Predictor::width).sum();
    }

    Case encode(Datum[] row, double target) {
        int[] features = new int[predictors.size()];
        double[] values = new double[predictors.size()];
        int first = 0;
        for (int i = 0; i < features.length; i++) {
            Predictor predictor = predictors.get(i);
            Datum value = row[columns.get(i)];
            if (predictor.form() == Form.NUMBER) {
                double number = value instanceof Datum.Real real ? real.value() : predictor.mean();
                features[i] = first;
                values[i] = scaled ? (number - predictor.mean()) / predictor.deviation() : number;
            } else {
                features[i] = first + slot(i, value);
                values[i] = 1;
            }
            first += predictor.width();
        }
        return new Case(features, values, target);
    }

    private int slot(int index, Datum value) {
        Predictor predictor = predictors.get(index);
        if (value instanceof Datum.Real real) {
            int found = Collections.binarySearch(predictor.edges(), real.value());
            return found >= 0 ? found : -found - 1;
        }
        return value.equals(Datum.NULL)
                ? predictor.nullSlot()
                : slots.get(index).getOrDefault(value, predictor.otherSlot());
    }
}
