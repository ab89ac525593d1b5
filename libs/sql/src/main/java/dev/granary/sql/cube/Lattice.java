package dev.granary.sql.cube;

import static dev.granary.sql.system.Spelling.quoted;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.Measure;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.mview.RewriteContext;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.system.Spelling;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Every combination of a cube's levels, and the SQL that counts or stores one. A combination is a depth for each {@link Axis}. */
public final class Lattice {
    static final int MAX_COMBINATIONS = 20_000;

    private final Cube cube;
    private final List<Axis> axes;
    private final TextBinder owner;

    Lattice(Cube cube, TextBinder owner) {
        cube.tables()
                .filter(table -> owner.snapshot().table(table.name()).isEmpty())
                .findFirst()
                .ifPresent(table -> {
                    throw new GranaryException(ErrorCode.TABLE_NOT_FOUND, "Table " + table.name() + " does not exist");
                });
        this.cube = cube;
        this.owner = owner;
        this.axes = cube.dimensions().stream()
                .map(dimension -> new Axis(cube, dimension, owner))
                .toList();
        long combinations = axes.stream().mapToLong(axis -> axis.deepest() + 1).reduce(1, Math::multiplyExact);
        if (combinations > MAX_COMBINATIONS) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A cube may have at most %d combinations of levels, and this has %d"
                            .formatted(MAX_COMBINATIONS, combinations));
        }
    }

    public Cube cube() {
        return cube;
    }

    /** The combinations that are worth storing, by the sizes that the probe finds. */
    public List<List<Integer>> choose(RewriteContext.Probe probe) {
        Table facts = owner.snapshot().table(cube.facts().name()).orElseThrow();
        long partitions = facts.definition().partitioning().partitions().stream()
                .filter(leaf -> !facts.leaf(leaf.leafId()).segments().isEmpty())
                .map(Partition::partitionName)
                .distinct()
                .count();
        List<LevelChoice.Scale> scales = new ArrayList<>();
        List<CubeDimension.Join> joins = cube.dimensions().stream()
                .flatMap(dimension -> dimension.joins().stream())
                .distinct()
                .toList();
        boolean tracked = false;
        for (int i = 0; i < axes.size(); i++) {
            Axis axis = axes.get(i);
            List<Long> members = FlatQuery.concat(List.of(1L), numbers(countingMembers(axis), probe));
            // A view with fewer members than there are partitions would read several of those again for a change to
            // one.
            int least = tracked ? 0 : axis.tracking();
            while (least > 0 && least < axis.deepest() && members.get(least) < partitions) {
                least++;
            }
            tracked |= least > 0;
            scales.add(new LevelChoice.Scale(
                    members,
                    IntStream.rangeClosed(0, axis.deepest())
                            .mapToObj(depth -> axis.lossyJoins(depth)
                                    .mapToLong(join -> 1L << joins.indexOf(join))
                                    .reduce(0, (a, b) -> a | b))
                            .toList(),
                    least));
        }
        ToLongFunction<List<Integer>> counter =
                depths -> numbers("SELECT COUNT(*) FROM (SELECT COUNT(*)" + grouping(depths) + ")", probe)
                        .get(0);
        return new LevelChoice(
                        scales,
                        facts.segments().stream().mapToLong(Segment::liveRows).sum(),
                        counter.applyAsLong(axes.stream().map(Axis::deepest).toList()))
                .choose(cube.storage().maxViews(), counter);
    }

    /** The CREATE MATERIALIZED VIEW that stores a combination. */
    public String viewDdl(ObjectName name, List<Integer> depths, Snapshot snapshot) {
        Map<String, String> columns = groups(depths);
        columns.put(MeasureParts.Part.ROWS.sql(), "COUNT");
        for (Measure measure : cube.measures()) {
            for (MeasureParts.Part part : new MeasureParts(measure).parts()) {
                columns.putIfAbsent(part.sql(), part.function());
                if (part.function().equals("SUM")) {
                    // It gives averages, and lets a refresh subtract.
                    columns.putIfAbsent(new MeasureParts.Part("COUNT", part.argument()).sql(), "COUNT");
                }
            }
        }
        Set<String> taken = new HashSet<>();
        List<String> items = new ArrayList<>();
        columns.forEach((sql, wanted) -> {
            String column = wanted;
            for (int i = items.size(); !taken.add(column); i++) {
                column = Ascii.truncate(wanted, Syntax.MAX_NAME_LENGTH - 8, "") + "$" + i;
            }
            items.add(sql + " AS " + quoted(column));
        });
        return "CREATE MATERIALIZED VIEW " + quoted(name) + CubeText.tablespace(cube.storage(), snapshot)
                + CubeText.refresh(cube.storage()) + " ENABLE QUERY REWRITE AS SELECT " + String.join(", ", items)
                + grouping(depths);
    }

    /** The lowest level of each dimension that a combination has. */
    public List<String> describe(List<Integer> depths) {
        return IntStream.range(0, axes.size())
                .filter(i -> depths.get(i) > 0)
                .mapToObj(i -> axes.get(i).describe(depths.get(i)))
                .toList();
    }

    /** A row for each depth. The facts are read once, for their different keys. */
    private String countingMembers(Axis axis) {
        return axis.keyColumns().stream()
                        .map(Spelling::quoted)
                        .collect(joining(
                                ", ", "WITH keys AS (SELECT DISTINCT ", " FROM " + CubeText.table(cube.facts()) + ") "))
                + IntStream.rangeClosed(1, axis.deepest())
                        .mapToObj(depth -> "SELECT COUNT(*), %d FROM (SELECT 1 FROM keys %s%s%s)"
                                .formatted(
                                        depth,
                                        quoted(cube.facts().alias()),
                                        CubeText.joins(axis.joins(depth)),
                                        CubeText.clause(
                                                "GROUP BY",
                                                List.copyOf(axis.groups(depth).keySet()))))
                        .collect(joining(" UNION ALL "))
                + " ORDER BY 2";
    }

    /** By each expression that a combination groups by, a name for it. */
    private Map<String, String> groups(List<Integer> depths) {
        Map<String, String> names = new LinkedHashMap<>();
        IntStream.range(0, axes.size())
                .forEach(i -> axes.get(i).groups(depths.get(i)).forEach(names::putIfAbsent));
        return names;
    }

    /** A combination's FROM and GROUP BY. */
    private String grouping(List<Integer> depths) {
        return " FROM " + CubeText.table(cube.facts())
                + CubeText.joins(IntStream.range(0, axes.size())
                        .boxed()
                        .flatMap(i -> axes.get(i).joins(depths.get(i))))
                + CubeText.clause("GROUP BY", List.copyOf(groups(depths).keySet()));
    }

    private List<Long> numbers(String sql, RewriteContext.Probe probe) {
        return probe.rowsOf(new QueryPlan(owner.query(sql, Map.of()).rel(), List.of())).stream()
                .map(row -> ((Datum.Decimal) row.get(0)).value().longValueExact())
                .toList();
    }
}
