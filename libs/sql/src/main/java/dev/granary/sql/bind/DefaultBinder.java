package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.grammar.OracleSqlParser.ValueContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SequenceCall;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Checks a column's DEFAULT when it is declared. */
final class DefaultBinder {
    private DefaultBinder() {}

    /** The default's value as the column would store it; nothing if a sequence gives each row its own. */
    static Optional<Datum> check(Binding binding, ObjectName table, Column column, @Nullable ValueContext written) {
        RexNode bound = written == null
                ? new InsertBinder(binding).defaultOf(table, column)
                : binderFor(binding, table).bind(written);
        Supplier<Optional<Datum>> value =
                () -> stored(binding, column, new InsertBinder(binding).convert(bound, column));
        return written == null ? value.get() : Syntax.at(written.start, value);
    }

    /** A default's names and privileges are those of its table's owner, whoever inserts. */
    static ExpressionBinder binderFor(Binding binding, ObjectName table) {
        return ExpressionBinder.standalone(
                binding.actingFor(table.schema(), table.schema(), binding.environment.settings()),
                Clause.constant("DEFAULT"));
    }

    private static Optional<Datum> stored(Binding binding, Column column, RexNode converted) {
        if (SequenceCall.isIn(converted)) {
            return Optional.empty();
        }
        SqlType type = column.type();
        Datum value = binding.evaluator.evaluate(List.of(converted)).get(0);
        boolean tooLong = value instanceof Datum.Bytes bytes
                ? bytes.hex().length() > 2 * type.size()
                : Comparisons.padTo(value, type) == null;
        if (tooLong && type.size() > 0) {
            throw new GranaryException(
                    ErrorCode.DEFAULT_TOO_LONG, "The DEFAULT of column " + column.name() + " is too long for " + type);
        }
        return Optional.of(
                value.equals(Datum.NULL)
                        ? value
                        : binding.evaluator
                                .evaluate(List.of(binding.conversions.cast(converted, type)))
                                .get(0));
    }
}
