package dev.granary.backup.transport;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.schema.ConstantColumn;
import dev.granary.model.transport.Cargo;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.Width;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the script with which plain DuckDB sees a bundle's tables as views. Granary never runs it. */
final class ReadScript {
    static final String FILE = "read.sql";

    private record Layout(List<TableRead.FileColumn> columns, String filter) {}

    private ReadScript() {}

    static String of(Cargo cargo) {
        StringBuilder script = new StringBuilder("-- In this folder, run: duckdb -init " + FILE + "\n");
        for (Cargo.Item item : cargo.tables()) {
            ObjectName name = item.definition().name();
            if (item.segments().anyMatch(segment -> segment.seal() != null)) {
                script.append("-- A table is left out, because it is encrypted.\n");
                continue;
            }
            script.append("CREATE SCHEMA IF NOT EXISTS " + quoted(name.schema()) + ";\n")
                    .append("CREATE VIEW " + quoted(name.schema()) + "." + quoted(name.name()) + " AS\n")
                    .append(rowsOf(item))
                    .append(";\n");
        }
        return script.toString();
    }

    /** Files share a scan if they have the same columns and no deleted rows. */
    private static String rowsOf(Cargo.Item item) {
        Map<Layout, List<String>> files = new LinkedHashMap<>();
        Map<Integer, Width> widths = new HashMap<>();
        item.segments().forEach(segment -> {
            String filter = segment.deleted().isEmpty()
                    ? ""
                    : "\n    WHERE file_row_number NOT IN (FROM read_csv('" + Bundle.deletedFile(segment)
                            + "', header = true))";
            files.computeIfAbsent(
                            new Layout(TableRead.SegmentFile.of(segment).layout(), filter), unused -> new ArrayList<>())
                    .add("'" + Bundle.dataFile(segment) + "'");
            segment.columns().forEach(column -> widths.merge(column.columnId(), column.width(), Width::union));
        });
        List<Column> columns = item.definition().columns();
        if (files.isEmpty()) {
            return select(columns, widths, List.of()) + " WHERE false";
        }
        return files.entrySet().stream()
                .map(scan -> select(columns, widths, scan.getKey().columns())
                        + "\n    FROM read_parquet([" + String.join(", ", scan.getValue()) + "])"
                        + scan.getKey().filter())
                .collect(Collectors.joining("\n  UNION ALL\n"));
    }

    private static String select(List<Column> columns, Map<Integer, Width> widths, List<TableRead.FileColumn> stored) {
        return columns.stream()
                .map(column -> {
                    PhysicalType type = widths.getOrDefault(column.id(), Width.empty(column.type()))
                            .type();
                    String value = stored.stream()
                            .filter(candidate -> candidate.columnId() == column.id())
                            .findFirst()
                            .map(ReadScript::valueOf)
                            .orElse("NULL");
                    return "CAST(" + value + " AS " + type.engineName() + ") AS " + quoted(column.name());
                })
                .collect(Collectors.joining(", ", "  SELECT ", ""));
    }

    private static String valueOf(TableRead.FileColumn column) {
        return ConstantColumn.valueIn(column.nameInFile())
                .map(constant -> "from_hex('" + HexFormat.of().formatHex(constant) + "')")
                .map(bytes -> column.type().equals(PhysicalType.BYTES) ? bytes : "decode(" + bytes + ")")
                .orElse(quoted(column.nameInFile()));
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
