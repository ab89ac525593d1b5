package dev.granary.operator.table.plan;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.operator.table.plan.TableState.Column;
import dev.granary.operator.table.plan.TableState.Leaf;
import dev.granary.operator.table.plan.TableState.Partition;
import dev.granary.operator.table.plan.TableState.Table;
import dev.granary.operator.table.plan.TableState.Tablespace;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a {@link TableState} from the dictionary views. */
final class Dictionary {
    private static final Pattern MOMENT = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?)");

    private static final String QUERIES = """
            SELECT table_name FROM sys.user_tables WHERE table_name IN (%1$s, %2$s);

            SELECT tablespace_name, status, COUNT(leaf) FROM sys.dba_tablespaces LEFT JOIN (
                SELECT tablespace_name leaf FROM sys.dba_tables UNION ALL
                SELECT tablespace_name FROM sys.dba_tab_partitions WHERE composite = 'NO' UNION ALL
                SELECT tablespace_name FROM sys.dba_tab_subpartitions) ON leaf = tablespace_name
            GROUP BY tablespace_name, status;

            SELECT CASE WHEN t."INTERVAL" IS NULL THEN partitioning_type ELSE 'INTERVAL' END, subpartitioning_type,
                   def_compress_for
            FROM sys.user_part_tables t WHERE table_name = %1$s;

            SELECT column_name FROM sys.user_part_key_columns WHERE name = %1$s AND object_type = 'TABLE'
            ORDER BY column_position;

            SELECT column_name FROM sys.user_subpart_key_columns WHERE name = %1$s AND object_type = 'TABLE'
            ORDER BY column_position;

            SELECT p.partition_name, p.high_value, NVL(s.subpartition_name, p.partition_name), s.high_value,
                   NVL(s.tablespace_name, p.tablespace_name),
                   CASE WHEN p.composite = 'YES' THEN s.compress_for ELSE p.compress_for END,
                   COALESCE(s.num_rows, p.num_rows, -SIGN(NVL(g.bytes, 0))), NVL(g.bytes, 0)
            FROM sys.user_tab_partitions p
            LEFT JOIN sys.user_tab_subpartitions s ON s.table_name = p.table_name AND s.partition_name = p.partition_name
            LEFT JOIN sys.user_segments g
              ON g.segment_name = p.table_name AND g.partition_name = NVL(s.subpartition_name, p.partition_name)
            WHERE p.table_name = %1$s ORDER BY p.partition_position, s.subpartition_position
            """;

    private record Row(List<@Nullable Object> values) {
        String text(int index) {
            return Objects.toString(values.get(index), "");
        }

        long number(int index) {
            return ((BigDecimal) Objects.requireNonNull(values.get(index))).longValueExact();
        }
    }

    private Dictionary() {}

    static TableState read(GranaryClient client, String table) {
        List<Result> results = client.execute(QUERIES.formatted(Sql.text(table), Sql.text(Ledger.TABLE)));
        List<String> present = rows(results.get(0)).map(row -> row.text(0)).toList();
        Map<String, Tablespace> tablespaces = rows(results.get(1))
                .map(row -> new Tablespace(row.text(0), row.text(1), row.number(2)))
                .collect(Collectors.toMap(Tablespace::name, Function.identity()));
        Map<String, String> ledger = !present.contains(Ledger.TABLE)
                ? null
                : rows(client.query(Ledger.query(table)))
                        .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1), (one, other) -> one));
        if (!present.contains(table)) {
            return new TableState(null, tablespaces, ledger);
        }
        List<Column> columns = rows(client.query("DESCRIBE " + Sql.name(table)))
                .map(row -> new Column(row.text(0), row.text(2), row.text(1).equals("NOT NULL")))
                .toList();
        Optional<Row> kind = rows(results.get(2)).findFirst();
        String method = kind.map(row -> level(row.text(0), results.get(3))
                        + (row.text(1).equals("NONE") ? "" : ", " + level(row.text(1), results.get(4))))
                .orElse("nothing");
        String compression = kind.map(row -> row.text(2)).orElse("");
        return new TableState(new Table(columns, method, compression, partitions(results.get(5))), tablespaces, ledger);
    }

    private static String level(String method, Result keys) {
        return rows(keys).map(row -> row.text(0)).collect(Collectors.joining(", ", method + " (", ")"));
    }

    private static List<Partition> partitions(Result leaves) {
        Map<String, Partition> byName = new LinkedHashMap<>();
        rows(leaves)
                .forEach(row -> byName.computeIfAbsent(
                                row.text(0), name -> new Partition(name, endOf(row.text(1)), new ArrayList<>()))
                        .leaves()
                        .add(new Leaf(
                                row.text(2), row.text(3), row.text(4), row.text(5), row.number(6), row.number(7))));
        return List.copyOf(byName.values());
    }

    /** Whatever is not a moment never passes, so no rule applies to it. */
    private static LocalDateTime endOf(String highValue) {
        Matcher moment = MOMENT.matcher(highValue);
        return moment.find() ? LocalDateTime.parse(moment.group(1) + "T" + moment.group(2)) : LocalDateTime.MAX;
    }

    private static Stream<Row> rows(Result result) {
        return result.rows().stream().map(Row::new);
    }
}
