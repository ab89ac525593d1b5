package dev.granary.engine;

import dev.granary.model.fragment.Fragment;

/**
 * DuckDB keeps groups in an array, indexed by their keys, where those span few enough values. That is several times as
 * fast as hashing, but each thread fills the whole array first, and it cannot spill.
 */
final class GroupArrays {
    private static final int USUAL_BITS = 12;
    private static final int ROWS_PER_SLOT = 2;
    private static final int BYTES_PER_AGGREGATE = 24;
    private static final int SHARE_OF_MEMORY = 16;

    private GroupArrays() {}

    /** Allows arrays as large as the rows repay and the memory spares. */
    static void allow(EngineSession session, Fragment.Grouping grouping, EngineSettings settings) {
        long slots = Math.min(
                        grouping.rows() / ROWS_PER_SLOT,
                        settings.memoryBytes()
                                / SHARE_OF_MEMORY
                                / BYTES_PER_AGGREGATE
                                / Math.max(1, grouping.aggregates()))
                / settings.threads();
        int bits = Integer.SIZE - 1 - Integer.numberOfLeadingZeros((int) Math.min(slots, Integer.MAX_VALUE));
        if (bits > USUAL_BITS) {
            session.update("SET SESSION perfect_ht_threshold = " + bits);
        }
    }
}
