package dev.granary.sql.cube;

import com.google.common.collect.Iterables;
import dev.granary.model.catalog.Cube;
import dev.granary.model.cube.CalendarUnit;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.CubeDimension.Level;
import dev.granary.model.cube.Measure;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.bind.TextBinder.Bound;
import dev.granary.sql.grammar.OracleSqlParser.CubeCellsContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeColumnContext;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** CUBE_TABLE: a row for each cell that has facts, with measures and the calculations that compare cells. */
final class CubeCells {
    private static final int MAX_PERIODS = 100_000;

    private final Cube cube;
    private final CubeCellsContext node;
    private final Grain grain;
    private final List<String> aggregates = new ArrayList<>();

    CubeCells(Cube cube, CubeCellsContext node) {
        this.cube = cube;
        this.node = node;
        this.grain = new Grain(cube);
        grain.addAll(node.levelList());
    }

    Bound bind(TextBinder binder) {
        List<String> names = new ArrayList<>(grain.names());
        List<String> values = new ArrayList<>(grain.columns());
        for (Measure measure : node.cubeColumn().isEmpty() ? cube.measures() : List.<Measure>of()) {
            names.add(measure.name());
            values.add(column(measure.sql()));
        }
        for (CubeColumnContext item : node.cubeColumn()) {
            Measure measure = CubeSources.measure(cube, item.measure);
            String name = item.alias != null
                    ? Syntax.name(item.alias)
                    : item.calculation == null ? measure.name() : measure.name() + "_" + Syntax.name(item.calculation);
            if (names.contains(name)) {
                throw Syntax.error(
                        item, ErrorCode.DUPLICATE_COLUMN, "Two columns are called " + name + "; give one an alias");
            }
            names.add(name);
            values.add(item.calculation == null ? column(measure.sql()) : calculation(item, measure));
        }
        String sql = "SELECT " + String.join(", ", values) + " FROM (" + grain.cells(aggregates) + ")";
        return new Bound(
                CubeSources.whileValid(cube, () -> binder.query(sql, Map.of())).rel(), names);
    }

    private String calculation(CubeColumnContext item, Measure measure) {
        return switch (Syntax.name(item.calculation)) {
            case "PRIOR_PERIOD" -> priorPeriod(item, measure);
            case "YEAR_TO_DATE" -> yearToDate(item, measure);
            case "SHARE_OF_PARENT" -> shareOfParent(item, measure);
            default ->
                throw Syntax.error(
                        item,
                        ErrorCode.INVALID_IDENTIFIER,
                        "The calculations are PRIOR_PERIOD, YEAR_TO_DATE and SHARE_OF_PARENT");
        };
    }

    /** It counts periods of the calendar rather than rows, so a period without facts gives NULL. */
    private String priorPeriod(CubeColumnContext item, Measure measure) {
        int back = item.NUMBER_LITERAL() == null
                ? 1
                : Syntax.integer(item.NUMBER_LITERAL().getSymbol(), 1, MAX_PERIODS, "The number of periods");
        List<Level> time = timeLevels(item);
        Level period = Iterables.getLast(time);
        String start = grain.columnOf(period.name());
        return whereDated(
                start,
                "MAX(%s) OVER (%s ORDER BY %s RANGE BETWEEN %d PRECEDING AND %d PRECEDING)"
                        .formatted(
                                column(measure.sql()),
                                CubeText.clause("PARTITION BY", grain.columnsWithout(time)),
                                CubeText.numberOf(Objects.requireNonNull(period.unit()), start),
                                back,
                                back));
    }

    private String yearToDate(CubeColumnContext item, Measure measure) {
        List<Level> time = timeLevels(item);
        String start = grain.columnOf(Iterables.getLast(time).name());
        List<String> year =
                FlatQuery.concat(grain.columnsWithout(time), List.of(CubeText.startOf(CalendarUnit.YEAR, start)));
        return whereDated(start, over(CubeText.clause("PARTITION BY", year) + " ORDER BY " + start, measure, item));
    }

    /** The parent of the top level is the total of all its members. */
    private String shareOfParent(CubeColumnContext item, Measure measure) {
        Level own = Iterables.getLast(grain.levelsOf(dimension(item, any -> true, "dimension")));
        return "%s / NULLIF(%s, 0)"
                .formatted(
                        column(measure.sql()),
                        over(CubeText.clause("PARTITION BY", grain.columnsWithout(List.of(own))), measure, item));
    }

    /** A measure of all the facts of a window's cells, so that an average is not one of averages. */
    private String over(String window, Measure measure, CubeColumnContext item) {
        MeasureParts parts = new MeasureParts(measure);
        if (item.NUMBER_LITERAL() != null) {
            throw Syntax.error(item, ErrorCode.WRONG_ARGUMENT_COUNT, "Only PRIOR_PERIOD takes a number of periods");
        } else if (!parts.rollsUp()) {
            throw Syntax.error(
                    item,
                    ErrorCode.INVALID_ARGUMENT,
                    "%s needs a measure of SUM, COUNT, AVG, MIN and MAX without DISTINCT, and %s is %s"
                            .formatted(Syntax.name(item.calculation), measure.name(), measure.sql()));
        }
        return parts.merged(part -> "%s(%s) OVER (%s)".formatted(part.merge(), column(part.sql()), window));
    }

    private List<Level> timeLevels(CubeColumnContext item) {
        return grain.levelsOf(dimension(item, dimension -> dimension.date() != null, "TIME dimension"));
    }

    /** The one that a calculation names, or the only one that it could. */
    private CubeDimension dimension(CubeColumnContext item, Predicate<CubeDimension> suits, String kind) {
        String named = item.dimension == null ? null : Syntax.name(item.dimension);
        List<CubeDimension> found = grain.dimensions().stream()
                .filter(suits)
                .filter(dimension -> named == null || dimension.name().equals(named))
                .toList();
        if (found.size() != 1) {
            throw Syntax.error(
                    item,
                    ErrorCode.INVALID_ARGUMENT,
                    Syntax.name(item.calculation)
                            + (found.isEmpty()
                                    ? " needs a level of " + (named == null ? "a " + kind : "the " + kind + " " + named)
                                            + " after BY"
                                    : " must name a " + kind + " after its measure, since BY has several"));
        }
        return found.get(0);
    }

    private static String whereDated(String start, String value) {
        return "CASE WHEN " + start + " IS NOT NULL THEN " + value + " END";
    }

    private String column(String aggregate) {
        if (!aggregates.contains(aggregate)) {
            aggregates.add(aggregate);
        }
        return "A" + aggregates.indexOf(aggregate);
    }
}
