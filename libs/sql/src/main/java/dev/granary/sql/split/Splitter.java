package dev.granary.sql.split;

import dev.granary.model.placement.CellInfo;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;

/**
 * Decides what runs where, by putting {@link Gather} nodes into a plan. A subtree whose data is all on one cell runs
 * there whole. Above data that is spread over cells, only nodes that give the right rows when each cell runs them on
 * its own share are offloaded; the coordinator does the rest.
 */
public final class Splitter {
    private final ScanLocations locations;
    private final RowEstimates estimates;
    private final Evaluator evaluator;
    private final Transfers transfers;
    private final JoinPlacer joinPlacer;
    private final RowPlacer rowPlacer;
    private final boolean offload;
    private final boolean partitionWise;
    private final IdentityHashMap<RelNode, Placed> placed = new IdentityHashMap<>();

    public Splitter(ScanLocations locations, RowEstimates estimates, Evaluator evaluator, SessionSettings settings) {
        this.evaluator = evaluator;
        this.locations = locations;
        this.estimates = estimates;
        this.transfers = new Transfers(estimates, settings);
        JoinFilters filters = new JoinFilters(locations, estimates, settings);
        this.joinPlacer = new JoinPlacer(this, transfers, filters, estimates);
        this.rowPlacer = new RowPlacer(this, transfers, filters, estimates);
        this.offload = settings.uses(Optimization.CELL_OFFLOAD_PROCESSING);
        this.partitionWise = settings.uses(Optimization.PARTITION_WISE);
    }

    /** The plan as the coordinator sees it. */
    public RelNode split(RelNode relation) {
        return new Memberships(estimates).applyTo(whole(relation));
    }

    RelNode whole(RelNode relation) {
        return place(relation).whole();
    }

    /** Remembered, since a sub-query is placed once for each way in which it might be used. */
    Placed place(RelNode relation) {
        Placed known = placed.get(relation);
        if (known == null) {
            known = choosePlace(relation);
            placed.put(relation, known);
        }
        return known;
    }

    /** A relation that reads only duplicated tables. Left to itself, it runs on the cell that holds the most of them. */
    Optional<Placed> asDuplicated(RelNode relation) {
        if (!cellsOf(relation).isEmpty()) {
            return Optional.empty();
        }
        Map<CellInfo, Long> bytes = new TreeMap<>(Comparator.comparing(CellInfo::id));
        for (Scan scan : Relations.scans(relation)) {
            locations
                    .segmentsByCell(scan)
                    .forEach((cell, segments) ->
                            segments.forEach(segment -> bytes.merge(cell, segment.bytes(), Long::sum)));
        }
        return bytes.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(most -> new Placed(relation, List.of(most.getKey()), Map.of(), true));
    }

    /** Changes each relation that a node reads: its inputs and its sub-queries. */
    static RelNode mapParts(RelNode relation, UnaryOperator<RelNode> change) {
        JoinTree joins = JoinTree.of(relation);
        return joins == null
                ? Relations.mapParts(relation, change)
                : joins.withInputs(joins.inputs().stream().map(change).toList());
    }

    static List<CellInfo> sorted(Stream<CellInfo> cells) {
        return cells.distinct().sorted(Comparator.comparing(CellInfo::id)).toList();
    }

    private Placed choosePlace(RelNode relation) {
        List<CellInfo> cells = cellsOf(relation);
        Optional<Placed> duplicated = cells.isEmpty() ? asDuplicated(relation) : Optional.empty();
        JoinTree joins = JoinTree.of(relation);
        if (cells.isEmpty() && duplicated.isEmpty()) {
            return Placed.anywhere(relation);
        } else if (relation instanceof Scan scan && duplicated.isEmpty()) {
            return offload
                    ? Placed.on(cells, scan).withKeys(partitionWise ? locations.keysOf(scan) : Map.of())
                    : Placed.anywhere(
                            Relations.filter(new Gather(locations.unfiltered(scan), cells), scan.conditions()));
        } else if (!offload || Relations.isCorrelated(relation) || transfers.isCrossProduct(joins)) {
            return gathered(relation);
        } else if (cells.size() <= 1) {
            return duplicated.orElseGet(() -> Placed.on(cells, relation));
        } else if (joins != null) {
            return joinPlacer.placeInner(joins);
        } else if (relation instanceof Join join) {
            return Relations.subQueries(join).isEmpty() ? joinPlacer.placeOuter(join) : gathered(join);
        } else if (relation instanceof Aggregate aggregate) {
            return placeAggregate(aggregate, place(aggregate.getInput()));
        } else if (relation instanceof Shared || relation instanceof Fence) {
            Placed input = place(relation.getInput(0));
            return input.under(relation).withKeys(input.keys());
        } else if (relation instanceof Sort sort) {
            return placeSort(sort, place(sort.getInput()));
        }
        return relation instanceof Project || relation instanceof Filter
                ? rowPlacer.place(relation)
                : gathered(relation);
    }

    private Placed gathered(RelNode relation) {
        return Placed.anywhere(mapParts(relation, this::whole));
    }

    private Placed placeAggregate(Aggregate aggregate, Placed input) {
        Optional<RelNode> early =
                input.cells().isEmpty() ? EarlyAggregates.belowJoin(aggregate, estimates) : Optional.empty();
        return early.map(this::place).orElseGet(() -> PartialAggregates.place(aggregate, input));
    }

    private Placed placeSort(Sort sort, Placed input) {
        if (input.cells().size() <= 1) {
            return input.under(sort);
        } else if (sort.fetch == null) {
            return input.gatheredUnder(sort);
        }
        // Any cell may hold all the rows that are skipped, and all that follow them.
        long first = evaluator.rowCount(sort.fetch).orElse(0)
                + (sort.offset == null ? 0 : evaluator.rowCount(sort.offset).orElse(0));
        RelNode own = Relations.sort(
                sort.getInput(), sort.getCollation().getFieldCollations(), null, Expressions.number(first));
        return input.under(own).gatheredUnder(sort);
    }

    /** The cells that must take part, which duplicated tables leave open. */
    private List<CellInfo> cellsOf(RelNode relation) {
        return sorted(Relations.scans(relation).stream()
                .filter(scan -> !locations.isDuplicated(scan))
                .flatMap(scan -> locations.segmentsByCell(scan).keySet().stream()));
    }
}
