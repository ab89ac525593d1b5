package dev.granary.coordinator.replica;

import dev.granary.arrow.BatchReader;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Faults;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.cell.Replicas;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.prune.ScanChoice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Steers a query to copies that can be read, and runs it again on others when it loses one. */
public final class ReadRouter {
    private static final int MAX_ATTEMPTS = 8;

    /** A cell that restarted, or a damaged flash cache, leaves no fault to find, and a second try succeeds. */
    private static final int MAX_UNEXPLAINED_FAILURES = 1;

    private static final Set<ErrorCode> CELL_FAILURES =
            Set.of(ErrorCode.UNAVAILABLE, ErrorCode.SEGMENT_DAMAGED, ErrorCode.STORAGE_FAILURE);

    private final Replicas cells;

    private final Resumer resumer;

    public ReadRouter(Replicas cells, Resumer resumer) {
        this.cells = cells;
        this.resumer = resumer;
    }

    /** A result's rows, which go on from other copies if a cell fails after some were handed out. */
    public BatchReader resumable(
            WarehouseState state,
            PhysicalPlan plan,
            BatchReader rows,
            Resumer.SecondRun secondRun,
            Cancellation cancellation) {
        // A stage on the coordinator has read all its inputs before its first row.
        boolean exposed = plan.root().tasks().stream().anyMatch(task -> task.cell() != null);
        return exposed && state.placement().roster().redundancy().copies() > 1
                ? resumer.resumable(rows, secondRun, cancellation)
                : rows;
    }

    static boolean isCellFailure(GranaryException failure) {
        return CELL_FAILURES.contains(failure.code());
    }

    /**
     * While no cell is at fault, this runs the usual plan and costs nothing more.
     *
     * @param usual the plan for the state
     * @param planner plans the same snapshot on another placement
     * @param latest the placement now, for when segments have moved since the state was read
     * @param attempt runs a plan; if it throws, it has handed out no row and kept no write
     */
    public <T> T run(
            WarehouseState state,
            PhysicalPlan usual,
            Function<WarehouseState, PhysicalPlan> planner,
            Supplier<Placement> latest,
            Function<PhysicalPlan, T> attempt) {
        Placement placement = state.placement();
        Faults faults = cells.faults(placement.roster());
        int unexplained = 0;
        boolean ownFilesOnly = false;
        int failures = 0;
        long began = 0;
        for (boolean first = true; ; first = false) {
            try {
                return attempt.apply(
                        first && faults.equals(Faults.NONE)
                                ? usual
                                : steered(state, usual, planner, placement, faults, ownFilesOnly));
            } catch (GranaryException failure) {
                if (!isCellFailure(failure) || usual.scans().isEmpty()) {
                    throw failure;
                }
                began = first ? System.nanoTime() : began;
                boolean waited = failure.code() == ErrorCode.UNAVAILABLE && cells.pauseForRestart(faults.down(), began);
                if (!waited && ++failures == MAX_ATTEMPTS) {
                    throw failure;
                }
                placement = latest.get();
                Faults found = cells.probe(placement.roster().cells());
                // Damage that no copy has is in a borrowed file, and each cell would find its own in turn.
                ownFilesOnly |= failure.code() == ErrorCode.STORAGE_FAILURE
                        || (failure.code() == ErrorCode.SEGMENT_DAMAGED && found.equals(faults));
                if (!waited && found.equals(faults) && ++unexplained > MAX_UNEXPLAINED_FAILURES) {
                    throw failure;
                }
                faults = found;
            }
        }
    }

    /**
     * A plan that reads only good copies. A new plan may read more segments than the last, since an index's filters are
     * lost with their cell, so it is checked in turn.
     */
    private static PhysicalPlan steered(
            WarehouseState state,
            PhysicalPlan usual,
            Function<WarehouseState, PhysicalPlan> planner,
            Placement latest,
            Faults faults,
            boolean ownFilesOnly) {
        Snapshot snapshot = ownFilesOnly ? uncached(state.snapshot(), usual) : state.snapshot();
        Map<String, List<String>> detours = new HashMap<>();
        PhysicalPlan plan = usual;
        for (boolean outdated = ownFilesOnly; ; outdated = false) {
            int planned = detours.size();
            for (ScanChoice scan : plan.scans()) {
                route(scan, state.placement(), latest, faults, detours);
            }
            if (detours.size() == planned && !outdated) {
                return plan;
            }
            plan = planner.apply(new WarehouseState(
                    snapshot, state.placement().withRoster(latest.roster()).withLocations(detours)));
        }
    }

    /** A table that bypasses the flash cache is not borrowed either, so neither a damaged cache nor a full disk stops a read. */
    private static Snapshot uncached(Snapshot snapshot, PhysicalPlan plan) {
        Snapshot changed = snapshot;
        for (ScanChoice scan : plan.scans()) {
            Table table = snapshot.tables().get(scan.table().definition().id());
            if (table != null) {
                changed = changed.withData(table.withFlashCache(FlashCachePolicy.BYPASS));
            }
        }
        return changed;
    }

    /** Notes each segment of which a plan would read a copy that it cannot, unless told of another. */
    private static void route(
            ScanChoice scan, Placement planned, Placement latest, Faults faults, Map<String, List<String>> detours) {
        for (Segment segment : scan.segments()) {
            List<CellInfo> holders =
                    (latest.locations().containsKey(segment.id()) ? latest : planned).cellsOf(segment.id());
            List<CellInfo> readable = holders.stream()
                    .filter(cell -> faults.canRead(cell, segment.id()))
                    .toList();
            if (readable.isEmpty()) {
                throw noCopy(scan.table(), segment, holders, faults);
            } else if (!readable.equals(planned.cellsOf(segment.id()))) {
                detours.put(segment.id(), readable.stream().map(CellInfo::id).toList());
            }
        }
    }

    private static GranaryException noCopy(Table table, Segment segment, List<CellInfo> holders, Faults faults) {
        String partition = table.definition().partitioning().partitions().stream()
                .filter(candidate -> table.leaf(candidate.leafId()).segments().contains(segment))
                .map(Partition::name)
                .findFirst()
                .orElse("");
        return new GranaryException(
                holders.stream().allMatch(faults::isUp) ? ErrorCode.SEGMENT_DAMAGED : ErrorCode.UNAVAILABLE,
                "%s %s cannot be read, because segment %s has no good copy: %s"
                        .formatted(
                                partition.isEmpty() ? "Table" : "Partition " + partition + " of table",
                                table.definition().name(),
                                segment.id(),
                                holders.stream()
                                        .map(cell -> faults.isUp(cell)
                                                ? "its file on cell " + cell.id() + " is damaged or missing"
                                                : "cell " + cell.id() + " cannot be reached")
                                        .collect(Collectors.joining(", and "))));
    }
}
