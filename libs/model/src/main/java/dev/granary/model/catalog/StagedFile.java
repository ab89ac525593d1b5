package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.security.BuiltIn;

/**
 * A file in the staging area. Its bytes are the rows of a table, so cells keep, copy and repair them like any others.
 *
 * @param name in the schema of its user, or in none for ADMIN
 * @param sha256 in hexadecimal digits
 * @param tableId a table of the schema {@link #SCHEMA}, which no user owns
 */
public record StagedFile(ObjectName name, long bytes, String sha256, long uploadedEpochMillis, long tableId)
        implements CatalogObject {
    public static final String SCHEMA = "STAGING$";

    public static ObjectName nameOf(String user, String file) {
        return new ObjectName(user.equals(BuiltIn.ADMIN) ? "" : user, file);
    }

    @Override
    public Namespace namespace() {
        return Namespace.STAGED_FILE;
    }
}
