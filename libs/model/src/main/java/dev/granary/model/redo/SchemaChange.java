package dev.granary.model.redo;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.ConstantColumn;
import dev.granary.model.schema.Declarations;
import dev.granary.model.schema.SchemaNames;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.Width;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PMap;
import org.pcollections.TreePVector;

/** Changes to columns, constraints, indexes and sequences. */
public sealed interface SchemaChange extends Change {
    /** Replaces the parts of a definition that say what a table's rows are, and leaves those that say where they lie. */
    record Redefine(long tableId, long version, ObjectName name, List<Column> columns, Declarations declarations)
            implements SchemaChange {
        public Redefine {
            columns = List.copyOf(columns);
        }

        public static Redefine as(TableDefinition table) {
            return new Redefine(table.id(), table.version(), table.name(), table.columns(), table.declarations());
        }

        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Table table = snapshot.table(tableId);
            TableDefinition old = table.definition();
            if (!name.equals(old.name()) && snapshot.isNameInUse(name)) {
                throw new GranaryException(ErrorCode.NAME_IN_USE, "The name " + name + " is already in use");
            }
            TableDefinition changed = old.redefined(version, name, columns, declarations);
            SchemaNames.requireFree(snapshot, old.declarations(), changed);
            return snapshot.withoutName(old).withTable(new Table(changed, table.leaves(), table.widths()));
        }
    }

    /** Gives every row that a table has now one value in a column, and touches no file. */
    record FillColumn(long tableId, Column column, Datum value) implements SchemaChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            Table table = snapshot.table(tableId);
            StoredColumn constant = value.equals(Datum.NULL) ? null : ConstantColumn.of(column, value);
            PMap<Integer, Leaf> leaves = table.leaves();
            PMap<Integer, Width> widths = table.widths().minus(column.id());
            for (Map.Entry<Integer, Leaf> entry : table.leaves().entrySet()) {
                Leaf leaf = entry.getValue();
                if (!leaf.segments().isEmpty()) {
                    List<Segment> filled = leaf.segments().stream()
                            .map(segment -> fill(segment, constant))
                            .toList();
                    leaves = leaves.plus(
                            entry.getKey(),
                            new Leaf(leaf.contentVersion() + 1, leaf.layoutVersion() + 1, TreePVector.from(filled)));
                    widths = constant == null ? widths : widths.plus(column.id(), constant.width());
                }
            }
            return snapshot.withData(new Table(table.definition(), leaves, widths));
        }

        private Segment fill(Segment segment, @Nullable StoredColumn constant) {
            return segment.withColumns(Stream.concat(
                            segment.columns().stream().filter(stored -> stored.columnId() != column.id()),
                            Stream.ofNullable(constant))
                    .toList());
        }
    }

    /** Is refused unless the sequence is exactly as expected, which is what keeps two coordinators' numbers apart. */
    record ReplaceSequence(Sequence expected, Sequence replacement) implements SchemaChange {
        @Override
        public Snapshot applyTo(Snapshot snapshot) {
            ObjectName name = expected.name();
            if (!snapshot.object(Namespace.RELATION, name, Sequence.class).equals(Optional.of(expected))) {
                throw new GranaryException(
                        ErrorCode.CONCURRENT_CHANGE, "Sequence " + name + " was changed by another session");
            }
            if (!replacement.name().equals(name)) {
                Snapshot both = new ObjectChange.PutObject(replacement, false).applyTo(snapshot);
                return ObjectGrants.copy(both, name, replacement.name()).withoutObject(Namespace.RELATION, name);
            }
            // Plans know a sequence only by name, so they outlast this.
            return snapshot.withState(replacement);
        }
    }
}
