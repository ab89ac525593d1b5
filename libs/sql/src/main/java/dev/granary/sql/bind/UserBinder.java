package dev.granary.sql.bind;

import com.google.common.collect.Iterables;
import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.StagedFile;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.AccountChange;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.GrantChange;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.schema.SchemaNames;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.grammar.OracleSqlLexer;
import dev.granary.sql.grammar.OracleSqlParser.AlterUserContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateUserContext;
import dev.granary.sql.grammar.OracleSqlParser.CredentialsContext;
import dev.granary.sql.grammar.OracleSqlParser.DropUserContext;
import dev.granary.sql.grammar.OracleSqlParser.UserOptionContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.statement.WithPassword;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Binds CREATE, ALTER and DROP USER. */
final class UserBinder {
    private static final int MAX_PASSWORD_LENGTH = 1024;

    private final Binding binding;
    private final Snapshot snapshot;
    private final Rights caller;

    UserBinder(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.caller = binding.clearance.reader;
    }

    Statement create(CreateUserContext node) {
        String name = Syntax.name(node.identifier());
        if (node.IF() != null && snapshot.users().containsKey(name)) {
            return new Statement.Define(List.of());
        } else if (name.contains(":")) {
            throw Syntax.error(node.identifier(), ErrorCode.INVALID_IDENTIFIER, "A user's name cannot hold a colon");
        }
        GrantChange.requireUnused(snapshot, name);
        String globalName = globalName(node.credentials());
        return withCredentials(
                name,
                node.credentials(),
                user -> new AccountChange.CreateUser(user, globalName),
                options(name, node.userOption()));
    }

    Statement alter(AlterUserContext node) {
        String name = Syntax.name(node.identifier());
        boolean own = name.equals(caller.user());
        CredentialsContext credentials = node.credentials();
        boolean selfService = own
                && (credentials == null
                        || (credentials.BY() != null
                                && Account.of(snapshot, name).globalName() == null))
                && node.userOption().stream()
                        .allMatch(option -> option.DISABLE() != null && Rights.isProtected(snapshot, name));
        if (!selfService) {
            caller.require(SystemPrivilege.ALTER_USER);
        }
        Syntax.at(node.identifier().start, () -> Account.named(snapshot, name));
        List<Change> options = options(name, node.userOption());
        if (credentials == null) {
            return new Statement.Define(options);
        } else if (credentials.BY() == null && name.equals(BuiltIn.ADMIN)) {
            throw Syntax.error(credentials, ErrorCode.INVALID_DEFINITION, "ADMIN always has a password");
        }
        String globalName = globalName(credentials);
        return withCredentials(
                name, credentials, user -> new AccountChange.SetCredentials(user, globalName, own), options);
    }

    Statement drop(DropUserContext node) {
        String name = Syntax.name(node.identifier());
        if (node.IF() != null && !snapshot.users().containsKey(name)) {
            return new Statement.Define(List.of());
        } else if (name.equals(BuiltIn.ADMIN) || name.equals(caller.user())) {
            throw Syntax.error(
                    node.identifier(), ErrorCode.INSUFFICIENT_PRIVILEGES, "Nobody can drop ADMIN, or themselves");
        }
        Syntax.at(node.identifier().start, () -> Account.named(snapshot, name));
        caller.refuseProtected(name);
        List<TableDefinition> tables = node.CASCADE() == null
                ? List.of()
                : SchemaNames.tablesOf(snapshot, name).toList();
        List<Change> drops = new ArrayList<>();
        for (CatalogObject object : node.CASCADE() == null
                ? List.<CatalogObject>of()
                : snapshot.objectsOf(name).toList()) {
            drops.add(new ObjectChange.DropObject(object.namespace(), object.name()));
            if (object instanceof StagedFile file) {
                drops.add(new Change.DropTable(file.tableId()));
            }
        }
        // After the objects, some of which would go with their tables.
        tables.forEach(table -> drops.add(new Change.DropTable(table.id())));
        drops.add(new AccountChange.DropUser(name));
        return new SchemaDraft(snapshot).finishDropping(tables, true, drops);
    }

    private Statement withCredentials(
            String name, CredentialsContext clause, Function<User, Change> first, List<Change> rest) {
        List<String> passwords =
                clause.password().stream().map(UserBinder::password).toList();
        return new WithPassword(
                name,
                Iterables.get(passwords, 0, null),
                Iterables.get(passwords, 1, null),
                name.equals(caller.user()),
                user -> Compose.concat(List.of(first.apply(user)), rest));
    }

    private List<Change> options(String name, List<UserOptionContext> options) {
        List<Change> changes = new ArrayList<>();
        for (UserOptionContext option : options) {
            if (option.ACCOUNT() != null) {
                if (option.LOCK() != null && name.equals(BuiltIn.ADMIN)) {
                    throw Syntax.error(option, ErrorCode.INSUFFICIENT_PRIVILEGES, "Nobody can lock ADMIN");
                }
                changes.add(new AccountChange.AlterAccount(name, option.LOCK() != null, null, null));
            } else if (option.PROTECTION() != null) {
                if (option.DISABLE() != null) {
                    caller.refuseProtected(name);
                }
                changes.add(new AccountChange.AlterAccount(name, null, option.ENABLE() != null, null));
            } else if (option.tablespace != null) {
                changes.add(new AccountChange.AlterAccount(
                        name,
                        null,
                        null,
                        PhysicalClauses.tablespace(binding, option.tablespace).id()));
            } else if (option.CONTEXT() != null) {
                changes.add(context(name, option));
            } else if (option.byteSize() != null) {
                throw Syntax.error(
                        option,
                        ErrorCode.NOT_SUPPORTED,
                        "A QUOTA can only be UNLIMITED; give the user a tablespace of that size");
            }
        }
        return changes;
    }

    private static Change context(String user, UserOptionContext option) {
        String attribute = ContextBinder.namespace(option.identifier(0)) + "."
                + Syntax.name(option.identifier(1)).toUpperCase(Locale.ROOT);
        String value =
                option.STRING() == null ? "" : Syntax.string(option.STRING().getSymbol());
        if (value.length() > SessionSettings.MAX_ATTRIBUTE_LENGTH) {
            throw Syntax.error(
                    option,
                    ErrorCode.LIMIT_EXCEEDED,
                    "A value may have at most " + SessionSettings.MAX_ATTRIBUTE_LENGTH + " characters");
        }
        return new AccountChange.SetUserContext(user, attribute, value.isEmpty() ? null : value);
    }

    private static @Nullable String globalName(CredentialsContext clause) {
        if (clause.STRING() == null) {
            return null;
        }
        String name = Syntax.string(clause.STRING().getSymbol());
        if (name.isEmpty() || name.length() > MAX_PASSWORD_LENGTH) {
            throw Syntax.error(
                    clause,
                    ErrorCode.INVALID_DEFINITION,
                    "A global name must have 1 to " + MAX_PASSWORD_LENGTH + " characters");
        }
        return name;
    }

    static String password(ParserRuleContext written) {
        String password = written.start.getType() == OracleSqlLexer.STRING
                ? Syntax.string(written.start)
                : written.getText().replace("\"", "");
        if (password.isEmpty() || password.length() > MAX_PASSWORD_LENGTH) {
            throw Syntax.error(
                    written,
                    ErrorCode.INVALID_DEFINITION,
                    "A password must have 1 to " + MAX_PASSWORD_LENGTH + " characters");
        }
        return password;
    }
}
