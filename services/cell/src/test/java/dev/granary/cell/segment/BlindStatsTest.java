package dev.granary.cell.segment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.DistinctSketch;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class BlindStatsTest {
    @Test
    void segmentsThatDifferOnlyInTheirValuesLookAlike() {
        PhysicalType cents = new PhysicalType(PhysicalType.Kind.DECIMAL18, 2);
        StoredColumn pay = blind(cents, new Datum.Decimal(new BigDecimal("1234.56")));
        assertThat(pay).isEqualTo(blind(cents, new Datum.Decimal(new BigDecimal("-8000.01"))));
        assertThat(pay.width().magnitude()).isEqualByComparingTo("9999.99");
        assertThat(pay.stats().distinct().estimate()).isEqualTo(1);
        assertThat(blind(PhysicalType.TEXT, Datum.of("flu"))).isEqualTo(blind(PhysicalType.TEXT, Datum.of("measles")));
    }

    private static StoredColumn blind(PhysicalType type, Datum value) {
        DistinctSketch.Builder sketch = new DistinctSketch.Builder();
        sketch.add(value.hashCode());
        return BlindStats.of(
                new StoredColumn(1, "c1", type, new ColumnStats(value, value, 0, false, sketch.build())), 10);
    }
}
