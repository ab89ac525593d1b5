package dev.granary.coordinator.load.stage;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Holds rows until their segments are written: the first megabyte in memory, and the rest in a file. Thread-safe. */
final class Spill implements AutoCloseable {
    static final int MEMORY_BYTES = 1 << 20;
    /** The JDK keeps a native buffer for each thread, as large as its largest transfer. */
    private static final int TRANSFER_BYTES = 256 << 10;

    private final TempFolder folder;
    private final @Nullable TempCipher cipher;
    private byte[] memory = new byte[0];
    private @Nullable FileChannel file;
    private long size;

    Spill(TempFolder folder) {
        this.folder = folder;
        this.cipher = folder.newCipher();
    }

    /** Returns the offset that the bytes can be read from. */
    long append(byte[] bytes, int length) {
        long offset;
        synchronized (this) {
            offset = size;
            size += length;
            if (size <= MEMORY_BYTES) {
                memory = Arrays.copyOf(memory, (int) size);
                System.arraycopy(bytes, 0, memory, (int) offset, length);
                return offset;
            }
        }
        byte[] stored = bytes;
        if (cipher != null) {
            stored = Arrays.copyOf(bytes, length);
            cipher.apply(stored, 0, length, offset);
        }
        try {
            for (int done = 0; done < length; ) {
                done += file().write(slice(stored, done, length - done), offset + done);
            }
        } catch (IOException e) {
            throw TempFolder.failure(e);
        }
        return offset;
    }

    void read(Block block, byte[] target, int at) {
        synchronized (this) {
            if (block.offset() < memory.length) {
                System.arraycopy(memory, (int) block.offset(), target, at, block.bytes());
                return;
            }
        }
        try {
            for (int done = 0; done < block.bytes(); ) {
                int count = file().read(slice(target, at + done, block.bytes() - done), block.offset() + done);
                if (count < 0) {
                    throw new EOFException("The spill file ends before " + block);
                }
                done += count;
            }
        } catch (IOException e) {
            throw TempFolder.failure(e);
        }
        if (cipher != null) {
            cipher.apply(target, at, block.bytes(), block.offset());
        }
    }

    synchronized long size() {
        return size;
    }

    private static ByteBuffer slice(byte[] bytes, int at, int length) {
        return ByteBuffer.wrap(bytes, at, Math.min(length, TRANSFER_BYTES));
    }

    private synchronized FileChannel file() throws IOException {
        if (file == null) {
            file = folder.newBareChannel();
        }
        return file;
    }

    @Override
    public synchronized void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw TempFolder.failure(e);
        }
    }
}
