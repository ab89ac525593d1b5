package dev.granary.cell.segment;

import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.DistinctSketch;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import java.math.BigDecimal;
import java.util.concurrent.ThreadLocalRandom;

/** The storage index of an encrypted segment, which rests in the catalog in the clear and so must not tell values. */
final class BlindStats {
    private BlindStats() {}

    static StoredColumn of(StoredColumn column, long rows) {
        ColumnStats stats = column.stats();
        BigDecimal bound = column.type().isExactNumber() && stats.nullCount() < rows ? boundOf(column) : null;
        return new StoredColumn(
                column.columnId(),
                column.nameInFile(),
                column.type(),
                new ColumnStats(
                        bound == null ? null : new Datum.Decimal(bound.negate()),
                        bound == null ? null : new Datum.Decimal(bound),
                        stats.nullCount(),
                        stats.hasNaN(),
                        sketchOf(stats.distinct().estimate(), rows)));
    }

    /** Arithmetic needs to know how many digits a column has, and no more. */
    private static BigDecimal boundOf(StoredColumn column) {
        int scale = column.type().scale();
        int digits = Math.min(
                Math.max(PhysicalType.integerDigits(column.width().magnitude()), 1), SqlType.MAX_PRECISION - scale);
        return BigDecimal.TEN.pow(digits).subtract(BigDecimal.ONE.movePointLeft(scale));
    }

    /** As many made-up values. Those that seldom repeat are taken to differ from the other segments' too. */
    private static DistinctSketch sketchOf(long values, long rows) {
        long first = values > rows / 2 ? ThreadLocalRandom.current().nextLong() : 0;
        DistinctSketch.Builder sketch = new DistinctSketch.Builder();
        for (long i = 0; i < Math.min(values, rows); i++) {
            sketch.add(first + i);
        }
        return sketch.build();
    }
}
