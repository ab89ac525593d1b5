package dev.granary.sql.statement;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import dev.granary.model.type.Datum;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A call of a built-in procedure, whose arguments are constants.
 *
 * @param name the package's and the procedure's, as {@code DBMS_STATS.GATHER_TABLE_STATS}
 */
public record ProcedureCall(String name, List<Argument> arguments, Position position) {
    /** The name is null for an argument that is given by position. */
    public record Argument(@Nullable String name, Datum value, Position position) {}

    /** The arguments that were given, by name. A procedure lists its parameters in order, the required ones first. */
    public Map<String, Datum> bind(int required, String... parameters) {
        List<String> names = List.of(parameters);
        Map<String, Datum> bound = new HashMap<>();
        boolean byName = false;
        for (Argument argument : arguments) {
            String parameter = argument.name();
            if (parameter == null && byName) {
                throw wrong("An argument without a name cannot follow one with a name", argument.position());
            } else if (parameter == null && bound.size() == names.size()) {
                throw wrong(name + " takes at most " + names.size() + " arguments", argument.position());
            } else if (parameter != null && !names.contains(parameter)) {
                throw wrong(name + " has no parameter " + parameter, argument.position());
            }
            byName = parameter != null;
            if (bound.put(parameter == null ? names.get(bound.size()) : parameter, argument.value()) != null) {
                throw wrong(parameter + " is given twice", argument.position());
            }
        }
        for (String parameter : names.subList(0, required)) {
            if (!bound.containsKey(parameter)) {
                throw wrong(name + " needs a value for " + parameter, position);
            }
        }
        return bound;
    }

    /** A bound argument as text; empty if it is NULL or was left out. */
    public Optional<String> text(Map<String, Datum> bound, String parameter) {
        Datum value = bound.getOrDefault(parameter, Datum.NULL);
        if (value instanceof Datum.Text text) {
            return Optional.of(text.value());
        } else if (!value.equals(Datum.NULL)) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH, parameter + " of " + name + " must be text", position, null);
        }
        return Optional.empty();
    }

    /** A required argument that names something whatever its case. */
    public String name(Map<String, Datum> bound, String parameter) {
        return required(bound, parameter).toUpperCase(Locale.ROOT);
    }

    public String required(Map<String, Datum> bound, String parameter) {
        return text(bound, parameter).orElseThrow(() -> wrong(name + " needs a value for " + parameter, position));
    }

    /** A bound argument that is TRUE or FALSE; empty if it is NULL or was left out. */
    public Optional<Boolean> flag(Map<String, Datum> bound, String parameter) {
        Datum value = bound.getOrDefault(parameter, Datum.NULL);
        if (!value.equals(Datum.NULL) && !(value instanceof Datum.Bool)) {
            throw new GranaryException(ErrorCode.TYPE_MISMATCH, parameter + " must be TRUE or FALSE", position, null);
        }
        return value instanceof Datum.Bool flag ? Optional.of(flag.value()) : Optional.empty();
    }

    private static GranaryException wrong(String message, Position where) {
        return new GranaryException(ErrorCode.WRONG_ARGUMENT_COUNT, message, where, null);
    }
}
