package dev.granary.sql.cube;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.granary.model.catalog.Cube;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.bind.TextBinder.Bound;
import dev.granary.sql.grammar.OracleSqlParser.AllocationContext;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.parse.Syntax;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * CUBE_ALLOCATE: divides amounts among the cells below their members. It is the running total that is rounded, in the
 * order of the hierarchy, so the parts add up exactly and every subtotal is within one unit of its true share.
 */
final class Allocation {
    private static final int USUAL_DECIMALS = 2;
    private static final int MAX_DECIMALS = 9;

    private static final String SQL = """
            WITH wholes AS (SELECT %2$s SUM(CAST(amount AS NUMBER)) whole FROM given %3$s),
            weighed AS (SELECT %4$s, whole, %5$s weight FROM wholes LEFT JOIN (%6$s) ON %7$s),
            counted AS (
                SELECT %2$s %1$s, whole, ROW_NUMBER() OVER (%8$s ORDER BY %1$s) place, COUNT(*) OVER (%8$s) places,
                    SUM(weight) OVER (%8$s ORDER BY %1$s ROWS UNBOUNDED PRECEDING) reached, SUM(weight) OVER (%8$s) total
                FROM weighed),
            rounded AS (
                SELECT %2$s %1$s, place,
                    CASE WHEN place = places OR (reached = total AND total > 0) THEN whole
                        WHEN total = 0 THEN ROUND(place / places * whole, %9$d)
                        ELSE ROUND(reached / total * whole, %9$d) END upto
                FROM counted)
            SELECT %1$s, upto - LAG(upto, 1, 0) OVER (%8$s ORDER BY place) FROM rounded""";

    private Allocation() {}

    static Bound bind(Cube cube, AllocationContext node, TextBinder binder) {
        Bound given = binder.query(node.query());
        List<String> members = given.names().subList(0, given.names().size() - 1);
        String amount = Iterables.getLast(given.names());
        Grain grain = grainOf(cube, members, node);
        if (!Iterables.getLast(given.types()).isNumeric() || grain.names().contains(amount)) {
            throw Syntax.error(
                    node.query(),
                    ErrorCode.TYPE_MISMATCH,
                    "The query's last column must be the amount to allocate: a number, under a name that no level has");
        }
        List<String> keys = CubeText.numbered("K", members.size());
        List<String> levels = grain.names().stream()
                // An amount whose member has no facts keeps a row, with NULL for the levels below.
                .map(level -> members.contains(level)
                        ? "COALESCE(%1$s, %2$s) %1$s".formatted(grain.columnOf(level), keys.get(members.indexOf(level)))
                        : grain.columnOf(level))
                .toList();
        String matches = IntStream.range(0, keys.size())
                .mapToObj(i -> " AND (%1$s = %2$s OR (%1$s IS NULL AND %2$s IS NULL))"
                        .formatted(keys.get(i), grain.columnOf(members.get(i))))
                .collect(joining("", "1 = 1", ""));
        String sql = SQL.formatted(
                String.join(", ", grain.columns()),
                keys.stream().map(key -> key + ", ").collect(joining()),
                CubeText.clause("GROUP BY", keys),
                String.join(", ", FlatQuery.concat(keys, levels)),
                node.basis == null ? "1" : "GREATEST(NVL(CAST(A0 AS NUMBER), 0), 0)",
                grain.cells(
                        node.basis == null
                                ? List.of()
                                : List.of(CubeSources.measure(cube, node.basis).sql())),
                matches,
                CubeText.clause("PARTITION BY", keys),
                node.DECIMALS() == null
                        ? USUAL_DECIMALS
                        : Syntax.integer(node.NUMBER_LITERAL().getSymbol(), 0, MAX_DECIMALS, "DECIMALS"));
        Bound renamed = new Bound(given.rel(), FlatQuery.concat(keys, List.of("AMOUNT")));
        return new Bound(
                CubeSources.whileValid(cube, () -> binder.query(sql, Map.of("GIVEN", renamed)))
                        .rel(),
                FlatQuery.concat(grain.names(), List.of(amount)));
    }

    private static Grain grainOf(Cube cube, List<String> members, AllocationContext node) {
        Grain grain = new Grain(cube);
        for (String member : members) {
            if (!grain.add(member) || members.indexOf(member) != members.lastIndexOf(member)) {
                throw Syntax.error(
                        node.query(),
                        ErrorCode.INVALID_IDENTIFIER,
                        "Each column before the amount must be named for a different level of %s, and %s is not"
                                .formatted(cube.name(), member));
            }
        }
        grain.addAll(node.levelList());
        return grain;
    }
}
