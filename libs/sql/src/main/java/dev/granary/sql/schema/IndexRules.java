package dev.granary.sql.schema;

import dev.granary.model.catalog.Column;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Index;
import dev.granary.model.schema.SchemaNames;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Oracle's rules for making, changing and dropping one table's indexes. */
public final class IndexRules {
    private static final int MAX_COLUMNS = 32;

    private final SchemaDraft schema;
    private final TableDraft table;
    private final Partitioning partitioning;

    public IndexRules(SchemaDraft schema, TableDraft table) {
        this.schema = schema;
        this.table = table;
        this.partitioning = table.original.partitioning();
    }

    public void add(Index index, boolean usable) {
        requireUnused(index.name());
        requireIndexable(table, index.columnIds(), ErrorCode.INDEX_ON_LOB);
        for (Index other : table.indexes) {
            if (other.keys().equals(index.keys())
                    && other.bitmap() == index.bitmap()
                    && other.joined().equals(index.joined())) {
                throw new GranaryException(ErrorCode.ALREADY_INDEXED, "Index " + other.name() + " has these columns");
            }
        }
        if (index.local() && partitioning.method() == Partitioning.Method.NONE) {
            throw new GranaryException(
                    ErrorCode.LOCAL_INDEX_NEEDS_PARTITIONS, "A LOCAL index needs a partitioned table");
        } else if (index.local() && index.unique() && !index.columnIds().containsAll(partitioning.keyColumnIds())) {
            throw new GranaryException(
                    ErrorCode.UNIQUE_INDEX_LACKS_PARTITION_KEY,
                    "A unique LOCAL index must have every column of the table's partition key");
        }
        Index unbuilt = index.withUnusable(partsOf(index));
        table.indexes.add(unbuilt);
        if (usable) {
            rebuild(unbuilt, unbuilt.unusableParts());
        }
    }

    /** The name of the index that serves a key: the one that was asked for, any that can, or else a new one. */
    String indexFor(Constraint key, @Nullable String wanted) {
        int width = key.columnIds().size();
        for (Index index : table.indexes) {
            List<Integer> columnIds = index.columnIds();
            boolean serves = !index.bitmap()
                    && (index.unique() ? columnIds.size() == width : columnIds.size() >= width)
                    && columnIds.subList(0, width).containsAll(key.columnIds());
            if (serves && (wanted == null || wanted.equals(index.name()))) {
                if (!index.unusableParts().isEmpty() && !index.local()) {
                    throw new GranaryException(
                            ErrorCode.INDEX_UNUSABLE, "Index " + index.name() + " is unusable; rebuild it first");
                }
                return index.name();
            }
        }
        if (wanted != null) {
            throw new GranaryException(
                    ErrorCode.INDEX_NOT_FOUND,
                    "Table %s has no index %s that starts with the key's columns".formatted(table.name, wanted));
        }
        add(implicitFor(key), true);
        return key.name();
    }

    /** The index that a key gets. Under NOVALIDATE old rows may share a key, so the index is then not unique. */
    public static Index implicitFor(Constraint key) {
        List<Index.Key> keys =
                key.columnIds().stream().map(id -> new Index.Key(id, false)).toList();
        return Index.plain(key.name(), keys, key.state().validated(), true);
    }

    public void drop(Index index) {
        table.findConstraint(key -> index.name().equals(key.indexName())).ifPresent(key -> {
            throw new GranaryException(
                    ErrorCode.INDEX_ENFORCES_KEY,
                    "Index %s serves constraint %s; drop or disable that".formatted(index.name(), key.name()));
        });
        remove(index);
    }

    void remove(Index index) {
        table.indexes.removeIf(other -> other.name().equals(index.name()));
        schema.discards.add(new AlterSchema.Filters(table.id(), index, leaf -> true));
    }

    public void rename(Index index, String name) {
        requireUnused(name);
        table.replace(index, index.named(name));
        table.constraints.replaceAll(key -> index.name().equals(key.indexName()) ? key.withIndex(name) : key);
    }

    public Index move(Index index, @Nullable Long tablespaceId) {
        Index moved = tablespaceId == null ? index : index.in(tablespaceId);
        table.replace(index, moved);
        return moved;
    }

    public void makeUnusable(Index index, List<Integer> parts) {
        Index changed = index.withUnusable(
                Stream.concat(index.unusableParts().stream(), parts.stream()).toList());
        table.replace(index, changed);
        schema.discards.add(new AlterSchema.Filters(table.id(), index, leaf -> !changed.isUsableFor(leaf)));
    }

    public void rebuild(Index index, List<Integer> parts) {
        Set<Integer> rebuilt = Set.copyOf(parts);
        Index changed = index.withUnusable(index.unusableParts().stream()
                .filter(part -> !rebuilt.contains(part))
                .toList());
        table.replace(index, changed);
        schema.builds.add(new AlterSchema.Filters(
                table.id(), index, leaf -> index.local() ? rebuilt.contains(leaf) : changed.isUsableFor(leaf)));
        // An implicit index is as unique as its key, which is validated in its own name.
        if (index.unique() && !index.implicit() && !changed.equals(index)) {
            table.voidCheckedRows();
            // A local one has the partition key, so equal keys lie in one leaf.
            schema.validations.add(
                    new AlterSchema.Validation(table.id(), keyOf(index), true, index.local() ? rebuilt : null));
        }
    }

    /** The constraint that a unique index amounts to. */
    public static Constraint keyOf(Index index) {
        return new Constraint(
                index.name(),
                false,
                Constraint.Kind.UNIQUE,
                index.columnIds(),
                null,
                null,
                index.name(),
                Constraint.State.ENFORCED);
    }

    public List<Integer> partsOf(Index index) {
        if (index.local()) {
            return partitioning.partitions().stream().map(Partition::leafId).toList();
        }
        Index.Global global = index.global();
        return global == null
                ? List.of(Index.WHOLE)
                : IntStream.range(0, global.partitionNames().size()).boxed().toList();
    }

    /** The parts that make up one of an index's partitions or subpartitions. */
    public List<Integer> partsOf(Index index, String name, boolean subpartition) {
        if (!index.isPartitioned()) {
            throw new GranaryException(
                    ErrorCode.INDEX_NOT_PARTITIONED, "Index " + index.name() + " is not partitioned");
        }
        Index.Global global = index.global();
        List<Integer> parts = global == null
                ? leavesCalled(name, subpartition, own -> index.localNames().getOrDefault(own, own))
                : partsOf(index).stream()
                        .filter(part -> !subpartition
                                && global.partitionNames().get(part).equals(name))
                        .toList();
        return requireFound(parts, "Index " + index.name(), name, subpartition);
    }

    /** MODIFY PARTITION's [REBUILD] UNUSABLE LOCAL INDEXES. */
    public void alterLocalIndexes(String name, boolean subpartition, boolean rebuild) {
        List<Integer> leaves =
                requireFound(leavesCalled(name, subpartition, own -> own), "Table " + table.name, name, subpartition);
        for (Index index : List.copyOf(table.indexes)) {
            if (index.local() && rebuild) {
                rebuild(index, leaves);
            } else if (index.local()) {
                makeUnusable(index, leaves);
            }
        }
    }

    static void requireIndexable(TableDraft table, List<Integer> columnIds, ErrorCode onLob) {
        if (columnIds.size() > MAX_COLUMNS) {
            throw new GranaryException(ErrorCode.LIMIT_EXCEEDED, "A key may have at most " + MAX_COLUMNS + " columns");
        }
        for (int id : columnIds) {
            Column column = table.column(id);
            if (column.type().isLob()) {
                throw new GranaryException(
                        onLob,
                        "Column " + column.name() + " is a " + column.type() + ", which cannot be part of a key");
            }
        }
    }

    private List<Integer> leavesCalled(String name, boolean subpartition, UnaryOperator<String> alias) {
        return partitioning.partitions().stream()
                .filter(leaf -> !subpartition || partitioning.isComposite())
                .filter(leaf -> alias.apply(subpartition ? leaf.name() : leaf.partitionName())
                        .equals(name))
                .map(Partition::leafId)
                .toList();
    }

    private static List<Integer> requireFound(List<Integer> parts, String owner, String name, boolean subpartition) {
        if (parts.isEmpty()) {
            throw new GranaryException(
                    ErrorCode.PARTITION_NOT_FOUND,
                    owner + " has no " + (subpartition ? "sub" : "") + "partition " + name);
        }
        return parts;
    }

    private void requireUnused(String name) {
        if (table.indexes.stream().anyMatch(other -> other.name().equals(name))) {
            throw SchemaNames.indexInUse(name);
        }
    }
}
