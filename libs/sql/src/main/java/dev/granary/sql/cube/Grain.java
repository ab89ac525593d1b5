package dev.granary.sql.cube;

import dev.granary.model.catalog.Cube;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.CubeDimension.Level;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.LevelListContext;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The levels that a query of a cube has named, each with its ancestors. Generated SQL calls them L0, L1 and so on. */
final class Grain {
    private final Cube cube;
    private final Map<CubeDimension, Integer> depths = new LinkedHashMap<>();

    Grain(Cube cube) {
        this.cube = cube;
    }

    /** Returns false if the cube has no such level. */
    boolean add(String levelName) {
        for (CubeDimension dimension : cube.dimensions()) {
            int index = dimension.levels().stream().map(Level::name).toList().indexOf(levelName);
            if (index >= 0) {
                depths.merge(dimension, index + 1, Math::max);
                return true;
            }
        }
        return false;
    }

    void addAll(@Nullable LevelListContext written) {
        for (IdentifierContext name : written == null ? List.<IdentifierContext>of() : written.identifier()) {
            if (!add(Syntax.name(name))) {
                throw Syntax.error(
                        name,
                        ErrorCode.INVALID_IDENTIFIER,
                        "Cube " + cube.name() + " has no level " + Syntax.name(name));
            }
        }
    }

    Set<CubeDimension> dimensions() {
        return depths.keySet();
    }

    List<Level> levelsOf(CubeDimension dimension) {
        return dimension.levels().subList(0, depths.getOrDefault(dimension, 0));
    }

    List<String> names() {
        return levels().map(Level::name).toList();
    }

    List<String> columns() {
        return CubeText.numbered("L", names().size());
    }

    String columnOf(String levelName) {
        return "L" + names().indexOf(levelName);
    }

    /** The columns of all the levels but some. */
    List<String> columnsWithout(List<Level> omitted) {
        return levels().filter(level -> !omitted.contains(level))
                .map(level -> columnOf(level.name()))
                .toList();
    }

    /** The query of the cells: ordinary SQL over the cube's tables, which query rewrite then finds a view for. */
    String cells(List<String> aggregates) {
        List<String> keys = levels().map(Level::sql).toList();
        // Without an aggregate, a grand total would have a row for each fact.
        List<String> items = new ArrayList<>(List.of(MeasureParts.Part.ROWS.sql() + " AS N"));
        IntStream.range(0, keys.size()).forEach(i -> items.add(keys.get(i) + " AS L" + i));
        IntStream.range(0, aggregates.size()).forEach(i -> items.add(aggregates.get(i) + " AS A" + i));
        return "SELECT " + String.join(", ", items) + CubeText.from(cube, dimensions())
                + CubeText.clause("GROUP BY", keys);
    }

    private Stream<Level> levels() {
        return dimensions().stream().flatMap(dimension -> levelsOf(dimension).stream());
    }
}
