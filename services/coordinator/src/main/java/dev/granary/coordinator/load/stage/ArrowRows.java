package dev.granary.coordinator.load.stage;

import dev.granary.arrow.ArrowValues;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import java.io.IOException;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Feeds an upload from Arrow batches: a query's result, or a Parquet file. */
public final class ArrowRows implements RowSource {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long SECONDS_PER_DAY = 86_400;

    private final List<FieldVector> vectors;
    private byte[] scratch = new byte[0];
    /** The row of the batch that {@link #copy} starts at. */
    private int first;

    public ArrowRows(List<FieldVector> vectors) {
        this.vectors = vectors;
    }

    /** Reads the rows to their end. Messages name the {@code origin} before a row's number. */
    public static void upload(ArrowReader reader, ColumnMapping mapping, String origin, Upload upload) {

        RowBuffer buffer = upload.newBuffer();
        long rowsBefore = 0;
        try {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                new ArrowRows(batch.getFieldVectors())
                        .feed(batch.getRowCount(), mapping, origin, rowsBefore, buffer, upload);
                rowsBefore += batch.getRowCount();
            }
        } catch (IOException failure) {
            throw GranaryException.from(failure);
        }
        upload.add(upload.stage(buffer));
    }

    private void feed(
            int rows, ColumnMapping mapping, String origin, long rowsBefore, RowBuffer buffer, Upload upload) {
        for (first = 0; first < rows; first += buffer.stepRows()) {
            try {
                buffer.append(this, mapping, Math.min(buffer.stepRows(), rows - first));
            } catch (BadRow bad) {
                int row = first + bad.row();
                throw new GranaryException(
                        bad.code(),
                        origin + ", row " + (rowsBefore + row + 1)
                                + bad.describe(field -> text(vectors.get(field), row)));
            }
            if (buffer.isFull()) {
                upload.add(upload.stage(buffer));
                if (upload.needsFlush()) {
                    upload.flush();
                }
            }
        }
    }

    /** Makes this row of the batch the source's first. */
    public void startAt(int row) {
        first = row;
    }

    /** A value for a message; null for NULL. */
    public @Nullable String text(int row, int field) {
        return text(vectors.get(field), first + row);
    }

    @Override
    public void copy(int field, int from, int to, ColumnBuffer target) {
        FieldVector vector = vectors.get(field);
        IntConsumer value = adder(vector, target);
        ArrowBuf validity = vector.getValidityBuffer();
        for (int row = first + from; row < first + to; row++) {
            if (BitVectorHelper.get(validity, row) == 0) {
                target.addNull();
            } else {
                value.accept(row);
            }
        }
    }

    private IntConsumer adder(FieldVector vector, ColumnBuffer target) {
        ArrowBuf data = vector.getDataBuffer();
        return switch (vector.getMinorType()) {
            case BIT -> row -> target.addBoolean(BitVectorHelper.get(data, row) != 0);
            case INT -> row -> target.addNumber(IntVector.get(data, row), 0);
            case BIGINT -> row -> target.addNumber(BigIntVector.get(data, row), 0);
            case DECIMAL -> row -> addDecimal((DecimalVector) vector, row, target);
            case FLOAT4 -> row -> target.addReal(data.getFloat((long) row * Float.BYTES), true);
            case FLOAT8 -> row -> target.addReal(Float8Vector.get(data, row), false);
            case VARCHAR -> row -> addByteString(vector, row, true, target);
            case VARBINARY -> row -> addByteString(vector, row, false, target);
            case DATEDAY -> row -> target.addMoment(DateDayVector.get(data, row) * SECONDS_PER_DAY, 0);
            case TIMESTAMPMICRO -> row -> addMoment(TimeStampVector.get(data, row), 1_000_000, target);
            case TIMESTAMPNANO -> row -> addMoment(TimeStampVector.get(data, row), NANOS_PER_SECOND, target);
            case INTERVALMONTHDAYNANO -> row -> target.add(ArrowValues.datum(vector, row));
            default -> throw new IllegalArgumentException("No column takes " + vector.getField());
        };
    }

    private static void addDecimal(DecimalVector vector, int row, ColumnBuffer target) {
        long at = (long) row * DecimalVector.TYPE_WIDTH;
        long low = vector.getDataBuffer().getLong(at);
        if (vector.getDataBuffer().getLong(at + Long.BYTES) == low >> 63) {
            target.addNumber(low, vector.getScale());
        } else {
            target.addNumber(vector.getObject(row));
        }
    }

    private static void addMoment(long ticks, long ticksPerSecond, ColumnBuffer target) {
        long fraction = Math.floorMod(ticks, ticksPerSecond);
        target.addMoment(Math.floorDiv(ticks, ticksPerSecond), (int) (fraction * (NANOS_PER_SECOND / ticksPerSecond)));
    }

    private void addByteString(FieldVector vector, int row, boolean isText, ColumnBuffer target) {
        int start = vector.getOffsetBuffer().getInt((long) row * Integer.BYTES);
        int length = vector.getOffsetBuffer().getInt((row + 1L) * Integer.BYTES) - start;
        if (length == 0) {
            target.addNull();
            return;
        }
        if (scratch.length < length) {
            scratch = new byte[length + length / 2];
        }
        vector.getDataBuffer().getBytes(start, scratch, 0, length);
        if (isText) {
            target.addText(scratch, 0, length);
        } else {
            target.addBytes(scratch, 0, length);
        }
    }

    private static @Nullable String text(FieldVector vector, int row) {
        Datum value = ArrowValues.datum(vector, row);
        // As a double, a float would show digits that nobody wrote.
        return value instanceof Datum.Real ? String.valueOf(vector.getObject(row)) : DatumText.of(value);
    }
}
