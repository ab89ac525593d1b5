package dev.granary.sql.system;

import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.partition.PartitionSpec;
import dev.granary.model.partition.Partitioning;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The views of partitioned tables, their keys, partitions and subpartitions. */
final class PartitionViews {
    /** What Oracle gives as an interval table's number of partitions. */
    private static final int INTERVAL_PARTITION_COUNT = 1_048_575;

    private record Partitioned(Facts facts, TableDefinition table) {
        Partitioning partitioning() {
            return table.partitioning();
        }
    }

    private record KeyColumn(ObjectName owner, String type, String column, int position) {}

    private record Templated(Partitioned of, int index) {
        PartitionSpec member() {
            return of.partitioning().template().get(index);
        }
    }

    private PartitionViews() {}

    static List<SystemView<?>> all() {
        return SystemViews.inThreeForms(
                tables(),
                partitions(),
                subpartitions(),
                keys("PART_KEY_COLUMNS", 0),
                keys("SUBPART_KEY_COLUMNS", 1),
                templates());
    }

    static String method(Partitioning partitioning, int level) {
        return level < partitioning.levels().size()
                ? partitioning.levels().get(level).method().name()
                : "NONE";
    }

    private static List<Integer> keyIds(Partitioning partitioning, int level) {
        return level < partitioning.levels().size()
                ? partitioning.levels().get(level).keyColumnIds()
                : List.of();
    }

    private static Stream<Partitioned> partitioned(Facts facts) {
        return facts.tables().filter(Part::isPartitioned).map(table -> new Partitioned(facts, table.definition()));
    }

    private static SystemView<Partitioned> tables() {
        return new SystemView<>("PART_TABLES", PartitionViews::partitioned)
                .named("OWNER", "TABLE_NAME", row -> row.table().name())
                .text("PARTITIONING_TYPE", row -> method(row.partitioning(), 0))
                .text("SUBPARTITIONING_TYPE", row -> method(row.partitioning(), 1))
                .number(
                        "PARTITION_COUNT",
                        row -> row.partitioning().interval() == null
                                ? row.partitioning().division().size()
                                : INTERVAL_PARTITION_COUNT)
                .number(
                        "DEF_SUBPARTITION_COUNT",
                        row -> row.partitioning().isComposite()
                                ? Math.max(row.partitioning().template().size(), 1)
                                : 0)
                .number(
                        "PARTITIONING_KEY_COUNT",
                        row -> keyIds(row.partitioning(), 0).size())
                .number(
                        "SUBPARTITIONING_KEY_COUNT",
                        row -> keyIds(row.partitioning(), 1).size())
                .text("STATUS", row -> "VALID")
                .text(
                        "DEF_TABLESPACE_NAME",
                        row -> row.facts().tablespace(row.table().tablespaceId()))
                .flag("DEF_COMPRESSION", row -> row.table().compression() == Compression.NONE, "NONE", "ENABLED")
                .text(
                        "DEF_COMPRESS_FOR",
                        row -> Spelling.compressFor(row.table().compression()))
                .text("DEF_CELL_FLASH_CACHE", row -> row.table().flashCache().name())
                .text(
                        "INTERVAL",
                        row -> row.partitioning().interval() == null
                                ? null
                                : Spelling.interval(row.partitioning().interval()));
    }

    private static SystemView<Part> partitions() {
        return stored(new SystemView<>("TAB_PARTITIONS", Part::partitions)
                .named("TABLE_OWNER", "TABLE_NAME", Part::tableName)
                .flag("COMPOSITE", Part::isComposite, "YES", "NO")
                .text("PARTITION_NAME", Part::name)
                .number("SUBPARTITION_COUNT", Part::subpartitionCount)
                .longText("HIGH_VALUE", Part::highValue)
                .number("HIGH_VALUE_LENGTH", part -> part.highValue().length())
                .number("PARTITION_POSITION", Part::position));
    }

    private static SystemView<Part> subpartitions() {
        return stored(new SystemView<Part>(
                        "TAB_SUBPARTITIONS", facts -> Part.partitions(facts).flatMap(Part::subpartitions))
                .named("TABLE_OWNER", "TABLE_NAME", Part::tableName)
                .text("PARTITION_NAME", part -> part.firstLeaf().partitionName())
                .text("SUBPARTITION_NAME", Part::name)
                .longText("HIGH_VALUE", Part::highValue)
                .number("HIGH_VALUE_LENGTH", part -> part.highValue().length())
                .number(
                        "PARTITION_POSITION",
                        part -> part.table()
                                        .definition()
                                        .partitioning()
                                        .division()
                                        .indexOf(part.division().start(0))
                                + 1)
                .number("SUBPARTITION_POSITION", Part::position));
    }

    private static SystemView<Part> stored(SystemView<Part> view) {
        return view.text("TABLESPACE_NAME", Part::tablespace)
                .text("COMPRESSION", part -> Spelling.compression(part.compression()))
                .text("COMPRESS_FOR", part -> Spelling.compressFor(part.compression()))
                .number("NUM_ROWS", part -> part.facts().counted(part.table(), () -> Part.rows(part.segments())))
                .number("BLOCKS", Part::blocks)
                .date("LAST_ANALYZED", part -> TableViews.lastAnalyzed(part.facts(), part.table()))
                .text(
                        "CELL_FLASH_CACHE",
                        part -> part.table().definition().flashCache().name())
                .flag("INTERVAL", Part::isStep, "YES", "NO");
    }

    private static SystemView<KeyColumn> keys(String name, int level) {
        return new SystemView<KeyColumn>(
                        name, facts -> facts.tables().map(Table::definition).flatMap(table -> keyColumns(table, level)))
                .named("OWNER", "NAME", KeyColumn::owner)
                .text("OBJECT_TYPE", KeyColumn::type)
                .text("COLUMN_NAME", KeyColumn::column)
                .number("COLUMN_POSITION", KeyColumn::position);
    }

    private static Stream<KeyColumn> keyColumns(TableDefinition table, int level) {
        List<Integer> own = keyIds(table.partitioning(), level);
        Stream<KeyColumn> ofIndexes = table.declarations().indexes().stream().flatMap(index -> {
            List<Integer> global = index.global() == null || level > 0
                    ? List.of()
                    : index.columnIds().subList(0, index.global().keyColumns());
            return keyColumns(table, index.name(), "INDEX", index.local() ? own : global);
        });
        return Stream.concat(keyColumns(table, table.name().name(), "TABLE", own), ofIndexes);
    }

    private static Stream<KeyColumn> keyColumns(TableDefinition table, String name, String type, List<Integer> ids) {
        ObjectName owner = new ObjectName(table.name().schema(), name);
        return IntStream.range(0, ids.size())
                .mapToObj(
                        i -> new KeyColumn(owner, type, table.column(ids.get(i)).name(), i + 1));
    }

    private static SystemView<Templated> templates() {
        return new SystemView<Templated>(
                        "SUBPARTITION_TEMPLATES",
                        facts -> partitioned(facts)
                                .flatMap(table -> IntStream.range(
                                                0,
                                                table.partitioning().template().size())
                                        .mapToObj(i -> new Templated(table, i)))
                                .filter(row -> !row.member().name().isEmpty()))
                .named("USER_NAME", "TABLE_NAME", row -> row.of().table().name())
                .text("SUBPARTITION_NAME", row -> row.member().name())
                .number("SUBPARTITION_POSITION", row -> row.index() + 1)
                .text(
                        "TABLESPACE_NAME",
                        row -> row.member().tablespaceId() == null
                                ? null
                                : row.of().facts().tablespace(row.member().tablespaceId()))
                .longText(
                        "HIGH_BOUND",
                        row -> Spelling.highValue(
                                row.of().table(),
                                keyIds(row.of().partitioning(), 1),
                                row.member().values()));
    }
}
