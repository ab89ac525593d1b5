package dev.granary.sql.link;

import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.model.type.SqlType;
import java.util.List;

/**
 * A table or view of another database.
 *
 * @param sourceName as the source spells it; the schema may be empty
 */
public record RemoteTable(DatabaseLink link, ObjectName sourceName, List<Column> columns) {
    /** A column under its name and type here, and those that it has at the source. */
    public record Column(String name, SqlType type, String sourceName, String sourceType) {}

    /** Asks sources what their tables look like. */
    public interface Finder {
        Finder NONE = (link, name) -> {
            throw new GranaryException(ErrorCode.NOT_SUPPORTED, "A database link cannot be used here");
        };

        /** The name's schema is empty if none was written. */
        RemoteTable describe(DatabaseLink link, ObjectName name);

        /** Refuses an address that a user's link may not lead to. Each use of a link is checked again. */
        default void requireAllowed(LinkAddress address, Rights user) {}

        /** Whether a table was described, so that what was bound may not hold for another execution. */
        default boolean wasUsed() {
            return false;
        }
    }
}
