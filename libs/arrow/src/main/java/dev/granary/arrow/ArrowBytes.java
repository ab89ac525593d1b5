package dev.granary.arrow;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.ArrowBuf;

/** Reads vectors' memory in loops over every value. Unlike ArrowBuf's, these reads do not check a reference count each time. */
public final class ArrowBytes {
    private ArrowBytes() {}

    /** It is valid until the vector is loaded again. */
    public static ByteBuffer view(ArrowBuf buffer) {
        return buffer.nioBuffer(0, (int) Math.min(buffer.capacity(), Integer.MAX_VALUE))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    public static boolean bit(ByteBuffer bits, int row) {
        return (bits.get(row >> 3) & (1 << (row & 7))) != 0;
    }
}
