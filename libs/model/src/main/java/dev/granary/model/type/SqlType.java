package dev.granary.model.type;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;

/**
 * A type as the user declares and sees it. It never depends on the data; {@link PhysicalType} does.
 *
 * @param size a NUMBER's precision, a text or RAW length, a TIMESTAMP's fraction digits, or an interval's digits of
 *     years or days; 0 for a bare NUMBER
 * @param scale a NUMBER's declared scale, which may be negative, an interval's fraction digits, or 1 for {@link #GEODETIC}
 * @param countsCharacters whether a text length is in characters rather than UTF-8 bytes
 */
public record SqlType(Kind kind, int size, int scale, boolean countsCharacters) {
    public static final int MAX_PRECISION = 38;
    public static final int MAX_TEXT_LENGTH = 32_767;
    public static final int MAX_FRACTION_DIGITS = 6;

    public static final SqlType NUMBER = of(Kind.NUMBER, 0);
    public static final SqlType BINARY_FLOAT = of(Kind.BINARY_FLOAT, 0);
    public static final SqlType BINARY_DOUBLE = of(Kind.BINARY_DOUBLE, 0);
    public static final SqlType TEXT = of(Kind.VARCHAR2, MAX_TEXT_LENGTH);
    public static final SqlType CLOB = of(Kind.CLOB, 0);
    public static final SqlType BLOB = of(Kind.BLOB, 0);
    public static final SqlType DATE = of(Kind.DATE, 0);
    public static final SqlType TIMESTAMP = of(Kind.TIMESTAMP, MAX_FRACTION_DIGITS);
    public static final SqlType BOOLEAN = of(Kind.BOOLEAN, 0);

    public static final SqlType GEOMETRY = of(Kind.SDO_GEOMETRY, 0);
    /** Geometries that are all of longitudes and latitudes. */
    public static final SqlType GEODETIC = new SqlType(Kind.SDO_GEOMETRY, 0, 1, false);

    public enum Kind {
        NUMBER,
        BINARY_FLOAT,
        BINARY_DOUBLE,
        CHAR,
        VARCHAR2,
        CLOB,
        RAW,
        BLOB,
        DATE,
        TIMESTAMP,
        BOOLEAN,
        SDO_GEOMETRY,
        // Expressions have these, but no column does.
        INTERVAL_YEAR_TO_MONTH,
        INTERVAL_DAY_TO_SECOND,
        TIMESTAMP_WITH_TIME_ZONE
    }

    public static SqlType of(Kind kind, int size) {
        return new SqlType(kind, size, 0, false);
    }

    public static SqlType number(int precision, int scale) {
        return new SqlType(Kind.NUMBER, precision, scale, false);
    }

    /** A NUMBER without a declared precision, which takes values of any scale. */
    public boolean isBareNumber() {
        return kind == Kind.NUMBER && size == 0;
    }

    public boolean isNumeric() {
        return kind == Kind.NUMBER || isFloating();
    }

    public boolean isFloating() {
        return kind == Kind.BINARY_FLOAT || kind == Kind.BINARY_DOUBLE;
    }

    public boolean isText() {
        return kind == Kind.CHAR || kind == Kind.VARCHAR2 || kind == Kind.CLOB;
    }

    public boolean isBinary() {
        return kind == Kind.RAW || kind == Kind.BLOB;
    }

    /** Its values are held, and shown, as canonical text. */
    public boolean isGeometry() {
        return kind == Kind.SDO_GEOMETRY;
    }

    public boolean isLob() {
        return kind == Kind.CLOB || kind == Kind.BLOB || isGeometry();
    }

    public boolean isDatetime() {
        return kind == Kind.DATE || kind == Kind.TIMESTAMP;
    }

    public boolean isInterval() {
        return kind == Kind.INTERVAL_YEAR_TO_MONTH || kind == Kind.INTERVAL_DAY_TO_SECOND;
    }

    public boolean isZoned() {
        return kind == Kind.TIMESTAMP_WITH_TIME_ZONE;
    }

    /** This type, if a column may have it. */
    public SqlType requireStorable() {
        if (isInterval() || isZoned()) {
            throw notStorable();
        }
        return this;
    }

    public GranaryException notStorable() {
        return new GranaryException(
                ErrorCode.NOT_SUPPORTED,
                "A column of type " + this + " is not supported; store "
                        + (isZoned() ? "SYS_EXTRACT_UTC of the value" : "a number or text"));
    }

    /** The type as it is written in SQL. */
    @Override
    public String toString() {
        return switch (kind) {
            case NUMBER -> size == 0 ? "NUMBER" : "NUMBER(" + size + (scale == 0 ? "" : "," + scale) + ")";
            case CHAR, VARCHAR2 -> kind + "(" + size + (countsCharacters ? " CHAR)" : ")");
            case RAW, TIMESTAMP -> kind + "(" + size + ")";
            case BINARY_FLOAT, BINARY_DOUBLE, CLOB, BLOB, DATE, BOOLEAN -> kind.name();
            case SDO_GEOMETRY -> kind + (scale == 0 ? "" : "(4326)");
            case INTERVAL_YEAR_TO_MONTH -> "INTERVAL YEAR(" + size + ") TO MONTH";
            case INTERVAL_DAY_TO_SECOND -> "INTERVAL DAY(" + size + ") TO SECOND(" + scale + ")";
            case TIMESTAMP_WITH_TIME_ZONE -> "TIMESTAMP(" + size + ") WITH TIME ZONE";
        };
    }
}
