package dev.granary.model.segment;

import dev.granary.model.catalog.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns of a segment that hold geometries, and so get a {@link Box}. */
public record BoxedColumns(List<Integer> ids) {
    /** Null if there are none. */
    public static @Nullable BoxedColumns of(List<Column> columns) {
        List<Integer> ids = columns.stream()
                .filter(column -> column.type().isGeometry())
                .map(Column::id)
                .toList();
        return ids.isEmpty() ? null : new BoxedColumns(ids);
    }
}
