package dev.granary.coordinator.mview;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.granary.coordinator.constraint.Probe;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.LeafMark;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.schema.RowDelta;
import dev.granary.model.segment.Segment;
import dev.granary.sql.mview.FastRefresh;
import dev.granary.sql.mview.StoredView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pcollections.PMap;
import org.pcollections.TreePVector;

/**
 * The rows that a view's tables have gained and lost since its build, as tables that only one state has.
 *
 * @param rows how many those are
 * @param rowsInFiles in the segments that hold them, each of which is read whole
 * @param rowsInChangedLeaves what a refresh by partition would read
 * @param rowsInTables of the tables that changed
 */
record Deltas(
        WarehouseState state,
        List<FastRefresh.Versions> versions,
        long rows,
        long rowsInFiles,
        long rowsInChangedLeaves,
        long rowsInTables) {
    /** Empty if rows that have gone can no longer be read. */
    static Optional<Deltas> of(StoredView view, Map<Long, Set<Integer>> changed, Execution execution) {
        List<Table> scratch = new ArrayList<>();
        List<FastRefresh.Versions> versions = new ArrayList<>();
        long rows = 0;
        long inFiles = 0;
        long inLeaves = 0;
        long inTables = 0;
        List<Table> tables = changed.keySet().stream()
                .map(view.snapshot()::table)
                .sorted(Comparator.comparingLong(table -> -Probe.liveRows(table.segments())))
                .toList();
        for (Table now : tables) {
            Set<Integer> leafIds =
                    Objects.requireNonNull(changed.get(now.definition().id()));
            Table old = asBuilt(now, leafIds, view, execution).orElse(null);
            if (old == null || !keepsItsSegments(segmentsOf(old, leafIds), segmentsOf(now, leafIds))) {
                return Optional.empty();
            }
            RowDelta delta = RowDelta.between(old, now);
            List<Table> parts = Stream.of(delta.arrived(), delta.departed(), old.segments())
                    .map(segments -> Probe.scratch(now.definition(), segments))
                    .toList();
            scratch.addAll(parts);
            versions.add(new FastRefresh.Versions(
                    now.definition().id(),
                    delta.arrived().isEmpty() ? null : parts.get(0).definition(),
                    delta.departed().isEmpty() ? null : parts.get(1).definition(),
                    parts.get(2).definition()));
            rows += Probe.liveRows(delta.arrived()) + Probe.liveRows(delta.departed());
            inFiles += Stream.concat(delta.arrived().stream(), delta.departed().stream())
                    .mapToLong(Segment::rows)
                    .sum();
            inLeaves += Probe.liveRows(segmentsOf(now, leafIds));
            inTables += Probe.liveRows(now.segments());
        }
        Snapshot snapshot = view.snapshot();
        for (Table table : scratch) {
            snapshot = snapshot.withData(table);
        }
        return Optional.of(new Deltas(
                new WarehouseState(snapshot, execution.state().placement()),
                versions,
                rows,
                inFiles,
                inLeaves,
                inTables));
    }

    /**
     * Each changed leaf is found under the transaction's own writes, at the start of today's with or without its later
     * deletes, or else in the past.
     */
    private static Optional<Table> asBuilt(Table now, Set<Integer> leafIds, StoredView view, Execution execution) {
        ViewBuild build = view.build().orElseThrow();
        long id = now.definition().id();
        Table committed = execution.committedSnapshot().tables().get(id);
        List<Supplier<Optional<Table>>> holders = List.of(
                Suppliers.memoize(() -> execution.past().find(id, build.origin().readScn())),
                Suppliers.memoize(() -> execution.past().find(id, build.commitScn())));
        PMap<Integer, Leaf> leaves = now.leaves();
        for (int leafId : leafIds) {
            LeafMark mark = build.marksOf(id).get(leafId);
            Leaf under = committed == null ? null : committed.leaves().get(leafId);
            Optional<List<Segment>> found;
            if (mark == null) {
                found = Optional.of(List.of());
            } else if (under != null && under.contentVersion() == mark.contentVersion()) {
                found = Optional.of(under.segments());
            } else {
                found = mark.findIn(now.leaves().get(leafId))
                        .or(() -> mark.findIn(execution
                                .views()
                                .lastReads
                                .undeleted(view.definition().tableId(), now, leafId)));
                for (Supplier<Optional<Table>> holder : holders) {
                    found = found.or(() -> holder.get()
                            .flatMap(table -> mark.findIn(table.leaves().get(leafId))));
                }
            }
            if (found.isEmpty()) {
                return Optional.empty();
            }
            leaves = leaves.plus(leafId, new Leaf(0, 0, TreePVector.from(found.get())));
        }
        return Optional.of(new Table(now.definition(), leaves, now.widths()));
    }

    /** Whether each segment that stayed has only lost rows. One that was exchanged out and in may have other columns. */
    private static boolean keepsItsSegments(List<Segment> old, List<Segment> now) {
        Map<String, Segment> before = Maps.uniqueIndex(old, Segment::id);
        return now.stream().allMatch(segment -> {
            Segment was = before.getOrDefault(segment.id(), segment);
            return segment.deleted().containsAll(was.deleted())
                    && TableRead.SegmentFile.of(was)
                            .layout()
                            .equals(TableRead.SegmentFile.of(segment).layout());
        });
    }

    private static List<Segment> segmentsOf(Table table, Set<Integer> leafIds) {
        return leafIds.stream()
                .flatMap(id -> table.leaves().getOrDefault(id, Leaf.EMPTY).segments().stream())
                .toList();
    }
}
