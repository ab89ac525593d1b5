package dev.granary.model.mining;

import dev.granary.model.type.SqlType;
import java.util.List;

/**
 * A column that a model was trained on, and how its values become features. A number is one feature. Bins and categories
 * have one each, then one for any other value and one for NULL; a value makes just one of those 1.
 *
 * @param mean stands in for a missing number
 * @param edges the greatest value of each bin but the last
 */
public record Predictor(
        String name,
        SqlType type,
        Form form,
        double mean,
        double deviation,
        List<Double> edges,
        List<String> categories) {
    public enum Form {
        NUMBER,
        BINS,
        CATEGORIES,
        // The rest are left out of the model.
        ALL_NULL,
        CONSTANT,
        IDENTIFIER
    }

    public static Predictor leftOut(String name, SqlType type, Form reason) {
        return new Predictor(name, type, reason, 0, 0, List.of(), List.of());
    }

    public boolean isUsed() {
        return width() > 0;
    }

    /** How many features it makes. */
    public int width() {
        return switch (form) {
            case NUMBER -> 1;
            case BINS, CATEGORIES -> nullSlot() + 1;
            case ALL_NULL, CONSTANT, IDENTIFIER -> 0;
        };
    }

    /** The feature of an unlisted category, or of the last bin. */
    public int otherSlot() {
        return edges.size() + categories.size();
    }

    public int nullSlot() {
        return otherSlot() + 1;
    }
}
