package dev.granary.model.redo;

import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.Declarations;
import dev.granary.model.schema.SchemaNames;
import dev.granary.model.segment.Segment;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One step of a commit. Applying it is pure, and throws where the step is not possible. */
public sealed interface Change
        permits Change.CreateTable,
                Change.DropTable,
                Change.TruncateTable,
                Change.SetFlashCache,
                Change.PutUser,
                PartitionChange,
                TablespaceChange,
                SchemaChange,
                Change.OfLeaf,
                RecordBuild,
                ReplaceKeys,
                ReplacePipe,
                AccountChange,
                GrantChange,
                ObjectChange {
    Snapshot applyTo(Snapshot snapshot);

    /** The segments that this step takes out of the snapshot that it is applied to. */
    default List<Segment> removedFrom(Snapshot snapshot) {
        return List.of();
    }

    /** The segments that this step puts into a leaf, whatever else it does. */
    default Optional<AppendSegments> addition() {
        return Optional.empty();
    }

    /** The ids of all the leaves that this step may add, change or drop in a table; empty if that may be any. */
    default Optional<Set<Integer>> leavesTouchedIn(Table table) {
        return Optional.empty();
    }

    /** The segments that this step takes from one leaf to another, as they arrive. Their files stay. */
    default List<AppendSegments> movedIn(Snapshot snapshot) {
        return List.of();
    }

    /** A step that changes the segments of one leaf and nothing else, so that no other need be looked at. */
    sealed interface OfLeaf extends Change permits AppendSegments, ReplaceSegments, DeleteRows {
        long tableId();

        int leafId();

        @Override
        default Optional<Set<Integer>> leavesTouchedIn(Table table) {
            return Optional.of(Set.of(leafId()));
        }
    }

    record CreateTable(TableDefinition definition) implements Change {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            requireUnused(snapshot, definition.name());
            SchemaNames.requireFree(snapshot, Declarations.NONE, definition);
            return snapshot.withTable(Table.empty(definition));
        }
    }

    record DropTable(long tableId) implements Change {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            return snapshot.withoutTable(snapshot.table(tableId));
        }

        @Override
        public List<Segment> removedFrom(Snapshot snapshot) {
            return snapshot.table(tableId).segments();
        }
    }

    record TruncateTable(long tableId) implements Change {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Table emptied = snapshot.table(tableId).truncate();
            TableDefinition old = emptied.definition();
            Declarations usable = old.declarations().withIndexesUsable();
            return usable.equals(old.declarations())
                    ? snapshot.withData(emptied)
                    : snapshot.withTable(new Table(
                            old.redefined(old.version(), old.name(), old.columns(), usable),
                            emptied.leaves(),
                            emptied.widths()));
        }

        @Override
        public List<Segment> removedFrom(Snapshot snapshot) {
            return snapshot.table(tableId).segments();
        }
    }

    /** Leaves the definition's version alone: a load that is under way stays valid. */
    record SetFlashCache(long tableId, FlashCachePolicy policy) implements Change {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            return snapshot.withTable(snapshot.table(tableId).withFlashCache(policy));
        }
    }

    record AppendSegments(long tableId, int leafId, List<Segment> segments) implements OfLeaf {
        public AppendSegments {
            segments = List.copyOf(segments);
        }

        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            return snapshot.withData(snapshot.table(tableId).append(leafId, segments));
        }

        @Override
        public Optional<AppendSegments> addition() {
            return Optional.of(this);
        }
    }

    /** Puts segments in the place of others that hold the same rows. It is refused unless those are all still there. */
    record ReplaceSegments(long tableId, int leafId, List<String> replacedIds, List<Segment> segments)
            implements OfLeaf {
        public ReplaceSegments {
            replacedIds = List.copyOf(replacedIds);
            segments = List.copyOf(segments);
        }

        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            return snapshot.withData(snapshot.table(tableId).replace(leafId, Set.copyOf(replacedIds), segments));
        }

        @Override
        public List<Segment> removedFrom(Snapshot snapshot) {
            return snapshot.table(tableId).leaf(leafId).segments(Set.copyOf(replacedIds));
        }

        @Override
        public Optional<AppendSegments> addition() {
            return Optional.of(new AppendSegments(tableId, leafId, segments));
        }
    }

    /** Creates a user or replaces the password. */
    record PutUser(User user) implements Change {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            return snapshot.withUsers(snapshot.users().plus(user.name(), user));
        }
    }

    private static void requireUnused(Snapshot snapshot, ObjectName name) {
        if (snapshot.isNameInUse(name)) {
            throw new GranaryException(ErrorCode.NAME_IN_USE, "The name " + name + " is already in use");
        }
    }
}
