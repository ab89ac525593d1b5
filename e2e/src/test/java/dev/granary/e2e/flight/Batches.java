package dev.granary.e2e.flight;

import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A stream to ingest. Each step fills one batch, or throws. */
final class Batches extends ArrowStreamReader {
    private final Schema schema;
    private final Iterator<Consumer<VectorSchemaRoot>> steps;

    Batches(List<Field> fields, List<Consumer<VectorSchemaRoot>> steps) {
        super(InputStream.nullInputStream(), Flight.MEMORY);
        this.schema = new Schema(fields);
        this.steps = steps.iterator();
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (!steps.hasNext()) {
            return false;
        }
        getVectorSchemaRoot().allocateNew();
        steps.next().accept(getVectorSchemaRoot());
        return true;
    }
}
