package dev.granary.sql.prune;

import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.partition.Part;
import dev.granary.model.partition.Partition;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;

/** Chooses a scan's segments: first by partition bounds, then by storage indexes. */
public final class Pruner {
    /** Past this many, telling a cell what it may also read costs more than the filter that it saves. */
    private static final int MAX_SKIPPED_NAMED = 1000;

    private final Scan scan;
    private final Table table;

    public Pruner(Scan scan, Table table) {
        this.scan = scan;
        this.table = table;
    }

    public ScanChoice choose(SessionSettings settings, Function<RexNode, Optional<Datum>> constants) {
        SkipTest test = SkipTest.of(Expressions.and(scan.conditions()), constants);
        SkipTest byBounds = settings.uses(Optimization.PARTITION_PRUNING) ? test : SkipTest.ALWAYS_READ;
        SkipTest byIndex = settings.uses(Optimization.CELL_STORAGE_INDEX) ? test : SkipTest.ALWAYS_READ;
        // The statement's columns, but the partitions of the moment that it reads.
        TableDefinition definition =
                scan.table().withPartitioning(table.definition().partitioning());
        List<Partition> leaves = definition.partitioning().partitions();
        Part named = scan.onlyPartition() == null ? null : scan.onlyPartition().in(definition);
        int from = named == null ? 0 : named.start();
        int to = named == null ? leaves.size() : named.end();
        BitSet found = LeafSearch.of(definition, byBounds);
        List<Integer> positions = found.stream()
                .filter(position -> position >= from && position < to)
                .boxed()
                .toList();
        List<Segment> segments = new ArrayList<>();
        Set<String> skipped = new HashSet<>();
        long eligible = 0;
        for (int position : positions) {
            for (Segment segment : table.leaf(leaves.get(position).leafId()).segments()) {
                eligible += segment.bytes();
                if (byIndex.mayMatch(column -> storedFacts(segment, column))) {
                    segments.add(segment);
                } else if (skipped.size() < MAX_SKIPPED_NAMED) {
                    skipped.add(ScanChoice.markOf(segment));
                }
            }
        }
        if (to - from - positions.size() <= MAX_SKIPPED_NAMED) {
            IntStream.range(from, to)
                    .filter(position -> !found.get(position))
                    .mapToObj(position -> table.leaf(leaves.get(position).leafId()))
                    .flatMap(leaf -> leaf.segments().stream())
                    .limit(MAX_SKIPPED_NAMED - skipped.size())
                    .forEach(segment -> skipped.add(ScanChoice.markOf(segment)));
        }
        return new ScanChoice(table, positions, segments, skipped, eligible);
    }

    private ColumnFacts storedFacts(Segment segment, int columnIndex) {
        StoredColumn stored =
                segment.column(scan.table().columns().get(columnIndex).id());
        if (stored == null) {
            return ColumnFacts.Range.UNKNOWN;
        }
        ColumnStats stats = stored.stats();
        // NaN is left out of the bounds, and sorts above every number.
        Datum max = stats.hasNaN() ? null : stats.max();
        return new ColumnFacts.Range(
                stats.min(), max, true, stats.nullCount() > 0, stats.nullCount() < segment.rows(), stats.box());
    }
}
