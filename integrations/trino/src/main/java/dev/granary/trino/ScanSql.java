package dev.granary.trino;

import dev.granary.client.RowDigest;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a scan as Granary's SQL. Its conditions keep every row that Trino's would, and seldom any other. */
final class ScanSql {
    /** More ranges than this become the one that spans them. */
    private static final int MAX_RANGES = 200;

    private static final int MAX_TEXT_BYTES = 1000;
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    private ScanSql() {}

    static String of(GranaryTable table) {
        String columns = table.columns().stream().map(ScanSql::nameOf).collect(Collectors.joining(", "));
        String conditions = table.predicate()
                .getDomains()
                .map(domains -> domains.entrySet().stream()
                        .flatMap(entry -> condition((GranaryColumn) entry.getKey(), entry.getValue()).stream())
                        .sorted()
                        .collect(Collectors.joining(" AND ")))
                .orElse("1 = 0");
        return "SELECT " + (columns.isEmpty() ? "TRUE" : columns) + " FROM "
                + RowDigest.quoted(table.schema(), table.name()) + (conditions.isEmpty() ? "" : " WHERE " + conditions);
    }

    static String limited(GranaryTable table) {
        return of(table)
                + (table.limit().isPresent() ? " FETCH FIRST " + table.limit().getAsLong() + " ROWS ONLY" : "");
    }

    private static Optional<String> condition(GranaryColumn column, Domain domain) {
        String name = nameOf(column);
        List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
        List<String> choices = new ArrayList<>();
        List<String> listed = new ArrayList<>();
        for (Range range : ranges.size() > MAX_RANGES
                ? List.of(domain.getValues().getRanges().getSpan())
                : ranges) {
            Optional<String> single =
                    range.isSingleValue() ? literal(column.type(), range.getSingleValue()) : Optional.empty();
            single.ifPresentOrElse(listed::add, () -> choices.add(between(column, range)));
        }
        if (!listed.isEmpty()) {
            choices.add(
                    name + (listed.size() == 1 ? " = " + listed.get(0) : " IN (" + String.join(", ", listed) + ")"));
        }
        if (choices.contains("")) {
            return domain.isNullAllowed() ? Optional.empty() : Optional.of(name + " IS NOT NULL");
        } else if (domain.isNullAllowed()) {
            choices.add(name + " IS NULL");
        }
        return Optional.of(choices.size() == 1 ? choices.get(0) : "(" + String.join(" OR ", choices) + ")");
    }

    /** A bound that has no literal is left out. So are a CHAR's, as Granary pads by bytes and Trino by characters. */
    private static String between(GranaryColumn column, Range range) {
        Function<Object, Optional<String>> bound =
                value -> column.type() instanceof CharType || column.type() instanceof BooleanType
                        ? Optional.empty()
                        : literal(column.type(), value);
        return Stream.concat(
                        range
                                .getLowValue()
                                .flatMap(bound)
                                .map(low -> (range.isLowInclusive() ? " >= " : " > ") + low)
                                .stream(),
                        range
                                .getHighValue()
                                .flatMap(bound)
                                .map(high -> (range.isHighInclusive() ? " <= " : " < ") + high)
                                .stream())
                .map(nameOf(column)::concat)
                .collect(Collectors.joining(" AND "));
    }

    /** Empty for a value that Granary cannot hold. */
    private static Optional<String> literal(Type type, Object value) {
        if (type instanceof DecimalType decimal) {
            BigInteger digits = value instanceof Int128 wide ? wide.toBigInteger() : BigInteger.valueOf((Long) value);
            return Optional.of(new BigDecimal(digits, decimal.getScale()).toPlainString());
        } else if (type instanceof TimestampType) {
            return moment((Long) value);
        } else if (type instanceof RealType) {
            return real(Float.intBitsToFloat(((Long) value).intValue()), "f");
        } else if (type instanceof DoubleType) {
            return real((Double) value, "d");
        } else if (value instanceof Slice text) {
            return text(text);
        }
        return Optional.of(value.toString().toUpperCase(Locale.ROOT));
    }

    private static Optional<String> real(double value, String suffix) {
        return Double.isFinite(value) ? Optional.of(value + suffix) : Optional.empty();
    }

    private static Optional<String> moment(long micros) {
        LocalDateTime time = LocalDateTime.ofEpochSecond(
                Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000, ZoneOffset.UTC);
        if (time.getYear() < 1 || time.getYear() > 9999) {
            return Optional.empty();
        }
        return Optional.of(
                time.toLocalTime().equals(LocalTime.MIDNIGHT)
                        ? "DATE '" + time.toLocalDate() + "'"
                        : "TIMESTAMP '" + TIMESTAMP.format(time) + "'");
    }

    /** To Granary, empty text is NULL. */
    private static Optional<String> text(Slice value) {
        String text = value.toStringUtf8();
        return text.isEmpty()
                        || value.length() > MAX_TEXT_BYTES
                        || !Slices.utf8Slice(text).equals(value)
                ? Optional.empty()
                : Optional.of("'" + text.replace("'", "''") + "'");
    }

    /** No name can hold a double quote. */
    private static String nameOf(GranaryColumn column) {
        return '"' + column.name() + '"';
    }
}
