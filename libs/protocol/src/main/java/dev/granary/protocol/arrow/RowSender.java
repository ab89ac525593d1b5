package dev.granary.protocol.arrow;

import com.google.protobuf.ByteString;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/** Sends rows as one Arrow IPC stream, for {@link ReceivedRows} to read. */
public final class RowSender {
    private RowSender() {}

    /** Reads the rows to their end, and does not close them. If they fail, no end marker is sent. */
    public static void send(ArrowReader rows, ChunkCall call) {
        send(rows, call::send, batch -> {}, () -> {});
    }

    /** Sends the end marker only if a last check, made once the rows have ended, does not throw. Returns the nanoseconds spent sending. */
    public static long send(
            ArrowReader rows, Consumer<ByteString> receiver, Consumer<ArrowRecordBatch> onBatch, Runnable lastCheck) {
        long sending = 0;
        try {
            VectorSchemaRoot root = rows.getVectorSchemaRoot();
            WriteChannel out = new WriteChannel(new ChunkOutput(receiver));
            MessageSerializer.serialize(out, root.getSchema());
            VectorUnloader unloader = new VectorUnloader(root);
            while (rows.loadNextBatch()) {
                try (ArrowRecordBatch batch = unloader.getRecordBatch()) {
                    onBatch.accept(batch);
                    long start = System.nanoTime();
                    MessageSerializer.serialize(out, batch);
                    sending += System.nanoTime() - start;
                }
            }
            lastCheck.run();
            ArrowStreamWriter.writeEndOfStream(out, IpcOption.DEFAULT);
            out.close();
            return sending;
        } catch (IOException failure) {
            throw GranaryException.from(failure);
        }
    }
}
