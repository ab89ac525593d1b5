package dev.granary.coordinator.load;

import com.google.common.base.Splitter;
import dev.granary.coordinator.load.column.DateSpelling;
import dev.granary.coordinator.load.column.NumberStyle;
import dev.granary.coordinator.load.column.ValueRules;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.format.DateFormatModel;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How to read the files of a load. Only those about values, and {@code ignored}, apply to Parquet.
 *
 * @param header whether the first record names the columns; without it, fields follow the table's order
 * @param skip lines to pass over before the first record; at 0, the header is looked for
 * @param delimiter null to take it from the first record
 * @param dateFormat an Oracle format model for DATE and TIMESTAMP columns; null for the common spellings
 * @param decimal the decimal separator, a point or a comma; null to take it from the file
 * @param grouped whether the other of the two groups thousands
 * @param nullText an unquoted field that stands for NULL, as an empty one always does
 * @param round whether numbers and fractions of seconds may be rounded to their columns
 * @param trim whether unquoted fields lose the blanks around them
 * @param ignored the names of the file's columns to leave out
 * @param emptyRows what to do with records of delimiters alone; they are skipped unless kept
 * @param totals what to do with a last row of totals; it is an error unless this says
 */
public record LoadOptions(
        boolean header,
        int skip,
        @Nullable Character delimiter,
        Charset encoding,
        @Nullable String dateFormat,
        @Nullable Character decimal,
        boolean grouped,
        @Nullable String nullText,
        boolean round,
        boolean trim,
        List<String> ignored,
        @Nullable Choice emptyRows,
        @Nullable Choice totals) {
    public enum Choice {
        SKIP,
        KEEP
    }
    /** The names that {@link #parse} accepts. */
    public static final List<String> NAMES = List.of(
            "header",
            "skip",
            "delimiter",
            "encoding",
            "dateFormat",
            "decimal",
            "thousands",
            "null",
            "round",
            "trim",
            "ignore",
            "emptyRows",
            "totals");

    /** Reads options given by name, as in a URL's query, and refuses names and values that it does not know. */
    public static LoadOptions parse(Map<String, String> given) {
        for (String name : given.keySet()) {
            if (!NAMES.contains(name)) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "A load has no option named %s; the options are %s".formatted(name, String.join(", ", NAMES)));
            }
        }
        String delimiter = given.get("delimiter");
        String encoding = given.get("encoding");
        return new LoadOptions(
                flag("header", given.getOrDefault("header", "true")),
                lineCount(given.getOrDefault("skip", "0")),
                delimiter == null ? null : delimiter(delimiter),
                encoding == null ? StandardCharsets.UTF_8 : charset(encoding),
                given.get("dateFormat"),
                decimal(given.get("decimal"), given.get("thousands")),
                given.containsKey("thousands"),
                given.get("null"),
                flag("round", given.getOrDefault("round", "false")),
                flag("trim", given.getOrDefault("trim", "false")),
                Splitter.on(',').trimResults().omitEmptyStrings().splitToList(given.getOrDefault("ignore", "")),
                choice("emptyRows", given.get("emptyRows")),
                choice("totals", given.get("totals")));
    }

    boolean ignores(String name) {
        return ignored.stream().anyMatch(name.strip()::equalsIgnoreCase);
    }

    /** The rules for values where nothing is learned from the file. */
    ValueRules rules() {
        return rules(new NumberStyle(Objects.requireNonNullElse(decimal, '.'), grouped, false), Map.of());
    }

    ValueRules rules(NumberStyle numbers, Map<Integer, DateSpelling.Order> dayOrders) {
        return new ValueRules(round, numbers, dateFormat == null ? null : DateFormatModel.of(dateFormat), dayOrders);
    }

    private static @Nullable Choice choice(String name, @Nullable String value) {
        if (value != null && !value.matches("(?i)skip|keep")) {
            throw invalid(name, value, "skip or keep");
        }
        return value == null ? null : Choice.valueOf(value.toUpperCase(Locale.ROOT));
    }

    private static boolean flag(String name, String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true", "yes" -> true;
            case "false", "no" -> false;
            default -> throw invalid(name, value, "true or false");
        };
    }

    private static int lineCount(String value) {
        if (!value.matches("[0-9]{1,9}")) {
            throw invalid("skip", value, "a number of lines");
        }
        return Integer.parseInt(value);
    }

    private static char delimiter(String value) {
        if (value.equalsIgnoreCase("tab") || value.equals("\\t")) {
            return '\t';
        }
        if (!value.matches("[\\x01-\\x7f&&[^\"\\r\\n\\p{Alnum}]]")) {
            throw invalid(
                    "delimiter", value, "tab, or one ASCII character that is no letter, digit, quote or line end");
        }
        return value.charAt(0);
    }

    private static Charset charset(String value) {
        try {
            return Charset.forName(value);
        } catch (IllegalArgumentException unknown) {
            throw invalid("encoding", value, "a character set such as UTF-8, windows-1252 or UTF-16");
        }
    }

    private static @Nullable Character decimal(@Nullable String decimal, @Nullable String thousands) {
        if (thousands == null) {
            return decimal == null ? null : Character.valueOf(separator("decimal", decimal));
        }
        char other = separator("thousands", thousands) == '.' ? ',' : '.';
        if (decimal != null && separator("decimal", decimal) != other) {
            throw invalid("thousands", thousands, "another sign than the option decimal");
        }
        return other;
    }

    private static char separator(String name, String value) {
        if (!value.equals(".") && !value.equals(",")) {
            throw invalid(name, value, "a point or a comma");
        }
        return value.charAt(0);
    }

    private static GranaryException invalid(String name, String value, String expected) {
        return new GranaryException(
                ErrorCode.INVALID_REQUEST, "The option %s must be %s, not '%s'".formatted(name, expected, value));
    }
}
