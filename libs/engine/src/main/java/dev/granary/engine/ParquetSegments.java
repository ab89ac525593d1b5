package dev.granary.engine;

import dev.granary.model.catalog.Compression;
import dev.granary.model.encryption.Seal;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.schema.ConstantColumn;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.RowAddress;
import dev.granary.model.type.PhysicalType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Writes and scans segments' Parquet files. */
public final class ParquetSegments {
    private final Engine engine;
    private final Function<String, Path> fileOfSegment;
    private final Function<Seal, byte[]> keys;

    /**
     * Works on the files of one cell.
     *
     * @param fileOfSegment where the segment with an id is
     */
    public ParquetSegments(Engine engine, Function<String, Path> fileOfSegment, Function<Seal, byte[]> keys) {
        this.keys = keys;
        this.engine = engine;
        this.fileOfSegment = fileOfSegment;
    }

    /**
     * Writes a file, and does not sync it.
     *
     * @param rows one vector for each column of the layout; read to the end, but not closed
     * @param keyColumnIds the columns to order rows by, at the levels that sort
     * @param clustered whether every level sorts
     * @param seal null for a file in the clear
     */
    public void write(
            Path file,
            ArrowReader rows,
            long expectedRows,
            List<FileColumn> layout,
            Compression level,
            List<Integer> keyColumnIds,
            boolean clustered,
            @Nullable Seal seal,
            Cancellation cancellation) {
        ParquetFormat format = clustered ? ParquetFormat.of(level).onlySorting() : ParquetFormat.of(level);
        byte[] key = seal == null ? null : keys.apply(seal);
        Consumer<EngineSession> write = session ->
                new ParquetWrite(session, file, layout, format).under(key).run(rows, keyColumnIds);
        if (!format.allows(ParquetFormat.Effort.SORT)) {
            engine.streamingWrite(expectedRows, cancellation, write);
            return;
        }
        try (EngineSession session = engine.session(cancellation)) {
            write.accept(session);
        }
    }

    /** Writes a file for a user, with the rows in the order that they come. */
    public static void export(
            Engine engine, Path file, ArrowReader rows, List<FileColumn> layout, Cancellation cancellation) {
        try (EngineSession session = engine.session(cancellation)) {
            new ParquetWrite(session, file, layout, ParquetFormat.EXPORT).run(rows, List.of());
        }
    }

    /**
     * Exports some consecutive rows of an exported file, whose columns are named by {@link TableRead#columnName}.
     *
     * @param to the position after the last row
     */
    public static void exportPart(
            Engine engine,
            Path source,
            long from,
            long to,
            Path file,
            List<FileColumn> layout,
            Cancellation cancellation) {
        try (EngineSession session = engine.session(cancellation)) {
            new ParquetWrite(session, file, layout, ParquetFormat.EXPORT).copyPart(source, from, to);
        }
    }

    /** Writes the rows of an encrypted segment's file for a user, under the same names. */
    public static void exportDecrypted(Engine engine, Path source, byte[] key, Path file, Cancellation cancellation) {
        try (EngineSession session = engine.session(cancellation)) {
            session.update("COPY (SELECT * FROM %s) TO %s (%s)"
                    .formatted(
                            readParquet(List.of(source), key),
                            Sql.path(file),
                            ParquetFormat.EXPORT.options(RowGroups.USUAL_ROWS, true)));
        }
    }

    /** What the files of one scan have in common. */
    private record Shape(
            List<FileColumn> layout,
            boolean hasDeletes,
            @Nullable Seal seal) {}

    /** The query for a read's columns of some of its segments, without their deleted rows. */
    public String scan(TableRead read, List<SegmentFile> segments, DeletedRows.Lookup deleted) {
        if (segments.isEmpty()) {
            return "SELECT " + columns(read.columnIds(), read.columnTypes(), List.of(), List.of()) + " WHERE false";
        }
        // DuckDB casts a list of files to the first one's types, so files share a scan only if they agree on them.
        Map<Shape, List<SegmentFile>> byShape = new LinkedHashMap<>();
        for (SegmentFile segment : segments) {
            List<FileColumn> layout = segment.layout().stream()
                    .filter(column -> read.columnIds().contains(column.columnId()))
                    .toList();
            byShape.computeIfAbsent(
                            new Shape(layout, !segment.deleted().isEmpty(), segment.seal()),
                            unused -> new ArrayList<>())
                    .add(segment);
        }
        return byShape.entrySet().stream()
                .map(group -> "SELECT "
                        + columns(
                                read.columnIds(),
                                read.columnTypes(),
                                group.getKey().layout(),
                                group.getValue())
                        + " FROM " + files(group.getValue())
                        + (group.getKey().hasDeletes() ? " WHERE NOT " + isDeleted(group.getValue(), deleted) : ""))
                .collect(Collectors.joining(" UNION ALL "));
    }

    private static String isDeleted(List<SegmentFile> files, DeletedRows.Lookup deleted) {
        Map<Integer, DeletionVector> vectors = new HashMap<>();
        files.forEach(file -> vectors.put(vectors.size(), file.deleted()));
        return deleted.condition(vectors, "file_index", "file_row_number");
    }

    /** The segments must have the same seal. */
    String files(List<SegmentFile> segments) {
        Seal seal = segments.get(0).seal();
        return readParquet(
                segments.stream()
                        .map(segment -> fileOfSegment.apply(segment.id()))
                        .toList(),
                seal == null ? null : keys.apply(seal));
    }

    /** Without the option, a folder named like {@code c1=5} would replace a column's values. */
    static String readParquet(List<Path> files, byte @Nullable [] key) {
        return files.stream()
                .map(Sql::path)
                .collect(Collectors.joining(
                        ", ",
                        "read_parquet([",
                        "], hive_partitioning = false"
                                + (key == null ? "" : ", encryption_config = " + EngineKeys.ofFile(key)) + ")"));
    }

    /** A select list that gives the columns of some files the names and types of a table's. */
    static String columns(
            List<Integer> columnIds,
            Map<Integer, PhysicalType> types,
            List<FileColumn> layout,
            List<SegmentFile> files) {
        return columnIds.stream()
                .map(id -> (RowAddress.TYPES.containsKey(id)
                                ? address(id, files)
                                : value(id, Objects.requireNonNull(types.get(id)), layout))
                        + " AS " + TableRead.columnName(id))
                .collect(Collectors.joining(", "));
    }

    private static String address(int columnId, List<SegmentFile> files) {
        PhysicalType type = Objects.requireNonNull(RowAddress.TYPES.get(columnId));
        if (files.isEmpty()) {
            return cast("NULL", type);
        } else if (columnId == RowAddress.POSITION.id()) {
            return cast("file_row_number", type);
        }
        return files.stream()
                .map(file -> Long.toString(RowAddress.keyOf(file.id())))
                .collect(Collectors.joining(", ", "CAST([", "] AS BIGINT[])[CAST(file_index AS BIGINT) + 1]"));
    }

    static String names(List<Integer> columnIds, String qualifier) {
        return columnIds.stream()
                .map(id -> qualifier + TableRead.columnName(id))
                .collect(Collectors.joining(", "));
    }

    private static String value(int columnId, PhysicalType type, List<FileColumn> layout) {
        for (FileColumn column : layout) {
            if (column.columnId() == columnId) {
                Optional<byte[]> constant = ConstantColumn.valueIn(column.nameInFile());
                if (constant.isPresent()) {
                    String bytes = "from_hex('" + HexFormat.of().formatHex(constant.get()) + "')";
                    return type.equals(PhysicalType.BYTES) ? bytes : cast("decode(" + bytes + ")", type);
                }
                String name = Sql.identifier(column.nameInFile());
                return column.type().equals(type) ? name : cast(name, type);
            }
        }
        return cast("NULL", type);
    }

    static String cast(String value, PhysicalType type) {
        return "CAST(" + value + " AS " + type.engineName() + ")";
    }
}
