package dev.granary.coordinator.dml;

import static dev.granary.coordinator.dml.ViolationQuery.quoted;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.Modification.ErrorLog;
import dev.granary.sql.statement.ProcedureCall;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** DBMS_ERRLOG.CREATE_ERROR_LOG. */
final class ErrorLogTable {
    private static final List<String> TYPES =
            List.of("NUMBER", "VARCHAR2(2000)", "VARCHAR2(18)", "VARCHAR2(2)", "VARCHAR2(2000)");

    private ErrorLogTable() {}

    /** Every column of the table becomes text, so that the log can hold what the table could not. */
    static void create(ProcedureCall call, Execution execution) {
        Map<String, Datum> given = call.bind(
                1,
                "DML_TABLE_NAME",
                "ERR_LOG_TABLE_NAME",
                "ERR_LOG_TABLE_OWNER",
                "ERR_LOG_TABLE_SPACE",
                "SKIP_UNSUPPORTED");
        try {
            TableDefinition table =
                    execution.binder().table(call.text(given, "DML_TABLE_NAME").orElse(""));
            StringJoiner columns = new StringJoiner(", ", " (", ")");
            for (int i = 0; i < TYPES.size(); i++) {
                columns.add(quoted(ErrorLog.COLUMNS.get(i)) + " " + TYPES.get(i));
            }
            String type =
                    "VARCHAR2(4000)" + (Encryption.coversAny(execution.state().snapshot(), table) ? " ENCRYPT" : "");
            table.columns().forEach(column -> columns.add(quoted(column.name()) + " " + type));
            ObjectName usual = ErrorLog.defaultName(table.name());
            String owner = name(call, given, "ERR_LOG_TABLE_OWNER").orElse(quoted(usual.schema()));
            String sql = "CREATE TABLE " + owner + "."
                    + name(call, given, "ERR_LOG_TABLE_NAME").orElse(quoted(usual.name())) + columns
                    + name(call, given, "ERR_LOG_TABLE_SPACE")
                            .map(space -> " TABLESPACE " + space)
                            .orElse("");
            execution.transaction().commit();
            execution.runWithin(sql, List.of(), UnaryOperator.identity());
        } catch (GranaryException failure) {
            // Any position that it has is in text that the user never wrote.
            throw failure.at(call.position());
        }
    }

    /** An argument that names something as SQL would, in the form that says exactly that. */
    private static Optional<String> name(ProcedureCall call, Map<String, Datum> given, String parameter) {
        return call.text(given, parameter).map(text -> quoted(SqlParser.identifier(text)));
    }
}
