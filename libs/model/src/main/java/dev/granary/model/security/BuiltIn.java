package dev.granary.model.security;

import dev.granary.model.catalog.Grantee;
import dev.granary.model.catalog.StagedFile;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The user and the roles that every warehouse has, and that cannot be changed. PUBLIC can be granted more. */
public final class BuiltIn {
    public static final String ADMIN = "ADMIN";
    public static final String DBA = "DBA";
    public static final String PUBLIC = "PUBLIC";
    public static final String AUDIT_VIEWER = "AUDIT_VIEWER";

    private static final Map<String, Grantee> ROLES = Stream.of(
                    role(DBA, EnumSet.complementOf(EnumSet.of(SystemPrivilege.EXEMPT_ACCESS_POLICY)), AUDIT_VIEWER),
                    role("CONNECT", Set.of(SystemPrivilege.CREATE_SESSION)),
                    role("RESOURCE", Set.of(SystemPrivilege.CREATE_TABLE, SystemPrivilege.CREATE_SEQUENCE)),
                    role("SELECT_CATALOG_ROLE", Set.of(SystemPrivilege.SELECT_ANY_DICTIONARY)),
                    role(AUDIT_VIEWER, Set.of()))
            .collect(Collectors.toUnmodifiableMap(Grantee::grantee, role -> role));

    private BuiltIn() {}

    public static Map<String, Grantee> roles() {
        return ROLES;
    }

    /** Whether no user or role can be given this name. */
    public static boolean isReserved(String name) {
        return ROLES.containsKey(name)
                || Set.of(PUBLIC, Securable.SYS, StagedFile.SCHEMA).contains(name)
                || SystemPrivilege.named(name).isPresent();
    }

    private static Grantee role(String name, Set<SystemPrivilege> privileges, String... roles) {
        return new Grantee(
                name,
                true,
                privileges.stream().collect(Collectors.toMap(privilege -> privilege, privilege -> false)),
                Stream.of(roles).collect(Collectors.toMap(role -> role, role -> false)));
    }
}
