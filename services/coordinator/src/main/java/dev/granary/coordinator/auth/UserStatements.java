package dev.granary.coordinator.auth;

import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.ProcedureCall;
import dev.granary.sql.statement.WithPassword;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out the statements that set credentials, and the calls that set a session's context. */
public final class UserStatements {
    private UserStatements() {}

    public static void addTo(Features features, Passwords passwords) {
        features.statement(
                WithPassword.class, (statement, execution) -> setCredentials(statement, execution, passwords));
        features.procedure("DBMS_SESSION.SET_CONTEXT", (call, execution) -> {
            Map<String, Datum> given = call.bind(3, "NAMESPACE", "ATTRIBUTE", "VALUE");
            Datum value = given.getOrDefault("VALUE", Datum.NULL);
            set(
                    execution,
                    namespace(call, given, execution) + call.name(given, "ATTRIBUTE"),
                    value instanceof Datum.Decimal number
                            ? number.value().stripTrailingZeros().toPlainString()
                            : call.text(given, "VALUE").orElse(null));
        });
        features.procedure("DBMS_SESSION.CLEAR_CONTEXT", (call, execution) -> {
            Map<String, Datum> given = call.bind(1, "NAMESPACE", "CLIENT_ID", "ATTRIBUTE");
            String prefix = namespace(call, given, execution);
            Optional<String> only = call.text(given, "ATTRIBUTE").map(name -> prefix + name.toUpperCase(Locale.ROOT));
            execution.session().settings().context().keySet().stream()
                    .filter(attribute -> only.map(attribute::equals).orElse(attribute.startsWith(prefix)))
                    .forEach(attribute -> set(execution, attribute, null));
        });
        features.procedure(
                "DBMS_SESSION.SET_IDENTIFIER",
                (call, execution) -> set(
                        execution,
                        SessionSettings.CLIENT_IDENTIFIER,
                        call.text(call.bind(1, "CLIENT_ID"), "CLIENT_ID").orElse(null)));
        features.procedure("DBMS_SESSION.CLEAR_IDENTIFIER", (call, execution) -> {
            call.bind(0);
            set(execution, SessionSettings.CLIENT_IDENTIFIER, null);
        });
    }

    private static StatementResult setCredentials(WithPassword statement, Execution execution, Passwords passwords) {
        Session session = execution.session();
        Caller caller = session.caller();
        String current = statement.current();
        if (statement.own() && caller.method() != Caller.Method.PASSWORD) {
            throw new GranaryException(
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    "To change your password, sign in with it rather than with a token");
        } else if (current != null && !(statement.own() && passwords.matches(current, caller.credential()))) {
            throw new GranaryException(
                    ErrorCode.INSUFFICIENT_PRIVILEGES, "REPLACE must give your own present password");
        }
        User user = new User(
                statement.user(),
                statement.password() == null ? passwords.unmatchable() : passwords.hash(statement.password()));
        execution.define(statement.changes().apply(user));
        if (statement.own()) {
            session.serve(caller.with(user));
        }
        return Results.NOTHING;
    }

    /** With the dot that follows it. */
    private static String namespace(ProcedureCall call, Map<String, Datum> given, Execution execution) {
        String namespace = call.name(given, "NAMESPACE");
        if (!execution.rights().maySet(namespace)) {
            throw execution.rights().lacks("the role that a CREATE CONTEXT " + namespace + " names");
        }
        return namespace + ".";
    }

    private static void set(Execution execution, String attribute, @Nullable String value) {
        execution.session().settings(execution.session().settings().withContext(attribute, value));
    }
}
