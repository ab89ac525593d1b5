package dev.granary.coordinator.routine;

import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.Datum;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Values as a table function sees them. */
final class JavaValues {
    private JavaValues() {}

    static @Nullable Object of(Datum value) {
        if (value instanceof Datum.Decimal number) {
            // 100 would otherwise print as 1E+2.
            return number.value().setScale(Math.max(number.value().scale(), 0));
        } else if (value instanceof Datum.Real real) {
            return real.value();
        } else if (value instanceof Datum.Text text) {
            return text.value();
        } else if (value instanceof Datum.Moment moment) {
            return moment.value();
        } else if (value instanceof Datum.Bytes bytes) {
            return HexFormat.of().parseHex(bytes.hex());
        }
        return value instanceof Datum.Bool bool ? bool.value() : null;
    }

    static void add(@Nullable Object value, ColumnBuffer column) {
        if (value == null) {
            column.addNull();
        } else if (value instanceof CharSequence text) {
            column.add(Datum.of(text.toString()));
        } else if (value instanceof Double || value instanceof Float) {
            column.addReal(((Number) value).doubleValue(), value instanceof Float);
        } else if (value instanceof Long || value instanceof Integer) {
            column.addNumber(((Number) value).longValue(), 0);
        } else if (value instanceof Number number) {
            column.addNumber(number instanceof BigDecimal exact ? exact : new BigDecimal(number.toString()));
        } else if (value instanceof LocalDateTime moment) {
            column.add(new Datum.Moment(moment));
        } else if (value instanceof LocalDate day) {
            column.add(new Datum.Moment(day.atStartOfDay()));
        } else if (value instanceof Boolean bool) {
            column.addBoolean(bool);
        } else if (value instanceof byte[] bytes) {
            column.add(
                    bytes.length == 0
                            ? Datum.NULL
                            : new Datum.Bytes(HexFormat.of().withUpperCase().formatHex(bytes)));
        } else {
            throw new BadValue(
                    ErrorCode.TYPE_MISMATCH, "is a " + value.getClass().getName() + ", which no column takes");
        }
    }
}
