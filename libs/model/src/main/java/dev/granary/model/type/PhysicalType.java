package dev.granary.model.type;

import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * How values are held in files, in the engine and in Arrow batches. Both decimal kinds travel as Arrow's decimal128,
 * DATE as days and TIMESTAMP as microseconds, neither with a zone.
 */
public record PhysicalType(Kind kind, int scale) {
    public static final PhysicalType BOOLEAN = new PhysicalType(Kind.BOOLEAN, 0);
    public static final PhysicalType INT32 = new PhysicalType(Kind.INT32, 0);
    public static final PhysicalType INT64 = new PhysicalType(Kind.INT64, 0);
    public static final PhysicalType FLOAT = new PhysicalType(Kind.FLOAT, 0);
    public static final PhysicalType DOUBLE = new PhysicalType(Kind.DOUBLE, 0);
    public static final PhysicalType TEXT = new PhysicalType(Kind.TEXT, 0);
    public static final PhysicalType BYTES = new PhysicalType(Kind.BYTES, 0);
    public static final PhysicalType DATE = new PhysicalType(Kind.DATE, 0);
    public static final PhysicalType TIMESTAMP = new PhysicalType(Kind.TIMESTAMP, 0);

    /** Within the numbers and within the dates, a later kind is wider. */
    public enum Kind {
        BOOLEAN,
        INT32,
        INT64,
        DECIMAL18,
        DECIMAL38,
        FLOAT,
        DOUBLE,
        TEXT,
        BYTES,
        DATE,
        TIMESTAMP
    }

    public static PhysicalType wideDecimal(int scale) {
        return new PhysicalType(Kind.DECIMAL38, scale);
    }

    /** The narrowest type for numbers of this scale up to this magnitude; the widest, if none holds them all. */
    public static PhysicalType forNumber(BigDecimal magnitude, int scale) {
        int digits = integerDigits(magnitude) + scale;
        if (digits > 18 || scale >= 18) {
            return wideDecimal(scale);
        }
        if (scale > 0) {
            return new PhysicalType(Kind.DECIMAL18, scale);
        }
        return digits > 9 ? INT64 : INT32;
    }

    /** The narrowest type of a column that holds no values yet. */
    public static PhysicalType narrowest(SqlType type) {
        return switch (type.kind()) {
            case NUMBER -> forNumber(BigDecimal.ZERO, Math.max(type.scale(), 0));
            case BINARY_FLOAT -> FLOAT;
            case BINARY_DOUBLE -> DOUBLE;
            case INTERVAL_YEAR_TO_MONTH, INTERVAL_DAY_TO_SECOND -> INT32;
            case CHAR, VARCHAR2, CLOB, SDO_GEOMETRY, TIMESTAMP_WITH_TIME_ZONE -> TEXT;
            case RAW, BLOB -> BYTES;
            case DATE -> DATE;
            case TIMESTAMP -> TIMESTAMP;
            case BOOLEAN -> BOOLEAN;
        };
    }

    /** The number of digits before the decimal point, which is 0 below one. */
    public static int integerDigits(BigDecimal value) {
        return value.signum() == 0 ? 0 : Math.max(value.precision() - value.scale(), 0);
    }

    public boolean isExactNumber() {
        return isInteger() || kind == Kind.DECIMAL18 || kind == Kind.DECIMAL38;
    }

    public boolean isInteger() {
        return kind == Kind.INT32 || kind == Kind.INT64;
    }

    /** How many digits in all an exact number of this type may have. */
    public int digits() {
        return switch (kind) {
            case INT32 -> 9;
            case INT64, DECIMAL18 -> 18;
            case DECIMAL38 -> SqlType.MAX_PRECISION;
            default -> throw new IllegalStateException(this + " is not an exact number");
        };
    }

    /** The largest magnitude that an exact number of this type may have. */
    public BigDecimal limit() {
        return new BigDecimal(BigInteger.TEN.pow(digits()).subtract(BigInteger.ONE), scale);
    }

    /** The type's name in the engine's SQL. */
    public String engineName() {
        return switch (kind) {
            case INT32 -> "INTEGER";
            case INT64 -> "BIGINT";
            case DECIMAL18, DECIMAL38 -> "DECIMAL(" + digits() + "," + scale + ")";
            case TEXT -> "VARCHAR";
            case BYTES -> "BLOB";
            case BOOLEAN, FLOAT, DOUBLE, DATE, TIMESTAMP -> kind.name();
        };
    }
}
