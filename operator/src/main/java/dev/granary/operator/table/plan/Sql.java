package dev.granary.operator.table.plan;

import java.time.LocalDateTime;

/** Spells names and values, so that no text from a spec or the dictionary can become SQL. */
public final class Sql {
    private Sql() {}

    static String name(String name) {
        if (name.contains("\"")) {
            throw new IllegalArgumentException("No name can hold a double quote: " + name);
        }
        return '"' + name + '"';
    }

    public static String text(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    static String date(LocalDateTime midnight) {
        return "DATE '" + midnight.toLocalDate() + "'";
    }

    /** The clause for a level as the dictionary's COMPRESS_FOR has it, where empty means none. */
    static String compression(String level) {
        return switch (level) {
            case "" -> "NOCOMPRESS";
            case "BASIC" -> "COMPRESS BASIC";
            default -> "COMPRESS FOR " + level;
        };
    }
}
