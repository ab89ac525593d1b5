package dev.granary.sql.system;

import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.schema.Attribute;
import dev.granary.model.schema.Index;
import dev.granary.sql.system.TableIndex.Piece;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The views of indexes, their columns and their partitions. */
final class IndexViews {
    private record Member(TableIndex of, int index, TableDefinition table, Index.Key key) {
        static Stream<Member> all(TableIndex row) {
            List<Attribute> joined = row.joined().attributes();
            return row.index().joined().isEmpty()
                    ? IntStream.range(0, row.index().keys().size())
                            .mapToObj(i -> new Member(
                                    row,
                                    i,
                                    row.table().definition(),
                                    row.index().keys().get(i)))
                    : IntStream.range(0, joined.size())
                            .mapToObj(i -> new Member(
                                    row,
                                    i,
                                    row.joined().tableAt(joined.get(i).path()),
                                    new Index.Key(joined.get(i).columnId(), false)));
        }
    }

    private IndexViews() {}

    static List<SystemView<?>> all() {
        return SystemViews.inThreeForms(indexes(), columns(), partitioned(), partitions(), subpartitions());
    }

    private static SystemView<TableIndex> indexes() {
        return new SystemView<>("INDEXES", TableIndex::all)
                .named("OWNER", "INDEX_NAME", TableIndex::name)
                .flag("INDEX_TYPE", row -> row.index().bitmap(), "BITMAP", "NORMAL")
                .named("TABLE_OWNER", "TABLE_NAME", TableIndex::tableName)
                .text("TABLE_TYPE", row -> "TABLE")
                .flag("UNIQUENESS", row -> row.index().unique(), "UNIQUE", "NONUNIQUE")
                .text("TABLESPACE_NAME", row -> row.index().isPartitioned() ? null : row.tablespace())
                .text(
                        "STATUS",
                        row -> row.index().isPartitioned()
                                ? "N/A"
                                : row.index().unusableParts().isEmpty() ? "VALID" : "UNUSABLE")
                .number(
                        "NUM_ROWS",
                        row -> row.facts().counted(row.table(), () -> Part.rows(row.table().segments().stream())))
                .flag("PARTITIONED", row -> row.index().isPartitioned(), "YES", "NO")
                .flag("CONSTRAINT_INDEX", row -> row.index().implicit(), "YES", "NO")
                .flag("JOIN_INDEX", row -> row.index().joined().isEmpty(), "NO", "YES");
    }

    private static SystemView<Member> columns() {
        return new SystemView<Member>(
                        "IND_COLUMNS", facts -> TableIndex.all(facts).flatMap(Member::all))
                .named("INDEX_OWNER", "INDEX_NAME", row -> row.of().name())
                .named("TABLE_OWNER", "TABLE_NAME", row -> row.table().name())
                .text(
                        "COLUMN_NAME",
                        row -> row.table().column(row.key().columnId()).name())
                .number("COLUMN_POSITION", row -> row.index() + 1)
                .flag("DESCEND", row -> row.key().descending(), "DESC", "ASC");
    }

    private static SystemView<TableIndex> partitioned() {
        return new SystemView<TableIndex>(
                        "PART_INDEXES",
                        facts -> TableIndex.all(facts).filter(row -> row.index().isPartitioned()))
                .named("OWNER", "INDEX_NAME", TableIndex::name)
                .text("TABLE_NAME", row -> row.tableName().name())
                .text(
                        "PARTITIONING_TYPE",
                        row -> row.index().global() == null
                                ? PartitionViews.method(row.table().definition().partitioning(), 0)
                                : row.index().global().hash() ? "HASH" : "RANGE")
                .text(
                        "SUBPARTITIONING_TYPE",
                        row -> row.index().local()
                                ? PartitionViews.method(row.table().definition().partitioning(), 1)
                                : "NONE")
                .number("PARTITION_COUNT", row -> row.partitions().count())
                .flag("LOCALITY", row -> row.index().local(), "LOCAL", "GLOBAL")
                .text("DEF_TABLESPACE_NAME", row -> row.statedTablespace());
    }

    private static SystemView<Piece> partitions() {
        return stored(new SystemView<Piece>(
                        "IND_PARTITIONS", facts -> TableIndex.all(facts).flatMap(TableIndex::partitions))
                .named("INDEX_OWNER", "INDEX_NAME", piece -> piece.of().name())
                .flag("COMPOSITE", Piece::isComposite, "YES", "NO")
                .text("PARTITION_NAME", Piece::name)
                .number(
                        "SUBPARTITION_COUNT",
                        piece -> piece.part() == null ? 0 : piece.part().subpartitionCount())
                .number("PARTITION_POSITION", Piece::position));
    }

    private static SystemView<Piece> subpartitions() {
        return stored(new SystemView<Piece>(
                        "IND_SUBPARTITIONS",
                        facts -> TableIndex.all(facts)
                                .flatMap(TableIndex::partitions)
                                .flatMap(Piece::subpartitions))
                .named("INDEX_OWNER", "INDEX_NAME", piece -> piece.of().name())
                .text(
                        "PARTITION_NAME",
                        piece -> piece.of()
                                .localName(Objects.requireNonNull(piece.part())
                                        .firstLeaf()
                                        .partitionName()))
                .text("SUBPARTITION_NAME", Piece::name)
                .number("SUBPARTITION_POSITION", Piece::position));
    }

    private static SystemView<Piece> stored(SystemView<Piece> view) {
        return view.longText("HIGH_VALUE", Piece::highValue)
                .number("HIGH_VALUE_LENGTH", piece -> piece.highValue().length())
                .text("STATUS", piece -> piece.isComposite() ? "N/A" : piece.usable() ? "USABLE" : "UNUSABLE")
                .text(
                        "TABLESPACE_NAME",
                        piece -> piece.part() == null || piece.of().statedTablespace() != null
                                ? piece.of().tablespace()
                                : piece.part().tablespace());
    }
}
