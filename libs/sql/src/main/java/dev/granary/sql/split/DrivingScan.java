package dev.granary.sql.split;

import dev.granary.model.segment.Segment;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;

/** Finds the scan of a query that can be cut into pieces: the query's rows are then those that it gives for each piece. */
public final class DrivingScan {
    private DrivingScan() {}

    /** Empty unless every other table of the query is small enough for each piece to read whole. */
    public static Optional<Scan> of(RelNode query, ScanLocations locations) {
        List<Scan> all = Relations.scans(query);
        if (!Repeatable.is(query) || all.stream().anyMatch(scan -> scan.asOf() != null)) {
            return Optional.empty();
        }
        return candidates(query)
                .filter(driving -> all.stream()
                                .filter(scan ->
                                        scan.table().id() == driving.table().id())
                                .count()
                        == 1)
                .filter(driving -> all.stream()
                        .allMatch(scan -> scan.equals(driving)
                                || ScanLocations.isSmall(
                                        locations.choiceOf(scan).table())))
                // By the whole table, since a choice by what is left after pruning would tell of hidden rows.
                .max(Comparator.comparingLong(scan -> locations.choiceOf(scan).table().segments().stream()
                        .mapToLong(Segment::rows)
                        .sum()));
    }

    private static Stream<Scan> candidates(RelNode node) {
        if (node instanceof Scan scan) {
            return Stream.of(scan);
        } else if (node instanceof Join join) {
            return Stream.concat(
                    join.getJoinType().generatesNullsOnLeft() ? Stream.empty() : candidates(join.getLeft()),
                    join.getJoinType().generatesNullsOnRight()
                                    || !join.getJoinType().projectsRight()
                            ? Stream.empty()
                            : candidates(join.getRight()));
        }
        return node instanceof Project || node instanceof Filter || node instanceof Fence
                ? candidates(node.getInput(0))
                : Stream.empty();
    }
}
