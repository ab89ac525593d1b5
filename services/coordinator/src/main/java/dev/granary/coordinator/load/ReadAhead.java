package dev.granary.coordinator.load;

import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.stage.Workers;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Has a worker fetch the engine's next batch while the caller is busy with this one. It does not close its source. */
final class ReadAhead extends BatchReader {
    private final BatchReader source;
    private final Workers workers;
    private @Nullable CompletableFuture<Optional<ArrowRecordBatch>> next;

    ReadAhead(BatchReader source, Workers workers) {
        // Buffers move only between allocators that share a root.
        super(source.getVectorSchemaRoot().getVector(0).getAllocator());
        this.source = source;
        this.workers = workers;
    }

    @Override
    protected Schema readSchema() {
        return source.getVectorSchemaRoot().getSchema();
    }

    @Override
    public boolean loadNextBatch() {
        getVectorSchemaRoot();
        Optional<ArrowRecordBatch> batch = next == null ? fetch() : Workers.await(next);
        if (batch.isEmpty()) {
            return false;
        }
        next = null;
        loadRecordBatch(batch.get());
        next = workers.parse(this::fetch);
        return true;
    }

    private Optional<ArrowRecordBatch> fetch() {
        if (!source.loadNextBatch()) {
            return Optional.empty();
        }
        ArrowRecordBatch batch = new VectorUnloader(source.getVectorSchemaRoot()).getRecordBatch();
        // So that the next batch cannot be written over this one.
        source.getVectorSchemaRoot().clear();
        return Optional.of(batch);
    }

    @Override
    protected void closeReadSource() {
        if (next != null) {
            // The source must outlive the worker's use of it.
            next.exceptionally(unwanted -> Optional.empty()).join().ifPresent(ArrowRecordBatch::close);
            next = null;
        }
    }
}
