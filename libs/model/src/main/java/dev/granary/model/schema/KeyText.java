package dev.granary.model.schema;

import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.type.Datum;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Collectors;

/** Values as text. */
public final class KeyText {
    /** In the place of a key that the user may not read. */
    public static final String HIDDEN = "values that are hidden from you";

    private static final int MAX_SHOWN = 60;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ISO_LOCAL_TIME;

    private KeyText() {}

    /** A key for a message, as in {@code (ID, NAME) = (7, 'x')}. */
    public static String of(TableDefinition table, List<Integer> columnIds, List<Datum> key) {
        String names = columnIds.stream().map(id -> table.column(id).name()).collect(Collectors.joining(", "));
        String values = key.stream().map(KeyText::shown).collect(Collectors.joining(", "));
        return key.size() == 1 ? names + " = " + values : "(" + names + ") = (" + values + ")";
    }

    /** The whole value, whatever its physical type. Index filters hash this text. */
    public static String plain(Datum value) {
        if (value instanceof Datum.Decimal number) {
            return number.value().toPlainString();
        } else if (value instanceof Datum.Text text) {
            return text.value();
        } else if (value instanceof Datum.Moment moment) {
            LocalTime time = moment.value().toLocalTime();
            return moment.value().toLocalDate() + (time.equals(LocalTime.MIDNIGHT) ? "" : " " + TIME.format(time));
        } else if (value instanceof Datum.Real real) {
            return Double.toString(real.value());
        } else if (value instanceof Datum.Bool bool) {
            return bool.value() ? "TRUE" : "FALSE";
        }
        return value instanceof Datum.Bytes bytes ? bytes.hex() : "NULL";
    }

    private static String shown(Datum value) {
        String text = plain(value);
        if (text.codePointCount(0, text.length()) > MAX_SHOWN) {
            text = text.substring(0, text.offsetByCodePoints(0, MAX_SHOWN)) + "...";
        }
        return value instanceof Datum.Text ? "'" + text + "'" : text;
    }
}
