package dev.granary.bench.tpch;

import com.google.common.collect.Iterables;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchTable;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The eight tables, with types of the same range in every engine. */
public final class TpchSchema {
    private static final Map<String, String> PARTITION_KEYS = Map.of("lineitem", "l_shipdate", "orders", "o_orderdate");
    private static final LocalDate FIRST_DAY = LocalDate.of(1992, 1, 1);
    private static final LocalDate END = LocalDate.of(1999, 1, 1);

    private TpchSchema() {}

    public static List<String> tables() {
        return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
    }

    /** Granary's CREATE TABLE. The two large tables have a partition for each quarter. */
    public static String createTable(String table) {
        return createTable(table, 1);
    }

    /** The same, with each quarter divided by a hash of the order key if there is more than one subpartition. */
    public static String createTable(String table, int subpartitions) {
        String columns = columns(table, Dialect.ORACLE, (name, type) -> name + " " + type + " NOT NULL");
        String key = PARTITION_KEYS.get(table);
        String hash = subpartitions == 1
                ? ""
                : " SUBPARTITION BY HASH (%c_orderkey) SUBPARTITIONS %d".formatted(table.charAt(0), subpartitions);
        String partitioning = key == null ? "" : " PARTITION BY RANGE (%s)%s (%s)".formatted(key, hash, quarters());
        return "CREATE TABLE %s (%s)%s".formatted(table, columns, partitioning);
    }

    /** The ORDER BY that gives DuckDB's rows the order that they have in Granary's partitions, if the table has any. */
    public static String partitionOrder(String table) {
        String key = PARTITION_KEYS.get(table);
        return key == null ? "" : " ORDER BY date_trunc('quarter', %s), %c_orderkey".formatted(key, table.charAt(0));
    }

    /** Its last column, which no statistic answers a query about. */
    public static String commentOf(String table) {
        return Iterables.getLast(TpchTable.getTable(table).getColumns()).getColumnName();
    }

    /** A table's columns with commas between them, each written from its name and its type. */
    public static String columns(String table, Dialect dialect, BiFunction<String, String, String> spelling) {
        return TpchTable.getTable(table).getColumns().stream()
                .map(column -> spelling.apply(column.getColumnName(), type(column, dialect == Dialect.ORACLE)))
                .collect(Collectors.joining(", "));
    }

    private static String type(TpchColumn<?> column, boolean oracle) {
        if (column.getColumnName().endsWith("orderkey")) {
            return oracle ? "NUMBER(12)" : "BIGINT";
        }
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> oracle ? "NUMBER(9)" : "INTEGER";
            case DOUBLE -> oracle ? "NUMBER(15,2)" : "DECIMAL(15,2)";
            case DATE -> "DATE";
            case VARCHAR ->
                oracle ? "VARCHAR2(" + column.getType().getPrecision().orElseThrow() + ")" : "VARCHAR";
        };
    }

    private static String quarters() {
        return Stream.iterate(FIRST_DAY, start -> start.isBefore(END), start -> start.plusMonths(3))
                .map(start -> "PARTITION q" + (start.getMonthValue() / 3 + 1) + "_" + start.getYear()
                        + " VALUES LESS THAN (DATE '" + start.plusMonths(3) + "')")
                .collect(Collectors.joining(", "));
    }
}
