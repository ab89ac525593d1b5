package dev.granary.engine;

import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.JavaCall;
import dev.granary.model.type.PhysicalType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBScalarFunctionBuilder;

/** Registers each Java function with the engine when a fragment first calls it. */
final class JavaFunctions {
    private final Engine engine;
    private final Set<JavaCall> registered = ConcurrentHashMap.newKeySet();

    JavaFunctions(Engine engine) {
        this.engine = engine;
    }

    void register(JavaCall call) {
        if (registered.contains(call)) {
            return;
        }
        synchronized (this) {
            if (!registered.contains(call)) {
                define(call);
                registered.add(call);
            }
        }
    }

    private void define(JavaCall call) {
        String bodyName = call.engineName() + "_body";
        try (EngineSession session = engine.session(new Cancellation());
                DuckDBScalarFunctionBuilder body = DuckDBFunctions.scalarFunction();
                DuckDBLogicalType result = logicalType(call.result())) {
            for (PhysicalType argument : call.arguments()) {
                try (DuckDBLogicalType type = logicalType(argument)) {
                    body.withParameter(type);
                }
            }
            body.withName(bodyName)
                    .withReturnType(result)
                    .withVectorizedFunction(new VectorisedCall(call))
                    .register(session.connection());
            session.update(macro(call, bodyName));
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        }
    }

    /**
     * DuckDB believes that a Java function cannot fail, and so would run it over a column's whole dictionary, values
     * that a WHERE or CASE has ruled out included. It does not if an argument could fail, so the name that fragments
     * call is a macro that makes each argument look so.
     *
     * <p>An inequality join hands its conditions a used vector to fill, on which a Java function ends the process. Under
     * {@code greatest}, which costs nothing with one argument, it gets a fresh one.
     */
    private static String macro(JavaCall call, String bodyName) {
        List<String> parameters = new ArrayList<>();
        List<String> arguments = new ArrayList<>();
        for (PhysicalType type : call.arguments()) {
            String name = "argument_" + parameters.size();
            parameters.add(name);
            arguments.add(fallibleIdentity("CAST(" + name + " AS " + type.engineName() + ")", type));
        }
        return "CREATE MACRO %s(%s) AS greatest(%s(%s))"
                .formatted(call.engineName(), String.join(", ", parameters), bodyName, String.join(", ", arguments));
    }

    /** The value itself, by a way that DuckDB neither simplifies nor knows to be safe. */
    private static String fallibleIdentity(String value, PhysicalType type) {
        return switch (type.kind()) {
            case INT32, INT64 -> "-1 - (-1 - " + value + ")";
            case DECIMAL18, DECIMAL38, FLOAT, DOUBLE -> value + " - CAST(0 AS " + type.engineName() + ")";
            case TEXT, BYTES -> "repeat(" + value + ", 1)";
            case DATE -> value + " + 0";
            case TIMESTAMP -> value + " + INTERVAL 0 SECOND";
            case BOOLEAN -> value;
        };
    }

    private static DuckDBLogicalType logicalType(PhysicalType type) throws SQLException {
        return type.isExactNumber() && !type.isInteger()
                ? DuckDBLogicalType.decimal(type.digits(), type.scale())
                : DuckDBLogicalType.of(DuckDBColumnType.valueOf(type.engineName()));
    }
}
