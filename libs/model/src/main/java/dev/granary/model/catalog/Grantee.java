package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.SystemPrivilege;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system privileges and roles of a user or role, each with whether it may be passed on. */
public record Grantee(
        String grantee, boolean role, Map<SystemPrivilege, Boolean> privileges, Map<String, Boolean> roles)
        implements CatalogObject {
    public Grantee {
        privileges = Collections.unmodifiableMap(new TreeMap<>(privileges));
        roles = Collections.unmodifiableMap(new TreeMap<>(roles));
    }

    public static Grantee empty(String name, boolean role) {
        return new Grantee(name, role, Map.of(), Map.of());
    }

    /** Empty if there is no such user or role. */
    public static Optional<Grantee> of(Snapshot snapshot, String name) {
        Grantee held = BuiltIn.roles().get(name);
        if (held == null) {
            held = snapshot.object(Namespace.GRANTEE, ObjectName.global(name), Grantee.class)
                    .orElse(null);
        }
        if (held == null && (name.equals(BuiltIn.PUBLIC) || snapshot.users().containsKey(name))) {
            held = empty(name, name.equals(BuiltIn.PUBLIC));
        }
        return Optional.ofNullable(held)
                .map(found -> name.equals(BuiltIn.ADMIN) ? found.withRole(BuiltIn.DBA, true) : found);
    }

    public static Grantee named(Snapshot snapshot, String name) {
        return of(snapshot, name)
                .orElseThrow(
                        () -> new GranaryException(ErrorCode.GRANTEE_NOT_FOUND, "There is no user or role " + name));
    }

    public static Stream<Grantee> all(Snapshot snapshot) {
        return Stream.of(
                        snapshot.users().keySet().stream(),
                        BuiltIn.roles().keySet().stream(),
                        snapshot.objects(Namespace.GRANTEE, Grantee.class).map(Grantee::grantee))
                .flatMap(names -> names)
                .distinct()
                .map(name -> named(snapshot, name));
    }

    /** A null for admin takes it away. */
    public Grantee withPrivilege(SystemPrivilege privilege, @Nullable Boolean admin) {
        return new Grantee(grantee, role, changed(privileges, privilege, admin), roles);
    }

    /** A null for admin takes it away. */
    public Grantee withRole(String granted, @Nullable Boolean admin) {
        return new Grantee(grantee, role, privileges, changed(roles, granted, admin));
    }

    /** As in Oracle, a second grant never takes the admin option away. */
    private static <K> Map<K, Boolean> changed(Map<K, Boolean> held, K key, @Nullable Boolean admin) {
        Map<K, Boolean> changed = new HashMap<>(held);
        if (admin == null) {
            changed.remove(key);
        } else {
            changed.merge(key, admin, Boolean::logicalOr);
        }
        return changed;
    }

    @Override
    public Namespace namespace() {
        return Namespace.GRANTEE;
    }

    @Override
    public ObjectName name() {
        return ObjectName.global(grantee);
    }
}
