package dev.granary.coordinator.policy;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.model.catalog.Column;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.security.Policy.Action;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.bind.PolicyChanges;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.ProcedureCall;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** DBMS_RLS and DBMS_REDACT. Where Oracle's take the name of a function, these take the condition that it would return. */
public final class PolicyProcedures {
    private static final String NAMES = "OBJECT_SCHEMA OBJECT_NAME POLICY_NAME ";
    private static final Splitter LIST = Splitter.onPattern("[,\\s]+").omitEmptyStrings();

    private record Arguments(ProcedureCall call, Map<String, Datum> given, Execution execution) {
        PolicyChanges table(boolean masks) {
            return execution
                    .binder()
                    .policiesOf(
                            text("OBJECT_SCHEMA").map(schema -> schema + ".").orElse("")
                                    + call.required(given, "OBJECT_NAME"),
                            masks);
        }

        String policy() {
            return SqlParser.identifier(call.required(given, "POLICY_NAME"));
        }

        Optional<String> text(String parameter) {
            return call.text(given, parameter);
        }

        boolean isOn(String parameter) {
            return call.flag(given, parameter).orElse(true);
        }
    }

    private PolicyProcedures() {}

    public static void addTo(Features features) {
        add(
                features,
                "DBMS_RLS.ADD_POLICY",
                NAMES
                        + "FUNCTION_SCHEMA POLICY_FUNCTION STATEMENT_TYPES UPDATE_CHECK ENABLE STATIC_POLICY POLICY_TYPE LONG_PREDICATE SEC_RELEVANT_COLS SEC_RELEVANT_COLS_OPT",
                PolicyProcedures::addPolicy);
        add(features, "DBMS_RLS.DROP_POLICY", NAMES, given -> given.table(false).drop(given.policy()));
        add(
                features,
                "DBMS_RLS.ENABLE_POLICY",
                NAMES + "ENABLE",
                given -> given.table(false).enable(given.policy(), given.isOn("ENABLE")));
        add(
                features,
                "DBMS_REDACT.ADD_POLICY",
                NAMES + "COLUMN_NAME FUNCTION_TYPE FUNCTION_PARAMETERS EXPRESSION ENABLE",
                PolicyProcedures::redact);
        add(
                features,
                "DBMS_REDACT.DROP_POLICY",
                NAMES,
                given -> given.table(true).drop(given.policy()));
        add(
                features,
                "DBMS_REDACT.ENABLE_POLICY",
                NAMES,
                given -> given.table(true).enable(given.policy(), true));
        add(
                features,
                "DBMS_REDACT.DISABLE_POLICY",
                NAMES,
                given -> given.table(true).enable(given.policy(), false));
    }

    private static void add(Features features, String name, String parameters, Function<Arguments, Change> change) {
        features.procedure(name, (call, execution) -> {
            Map<String, Datum> given = call.bind(0, Iterables.toArray(LIST.split(parameters), String.class));
            execution.transaction().commit();
            try {
                execution.define(List.of(change.apply(new Arguments(call, given, execution.refreshed()))));
            } catch (GranaryException failure) {
                throw failure.at(call.position());
            }
        });
    }

    private static Change addPolicy(Arguments given) {
        Optional<String> columns = given.text("SEC_RELEVANT_COLS");
        boolean masks = columns.isPresent()
                && given.text("SEC_RELEVANT_COLS_OPT")
                        .filter("DBMS_RLS.ALL_ROWS"::equals)
                        .isPresent();
        PolicyChanges table = given.table(masks);
        String condition = given.call.required(given.given, "POLICY_FUNCTION");
        if (condition.matches("(?i)(?!TRUE$|FALSE$)[\\w$#.]+")) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED,
                    "There is no PL/SQL, so POLICY_FUNCTION takes the condition itself, such as 'cust = SYS_CONTEXT(''APP'', ''CUST'')', and not the name "
                            + condition);
        } else if (masks) {
            Map<Column, String> values = new HashMap<>();
            LIST.split(columns.get()).forEach(column -> values.put(table.column(SqlParser.identifier(column)), "NULL"));
            return table.addMask(given.policy(), condition, values, given.isOn("ENABLE"), false);
        }
        Set<Action> actions = EnumSet.noneOf(Action.class);
        for (String type : LIST.split(given.text("STATEMENT_TYPES")
                .orElse("SELECT INSERT UPDATE DELETE")
                .toUpperCase(Locale.ROOT))) {
            if (!type.matches("SELECT|INSERT|UPDATE|DELETE|INDEX")) {
                throw new GranaryException(
                        ErrorCode.INVALID_ARGUMENT,
                        "STATEMENT_TYPES lists SELECT, INSERT, UPDATE, DELETE and INDEX, not " + type);
            } else if (!type.equals("INDEX")) {
                actions.add(Action.valueOf(type));
            }
        }
        if (actions.contains(Action.UPDATE) && given.isOn("UPDATE_CHECK")) {
            actions.add(Action.UPDATE_CHECK);
        }
        return table.addRows(given.policy(), condition, actions, given.isOn("ENABLE"), false);
    }

    private static Change redact(Arguments given) {
        PolicyChanges table = given.table(true);
        Column column = table.column(SqlParser.identifier(given.call.required(given.given, "COLUMN_NAME")));
        SqlType type = column.type();
        String value = switch (given.text("FUNCTION_TYPE").orElse("DBMS_REDACT.FULL")) {
            case "DBMS_REDACT.NULLIFY" -> "NULL";
            case "DBMS_REDACT.FULL" ->
                type.isText()
                        ? "' '"
                        : type.isDatetime() ? "DATE '2001-01-01'" : type.kind() == SqlType.Kind.NUMBER ? "0" : "NULL";
            default ->
                throw new GranaryException(
                        ErrorCode.NOT_SUPPORTED,
                        "FUNCTION_TYPE is DBMS_REDACT.FULL or DBMS_REDACT.NULLIFY; CREATE MASK takes any expression");
        };
        String hidden = SqlParser.withoutMargins(given.call.required(given.given, "EXPRESSION"));
        return table.addMask(
                given.policy(), "NOT (" + hidden + ")", Map.of(column, value), given.isOn("ENABLE"), false);
    }
}
