package dev.granary.engine;

import dev.granary.arrow.BatchReader;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.PhysicalType;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.FileMetaData;

/**
 * A user's Parquet file, as batches under the file's column names and in the Arrow forms of {@link PhysicalType}. Times
 * with a zone become UTC, and nanoseconds stay whole; an INT96 is an interval since 1970. UUIDs, JSON and times of day
 * become text. A damaged file, or a column of any other type, is an {@link ErrorCode#INVALID_FILE}.
 */
public final class ParquetUpload extends BatchReader {
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+),(\\d+)\\)");

    /** A column as the file declares it. DuckDB would rename those whose names differ only in case. */
    private record Declared(String name, boolean isInt96, boolean losesDigits, int precision) {}

    private final BatchReader rows;
    private final List<Declared> declared;

    private ParquetUpload(BatchReader rows, List<Declared> declared) {
        super(rows.getVectorSchemaRoot().getVector(0).getAllocator());
        this.rows = rows;
        this.declared = declared;
    }

    /**
     * Starts reading a file.
     *
     * @param file a copy that may be changed, in one of the engine's {@link EngineSettings#dataFolders} and under a
     *     name that Granary chose
     */
    public static ParquetUpload open(Engine engine, Path file, Cancellation cancellation) {
        return open(engine, file, cancellation, losesDigits -> {
            if (losesDigits) {
                ParquetTimes.redeclare(file);
            }
            return ParquetSegments.readParquet(List.of(file), null);
        });
    }

    /**
     * Starts reading a file that must not lie on disk in the clear.
     *
     * @param columns an empty file in one of the engine's folders, for the names and types of the columns
     * @param copy another, for the content under a key that is soon forgotten
     */
    public static ParquetUpload openEncrypted(
            Engine engine, SeekableByteChannel content, Path columns, Path copy, Cancellation cancellation) {
        FileMetaData footer = ParquetFooter.read(content, "A file for an encrypted table");
        ParquetFooter.append(columns, new FileMetaData(footer.getVersion(), footer.getSchema(), 0, List.of()));
        return open(engine, columns, cancellation, losesDigits -> {
            byte[] key = EngineKeys.random();
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy))) {
                encrypt(
                        new ParquetEncrypter(content, out, key),
                        losesDigits ? ParquetTimes.redeclared(footer) : footer,
                        cancellation);
            } catch (IOException failure) {
                throw ParquetFooter.cannotWrite(failure);
            }
            return ParquetSegments.readParquet(List.of(copy), key);
        });
    }

    /** Makes a whole file, of at least this many rows if it can, from one whose middle may have been left out. */
    public static void keepStart(SeekableByteChannel content, long rows) throws IOException {
        ParquetFooter.keepStart(content, rows);
    }

    private static void encrypt(ParquetEncrypter encrypter, FileMetaData footer, Cancellation cancellation) {
        try {
            encrypter.run(footer, cancellation);
        } catch (GranaryException ours) {
            throw ours;
        } catch (IOException | RuntimeException malformed) {
            throw damaged(malformed);
        }
    }

    /** @param prepare is told whether a column needs {@link ParquetTimes}, and gives the SQL for the rows */
    private static ParquetUpload open(
            Engine engine, Path file, Cancellation cancellation, Function<Boolean, String> prepare) {
        EngineSession session = engine.session(cancellation);
        try {
            List<Declared> declared = blamingTheFile(() -> declaredColumns(session, file));
            declared.forEach(ParquetUpload::refuseInexactDecimals);
            String source = prepare.apply(declared.stream().anyMatch(Declared::losesDigits));
            return blamingTheFile(() -> {
                List<String> columns = session.list(
                        "DESCRIBE SELECT * FROM " + source, row -> column(row.getString(1), row.getString(2)));
                return new ParquetUpload(
                        session.stream("SELECT " + String.join(", ", columns) + " FROM " + source), declared);
            });
        } catch (RuntimeException failure) {
            session.close();
            throw failure;
        }
    }

    private static List<Declared> declaredColumns(EngineSession session, Path file) {
        return session.list(
                "SELECT name, type, %s, precision FROM parquet_schema(%s) OFFSET 1"
                        .formatted(ParquetTimes.LOSES_DIGITS, Sql.path(file)),
                row -> new Declared(
                        row.getString(1), "INT96".equals(row.getString(2)), row.getBoolean(3), row.getInt(4)));
    }

    /** DuckDB would read these as doubles. */
    private static void refuseInexactDecimals(Declared column) {
        if (column.precision() > 38) {
            throw new GranaryException(
                    ErrorCode.INVALID_FILE, "Column " + column.name() + " holds decimals of more than 38 digits");
        }
    }

    private static String column(String name, String type) {
        String value = Sql.identifier(name);
        Matcher decimal = DECIMAL.matcher(type);
        if (decimal.matches()) {
            int digits = Integer.parseInt(decimal.group(1)) <= 18 ? 18 : 38;
            return "CAST(%s AS DECIMAL(%s,%s)) AS %s".formatted(value, digits, decimal.group(2), value);
        }
        if (type.startsWith("GEOMETRY")) {
            return "ST_AsWKB(%s) AS %s".formatted(value, value);
        }
        String form = switch (type) {
            case "BOOLEAN", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "VARCHAR", "BLOB", "DATE", "TIMESTAMP" -> "%s";
            case "TINYINT", "SMALLINT", "UTINYINT", "USMALLINT", "\"NULL\"" -> "CAST(%s AS INTEGER)";
            case "UINTEGER" -> "CAST(%s AS BIGINT)";
            case "UBIGINT" -> "CAST(%s AS DECIMAL(38,0))";
            case "TIMESTAMP WITH TIME ZONE", "TIMESTAMP_S", "TIMESTAMP_MS" -> "CAST(%s AS TIMESTAMP)";
            case "TIMESTAMP_NS" -> "%s";
            case "UUID", "JSON", "TIME", "TIME_NS", "TIME WITH TIME ZONE" -> "CAST(%s AS VARCHAR)";
            default ->
                throw new GranaryException(
                        ErrorCode.INVALID_FILE,
                        "Column " + name + " holds lists, maps, structures or intervals, which no table can");
        };
        return form.formatted(value) + " AS " + value;
    }

    private static <T> T blamingTheFile(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (GranaryException failure) {
            throw switch (failure.code()) {
                case CANCELLED, OUT_OF_MEMORY, INVALID_FILE -> failure;
                default -> damaged(failure);
            };
        }
    }

    private static GranaryException damaged(Exception cause) {
        return new GranaryException(ErrorCode.INVALID_FILE, "The file is damaged, encrypted or not Parquet", cause);
    }

    @Override
    protected Schema readSchema() {
        List<Field> read = rows.getVectorSchemaRoot().getSchema().getFields();
        List<Field> fields = new ArrayList<>();
        for (int i = 0; i < read.size(); i++) {
            ArrowType type = declared.get(i).isInt96()
                    ? MinorType.INTERVALMONTHDAYNANO.getType()
                    : read.get(i).getType();
            fields.add(Field.nullable(declared.get(i).name(), type));
        }
        return new Schema(fields);
    }

    @Override
    public boolean loadNextBatch() {
        if (!blamingTheFile(rows::loadNextBatch)) {
            return false;
        }
        VectorSchemaRoot read = rows.getVectorSchemaRoot();
        VectorSchemaRoot batch = getVectorSchemaRoot();
        for (int i = 0; i < batch.getFieldVectors().size(); i++) {
            if (batch.getVector(i) instanceof IntervalMonthDayNanoVector moments) {
                ParquetTimes.decodeInt96((VarBinaryVector) read.getVector(i), moments);
            } else {
                read.getVector(i).makeTransferPair(batch.getVector(i)).transfer();
            }
        }
        batch.setRowCount(read.getRowCount());
        return true;
    }

    @Override
    protected void closeReadSource() {
        rows.close();
    }
}
