package dev.granary.protocol.catalog;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Standing;
import dev.granary.model.placement.Arrival;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Commit;
import java.util.List;
import java.util.Optional;

/** The catalog service, as its callers see it. Every failure is a {@link GranaryException}. */
public interface Catalog {
    /** The state with every commit that was acknowledged before this call. It is the same object until something changes. */
    WarehouseState current();

    /** The same from a warehouse that answers no queries, such as a replaced primary. It is for signing in. */
    default WarehouseState evenIfClosed() {
        return current();
    }

    /** A state no older than any that {@link #current} has given. It costs no call. */
    default WarehouseState known() {
        return current();
    }

    /** As of the last state that was read. */
    default Standing standing() {
        return Standing.ALONE;
    }

    /** Lets standbys copy a segment before its commit, and may wait for them. It is a hint, and never fails. */
    default void announce(Arrival arrival, List<String> cellIds) {}

    /**
     * Makes a commit durable and visible, unless one with its id already is. Throws {@link ErrorCode#COMMIT_UNKNOWN} if
     * the outcome could not be learned; after any other error, the commit has not landed and never will.
     */
    void commit(Commit commit);

    /** The receipt of the commit with this id, if it has landed. */
    Optional<String> receiptOf(String commitId);

    /**
     * Applies what happened between two results of {@link #current} to the first of them with uncommitted changes on top.
     * Gives nothing unless that is still known, and changed only rows.
     */
    Optional<WarehouseState> replay(WarehouseState from, WarehouseState to, WarehouseState onto);

    Locks locks();
}
