package dev.granary.sql.function;

import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Primitive;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;

/** DEFAULT ... ON CONVERSION ERROR and VALIDATE_CONVERSION, which ask whether text can be read before they read it. */
public final class ConversionErrors {
    /** By the name of each primitive that reads text, the function behind it. */
    private static final Map<String, JavaFunction> READERS = Map.of(
            "TO_NUMBER",
            JavaFunction.NUMBER_OF_TEXT,
            "SDO_GEOMETRY",
            JavaFunction.GEOMETRY_OF_TEXT,
            "TO_FLOATING",
            JavaFunction.DOUBLE_OF_TEXT,
            "PARSE_NUMBER",
            JavaFunction.PARSE_NUMBER,
            "PARSE_DATE",
            JavaFunction.PARSE_DATE,
            "TO_DATE",
            JavaFunction.PARSE_ISO_OR_DATE,
            "PARSE_UTC",
            JavaFunction.PARSE_UTC,
            "MONTHS_OF_TEXT",
            JavaFunction.MONTHS_OF_TEXT,
            "SECONDS_OF_TEXT",
            JavaFunction.SECONDS_OF_TEXT);

    private static final Primitive SUCCEEDS = Primitive.inJava(JavaFunction.SUCCEEDS, PhysicalType.BOOLEAN);

    private ConversionErrors() {}

    /** The conversion of a value or, where it cannot be read, that of another. */
    public static RexNode orDefault(
            Conversions conversions, UnaryOperator<RexNode> conversion, RexNode value, RexNode otherwise) {
        RexNode converted = conversion.apply(value);
        return fails(converted, value)
                .map(failure -> ConditionalFunctions.choose(
                        conversions, List.of(failure), List.of(conversion.apply(otherwise), converted)))
                .orElse(converted);
    }

    /** 1 if the value is NULL or the conversion can read it, and 0 if not. */
    public static RexNode validate(Conversions conversions, RexNode converted, RexNode value) {
        RexNode one = Expressions.number(1);
        return fails(converted, value)
                .map(failure ->
                        ConditionalFunctions.choose(conversions, List.of(failure), List.of(Expressions.number(0), one)))
                .orElse(one);
    }

    /** Empty if nothing between the value and its conversion reads text. */
    private static Optional<RexNode> fails(RexNode converted, RexNode value) {
        List<RexNode> operands = Expressions.operands(converted);
        if (converted.equals(value)
                || operands.isEmpty()
                || !(Expressions.meaning(converted) instanceof Meaning.Scalar scalar)) {
            return Optional.empty();
        }
        JavaFunction reader = READERS.get(scalar.function().name());
        if (reader == null || !Types.of(operands.get(0)).isText()) {
            return fails(operands.get(0), value);
        }
        List<RexNode> trial = Stream.concat(Stream.of(Expressions.text(reader.name())), operands.stream())
                .toList();
        return Optional.of(Expressions.not(Expressions.call(SUCCEEDS, SqlType.BOOLEAN, trial)));
    }
}
