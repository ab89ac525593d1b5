package dev.granary.coordinator.mview;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.Table;
import dev.granary.model.segment.DeletionVector;
import java.util.HashMap;
import java.util.Map;
import org.pcollections.TreePVector;

/**
 * The tables as this coordinator's last refresh of each view read them. Their deletion vectors mostly spare the next refresh
 * asking the catalog, which would replay its redo. They are only a guess, to be checked against the view's build.
 */
final class LastReads {
    private static final int MAX_TABLES = 1000;

    private record Key(long viewId, long tableId) {}

    private final Cache<Key, Table> tables =
            CacheBuilder.newBuilder().maximumSize(MAX_TABLES).softValues().build();

    void remember(long viewId, Table read) {
        tables.put(new Key(viewId, read.definition().id()), read);
    }

    /** A leaf without the deletes since that refresh. It names only today's segments, since others' files may be gone. */
    Leaf undeleted(long viewId, Table now, int leafId) {
        Table read = tables.getIfPresent(new Key(viewId, now.definition().id()));
        Map<String, DeletionVector> then = new HashMap<>();
        if (read != null) {
            read.leaves()
                    .getOrDefault(leafId, Leaf.EMPTY)
                    .segments()
                    .forEach(segment -> then.put(segment.id(), segment.deleted()));
        }
        return new Leaf(
                0,
                0,
                TreePVector.from(now.leaves().getOrDefault(leafId, Leaf.EMPTY).segments().stream()
                        .map(segment -> segment.withDeleted(then.getOrDefault(segment.id(), DeletionVector.NONE)))
                        .toList()));
    }
}
