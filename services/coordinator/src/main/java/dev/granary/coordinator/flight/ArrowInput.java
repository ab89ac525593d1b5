package dev.granary.coordinator.flight;

import com.google.common.base.Utf8;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Reads the Arrow types that clients send, which are more than those that Granary makes. */
final class ArrowInput {
    private ArrowInput() {}

    static List<List<Datum>> rowsOf(VectorSchemaRoot batch) {
        batch.getSchema().getFields().forEach(ArrowInput::sqlTypeOf);
        return IntStream.range(0, batch.getRowCount())
                .mapToObj(row -> batch.getFieldVectors().stream()
                        .map(vector -> datum(vector, row))
                        .toList())
                .toList();
    }

    /** The type of a column that holds a field's values. A time with a zone becomes UTC. */
    static String sqlTypeOf(Field field) {
        ArrowType type = field.getType();
        if (field.getDictionary() != null) {
            throw unsupported(field, "dictionary-encoded");
        }
        return switch (type.getTypeID()) {
            case Bool -> "BOOLEAN";
            case Int ->
                "NUMBER(%d)"
                        .formatted(Map.of(8, 3, 16, 5, 32, 10).getOrDefault(((ArrowType.Int) type).getBitWidth(), 20));
            case Decimal ->
                "NUMBER(%d,%d)"
                        .formatted(((ArrowType.Decimal) type).getPrecision(), ((ArrowType.Decimal) type).getScale());
            case FloatingPoint ->
                switch (((ArrowType.FloatingPoint) type).getPrecision()) {
                    case DOUBLE -> "BINARY_DOUBLE";
                    case SINGLE -> "BINARY_FLOAT";
                    case HALF -> throw unsupported(field, "a half float");
                };
            case Utf8, LargeUtf8, Null -> "CLOB";
            case Binary, LargeBinary, FixedSizeBinary -> "BLOB";
            case Date -> "DATE";
            case Timestamp -> "TIMESTAMP";
            default -> throw unsupported(field, "a " + type.getTypeID());
        };
    }

    /** For a field that {@link #sqlTypeOf} takes. */
    static Datum datum(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return Datum.NULL;
        } else if (vector instanceof TimeStampVector times) {
            long perSecond = switch (((ArrowType.Timestamp) vector.getField().getType()).getUnit()) {
                case SECOND -> 1;
                case MILLISECOND -> 1000;
                case MICROSECOND -> 1_000_000;
                case NANOSECOND -> 1_000_000_000;
            };
            return moment(
                    Math.floorDiv(times.get(row), perSecond),
                    Math.floorMod(times.get(row), perSecond) * (1_000_000_000 / perSecond));
        } else if (vector instanceof DateDayVector days) {
            return moment(Duration.ofDays(days.get(row)).toSeconds(), 0);
        } else if (vector instanceof UInt8Vector wide) {
            return new Datum.Decimal(new BigDecimal(wide.getObjectNoOverflow(row)));
        } else if (vector instanceof BaseIntVector whole) {
            return Datum.of(whole.getValueAsLong(row));
        } else if (vector instanceof FloatingPointVector real) {
            return new Datum.Real(real.getValueAsDouble(row));
        }
        Object value = vector.getObject(row);
        if (value instanceof LocalDateTime day) {
            return moment(day.toEpochSecond(ZoneOffset.UTC), 0);
        } else if (value instanceof BigDecimal number) {
            return new Datum.Decimal(number);
        } else if (value instanceof byte[] bytes) {
            return bytes.length == 0
                    ? Datum.NULL
                    : new Datum.Bytes(HexFormat.of().withUpperCase().formatHex(bytes));
        }
        return value instanceof Boolean flag ? new Datum.Bool(flag) : Datum.of(String.valueOf(value));
    }

    private static Datum moment(long seconds, long nanos) {
        if (seconds < LocalDate.of(1, 1, 1).toEpochDay() * 86_400
                || seconds >= LocalDate.of(10_000, 1, 1).toEpochDay() * 86_400) {
            throw new GranaryException(ErrorCode.DATE_OUT_OF_RANGE, "A date must have a year from 1 to 9999");
        }
        return new Datum.Moment(LocalDateTime.ofEpochSecond(seconds, (int) nanos, ZoneOffset.UTC));
    }

    private static GranaryException unsupported(Field field, String kind) {
        return new GranaryException(
                ErrorCode.NOT_SUPPORTED,
                "Field %s is %s, which Granary does not read".formatted(field.getName(), kind));
    }
}
