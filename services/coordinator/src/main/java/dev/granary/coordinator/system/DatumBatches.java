package dev.granary.coordinator.system;

import dev.granary.arrow.ArrowTypes;
import dev.granary.arrow.BatchReader;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampMicroVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Turns rows of single values into Arrow batches, one batch at a time. */
public final class DatumBatches extends BatchReader {
    private static final int BATCH_ROWS = 8192;
    private static final long BATCH_BYTES = 4 << 20;

    /** Rows that are read once. */
    public interface Cursor extends AutoCloseable {
        /** Null after the last row. */
        Datum @Nullable [] next();

        @Override
        default void close() {}
    }

    private final List<String> names;
    private final List<Width> widths;
    private final Cursor rows;
    private boolean ended;

    /** The widths must hold every value. Closing this closes the cursor. */
    public DatumBatches(BufferAllocator allocator, List<String> names, List<Width> widths, Cursor rows) {
        super(allocator);
        this.names = names;
        this.widths = widths;
        this.rows = rows;
    }

    /** The width that holds every value of a type, but for a NUMBER without a precision. */
    public static Width declaredWidth(SqlType type) {
        if (type.kind() == SqlType.Kind.NUMBER && !type.isBareNumber()) {
            BigInteger nines = BigInteger.TEN.pow(type.size()).subtract(BigInteger.ONE);
            return Width.ofNumber(new BigDecimal(nines, type.scale()), Math.max(type.scale(), 0));
        }
        return type.isDatetime() ? Width.of(PhysicalType.TIMESTAMP) : Width.empty(type);
    }

    /** The width that also holds this value. */
    public static Width widened(Width width, Datum value) {
        if (value instanceof Datum.Decimal number) {
            BigDecimal magnitude = number.value().abs();
            return magnitude.scale() <= width.type().scale() && magnitude.compareTo(width.magnitude()) <= 0
                    ? width
                    : width.union(Width.ofNumber(magnitude, Math.max(magnitude.scale(), 0)));
        }
        return value instanceof Datum.Moment ? Width.of(PhysicalType.TIMESTAMP) : width;
    }

    @Override
    protected Schema readSchema() {
        return new Schema(IntStream.range(0, names.size())
                .mapToObj(i -> ArrowTypes.field(names.get(i), widths.get(i).type()))
                .toList());
    }

    @Override
    public boolean loadNextBatch() {
        VectorSchemaRoot batch = getVectorSchemaRoot();
        // The last batch's buffers may still be in use by its reader.
        batch.allocateNew();
        List<FieldVector> vectors = batch.getFieldVectors();
        int count = 0;
        long bytes = 0;
        while (!ended && count < BATCH_ROWS && bytes < BATCH_BYTES) {
            Datum[] row = rows.next();
            if (row == null) {
                ended = true;
            } else {
                for (int i = 0; i < vectors.size(); i++) {
                    bytes += set(vectors.get(i), widths.get(i).type(), count, row[i]);
                }
                count++;
            }
        }
        batch.setRowCount(count);
        return count > 0;
    }

    /** Stores a value that the type holds, and returns about how many bytes it takes. */
    public static int set(FieldVector vector, PhysicalType type, int row, Datum value) {
        if (value instanceof Datum.Text text) {
            byte[] bytes = text.value().getBytes(StandardCharsets.UTF_8);
            ((VarCharVector) vector).setSafe(row, bytes);
            return bytes.length;
        } else if (value instanceof Datum.Bytes raw) {
            ((VarBinaryVector) vector).setSafe(row, HexFormat.of().parseHex(raw.hex()));
            return raw.hex().length() / 2;
        } else if (value instanceof Datum.Decimal number) {
            switch (type.kind()) {
                case INT32 -> ((IntVector) vector).setSafe(row, number.value().intValueExact());
                case INT64 ->
                    ((BigIntVector) vector).setSafe(row, number.value().longValueExact());
                default ->
                    ((DecimalVector) vector)
                            .setSafe(row, number.value().setScale(type.scale(), RoundingMode.UNNECESSARY));
            }
        } else if (value instanceof Datum.Real real) {
            if (vector instanceof Float4Vector floats) {
                floats.setSafe(row, (float) real.value());
            } else {
                ((Float8Vector) vector).setSafe(row, real.value());
            }
        } else if (value instanceof Datum.Moment moment) {
            LocalDateTime time = moment.value();
            ((TimeStampMicroVector) vector)
                    .setSafe(
                            row,
                            time.toEpochSecond(ZoneOffset.UTC) * 1_000_000
                                    + time.get(ChronoField.NANO_OF_SECOND) / 1000);
        } else if (value instanceof Datum.Bool bool) {
            ((BitVector) vector).setSafe(row, bool.value() ? 1 : 0);
        }
        return Long.BYTES;
    }

    @Override
    protected void closeReadSource() {
        rows.close();
    }
}
