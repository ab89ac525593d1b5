package dev.granary.model.cube;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a cube may store, and what it does.
 *
 * @param tablespaceId null for the owner's default
 */
public record CubeStorage(
        int maxViews, boolean onCommit, @Nullable Long tablespaceId, List<View> views) {
    public static final int MAX_VIEWS = 50;
    public static final CubeStorage USUAL = new CubeStorage(8, false, null, List.of());

    /** A materialized view, and the lowest level or the keys that it has of each dimension. */
    public record View(long tableId, List<String> levels) {}

    public CubeStorage holding(List<View> newViews) {
        return new CubeStorage(maxViews, onCommit, tablespaceId, newViews);
    }

    public List<Long> tableIds() {
        return views.stream().map(View::tableId).toList();
    }
}
