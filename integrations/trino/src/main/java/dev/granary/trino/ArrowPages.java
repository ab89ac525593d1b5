package dev.granary.trino;

import dev.granary.client.RowStream;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.Page;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ColumnHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.jspecify.annotations.Nullable;

/** Turns an Arrow IPC stream into pages, a whole column at a time. One thread uses it at a time; any may ask for its figures. */
final class ArrowPages implements AutoCloseable {
    private static final int PREFIX_BYTES = 8;

    private final RowStream stream;
    private final List<GranaryColumn> sent;
    private final int[] wanted;
    private final List<ArrowColumn> columns = new ArrayList<>();
    private final Deque<Page> ahead = new ArrayDeque<>();
    private byte[] body = {};
    private boolean ended;
    private volatile long heldBytes;
    private volatile long bytesRead;
    private volatile long readNanos;

    ArrowPages(RowStream stream, List<GranaryColumn> sent, List<ColumnHandle> wanted) {
        this.stream = stream;
        this.sent = sent;
        this.wanted = wanted.stream()
                .mapToInt(column -> sent.indexOf((GranaryColumn) column))
                .toArray();
    }

    /** Reads until it holds this much, or to the end. A failure closes it. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only one thread writes.
    ArrowPages readAhead(long bytes) {
        long start = System.nanoTime();
        try {
            while (!ended && heldBytes < bytes) {
                readMessage();
            }
            return this;
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        } finally {
            readNanos += System.nanoTime() - start;
        }
    }

    /** The next of the pages that were read ahead. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only one thread writes.
    @Nullable
    Page poll() {
        Page page = ahead.poll();
        heldBytes -= page == null ? 0 : page.getRetainedSizeInBytes();
        return page;
    }

    boolean isFinished() {
        return ended && ahead.isEmpty();
    }

    long heldBytes() {
        return heldBytes;
    }

    long bytesRead() {
        return bytesRead;
    }

    long readNanos() {
        return readNanos;
    }

    @Override
    public void close() {
        stream.close();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only one thread writes.
    private void readMessage() {
        ByteBuffer prefix = read(PREFIX_BYTES);
        if (prefix.getInt() != -1) {
            throw new TrinoException(StandardErrorCode.GENERIC_INTERNAL_ERROR, "The answer is not an Arrow stream");
        }
        int length = prefix.getInt();
        if (length == 0) {
            ended = true;
            close();
            return;
        }
        Message message = Message.getRootAsMessage(read(length));
        if (bytesRead == 0) {
            Schema schema = (Schema) message.header(new Schema());
            IntStream.range(0, sent.size()).forEach(i -> columns.add(new ArrowColumn(schema.fields(i), sent.get(i))));
        } else {
            Page page =
                    readPage((RecordBatch) message.header(new RecordBatch()), Math.toIntExact(message.bodyLength()));
            heldBytes += page.getRetainedSizeInBytes();
            ahead.add(page);
        }
        bytesRead += PREFIX_BYTES + length + message.bodyLength();
    }

    private Page readPage(RecordBatch batch, int length) {
        body = body.length < length ? new byte[length] : body;
        stream.read(body, length);
        Slice bytes = Slices.wrappedBuffer(body);
        Iterator<Slice> buffers = IntStream.range(0, batch.buffersLength())
                .mapToObj(batch::buffers)
                .map(buffer -> bytes.slice((int) buffer.offset(), (int) buffer.length()))
                .iterator();
        int rows = Math.toIntExact(batch.length());
        Block[] blocks = new Block[columns.size()];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = columns.get(i).read(rows, batch.nodes(i).nullCount() > 0, buffers);
        }
        return new Page(rows, blocks).getColumns(wanted);
    }

    private ByteBuffer read(int length) {
        byte[] bytes = new byte[length];
        stream.read(bytes, length);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
