package dev.granary.model.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table or view as another engine is told of it. The figures are null unless it is a table of which the reader sees every value. */
public record TableDescription(
        String schema, String name, @Nullable Long rows, List<Field> columns) {
    /**
     * A column and its type.
     *
     * @param size 0 for a bare NUMBER
     * @param scale for a bare NUMBER, the one that holds all its values in the snapshot
     * @param comparable whether a condition can compare the values, as they are sent, with literals
     */
    public record Field(
            String name,
            String kind,
            int size,
            int scale,
            boolean comparable,
            @Nullable Figures figures) {}

    /** The bounds are numbers, or microseconds since 1970. */
    public record Figures(
            double nullFraction,
            long distinct,
            @Nullable Double min,
            @Nullable Double max) {}
}
