package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.encryption.SealedText;
import org.jspecify.annotations.Nullable;

/**
 * The way to another database.
 *
 * @param name its schema is {@link #PUBLIC} if every user may use it
 * @param address as USING gave it, which is an alias or a URL; it holds no password
 * @param sealedPassword if not null, it stands for the password, which is then empty
 */
public record DatabaseLink(
        ObjectName name,
        String user,
        String password,
        String address,
        long createdMillis,
        @Nullable SealedText sealedPassword)
        implements CatalogObject {
    public static final String PUBLIC = "PUBLIC";

    public DatabaseLink(ObjectName name, String user, String password, String address, long createdMillis) {
        this(name, user, password, address, createdMillis, null);
    }

    public DatabaseLink withPassword(String clear, @Nullable SealedText sealed) {
        return new DatabaseLink(name, user, clear, address, createdMillis, sealed);
    }

    @Override
    public Namespace namespace() {
        return Namespace.DATABASE_LINK;
    }

    @Override
    public String toString() {
        return name.name();
    }
}
