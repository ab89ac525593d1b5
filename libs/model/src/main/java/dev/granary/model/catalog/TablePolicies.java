package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.security.Policy;
import java.util.List;
import java.util.Optional;

/** The row policies and masks of one table, which go when it does. */
public record TablePolicies(long tableId, List<Policy> policies) implements CatalogObject {
    public TablePolicies {
        policies = List.copyOf(policies);
    }

    public static List<Policy> on(Snapshot snapshot, long tableId) {
        return snapshot.object(Namespace.POLICIES, ObjectName.ofTable(tableId), TablePolicies.class)
                .map(TablePolicies::policies)
                .orElse(List.of());
    }

    public static Optional<Policy> named(Snapshot snapshot, long tableId, String name) {
        return on(snapshot, tableId).stream()
                .filter(policy -> policy.name().equals(name))
                .findFirst();
    }

    @Override
    public Namespace namespace() {
        return Namespace.POLICIES;
    }

    @Override
    public ObjectName name() {
        return ObjectName.ofTable(tableId);
    }
}
