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
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Feeds an upload from Arrow batches: a query's result, or a Parquet file. */
public final class ArrowRows implements RowSource {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long SECONDS_PER_DAY = 86_400;
    private static final int COPY_BYTES = 16 << 10;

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

    /** Each type has a loop of its own, so that the compiler sees one kind of target in it and inlines the checks. */
    @Override
    public void copy(int field, int from, int to, ColumnBuffer target) {
        FieldVector vector = vectors.get(field);
        ByteBuffer validity = view(vector.getValidityBuffer());
        ByteBuffer data = view(vector.getDataBuffer());
        for (int row = first + from, end = first + to; row < end; ) {
            int start = row;
            while (row < end && bit(validity, row)) {
                row += row % Byte.SIZE == 0 && validity.get(row / Byte.SIZE) == -1 ? Byte.SIZE : 1;
            }
            if (row > start) {
                addValues(vector, data, start, Math.min(row, end), target);
            } else {
                target.addNull();
                row++;
            }
        }
    }

    /** None of the rows is NULL. */
    private void addValues(FieldVector vector, ByteBuffer data, int from, int to, ColumnBuffer target) {
        switch (vector.getMinorType()) {
            case INT -> addInts(data, from, to, target);
            case BIGINT -> addLongs(data, from, to, target);
            case DECIMAL -> addDecimals((DecimalVector) vector, data, from, to, target);
            case FLOAT4 -> addReals(data, from, to, true, target);
            case FLOAT8 -> addReals(data, from, to, false, target);
            case VARCHAR -> addByteStrings(vector, from, to, true, target);
            case VARBINARY -> addByteStrings(vector, from, to, false, target);
            case DATEDAY -> addDays(data, from, to, target);
            case TIMESTAMPMICRO -> addMoments(data, from, to, MICROS_PER_SECOND, target);
            case TIMESTAMPNANO -> addMoments(data, from, to, NANOS_PER_SECOND, target);
            case BIT -> IntStream.range(from, to).forEach(row -> target.addBoolean(bit(data, row)));
            case INTERVALMONTHDAYNANO ->
                IntStream.range(from, to).forEach(row -> target.add(ArrowValues.datum(vector, row)));
            default -> throw new IllegalArgumentException("No column takes " + vector.getField());
        }
    }

    private static void addInts(ByteBuffer data, int from, int to, ColumnBuffer target) {
        for (int row = from; row < to; row++) {
            target.addNumber(data.getInt(row * Integer.BYTES), 0);
        }
    }

    private static void addLongs(ByteBuffer data, int from, int to, ColumnBuffer target) {
        for (int row = from; row < to; row++) {
            target.addNumber(data.getLong(row * Long.BYTES), 0);
        }
    }

    private static void addDecimals(DecimalVector vector, ByteBuffer data, int from, int to, ColumnBuffer target) {
        int scale = vector.getScale();
        for (int row = from; row < to; row++) {
            long low = data.getLong(row * DecimalVector.TYPE_WIDTH);
            if (data.getLong(row * DecimalVector.TYPE_WIDTH + Long.BYTES) == low >> 63) {
                target.addNumber(low, scale);
            } else {
                target.addNumber(vector.getObject(row));
            }
        }
    }

    private static void addReals(ByteBuffer data, int from, int to, boolean single, ColumnBuffer target) {
        for (int row = from; row < to; row++) {
            target.addReal(single ? data.getFloat(row * Float.BYTES) : data.getDouble(row * Double.BYTES), single);
        }
    }

    private static void addDays(ByteBuffer data, int from, int to, ColumnBuffer target) {
        for (int row = from; row < to; row++) {
            target.addMoment(data.getInt(row * Integer.BYTES) * SECONDS_PER_DAY, 0);
        }
    }

    private static void addMoments(ByteBuffer data, int from, int to, long ticksPerSecond, ColumnBuffer target) {
        long nanosPerTick = NANOS_PER_SECOND / ticksPerSecond;
        for (int row = from; row < to; row++) {
            long ticks = data.getLong(row * Long.BYTES);
            long second = Math.floorDiv(ticks, ticksPerSecond);
            target.addMoment(second, (int) ((ticks - second * ticksPerSecond) * nanosPerTick));
        }
    }

    /** Short values are brought to the heap many at a time. */
    private void addByteStrings(FieldVector vector, int from, int to, boolean isText, ColumnBuffer target) {
        ArrowBuf offsets = vector.getOffsetBuffer();
        int last = offsets.getInt((long) to * Integer.BYTES);
        int start = offsets.getInt((long) from * Integer.BYTES);
        int copiedFrom = start;
        int copiedTo = start;
        for (int row = from; row < to; row++) {
            int end = offsets.getInt((row + 1L) * Integer.BYTES);
            Objects.checkFromToIndex(start, end, last);
            if (end > copiedTo) {
                int length = Math.max(end - start, Math.min(last - start, COPY_BYTES));
                if (scratch.length < length) {
                    scratch = new byte[length + length / 2];
                }
                vector.getDataBuffer().getBytes(start, scratch, 0, length);
                copiedFrom = start;
                copiedTo = start + length;
            }
            if (end == start) {
                target.addNull();
            } else if (isText) {
                target.addText(scratch, start - copiedFrom, end - copiedFrom);
            } else {
                target.addBytes(scratch, start - copiedFrom, end - copiedFrom);
            }
            start = end;
        }
    }

    private static @Nullable String text(FieldVector vector, int row) {
        Datum value = ArrowValues.datum(vector, row);
        // As a double, a float would show digits that nobody wrote.
        return value instanceof Datum.Real ? String.valueOf(vector.getObject(row)) : DatumText.of(value);
    }
}
