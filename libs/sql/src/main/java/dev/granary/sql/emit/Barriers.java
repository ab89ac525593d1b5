package dev.granary.sql.emit;

import dev.granary.sql.algebra.Direction;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.code.Code;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * Hides values from DuckDB's optimiser where version 1.5.6 would make a far worse plan of them, or rewrite them to a
 * wrong answer. Each wrong answer has a test in {@code engine-faults.sql}.
 */
final class Barriers {
    private Barriers() {}

    /** The engine would send a later join's keys below the limit, and so let other rows through it. */
    static List<@Nullable Code> aboveLimit(List<@Nullable Code> columns) {
        List<@Nullable Code> hidden = new ArrayList<>();
        columns.forEach(column -> hidden.add(column == null ? null : hide(column)));
        return hidden;
    }

    /** The engine would use what it knows of all the rows' values to skip other parts of the query. */
    static List<@Nullable Code> aboveFence(Fence fence, List<@Nullable Code> columns) {
        List<@Nullable Code> hidden = aboveLimit(columns);
        for (int i = 0; i < columns.size(); i++) {
            hidden.set(i, (fence.admits(i) ? columns : hidden).get(i));
        }
        return hidden;
    }

    /**
     * The engine drops rows that cannot be among the first as it scans them. It misreads the bound for integers of
     * another width. And below an outer join it leaves their partners unmatched, whose NULLs may then come first.
     */
    static Code sortKey(Sort sort, RelFieldCollation key, Code value) {
        boolean unsafe = sort.fetch != null
                && (value.type().isInteger() || (Direction.of(key).nullsFirst() && hasOuterJoin(sort)));
        return unsafe ? hide(value) : value;
    }

    private static boolean hasOuterJoin(Sort sort) {
        List<RelNode> below = new ArrayList<>();
        Relations.walk(sort.getInput(), below::add);
        return below.stream().anyMatch(Barriers::mayPad);
    }

    /** The engine turns a correlated {@code <>} into a join's condition, and garbles it if there is another beside it. */
    static Code correlatedNegation(Code condition) {
        return hide(condition);
    }

    /** The engine takes {@code <>} to keep as few rows as {@code =}, and would join on it alone before any key. */
    static String joinCondition(RexNode condition, String sql) {
        return condition.isA(SqlKind.NOT_EQUALS) ? hide(Code.condition(sql)).text() : sql;
    }

    private static boolean mayPad(RelNode node) {
        return node instanceof LateralJoin || (node instanceof Join join && join.getJoinType() != JoinRelType.INNER);
    }

    /** The least of one value is that value, but the optimiser does not know it. */
    private static Code hide(Code value) {
        return Code.of("least(" + value.text() + ")", value.width());
    }
}
