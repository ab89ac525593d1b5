package dev.granary.sql.bind;

import dev.granary.model.type.Datum;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.ProcedureCallContext;
import dev.granary.sql.grammar.OracleSqlParser.ProcedureStatementContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.ProcedureCall;
import dev.granary.sql.statement.Statement;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.calcite.rex.RexNode;

/** Binds EXEC, CALL and a block of calls. */
final class ProcedureBinder {
    /** Package constants that only ask for a procedure's default. */
    private static final Pattern DEFAULT_CONSTANT = Pattern.compile("(?i)DBMS_STATS\\.(AUTO|DEFAULT)_\\w+");

    /** Package constants that a procedure knows by their names. */
    private static final Pattern NAMED_CONSTANT = Pattern.compile("(?i)DBMS_(RLS|REDACT|RESOURCE_MANAGER)\\.\\w+");

    private final Binding binding;
    private final Evaluator evaluator;

    ProcedureBinder(Binding binding, Evaluator evaluator) {
        this.binding = binding;
        this.evaluator = evaluator;
    }

    Statement bind(ProcedureStatementContext statement) {
        return new Statement.Calls(
                statement.procedureCall().stream().map(this::call).toList());
    }

    static String nameOf(ProcedureCallContext call) {
        List<String> parts = Syntax.names(call.qualifiedName().identifier());
        return String.join(".", parts.size() == 3 && parts.get(0).equals("SYS") ? parts.subList(1, 3) : parts);
    }

    private ProcedureCall call(ProcedureCallContext call) {
        return new ProcedureCall(
                nameOf(call),
                call.procedureArgument().stream()
                        .map(argument -> new ProcedureCall.Argument(
                                argument.identifier() == null ? null : Syntax.name(argument.identifier()),
                                value(argument.expression()),
                                Syntax.position(argument.start)))
                        .toList(),
                Syntax.position(call.start));
    }

    private Datum value(ExpressionContext written) {
        if (DEFAULT_CONSTANT.matcher(written.getText()).matches()) {
            return Datum.NULL;
        }
        if (NAMED_CONSTANT.matcher(written.getText()).matches()) {
            return Datum.of(written.getText().toUpperCase(Locale.ROOT));
        }
        RexNode value = ExpressionBinder.standalone(binding, Clause.constant("an argument"))
                .bind(written);
        return Syntax.at(written.start, () -> evaluator.evaluate(List.of(value)).get(0));
    }
}
