package dev.granary.coordinator.flight;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Reads the values that a client binds to a prepared statement. */
final class ParameterRows {
    private static final long MAX_BYTES = 16 << 20;

    private ParameterRows() {}

    /** One empty row for a statement that has no parameters. */
    static List<List<Datum>> read(FlightStream stream, List<SqlType> types) {
        List<List<Datum>> rows = new ArrayList<>();
        long bytes = 0;
        while (!types.isEmpty() && StreamRows.next(stream)) {
            VectorSchemaRoot batch = StreamRows.checked(stream.getRoot());
            // A value of any type takes memory once it is read.
            bytes += batch.getFieldVectors().stream()
                    .mapToLong(vector -> Math.max(vector.getBufferSize(), 16L * batch.getRowCount()))
                    .sum();
            if (batch.getFieldVectors().size() != types.size()) {
                throw new GranaryException(
                        ErrorCode.UNBOUND_PARAMETER,
                        "The statement has %d parameters, but %d values were given"
                                .formatted(types.size(), batch.getFieldVectors().size()));
            } else if (bytes > MAX_BYTES) {
                throw new GranaryException(
                        ErrorCode.REQUEST_TOO_LARGE,
                        "The parameters of one call are limited to 16 MiB; send smaller batches, or use bulk ingest");
            }
            ArrowInput.rowsOf(batch)
                    .forEach(row -> rows.add(IntStream.range(0, row.size())
                            .mapToObj(i -> Fields.parameter(row.get(i), types.get(i)))
                            .toList()));
        }
        return types.isEmpty() ? List.of(List.of()) : rows;
    }
}
