package dev.granary.coordinator.compact;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.MapMaker;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.LeafId;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.segment.Segment;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;

/**
 * Merges small segments and rewrites those with many deleted rows, in the background and one leaf at a time. It holds the
 * leaf's lock only to commit; if rows of its segments have gone by then, it is the one that is refused.
 */
public final class Compactor implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Compactor.class);
    private static final Set<ErrorCode> EXPECTED = Set.of(
            ErrorCode.UNAVAILABLE,
            ErrorCode.READ_ONLY_STANDBY,
            ErrorCode.WAREHOUSE_CLOSED,
            ErrorCode.KEY_UNAVAILABLE,
            ErrorCode.TABLESPACE_FULL,
            ErrorCode.TABLESPACE_READ_ONLY,
            ErrorCode.TABLESPACE_OFFLINE);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);

    /** Writes the rows of some of a leaf's segments as new segments. */
    public interface Rewrite {
        Writes rewrite(WarehouseState state, TableDefinition table, List<Segment> segments, Cancellation cancellation);
    }

    private static final Duration LOCK_PATIENCE = Duration.ofMillis(500);
    private static final Duration PAUSE_WHILE_LOCKED = Duration.ofSeconds(5);

    /** After this many refusals in a row, writers wait for the rewrite, or constant deletes would stop it for good. */
    private static final int MAX_REFUSALS = 3;

    private final Map<LeafId, Integer> refusals = new HashMap<>();
    private final Cache<LeafId, Boolean> locked =
            Caffeine.newBuilder().expireAfterWrite(PAUSE_WHILE_LOCKED).build();

    private final Transaction transaction;
    private final Rewrite rewriter;
    private final Counter mergedSegments;
    private final Counter rewrittenRows;
    private final Cancellation closing = new Cancellation();

    /** Versions of tables and of leaves, compared by identity, that have nothing to merge. */
    private final Set<Object> settled =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    private final Cache<LeafId, Boolean> paused =
            Caffeine.newBuilder().expireAfterWrite(PAUSE_AFTER_FAILURE).build();

    /** Segments of rows so wide that the write path would only split them again. */
    private final Set<String> full = new HashSet<>();

    public Compactor(Transaction transaction, Rewrite rewriter, MeterRegistry meters) {
        this.transaction = transaction;
        this.rewriter = rewriter;
        mergedSegments = Counter.builder("granary.compaction.segments")
                .description("Segments that were merged or rewritten")
                .register(meters);
        rewrittenRows = Counter.builder("granary.compaction.rows")
                .description("Rows that compaction wrote again")
                .register(meters);
    }

    /** Merges until nothing is left that can be merged now. It throws nothing, and is for one thread at a time. */
    public void settle() {
        try {
            boolean progress;
            do {
                progress = false;
                for (LeafId leaf : dueLeaves()) {
                    progress |= tryToMerge(leaf);
                }
            } while (progress);
        } catch (RuntimeException failure) {
            LOG.debug("Compaction cannot read the catalog", failure);
        }
    }

    private List<LeafId> dueLeaves() {
        List<LeafId> due = new ArrayList<>();
        try {
            Snapshot snapshot = transaction.state().snapshot();
            for (Table table : snapshot.tables().values()) {
                if (!settled.contains(table) && transaction.canWrite()) {
                    List<LeafId> leaves = table.leaves().entrySet().stream()
                            .filter(leaf -> isDue(leaf.getValue()))
                            .map(leaf -> new LeafId(table.definition().id(), leaf.getKey()))
                            .toList();
                    leaves.stream()
                            .filter(leaf -> SpaceRules.isWritable(
                                    snapshot, table.definition().partitioning().leaf(leaf.leafId())))
                            .forEach(due::add);
                    if (leaves.isEmpty()) {
                        settled.add(table);
                    }
                }
            }
        } finally {
            transaction.rest();
        }
        refusals.keySet().retainAll(Set.copyOf(due));
        due.removeIf(paused.asMap()::containsKey);
        due.removeIf(locked.asMap()::containsKey);
        return due;
    }

    private synchronized boolean tryToMerge(LeafId leaf) {
        try {
            return !closing.isCancelled() && merge(leaf);
        } catch (RuntimeException failure) {
            GranaryException error = GranaryException.from(failure);
            if (error.code().fault() == ErrorCode.Fault.CONFLICT) {
                refusals.merge(leaf, 1, Integer::sum);
            } else if (!closing.isCancelled()) {
                LOG.log(
                        EXPECTED.contains(error.code()) ? Logger.Level.DEBUG : Logger.Level.WARN,
                        "Compaction of table " + leaf.tableId() + " failed, and is tried again in a minute",
                        failure);
                paused.put(leaf, true);
            }
            return false;
        } finally {
            transaction.rollback();
            transaction.rest();
        }
    }

    private boolean lock(LeafId leaf) {
        boolean granted = transaction.locks().tryToAcquire(Set.of(leaf), LOCK_PATIENCE, closing);
        if (!granted) {
            locked.put(leaf, true);
        }
        return granted;
    }

    private boolean merge(LeafId leaf) {
        // Work that starts under an open transaction would be wasted.
        if (!lock(leaf)) {
            return false;
        } else if (refusals.getOrDefault(leaf, 0) < MAX_REFUSALS) {
            transaction.locks().retain(Set.of());
        }
        WarehouseState state = transaction.state();
        Table table = state.snapshot().table(leaf.tableId());
        List<Segment> small = choose(table.leaf(leaf.leafId()));
        if (small.isEmpty()) {
            return false;
        }
        Writes written = rewriter.rewrite(state, table.definition(), small, closing);
        List<String> smallIds = small.stream().map(Segment::id).toList();
        List<Segment> merged = written.changes().stream()
                .flatMap(change -> change.addition().orElseThrow().segments().stream())
                .toList();
        transaction.add(new Writes(
                written.preconditions(),
                List.of(new Change.ReplaceSegments(leaf.tableId(), leaf.leafId(), smallIds, merged)),
                written.locations()));
        int copies = state.placement().roster().redundancy().copies();
        if (written.locations().values().stream().anyMatch(cellIds -> cellIds.size() < copies)) {
            // The old segments have copies on the cell that is down, and the new ones would not.
            throw new GranaryException(ErrorCode.UNAVAILABLE, "Too few cells are up to keep every copy");
        }
        if (merged.size() > small.size() / 2 && !Tiers.hasManyDeletes(small.get(0))) {
            full.addAll(smallIds);
        } else if (!lock(leaf)) {
            return false;
        } else {
            transaction.commit();
            refusals.remove(leaf);
            mergedSegments.increment(small.size());
            rewrittenRows.increment((double) written.rows());
        }
        return true;
    }

    private boolean isDue(Leaf leaf) {
        if (!settled.contains(leaf) && choose(leaf).isEmpty()) {
            settled.add(leaf);
        }
        return !settled.contains(leaf);
    }

    private List<Segment> choose(Leaf leaf) {
        return Tiers.choose(leaf.segments(), segment -> !full.contains(segment.id()));
    }

    /** Cancels the merge under way, and waits for it to let go of the engine. */
    @Override
    public void close() {
        closing.cancel();
        synchronized (this) {
            locked.invalidateAll();
        }
    }
}
