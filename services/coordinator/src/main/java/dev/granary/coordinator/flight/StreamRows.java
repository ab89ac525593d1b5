package dev.granary.coordinator.flight;

import dev.granary.arrow.ArrowTypes;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.system.DatumBatches;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.PhysicalType;
import java.math.BigDecimal;
import java.util.Date;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.ValueVectorUtility;

/** A client's batches in the types that the write path takes. Vectors that have them already are not copied. */
final class StreamRows extends BatchReader {
    private final FlightStream stream;

    StreamRows(FlightStream stream, BufferAllocator allocator) {
        super(allocator);
        this.stream = stream;
    }

    @Override
    protected Schema readSchema() {
        return new Schema(stream.getSchema().getFields().stream()
                .map(field -> Field.nullable(field.getName(), taken(field.getType())))
                .toList());
    }

    @Override
    public boolean loadNextBatch() {
        VectorSchemaRoot batch = getVectorSchemaRoot();
        if (!next(stream)) {
            return false;
        }
        VectorSchemaRoot given = checked(stream.getRoot());
        for (int i = 0; i < given.getFieldVectors().size(); i++) {
            FieldVector from = given.getVector(i);
            FieldVector to = batch.getVector(i);
            if (from.getField().getType().equals(to.getField().getType())) {
                from.makeTransferPair(to).transfer();
            } else {
                to.allocateNew();
                PhysicalType type = ArrowTypes.physicalType(to.getField());
                for (int row = 0; row < given.getRowCount(); row++) {
                    DatumBatches.set(to, type, row, ArrowInput.datum(from, row));
                }
            }
        }
        batch.setRowCount(given.getRowCount());
        return true;
    }

    /** The lengths and offsets in a batch are the client's word until then. */
    static VectorSchemaRoot checked(VectorSchemaRoot batch) {
        batch.getSchema().getFields().forEach(ArrowInput::sqlTypeOf);
        try {
            ValueVectorUtility.validate(batch);
            for (FieldVector vector : batch.getFieldVectors()) {
                if (vector.getField().getType() instanceof ArrowType.Decimal decimal) {
                    requirePrecision(vector, decimal.getPrecision());
                } else {
                    ValueVectorUtility.validateFull(vector);
                }
            }
            return batch;
        } catch (RuntimeException malformed) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "A batch is not valid Arrow: " + malformed.getMessage(), malformed);
        }
    }

    /** Arrow's own check refuses a value that uses every digit. */
    private static void requirePrecision(FieldVector decimals, int digits) {
        for (int row = 0; row < decimals.getValueCount(); row++) {
            if (decimals.getObject(row) instanceof BigDecimal value && value.precision() > digits) {
                throw new IllegalArgumentException(
                        "a value of " + decimals.getName() + " has over " + digits + " digits");
            }
        }
    }

    /** A stream that breaks off throws here, so a part of it never looks whole. */
    static boolean next(FlightStream stream) {
        try {
            return stream.next();
        } catch (FlightRuntimeException broken) {
            throw new GranaryException(ErrorCode.CANCELLED, "The client's stream broke off", broken);
        }
    }

    private static ArrowType taken(ArrowType given) {
        return switch (given.getTypeID()) {
            case Int ->
                ((ArrowType.Int) given).getIsSigned() && ((ArrowType.Int) given).getBitWidth() >= Integer.SIZE
                        ? given
                        : ArrowTypes.arrowType(PhysicalType.wideDecimal(0));
            case Decimal ->
                ((ArrowType.Decimal) given).getBitWidth() == 128
                        ? given
                        : ArrowTypes.arrowType(PhysicalType.wideDecimal(((ArrowType.Decimal) given).getScale()));
            case Date ->
                ((ArrowType.Date) given).getUnit() == DateUnit.DAY
                        ? given
                        : ArrowTypes.arrowType(PhysicalType.TIMESTAMP);
            case Timestamp ->
                given.equals(new ArrowType.Timestamp(TimeUnit.NANOSECOND, null))
                        ? given
                        : ArrowTypes.arrowType(PhysicalType.TIMESTAMP);
            case Binary, LargeBinary, FixedSizeBinary -> ArrowType.Binary.INSTANCE;
            case Bool, FloatingPoint -> given;
            default -> ArrowType.Utf8.INSTANCE;
        };
    }

    @Override
    protected void closeReadSource() {
        // Flight closes the stream.
    }
}
