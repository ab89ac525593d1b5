package dev.granary.coordinator.replica;

import dev.granary.coordinator.load.stage.TempFolder;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A copy of the rows that a query has handed out: in memory while they are few, and then in a file. */
final class GivenRows implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(GivenRows.class);
    private static final long MEMORY_BYTES = 1 << 20;

    private final TempFolder folder;
    private final Schema schema;
    private final List<ArrowRecordBatch> held = new ArrayList<>();
    private long heldBytes;
    private @Nullable SeekableByteChannel file;
    private boolean closed;

    GivenRows(TempFolder folder, Schema schema) {
        this.folder = folder;
        this.schema = schema;
    }

    /** The copy is only insurance, so it is given up rather than fail the query or take most of the disk. */
    void add(VectorSchemaRoot rows) {
        if (closed) {
            return;
        }
        ArrowRecordBatch batch = new VectorUnloader(rows).getRecordBatch();
        held.add(batch);
        heldBytes += batch.computeBodyLength();
        try {
            if (heldBytes > MEMORY_BYTES && flush().size() > folder.usableBytes()) {
                close();
            }
        } catch (IOException noRoom) {
            close();
        }
    }

    boolean isWhole() {
        return !closed;
    }

    /** Closing the reader leaves the rows here. */
    ArrowReader replay(BufferAllocator allocator) throws IOException {
        SeekableByteChannel written = flush();
        return new ArrowStreamReader(written.position(0), allocator) {
            @Override
            protected void closeReadSource() {}
        };
    }

    private SeekableByteChannel flush() throws IOException {
        if (file == null) {
            file = folder.newChannel();
            MessageSerializer.serialize(new WriteChannel(file), schema);
        }
        for (ArrowRecordBatch batch : held) {
            MessageSerializer.serialize(new WriteChannel(file), batch);
        }
        release();
        return file;
    }

    private void release() {
        held.forEach(ArrowRecordBatch::close);
        held.clear();
        heldBytes = 0;
    }

    @Override
    public void close() {
        closed = true;
        release();
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            LOG.debug("A temporary file could not be closed", failure);
        }
    }
}
