package dev.granary.sql.split;

import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableStatistics;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Star;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Series;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.function.BloomFunctions;
import dev.granary.sql.prune.ScanChoice;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Rough row counts, from the segments' statistics. They only choose between plans that give the same answer. */
public final class RowEstimates {
    private static final double ROWS_PER_UNKNOWN_VALUE = 10;

    /** @param share what the conditions so far have left of the rows */
    private record Size(double rows, double share) {
        Size times(double kept) {
            return new Size(rows * kept, share * kept);
        }
    }

    private record TableColumn(long tableId, int columnId) {}

    private final Snapshot snapshot;
    private final ScanLocations locations;
    private final Evaluator evaluator;
    private final IdentityHashMap<RelNode, Size> sizes = new IdentityHashMap<>();
    private final Map<TableColumn, Long> domains = new HashMap<>();

    public RowEstimates(Snapshot snapshot, ScanLocations locations, Evaluator evaluator) {
        this.snapshot = snapshot;
        this.locations = locations;
        this.evaluator = evaluator;
    }

    public double rows(RelNode relation) {
        return size(relation).rows;
    }

    /** The rows that its scans read. */
    double rowsScanned(RelNode relation) {
        return Relations.scans(relation).stream()
                .mapToLong(scan -> locations.choiceOf(scan).rows())
                .sum();
    }

    /** The rows that must be sent to whoever runs this relation. */
    double rowsReceived(RelNode relation) {
        if (relation instanceof Gather) {
            return rows(relation);
        }
        return Stream.concat(relation.getInputs().stream(), Relations.subQueries(relation).stream())
                .mapToDouble(this::rowsReceived)
                .sum();
    }

    /** How many different rows these columns make. */
    double groups(RelNode relation, ImmutableBitSet columns) {
        double combinations = columns.toList().stream()
                .mapToDouble(column -> domain(relation, column))
                .reduce(1, (a, b) -> a * b);
        return Math.min(rows(relation), combinations);
    }

    /** How many values a column has before any condition. */
    double domain(RelNode relation, int column) {
        if (relation instanceof Scan scan && column < scan.table().columns().size()) {
            return domain(
                    locations.choiceOf(scan).table(),
                    scan.table().columns().get(column).id());
        } else if (relation instanceof Project project) {
            RexNode value = project.getProjects().get(column);
            if (value instanceof RexInputRef from) {
                return domain(project.getInput(), from.getIndex());
            } else if (Expressions.is(value, BloomFunctions.WORD)) {
                return Selectivity.positionOf(Expressions.constantValue(
                                Expressions.operands(value).get(1)))
                        .orElseThrow();
            }
        } else if (relation instanceof Join join) {
            int leftWidth = Relations.width(join.getLeft());
            return column < leftWidth ? domain(join.getLeft(), column) : domain(join.getRight(), column - leftWidth);
        } else if (relation instanceof Aggregate aggregate
                ? column < aggregate.getGroupCount()
                : relation.getInputs().size() == 1) {
            return domain(relation.getInput(0), column);
        }
        return Math.max(1, rows(relation) / ROWS_PER_UNKNOWN_VALUE);
    }

    private double domain(Table table, int columnId) {
        return domains.computeIfAbsent(
                new TableColumn(table.definition().id(), columnId),
                key -> Math.max(1, TableStatistics.distinctValues(snapshot, table, columnId)));
    }

    /** The share of a scan's rows that meet conditions, which may also test the columns that join indexes give after its own. */
    public double kept(Scan scan, Star star, List<RexNode> conditions) {
        int width = Relations.width(scan);
        IntToDoubleFunction values = column -> {
            if (column < width) {
                return domain(scan, column);
            }
            Star.Joined joined = star.joined().get(column - width);
            Arrangement.Link link =
                    star.arrangement().codings().get(joined.coding()).links().get(joined.link());
            return domain(snapshot.table(link.rows().tableId()), joined.columnId());
        };
        return new Selectivity(evaluator, values, column -> span(scan, column)).ofAll(conditions);
    }

    /** Records what a filter keeps, where its maker knows that better than its form shows. */
    void assume(RelNode filtered, RelNode input, double kept) {
        sizes.put(filtered, size(input).times(kept));
    }

    private Size size(RelNode relation) {
        Size known = sizes.get(relation);
        if (known == null) {
            known = estimate(relation);
            sizes.put(relation, known);
        }
        return known;
    }

    private Size estimate(RelNode relation) {
        if (relation instanceof Scan scan) {
            ScanChoice choice = locations.choiceOf(scan);
            double all = choice.table().segments().stream()
                    .mapToLong(Segment::liveRows)
                    .sum();
            double kept = kept(scan, Star.NONE, scan.conditions());
            return new Size((double) choice.rows(), choice.rows() / Math.max(all, 1)).times(kept);
        } else if (relation instanceof Aggregate aggregate) {
            return new Size(Math.max(1, groups(aggregate.getInput(), aggregate.getGroupSet())), 1);
        } else if (relation instanceof Filter filter) {
            Selectivity selectivity =
                    new Selectivity(evaluator, column -> domain(filter.getInput(), column), column -> Optional.empty());
            return size(filter.getInput()).times(selectivity.of(filter.getCondition()));
        } else if (relation instanceof Sort sort && sort.fetch != null) {
            double limit =
                    evaluator.known(sort.fetch).flatMap(Selectivity::positionOf).orElse(Double.MAX_VALUE);
            return new Size(Math.min(rows(sort.getInput()), limit), 1);
        } else if (relation instanceof Series series) {
            return new Size(
                    evaluator
                            .known(series.last())
                            .flatMap(Selectivity::positionOf)
                            .orElse(1.0),
                    1);
        } else if (relation instanceof Union) {
            return new Size(
                    relation.getInputs().stream().mapToDouble(this::rows).sum(), 1);
        } else if (relation instanceof Join join && join.getJoinType() == JoinRelType.INNER) {
            // Most joins follow a key, so each side's conditions thin out the larger side.
            Size left = size(join.getLeft());
            Size right = size(join.getRight());
            return new Size(Math.max(left.rows * right.share, right.rows * left.share), left.share * right.share);
        }
        return relation.getInputs().stream()
                .map(this::size)
                .max(Comparator.comparingDouble(Size::rows))
                .orElse(new Size(1, 1));
    }

    private Optional<Selectivity.Span> span(Scan scan, int column) {
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        for (Segment segment : column < scan.table().columns().size()
                ? locations.choiceOf(scan).segments()
                : List.<Segment>of()) {
            StoredColumn stored =
                    segment.column(scan.table().columns().get(column).id());
            if (stored != null) {
                min = Math.min(min, Selectivity.positionOf(stored.stats().min()).orElse(min));
                max = Math.max(max, Selectivity.positionOf(stored.stats().max()).orElse(max));
            }
        }
        return min <= max ? Optional.of(new Selectivity.Span(min, max)) : Optional.empty();
    }
}
