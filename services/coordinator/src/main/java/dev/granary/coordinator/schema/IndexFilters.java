package dev.granary.coordinator.schema;

import com.google.common.collect.Lists;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Table;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.BitmapTest;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Faults;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.PhysicalType;
import dev.granary.protocol.cell.IndexClient;
import dev.granary.protocol.cell.Replicas;
import dev.granary.protocol.wire.IndexWire;
import dev.granary.sql.prune.IndexPruner;
import dev.granary.sql.schema.AlterSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the cells that hold an index's filters: those that read its segments. */
public final class IndexFilters {
    /** Between steps, a statement that builds filters can be cancelled. */
    private static final int SEGMENTS_PER_STEP = 16;

    private final IndexClient cells;
    private final Replicas replicas;

    public IndexFilters(IndexClient cells, Replicas replicas) {
        this.cells = cells;
        this.replicas = replicas;
    }

    public IndexPruner.Filters in(Placement placement) {
        return new IndexPruner.Filters() {
            @Override
            public IndexPruner.Counts count(Table table, List<Segment> segments, BitmapTest test, boolean exact) {
                Map<CellInfo, TableRead> reads = reads(placement, table, test.columnIds(), segments, 1);
                List<IndexWire.CountAnswer> answers = cells.count(
                        reads,
                        test,
                        exact ? segments.stream().collect(Collectors.toMap(Segment::id, Segment::deleted)) : null);
                Map<String, Long> rows = new HashMap<>();
                answers.forEach(answer -> rows.putAll(answer.getRowsMap()));
                return new IndexPruner.Counts(
                        rows,
                        answers.size() == reads.size()
                                && answers.stream().allMatch(IndexWire.CountAnswer::getComplete));
            }

            @Override
            public IndexPruner.Answer probe(
                    Table table, List<Integer> columnIds, List<Segment> segments, List<Long> hashes) {
                Map<CellInfo, TableRead> reads = reads(placement, table, columnIds, segments, 1);
                List<IndexWire.ProbeAnswer> answers = cells.probe(reads, hashes);
                return new IndexPruner.Answer(
                        answers.stream()
                                .flatMap(answer -> answer.getRuledOutSegmentIdsList().stream())
                                .collect(Collectors.toSet()),
                        answers.size() == reads.size()
                                && answers.stream().allMatch(IndexWire.ProbeAnswer::getComplete));
            }
        };
    }

    /** Follows a statement that has committed, so it never fails: a filter that is not made now is made when needed. */
    void update(AlterSchema statement, WarehouseState before, Cancellation cancellation) {
        for (AlterSchema.Filters discard : statement.discards()) {
            Table table = before.snapshot().tables().get(discard.tableId());
            if (table != null && hasFiles(table, discard)) {
                cells.drop(
                        reads(
                                before.placement(),
                                table,
                                discard.index().columnIds(),
                                segments(table, discard),
                                Integer.MAX_VALUE),
                        discard.index().bitmap());
            }
        }
        for (AlterSchema.Filters build : statement.builds()) {
            Table table = before.snapshot().tables().get(build.tableId());
            if (table != null && hasFiles(table, build)) {
                for (List<Segment> step : Lists.partition(segments(table, build), SEGMENTS_PER_STEP)) {
                    if (!cancellation.isCancelled()) {
                        cells.build(
                                reads(before.placement(), table, build.index().columnIds(), step, 1),
                                build.index().bitmap());
                    }
                }
            }
        }
    }

    /** A join index lies in the flash cache, which follows the definition by itself. */
    private static boolean hasFiles(Table table, AlterSchema.Filters filters) {
        return filters.index().joined().isEmpty()
                && table.columnTypes().keySet().containsAll(filters.index().columnIds());
    }

    private static List<Segment> segments(Table table, AlterSchema.Filters filters) {
        return table.leaves().entrySet().stream()
                .filter(leaf -> filters.leaves().test(leaf.getKey()))
                .flatMap(leaf -> leaf.getValue().segments().stream())
                .filter(segment -> segment.rows() > 1)
                .toList();
    }

    /** Each segment goes to its first so many cells that can read it. */
    private Map<CellInfo, TableRead> reads(
            Placement placement, Table table, List<Integer> columnIds, List<Segment> segments, int copies) {
        Faults faults = replicas.faults(placement.roster());
        Map<CellInfo, List<TableRead.SegmentFile>> files = new HashMap<>();
        for (Segment segment : segments) {
            List<StoredColumn> key = columnIds.stream()
                    .map(segment::column)
                    .filter(Objects::nonNull)
                    .toList();
            TableRead.SegmentFile file =
                    TableRead.SegmentFile.of(segment.withColumns(key).withDeleted(DeletionVector.NONE));
            placement.cellsOf(segment.id()).stream()
                    .filter(cell -> faults.canRead(cell, segment.id()))
                    .limit(copies)
                    .forEach(cell -> files.computeIfAbsent(cell, absent -> new ArrayList<>())
                            .add(file));
        }
        Map<Integer, PhysicalType> types = new HashMap<>(table.columnTypes());
        types.keySet().retainAll(columnIds);
        Map<CellInfo, TableRead> reads = new HashMap<>();
        files.forEach((cell, held) -> reads.put(
                cell,
                new TableRead(table.definition().id(), FlashCachePolicy.BYPASS, types, columnIds, held, Set.of())));
        return reads;
    }
}
