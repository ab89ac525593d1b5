package dev.granary.model.transport;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Tablespace;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.schema.ConstantColumn;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Declarations;
import dev.granary.model.schema.Index;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks cargo that comes from outside for all that the catalog and the planner take for granted. */
public final class CargoRules {
    private static final int MAX_COLUMNS = 1000;
    private static final Pattern SEGMENT_ID = Pattern.compile("[0-9a-f]{32}");
    private static final Pattern CHECKSUM = Pattern.compile("crc32c:[0-9a-f]{8}");
    private static final Pattern SKETCH = Pattern.compile("[0-q]{128}");

    private CargoRules() {}

    /** Throws {@link IllegalArgumentException}, whose message says what is wrong. */
    public static void check(Cargo cargo) {
        Require.complete(cargo, "the contents");
        Require.distinct(cargo.tablespaces(), Tablespace::id, "tablespaces");
        cargo.tablespaces().forEach(CargoRules::tablespace);
        cargo.sequences().forEach(CargoRules::sequence);
        Require.distinct(cargo.tables(), item -> item.definition().id(), "tables");
        Require.distinct(cargo.segments(), Segment::id, "segments");
        KeyRing keys = Objects.requireNonNullElse(cargo.keys(), KeyRing.EMPTY);
        Require.distinct(keys.keys(), DataKey::id, "keys");
        Require.that(
                cargo.segments().stream()
                        .flatMap(segment -> Stream.ofNullable(segment.seal()))
                        .allMatch(seal -> keys.find(seal.keyId()).isPresent()),
                "the key of a segment is missing");
        for (Cargo.Item item : cargo.tables()) {
            try {
                table(item, cargo);
            } catch (IllegalArgumentException | GranaryException wrong) {
                throw new IllegalArgumentException(
                        "in table " + item.definition().name() + ", " + wrong.getMessage(), wrong);
            }
        }
    }

    private static void tablespace(Tablespace tablespace) {
        Require.name(tablespace.name().name());
        Require.that(!tablespace.files().isEmpty(), "a tablespace has no datafile");
        for (Tablespace.DataFile file : tablespace.files()) {
            Require.that(
                    !file.name().isEmpty() && file.bytes() >= 0 && file.nextBytes() >= 0 && file.maxBytes() >= 0,
                    "a datafile has no name or a negative size");
        }
    }

    private static void sequence(Sequence sequence) {
        Require.name(sequence.name().schema());
        Require.name(sequence.name().name());
        Require.that(
                sequence.increment().signum() != 0
                        && sequence.min().compareTo(sequence.max()) < 0
                        && sequence.cache() >= 0
                        && Stream.of(sequence.min(), sequence.max(), sequence.increment(), sequence.next())
                                .allMatch(number -> number.stripTrailingZeros().scale() <= 0),
                "sequence " + sequence.name() + " cannot count");
    }

    private static void table(Cargo.Item item, Cargo cargo) {
        TableDefinition table = item.definition();
        Require.name(table.name().schema());
        Require.name(table.name().name());
        Require.that(
                !table.columns().isEmpty() && table.columns().size() <= MAX_COLUMNS,
                "there are not 1 to " + MAX_COLUMNS + " columns");
        Require.distinct(table.columns(), Column::id, "columns' ids");
        Require.distinct(table.columns(), Column::name, "columns' names");
        table.columns().forEach(CargoRules::column);
        PartitioningRules.check(table);
        declarations(table, cargo);
        Require.distinct(item.leaves(), Cargo.Rows::leafId, "leaves");
        Set<Integer> leafIds = table.partitioning().partitions().stream()
                .map(Partition::leafId)
                .collect(Collectors.toSet());
        Require.that(
                item.leaves().stream().allMatch(leaf -> leafIds.contains(leaf.leafId()))
                        && (!item.whole() || item.leaves().size() == leafIds.size()),
                "the rows are not those of its partitions");
        Map<Integer, Column> columns = table.columns().stream().collect(Collectors.toMap(Column::id, column -> column));
        item.segments().forEach(segment -> segment(segment, columns));
        Cargo.Counts counts = item.counts();
        Require.that(
                counts == null || counts.distinctValues().values().stream().allMatch(count -> count >= 0),
                "a count is negative");
    }

    private static void column(Column column) {
        Require.name(column.name());
        Require.that(column.id() >= 0 && column.id() < Integer.MAX_VALUE / 2, "a column's id is out of range");
        SqlType type = column.type().requireStorable();
        int maxSize = type.isText() || type.isBinary()
                ? SqlType.MAX_TEXT_LENGTH
                : type.kind() == SqlType.Kind.TIMESTAMP ? SqlType.MAX_FRACTION_DIGITS : SqlType.MAX_PRECISION;
        Require.that(
                type.size() >= 0
                        && type.size() <= maxSize
                        && type.scale() <= SqlType.MAX_PRECISION
                        && type.scale() >= Math.min(0, type.size() - SqlType.MAX_PRECISION),
                "there is no type " + type);
    }

    private static void declarations(TableDefinition table, Cargo cargo) {
        Declarations declared = table.declarations();
        Require.that(
                declared.retiredColumnId() >= 0 && declared.retiredColumnId() < Integer.MAX_VALUE / 2,
                "a column's id is out of range");
        Require.distinct(declared.constraints(), Constraint::name, "constraints' names");
        Require.distinct(declared.indexes(), Index::name, "indexes' names");
        Require.that(
                declared.attributes()
                        .flatMap(attribute -> attribute.path().stream())
                        .allMatch(hop -> !hop.keyColumnIds().isEmpty()
                                && hop.keyColumnIds().size()
                                        == hop.fromColumnIds().size()),
                "a join to a dimension is malformed");
        for (Index index : declared.indexes()) {
            Require.name(index.name());
            index.columnIds().forEach(table::column);
            Index.Global global = index.global();
            Require.that(
                    !index.keys().isEmpty()
                            && !(index.local() && table.partitioning().levels().isEmpty())
                            && (global == null || isSound(global, index)),
                    "index " + index.name() + " is malformed");
        }
        for (Constraint constraint : declared.constraints()) {
            Require.name(constraint.name());
            constraint.columnIds().forEach(table::column);
            Constraint.Kind kind = constraint.kind();
            String indexName = constraint.indexName();
            Constraint.Reference reference = constraint.reference();
            Require.that(
                    (kind == Constraint.Kind.CHECK
                                    ? constraint.condition() != null
                                    : !constraint.columnIds().isEmpty())
                            && (kind == Constraint.Kind.FOREIGN_KEY) == (reference != null)
                            && (indexName == null || declared.index(indexName).isPresent())
                            && (reference == null || hasParentKey(table, constraint, reference, cargo)),
                    "constraint " + constraint.name() + " is malformed");
        }
    }

    private static boolean isSound(Index.Global global, Index index) {
        return global.keyColumns() >= 1
                && global.keyColumns() <= index.keys().size()
                && !global.partitionNames().isEmpty()
                && (global.hash()
                        || global.bounds().size() == global.partitionNames().size());
    }

    /** A parent that is not in the cargo is never looked for. */
    private static boolean hasParentKey(
            TableDefinition child, Constraint key, Constraint.Reference reference, Cargo cargo) {
        return cargo.tables().stream()
                .map(Cargo.Item::definition)
                .filter(parent -> parent.id() == reference.tableId())
                .allMatch(parent -> kindsOf(child, key.columnIds()).equals(kindsOf(parent, reference.columnIds()))
                        && parent.declarations().constraints().stream()
                                .anyMatch(candidate -> key.refersTo(parent.id(), candidate)));
    }

    private static List<Class<? extends Datum>> kindsOf(TableDefinition table, List<Integer> columnIds) {
        return columnIds.stream()
                .<Class<? extends Datum>>map(id ->
                        Require.kindOf(PhysicalType.narrowest(table.column(id).type())))
                .toList();
    }

    private static void segment(Segment segment, Map<Integer, Column> columns) {
        Require.that(SEGMENT_ID.matcher(segment.id()).matches(), "a segment's id is not 32 hexadecimal digits");
        String malformed = "segment " + segment.id() + " is malformed";
        Require.that(
                CHECKSUM.matcher(segment.checksum()).matches()
                        && segment.bytes() > 0
                        && segment.bytes() < 1L << 40
                        && segment.rows() <= Integer.MAX_VALUE
                        && segment.liveRows() > 0,
                malformed);
        Require.distinct(segment.columns(), StoredColumn::columnId, "columns of a segment");
        for (StoredColumn stored : segment.columns()) {
            Column column = columns.get(stored.columnId());
            if (column == null) {
                throw new IllegalArgumentException(malformed);
            }
            PhysicalType type = stored.type();
            ColumnStats stats = stored.stats();
            Require.that(
                    Require.kindOf(type) == Require.kindOf(PhysicalType.narrowest(column.type()))
                            && type.scale() >= 0
                            && type.scale() <= (type.isExactNumber() && !type.isInteger() ? type.digits() : 0)
                            && stats.nullCount() >= 0
                            && stats.nullCount() <= segment.rows()
                            && SKETCH.matcher(stats.distinct().registers()).matches()
                            && (ConstantColumn.valueIn(stored.nameInFile()).isPresent()
                                    || stored.nameInFile().matches("c[0-9]+")),
                    malformed);
            Stream.of(stats.min(), stats.max())
                    .filter(Objects::nonNull)
                    .forEach(bound -> Require.value(bound, column.type()));
        }
    }
}
