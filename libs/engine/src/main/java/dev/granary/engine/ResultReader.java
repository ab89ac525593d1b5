package dev.granary.engine;

import dev.granary.arrow.BatchReader;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Operator;
import dev.granary.model.fragment.Profiled;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A running query's batches, with the engine's errors in our words. */
final class ResultReader extends BatchReader implements Profiled {
    private final ArrowReader batches;
    private final EngineSession session;
    private final String sql;
    private @Nullable GranaryException failure;

    ResultReader(BufferAllocator allocator, ArrowReader batches, EngineSession session, String sql) {
        super(allocator);
        this.batches = batches;
        this.session = session;
        this.sql = sql;
    }

    @Override
    protected Schema readSchema() {
        return getVectorSchemaRoot().getSchema();
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        try {
            return batches.getVectorSchemaRoot();
        } catch (IOException engineFailure) {
            throw EngineErrors.translate(engineFailure);
        }
    }

    @Override
    public boolean loadNextBatch() {
        if (failure != null) {
            throw failure;
        }
        session.throwIfCancelled();
        return session.turns().take(this::fetch);
    }

    @Override
    public List<Operator> operators() {
        return session.operators();
    }

    private boolean fetch() {
        try {
            return batches.loadNextBatch();
        } catch (IOException engineFailure) {
            failure = session.translateMidStream(engineFailure, sql);
            throw failure;
        }
    }

    @Override
    protected void closeReadSource() {
        try (session) {
            batches.close();
        } catch (IOException engineFailure) {
            throw EngineErrors.translate(engineFailure);
        }
    }
}
