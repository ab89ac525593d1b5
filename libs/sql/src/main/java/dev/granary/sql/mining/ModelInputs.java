package dev.granary.sql.mining;

import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.function.TextFunctions;
import org.apache.calcite.rex.RexNode;

/** Turns a column's values into the doubles or text that a model takes. Training and scoring both pass through here. */
final class ModelInputs {

    private static final Primitive DAYS = Primitive.of("DAYS_SINCE_1970", "(epoch($0) / 86400)", PhysicalType.DOUBLE);

    private ModelInputs() {}

    static boolean takes(SqlType type) {
        return type.isNumeric() || type.isDatetime() || type.isText() || type.equals(SqlType.BOOLEAN);
    }

    /** Whether a value's double can be NaN or infinite, which count as missing. */
    static boolean mayNotBeFinite(RexNode value) {
        return Types.of(value).isFloating() || Types.of(value).isText();
    }

    /** @param trained the type that the column had in training */
    static RexNode of(RexNode value, SqlType trained, Conversions conversions) {
        if (trained.isDatetime()) {
            return Expressions.call(DAYS, SqlType.BINARY_DOUBLE, conversions.toDatetime(value));
        } else if (trained.isNumeric()) {
            return conversions.toFamilyOf(value, SqlType.BINARY_DOUBLE);
        }
        RexNode text = conversions.toText(value);
        boolean padded = trained.kind() == SqlType.Kind.CHAR
                || (Types.of(value).kind() == SqlType.Kind.CHAR && Expressions.constantValue(value) == null);
        return padded ? TextFunctions.trim("rtrim", text, Expressions.text(" ")) : text;
    }
}
