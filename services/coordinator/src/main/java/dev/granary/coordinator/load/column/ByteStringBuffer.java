package dev.granary.coordinator.load.column;

import dev.granary.model.catalog.Column;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.Width;
import java.util.Arrays;

/** Values of varying length, held end to end. A row's number is its start in the high half and its length in the low. */
abstract sealed class ByteStringBuffer extends ColumnBuffer permits TextBuffer, GeometryBuffer, RawBuffer {
    /** The declared length, which a CLOB or BLOB lacks. */
    final int limit;

    byte[] data = new byte[0];
    private int used;
    /** The bytes of rows that share another's data until they are encoded. */
    private long repeated;

    ByteStringBuffer(Column column, ValueRules rules) {
        super(column, rules);
        limit = column.type().size() == 0 ? Integer.MAX_VALUE : column.type().size();
    }

    /** Adds a row of this length, and returns where in {@link #data} the caller must put it. */
    final int allot(int length) {
        int start = used;
        if (length > data.length - start) {
            data = Arrays.copyOf(data, Math.addExact(start, Math.max(length, start / 2)));
        }
        used += length;
        values[size++] = (long) start << 32 | length;
        return start;
    }

    final int start(int row) {
        return (int) (values[row] >>> 32);
    }

    final int end(int row) {
        return start(row) + (int) values[row];
    }

    final BadValue tooLong(int length, String unit) {
        return new BadValue(
                ErrorCode.VALUE_TOO_LONG, "has %d %s, which is too long for %s".formatted(length, unit, column.type()));
    }

    @Override
    final void copyValue(int row, ColumnBuffer target) {
        if (!(this instanceof RawBuffer)) {
            target.addText(data, start(row), end(row));
        } else {
            target.addBytes(data, start(row), end(row));
        }
    }

    @Override
    public final void repeatLast() {
        repeated += (int) values[size - 1];
        super.repeatLast();
    }

    @Override
    final Width encodeValues(int[] order, int from, int to, BlockWriter out) {
        int count = to - from;
        long[] spans = gather(order, from, to, out);
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += (int) spans[i];
        }
        out.putInt(total);
        int at = out.advance(total);
        byte[] target = out.bytes();
        for (int i = 0; i < count; i++) {
            int length = (int) spans[i];
            Words.append(data, (int) (spans[i] >>> 32), target, at, length);
            at += length;
            spans[i] = length;
        }
        out.putLongs(spans, count);
        return Width.empty(column.type());
    }

    @Override
    public final long hash(int row) {
        long hash = 0;
        for (int i = start(row), end = end(row); i < end; i++) {
            hash = hash * 31 + data[i];
        }
        return hash;
    }

    @Override
    final boolean sameValue(int row, int other) {
        return Arrays.equals(data, start(row), end(row), data, start(other), end(other));
    }

    @Override
    public final long bytesUsed() {
        return super.bytesUsed() + used + repeated;
    }

    @Override
    public final void clear() {
        super.clear();
        used = 0;
        repeated = 0;
    }
}
