package dev.granary.coordinator.load.column;

import com.google.common.base.Utf8;
import dev.granary.model.catalog.Column;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.Datum;
import dev.granary.model.type.Width;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * The values of one column, checked and as they will be stored. Every value that enters a table passes through one of
 * the {@code add} methods, which convert it exactly, or round it if the rules allow, or throw {@link BadValue} and add
 * nothing. Callers {@link #reserve} room first.
 */
public abstract sealed class ColumnBuffer
        permits NumberBuffer, RealBuffer, DatetimeBuffer, BooleanBuffer, ByteStringBuffer {
    final Column column;
    final ValueRules rules;
    /** A number for each row, whose meaning is the subclass's. */
    long[] values = new long[0];

    int size;
    private boolean[] nulls = new boolean[0];
    private boolean hasNulls;

    ColumnBuffer(Column column, ValueRules rules) {
        this.column = column;
        this.rules = rules;
    }

    public static ColumnBuffer of(Column column, ValueRules rules) {
        return switch (column.type().kind()) {
            case NUMBER -> new NumberBuffer(column, rules);
            case BINARY_FLOAT, BINARY_DOUBLE -> new RealBuffer(column, rules);
            case CHAR, VARCHAR2, CLOB -> new TextBuffer(column, rules);
            case SDO_GEOMETRY -> new GeometryBuffer(column, rules);
            case RAW, BLOB -> new RawBuffer(column, rules);
            case DATE, TIMESTAMP -> new DatetimeBuffer(column, rules);
            case BOOLEAN -> new BooleanBuffer(column, rules);
            case INTERVAL_YEAR_TO_MONTH, INTERVAL_DAY_TO_SECOND, TIMESTAMP_WITH_TIME_ZONE ->
                throw column.type().notStorable();
        };
    }

    public final Column column() {
        return column;
    }

    public final int size() {
        return size;
    }

    public final void reserve(int rows) {
        if (size + rows > values.length) {
            grow(Math.max(size + rows, size + size / 2));
        }
    }

    public void clear() {
        if (hasNulls) {
            Arrays.fill(nulls, 0, size, false);
            hasNulls = false;
        }
        size = 0;
    }

    public long bytesUsed() {
        return (long) size * Long.BYTES;
    }

    public final void addNull() {
        if (column.notNull()) {
            throw new BadValue(ErrorCode.NULL_NOT_ALLOWED, "is not allowed, because the column is NOT NULL");
        }
        addPlaceholder();
    }

    /** Fills the place of a row that will be left out, with a NULL that even a NOT NULL column takes. */
    public final void addPlaceholder() {
        hasNulls = true;
        nulls[size] = true;
        storeNull();
    }

    /** Adds the values of the rows {@code order[from..to)} to another column, which checks them afresh. */
    public final void copyTo(int[] order, int from, int to, ColumnBuffer target) {
        for (int i = from; i < to; i++) {
            if (nulls[order[i]]) {
                target.addNull();
            } else {
                copyValue(order[i], target);
            }
        }
    }

    abstract void copyValue(int row, ColumnBuffer target);

    /** Adds the value that some valid UTF-8 spells. The range is not empty. */
    public abstract void addText(byte[] text, int from, int to);

    /** Adds a binary value, which every column but a binary one takes as text. The range is not empty. */
    public void addBytes(byte[] bytes, int from, int to) {
        if (!Utf8.isWellFormed(bytes, from, to - from)) {
            throw new BadValue(ErrorCode.TYPE_MISMATCH, "is not valid UTF-8, so only a RAW or BLOB column can hold it");
        }
        addText(bytes, from, to);
    }

    public void addNumber(long unscaled, int scale) {
        addNumber(BigDecimal.valueOf(unscaled, scale));
    }

    public void addNumber(BigDecimal value) {
        throw mismatch("a number");
    }

    /** Adds a floating value, which is {@code single} if it was a 32-bit float and so prints with fewer digits. */
    public void addReal(double value, boolean single) {
        if (!Double.isFinite(value)) {
            throw new BadValue(ErrorCode.INVALID_NUMBER, "can be stored only as BINARY_FLOAT or BINARY_DOUBLE");
        }
        addNumber(RealBuffer.digitsOf(value, single));
    }

    public void addBoolean(boolean value) {
        addNumber(value ? 1 : 0, 0);
    }

    public void addMoment(long epochSecond, int nanos) {
        throw mismatch("a date");
    }

    final void addMoment(LocalDateTime moment) {
        addMoment(moment.toEpochSecond(ZoneOffset.UTC), moment.get(ChronoField.NANO_OF_SECOND));
    }

    public final void add(Datum datum) {
        if (datum instanceof Datum.Decimal number) {
            addNumber(number.value());
        } else if (datum instanceof Datum.Real real) {
            addReal(real.value(), false);
        } else if (datum instanceof Datum.Moment moment) {
            addMoment(moment.value());
        } else if (datum instanceof Datum.Bool bool) {
            addBoolean(bool.value());
        } else if (datum instanceof Datum.Text text) {
            byte[] bytes = text.value().getBytes(StandardCharsets.UTF_8);
            addText(bytes, 0, bytes.length);
        } else if (datum instanceof Datum.Bytes raw) {
            byte[] bytes = HexFormat.of().parseHex(raw.hex());
            addBytes(bytes, 0, bytes.length);
        } else {
            addNull();
        }
    }

    /** Adds the last row's value again. */
    public void repeatLast() {
        nulls[size] = nulls[size - 1];
        values[size] = values[size - 1];
        size++;
    }

    public final Datum datum(int row) {
        return nulls[row] ? Datum.NULL : valueAt(row);
    }

    /** Equal for rows that {@link #same} calls the same. */
    public long hash(int row) {
        return values[row];
    }

    /** Whether two rows are certain to hold the same value. */
    public final boolean same(int row, int other) {
        return nulls[row] == nulls[other] && sameValue(row, other);
    }

    /**
     * Writes the rows {@code order[from..to)} in the form that {@link VectorFiller} reads.
     *
     * @return what it takes to hold them
     */
    public final Width encode(int[] order, int from, int to, BlockWriter out) {
        out.putByte(hasNulls ? 1 : 0);
        if (hasNulls) {
            long[] flags = out.scratch(to - from);
            for (int i = from; i < to; i++) {
                flags[i - from] = nulls[order[i]] ? 1 : 0;
            }
            out.putLongs(flags, to - from);
        }
        return encodeValues(order, from, to, out);
    }

    abstract Datum valueAt(int row);

    Width encodeValues(int[] order, int from, int to, BlockWriter out) {
        out.putLongs(gather(order, from, to, out), to - from);
        return Width.empty(column.type());
    }

    boolean sameValue(int row, int other) {
        return values[row] == values[other];
    }

    void storeNull() {
        values[size++] = 0;
    }

    void grow(int capacity) {
        values = Arrays.copyOf(values, capacity);
        nulls = Arrays.copyOf(nulls, capacity);
    }

    final long[] gather(int[] order, int from, int to, BlockWriter out) {
        long[] gathered = out.scratch(to - from);
        long[] source = values;
        for (int i = from; i < to; i++) {
            gathered[i - from] = source[order[i]];
        }
        return gathered;
    }

    final void requireRounding(ErrorCode code) {
        if (!rules.round()) {
            throw new BadValue(
                    code,
                    "has more digits than " + column.type() + " keeps; set the option round=true to accept the loss");
        }
    }

    final BadValue mismatch(String what) {
        return new BadValue(ErrorCode.TYPE_MISMATCH, "is " + what + ", which " + column.type() + " cannot hold");
    }

    static String string(byte[] text, int from, int to) {
        return new String(text, from, to - from, StandardCharsets.UTF_8);
    }
}
