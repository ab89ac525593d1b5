package dev.granary.trino;

import io.airlift.slice.Slice;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.ByteArrayBlock;
import io.trino.spi.block.Int128ArrayBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.Chars;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VariableWidthType;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.Optional;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Int;
import org.jspecify.annotations.Nullable;

/** Copies one column of each Arrow batch into a block of its Trino type. A value that the type cannot hold is an error. */
final class ArrowColumn {
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int DECIMAL_BYTES = 16;

    private final GranaryColumn column;
    private final boolean days;
    /** For exact numbers, how many bytes each takes, and its scale. */
    private final int width;

    private final int scale;

    ArrowColumn(Field field, GranaryColumn column) {
        this.column = column;
        byte kind = field.typeType();
        days = kind == org.apache.arrow.flatbuf.Type.Date;
        width = kind == org.apache.arrow.flatbuf.Type.Int
                ? ((Int) field.type(new Int())).bitWidth() / Byte.SIZE
                : DECIMAL_BYTES;
        scale = kind == org.apache.arrow.flatbuf.Type.Decimal ? ((Decimal) field.type(new Decimal())).scale() : 0;
    }

    /** Takes its buffers from those of a batch. */
    Block read(int rows, boolean hasNulls, Iterator<Slice> buffers) {
        Slice validity = buffers.next();
        Slice values = buffers.next();
        boolean[] nulls = hasNulls ? nullsIn(validity, rows) : null;
        Optional<boolean[]> isNull = Optional.ofNullable(nulls);
        Type type = column.type();
        if (type instanceof VariableWidthType) {
            return text(rows, nulls, values, buffers.next());
        } else if (type instanceof TimestampType) {
            return new LongArrayBlock(rows, isNull, micros(rows, values));
        } else if (type instanceof DoubleType) {
            return new LongArrayBlock(rows, isNull, values.getLongs(0, rows));
        } else if (type instanceof RealType) {
            return new IntArrayBlock(rows, isNull, values.getInts(0, rows));
        } else if (type instanceof BooleanType) {
            byte[] truths = new byte[rows];
            for (int row = 0; row < rows; row++) {
                truths[row] = (byte) bit(values, row);
            }
            return new ByteArrayBlock(rows, isNull, truths);
        }
        return number(rows, nulls, values);
    }

    private long[] micros(int rows, Slice values) {
        if (!days) {
            return values.getLongs(0, rows);
        }
        long[] micros = new long[rows];
        for (int row = 0; row < rows; row++) {
            micros[row] = values.getInt(row * Integer.BYTES) * MICROS_PER_DAY;
        }
        return micros;
    }

    private Block number(int rows, boolean @Nullable [] nulls, Slice values) {
        DecimalType type = column.type() instanceof DecimalType decimal
                ? decimal
                : DecimalType.createDecimalType(Decimals.MAX_SHORT_PRECISION);
        boolean narrow = type.isShort();
        long bound = narrow ? Decimals.longTenToNth(type.getPrecision()) : 0;
        boolean sameScale = scale == type.getScale();
        long[] words = new long[narrow ? rows : 2 * rows];
        for (int row = 0; row < rows; row++) {
            if (nulls != null && nulls[row]) {
                continue;
            }
            long low = width == Integer.BYTES ? values.getInt(row * width) : values.getLong(row * width);
            long high = width == DECIMAL_BYTES ? values.getLong(row * width + Long.BYTES) : low >> 63;
            boolean surelyFits = narrow ? high == low >> 63 && -bound < low && low < bound : high == low >> 63;
            if (!sameScale || !surelyFits) {
                Int128 fitted = fit(Int128.valueOf(high, low), type);
                high = fitted.getHigh();
                low = fitted.getLow();
            }
            if (narrow) {
                words[row] = low;
            } else {
                words[2 * row] = high;
                words[2 * row + 1] = low;
            }
        }
        return narrow
                ? new LongArrayBlock(rows, Optional.ofNullable(nulls), words)
                : new Int128ArrayBlock(rows, Optional.ofNullable(nulls), words);
    }

    private Int128 fit(Int128 unscaled, DecimalType type) {
        if (scale == type.getScale() && !Decimals.overflows(unscaled, type.getPrecision())) {
            return unscaled;
        }
        BigDecimal value = new BigDecimal(unscaled.toBigInteger(), scale);
        if (value.stripTrailingZeros().scale() > type.getScale()
                || value.setScale(type.getScale()).precision() > type.getPrecision()) {
            throw doesNotFit();
        }
        return Int128.valueOf(value.setScale(type.getScale()).unscaledValue());
    }

    private Block text(int rows, boolean @Nullable [] nulls, Slice ends, Slice data) {
        int[] offsets = rows == 0 ? new int[1] : ends.getInts(0, rows + 1);
        Slice bytes = data.copy(0, offsets[rows]);
        if (column.type() instanceof CharType) {
            trimPadding(rows, offsets, bytes);
        }
        return new VariableWidthBlock(rows, bytes, offsets, Optional.ofNullable(nulls));
    }

    /** Trino keeps a CHAR without its padding. */
    private static void trimPadding(int rows, int[] offsets, Slice bytes) {
        for (int row = 0, from = offsets[0]; row < rows; row++) {
            int end = offsets[row + 1];
            int length = Chars.byteCountWithoutTrailingSpace(bytes, from, end - from);
            bytes.setBytes(offsets[row], bytes, from, length);
            offsets[row + 1] = offsets[row] + length;
            from = end;
        }
    }

    private static boolean[] nullsIn(Slice validity, int rows) {
        boolean[] nulls = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            nulls[row] = bit(validity, row) == 0;
        }
        return nulls;
    }

    private static int bit(Slice bits, int index) {
        return (bits.getByte(index >> 3) >> (index & 7)) & 1;
    }

    private TrinoException doesNotFit() {
        return new TrinoException(
                StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE,
                "A value of column %s does not fit its type, %s"
                        .formatted(column.name(), column.type().getDisplayName()));
    }
}
