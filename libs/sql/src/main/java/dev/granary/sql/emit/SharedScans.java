package dev.granary.sql.emit;

import dev.granary.model.catalog.Column;
import dev.granary.model.fragment.Star;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.segment.Segment;
import dev.granary.sql.algebra.JoinedScan.Attribute;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.optimize.Fences;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.split.RowEstimates;
import dev.granary.sql.split.ScanLocations;
import dev.granary.sql.star.StarJoins;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Finds the reads of one fragment that keep the same few rows of a table, as a query and its sub-query often do. */
final class SharedScans {
    private static final double MIN_SCANNED_ROWS = 100_000;

    /** Keeping more than this costs as much as finding the rows again. */
    private static final double MAX_KEPT_SHARE = 0.3;

    private static final double MAX_KEPT_ROWS = 500_000;

    private final ScanLocations locations;
    private final RowEstimates estimates;
    private final StarJoins stars;
    private final SessionSettings settings;

    /**
     * Reads of one source are given the same rows by every cell.
     *
     * @param columns a change or a sample adds the rows' addresses to the table's own, each in its order
     * @param codings a read may leave out the facts that have no row in the dimensions of these
     */
    private record Source(
            long tableId,
            List<Column> columns,
            @Nullable RexNode asOf,
            Map<CellInfo, List<Segment>> segments,
            boolean duplicated,
            Set<String> skippedMarks,
            Set<Integer> codings) {}

    SharedScans(ScanLocations locations, RowEstimates estimates, StarJoins stars, SessionSettings settings) {
        this.locations = locations;
        this.estimates = estimates;
        this.stars = stars;
        this.settings = settings;
    }

    /** For each read that can start from rows that it has in common with others, the read of those. */
    Map<ScanRead, ScanRead> find(RelNode fragment, List<ScanRead> reads) {
        Map<ScanRead, ScanRead> commons = new HashMap<>();
        // The engine takes a shared table in a sub-query to be correlated, and cannot decorrelate a FULL JOIN.
        if (reads.size() > 1 && settings.uses(Optimization.SHARED_SCANS) && !hasFullJoin(fragment)) {
            reads.stream()
                    .filter(read ->
                            !read.conditions().isEmpty() && scanned(read) >= settings.threshold(MIN_SCANNED_ROWS))
                    .collect(Collectors.groupingBy(this::sourceOf))
                    .values()
                    .forEach(alike -> share(alike, commons));
        }
        return commons;
    }

    /** Those that join the first make one group, so that the work grows only as the reads do. */
    private void share(List<ScanRead> alike, Map<ScanRead, ScanRead> commons) {
        List<Attribute> attributes = alike.stream()
                .flatMap(read -> read.attributes().stream())
                .distinct()
                .toList();
        ScanRead first = alike.get(0).over(attributes);
        List<ScanRead> members = new ArrayList<>(alike.subList(0, 1));
        List<RexNode> conditions = first.conditions();
        for (ScanRead read : alike.subList(1, alike.size())) {
            List<RexNode> both = inCommon(conditions, read.over(attributes).conditions());
            if (keepFew(first, both)) {
                members.add(read);
                conditions = both;
            }
        }
        if (members.size() > 1) {
            ScanRead bare = new ScanRead(first.scan(), attributes, conditions, ImmutableBitSet.of());
            ImmutableBitSet needed = ImmutableBitSet.union(members.stream()
                    .map(read -> read.over(attributes).after(bare).used())
                    .toList());
            ScanRead common = new ScanRead(first.scan(), attributes, conditions, needed);
            members.forEach(read -> commons.put(read, common));
        }
    }

    /** A condition that may fail is never parted from others, which may be what keeps it from failing. */
    private static List<RexNode> inCommon(List<RexNode> one, List<RexNode> other) {
        List<RexNode> both = one.stream().filter(other::contains).toList();
        return both.containsAll(one) || both.containsAll(other)
                ? both
                : both.stream().filter(Fences::cannotFail).toList();
    }

    private boolean keepFew(ScanRead read, List<RexNode> conditions) {
        List<Star.Joined> sources =
                read.attributes().stream().map(Attribute::source).toList();
        double share = estimates.kept(
                read.scan(),
                stars.starOf(read.scan(), sources),
                conditions.stream()
                        .filter(condition -> !condition.isA(SqlKind.IS_NOT_NULL))
                        .toList());
        return share <= MAX_KEPT_SHARE && share * scanned(read) <= MAX_KEPT_ROWS;
    }

    private long scanned(ScanRead read) {
        return locations.choiceOf(read.scan()).rows();
    }

    private Source sourceOf(ScanRead read) {
        Scan scan = read.scan();
        return new Source(
                scan.table().id(),
                scan.table().columns(),
                scan.asOf(),
                locations.segmentsByCell(scan),
                locations.isDuplicated(scan),
                locations.choiceOf(scan).skippedMarks(),
                read.attributes().stream()
                        .map(attribute -> attribute.source().coding())
                        .collect(Collectors.toSet()));
    }

    private static boolean hasFullJoin(RelNode fragment) {
        List<RelNode> nodes = new ArrayList<>();
        Relations.walk(fragment, nodes::add);
        return nodes.stream().anyMatch(node -> node instanceof Join join && join.getJoinType() == JoinRelType.FULL);
    }
}
