package dev.granary.cell.segment;

import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Seal;
import dev.granary.protocol.cell.SegmentSpec;
import dev.granary.protocol.encryption.AesKey;

/**
 * Chooses the seals of a cell's new files. Files that share one can share a scan. But the engine draws each page's
 * nonce from only 64 random bits, so a seal is given up long before two could be equal.
 */
final class Seals {
    private static final long MAX_NONCES = 1 << 18;
    /** The shortest that a row group can be. */
    private static final int GROUP_ROWS = 2048;
    /** A dictionary and a page of data, and a header for each. */
    private static final int NONCES_PER_CHUNK = 4;

    private Seal seal = new Seal("", "");
    private long nonces;

    synchronized Seal next(DataKey key, SegmentSpec spec) {
        long wanted = (spec.rows() / GROUP_ROWS + 1) * spec.layout().size() * NONCES_PER_CHUNK;
        if (!seal.keyId().equals(key.id()) || nonces + wanted > MAX_NONCES) {
            seal = new Seal(key.id(), AesKey.newName());
            nonces = 0;
        }
        nonces += wanted;
        return seal;
    }
}
