package dev.granary.model.redo;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.ApplicationContext;
import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.Grantee;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.ObjectGrants.Grant;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Policy;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Changes to roles, grants and policies. */
public sealed interface GrantChange extends Change {
    record CreateRole(String role) implements GrantChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            requireUnused(snapshot, role);
            return snapshot.withObject(Grantee.empty(role, true));
        }
    }

    record DropRole(String role) implements GrantChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            requireRole(snapshot, role);
            requireChangeable(role);
            return forget(snapshot, role);
        }
    }

    /** The admin option is null for a revoke. */
    record SetPrivilege(
            String grantee,
            SystemPrivilege privilege,
            @Nullable Boolean admin) implements GrantChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            requireChangeable(grantee);
            Grantee old = Grantee.named(snapshot, grantee);
            if (admin == null && !old.privileges().containsKey(privilege)) {
                throw notGranted(privilege.words(), grantee);
            }
            return snapshot.withObject(old.withPrivilege(privilege, admin));
        }
    }

    /** The admin option is null for a revoke. */
    record SetRole(String grantee, String role, @Nullable Boolean admin) implements GrantChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            requireRole(snapshot, role);
            requireChangeable(grantee);
            Grantee old = Grantee.named(snapshot, grantee);
            if (admin == null && grantee.equals(BuiltIn.ADMIN) && role.equals(BuiltIn.DBA)) {
                throw new GranaryException(ErrorCode.INVALID_GRANT, "ADMIN always has the role DBA");
            } else if (admin == null && !old.roles().containsKey(role)) {
                throw notGranted(role, grantee);
            } else if (admin != null && isWithin(snapshot, grantee, role, new HashSet<>())) {
                throw new GranaryException(
                        ErrorCode.INVALID_GRANT, "Role %s would be granted to itself".formatted(grantee));
            }
            return snapshot.withObject(old.withRole(role, admin));
        }

        private static boolean isWithin(Snapshot snapshot, String sought, String role, Set<String> seen) {
            return role.equals(sought)
                    || (seen.add(role)
                            && Grantee.named(snapshot, role).roles().keySet().stream()
                                    .anyMatch(inner -> isWithin(snapshot, sought, inner, seen)));
        }
    }

    /** The key is the object's {@link Securable#key}. */
    record GrantObject(ObjectName key, Grant grant) implements GrantChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Securable object = objectOf(snapshot, key);
            boolean role = Grantee.named(snapshot, grant.grantee()).role();
            if (role && grant.grantable()) {
                throw new GranaryException(
                        ErrorCode.INVALID_GRANT,
                        "Only a user can be given WITH GRANT OPTION, and " + grant.grantee() + " is a role");
            } else if (role && Rights.isProtected(snapshot, object.owner())) {
                throw new GranaryException(
                        ErrorCode.INVALID_GRANT,
                        "Schema %s is protected, and an administrator has PUBLIC and could take any role; grant to users"
                                .formatted(object.owner()));
            }
            Grant plain = new Grant(grant.grantee(), grant.privilege(), grant.grantor(), false);
            Grant grantable = new Grant(grant.grantee(), grant.privilege(), grant.grantor(), true);
            List<Grant> grants = new ArrayList<>(ObjectGrants.on(snapshot, key));
            grants.remove(plain);
            grants.add(grants.contains(grantable) ? grantable : grant);
            return ObjectGrants.replace(snapshot, object, grants);
        }
    }

    /**
     * Takes back what the grantee passed on, too.
     *
     * @param grantor an owner revokes whoever granted
     */
    record RevokeObject(ObjectName key, String grantee, Set<ObjectPrivilege> privileges, String grantor)
            implements GrantChange {
        public RevokeObject {
            privileges = Collections.unmodifiableSet(new TreeSet<>(privileges));
        }

        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Securable object = objectOf(snapshot, key);
            Grantee.named(snapshot, grantee);
            List<Grant> grants = new ArrayList<>(ObjectGrants.on(snapshot, key));
            if (!grants.removeIf(grant -> grant.grantee().equals(grantee)
                    && privileges.contains(grant.privilege())
                    && (grantor.equals(object.owner()) || grantor.equals(grant.grantor())))) {
                throw notGranted(
                        (privileges.size() == 1 ? privileges.iterator().next() : "Any privilege") + " on " + object,
                        grantee);
            }
            return ObjectGrants.replace(snapshot, object, grants);
        }
    }

    /** Comes between a renamed object's arrival under its new name and its leaving the old one. */
    record CopyGrants(ObjectName from, ObjectName to) implements GrantChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            return ObjectGrants.copy(snapshot, from, to);
        }
    }

    /** Adds or replaces a table's policy of a name, or drops it if the policy is null. */
    record SetPolicy(long tableId, String name, @Nullable Policy policy) implements GrantChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            TableDefinition table = snapshot.table(tableId).definition();
            List<Policy> policies = new ArrayList<>(TablePolicies.on(snapshot, tableId));
            policies.removeIf(old -> old.name().equals(name));
            if (policy != null) {
                Account.named(snapshot, policy.author());
                for (Policy other : policies) {
                    for (int id : policy.masks().keySet()) {
                        if (other.masks().containsKey(id)) {
                            throw new GranaryException(
                                    ErrorCode.POLICY_EXISTS,
                                    "Column %s already has the mask %s"
                                            .formatted(table.column(id).name(), other.name()));
                        }
                    }
                }
                policies.add(policy);
            }
            return policies.isEmpty()
                    ? snapshot.withoutObject(Namespace.POLICIES, ObjectName.ofTable(tableId))
                    : snapshot.withObject(new TablePolicies(tableId, policies));
        }
    }

    static void requireUnused(Snapshot snapshot, String name) {
        if (BuiltIn.isReserved(name) || Grantee.of(snapshot, name).isPresent()) {
            throw new GranaryException(
                    ErrorCode.GRANTEE_EXISTS, "The name " + name + " is that of a user or role, or is reserved");
        }
    }

    static void requireRole(Snapshot snapshot, String name) {
        if (name.equals(BuiltIn.PUBLIC)
                || Grantee.of(snapshot, name).filter(Grantee::role).isEmpty()) {
            throw new GranaryException(ErrorCode.ROLE_NOT_FOUND, "There is no role or system privilege " + name);
        }
    }

    /** Without a user or role, and all that was granted to it. */
    static Snapshot forget(Snapshot snapshot, String name) {
        Snapshot next = ObjectGrants.without(snapshot, name, owner -> true)
                .withoutObject(Namespace.GRANTEE, ObjectName.global(name));
        for (Grantee holder : next.objects(Namespace.GRANTEE, Grantee.class).toList()) {
            next = holder.roles().containsKey(name) ? next.withObject(holder.withRole(name, null)) : next;
        }
        for (ApplicationContext context :
                next.objects(Namespace.CONTEXT, ApplicationContext.class).toList()) {
            next = context.role().equals(name) ? next.withoutObject(Namespace.CONTEXT, context.name()) : next;
        }
        return next;
    }

    private static void requireChangeable(String grantee) {
        if (BuiltIn.roles().containsKey(grantee)) {
            throw new GranaryException(
                    ErrorCode.INVALID_GRANT, "The built-in role " + grantee + " cannot be changed; create another");
        }
    }

    private static Securable objectOf(Snapshot snapshot, ObjectName key) {
        return Securable.withKey(snapshot, key)
                .orElseThrow(() ->
                        new GranaryException(ErrorCode.CONCURRENT_CHANGE, "The object was dropped by another session"));
    }

    private static GranaryException notGranted(String what, String grantee) {
        return new GranaryException(ErrorCode.NOT_GRANTED, what + " was not granted to " + grantee + ", or not by you");
    }
}
