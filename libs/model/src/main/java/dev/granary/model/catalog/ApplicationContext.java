package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import java.util.Optional;

/** A namespace of SYS_CONTEXT that the holders of a role may set in their sessions. */
public record ApplicationContext(ObjectName name, String role) implements CatalogObject {
    public static Optional<ApplicationContext> of(Snapshot snapshot, String namespace) {
        return snapshot.object(Namespace.CONTEXT, ObjectName.global(namespace), ApplicationContext.class);
    }

    @Override
    public Namespace namespace() {
        return Namespace.CONTEXT;
    }
}
