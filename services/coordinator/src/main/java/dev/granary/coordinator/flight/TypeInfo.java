package dev.granary.coordinator.flight;

import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.sql.Types;
import java.util.List;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetXdbcTypeInfo;
import org.apache.arrow.flight.sql.impl.FlightSql.Nullable;
import org.apache.arrow.flight.sql.impl.FlightSql.Searchable;

/** The types that a column may have, as ODBC describes them. */
final class TypeInfo {
    /** ODBC has no code for a boolean, and calls it a bit. */
    private record Type(String name, int code, int size, String prefix, String parameters, int maxScale) {
        List<Datum> row() {
            boolean text = code == Types.CHAR || code == Types.VARCHAR || code == Types.LONGVARCHAR;
            boolean time = code == Types.TIMESTAMP;
            boolean numeric = code == Types.DECIMAL || code == Types.REAL || code == Types.DOUBLE;
            Datum no = new Datum.Bool(false);
            return List.of(
                    Datum.of(name),
                    Datum.of(code),
                    Datum.of(size),
                    Datum.of(prefix),
                    Datum.of(prefix.isEmpty() ? "" : "'"),
                    Datum.of(parameters),
                    Datum.of(Nullable.NULLABILITY_NULLABLE_VALUE),
                    new Datum.Bool(text),
                    Datum.of(text ? Searchable.SEARCHABLE_FULL_VALUE : Searchable.SEARCHABLE_BASIC_VALUE),
                    numeric ? no : Datum.NULL,
                    no,
                    numeric ? no : Datum.NULL,
                    Datum.NULL,
                    Datum.of(0),
                    Datum.of(maxScale),
                    Datum.of(time ? ODBC_DATETIME : code),
                    time ? Datum.of(ODBC_TIMESTAMP_SUBCODE) : Datum.NULL,
                    numeric ? Datum.of(10) : Datum.NULL,
                    Datum.NULL);
        }
    }

    private static final int ODBC_DATETIME = 9;
    private static final int ODBC_TIMESTAMP_SUBCODE = 3;

    /** In the order of their codes, and then with the closest match first. */
    private static final List<Type> TYPES = List.of(
            new Type("BOOLEAN", Types.BIT, 1, "", "", 0),
            new Type("BLOB", Types.LONGVARBINARY, Integer.MAX_VALUE, "'", "", 0),
            new Type("RAW", Types.VARBINARY, SqlType.MAX_TEXT_LENGTH, "'", "length", 0),
            new Type("CLOB", Types.LONGVARCHAR, Integer.MAX_VALUE, "'", "", 0),
            new Type("CHAR", Types.CHAR, 2000, "'", "length", 0),
            new Type("NUMBER", Types.DECIMAL, SqlType.MAX_PRECISION, "", "precision,scale", SqlType.MAX_PRECISION),
            new Type("BINARY_FLOAT", Types.REAL, 7, "", "", 0),
            new Type("BINARY_DOUBLE", Types.DOUBLE, 15, "", "", 0),
            new Type("VARCHAR2", Types.VARCHAR, SqlType.MAX_TEXT_LENGTH, "'", "length", 0),
            new Type("TIMESTAMP", Types.TIMESTAMP, 26, "TIMESTAMP '", "precision", SqlType.MAX_FRACTION_DIGITS),
            new Type("DATE", Types.TIMESTAMP, 19, "TIMESTAMP '", "", 0));

    private TypeInfo() {}

    static List<List<Datum>> rows(CommandGetXdbcTypeInfo command) {
        return TYPES.stream()
                .filter(type -> !command.hasDataType() || type.code == command.getDataType())
                .map(Type::row)
                .toList();
    }
}
