package dev.granary.model.mining;

import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of training.
 *
 * @param quality measures over the rows that were held out, by their names in the dictionary
 */
public record Learned(
        RowCounts rows,
        List<Predictor> predictors,
        @Nullable Target target,
        Knowledge knowledge,
        Map<String, Double> quality) {
    /** What is predicted. Its classes are in order, and empty unless it is classified. */
    public record Target(String name, SqlType type, List<Datum> classes) {}

    /** The usable rows are those of the query's that have a target, if one is needed. */
    public record RowCounts(long usable, long trained, long heldOut) {
        public boolean isSample() {
            return trained + heldOut < usable;
        }
    }

    public List<Predictor> used() {
        return predictors.stream().filter(Predictor::isUsed).toList();
    }

    public List<Datum> classes() {
        return target == null ? List.of() : target.classes();
    }
}
