package dev.granary.coordinator.load.stage;

import static dev.granary.arrow.ArrowBytes.bit;
import static dev.granary.arrow.ArrowBytes.view;

import dev.granary.arrow.ArrowValues;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.Types;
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
        Types.MinorType type = vector.getMinorType();
        ByteBuffer validity = view(vector.getValidityBuffer());
        ByteBuffer data = view(vector.getDataBuffer());
        ByteBuffer offsets = vector instanceof BaseVariableWidthVector ? view(vector.getOffsetBuffer()) : data;
        for (int row = first + from; row < first + to; row++) {
            if (!bit(validity, row)) {
                target.addNull();
                continue;
            }
            switch (type) {
                case BIT -> target.addBoolean(bit(data, row));
                case INT -> target.addNumber(data.getInt(row * Integer.BYTES), 0);
                case BIGINT -> target.addNumber(data.getLong(row * Long.BYTES), 0);
                case DECIMAL -> addDecimal((DecimalVector) vector, data, row, target);
                case FLOAT4 -> target.addReal(data.getFloat(row * Float.BYTES), true);
                case FLOAT8 -> target.addReal(data.getDouble(row * Double.BYTES), false);
                case VARCHAR -> addByteString(offsets, data, row, true, target);
                case VARBINARY -> addByteString(offsets, data, row, false, target);
                case DATEDAY -> target.addMoment(data.getInt(row * Integer.BYTES) * SECONDS_PER_DAY, 0);
                case TIMESTAMPMICRO -> addMoment(data.getLong(row * Long.BYTES), 1_000_000, target);
                case TIMESTAMPNANO -> addMoment(data.getLong(row * Long.BYTES), NANOS_PER_SECOND, target);
                case INTERVALMONTHDAYNANO -> target.add(ArrowValues.datum(vector, row));
                default -> throw new IllegalArgumentException("No column takes " + vector.getField());
            }
        }
    }

    private static void addDecimal(DecimalVector vector, ByteBuffer data, int row, ColumnBuffer target) {
        int at = row * DecimalVector.TYPE_WIDTH;
        long low = data.getLong(at);
        if (data.getLong(at + Long.BYTES) == low >> 63) {
            target.addNumber(low, vector.getScale());
        } else {
            target.addNumber(vector.getObject(row));
        }
    }

    private static void addMoment(long ticks, long ticksPerSecond, ColumnBuffer target) {
        long fraction = Math.floorMod(ticks, ticksPerSecond);
        target.addMoment(Math.floorDiv(ticks, ticksPerSecond), (int) (fraction * (NANOS_PER_SECOND / ticksPerSecond)));
    }

    private void addByteString(ByteBuffer offsets, ByteBuffer data, int row, boolean isText, ColumnBuffer target) {
        int start = offsets.getInt(row * Integer.BYTES);
        int length = offsets.getInt((row + 1) * Integer.BYTES) - start;
        if (length == 0) {
            target.addNull();
            return;
        }
        if (scratch.length < length) {
            scratch = new byte[length + length / 2];
        }
        data.get(start, scratch, 0, length);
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
