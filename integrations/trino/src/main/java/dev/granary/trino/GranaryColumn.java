package dev.granary.trino;

import dev.granary.model.catalog.TableDescription;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;

/**
 * A column under its exact name.
 *
 * @param comparable whether Granary can test its values against literals
 */
public record GranaryColumn(String name, Type type, boolean comparable) implements ColumnHandle {
    /** The largest precision of which every whole number fits a BIGINT. */
    private static final int BIGINT_DIGITS = 18;

    /** With a type that holds each of its values exactly. */
    static GranaryColumn of(TableDescription.Field column) {
        Type type = switch (column.kind()) {
            case "NUMBER" -> number(column.size(), column.scale());
            case "BINARY_FLOAT" -> RealType.REAL;
            case "BINARY_DOUBLE" -> DoubleType.DOUBLE;
            case "CHAR" -> CharType.createCharType(column.size());
            case "VARCHAR2" -> VarcharType.createVarcharType(column.size());
            case "CLOB", "SDO_GEOMETRY" -> VarcharType.VARCHAR;
            case "RAW", "BLOB" -> VarbinaryType.VARBINARY;
            case "DATE" -> TimestampType.TIMESTAMP_SECONDS;
            case "TIMESTAMP" -> TimestampType.createTimestampType(column.size());
            case "BOOLEAN" -> BooleanType.BOOLEAN;
            default ->
                throw new TrinoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "Column %s has the type %s, which Trino cannot read; convert it in a view"
                                .formatted(column.name(), column.kind()));
        };
        return new GranaryColumn(column.name(), type, column.comparable());
    }

    ColumnMetadata metadata() {
        return new ColumnMetadata(name, type);
    }

    @Override
    public String toString() {
        return name;
    }

    private static Type number(int precision, int scale) {
        if (precision == 0) {
            return DecimalType.createDecimalType(Decimals.MAX_PRECISION, scale);
        } else if (scale > 0) {
            return DecimalType.createDecimalType(Math.max(precision, scale), scale);
        }
        int digits = Math.min(precision - scale, Decimals.MAX_PRECISION);
        return digits <= BIGINT_DIGITS ? BigintType.BIGINT : DecimalType.createDecimalType(digits, 0);
    }
}
