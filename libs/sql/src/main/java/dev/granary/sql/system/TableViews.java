package dev.granary.sql.system;

import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableStatistics;
import dev.granary.model.catalog.View;
import dev.granary.model.schema.Comments;
import dev.granary.model.segment.Segment;
import dev.granary.sql.parse.Redaction;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views that list tables, external tables and views. */
final class TableViews {
    /** A table with rows of its own, or else an external one. */
    private record Listed(
            Facts facts, ObjectName name, @Nullable Table table) {
        Stream<Segment> segments() {
            return table == null ? Stream.empty() : table.segments().stream();
        }
    }

    private record Located(ExternalTable table, ExternalTable.Location location) {}

    private record Commented(ObjectName name, String type, Comments comments) {}

    private TableViews() {}

    static List<SystemView<?>> all() {
        return SystemViews.inThreeForms(tables(), externalTables(), externalLocations(), views(), comments());
    }

    static @Nullable Instant lastAnalyzed(Facts facts, Table table) {
        return TableStatistics.of(facts.snapshot(), table.definition().id())
                .map(statistics -> Instant.ofEpochMilli(statistics.gatheredAtMillis()))
                .orElse(null);
    }

    private static SystemView<Listed> tables() {
        return new SystemView<Listed>(
                        "TABLES",
                        facts -> Stream.concat(
                                facts.tables()
                                        .map(table -> new Listed(
                                                facts, table.definition().name(), table)),
                                facts.relations(ExternalTable.class)
                                        .map(table -> new Listed(facts, table.name(), null))))
                .named("OWNER", "TABLE_NAME", Listed::name)
                .text("TABLESPACE_NAME", whole(Part::tablespace))
                .text("STATUS", row -> "VALID")
                .number(
                        "NUM_ROWS",
                        row -> row.table() == null
                                ? null
                                : row.facts().counted(row.table(), () -> Part.rows(row.segments())))
                .number(
                        "BLOCKS",
                        row -> row.table() == null
                                ? null
                                : row.facts().sized(row.table(), () -> Spelling.blocks(Part.bytes(row.segments()))))
                .date("LAST_ANALYZED", row -> row.table() == null ? null : lastAnalyzed(row.facts(), row.table()))
                .flag("PARTITIONED", row -> row.table() != null && Part.isPartitioned(row.table()), "YES", "NO")
                .text("TEMPORARY", row -> "N")
                .text(
                        "CELL_FLASH_CACHE",
                        row -> row.table() == null
                                ? null
                                : row.table().definition().flashCache().name())
                .flag(
                        "ROW_MOVEMENT",
                        row -> row.table() != null && row.table().definition().rowMovement(),
                        "ENABLED",
                        "DISABLED")
                .text("COMPRESSION", whole(part -> Spelling.compression(part.compression())))
                .text("COMPRESS_FOR", whole(part -> Spelling.compressFor(part.compression())))
                .flag("EXTERNAL", row -> row.table() == null, "YES", "NO")
                .flag(
                        "CLUSTERING",
                        row -> row.table() != null
                                && !row.table()
                                        .definition()
                                        .declarations()
                                        .clustering()
                                        .isEmpty(),
                        "YES",
                        "NO");
    }

    /** What only an unpartitioned table has. */
    private static Function<Listed, @Nullable String> whole(Function<Part, @Nullable String> value) {
        return row -> row.table() == null || Part.isPartitioned(row.table())
                ? null
                : value.apply(
                        Part.partitionsOf(row.facts(), row.table()).findFirst().orElseThrow());
    }

    private static SystemView<ExternalTable> externalTables() {
        return new SystemView<ExternalTable>("EXTERNAL_TABLES", facts -> facts.relations(ExternalTable.class))
                .named("OWNER", "TABLE_NAME", ExternalTable::name)
                .text("TYPE_OWNER", table -> "SYS")
                .text("TYPE_NAME", table -> table.driver().name())
                .text("DEFAULT_DIRECTORY_OWNER", table -> "SYS")
                .text("DEFAULT_DIRECTORY_NAME", ExternalTable::defaultDirectory)
                .text("REJECT_LIMIT", ObjectDdl::rejectLimit)
                .text("ACCESS_TYPE", table -> "CLOB")
                .longText("ACCESS_PARAMETERS", ExternalTable::accessParameters);
    }

    private static SystemView<Located> externalLocations() {
        return new SystemView<Located>(
                        "EXTERNAL_LOCATIONS",
                        facts -> facts.relations(ExternalTable.class)
                                .flatMap(table ->
                                        table.locations().stream().map(location -> new Located(table, location))))
                .named("OWNER", "TABLE_NAME", row -> row.table().name())
                .text("LOCATION", row -> row.location().file())
                .text("DIRECTORY_OWNER", row -> "SYS")
                .text("DIRECTORY_NAME", row -> row.table().directoryOf(row.location()));
    }

    private static SystemView<View> views() {
        return new SystemView<View>("VIEWS", facts -> facts.relations(View.class))
                .named("OWNER", "VIEW_NAME", View::name)
                .number(
                        "TEXT_LENGTH",
                        view -> view.sql().codePointCount(0, view.sql().length()))
                .longText("TEXT", View::sql)
                .text("TEXT_VC", view -> Redaction.cut(view.sql(), 4000));
    }

    private static SystemView<Commented> comments() {
        return new SystemView<Commented>(
                        "TAB_COMMENTS",
                        facts -> Stream.of(
                                        facts.tables()
                                                .map(Table::definition)
                                                .map(table -> new Commented(
                                                        table.name(),
                                                        "TABLE",
                                                        table.declarations().comments())),
                                        facts.relations(ExternalTable.class)
                                                .map(table -> new Commented(table.name(), "TABLE", Comments.NONE)),
                                        facts.relations(View.class)
                                                .map(view -> new Commented(view.name(), "VIEW", view.comments())))
                                .flatMap(rows -> rows))
                .named("OWNER", "TABLE_NAME", Commented::name)
                .text("TABLE_TYPE", Commented::type)
                .text("COMMENTS", row -> row.comments().text());
    }
}
