package dev.granary.cell.cache;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides when tables are saved, and when restored ones have outlived their segments. The cache's lock guards it. */
final class SaveSchedule {
    /** A table that keeps changing is saved no more often, since its manifest lists every segment. */
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final CacheContents contents;
    private final Set<CachedTable> changed = new HashSet<>();
    private final Map<CachedTable, Long> savedAt = new HashMap<>();
    /** Those that no read has named, with the time that they were last taken to be read. */
    private final IdentityHashMap<SavedTables.Restored, Long> unread = new IdentityHashMap<>();

    private long checkedAt;

    SaveSchedule(CacheContents contents) {
        this.contents = contents;
    }

    void restored(SavedTables.Restored restored, long now) {
        contents.adopt(restored.table());
        unread.put(restored, restored.table().lastRead);
        checkedAt = now;
    }

    void changed(CachedTable table) {
        if (SavedTables.maySave(table)) {
            changed.add(table);
        }
    }

    /** The tables in use that a crash would lose, or take back to an earlier state. */
    List<CachedTable> unsaved() {
        return changed.stream()
                .filter(table -> table.predecessor == null && contents.tables().contains(table))
                .toList();
    }

    Optional<CachedTable> nextToSave(long now) {
        return unsaved().stream()
                .filter(table -> !table.isFilling())
                .filter(table -> !savedAt.containsKey(table) || now - savedAt.get(table) >= INTERVAL.toNanos())
                .findFirst();
    }

    void saved(CachedTable table, long now) {
        changed.remove(table);
        savedAt.put(table, now);
    }

    void dropped(CachedTable table) {
        changed.remove(table);
        savedAt.remove(table);
        unread.keySet().removeIf(restored -> restored.table() == table);
    }

    /** No read will say that a table was dropped or encrypted before the restart, so its rows go when its segments do. */
    void retireOrphans(long now) {
        if (now - checkedAt >= Duration.ofMinutes(1).toNanos()) {
            checkedAt = now;
            unread.entrySet().removeIf(entry -> entry.getKey().table().lastRead != entry.getValue());
            unread.keySet().stream()
                    .filter(restored -> !restored.manifest().hasItsSourcesIn(restored.table().store))
                    .forEach(restored -> contents.retire(restored.table()));
        }
    }
}
