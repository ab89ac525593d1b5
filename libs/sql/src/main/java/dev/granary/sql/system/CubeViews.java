package dev.granary.sql.system;

import com.google.common.collect.Comparators;
import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Table;
import dev.granary.model.cube.CalendarUnit;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.CubeStorage;
import dev.granary.model.cube.Measure;
import dev.granary.model.segment.Segment;
import dev.granary.sql.cube.MeasureParts;
import dev.granary.sql.mview.StoredView;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The views of cubes, and of their levels, measures and materialized views. */
final class CubeViews {
    private record Item<T>(Facts facts, Cube cube, int position, T part) {}

    private record Step(CubeDimension dimension, int depth) {
        CubeDimension.Level level() {
            return dimension.levels().get(depth - 1);
        }
    }

    private CubeViews() {}

    static List<SystemView<?>> all() {
        return SystemViews.inThreeForms(cubes(), levels(), measures(), views());
    }

    static Stream<Cube> shown(Facts facts) {
        return Cube.all(facts.snapshot())
                .filter(cube -> facts.everything() || cube.isKnownTo(facts.reader(), facts.snapshot()));
    }

    private static SystemView<Item<CubeStorage>> cubes() {
        return listing("CUBES", cube -> List.of(cube.storage()))
                .named("FACT_OWNER", "FACT_TABLE", row -> row.cube.facts().name())
                .flag("REFRESH_MODE", row -> row.part.onCommit(), "COMMIT", "DEMAND")
                .number("MAX_VIEWS", row -> row.part.maxViews())
                .number("VIEWS", row -> row.part.views().size())
                .text(
                        "STALENESS",
                        row -> row.part.views().stream()
                                .map(view -> staleness(row.facts, view))
                                .reduce(StoredView.Staleness.FRESH, Comparators::max)
                                .name());
    }

    private static SystemView<Item<Step>> levels() {
        return listing(
                        "CUBE_LEVELS",
                        cube -> cube.dimensions().stream()
                                .flatMap(dimension -> IntStream.rangeClosed(
                                                1, dimension.levels().size())
                                        .mapToObj(depth -> new Step(dimension, depth)))
                                .toList())
                .text("DIMENSION_NAME", row -> row.part.dimension.name())
                .text("LEVEL_NAME", row -> row.part.level().name())
                .number("POSITION", Item::position)
                .number("DEPTH", row -> row.part.depth)
                .text(
                        "TIME_UNIT",
                        row -> Optional.ofNullable(row.part.level().unit())
                                .map(CalendarUnit::name)
                                .orElse(null))
                .longText("EXPRESSION", row -> row.part.level().sql());
    }

    private static SystemView<Item<Measure>> measures() {
        return listing("CUBE_MEASURES", Cube::measures)
                .text("MEASURE_NAME", row -> row.part.name())
                .number("POSITION", Item::position)
                .flag("ROLLS_UP", row -> new MeasureParts(row.part).rollsUp(), "Y", "N")
                .longText("EXPRESSION", row -> row.part.sql());
    }

    private static SystemView<Item<CubeStorage.View>> views() {
        return listing("CUBE_VIEWS", cube -> cube.storage().views())
                .text(
                        "MVIEW_NAME",
                        row -> row.facts
                                .snapshot()
                                .table(row.part.tableId())
                                .definition()
                                .name()
                                .name())
                .text("LEVELS", row -> String.join(", ", row.part.levels()))
                .number("NUM_ROWS", row -> {
                    Table table = row.facts.snapshot().table(row.part.tableId());
                    return row.facts.counted(
                            table,
                            () -> table.segments().stream()
                                    .mapToLong(Segment::liveRows)
                                    .sum());
                })
                .text("STALENESS", row -> staleness(row.facts, row.part).name());
    }

    private static <T> SystemView<Item<T>> listing(String name, Function<Cube, List<T>> parts) {
        return new SystemView<Item<T>>(
                        name,
                        facts -> shown(facts).flatMap(cube -> {
                            List<T> own = parts.apply(cube);
                            return IntStream.range(0, own.size())
                                    .mapToObj(i -> new Item<>(facts, cube, i + 1, own.get(i)));
                        }))
                .named("OWNER", "CUBE_NAME", row -> row.cube.name());
    }

    private static StoredView.Staleness staleness(Facts facts, CubeStorage.View view) {
        return SummaryViews.staleness(
                facts, MaterializedView.of(facts.snapshot(), view.tableId()).orElseThrow(), new HashSet<>());
    }
}
