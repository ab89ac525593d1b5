package dev.granary.engine;

import dev.granary.model.fragment.Fragment;

/**
 * DuckDB keeps groups in an array, indexed by their keys, where those span few enough values. That is several times as
 * fast as hashing, but each thread fills the whole array first. The arrays neither spill nor count against the engine's
 * limit, so all queries share an allowance for them.
 */
final class GroupArrays {
    private static final int USUAL_BITS = 12;
    private static final int MAX_BITS = 30;
    private static final int ROWS_PER_SLOT = 2;
    private static final int BYTES_PER_AGGREGATE = 24;
    private static final int SHARE_OF_MEMORY = 6;

    private final int threads;
    private long freeBytes;

    GroupArrays(EngineSettings settings) {
        threads = settings.threads();
        freeBytes = settings.memoryBytes() / SHARE_OF_MEMORY;
    }

    /** Allows arrays as large as the rows repay and the memory spares, until the session is closed. */
    void allow(EngineSession session, Fragment.Grouping grouping) {
        long slotBytes = (long) threads * BYTES_PER_AGGREGATE * Math.max(1, grouping.aggregates());
        int bits = reserve(grouping.rows() / ROWS_PER_SLOT / threads, slotBytes);
        if (bits > USUAL_BITS) {
            session.afterClose(() -> release(slotBytes << bits));
            session.update("SET SESSION perfect_ht_threshold = " + bits);
        }
    }

    /** Gives the bits of the largest array's index. It leaves a quarter of what is free to other queries. */
    private synchronized int reserve(long wantedSlots, long slotBytes) {
        long slots = Math.min(wantedSlots, freeBytes * 3 / 4 / slotBytes);
        int bits = Math.min(MAX_BITS, Long.SIZE - 1 - Long.numberOfLeadingZeros(slots));
        if (bits > USUAL_BITS) {
            freeBytes -= slotBytes << bits;
        }
        return bits;
    }

    private synchronized void release(long bytes) {
        freeBytes += bytes;
    }
}
