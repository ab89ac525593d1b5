package dev.granary.coordinator.constraint;

import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.LeafMark;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.schema.RowDelta;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.sql.schema.Keys;
import dev.granary.sql.statement.QueryPlan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.pcollections.PMap;
import org.pcollections.TreePVector;

/** Runs queries over some of a state's segments, as if they were tables. */
public final class Probe {
    /** Up to this many rows, their keys are listed rather than bounded, which lets indexes skip segments. */
    private static final int MAX_LISTED = 200;

    private final Execution execution;
    private final Placement placement;
    private Snapshot snapshot;

    public Probe(Execution execution, WarehouseState state) {
        this.execution = execution;
        this.placement = state.placement();
        this.snapshot = state.snapshot();
    }

    /** A table of just these segments, which the flash cache ignores. */
    public static Table scratch(TableDefinition like, List<Segment> segments) {
        TableDefinition definition = TableDefinition.plain(like.name(), like.columns())
                .storedAs(like.compression(), null)
                .withFlashCache(FlashCachePolicy.BYPASS);
        return Table.empty(definition).append(0, segments);
    }

    public TableDefinition part(TableDefinition table, List<Segment> segments) {
        Table part = scratch(table, segments);
        snapshot = snapshot.withData(part);
        return part.definition();
    }

    /** From now on, the table lacks the segments that have arrived. It keeps its partitions, indexes and cache. */
    void hide(Table table, RowDelta delta) {
        Set<String> hidden = delta.arrived().stream().map(Segment::id).collect(Collectors.toSet());
        PMap<Integer, Leaf> leaves = table.leaves();
        for (int leafId : delta.leafIds()) {
            Leaf leaf = leaves.get(leafId);
            if (leaf != null) {
                List<Segment> kept = leaf.segments().stream()
                        .filter(segment -> !hidden.contains(segment.id()))
                        .toList();
                leaves = leaves.plus(
                        leafId, new Leaf(leaf.contentVersion(), leaf.layoutVersion(), TreePVector.from(kept)));
            }
        }
        snapshot = snapshot.withData(new Table(table.definition(), leaves, table.widths()));
    }

    public Optional<List<Datum>> first(Keys keys) {
        return rows(keys.first(1)).stream().findFirst();
    }

    /** False if pruning and indexes leave nothing to read, which costs less to learn than running the query. */
    boolean mayFind(Keys keys) {
        return current().queries().plan(keys.first(1)).scans().stream()
                .anyMatch(scan -> !scan.segments().isEmpty());
    }

    /** What some segments' values lie among. One row's are known from its statistics. */
    List<Keys.Values> values(TableDefinition table, List<Segment> segments, List<Integer> columnIds) {
        List<Keys.Values> bounds =
                columnIds.stream().map(id -> bounds(segments, table.column(id))).toList();
        if (liveRows(segments) > MAX_LISTED || bounds.stream().allMatch(values -> values.listed() != null)) {
            return bounds;
        }
        List<List<Datum>> keys = rows(Keys.of(part(table, segments), columnIds).first(MAX_LISTED));
        return IntStream.range(0, columnIds.size())
                .mapToObj(i -> {
                    List<Datum> all =
                            keys.stream().map(key -> key.get(i)).distinct().toList();
                    List<Datum> listed = all.stream()
                            .filter(value -> !value.equals(Datum.NULL))
                            .toList();
                    return new Keys.Values(bounds.get(i).type(), listed, null, null, listed.size() < all.size());
                })
                .toList();
    }

    public static long liveRows(List<Segment> segments) {
        return segments.stream().mapToLong(Segment::liveRows).sum();
    }

    private static Keys.Values bounds(List<Segment> segments, Column column) {
        LeafMark.Extent extent = LeafMark.Extent.of(segments, column.id(), List.of());
        boolean atMostOne =
                !extent.values() || (extent.min() != null && extent.min().equals(extent.max()));
        return atMostOne
                ? new Keys.Values(
                        column.type(),
                        Optional.ofNullable(extent.min()).map(List::of).orElse(List.of()),
                        null,
                        null,
                        extent.nulls())
                : new Keys.Values(column.type(), null, extent.min(), extent.max(), extent.nulls());
    }

    private List<List<Datum>> rows(QueryPlan query) {
        return current().queries().readAll(query);
    }

    private Execution current() {
        return execution.against(new WarehouseState(snapshot, placement));
    }
}
