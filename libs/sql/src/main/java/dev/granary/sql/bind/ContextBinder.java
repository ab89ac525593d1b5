package dev.granary.sql.bind;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.grammar.OracleSqlParser.FunctionCallContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.session.SessionSettings;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.rex.RexNode;

/** Binds SYS_CONTEXT as a constant, so that it prunes as a literal does. Plans are cached under all that it depends on. */
final class ContextBinder {
    static final String FUNCTION = "SYS_CONTEXT";

    private static final SqlType TYPE =
            new SqlType(SqlType.Kind.VARCHAR2, SessionSettings.MAX_ATTRIBUTE_LENGTH, 0, true);
    private static final Set<String> OF_REQUEST = Set.of("SID", "IP_ADDRESS", "AUTHENTICATION_METHOD");

    private final Binding binding;
    private final Environment environment;

    ContextBinder(Binding binding) {
        this.binding = binding;
        this.environment = binding.environment;
    }

    /** A namespace that users may define, in upper case. */
    static String namespace(IdentifierContext written) {
        String name = Syntax.name(written).toUpperCase(Locale.ROOT);
        if (name.equals("USERENV") || name.startsWith("SYS_") || name.contains(".")) {
            throw Syntax.error(written, ErrorCode.INVALID_IDENTIFIER, "A context cannot be called " + name);
        }
        return name;
    }

    RexNode bind(FunctionCallContext call, List<RexNode> arguments) {
        if (environment.user().isEmpty()) {
            throw Syntax.error(call, ErrorCode.CHECK_NOT_FIXED, "A check cannot depend on the time or the user");
        } else if (arguments.size() < 2 || arguments.size() > 3) {
            throw Syntax.error(call, ErrorCode.WRONG_ARGUMENT_COUNT, FUNCTION + " takes a namespace and an attribute");
        } else if (Expressions.constantValue(arguments.get(0)) instanceof Datum.Text namespace
                && Expressions.constantValue(arguments.get(1)) instanceof Datum.Text attribute) {
            String value =
                    Syntax.at(call.start, () -> valueOf(namespace.value().toUpperCase(Locale.ROOT), attribute.value()));
            return Expressions.constant(Datum.of(value), TYPE);
        }
        throw Syntax.unsupported(call, FUNCTION + " of anything but text literals");
    }

    /** Empty for NULL. */
    private String valueOf(String namespace, String written) {
        String attribute = written.toUpperCase(Locale.ROOT);
        Rights user = binding.clearance.rightsOf(environment.user());
        return switch (namespace) {
            case "USERENV" -> ofSession(attribute);
            case "SYS_SESSION_ROLES" ->
                user.roles().anyMatch(role -> role.equals(written) || role.equals(attribute)) ? "TRUE" : "FALSE";
            default -> user.context(environment.settings().context()).getOrDefault(namespace + "." + attribute, "");
        };
    }

    private String ofSession(String attribute) {
        if (OF_REQUEST.contains(attribute)) {
            binding.dependOnRequest();
            return environment.connection().getOrDefault(attribute, "");
        }
        return switch (attribute) {
            case "SESSION_USER" -> environment.user();
            case "CURRENT_USER" -> binding.isNested() ? environment.user() : binding.definer();
            case "CURRENT_SCHEMA" -> environment.settings().schemaOf(environment.user());
            case "CLIENT_IDENTIFIER" ->
                environment.settings().context().getOrDefault(SessionSettings.CLIENT_IDENTIFIER, "");
            default -> throw new GranaryException(ErrorCode.INVALID_ARGUMENT, "USERENV has no attribute " + attribute);
        };
    }
}
