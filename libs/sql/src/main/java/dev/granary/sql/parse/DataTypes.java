package dev.granary.sql.parse;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.format.IntervalText;
import dev.granary.model.type.SqlType;
import dev.granary.sql.grammar.OracleSqlParser.DataTypeContext;
import dev.granary.sql.grammar.OracleSqlParser.IntervalFieldsContext;
import dev.granary.sql.grammar.OracleSqlParser.TypeSizeContext;
import java.util.Locale;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads a declared type, with the ANSI spellings that Oracle accepts. */
public final class DataTypes {
    private static final int MAX_CHAR_LENGTH = 2000;
    private static final int MAX_FLOAT_BITS = 126;
    private static final int DOUBLE_BITS = 53;

    private DataTypes() {}

    /** The type of a column. */
    public static SqlType of(DataTypeContext type) {
        return Syntax.at(type.start, ofValue(type)::requireStorable);
    }

    public static SqlType ofValue(DataTypeContext type) {
        TypeSizeContext size = type.typeSize();
        String name = type.name.getText().toUpperCase(Locale.ROOT);
        if (type.LOCAL() != null) {
            throw Syntax.unsupported(type, "TIMESTAMP WITH LOCAL TIME ZONE");
        }
        if (type.VARYING() != null) {
            name = "VARCHAR2";
        }
        return switch (name) {
            case "NUMBER" -> size == null || (size.size == null && size.scale == null) ? SqlType.NUMBER : number(size);
            case "DECIMAL", "DEC", "NUMERIC" -> size == null ? SqlType.number(SqlType.MAX_PRECISION, 0) : number(size);
            case "INTEGER", "INT", "SMALLINT" -> unsized(type, SqlType.number(SqlType.MAX_PRECISION, 0));
            // Oracle's FLOAT is a decimal NUMBER too.
            case "FLOAT", "REAL", "DOUBLE" -> {
                if (size != null && length(type, 1, MAX_FLOAT_BITS) < DOUBLE_BITS) {
                    // Oracle would round each value to a few significant digits.
                    throw Syntax.unsupported(type, "FLOAT with a precision below " + DOUBLE_BITS);
                }
                yield SqlType.NUMBER;
            }
            case "BINARY_FLOAT" -> unsized(type, SqlType.BINARY_FLOAT);
            case "BINARY_DOUBLE" -> unsized(type, SqlType.BINARY_DOUBLE);
            case "VARCHAR2", "VARCHAR", "NVARCHAR2" ->
                text(type, SqlType.Kind.VARCHAR2, SqlType.MAX_TEXT_LENGTH, name.startsWith("N"));
            case "CHAR", "CHARACTER", "NCHAR" ->
                size == null
                        ? new SqlType(SqlType.Kind.CHAR, 1, 0, name.startsWith("N"))
                        : text(type, SqlType.Kind.CHAR, MAX_CHAR_LENGTH, name.startsWith("N"));
            case "CLOB", "NCLOB" -> unsized(type, SqlType.CLOB);
            case "RAW" -> SqlType.of(SqlType.Kind.RAW, length(type, 1, SqlType.MAX_TEXT_LENGTH));
            case "BLOB" -> unsized(type, SqlType.BLOB);
            case "DATE" -> unsized(type, SqlType.DATE);
            case "TIMESTAMP" ->
                SqlType.of(
                        type.ZONE() == null ? SqlType.Kind.TIMESTAMP : SqlType.Kind.TIMESTAMP_WITH_TIME_ZONE,
                        size == null ? SqlType.MAX_FRACTION_DIGITS : length(type, 0, SqlType.MAX_FRACTION_DIGITS));
            case "INTERVAL" -> interval(type.intervalFields());
            case "BOOLEAN" -> unsized(type, SqlType.BOOLEAN);
            case "SDO_GEOMETRY", "GEOMETRY" -> geometry(type);
            default -> throw Syntax.error(type, ErrorCode.INVALID_DEFINITION, name + " is not a type that Granary has");
        };
    }

    public static SqlType interval(IntervalFieldsContext fields) {
        return interval(
                fields.DAY() == null ? SqlType.Kind.INTERVAL_YEAR_TO_MONTH : SqlType.Kind.INTERVAL_DAY_TO_SECOND,
                fields.leading == null ? null : fields.leading.size,
                fields.trailing == null ? null : fields.trailing.size,
                fields.DAY() != null);
    }

    /** An interval's type, with Oracle's defaults for the precisions that are not written. */
    public static SqlType interval(
            SqlType.Kind kind, @Nullable Token digits, @Nullable Token decimals, boolean hasSeconds) {
        String what = "An interval's precision";
        int fraction = decimals == null
                ? SqlType.MAX_FRACTION_DIGITS
                : Syntax.integer(decimals, 0, IntervalText.MAX_DIGITS, what);
        return new SqlType(
                kind,
                digits == null ? 2 : Syntax.integer(digits, 0, IntervalText.MAX_DIGITS, what),
                hasSeconds ? fraction : 0,
                false);
    }

    private static SqlType geometry(DataTypeContext type) {
        if (type.typeSize() != null && !type.typeSize().getText().matches("\\((4326|8307)\\)")) {
            throw Syntax.error(
                    type.typeSize(),
                    ErrorCode.INVALID_DEFINITION,
                    "The SRID must be 4326, for longitude and latitude; for a plane, give none");
        }
        return type.typeSize() == null ? SqlType.GEOMETRY : SqlType.GEODETIC;
    }

    private static SqlType number(TypeSizeContext size) {
        if (size.unit != null) {
            throw Syntax.error(size.unit, ErrorCode.INVALID_DEFINITION, "A NUMBER's precision has no unit");
        }
        int max = SqlType.MAX_PRECISION;
        int precision = size.size == null ? max : Syntax.integer(size.size, 1, max, "A NUMBER's precision");
        if (size.scale == null) {
            return SqlType.number(precision, 0);
        }
        return size.minus == null
                ? SqlType.number(precision, Syntax.integer(size.scale, 0, max, "A NUMBER's scale"))
                : SqlType.number(
                        precision,
                        -Syntax.integer(size.scale, 0, max - precision, "With this precision, a negative scale"));
    }

    private static SqlType text(DataTypeContext type, SqlType.Kind kind, int maxLength, boolean national) {
        int length = length(type, 1, maxLength);
        return new SqlType(kind, length, 0, national || type.typeSize().CHAR() != null);
    }

    private static int length(DataTypeContext type, int min, int max) {
        TypeSizeContext size = type.typeSize();
        String name = type.name.getText().toUpperCase(Locale.ROOT);
        if (size == null || size.size == null || size.scale != null) {
            throw Syntax.error(
                    type,
                    ErrorCode.INVALID_DEFINITION,
                    name + " needs one length, as in " + name + "(" + Math.min(max, 30) + ")");
        }
        return Syntax.integer(size.size, min, max, "The size of " + name);
    }

    private static SqlType unsized(DataTypeContext declared, SqlType type) {
        if (declared.typeSize() != null) {
            throw Syntax.error(declared.typeSize(), ErrorCode.INVALID_DEFINITION, "This type takes no size");
        }
        return type;
    }
}
