package dev.granary.cell.segment;

import static dev.granary.arrow.ArrowBytes.bit;
import static dev.granary.arrow.ArrowBytes.view;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;

/** Finds the rows that hold a vector's least and greatest values. Every loaded value passes here, so nothing is boxed. */
final class Extremes {
    final int nullCount;
    /** Both are -1 if every value is NULL or NaN. */
    int minRow = -1;

    int maxRow = -1;
    boolean hasNaN;

    private final FieldVector vector;
    private final int rows;
    private final ByteBuffer validity;
    private long minHigh;
    private long minLow;
    private long maxHigh;
    private long maxLow;

    Extremes(FieldVector vector) {
        this.vector = vector;
        this.rows = vector.getValueCount();
        this.validity = view(vector.getValidityBuffer());
        this.nullCount = vector.getNullCount();
        if (nullCount == rows) {
            return;
        }
        switch (vector.getMinorType()) {
            case BIT -> scanBits((BitVector) vector);
            case INT, DATEDAY -> scanInts(view(vector.getDataBuffer()));
            case BIGINT, TIMESTAMPMICRO -> scanLongs(view(vector.getDataBuffer()));
            case DECIMAL -> scanDecimals(view(vector.getDataBuffer()));
            case FLOAT4, FLOAT8 -> scanReals(view(vector.getDataBuffer()), vector instanceof Float4Vector);
            case VARCHAR, VARBINARY -> scanBytes(view(vector.getOffsetBuffer()));
            default -> throw new IllegalArgumentException("No physical type matches " + vector.getField());
        }
    }

    private void scanBits(BitVector bits) {
        for (int row = 0; row < rows; row++) {
            if (isSet(row)) {
                offer(row, bits.get(row), 0);
            }
        }
    }

    private void scanInts(ByteBuffer values) {
        for (int row = 0; row < rows; row++) {
            if (isSet(row)) {
                offer(row, values.getInt(4 * row), 0);
            }
        }
    }

    private void scanLongs(ByteBuffer values) {
        for (int row = 0; row < rows; row++) {
            if (isSet(row)) {
                offer(row, values.getLong(8 * row), 0);
            }
        }
    }

    private void scanDecimals(ByteBuffer values) {
        for (int row = 0; row < rows; row++) {
            if (isSet(row)) {
                // The low half is unsigned; flipping its top bit lets it compare as signed.
                offer(row, values.getLong(16 * row + 8), values.getLong(16 * row) ^ Long.MIN_VALUE);
            }
        }
    }

    private void scanReals(ByteBuffer values, boolean narrow) {
        for (int row = 0; row < rows; row++) {
            if (isSet(row)) {
                double value = narrow ? values.getFloat(4 * row) : values.getDouble(8 * row);
                long bits = Double.doubleToRawLongBits(value);
                if (Double.isNaN(value)) {
                    hasNaN = true;
                } else {
                    offer(row, bits < 0 ? bits ^ Long.MAX_VALUE : bits, 0);
                }
            }
        }
    }

    /** UTF-8 sorts as code points do. */
    private void scanBytes(ByteBuffer offsets) {
        ByteBuffer bytes =
                vector.getDataBuffer().nioBuffer(0, offsets.getInt(4 * rows)).order(ByteOrder.BIG_ENDIAN);
        long minKey = 0;
        long maxKey = 0;
        for (int row = 0; row < rows; row++) {
            if (!isSet(row)) {
                continue;
            }
            int start = offsets.getInt(4 * row);
            int length = offsets.getInt(4 * row + 4) - start;
            long key = sortKey(bytes, start, length);
            boolean cut = length >= Long.BYTES;
            if (minRow < 0 || key < minKey || (cut && key == minKey && compare(bytes, offsets, row, minRow) < 0)) {
                minRow = row;
                minKey = key;
            }
            if (maxRow < 0 || key > maxKey || (cut && key == maxKey && compare(bytes, offsets, row, maxRow) > 0)) {
                maxRow = row;
                maxKey = key;
            }
        }
    }

    /** Seven bytes and then the length, capped at eight: it orders values, unless both are longer and start alike. */
    private static long sortKey(ByteBuffer bytes, int start, int length) {
        int kept = Math.min(length, Long.BYTES - 1);
        long word = 0;
        if (bytes.limit() - start >= Long.BYTES) {
            word = bytes.getLong(start) & ~(-1L >>> (kept * Byte.SIZE));
        } else {
            for (int i = 0; i < kept; i++) {
                word |= (bytes.get(start + i) & 0xffL) << (56 - i * Byte.SIZE);
            }
        }
        return (word | Math.min(length, Long.BYTES)) ^ Long.MIN_VALUE;
    }

    /** For values whose keys are equal and cut. It goes on by the keys of their next seven bytes. */
    private static int compare(ByteBuffer bytes, ByteBuffer offsets, int left, int right) {
        int leftAt = offsets.getInt(4 * left);
        int rightAt = offsets.getInt(4 * right);
        while (true) {
            leftAt += Long.BYTES - 1;
            rightAt += Long.BYTES - 1;
            int leftLength = offsets.getInt(4 * left + 4) - leftAt;
            int order = Long.compare(
                    sortKey(bytes, leftAt, leftLength),
                    sortKey(bytes, rightAt, offsets.getInt(4 * right + 4) - rightAt));
            if (order != 0 || leftLength < Long.BYTES) {
                return order;
            }
        }
    }

    private void offer(int row, long high, long low) {
        if (minRow < 0 || high < minHigh || (high == minHigh && low < minLow)) {
            minRow = row;
            minHigh = high;
            minLow = low;
        }
        if (maxRow < 0 || high > maxHigh || (high == maxHigh && low > maxLow)) {
            maxRow = row;
            maxHigh = high;
            maxLow = low;
        }
    }

    private boolean isSet(int row) {
        return nullCount == 0 || bit(validity, row);
    }
}
