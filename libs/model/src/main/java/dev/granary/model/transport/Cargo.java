package dev.granary.model.transport;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.StagedFile;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TableStatistics;
import dev.granary.model.catalog.Tablespace;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.partition.PartitionName;
import dev.granary.model.segment.Segment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tables or partitions, taken out of a catalog so that another can take them in. Every id is the source's.
 *
 * @param tablespaces those that travel
 * @param otherTablespaces by id, the names of the others that the definitions mention
 * @param sequences those that the columns' defaults name
 * @param keys those of its encrypted segments; null if there are none
 */
public record Cargo(
        List<Tablespace> tablespaces,
        Map<Long, String> otherTablespaces,
        List<Item> tables,
        List<Sequence> sequences,
        @Nullable KeyRing keys) {
    /**
     * A table's whole definition, and the rows of some of its leaves.
     *
     * @param whole whether the table itself travels, rather than some of its partitions
     */
    public record Item(
            TableDefinition definition,
            boolean whole,
            List<Rows> leaves,
            @Nullable Counts counts) {
        static Item of(Snapshot snapshot, Table table, List<Partition> leaves, boolean whole) {
            TableDefinition definition = table.definition();
            Set<Integer> columnIds =
                    definition.columns().stream().map(Column::id).collect(Collectors.toSet());
            List<Rows> rows = new ArrayList<>();
            for (Partition leaf : leaves) {
                // A segment still lists the columns that have been dropped.
                rows.add(new Rows(
                        leaf.leafId(),
                        table.leaf(leaf.leafId()).segments().stream()
                                .map(segment -> segment.withColumns(segment.columns().stream()
                                        .filter(column -> columnIds.contains(column.columnId()))
                                        .toList()))
                                .toList()));
            }
            Optional<Counts> counts = TableStatistics.of(snapshot, definition.id())
                    .map(gathered -> new Counts(
                            gathered.gatheredAtMillis(),
                            new TreeMap<>(gathered.distinctValues()),
                            gathered.contentStamp() == TableStatistics.stampOf(table)));
            return new Item(definition, whole, rows, whole ? counts.orElse(null) : null);
        }

        public Stream<Segment> segments() {
            return leaves.stream().flatMap(leaf -> leaf.segments().stream());
        }
    }

    /** What one leaf holds. */
    public record Rows(int leafId, List<Segment> segments) {}

    /**
     * What DBMS_STATS counted.
     *
     * @param current whether no row has changed since
     */
    public record Counts(long gatheredAtMillis, Map<Integer, Long> distinctValues, boolean current) {}

    public static Cargo ofTable(Snapshot snapshot, ObjectName name) {
        Table table = named(snapshot, name);
        List<Partition> leaves = table.definition().partitioning().partitions();
        return of(snapshot, tablespacesOf(leaves), List.of(Item.of(snapshot, table, leaves, true)));
    }

    /** A partition or a subpartition; no two in a table share a name. */
    public static Cargo ofPartition(Snapshot snapshot, ObjectName tableName, String partition) {
        Table table = named(snapshot, tableName);
        List<Partition> leaves =
                nameIn(table.definition(), partition).in(table.definition()).leaves();
        return of(snapshot, tablespacesOf(leaves), List.of(Item.of(snapshot, table, leaves, false)));
    }

    static Cargo of(Snapshot snapshot, Collection<Long> travelling, List<Item> items) {
        Map<Long, String> others = new TreeMap<>();
        for (Item item : items) {
            Relocation.of(item.definition(), id -> {
                if (!travelling.contains(id)) {
                    Tablespaces.find(snapshot, id)
                            .ifPresent(other -> others.put(id, other.name().name()));
                }
                return id;
            });
        }
        KeyRing keys = KeyRing.of(snapshot).neededBy(items.stream().flatMap(Item::segments));
        return new Cargo(
                travelling.stream().map(id -> Tablespaces.withId(snapshot, id)).toList(),
                others,
                items,
                items.stream()
                        .flatMap(item -> sequencesOf(item.definition()))
                        .distinct()
                        .flatMap(name ->
                                snapshot.object(CatalogObject.Namespace.RELATION, name, Sequence.class).stream())
                        .toList(),
                keys.keys().isEmpty() ? null : keys);
    }

    public List<Segment> segments() {
        return tables.stream().flatMap(Item::segments).toList();
    }

    /** The same, with each segment replaced. */
    public Cargo withSegments(UnaryOperator<Segment> change) {
        List<Item> changed = new ArrayList<>();
        for (Item item : tables) {
            List<Rows> leaves = item.leaves().stream()
                    .map(leaf -> new Rows(
                            leaf.leafId(), leaf.segments().stream().map(change).toList()))
                    .toList();
            changed.add(new Item(item.definition(), item.whole(), leaves, item.counts()));
        }
        return new Cargo(tablespaces, otherTablespaces, changed, sequences, keys);
    }

    static Stream<ObjectName> sequencesOf(TableDefinition table) {
        return table.columns().stream()
                .flatMap(column -> Stream.ofNullable(column.defaultSql()))
                .flatMap(sql -> WrittenNames.sequencesIn(sql, table.name().schema()));
    }

    static PartitionName nameIn(TableDefinition table, String partition) {
        boolean below =
                table.partitioning().partitions().stream().anyMatch(leaf -> partition.equals(leaf.subpartitionName()));
        return new PartitionName(below ? 1 : 0, partition);
    }

    private static Table named(Snapshot snapshot, ObjectName name) {
        return snapshot.table(name)
                .filter(table -> !name.schema().equals(StagedFile.SCHEMA))
                .orElseThrow(
                        () -> new GranaryException(ErrorCode.TABLE_NOT_FOUND, "Table " + name + " does not exist"));
    }

    private static Set<Long> tablespacesOf(List<Partition> leaves) {
        return leaves.stream()
                .map(leaf -> Tablespaces.idOf(leaf.tablespaceId()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
