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
    /** NaN is the greatest double to the engine. The limit keeps sums of squares finite. */
    private static final Primitive USABLE = Primitive.of("USABLE", "CASE WHEN abs($0) < 1e100 THEN $0 END", PhysicalType.DOUBLE);

    private static final Primitive DAYS = Primitive.of("DAYS_SINCE_1970", "(epoch($0) / 86400)", PhysicalType.DOUBLE);

    private ModelInputs() {}

    static boolean takes(SqlType type) {
        return type.isNumeric() || type.isDatetime() || type.isText() || type.equals(SqlType.BOOLEAN);
    }

    /** @param trained the type that the column had in training */
    static RexNode of(RexNode value, SqlType trained, Conversions conversions) {
        SqlType given = Types.of(value);
        if (trained.isDatetime()) {
            return Expressions.call(DAYS, SqlType.BINARY_DOUBLE, conversions.toDatetime(value));
        } else if (trained.isNumeric()) {
            RexNode number = conversions.toFamilyOf(value, SqlType.BINARY_DOUBLE);
            return given.kind() == SqlType.Kind.NUMBER ? number : Expressions.call(USABLE, SqlType.BINARY_DOUBLE, number);
        }
        RexNode text = conversions.toText(value);
        boolean padded = trained.kind() == SqlType.Kind.CHAR
                || (given.kind() == SqlType.Kind.CHAR && Expressions.constantValue(value) == null);
        return padded ? TextFunctions.trim("rtrim", text, Expressions.text(" ")) : text;
    }
}
