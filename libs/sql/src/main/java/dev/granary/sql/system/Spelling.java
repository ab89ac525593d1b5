package dev.granary.sql.system;

import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.format.NumberText;
import dev.granary.model.partition.Interval;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes names and values as Oracle's dictionary does, which is also valid SQL. */
public final class Spelling {
    static final int BLOCK_BYTES = 8192;
    public static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private Spelling() {}

    public static String quoted(String name) {
        return '"' + name + '"';
    }

    public static String quoted(ObjectName name) {
        return quoted(name.schema()) + "." + quoted(name.name());
    }

    public static String string(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    static String columns(TableDefinition table, List<Integer> columnIds) {
        return columnIds.stream()
                .map(id -> quoted(table.column(id).name()))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    /** The clause that gives the key of a table's changes, which may have no column. */
    public static String key(TableDefinition table, List<Integer> columnIds) {
        return columnIds.isEmpty() ? "WITHOUT KEY" : "KEY " + columns(table, columnIds);
    }

    /** A range's bound or a list's values; empty for a hash. */
    static String highValue(TableDefinition table, List<Integer> keyColumnIds, List<Datum> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) instanceof Datum.Tuple tuple
                        ? "(" + highValue(table, keyColumnIds, tuple.values()) + ")"
                        : literal(
                                values.get(i),
                                table.column(keyColumnIds.get(i % keyColumnIds.size()))
                                        .type()))
                .collect(Collectors.joining(", "));
    }

    static String interval(Interval interval) {
        BigDecimal step = interval.step();
        BigDecimal[] days =
                step.divideAndRemainder(BigDecimal.valueOf(Duration.ofDays(1).toSeconds()));
        return switch (interval.unit()) {
            case NUMBER -> plain(step);
            case MONTH -> "NUMTOYMINTERVAL(" + plain(step) + ",'MONTH')";
            case SECOND ->
                days[1].signum() == 0
                        ? "NUMTODSINTERVAL(" + plain(days[0]) + ",'DAY')"
                        : "NUMTODSINTERVAL(" + plain(step) + ",'SECOND')";
        };
    }

    static String compression(Compression level) {
        return level == Compression.NONE ? "DISABLED" : "ENABLED";
    }

    static @Nullable String compressFor(Compression level) {
        return level == Compression.NONE ? null : level.name().replace('_', ' ');
    }

    static String compressClause(Compression level) {
        return switch (level) {
            case NONE -> "NOCOMPRESS";
            case BASIC -> "COMPRESS BASIC";
            default -> "COMPRESS FOR " + compressFor(level);
        };
    }

    static long blocks(long bytes) {
        return bytes / BLOCK_BYTES + (bytes % BLOCK_BYTES == 0 ? 0 : 1);
    }

    public static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }

    private static String literal(Datum value, SqlType type) {
        if (value instanceof Datum.Decimal number) {
            return plain(number.value());
        } else if (value instanceof Datum.Text text) {
            return string(text.value());
        } else if (value instanceof Datum.Moment moment) {
            String time = SECONDS.format(moment.value());
            return type.kind() == SqlType.Kind.DATE
                    ? "TO_DATE(' " + time + "', 'SYYYY-MM-DD HH24:MI:SS', 'NLS_CALENDAR=GREGORIAN')"
                    : "TIMESTAMP' " + time
                            + plain(BigDecimal.valueOf(moment.value().get(ChronoField.NANO_OF_SECOND), 9))
                                    .substring(1) + "'";
        } else if (value instanceof Datum.Real real) {
            return Double.isFinite(real.value())
                    ? real.value() + "D"
                    : "TO_BINARY_DOUBLE('" + NumberText.format(real.value()) + "')";
        } else if (value instanceof Datum.Bytes raw) {
            return "HEXTORAW('" + raw.hex() + "')";
        }
        return value instanceof Datum.Bool bool ? (bool.value() ? "TRUE" : "FALSE") : value.toString();
    }
}
