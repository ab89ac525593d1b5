package dev.granary.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.granary.model.catalog.TableDescription;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.Block;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Int128;
import java.math.BigDecimal;
import java.util.List;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Type;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Numbers that arrive with another scale than was described, as an external table's can. The precision 0 is a bare NUMBER. */
class ArrowColumnTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            -1.5,                                  0, 3, -1.500
            -1.500,                                0, 1, -1.5
            0.000,                                 2, 2, 0.00
            99.90,                                 3, 1, 99.9
            -12.00,                                2, 0, -12
            999999999999999999999999999999999999,  0, 2, 999999999999999999999999999999999999.00
            """)
    void aNumberKeepsItsValue(BigDecimal sent, int precision, int scale, BigDecimal expected) {
        assertThat(read(sent, precision, scale)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            1.25,                                  0,  1, 'decimal(38,1)'
            0.5,                                   9,  0, bigint
            -100.0,                                3,  1, 'decimal(3,1)'
            18446744073709551617,                  18, 0, bigint
            10000000000000000000,                  19, 0, 'decimal(19,0)'
            1000000000000000000000000000000000000, 0,  2, 'decimal(38,2)'
            """)
    void aNumberIsNeverRoundedOrCut(BigDecimal sent, int precision, int scale, String type) {
        assertThatThrownBy(() -> read(sent, precision, scale))
                .hasMessage("A value of column N does not fit its type, " + type);
    }

    private static BigDecimal read(BigDecimal sent, int precision, int scale) {
        GranaryColumn column =
                GranaryColumn.of(new TableDescription.Field("N", "NUMBER", precision, scale, true, null));
        Int128 digits = Int128.valueOf(sent.unscaledValue());
        Slice values = Slices.allocate(Int128.SIZE);
        values.setLong(0, digits.getLow());
        values.setLong(Long.BYTES, digits.getHigh());
        Block block = new ArrowColumn(decimalField(sent.scale()), column)
                .read(1, false, List.of(Slices.EMPTY_SLICE, values).iterator());
        return column.type() instanceof DecimalType decimal
                ? Decimals.readBigDecimal(decimal, block, 0)
                : BigDecimal.valueOf(column.type().getLong(block, 0));
    }

    private static Field decimalField(int scale) {
        FlatBufferBuilder bytes = new FlatBufferBuilder();
        int type = Decimal.createDecimal(bytes, Decimals.MAX_PRECISION, scale, 128);
        bytes.finish(Field.createField(bytes, 0, true, Type.Decimal, type, 0, 0, 0));
        return Field.getRootAsField(bytes.dataBuffer());
    }
}
