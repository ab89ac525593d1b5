package dev.granary.sql.cube;

import com.google.common.collect.Iterables;
import dev.granary.model.catalog.Cube;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.bind.TextBinder.Bound;
import dev.granary.sql.grammar.OracleSqlParser.AllocationContext;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.parse.Syntax;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;

/**
 * CUBE_ALLOCATE: divides amounts among the cells below their members. It is the running total that is rounded, in the
 * order of the hierarchy, so the parts add up exactly and every subtotal is within one unit of its true share. An amount
 * with more decimals than its parts could be passed by rounding, which the last part would have to give back.
 */
final class Allocation {
    private static final int USUAL_DECIMALS = 2;
    private static final int MAX_DECIMALS = 9;

    private static final String SQL = """
            WITH weighed AS (SELECT %1$s, whole, %2$s weight FROM matched),
            counted AS (
                SELECT %3$s, whole, ROW_NUMBER() OVER (%5$s ORDER BY %4$s) place, COUNT(*) OVER (%5$s) places,
                    SUM(weight) OVER (%5$s ORDER BY %4$s ROWS UNBOUNDED PRECEDING) reached, SUM(weight) OVER (%5$s) total
                FROM weighed),
            rounded AS (
                SELECT %3$s, place, whole,
                    CASE WHEN place = places OR (reached = total AND total > 0) THEN whole
                        WHEN total = 0 THEN ROUND(place / places * whole, %6$d)
                        ELSE ROUND(reached / total * whole, %6$d) END upto
              FROM counted),
            capped AS (SELECT %3$s, place, CASE WHEN ABS(upto) > ABS(whole) THEN whole ELSE upto END upto FROM rounded)
            SELECT %4$s, upto - LAG(upto, 1, 0) OVER (%5$s ORDER BY place) FROM capped""";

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
        Bound wholes = binder.query(
                "SELECT " + String.join(", ", FlatQuery.concat(keys, List.of("SUM(CAST(amount AS NUMBER)) whole")))
                        + " FROM given" + CubeText.clause("GROUP BY", keys) + " HAVING COUNT(*) > 0",
                Map.of("GIVEN", new Bound(given.rel(), FlatQuery.concat(keys, List.of("AMOUNT")))));
        List<String> basis = node.basis == null
                ? List.of()
                : List.of(CubeSources.measure(cube, node.basis).sql());
        Bound cells = CubeSources.whileValid(cube, () -> binder.query(grain.cells(basis), Map.of()));
        String sql = SQL.formatted(
                String.join(", ", FlatQuery.concat(keys, levels)),
                basis.isEmpty() ? "1" : "GREATEST(NVL(CAST(A0 AS NUMBER), 0), 0)",
                String.join(", ", FlatQuery.concat(keys, grain.columns())),
                String.join(", ", grain.columns()),
                CubeText.clause("PARTITION BY", keys),
                node.DECIMALS() == null
                        ? USUAL_DECIMALS
                        : Syntax.integer(node.NUMBER_LITERAL().getSymbol(), 0, MAX_DECIMALS, "DECIMALS"));
        Bound matched =
                matched(wholes, cells, members.stream().map(grain::columnOf).toList(), binder);
        return new Bound(
                binder.query(sql, Map.of("MATCHED", matched)).rel(), FlatQuery.concat(grain.names(), List.of(amount)));
    }

    /** An outer join on the wholes' first columns. SQL has no quick way to say that NULL matches NULL. */
    private static Bound matched(Bound wholes, Bound cells, List<String> columns, TextBinder binder) {
        RelNode both = Relations.join(wholes.rel(), cells.rel(), JoinRelType.LEFT, List.of());
        List<String> names = FlatQuery.concat(wholes.names(), cells.names());
        List<RexNode> conditions = IntStream.range(0, columns.size())
                .mapToObj(i -> binder.same(
                        Expressions.column(both, i), Expressions.column(both, names.indexOf(columns.get(i)))))
                .toList();
        return new Bound(Relations.join(wholes.rel(), cells.rel(), JoinRelType.LEFT, conditions), names);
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
