package dev.granary.sql.system;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TableStatistics;
import dev.granary.model.catalog.View;
import dev.granary.model.schema.Comments;
import dev.granary.model.type.SqlType;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views that list the columns of tables and views. */
final class ColumnViews {
    private static final int MAX_CHARACTER_BYTES = 4;

    /**
     * @param type found only when asked for, since a view must be bound for it; null in a view that is no longer valid
     * @param column null in a view
     * @param table null where the rows are not stored
     */
    private record Listed(
            Facts facts,
            ObjectName owner,
            int index,
            String name,
            Supplier<@Nullable SqlType> type,
            @Nullable Column column,
            @Nullable Table table,
            Comments comments) {}

    private ColumnViews() {}

    static List<SystemView<?>> all() {
        SystemView<Listed> columns = named("TAB_COLUMNS")
                .text(
                        "DATA_TYPE",
                        row -> row.type().get() == null
                                ? "UNDEFINED"
                                : typeName(row.type().get()))
                .number("DATA_LENGTH", ofType(ColumnViews::length))
                .number(
                        "DATA_PRECISION",
                        ofType(type -> type.kind() == SqlType.Kind.NUMBER && !type.isBareNumber() ? type.size() : null))
                .number("DATA_SCALE", ofType(ColumnViews::scale))
                .flag("NULLABLE", row -> row.column() != null && row.column().notNull(), "N", "Y")
                .number("COLUMN_ID", row -> row.index() + 1)
                .longText(
                        "DATA_DEFAULT",
                        row -> row.column() == null ? null : row.column().defaultSql())
                .number("NUM_DISTINCT", ColumnViews::distinctValues)
                .date(
                        "LAST_ANALYZED",
                        row -> row.table() == null ? null : TableViews.lastAnalyzed(row.facts(), row.table()))
                .number("CHAR_LENGTH", ofType(type -> type.isText() ? type.size() : 0))
                .text(
                        "CHAR_USED",
                        ofType(type ->
                                !type.isText() || type.size() == 0 ? null : type.countsCharacters() ? "C" : "B"));
        return SystemViews.inThreeForms(
                columns,
                columns.as("TAB_COLS"),
                named("COL_COMMENTS")
                        .text("COMMENTS", row -> row.comments().columns().get(row.name())));
    }

    private static @Nullable Long distinctValues(Listed row) {
        Table table = row.table();
        Column column = row.column();
        return table == null || column == null
                ? null
                : row.facts()
                        .counted(
                                table,
                                () -> TableStatistics.distinctValues(row.facts().snapshot(), table, column.id()));
    }

    private static SystemView<Listed> named(String view) {
        return new SystemView<>(view, ColumnViews::columns)
                .named("OWNER", "TABLE_NAME", Listed::owner)
                .text("COLUMN_NAME", Listed::name);
    }

    private static Stream<Listed> columns(Facts facts) {
        return Stream.of(
                        facts.tables().flatMap(table -> {
                            TableDefinition definition = table.definition();
                            return declared(
                                    facts,
                                    definition.name(),
                                    definition.columns(),
                                    table,
                                    definition.declarations().comments());
                        }),
                        facts.relations(ExternalTable.class)
                                .flatMap(table -> declared(facts, table.name(), table.columns(), null, Comments.NONE)),
                        facts.relations(View.class).flatMap(view -> derived(facts, view)))
                .flatMap(rows -> rows);
    }

    private static Stream<Listed> declared(
            Facts facts, ObjectName owner, List<Column> columns, @Nullable Table table, Comments comments) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Listed(
                        facts, owner, i, columns.get(i).name(), columns.get(i)::type, columns.get(i), table, comments));
    }

    private static Stream<Listed> derived(Facts facts, View view) {
        return IntStream.range(0, view.columnNames().size())
                .mapToObj(i -> new Listed(
                        facts,
                        view.name(),
                        i,
                        view.columnNames().get(i),
                        () -> facts.viewTypes().apply(view).stream()
                                .skip(i)
                                .findFirst()
                                .orElse(null),
                        null,
                        null,
                        view.comments()));
    }

    private static <V> Function<Listed, @Nullable V> ofType(Function<SqlType, @Nullable V> value) {
        return row -> {
            SqlType type = row.type().get();
            return type == null ? null : value.apply(type);
        };
    }

    private static String typeName(SqlType type) {
        return type.kind() == SqlType.Kind.TIMESTAMP || type.isInterval() || type.isZoned()
                ? type.toString()
                : type.kind().name();
    }

    private static @Nullable Integer scale(SqlType type) {
        if (type.kind() == SqlType.Kind.TIMESTAMP) {
            return type.size();
        }
        return type.kind() == SqlType.Kind.NUMBER && !type.isBareNumber() ? type.scale() : null;
    }

    /** In bytes, as Oracle stores the type. */
    private static int length(SqlType type) {
        return switch (type.kind()) {
            case NUMBER -> 22;
            case BINARY_FLOAT -> Float.BYTES;
            case BINARY_DOUBLE -> Double.BYTES;
            case CHAR, VARCHAR2, RAW ->
                Math.min(type.size() * (type.countsCharacters() ? MAX_CHARACTER_BYTES : 1), SqlType.MAX_TEXT_LENGTH);
            case CLOB, BLOB, SDO_GEOMETRY -> 4000;
            case DATE -> 7;
            case TIMESTAMP -> type.size() == 0 ? 7 : 11;
            case BOOLEAN -> 1;
            case INTERVAL_YEAR_TO_MONTH -> 5;
            case INTERVAL_DAY_TO_SECOND -> 11;
            case TIMESTAMP_WITH_TIME_ZONE -> 13;
        };
    }
}
