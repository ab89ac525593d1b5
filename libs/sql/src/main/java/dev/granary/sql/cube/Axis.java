package dev.granary.sql.cube;

import static dev.granary.sql.system.Spelling.quoted;
import static java.util.stream.Collectors.joining;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.CubeDimension.Level;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partitioning;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.optimize.TrustedKeys;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The depths at which a dimension can be stored. At 0 it is left out, and at 1 it has its top level. Below the last
 * level may come its keys: the facts' own columns, which need no join and from which every level follows.
 */
final class Axis {
    private final CubeDimension dimension;
    private final String factsAlias;
    private final List<String> keyColumns;
    private final int deepest;
    private final Set<CubeDimension.Join> lossy = new HashSet<>();

    /** The first depth at which changed partitions can be told from the others; 0 if there is none. */
    private final int tracking;

    Axis(Cube cube, CubeDimension dimension, TextBinder owner) {
        this.dimension = dimension;
        this.factsAlias = cube.facts().alias();
        List<CubeDimension.Join> joins = dimension.joins();
        List<Level> levels = dimension.levels();
        String facts = " FROM " + CubeText.table(cube.facts());
        for (int i = 1; i <= joins.size(); i++) {
            if (!keepsEveryRow(FlatQuery.of(owner.query(
                            "SELECT 1" + facts + CubeText.joins(joins.stream().limit(i)), Map.of())
                    .rel()))) {
                lossy.add(joins.get(i - 1));
            }
        }
        FlatQuery query = FlatQuery.of(owner.query(
                        "SELECT " + levels.stream().map(Level::sql).collect(joining(", "))
                                + CubeText.from(cube, List.of(dimension)),
                        Map.of())
                .rel());
        TableDefinition table =
                owner.snapshot().table(cube.facts().name()).orElseThrow().definition();
        List<Integer> keys = Expressions.columnsUsed(FlatQuery.concat(query.conditions(), query.outputs()))
                .intersect(query.columnsOf(0))
                .toList();
        if (keys.isEmpty()) {
            throw new GranaryException(
                    ErrorCode.INVALID_DEFINITION,
                    "Dimension " + dimension.name() + " uses no column of " + table.name());
        }
        keyColumns = keys.stream().map(key -> table.columns().get(key).name()).toList();
        boolean levelsAreKeys =
                joins.isEmpty() && keys.stream().map(query::column).allMatch(query.outputs()::contains);
        deepest = levels.size() + (levelsAreKeys ? 0 : 1);
        tracking = table.partitioning().levels().stream()
                .limit(1)
                .filter(level -> level.method() != Partitioning.Method.HASH)
                .map(level -> table.indexOf(level.keyColumnIds().get(0)))
                .filter(keys::contains)
                .map(key -> IntStream.rangeClosed(1, levels.size())
                        .filter(depth -> follows(depth - 1, query.column(key), query))
                        .findFirst()
                        .orElse(deepest))
                .findFirst()
                .orElse(0);
    }

    int deepest() {
        return deepest;
    }

    int tracking() {
        return tracking;
    }

    List<String> keyColumns() {
        return keyColumns;
    }

    /** What a view groups by, each expression under the name that it would like for its column. */
    Map<String, String> groups(int depth) {
        Map<String, String> names = new LinkedHashMap<>();
        if (isKeys(depth)) {
            keyColumns.forEach(column -> names.put(quoted(factsAlias) + "." + quoted(column), column));
        } else {
            dimension.levels().subList(0, depth).forEach(level -> names.putIfAbsent(level.sql(), level.name()));
        }
        return names;
    }

    Stream<CubeDimension.Join> joins(int depth) {
        return depth == 0 || isKeys(depth) ? Stream.empty() : dimension.joins().stream();
    }

    /** Those that may drop or repeat facts. A view that has one answers only queries that have it too. */
    Stream<CubeDimension.Join> lossyJoins(int depth) {
        return joins(depth).filter(lossy::contains);
    }

    /** The lowest level at a depth above 0, as the dictionary shows it. */
    String describe(int depth) {
        return isKeys(depth)
                ? "keys of " + dimension.name()
                : dimension.levels().get(depth - 1).name();
    }

    private boolean isKeys(int depth) {
        return depth > dimension.levels().size();
    }

    /** Of the last join of a query. */
    private static boolean keepsEveryRow(FlatQuery query) {
        return new TrustedKeys(false)
                .lookupOf(query, query.atoms().size() - 1, query.conditions())
                .filter(lookup -> lookup.childColumns().values().stream()
                        .allMatch(column -> query.tableColumn(column)
                                .filter(Column::notNull)
                                .isPresent()))
                .isPresent();
    }

    /** Whether a level is a key, a period of it, or something of the table that is joined by it. */
    private boolean follows(int level, RexNode key, FlatQuery query) {
        RexNode value = query.outputs().get(level);
        ImmutableBitSet used = Expressions.columnsUsed(List.of(value));
        return value.equals(key)
                || (dimension.date() != null && Expressions.operands(value).contains(key))
                || query.conditions().stream()
                        .filter(condition -> Expressions.equatesColumns(condition)
                                && Expressions.operands(condition).contains(key))
                        .map(condition -> query.atomOf(
                                Expressions.columnsUsed(List.of(condition)).length() - 1))
                        .anyMatch(atom -> atom > 0 && query.columnsOf(atom).contains(used));
    }
}
