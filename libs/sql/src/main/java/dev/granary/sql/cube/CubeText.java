package dev.granary.sql.cube;

import static dev.granary.sql.system.Spelling.quoted;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.cube.CalendarUnit;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.CubeStorage;
import dev.granary.model.cube.CubeTable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a cube's parts as SQL. */
public final class CubeText {
    private CubeText() {}

    /** The statement that makes the cube again. */
    public static String ddl(Cube cube, Snapshot snapshot) {
        CubeStorage storage = cube.storage();
        return "CREATE CUBE " + quoted(cube.name()) + " ON " + table(cube.facts())
                + cube.dimensions().stream().map(CubeText::dimension).collect(joining())
                + cube.measures().stream()
                        .map(measure -> measure.sql() + " AS " + quoted(measure.name()))
                        .collect(joining(", ", "\nMEASURES (", ")"))
                + "\nSTORE " + storage.maxViews() + " VIEWS" + refresh(storage) + tablespace(storage, snapshot);
    }

    static String refresh(CubeStorage storage) {
        return storage.onCommit() ? " REFRESH ON COMMIT" : " REFRESH ON DEMAND";
    }

    static String tablespace(CubeStorage storage, Snapshot snapshot) {
        return Optional.ofNullable(storage.tablespaceId())
                .flatMap(id -> Tablespaces.find(snapshot, id))
                .map(tablespace -> " TABLESPACE " + quoted(tablespace.name().name()))
                .orElse("");
    }

    static String table(CubeTable table) {
        return quoted(table.name()) + " " + quoted(table.alias());
    }

    /** One that several dimensions state alike is made once. */
    static String joins(Stream<CubeDimension.Join> joins) {
        return joins.distinct()
                .map(join -> " JOIN " + table(join.table()) + " ON " + join.condition())
                .collect(joining());
    }

    /** The FROM clause that reaches the levels of some dimensions. */
    static String from(Cube cube, Collection<CubeDimension> dimensions) {
        return " FROM " + table(cube.facts())
                + joins(dimensions.stream().flatMap(dimension -> dimension.joins().stream()));
    }

    /** A clause such as GROUP BY, or nothing if it would have no items. */
    static String clause(String words, List<String> items) {
        return items.isEmpty() ? "" : " " + words + " " + String.join(", ", items);
    }

    /** A generated name for each of so many columns. */
    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }

    /** The start of the period that a date lies in. */
    static String startOf(CalendarUnit unit, String date) {
        return "TRUNC(%s, '%s')"
                .formatted(
                        date,
                        switch (unit) {
                            case YEAR -> "YYYY";
                            case QUARTER -> "Q";
                            case MONTH -> "MM";
                            case DAY -> "DD";
                        });
    }

    /** A whole number that rises by one from each period to the next. */
    static String numberOf(CalendarUnit unit, String start) {
        return (switch (unit) {
                    case YEAR -> "EXTRACT(YEAR FROM %1$s)";
                    case QUARTER -> "EXTRACT(YEAR FROM %1$s) * 4 + FLOOR(EXTRACT(MONTH FROM %1$s) / 3)";
                    case MONTH -> "EXTRACT(YEAR FROM %1$s) * 12 + EXTRACT(MONTH FROM %1$s)";
                    case DAY -> "ROUND(%1$s - DATE '2000-01-01')";
                })
                .formatted(start);
    }

    private static String dimension(CubeDimension dimension) {
        return "\nDIMENSION " + quoted(dimension.name()) + joins(dimension.joins().stream())
                + (dimension.date() == null ? "" : " TIME (" + dimension.date() + ")")
                + Lists.reverse(dimension.levels()).stream()
                        .map(level ->
                                (level.unit() == null ? level.sql() : level.unit()) + " AS " + quoted(level.name()))
                        .collect(joining(" CHILD OF ", " HIERARCHY (", ")"));
    }
}
