package dev.granary.model.catalog;

import dev.granary.model.encryption.Encryption;
import dev.granary.model.type.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * A table's column.
 *
 * @param id never reused within its table; segments refer to columns by it
 * @param defaultSql the DEFAULT expression as the user wrote it
 */
public record Column(
        int id,
        String name,
        SqlType type,
        boolean notNull,
        @Nullable String defaultSql,
        @Nullable Encryption encryption) {
    /** A column that is not encrypted. */
    public Column(int id, String name, SqlType type, boolean notNull, @Nullable String defaultSql) {
        this(id, name, type, notNull, defaultSql, null);
    }

    public Column encrypted() {
        return new Column(id, name, type, notNull, defaultSql, Encryption.AES256);
    }
}
