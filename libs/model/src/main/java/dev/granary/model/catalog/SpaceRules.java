package dev.granary.model.catalog;

import dev.granary.model.catalog.LeafChange.Side;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.TablespaceChange;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Refuses changes that a tablespace's state, size or encryption forbids. It judges their net effect, so a table may be dropped from
 * a read-only tablespace, moved out of it, or exchanged within it.
 */
public final class SpaceRules {
    /** A segment's rows, which EXCHANGE leaves alone and DELETE does not. */
    private record Content(long tablespaceId, String segmentId, long liveRows) {}

    private final Snapshot start;
    private final Map<Long, Side> written = new HashMap<>();
    private final Map<LeafId, Side> filled = new HashMap<>();
    private final Set<Long> tablesWithRows = new HashSet<>();
    private final Map<Content, Side> gained = new HashMap<>();
    private final Map<Content, Side> lost = new HashMap<>();
    private final Set<Content> lostInPlace = new HashSet<>();

    private SpaceRules(Snapshot start) {
        this.start = start;
    }

    public static void check(Snapshot snapshot, List<Change> changes) {
        // An import begins by making or opening the tablespaces that it fills.
        List<Change> opening =
                changes.stream().takeWhile(TablespaceChange.class::isInstance).toList();
        Snapshot next = snapshot.with(opening);
        SpaceRules rules = new SpaceRules(next);
        for (Change change : changes.subList(opening.size(), changes.size())) {
            Snapshot changed = change.applyTo(next);
            List<LeafChange> leaves = LeafChange.between(next, change, changed);
            leaves.forEach(rules::note);
            next = changed.withSpace(changed.space().settled(leaves));
        }
        rules.judge(next);
    }

    /** Fails a write before it starts, if no leaf of the table could take a row. */
    public static void requireSomeWritable(Snapshot snapshot, TableDefinition table) {
        List<Partition> leaves = table.partitioning().partitions();
        if (table.partitioning().interval() == null && leaves.stream().noneMatch(leaf -> isWritable(snapshot, leaf))) {
            throw refusal(snapshot, table, leaves.get(0), "changed");
        }
    }

    public static boolean isWritable(Snapshot snapshot, Partition leaf) {
        return Tablespaces.find(snapshot, leaf.tablespaceId())
                .map(tablespace -> !tablespace.readOnly() && !tablespace.offline())
                .orElse(true);
    }

    /** Fails if the leaf at any of these positions is offline. */
    public static void requireReadable(Snapshot snapshot, TableDefinition table, List<Integer> positions) {
        Set<Long> online = new HashSet<>();
        for (int position : positions) {
            Partition leaf = table.partitioning().partitions().get(position);
            if (online.add(Tablespaces.idOf(leaf.tablespaceId())) && isOffline(snapshot, leaf)) {
                throw refusal(snapshot, table, leaf, "read");
            }
        }
    }

    private static boolean isOffline(Snapshot snapshot, Partition leaf) {
        return Tablespaces.find(snapshot, leaf.tablespaceId())
                .map(Tablespace::offline)
                .orElse(false);
    }

    private void note(LeafChange change) {
        Side before = change.before();
        Side after = change.after();
        if (after != null) {
            filled.put(after.leafId(), after);
        } else if (before != null) {
            filled.remove(before.leafId());
        }
        if (before != null && !isWritable(start, before.partition())) {
            boolean stays = after != null && after.tablespaceId() == before.tablespaceId();
            for (Content content : contents(before)) {
                lost.put(content, before);
                if (stays) {
                    lostInPlace.add(content);
                }
            }
        }
        if (after != null) {
            written.putIfAbsent(after.tablespaceId(), after);
            if (!after.segments().isEmpty()) {
                tablesWithRows.add(after.table().id());
            }
            if (!isWritable(start, after.partition())) {
                contents(after).forEach(content -> gained.put(content, after));
            }
        }
    }

    private void judge(Snapshot end) {
        filled.values().forEach(leaf -> requireEncrypted(end, leaf));
        gained.forEach((content, leaf) -> {
            if (!lost.containsKey(content)) {
                throw refusal(start, leaf.table(), leaf.partition(), "changed");
            }
        });
        lost.forEach((content, leaf) -> {
            // Rows that leave an offline tablespace for another were read from it.
            boolean moved = isOffline(start, leaf.partition())
                    && tablesWithRows.contains(leaf.table().id());
            if (!gained.containsKey(content) && (moved || lostInPlace.contains(content))) {
                throw refusal(start, leaf.table(), leaf.partition(), "changed");
            }
        });
        written.forEach((id, leaf) -> {
            Space.Usage before = start.space().of(id);
            Space.Usage after = end.space().of(id);
            if (after.leaves() > before.leaves() && !isWritable(start, leaf.partition())) {
                throw refusal(start, leaf.table(), leaf.partition(), "created");
            }
            long limit = Tablespaces.withId(end, id).limit();
            if (after.bytes() > before.bytes() && after.bytes() > limit) {
                throw new GranaryException(
                        ErrorCode.TABLESPACE_FULL,
                        "Unable to extend table %s in tablespace %s, which would hold %d bytes but has room for %d; add a datafile, resize one or raise its MAXSIZE"
                                .formatted(leaf.table().name(), after.name(), after.bytes(), limit));
            }
        });
    }

    private static void requireEncrypted(Snapshot end, Side leaf) {
        if (Encryption.covers(end, leaf.table(), leaf.partition())
                && leaf.segments().stream().anyMatch(segment -> segment.seal() == null)) {
            throw new GranaryException(
                    ErrorCode.CONCURRENT_CHANGE,
                    "Table %s is encrypted, but these rows were written without encryption; write them again"
                            .formatted(leaf.table().name()));
        }
    }

    private static List<Content> contents(Side leaf) {
        return leaf.segments().stream()
                .map(segment -> new Content(leaf.tablespaceId(), segment.id(), segment.liveRows()))
                .toList();
    }

    private static GranaryException refusal(Snapshot snapshot, TableDefinition table, Partition leaf, String verb) {
        Tablespace tablespace = Tablespaces.withId(snapshot, leaf.tablespaceId());
        String what = leaf.name().isEmpty()
                ? "Table"
                : (leaf.parent() == null ? "Partition " : "Subpartition ") + leaf.name() + " of table";
        return new GranaryException(
                tablespace.offline() ? ErrorCode.TABLESPACE_OFFLINE : ErrorCode.TABLESPACE_READ_ONLY,
                "%s %s cannot be %s at this time, because tablespace %s is %s"
                        .formatted(
                                what,
                                table.name(),
                                verb,
                                tablespace.name().name(),
                                tablespace.offline() ? "offline" : "read only"));
    }
}
