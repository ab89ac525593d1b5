package dev.granary.model.segment;

import dev.granary.model.type.Datum;
import org.jspecify.annotations.Nullable;

/**
 * A segment's storage index for one column. No value other than NaN lies outside the bounds, but a bound need not be a
 * value: long text is cut. A missing bound means "read it". Exact numbers have exact bounds unless all are NULL.
 *
 * @param box only for geometries, and not for all of them
 */
public record ColumnStats(
        @Nullable Datum min,
        @Nullable Datum max,
        long nullCount,
        boolean hasNaN,
        DistinctSketch distinct,
        @Nullable Box box) {
    public ColumnStats(
            @Nullable Datum min, @Nullable Datum max, long nullCount, boolean hasNaN, DistinctSketch distinct) {
        this(min, max, nullCount, hasNaN, distinct, null);
    }
}
