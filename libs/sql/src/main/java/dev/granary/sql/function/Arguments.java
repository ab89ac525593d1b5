package dev.granary.sql.function;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Primitive;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;

/** The arguments of a call that the user wrote, converted on request to what the function takes. */
public final class Arguments {
    /** Its value is its first operand's. The others are there for grouping to check. */
    private static final Primitive PER_GROUP = new Primitive("PER_GROUP", call -> call.maybeEmpty(0));

    private final List<RexNode> values;
    private final Conversions conversions;
    private final Aggregation clauses;

    public Arguments(List<RexNode> values, Conversions conversions, Aggregation clauses) {
        this.values = values;
        this.conversions = conversions;
        this.clauses = clauses;
    }

    public int count() {
        return values.size();
    }

    public List<RexNode> all() {
        return values;
    }

    public RexNode get(int index) {
        return values.get(index);
    }

    public SqlType type(int index) {
        return Types.of(get(index));
    }

    public Conversions conversions() {
        return conversions;
    }

    public RexNode text(int index) {
        return conversions.toText(get(index));
    }

    RexNode text(int index, String otherwise) {
        return index < count() ? text(index) : Expressions.text(otherwise);
    }

    RexNode numeric(int index) {
        return conversions.toNumeric(get(index));
    }

    RexNode exact(int index) {
        return conversions.toExact(get(index));
    }

    public RexNode asDouble(int index) {
        return conversions.toFamilyOf(get(index), SqlType.BINARY_DOUBLE);
    }

    /** A position, length or count: any fraction is dropped. */
    RexNode whole(int index, long otherwise) {
        return index < count() ? NumberFunctions.whole(exact(index)) : Expressions.number(otherwise);
    }

    public RexNode whole(int index) {
        return NumberFunctions.whole(exact(index));
    }

    RexNode date(int index) {
        return conversions.cast(get(index), SqlType.DATE);
    }

    /** An argument that must be written as a text literal, in upper case. */
    public String keyword(int index) {
        if (Expressions.constantValue(get(index)) instanceof Datum.Text text) {
            return text.value().strip().toUpperCase(Locale.ROOT);
        }
        throw new GranaryException(
                ErrorCode.NOT_SUPPORTED, "Argument " + (index + 1) + " of this function must be a text literal");
    }

    RexNode aggregate(Primitive function, SqlType type, RexNode... operands) {
        return clauses.keep().isEmpty()
                ? clauses.call(function, type, List.of(operands))
                : Keep.call(conversions, clauses, function, type, List.of(operands));
    }

    Aggregation clauses() {
        return clauses;
    }

    /** An aggregate's result, provided that some of its arguments have one value for all the rows of a group. */
    RexNode constantInGroup(RexNode result, List<RexNode> constants) {
        List<RexNode> varying =
                constants.stream().filter(value -> !Expressions.isFixed(value)).toList();
        Over over = clauses.over();
        if (over != null && !over.partitionKeys().containsAll(varying)) {
            throw new GranaryException(
                    ErrorCode.NOT_GROUPED, "A percentile or a separator must be a constant, or a key of PARTITION BY");
        }
        return varying.isEmpty()
                ? result
                : Expressions.call(
                        PER_GROUP,
                        Types.of(result),
                        Stream.concat(Stream.of(result), varying.stream()).toList());
    }
}
