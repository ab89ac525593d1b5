package dev.granary.coordinator.result;

import static dev.granary.arrow.ArrowBytes.bit;
import static dev.granary.arrow.ArrowBytes.view;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.math.LongMath;
import dev.granary.arrow.ArrowTypes;
import dev.granary.model.format.ResultText;
import dev.granary.model.type.PhysicalType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;

/** Writes the values of one vector as text, straight from its memory. It is valid until the next batch is loaded. */
final class ValueWriter {
    private static final int LONG_DIGITS = 18;
    private static final long[] POWERS_OF_TEN = IntStream.rangeClosed(0, LONG_DIGITS)
            .mapToLong(n -> LongMath.pow(10, n))
            .toArray();
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
    private static final byte[] MIDNIGHT = "T00:00:00".getBytes(US_ASCII);

    private final FieldVector vector;
    private final PhysicalType type;
    private final TextStyle style;
    private final byte[] nullText;
    private final boolean hasNulls;
    private final ByteBuffer validity;
    private final ByteBuffer data;
    private final ByteBuffer offsets;

    ValueWriter(FieldVector vector, TextStyle style) {
        this.vector = vector;
        this.type = ArrowTypes.physicalType(vector.getField());
        this.style = style;
        this.nullText = style.nullText();
        this.hasNulls = vector.getNullCount() > 0;
        this.validity = view(vector.getValidityBuffer());
        this.data = view(vector.getDataBuffer());
        boolean variable = type.kind() == PhysicalType.Kind.TEXT || type.kind() == PhysicalType.Kind.BYTES;
        this.offsets = variable ? view(vector.getOffsetBuffer()) : data;
    }

    void write(int row, Bytes out) {
        if (hasNulls && !bit(validity, row)) {
            out.add(nullText);
            return;
        }
        switch (type.kind()) {
            case BOOLEAN -> out.add(bit(data, row) ? "true" : "false");
            case INT32 -> out.addNumber(data.getInt(row * Integer.BYTES));
            case INT64 -> out.addNumber(data.getLong(row * Long.BYTES));
            case DECIMAL18, DECIMAL38 -> writeDecimal(row, out);
            case FLOAT -> writeFloating(NumberOutput.toString(data.getFloat(row * Float.BYTES), true), out);
            case DOUBLE -> writeFloating(NumberOutput.toString(data.getDouble(row * Double.BYTES), true), out);
            case TEXT -> style.addText(out, data, start(row), start(row + 1) - start(row));
            case BYTES -> writeHex(row, out);
            case DATE -> writeMoment(data.getInt(row * Integer.BYTES), 0, out);
            case TIMESTAMP -> {
                long micros = data.getLong(row * Long.BYTES);
                writeMoment(Math.floorDiv(micros, MICROS_PER_DAY), Math.floorMod(micros, MICROS_PER_DAY), out);
            }
        }
    }

    private void writeDecimal(int row, Bytes out) {
        long low = data.getLong(row * DecimalVector.TYPE_WIDTH);
        long high = data.getLong(row * DecimalVector.TYPE_WIDTH + Long.BYTES);
        if (high != low >> (Long.SIZE - 1) || low == Long.MIN_VALUE || type.scale() > LONG_DIGITS) {
            writePlain(((DecimalVector) vector).getObject(row), out);
            return;
        }
        if (low < 0) {
            out.add('-');
        }
        long magnitude = Math.abs(low);
        long whole = magnitude / POWERS_OF_TEN[type.scale()];
        out.addNumber(whole);
        writeFraction(magnitude - whole * POWERS_OF_TEN[type.scale()], type.scale(), out);
    }

    private static void writePlain(BigDecimal number, Bytes out) {
        out.add(number.toPlainString());
        if (number.scale() > 0) {
            dropTrailingZeros(out);
        }
    }

    private static void writeFraction(long fraction, int digits, Bytes out) {
        if (fraction != 0) {
            out.add('.');
            out.addDigits(fraction, digits);
            dropTrailingZeros(out);
        }
    }

    /** For a number with a decimal point, which goes too if nothing follows it. */
    private static void dropTrailingZeros(Bytes out) {
        int end = out.size();
        while (out.array()[end - 1] == '0') {
            end--;
        }
        out.truncate(out.array()[end - 1] == '.' ? end - 1 : end);
    }

    private void writeFloating(String shortest, Bytes out) {
        if (!Character.isDigit(shortest.charAt(shortest.length() - 1))) {
            style.addQuote(out);
            out.add(shortest);
            style.addQuote(out);
        } else {
            out.add(ResultText.floating(shortest));
        }
    }

    private void writeHex(int row, Bytes out) {
        byte[] value = new byte[start(row + 1) - start(row)];
        data.get(start(row), value);
        style.addQuote(out);
        out.add(HexFormat.of().withUpperCase().formatHex(value));
        style.addQuote(out);
    }

    private void writeMoment(long epochDay, long microOfDay, Bytes out) {
        style.addQuote(out);
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        if (date.getYear() < 0 || date.getYear() > 9999) {
            out.add(date.toString());
        } else {
            out.addDigits(date.getYear(), 4);
            out.addPair('-', date.getMonthValue());
            out.addPair('-', date.getDayOfMonth());
        }
        if (microOfDay == 0) {
            out.add(MIDNIGHT);
        } else {
            int second = (int) (microOfDay / MICROS_PER_SECOND);
            out.addPair('T', second / 3600);
            out.addPair(':', second / 60 % 60);
            out.addPair(':', second % 60);
            writeFraction(microOfDay % MICROS_PER_SECOND, 6, out);
        }
        style.addQuote(out);
    }

    private int start(int row) {
        return offsets.getInt(row * Integer.BYTES);
    }
}
