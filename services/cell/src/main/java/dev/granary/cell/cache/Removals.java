package dev.granary.cell.cache;

import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.segment.DeletionVector;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Which rows have been deleted from a cached table. Committed deletes are carried out on the copy, so that reading the
 * present needs no filter. A read of the past that needs such rows takes their segment from its file. The cache's lock
 * guards it.
 */
final class Removals {
    /** By segment id, the rows that are gone from the copy. */
    private final Map<String, DeletionVector> removed = new HashMap<>();

    /** What that becomes once the removal under way has ended. No new reader may count on these rows. */
    private final Map<String, DeletionVector> doomed = new HashMap<>();

    /** What it becomes after that. */
    private final Map<String, DeletionVector> queued = new HashMap<>();

    /** Readers that have chosen their rows, but have no snapshot yet. */
    private final Set<Object> starting = new HashSet<>();

    /** Those of them that came before the doomed rows were doomed. */
    private final Set<Object> awaited = new HashSet<>();

    private long rows;

    /** Whether the copy has every row that a read wants of a cached segment. */
    boolean serves(SegmentFile segment) {
        DeletionVector gone = goneOrDoomed(segment.id());
        return gone.isEmpty()
                || gone.equals(segment.deleted())
                || segment.deleted().containsAll(gone);
    }

    /** Whether the copy may still have deleted rows of a served segment. If so, committed ones are queued to go. */
    boolean needsFilter(SegmentFile segment) {
        DeletionVector deleted = segment.deleted();
        if (deleted.count() == removedFrom(segment.id()).count()) {
            return false;
        }
        DeletionVector latest = queued.getOrDefault(segment.id(), goneOrDoomed(segment.id()));
        if (deleted.isCommitted() && deleted.count() > latest.count() && deleted.containsAll(latest)) {
            queued.put(segment.id(), deleted);
        }
        return true;
    }

    void starting(Object reader) {
        starting.add(reader);
    }

    void started(Object reader) {
        starting.remove(reader);
        awaited.remove(reader);
    }

    /** By segment id, the rows that may be removed now. The caller must then call {@link #done}, or drop the copy. */
    Map<String, DeletionVector> due() {
        if (doomed.isEmpty() && !queued.isEmpty()) {
            doomed.putAll(queued);
            queued.clear();
            awaited.addAll(starting);
        }
        Map<String, DeletionVector> due = new HashMap<>();
        if (awaited.isEmpty()) {
            doomed.forEach((id, all) -> due.put(id, all.minus(removedFrom(id))));
        }
        return due;
    }

    void done() {
        doomed.forEach((id, all) -> rows += all.count() - removedFrom(id).count());
        removed.putAll(doomed);
        doomed.clear();
    }

    /** By segment id, the rows that are gone. */
    Map<String, DeletionVector> removed() {
        return Map.copyOf(removed);
    }

    /** For a copy that lacked these rows when it was opened. */
    void restore(Map<String, DeletionVector> gone) {
        doomed.putAll(gone);
        done();
    }

    /** How many rows are gone. */
    long rows() {
        return rows;
    }

    int pendingSegments() {
        return doomed.size() + queued.size();
    }

    private DeletionVector removedFrom(String segmentId) {
        return removed.getOrDefault(segmentId, DeletionVector.NONE);
    }

    private DeletionVector goneOrDoomed(String segmentId) {
        return doomed.getOrDefault(segmentId, removedFrom(segmentId));
    }
}
