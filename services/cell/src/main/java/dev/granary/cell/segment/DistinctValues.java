package dev.granary.cell.segment;

import dev.granary.arrow.ArrowBytes;
import dev.granary.model.segment.DistinctSketch;
import java.nio.ByteBuffer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.jspecify.annotations.Nullable;

/** Sketches a column's values, with one code for a value whatever width a segment gives it. Nothing is boxed. */
final class DistinctValues {
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private final DistinctSketch.Builder sketch = new DistinctSketch.Builder();

    void add(FieldVector vector, int nullCount) {
        int rows = vector.getValueCount();
        if (nullCount == rows) {
            return;
        }
        ByteBuffer data = ArrowBytes.view(vector.getDataBuffer());
        ByteBuffer validity = ArrowBytes.view(vector.getValidityBuffer());
        IntPredicate isSet = nullCount == 0 ? null : row -> ArrowBytes.bit(validity, row);
        switch (vector.getMinorType()) {
            case INT -> addInts(data, rows, isSet, 1);
            case DATEDAY -> addInts(data, rows, isSet, MICROS_PER_DAY);
            case BIGINT, TIMESTAMPMICRO -> addLongs(data, rows, isSet);
            case FLOAT8 -> addDoubles(data, rows, isSet);
            case DECIMAL -> addDecimals(data, rows, isSet, Math.pow(10, ((DecimalVector) vector).getScale()));
            case VARCHAR, VARBINARY -> addBytes(data, ArrowBytes.view(vector.getOffsetBuffer()), rows, isSet);
            default ->
                IntStream.range(0, rows)
                        .filter(row -> !vector.isNull(row))
                        .forEach(row -> addNumber(
                                vector instanceof BitVector bits
                                        ? bits.get(row)
                                        : ((FloatingPointVector) vector).getValueAsDouble(row)));
        }
    }

    DistinctSketch result() {
        return sketch.build();
    }

    private void addInts(ByteBuffer values, int rows, @Nullable IntPredicate isSet, long unit) {
        for (int row = 0; row < rows; row++) {
            if (isSet == null || isSet.test(row)) {
                sketch.add(values.getInt(4 * row) * unit);
            }
        }
    }

    private void addLongs(ByteBuffer values, int rows, @Nullable IntPredicate isSet) {
        for (int row = 0; row < rows; row++) {
            if (isSet == null || isSet.test(row)) {
                sketch.add(values.getLong(8 * row));
            }
        }
    }

    private void addDoubles(ByteBuffer values, int rows, @Nullable IntPredicate isSet) {
        for (int row = 0; row < rows; row++) {
            if (isSet == null || isSet.test(row)) {
                addNumber(values.getDouble(8 * row));
            }
        }
    }

    private void addDecimals(ByteBuffer values, int rows, @Nullable IntPredicate isSet, double one) {
        for (int row = 0; row < rows; row++) {
            if (isSet == null || isSet.test(row)) {
                long low = values.getLong(16 * row);
                long high = values.getLong(16 * row + 8);
                if (high == low >> 63 && Math.abs(low) < 1L << 53) {
                    addNumber(low / one);
                } else {
                    // A double would take neighbours for one value. These count again at another scale.
                    sketch.add(low + 31 * (high - (low >> 63)));
                }
            }
        }
    }

    private void addNumber(double value) {
        long whole = (long) value;
        sketch.add(whole == value ? whole : Double.doubleToLongBits(value));
    }

    private void addBytes(ByteBuffer bytes, ByteBuffer offsets, int rows, @Nullable IntPredicate isSet) {
        for (int row = 0; row < rows; row++) {
            if (isSet == null || isSet.test(row)) {
                sketch.add(codeOf(bytes, offsets.getInt(4 * row), offsets.getInt(4 * row + 4)));
            }
        }
    }

    private static long codeOf(ByteBuffer bytes, int start, int end) {
        long code = (long) end - start;
        if (code < Long.BYTES) {
            for (int at = start; at < end; at++) {
                code = (code << Byte.SIZE) | (bytes.get(at) & 0xff);
            }
            return code;
        }
        for (int at = start; at < end - Long.BYTES; at += Long.BYTES) {
            code = Long.rotateLeft((code + bytes.getLong(at)) * 0x9e3779b97f4a7c15L, 29);
        }
        return code + bytes.getLong(end - Long.BYTES);
    }
}
