package dev.granary.sql.emit;

import dev.granary.sql.code.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT under construction. Joins and filters are merged into one block rather than nested, because the engine
 * reorders joins only within a block.
 *
 * @param columns for each column of the relation, a plain reference into the FROM clause; null if nobody needs it
 * @param tail ORDER BY and LIMIT, after which nothing more can be merged
 */
record Block(String from, List<String> where, List<@Nullable Code> columns, String tail) {
    static Block of(String from, List<@Nullable Code> columns) {
        return new Block(from, List.of(), columns, "");
    }

    static List<@Nullable Code> each(int width, ImmutableBitSet needed, IntFunction<Code> column) {
        List<@Nullable Code> columns = new ArrayList<>(width);
        for (int i = 0; i < width; i++) {
            columns.add(needed.get(i) ? column.apply(i) : null);
        }
        return columns;
    }

    static List<@Nullable Code> each(int width, IntFunction<Code> column) {
        return each(width, ImmutableBitSet.range(width), column);
    }

    static String columnName(int index) {
        return "c" + index;
    }

    /** A block that reads the given query, whose columns are named by {@link #selectList}. */
    static Block reading(String query, List<@Nullable Code> values, String alias) {
        List<@Nullable Code> columns = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Code value = values.get(i);
            columns.add(value == null ? null : Code.of(alias + "." + columnName(i), value.width()));
        }
        FragmentText.requireShort(query);
        return of(query + " " + alias, columns);
    }

    static String selectList(List<@Nullable Code> values) {
        StringJoiner list = new StringJoiner(", ");
        for (int i = 0; i < values.size(); i++) {
            Code value = values.get(i);
            if (value != null) {
                list.add(value.strict().text() + " AS " + columnName(i));
            }
        }
        return list.length() == 0 ? "TRUE AS nothing" : list.toString();
    }

    boolean isLimited() {
        return tail.contains(" LIMIT ") || tail.contains(" OFFSET ");
    }

    Code column(int index) {
        return Objects.requireNonNull(columns.get(index));
    }

    String select(List<@Nullable Code> values) {
        return "SELECT " + selectList(values) + " FROM " + from
                + (where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where)) + tail;
    }

    Block with(List<@Nullable Code> changed) {
        return new Block(from, where, changed, tail);
    }

    Block and(List<String> conditions) {
        return new Block(
                from, Stream.concat(where.stream(), conditions.stream()).toList(), columns, tail);
    }

    Block endingIn(String ending) {
        return new Block(from, where, columns, ending);
    }
}
