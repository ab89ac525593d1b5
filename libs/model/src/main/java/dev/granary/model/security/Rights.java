package dev.granary.model.security;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.ApplicationContext;
import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.Grantee;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.ObjectGrants.Grant;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.StagedFile;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one user may do in one snapshot. Whatever was not granted is denied. */
public final class Rights {
    private final Snapshot snapshot;
    private final String user;

    /** The user, PUBLIC, and every role that they reach. */
    private final Map<String, Grantee> grantees = new HashMap<>();

    public Rights(Snapshot snapshot, String user) {
        this.snapshot = snapshot;
        this.user = user;
        add(user);
        add(BuiltIn.PUBLIC);
    }

    private void add(String name) {
        if (!grantees.containsKey(name)) {
            Grantee.of(snapshot, name).ifPresent(grantee -> {
                grantees.put(name, grantee);
                grantee.roles().keySet().forEach(this::add);
            });
        }
    }

    public static boolean isProtected(Snapshot snapshot, String schema) {
        return Account.of(snapshot, schema).protectedSchema();
    }

    /** Equal in two snapshots only if nobody's rights or context differ between them. */
    public static Object stampOf(Snapshot snapshot) {
        return Stream.of(Namespace.ACCOUNT, Namespace.GRANTEE, Namespace.GRANTS, Namespace.POLICIES)
                .map(namespace -> Optional.ofNullable(snapshot.objects().get(namespace)))
                .toList();
    }

    public String user() {
        return user;
    }

    /** Refuses a user who may not be signed in. */
    public void requireSession() {
        if (!snapshot.users().containsKey(user)) {
            throw new GranaryException(ErrorCode.NOT_AUTHENTICATED, "User " + user + " has been dropped");
        } else if (Account.of(snapshot, user).locked()) {
            throw new GranaryException(ErrorCode.ACCOUNT_LOCKED, "The account " + user + " is locked");
        } else if (!has(SystemPrivilege.CREATE_SESSION)) {
            throw new GranaryException(ErrorCode.NO_CREATE_SESSION, user + " lacks the privilege CREATE SESSION");
        }
    }

    public boolean has(SystemPrivilege privilege) {
        return grantees.values().stream()
                .anyMatch(grantee -> grantee.privileges().containsKey(privilege));
    }

    /** Any one of them is enough. */
    public void require(SystemPrivilege... privileges) {
        if (Stream.of(privileges).noneMatch(this::has)) {
            throw lacks("the privilege "
                    + Stream.of(privileges).map(SystemPrivilege::words).collect(Collectors.joining(" or ")));
        }
    }

    /** Lets the schema's own user through, and anyone with the privilege unless the schema is protected. */
    public void requireIn(String schema, SystemPrivilege any) {
        if (!schema.equals(user)) {
            require(any);
            refuseProtected(schema);
        }
    }

    public void refuseProtected(String schema) {
        if (!schema.equals(user) && isProtected(snapshot, schema)) {
            throw protects(schema);
        }
    }

    public Stream<String> roles() {
        return grantees.values().stream()
                .filter(Grantee::role)
                .map(Grantee::grantee)
                .filter(role -> !role.equals(BuiltIn.PUBLIC));
    }

    /** Whether the user is this grantee, or has it as a role. */
    public boolean reaches(String grantee) {
        return grantees.containsKey(grantee);
    }

    /** Whether the user may set the attributes of a namespace of SYS_CONTEXT. */
    public boolean maySet(String namespace) {
        return ApplicationContext.of(snapshot, namespace)
                .filter(context -> reaches(context.role()))
                .isPresent();
    }

    /** The user's own attributes, under those that a session has set and still may. */
    public Map<String, String> context(Map<String, String> set) {
        Map<String, String> values = new TreeMap<>(Account.of(snapshot, user).context());
        set.forEach((attribute, value) -> {
            if (maySet(attribute.substring(0, attribute.indexOf('.')))) {
                values.put(attribute, value);
            }
        });
        return values;
    }

    public boolean mayPassOn(SystemPrivilege privilege) {
        return has(SystemPrivilege.GRANT_ANY_PRIVILEGE)
                || grantees.values().stream()
                        .anyMatch(grantee -> grantee.privileges().getOrDefault(privilege, false));
    }

    public boolean administers(String role) {
        return grantees.values().stream().anyMatch(grantee -> grantee.roles().getOrDefault(role, false));
    }

    public boolean may(Securable object, ObjectPrivilege privilege) {
        return object.owner().equals(user)
                || grantsOn(object).anyMatch(grant -> object.gives(grant.privilege(), privilege))
                || (hasAny(object, privilege) && !isProtected(snapshot, object.owner()) && !isInternal(object));
    }

    public void require(Securable object, ObjectPrivilege privilege) {
        if (!may(object, privilege)) {
            throw hasAny(object, privilege) && isProtected(snapshot, object.owner())
                    ? protects(object.owner())
                    : lacks(privilege + " on " + object);
        }
    }

    /** In whose name the user may grant a privilege, if at all. */
    public Optional<String> grantorOf(Securable object, ObjectPrivilege privilege) {
        boolean forOwner = has(
                        switch (object.kind()) {
                            case DIRECTORY -> SystemPrivilege.CREATE_ANY_DIRECTORY;
                            case TOPIC -> SystemPrivilege.ADMINISTER_TOPICS;
                            default -> SystemPrivilege.GRANT_ANY_OBJECT_PRIVILEGE;
                        })
                && !isProtected(snapshot, object.owner())
                && !isInternal(object);
        return object.owner().equals(user) || forOwner
                ? Optional.of(object.owner())
                : grantsOn(object)
                        .filter(grant ->
                                grant.grantable() && grant.grantee().equals(user) && grant.privilege() == privilege)
                        .map(Grant::grantee)
                        .findFirst();
    }

    /** Whether the user may know that it exists. */
    public boolean sees(Securable object) {
        return !isInternal(object)
                && (object.owner().equals(user)
                        || grantsOn(object).findAny().isPresent()
                        || object.privileges().stream().anyMatch(privilege -> hasAny(object, privilege)));
    }

    /** The table's enabled policies that the user is not exempt from. */
    public List<Policy> policiesOn(TableDefinition table) {
        return TablePolicies.on(snapshot, table.id()).stream()
                .filter(policy -> policy.enabled() && isBoundBy(new Governor(table, policy)))
                .toList();
    }

    /** It may be of any snapshot. A privilege exempts nobody in a protected schema but its owner. */
    public boolean isBoundBy(Governor governor) {
        return !has(
                        governor.policy().isMask()
                                ? SystemPrivilege.EXEMPT_REDACTION_POLICY
                                : SystemPrivilege.EXEMPT_ACCESS_POLICY)
                || (!governor.schema().equals(user) && isProtected(snapshot, governor.schema()));
    }

    /** In a protected schema only its owner may. Elsewhere even an owner needs the privilege, or no policy would bind one. */
    public boolean mayAdminister(String schema, boolean masks) {
        return isProtected(snapshot, schema) ? schema.equals(user) : has(administering(masks));
    }

    public void requireToAdminister(String schema, boolean masks) {
        if (!mayAdminister(schema, masks)) {
            require(administering(masks));
            throw protects(schema);
        }
    }

    /** Whether no policy applies to any of a table's rows, even one that is true for this user. */
    public boolean isExemptFrom(TableDefinition table) {
        return Governor.of(snapshot, table).stream().noneMatch(this::isBoundBy);
    }

    /** For work that hands over a table's files, in which no row can be left out. */
    public void requireToCopy(TableDefinition table) {
        refuseProtected(table.name().schema());
        if (!isExemptFrom(table)) {
            throw isRestrictedIn(table.name());
        }
    }

    public GranaryException isRestrictedIn(ObjectName table) {
        return new GranaryException(
                ErrorCode.INSUFFICIENT_PRIVILEGES,
                "This needs all of %s, but a policy on it applies to %s, who lacks EXEMPT ACCESS POLICY or EXEMPT REDACTION POLICY"
                        .formatted(table, user));
    }

    public GranaryException lacks(String what) {
        return new GranaryException(ErrorCode.INSUFFICIENT_PRIVILEGES, user + " lacks " + what);
    }

    public static GranaryException protects(String schema) {
        return new GranaryException(
                ErrorCode.INSUFFICIENT_PRIVILEGES,
                "Schema %s is protected: only %s, and users to whom %s grants an object, can do this"
                        .formatted(schema, schema, schema));
    }

    private static SystemPrivilege administering(boolean masks) {
        return masks
                ? SystemPrivilege.ADMINISTER_REDACTION_POLICY
                : SystemPrivilege.ADMINISTER_ROW_LEVEL_SECURITY_POLICY;
    }

    private boolean hasAny(Securable object, ObjectPrivilege privilege) {
        return object.anyOf(privilege).stream().anyMatch(this::has);
    }

    /** PUBLIC and other roles count for nothing in a protected schema, since an administrator could take them. */
    private Stream<Grant> grantsOn(Securable object) {
        boolean direct = isProtected(snapshot, object.owner());
        return ObjectGrants.on(snapshot, object.key()).stream()
                .filter(grant -> direct ? grant.grantee().equals(user) : reaches(grant.grantee()));
    }

    private static boolean isInternal(Securable object) {
        return object.owner().equals(StagedFile.SCHEMA);
    }
}
