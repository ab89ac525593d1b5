package dev.granary.coordinator.feed;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Preconditions;
import com.google.common.base.Utf8;
import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.coordinator.load.column.NumberStyle;
import dev.granary.coordinator.load.column.ValueRules;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Feed;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns JSON values into those of one column, by the rules of a load and the encodings of Debezium and Kafka Connect. */
final class FieldReader {
    private static final String CONNECT = "org.apache.kafka.connect.data.";
    private static final String DEBEZIUM = "io.debezium.time.";
    private static final Map<String, Feed.Form> UNITS = Map.of(
            CONNECT + "Date", Feed.Form.DAYS,
            CONNECT + "Timestamp", Feed.Form.MILLISECONDS,
            DEBEZIUM + "Date", Feed.Form.DAYS,
            DEBEZIUM + "Timestamp", Feed.Form.MILLISECONDS,
            DEBEZIUM + "MicroTimestamp", Feed.Form.MICROSECONDS,
            DEBEZIUM + "NanoTimestamp", Feed.Form.NANOSECONDS);

    /** What Debezium sends for a large value that an update left alone. */
    private static final String UNAVAILABLE = "__debezium_unavailable_value";

    private static final Set<String> PLACEHOLDERS = placeholders();

    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private static final double DAY_MILLIS = 86_400_000;

    /** Nearer to 1970 than this, a time is more likely to be a usual one in a larger unit. */
    private static final long DOUBTFUL_SECONDS = 100_000_000;

    /** Further from 1970 than this, one is more likely to be in a smaller unit, unless it is the end of time. */
    private static final long USUAL_SECONDS = 10_000_000_000L;

    private static final int MAX_DIGITS = 100;

    private final Column column;
    private final boolean debezium;
    private final Feed.@Nullable Encoding declared;
    private final ColumnBuffer buffer;

    FieldReader(Column column, Feed.Rules rules) {
        this.column = column;
        debezium = rules.format() == Feed.Format.DEBEZIUM;
        declared = rules.encodings().get(column.id());
        buffer = ColumnBuffer.of(column, new ValueRules(rules.rounding(), NumberStyle.PLAIN, null, Map.of()));
    }

    Datum read(Document field) {
        buffer.clear();
        buffer.reserve(1);
        try {
            add(field.value(), field.schema());
            return buffer.datum(0);
        } catch (BadValue bad) {
            JsonNode value = field.value();
            String text = value.isNull() ? null : value.isTextual() ? value.textValue() : value.toString();
            String reason = bad.describe(text)
                    .replace("set the option round=true", "ALTER FEED ... WITH ROUNDING")
                    .replaceFirst("; give any other form in the option dateFormat.*$", "");
            throw new BadValue(bad.code(), "Column " + column.name() + ": " + reason);
        }
    }

    /** For a record without the field. */
    Datum absent() {
        if (column.defaultSql() != null) {
            return Datum.Marker.DEFAULT;
        } else if (column.notNull()) {
            throw new BadValue(
                    ErrorCode.NULL_NOT_ALLOWED, "Column " + column.name() + " is NOT NULL, but no field is for it");
        }
        return Datum.NULL;
    }

    /** A DEFAULT as INSERT would store it. One that does not fit is no record's fault, so it holds the feed up. */
    Datum stored(Datum value) {
        ColumnBuffer rounded = ColumnBuffer.of(column, ValueRules.INSERT);
        rounded.reserve(1);
        try {
            rounded.add(value);
            return rounded.datum(0);
        } catch (BadValue bad) {
            throw new GranaryException(
                    ErrorCode.INVALID_DEFINITION,
                    "The DEFAULT of column " + column.name() + " " + bad.getMessage(),
                    bad);
        }
    }

    private void add(JsonNode value, JsonNode schema) {
        if (value.isNull()) {
            buffer.addNull();
        } else if (value.isTextual()) {
            addString(requireSent(value.textValue()), schema);
        } else if (value.isNumber() && column.type().isDatetime()) {
            addTime(value.decimalValue(), unitOf(value, schema));
        } else if (value.isNumber() && column.type().isBinary()) {
            throw new BadValue(ErrorCode.TYPE_MISMATCH, "is a number, which " + column.type() + " cannot hold");
        } else if (value.isInt() || value.isLong()) {
            buffer.addNumber(value.longValue(), 0);
        } else if (value.isNumber()) {
            BigDecimal number = value.decimalValue();
            addText(Math.abs((long) number.scale()) < MAX_DIGITS ? number.toPlainString() : number.toString());
        } else if (value.isBoolean()) {
            buffer.addBoolean(value.booleanValue());
        } else if (value.size() == 2
                && value.path("scale").isInt()
                && value.path("value").isTextual()
                && (column.type().isNumeric() || nameOf(schema).equals("io.debezium.data.VariableScaleDecimal"))) {
            addUnscaled(value.get("value").textValue(), value.get("scale").intValue());
        } else if (column.type().isText() || column.type().isGeometry()) {
            addText(requireSent(value.toString()));
        } else {
            throw new BadValue(ErrorCode.TYPE_MISMATCH, "is an object or an array, which only a text column can hold");
        }
    }

    private void addString(String text, JsonNode schema) {
        boolean saysBase64 = declared != null && declared.form() == Feed.Form.BASE64;
        if (text.isEmpty()) {
            buffer.addNull();
        } else if (nameOf(schema).equals(CONNECT + "Decimal")) {
            addUnscaled(text, schema.path("parameters").path("scale").asInt(Integer.MAX_VALUE));
        } else if (column.type().isBinary()
                && (saysBase64
                        || (schema.isObject() ? schema.path("type").asText().equals("bytes") : debezium))) {
            byte[] bytes = base64(text);
            buffer.addBytes(bytes, 0, bytes.length);
        } else if (declared != null && saysBase64 && !schema.isObject()) {
            addUnscaled(text, declared.scale());
        } else if (column.type().isDatetime() && endsInOffset(text)) {
            addZoned(text);
        } else if (debezium && column.type().isNumeric()) {
            addNumeral(text);
        } else {
            addText(text);
        }
    }

    private void addNumeral(String text) {
        try {
            addText(text);
        } catch (BadValue bad) {
            throw bad.code() != ErrorCode.INVALID_NUMBER
                    ? bad
                    : new BadValue(
                            bad.code(),
                            "is not a number. If it is one in Base64, give its scale with ALTER FEED ... ENCODING (%s BASE64 scale)"
                                    .formatted(column.name()));
        }
    }

    private void addText(String text) {
        try {
            int unused = Utf8.encodedLength(text);
        } catch (IllegalArgumentException unpaired) {
            throw Document.invalid("has half of a surrogate pair, which is no character");
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        buffer.addText(bytes, 0, bytes.length);
    }

    private void addUnscaled(String digits, int scale) {
        if (digits.length() > MAX_DIGITS || Math.abs((long) scale) > MAX_DIGITS) {
            throw new BadValue(ErrorCode.NUMERIC_OVERFLOW, "has too many digits, or no usable scale");
        }
        addText(new BigDecimal(new BigInteger(base64(digits)), scale).toPlainString());
    }

    private void addZoned(String text) {
        try {
            OffsetDateTime time = OffsetDateTime.parse(text);
            buffer.addMoment(time.toEpochSecond(), time.get(ChronoField.NANO_OF_SECOND));
        } catch (DateTimeParseException malformed) {
            throw new BadValue(ErrorCode.INVALID_DATE, "is not a time such as 2024-12-31T23:59:59+01:00");
        }
    }

    /** Without a schema, Debezium's choice follows from the source's type, which the column is taken to share. */
    private Feed.Form unitOf(JsonNode count, JsonNode schema) {
        Feed.Form named = UNITS.get(nameOf(schema));
        if (named != null) {
            return named;
        } else if (declared != null) {
            return declared.form();
        } else if (debezium && !schema.isObject()) {
            double size = Math.abs(count.doubleValue());
            boolean micros = column.type().size() > 3;
            if (size == 0 || (column.type().kind() == SqlType.Kind.DATE && size <= LAST_DAY)) {
                return Feed.Form.DAYS;
            }
            boolean endOfTime = Math.abs(count.doubleValue() / DAY_MILLIS - LAST_DAY) <= 1;
            if (micros && size / 1e6 >= DOUBTFUL_SECONDS && !endOfTime) {
                return Feed.Form.MICROSECONDS;
            } else if (!micros && (endOfTime || (size / 1e3 >= DOUBTFUL_SECONDS && size / 1e3 <= USUAL_SECONDS))) {
                return Feed.Form.MILLISECONDS;
            }
        }
        throw new BadValue(
                ErrorCode.INVALID_DATE,
                "is a time in an unknown unit; give that as in ALTER FEED ... ENCODING (%s MILLISECONDS)"
                        .formatted(column.name()));
    }

    private void addTime(BigDecimal count, Feed.Form unit) {
        if (Math.abs((long) count.scale()) > MAX_DIGITS) {
            throw new BadValue(ErrorCode.DATE_OUT_OF_RANGE, "has too many digits for a time");
        }
        BigDecimal seconds = switch (unit) {
            case DAYS -> count.multiply(BigDecimal.valueOf(Duration.ofDays(1).toSeconds()));
            case SECONDS -> count;
            case MILLISECONDS -> count.movePointLeft(3);
            case MICROSECONDS -> count.movePointLeft(6);
            case NANOSECONDS -> count.movePointLeft(9);
            case BASE64 -> throw new BadValue(ErrorCode.TYPE_MISMATCH, "is not Base64, as the feed's ENCODING says");
        };
        BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
        buffer.addMoment(
                whole.toBigInteger().bitLength() < Long.SIZE ? whole.longValue() : Long.MAX_VALUE,
                seconds.subtract(whole).movePointRight(9).intValue());
    }

    /** In either format, since Debezium's records are often flattened on their way. */
    private static String requireSent(String text) {
        if (text.length() >= UNAVAILABLE.length() && PLACEHOLDERS.contains(text)) {
            throw Document.invalid("stands for a value that the source did not send; set its REPLICA IDENTITY to FULL");
        }
        return text;
    }

    /** For text, for bytes in Base64 and in hexadecimal, and for arrays and maps. */
    private static Set<String> placeholders() {
        byte[] bytes = UNAVAILABLE.getBytes(StandardCharsets.UTF_8);
        return Set.of(
                UNAVAILABLE,
                Base64.getEncoder().encodeToString(bytes),
                HexFormat.of().formatHex(bytes),
                Arrays.toString(bytes).replace(" ", ""),
                "[\"%s\"]".formatted(UNAVAILABLE),
                "[\"%s\"]".formatted(UUID.nameUUIDFromBytes(bytes)),
                "{\"%1$s\":\"%1$s\"}".formatted(UNAVAILABLE));
    }

    private static boolean endsInOffset(String text) {
        int sign = text.length() - "+01:00".length();
        return sign >= "2024-12-31T23:59".length()
                && text.charAt("2024-12-31".length()) == 'T'
                && (text.charAt(sign) == '+' || text.charAt(sign) == '-');
    }

    private static String nameOf(JsonNode schema) {
        return schema.path("name").asText();
    }

    private static byte[] base64(String text) {
        try {
            byte[] bytes = Base64.getDecoder().decode(text);
            Preconditions.checkArgument(bytes.length > 0);
            return bytes;
        } catch (IllegalArgumentException malformed) {
            throw new BadValue(ErrorCode.TYPE_MISMATCH, "is not Base64");
        }
    }
}
