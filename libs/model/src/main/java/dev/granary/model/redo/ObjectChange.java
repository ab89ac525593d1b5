package dev.granary.model.redo;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;

/** Changes to any kind of {@link CatalogObject}. */
public sealed interface ObjectChange extends Change {
    /** With replace, an object of the same name and kind gives way. */
    record PutObject(CatalogObject object, boolean replace) implements ObjectChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            boolean replaces = replace
                    && snapshot.object(object.namespace(), object.name(), object.getClass())
                            .isPresent();
            if (!replaces && snapshot.isNameInUse(object.namespace(), object.name())) {
                throw new GranaryException(ErrorCode.NAME_IN_USE, "The name " + object.name() + " is already in use");
            }
            return snapshot.withObject(object);
        }
    }

    /** Takes the place of the version before it. */
    record PutResourceRules(ResourceRules rules) implements ObjectChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            if (ResourceRules.of(snapshot).version() != rules.version() - 1) {
                throw new GranaryException(
                        ErrorCode.CONCURRENT_CHANGE,
                        "Another session changed the consumer groups or plans meanwhile; start again");
            }
            return snapshot.withObject(rules);
        }
    }

    record DropObject(Namespace namespace, ObjectName name) implements ObjectChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            if (snapshot.object(namespace, name, CatalogObject.class).isEmpty()) {
                throw new GranaryException(ErrorCode.CONCURRENT_CHANGE, name + " was dropped by another session");
            }
            return snapshot.withoutObject(namespace, name);
        }
    }
}
