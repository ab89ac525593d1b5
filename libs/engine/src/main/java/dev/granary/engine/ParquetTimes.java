package dev.granary.engine;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;

/**
 * Keeps the nanoseconds that DuckDB drops from INT96 timestamps and from times in UTC. A new footer declares the former
 * as plain bytes, which are decoded here, and the latter as local times.
 */
final class ParquetTimes {
    /** A condition on a row of {@code parquet_schema}: the column needs {@link #redeclare}. */
    static final String LOSES_DIGITS =
            "coalesce(type = 'INT96' OR regexp_matches(logical_type, 'isAdjustedToUTC=(1|true).*NanoSeconds'), false)";

    private static final int INT96_BYTES = 12;
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    private static final TimeUnit NANOS = TimeUnit.NANOS(new NanoSeconds());

    private ParquetTimes() {}

    /** Appends the new footer to a file whose own footer DuckDB has read. */
    static void redeclare(Path path) {
        try (FileChannel file = FileChannel.open(path)) {
            ParquetFooter.append(
                    path, redeclared(ParquetFooter.read(file, "A file with INT96 or UTC nanosecond times")));
        } catch (IOException failure) {
            throw ParquetFooter.cannotWrite(failure);
        }
    }

    /** Gives days and nanoseconds since 1970: nanoseconds alone would not reach beyond the years 1677 to 2262. */
    static void decodeInt96(VarBinaryVector encoded, IntervalMonthDayNanoVector moments) {
        moments.allocateNew(encoded.getValueCount());
        for (int row = 0; row < encoded.getValueCount(); row++) {
            if (!encoded.isNull(row)) {
                ByteBuffer value = ByteBuffer.wrap(encoded.get(row)).order(ByteOrder.LITTLE_ENDIAN);
                long nanos = value.getLong();
                long days = value.getInt() - JULIAN_DAY_OF_1970;
                moments.set(row, 0, (int) Math.max(days, Integer.MIN_VALUE), nanos);
            }
        }
    }

    static FileMetaData redeclared(FileMetaData footer) {
        Objects.requireNonNull(footer.getSchema()).forEach(ParquetTimes::redeclareColumn);
        return footer;
    }

    private static void redeclareColumn(SchemaElement column) {
        LogicalType logical = column.getLogicalType();
        if (column.getType() == Type.INT96) {
            column.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(INT96_BYTES);
            column.unsetLogicalType();
            column.unsetConverted_type();
        } else if (logical != null && logical.isSetTIMESTAMP()) {
            logical.getTIMESTAMP().setIsAdjustedToUTC(false);
        } else if (logical != null
                && logical.isSetTIME()
                && NANOS.equals(logical.getTIME().getUnit())) {
            logical.getTIME().setIsAdjustedToUTC(false);
        }
    }
}
