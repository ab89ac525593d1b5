package dev.granary.sql.bind;

import com.google.common.base.Joiner;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.Grantee;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Topic;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.GrantChange;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.grammar.OracleSqlLexer;
import dev.granary.sql.grammar.OracleSqlParser.GranteesContext;
import dev.granary.sql.grammar.OracleSqlParser.PrivilegeContext;
import dev.granary.sql.grammar.OracleSqlParser.PrivilegesContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.system.SystemViews;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Binds GRANT and REVOKE. */
final class GrantBinder {
    /** ALL PRIVILEGES leaves out those that Oracle's does, and the use of every Kafka topic. */
    private static final Set<SystemPrivilege> ONLY_BY_NAME = Set.of(
            SystemPrivilege.SELECT_ANY_DICTIONARY,
            SystemPrivilege.EXEMPT_ACCESS_POLICY,
            SystemPrivilege.EXEMPT_REDACTION_POLICY,
            SystemPrivilege.ADMINISTER_KEY_MANAGEMENT,
            SystemPrivilege.ADMINISTER_TOPICS,
            SystemPrivilege.SYSBACKUP,
            SystemPrivilege.SYSDG);

    /** Scripts for Oracle grant these as a matter of course. There is nothing for them to allow. */
    private static final Set<String> UNUSED = Set.of(
            "CREATE CLUSTER",
            "CREATE INDEXTYPE",
            "CREATE JOB",
            "CREATE OPERATOR",
            "CREATE PROCEDURE",
            "CREATE TRIGGER",
            "CREATE TYPE");

    private final Binding binding;
    private final Snapshot snapshot;
    private final Rights caller;
    private final PrivilegesContext list;
    private final List<String> grantees;
    private final List<Change> changes = new ArrayList<>();

    GrantBinder(Binding binding, PrivilegesContext list, GranteesContext grantees) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.caller = binding.clearance.reader;
        this.list = list;
        this.grantees = Syntax.names(grantees.identifier()).stream().distinct().toList();
    }

    Statement grant(@Nullable Token option) {
        boolean ofObject = list.ON() != null;
        if (option != null && (option.getType() == OracleSqlLexer.GRANT) != ofObject) {
            throw Syntax.error(
                    option,
                    ErrorCode.INVALID_GRANT,
                    "WITH GRANT OPTION is for an object's privileges, and WITH ADMIN OPTION for the others and for roles");
        } else if (!ofObject) {
            return ofWarehouse(option != null);
        }
        Securable object = object();
        grantorsOn(object)
                .forEach((privilege, grantor) -> grantees.stream()
                        .filter(grantee -> !grantee.equals(object.owner()))
                        .forEach(grantee -> changes.add(new GrantChange.GrantObject(
                                object.key(), new ObjectGrants.Grant(grantee, privilege, grantor, option != null)))));
        return new Statement.Define(changes);
    }

    Statement revoke(boolean cascade) {
        if (list.ON() == null) {
            return ofWarehouse(null);
        }
        Securable object = object();
        Map<ObjectPrivilege, String> grantors = grantorsOn(object);
        String grantor = grantors.values().iterator().next();
        grantees.forEach(grantee ->
                changes.add(new GrantChange.RevokeObject(object.key(), grantee, grantors.keySet(), grantor)));
        Table table = snapshot.table(object.name()).orElse(null);
        if (table == null || !grantors.containsKey(ObjectPrivilege.REFERENCES)) {
            return new Statement.Define(changes);
        }
        Snapshot after = snapshot;
        for (Change change : changes) {
            after = change.applyTo(after);
        }
        Predicate<TableDefinition> barred =
                mayRefer(snapshot, object).and(mayRefer(after, object).negate());
        return new SchemaDraft(snapshot).finishRevoking(table.definition(), barred, cascade, changes);
    }

    private static Predicate<TableDefinition> mayRefer(Snapshot snapshot, Securable parent) {
        return child -> new Rights(snapshot, child.name().schema()).may(parent, ObjectPrivilege.REFERENCES);
    }

    /** @param admin null to revoke */
    private Statement ofWarehouse(@Nullable Boolean admin) {
        for (PrivilegeContext written : list.privilege()) {
            String words = wordsOf(written);
            Optional<SystemPrivilege> named = SystemPrivilege.named(words);
            for (String grantee : grantees) {
                if (isAll(words)) {
                    caller.require(SystemPrivilege.GRANT_ANY_PRIVILEGE);
                    Set<SystemPrivilege> all = admin == null
                            ? Grantee.named(snapshot, grantee).privileges().keySet()
                            : EnumSet.complementOf(EnumSet.copyOf(ONLY_BY_NAME));
                    all.forEach(privilege -> changes.add(new GrantChange.SetPrivilege(grantee, privilege, admin)));
                } else if (UNUSED.contains(words)) {
                    caller.require(SystemPrivilege.GRANT_ANY_PRIVILEGE);
                    Grantee.named(snapshot, grantee);
                } else if (named.isPresent()) {
                    if (!caller.mayPassOn(named.get())) {
                        throw caller.lacks(words + " WITH ADMIN OPTION");
                    }
                    changes.add(new GrantChange.SetPrivilege(grantee, named.get(), admin));
                } else {
                    if (!caller.administers(words)) {
                        caller.require(SystemPrivilege.GRANT_ANY_ROLE);
                    }
                    changes.add(new GrantChange.SetRole(grantee, words, admin));
                }
            }
        }
        return new Statement.Define(changes);
    }

    private Securable object() {
        if (list.topic != null) {
            String name = Syntax.name(list.topic);
            Syntax.at(list.topic.start, () -> Topic.seenBy(caller, name, snapshot));
            return Securable.ofTopic(name);
        } else if (list.directory != null) {
            String name = Syntax.name(list.directory);
            return Securable.withKey(snapshot, Securable.ofDirectory(name).key())
                    .filter(caller::sees)
                    .orElseThrow(() -> Syntax.error(
                            list.directory,
                            ErrorCode.DIRECTORY_NOT_FOUND,
                            name.equals(Directory.STAGING)
                                    ? "Each user has a STAGING of their own, which needs no grant"
                                    : "Directory " + name + " does not exist"));
        }
        ObjectName name = new TableResolver(binding).target(list.qualifiedName());
        if (!snapshot.isNameInUse(name)
                && SystemViews.find(name.name().replace("V_$", "V$")).isPresent()) {
            throw Syntax.error(
                    list.qualifiedName(),
                    ErrorCode.NOT_SUPPORTED,
                    "A built-in view takes no grants; grant SELECT_CATALOG_ROLE, or a view of it");
        }
        return Securable.named(snapshot, name)
                .filter(object -> list.MINING() == null || object.kind() == Securable.Kind.MINING_MODEL)
                .filter(object -> caller.sees(object) || caller.has(SystemPrivilege.GRANT_ANY_OBJECT_PRIVILEGE))
                .orElseThrow(() -> Syntax.error(
                        list.qualifiedName(),
                        ErrorCode.TABLE_NOT_FOUND,
                        "There is no " + (list.MINING() == null ? "table, view or sequence " : "mining model ")
                                + Syntax.objectName(list.qualifiedName(), binding.schema())));
    }

    /** The listed privileges, each with the name in which the caller passes it on. ALL is all that the caller can. */
    private Map<ObjectPrivilege, String> grantorsOn(Securable object) {
        Map<ObjectPrivilege, String> grantors = new EnumMap<>(ObjectPrivilege.class);
        for (PrivilegeContext written : list.privilege()) {
            String words = wordsOf(written);
            List<ObjectPrivilege> meant = object.privileges().stream()
                    .filter(privilege -> isAll(words) || privilege.name().equals(words))
                    .toList();
            if (meant.isEmpty()) {
                throw Syntax.error(
                        written,
                        ErrorCode.INVALID_GRANT,
                        "The privileges on %s are %s"
                                .formatted(object, Joiner.on(", ").join(object.privileges())));
            }
            meant.forEach(privilege ->
                    caller.grantorOf(object, privilege).ifPresent(grantor -> grantors.put(privilege, grantor)));
            if (meant.stream().noneMatch(grantors::containsKey)) {
                caller.refuseProtected(object.owner());
                throw caller.lacks(words + " on " + object + " WITH GRANT OPTION");
            }
        }
        return grantors;
    }

    private static boolean isAll(String words) {
        return words.equals("ALL") || words.equals("ALL PRIVILEGES");
    }

    private static String wordsOf(PrivilegeContext written) {
        if (written.identifierList() != null) {
            throw Syntax.error(
                    written,
                    ErrorCode.NOT_SUPPORTED,
                    "A privilege on some columns is not supported; use a view or a mask");
        }
        return written.getChildCount() == 1
                ? Syntax.name(written)
                : written.children.stream()
                        .map(word -> word.getText().toUpperCase(Locale.ROOT))
                        .collect(Collectors.joining(" "));
    }
}
