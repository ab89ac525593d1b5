package dev.granary.model.cube;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One way to divide a cube's facts.
 *
 * @param joins what leads from the facts to its levels
 * @param date for a time dimension, the expression whose periods its levels are
 * @param levels from the top of the hierarchy down
 */
public record CubeDimension(
        String name, List<Join> joins, @Nullable String date, List<Level> levels) {
    public record Join(CubeTable table, String condition) {}

    /** A member of a level is known by its own value and those of its ancestors. Only a level of time has a unit. */
    public record Level(String name, String sql, @Nullable CalendarUnit unit) {}
}
