package dev.granary.engine;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.FileColumn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Parquet file. Whether bringing like rows together pays depends on the data: it can triple the compression of
 * a fact table, or spoil the order that the rows came in. So the higher levels try it on a sample.
 */
final class ParquetWrite {
    private static final long MIN_ROWS = 4096;
    private static final long SAMPLE_ROWS = 32_768;
    private static final int MAX_SORT_COLUMNS = 8;

    /** A column is worth sorting by if its values come this often. */
    private static final int MIN_REPEATS = 8;

    /** A later arrangement is slower to write or to read, so it must be this much smaller. */
    private static final double WORTHWHILE = 0.9;

    private record Arrangement(List<String> sortColumns, boolean dictionaries) {}

    private final EngineSession session;
    private final Path file;
    private final List<FileColumn> layout;
    private final ParquetFormat format;
    private String encryption = "";

    ParquetWrite(EngineSession session, Path file, List<FileColumn> layout, ParquetFormat format) {
        this.session = session;
        this.file = file;
        this.layout = layout;
        this.format = format;
    }

    ParquetWrite under(byte @Nullable [] key) {
        encryption = key == null ? "" : ", ENCRYPTION_CONFIG " + EngineKeys.ofFile(key);
        return this;
    }

    void run(ArrowReader rows, List<Integer> keyColumnIds) {
        ExportedRows input = session.register(rows);
        long groupRows = RowGroups.rows(input.bytesPerRow(), format.rowGroupFactor());
        String source = "%s AS source(%s)%s"
                .formatted(
                        input.name(),
                        ParquetSegments.names(
                                layout.stream().map(FileColumn::columnId).toList(), ""),
                        format.allows(ParquetFormat.Effort.SORT) && !keyColumnIds.isEmpty()
                                ? " ORDER BY " + ParquetSegments.names(keyColumnIds, "source.")
                                : "");
        if (!format.allows(ParquetFormat.Effort.CLUSTER)) {
            copy(source, format.options(groupRows, true));
            return;
        }
        session.update("CREATE TEMP TABLE source AS SELECT * FROM " + source);
        Arrangement best = bestArrangement(groupRows);
        copy("source" + order(best, groupRows), format.options(groupRows, best.dictionaries()));
    }

    /** The row groups are as large as the source's, which were sized for these rows. */
    void copyPart(Path source, long from, long to) {
        long groupRows = session.list(
                        "SELECT coalesce(max(row_group_num_rows), 1) FROM parquet_metadata(" + Sql.path(source) + ")",
                        row -> row.getLong(1))
                .get(0);
        copy(
                "%s AS source WHERE file_row_number >= %s AND file_row_number < %s"
                        .formatted(ParquetSegments.readParquet(List.of(source), null), from, to),
                format.options(groupRows, true));
    }

    private Arrangement bestArrangement(long groupRows) {
        String sample = "source WHERE source.rowid < " + Math.min(SAMPLE_ROWS, groupRows);
        Arrangement best = new Arrangement(List.of(), true);
        List<String> repetitive = repetitiveColumns(sample);
        if (repetitive.isEmpty()) {
            return best;
        }
        long bestBytes = trial(sample, best, groupRows);
        for (boolean dictionaries :
                format.allows(ParquetFormat.Effort.FLATTEN) ? List.of(true, false) : List.of(true)) {
            Arrangement other = new Arrangement(repetitive, dictionaries);
            long bytes = trial(sample, other, groupRows);
            if (bytes < bestBytes * WORTHWHILE) {
                best = other;
                bestBytes = bytes;
            }
        }
        return best;
    }

    /** Those with the fewest values come first, since that gives the longest runs. */
    private List<String> repetitiveColumns(String sample) {
        List<String> columns = layout.stream()
                .map(column -> "source." + TableRead.columnName(column.columnId()))
                .toList();
        String counts =
                columns.stream().map("approx_count_distinct(%s)"::formatted).collect(Collectors.joining(", "));
        Map<String, Long> distinct = new HashMap<>();
        long rows = session.list("SELECT count(*), " + counts + " FROM " + sample, row -> {
                    for (int i = 0; i < columns.size(); i++) {
                        distinct.put(columns.get(i), row.getLong(i + 2));
                    }
                    return row.getLong(1);
                })
                .get(0);
        Function<String, Long> values = column -> distinct.getOrDefault(column, 0L);
        return columns.stream()
                .filter(column ->
                        rows >= MIN_ROWS && values.apply(column) > 1 && values.apply(column) <= rows / MIN_REPEATS)
                .sorted(Comparator.comparing(values))
                .limit(MAX_SORT_COLUMNS)
                .toList();
    }

    private long trial(String sample, Arrangement arrangement, long groupRows) {
        copy(
                sample + order(arrangement, groupRows),
                ParquetFormat.EXPORT.options(groupRows, arrangement.dictionaries()));
        try {
            long bytes = Files.size(file);
            Files.delete(file);
            return bytes;
        } catch (IOException failure) {
            throw new GranaryException(ErrorCode.STORAGE_FAILURE, "Cannot write a segment", failure);
        }
    }

    /** Rows stay in their row groups, so that scans skip as many of those as they would have. */
    private static String order(Arrangement arrangement, long groupRows) {
        return arrangement.sortColumns().isEmpty()
                ? ""
                : " ORDER BY source.rowid // %s, %s, source.rowid"
                        .formatted(groupRows, String.join(", ", arrangement.sortColumns()));
    }

    private void copy(String from, String options) {
        String columns = layout.stream()
                .map(column -> ParquetSegments.cast("source." + TableRead.columnName(column.columnId()), column.type())
                        + " AS " + Sql.identifier(column.nameInFile()))
                .collect(Collectors.joining(", "));
        session.update(
                "COPY (SELECT %s FROM %s) TO %s (%s)".formatted(columns, from, Sql.path(file), options + encryption));
    }
}
