package dev.granary.coordinator.flight;

import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flight.BackpressureStrategy;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** Sends rows to a client at its own pace. */
final class Streams {
    private static final Duration STALL_LIMIT = Duration.ofMinutes(10);

    private final ServerStreamListener listener;
    private final BackpressureStrategy pace = new BackpressureStrategy.CallbackBackpressureStrategy();

    /** Must be made on the call's own thread, which gRPC needs back in order to say when the client is ready. */
    Streams(ServerStreamListener listener) {
        this.listener = listener;
        pace.register(listener);
    }

    /** Returns the number of rows. The caller ends the stream. */
    long send(StatementResult result, Cancellation cancellation) throws IOException {
        ArrowReader reader = result.rows().orElseThrow();
        List<FieldVector> vectors = reader.getVectorSchemaRoot().getFieldVectors();
        List<Field> fields = IntStream.range(0, vectors.size())
                .mapToObj(i -> Fields.column(
                        result.columns().get(i).name(),
                        result.columns().get(i).type(),
                        vectors.get(i).getField().getType(),
                        true))
                .toList();
        // It shares the reader's vectors, which the reader closes.
        VectorSchemaRoot named = new VectorSchemaRoot(fields, vectors, 0);
        listener.start(named);
        long rows = 0;
        while (reader.loadNextBatch()) {
            awaitClient(cancellation);
            named.setRowCount(reader.getVectorSchemaRoot().getRowCount());
            rows += named.getRowCount();
            listener.putNext();
        }
        return rows;
    }

    private void awaitClient(Cancellation cancellation) {
        for (long waited = 0; pace.waitForListener(100) != BackpressureStrategy.WaitResult.READY; waited += 100) {
            cancellation.throwIfCancelled();
            if (listener.isCancelled() || waited >= STALL_LIMIT.toMillis()) {
                throw new GranaryException(ErrorCode.CANCELLED, "The client stopped reading the result");
            }
        }
    }
}
