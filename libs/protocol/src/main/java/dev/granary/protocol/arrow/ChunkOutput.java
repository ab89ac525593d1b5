package dev.granary.protocol.arrow;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.function.Consumer;

/** Cuts bytes into chunks. The buffer starts small, so that a small result is one cheap message. */
final class ChunkOutput implements WritableByteChannel {
    private static final int FIRST_BYTES = 4 << 10;
    private static final int CHUNK_BYTES = 256 << 10;

    private final Consumer<ByteString> receiver;
    private byte[] buffer = new byte[FIRST_BYTES];
    private int filled;

    ChunkOutput(Consumer<ByteString> receiver) {
        this.receiver = receiver;
    }

    @Override
    public int write(ByteBuffer source) {
        if (filled == CHUNK_BYTES) {
            send();
            buffer = new byte[CHUNK_BYTES];
            filled = 0;
        } else if (filled == buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.min(8 * filled, CHUNK_BYTES));
        }
        int length = Math.min(source.remaining(), buffer.length - filled);
        source.get(buffer, filled, length);
        filled += length;
        return length;
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    /** Sends the last chunk. */
    @Override
    public void close() {
        send();
    }

    private void send() {
        receiver.accept(UnsafeByteOperations.unsafeWrap(buffer, 0, filled));
    }
}
