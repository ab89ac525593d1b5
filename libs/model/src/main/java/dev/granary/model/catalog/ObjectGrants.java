package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The grants on one object, which go when it does.
 *
 * @param name the object's {@link Securable#key}
 */
public record ObjectGrants(ObjectName name, List<Grant> grants) implements CatalogObject {
    /** The grantor is the object's owner, or someone who was given the privilege WITH GRANT OPTION. */
    public record Grant(String grantee, ObjectPrivilege privilege, String grantor, boolean grantable) {}

    public ObjectGrants {
        grants = List.copyOf(grants);
    }

    public static List<Grant> on(Snapshot snapshot, ObjectName key) {
        return snapshot.object(Namespace.GRANTS, key, ObjectGrants.class)
                .map(ObjectGrants::grants)
                .orElse(List.of());
    }

    /** Replaces an object's grants with those of these that still lead back to its owner. */
    public static Snapshot replace(Snapshot snapshot, Securable object, List<Grant> grants) {
        Set<Grant> founded = new LinkedHashSet<>();
        Set<Map.Entry<String, ObjectPrivilege>> grantors = new HashSet<>();
        for (int before = -1; before < founded.size(); ) {
            before = founded.size();
            for (Grant grant : grants) {
                if (grant.grantor.equals(object.owner())
                        || grantors.contains(Map.entry(grant.grantor, grant.privilege))) {
                    founded.add(grant);
                    if (grant.grantable) {
                        grantors.add(Map.entry(grant.grantee, grant.privilege));
                    }
                }
            }
        }
        return founded.isEmpty()
                ? snapshot.withoutObject(Namespace.GRANTS, object.key())
                : snapshot.withObject(new ObjectGrants(object.key(), List.copyOf(founded)));
    }

    /** Takes a grantee's grants off the objects whose owners pass a test. */
    public static Snapshot without(Snapshot snapshot, String grantee, Predicate<String> owners) {
        Snapshot next = snapshot;
        for (ObjectGrants held :
                snapshot.objects(Namespace.GRANTS, ObjectGrants.class).toList()) {
            Securable object = Securable.withKey(snapshot, held.name).orElseThrow();
            List<Grant> kept = held.grants.stream()
                    .filter(grant -> !grant.grantee.equals(grantee))
                    .toList();
            if (kept.size() < held.grants.size() && owners.test(object.owner())) {
                next = replace(next, object, kept);
            }
        }
        return next;
    }

    /** For an object that is being renamed. */
    public static Snapshot copy(Snapshot snapshot, ObjectName from, ObjectName to) {
        List<Grant> grants = on(snapshot, from);
        return grants.isEmpty() ? snapshot : snapshot.withObject(new ObjectGrants(to, grants));
    }

    @Override
    public Namespace namespace() {
        return Namespace.GRANTS;
    }
}
