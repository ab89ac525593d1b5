package dev.granary.sql.system;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.ApplicationContext;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Grantee;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.Policy;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The views of users, roles, grants, contexts and policies. None shows a password's hash or a token's digest. */
final class SecurityViews {
    private record Held(Facts facts, Account account) {}

    private record Given(String grantee, String what, boolean admin) {}

    private record Granted(Securable object, ObjectGrants.Grant grant) {}

    private record Attached(TableDefinition table, Policy policy) {}

    private record Masked(Attached on, Column column) {}

    private record Issued(String user, Account.Token token) {}

    private record Attribute(String user, String name, String value) {}

    private SecurityViews() {}

    static List<SystemView<?>> all() {
        SystemView<Given> roles =
                given("DBA_ROLE_PRIVS", "GRANTED_ROLE", grantee -> grantee.roles().entrySet().stream());
        SystemView<Given> privileges = given(
                "DBA_SYS_PRIVS",
                "PRIVILEGE",
                grantee -> grantee.privileges().entrySet().stream()
                        .map(held -> Map.entry(held.getKey().words(), held.getValue())));
        List<SystemView<?>> views = new ArrayList<>(SystemViews.inThreeForms(policies(), masks()));
        views.addAll(List.of(
                users("DBA_USERS", facts -> facts.snapshot().users().keySet().stream()),
                users("USER_USERS", facts -> Stream.of(facts.user())),
                names("ALL_USERS", "USERNAME", facts -> facts.snapshot().users().keySet().stream()),
                names(
                        "DBA_ROLES",
                        "ROLE",
                        facts -> Grantee.all(facts.snapshot())
                                .filter(Grantee::role)
                                .map(Grantee::grantee)
                                .filter(role -> !role.equals(BuiltIn.PUBLIC))),
                names("SESSION_ROLES", "ROLE", facts -> facts.reader().roles()),
                names(
                        "SESSION_PRIVS",
                        "PRIVILEGE",
                        facts -> Stream.of(SystemPrivilege.values())
                                .filter(facts.reader()::has)
                                .map(SystemPrivilege::words)),
                names(
                        "SYSTEM_PRIVILEGE_MAP",
                        "NAME",
                        facts -> Stream.of(SystemPrivilege.values()).map(SystemPrivilege::words)),
                roles,
                roles.own("USER_ROLE_PRIVS"),
                privileges,
                privileges.own("USER_SYS_PRIVS"),
                grants("DBA_TAB_PRIVS", (facts, row) -> true),
                grants(
                        "ALL_TAB_PRIVS",
                        (facts, row) -> isPartyTo(facts, row) || facts.reader().reaches(row.grant.grantee())),
                grants("USER_TAB_PRIVS", SecurityViews::isPartyTo),
                tokens(),
                tokens().own("USER_API_TOKENS"),
                new SystemView<ApplicationContext>(
                                "DBA_CONTEXT",
                                facts -> facts.snapshot()
                                        .objects(CatalogObject.Namespace.CONTEXT, ApplicationContext.class))
                        .text("NAMESPACE", context -> context.name().name())
                        .text("ROLE", ApplicationContext::role),
                attributes(
                        "DBA_USER_CONTEXT",
                        facts -> accounts(facts).flatMap(account -> attributesOf(account.user(), account.context()))),
                attributes(
                                "",
                                facts -> attributesOf(
                                        facts.user(), facts.reader().context(facts.context())))
                        .own("SESSION_CONTEXT")));
        return views;
    }

    private static SystemView<String> names(String view, String column, Function<Facts, Stream<String>> rows) {
        return new SystemView<>(view, rows).text(column, name -> name);
    }

    private static SystemView<Held> users(String view, Function<Facts, Stream<String>> names) {
        return new SystemView<Held>(
                        view,
                        facts -> names.apply(facts).map(name -> new Held(facts, Account.of(facts.snapshot(), name))))
                .text("USERNAME", row -> row.account.user())
                .flag("ACCOUNT_STATUS", row -> row.account.locked(), "LOCKED", "OPEN")
                .flag("AUTHENTICATION_TYPE", row -> row.account.globalName() != null, "GLOBAL", "PASSWORD")
                .text("EXTERNAL_NAME", row -> row.account.globalName())
                .text("DEFAULT_TABLESPACE", row -> row.facts.tablespace(row.account.tablespaceIn(row.facts.snapshot())))
                .flag("PROTECTED", row -> row.account.protectedSchema(), "YES", "NO");
    }

    private static SystemView<Given> given(
            String view, String column, Function<Grantee, Stream<Map.Entry<String, Boolean>>> held) {
        return new SystemView<Given>(
                        view,
                        facts -> Stream.concat(
                                        Grantee.all(facts.snapshot()),
                                        Grantee.of(facts.snapshot(), BuiltIn.PUBLIC).stream())
                                .distinct()
                                .flatMap(grantee -> held.apply(grantee)
                                        .map(one -> new Given(grantee.grantee(), one.getKey(), one.getValue()))))
                .text("GRANTEE", Given::grantee)
                .text(column, Given::what)
                .flag("ADMIN_OPTION", Given::admin, "YES", "NO");
    }

    private static SystemView<Granted> grants(String view, BiPredicate<Facts, Granted> shown) {
        return new SystemView<Granted>(
                        view,
                        facts -> facts.snapshot()
                                .objects(CatalogObject.Namespace.GRANTS, ObjectGrants.class)
                                .flatMap(held -> held.grants().stream()
                                        .map(grant -> new Granted(
                                                Securable.withKey(facts.snapshot(), held.name())
                                                        .orElseThrow(),
                                                grant)))
                                .filter(row -> shown.test(facts, row)))
                .text("GRANTEE", row -> row.grant.grantee())
                .named("OWNER", "TABLE_NAME", row -> row.object.name())
                .text("GRANTOR", row -> row.grant.grantor())
                .text("PRIVILEGE", row -> row.grant.privilege().name())
                .flag("GRANTABLE", row -> row.grant.grantable(), "YES", "NO")
                .text("TYPE", row -> row.object.kind().name());
    }

    private static boolean isPartyTo(Facts facts, Granted row) {
        return List.of(row.object.owner(), row.grant.grantor(), row.grant.grantee())
                .contains(facts.user());
    }

    private static Stream<Attached> attached(Facts facts) {
        return facts.tables()
                .flatMap(table -> TablePolicies.on(
                                facts.snapshot(), table.definition().id())
                        .stream()
                        .map(policy -> new Attached(table.definition(), policy)));
    }

    private static SystemView<Attached> policies() {
        return new SystemView<Attached>("POLICIES", facts -> attached(facts).filter(row -> !row.policy.isMask()))
                .named("OBJECT_OWNER", "OBJECT_NAME", row -> row.table.name())
                .text("POLICY_NAME", row -> row.policy.name())
                .text("PF_OWNER", row -> row.policy.author())
                .longText("PREDICATE", row -> row.policy.condition())
                .flag("SEL", covers(Policy.Action.SELECT), "YES", "NO")
                .flag("INS", covers(Policy.Action.INSERT), "YES", "NO")
                .flag("UPD", covers(Policy.Action.UPDATE), "YES", "NO")
                .flag("DEL", covers(Policy.Action.DELETE), "YES", "NO")
                .flag("CHK_OPTION", covers(Policy.Action.UPDATE_CHECK), "YES", "NO")
                .flag("ENABLE", row -> row.policy.enabled(), "YES", "NO");
    }

    private static Predicate<Attached> covers(Policy.Action action) {
        return row -> row.policy.actions().contains(action);
    }

    private static SystemView<Masked> masks() {
        return new SystemView<Masked>(
                        "MASKS",
                        facts -> attached(facts)
                                .flatMap(on -> on.table.columns().stream()
                                        .filter(column -> on.policy.masks().containsKey(column.id()))
                                        .map(column -> new Masked(on, column))))
                .named("OBJECT_OWNER", "OBJECT_NAME", row -> row.on.table.name())
                .text("MASK_NAME", row -> row.on.policy.name())
                .text("COLUMN_NAME", row -> row.column.name())
                .longText("EXPRESSION", row -> row.on.policy.masks().get(row.column.id()))
                .longText("SHOWN_WHEN", row -> row.on.policy.condition())
                .flag("ENABLE", row -> row.on.policy.enabled(), "YES", "NO");
    }

    private static Stream<Account> accounts(Facts facts) {
        return facts.snapshot().objects(CatalogObject.Namespace.ACCOUNT, Account.class);
    }

    private static SystemView<Issued> tokens() {
        return new SystemView<Issued>(
                        "DBA_API_TOKENS",
                        facts -> accounts(facts)
                                .flatMap(account ->
                                        account.tokens().stream().map(token -> new Issued(account.user(), token))))
                .text("USERNAME", Issued::user)
                .text("TOKEN_NAME", row -> row.token.name())
                .date("CREATED", row -> Instant.ofEpochMilli(row.token.createdMillis()))
                .date("EXPIRES", row -> Instant.ofEpochMilli(row.token.expiresMillis()));
    }

    private static Stream<Attribute> attributesOf(String user, Map<String, String> context) {
        return context.entrySet().stream().map(set -> new Attribute(user, set.getKey(), set.getValue()));
    }

    private static SystemView<Attribute> attributes(String view, Function<Facts, Stream<Attribute>> rows) {
        return new SystemView<>(view, rows)
                .text("USERNAME", Attribute::user)
                .text("NAMESPACE", row -> row.name.substring(0, row.name.indexOf('.')))
                .text("ATTRIBUTE", row -> row.name.substring(row.name.indexOf('.') + 1))
                .text("VALUE", Attribute::value);
    }
}
