package dev.granary.engine;

import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Star;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.RowAddress;
import dev.granary.model.type.PhysicalType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A disposable copy of numbered segments in DuckDB's own format, each row with its {@link RowAddress}. It has a file to
 * itself, so dropping it frees its space at once, whatever other queries are running.
 */
public final class NativeTable {
    /** The most segments that a scan picks out one by one. */
    public static final int MAX_LISTED_SEGMENTS = 50;

    /** Smaller than the engine's own, so that a scan skips more of a table whose rows are in order. */
    private static final int CLUSTERED_GROUP_ROWS = 32_768;

    /** Small segments are sorted together up to this many rows, which saves statements. */
    private static final long SORTED_ROWS = 1_000_000;

    /** Each checkpoint ends a row group, so fewer rows than this wait for the next. */
    private static final long CHECKPOINTED_ROWS = 10_000;

    /** Raise it when a file's tables, or the meaning of their columns, change. Files of another format are not used. */
    private static final int FORMAT = 2;

    private static final String POSITION = TableRead.columnName(RowAddress.POSITION.id());

    private final Engine engine;
    private final Map<Integer, PhysicalType> types;
    private final String database;
    private final String table;
    private final Path file;
    private final Arrangement arrangement;
    private final JoinCodes codes;
    private final boolean encrypted;

    /** The segment numbers from first to last, both included. */
    public record Range(int first, int last) {}

    /** What {@link #reopen} needs beyond the file, and the arguments that the table was made with. */
    public record State(int format, String engineVersion, Set<Integer> usableCodings) {}

    /** A name that no table has had, in this process or an earlier one. */
    public static String newName() {
        return "cache_" + UUID.randomUUID().toString().replace("-", "");
    }

    public static Path fileOf(Path folder, String name) {
        return folder.resolve(name + ".duckdb");
    }

    /** Nothing is created until the first {@link #append}. */
    public NativeTable(
            Engine engine,
            Path folder,
            String name,
            Map<Integer, PhysicalType> columnTypes,
            Arrangement arrangement,
            boolean encrypted) {
        this.database = name;
        this.table = name + ".main.segments";
        this.encrypted = encrypted;
        this.arrangement = arrangement;
        this.codes = new JoinCodes(database, arrangement);
        this.engine = engine;
        this.types = new TreeMap<>(columnTypes);
        this.types.putAll(RowAddress.TYPES);
        this.file = fileOf(folder, name);
    }

    public String name() {
        return database;
    }

    /** Writes every change to the file, which then stays as it is until the next. */
    public State checkpoint() {
        try (EngineSession session = engine.session(new Cancellation())) {
            withoutVacuum(session, () -> session.update("CHECKPOINT " + database));
            return new State(FORMAT, engineVersion(session), codes.usable());
        }
    }

    /**
     * A checkpoint of DuckDB 1.5 that vacuums deleted rows lowers the table's length before it swaps in the new row
     * groups, and a scan that starts in between misses the last rows. No checkpoint, not even one that a commit starts,
     * vacuums while a transaction is open from before the last commit.
     */
    private void withoutVacuum(EngineSession session, Runnable write) {
        String touch = "SELECT 1 FROM " + table + " LIMIT 0";
        try (EngineSession older = engine.session(new Cancellation())) {
            older.update("BEGIN");
            older.list(touch, row -> true);
            // Once read to its end, this commits, though it writes nothing.
            session.list(touch, row -> true);
            write.run();
        }
    }

    /** Takes up the file of an earlier process, instead of the first {@link #append}. Returns false for one of another format. */
    public boolean reopen(State state) {
        try (EngineSession session = engine.session(new Cancellation())) {
            if (state.format() != FORMAT || !state.engineVersion().equals(engineVersion(session))) {
                return false;
            }
            attach(session);
            codes.reopen(state.usableCodings());
            return true;
        }
    }

    private static String engineVersion(EngineSession session) {
        return session.list("SELECT version()", row -> row.getString(1)).get(0);
    }

    /**
     * Adds segments, in their order and numbered upwards, in one transaction; then compresses them, unless they are small.
     *
     * @param dimensions gives the query for the rows of each of the arrangement's, the first time
     */
    public void append(
            ParquetSegments source,
            List<SegmentFile> segments,
            int firstNumber,
            Function<TableRead, String> dimensions,
            Cancellation cancellation) {
        try (EngineSession session = engine.session(cancellation)) {
            if (firstNumber == 0) {
                create(session);
                codes.create(session, dimensions);
            }
            withoutVacuum(session, () -> {
                if (arrangement.equals(Arrangement.NONE)) {
                    session.update("INSERT INTO " + table + " " + numberedRows(source, segments, firstNumber));
                } else {
                    appendInOrder(session, source, segments, firstNumber);
                }
                if (firstNumber == 0
                        || segments.stream().mapToLong(SegmentFile::rows).sum() >= CHECKPOINTED_ROWS) {
                    session.update("CHECKPOINT " + database);
                }
            });
        }
    }

    private void appendInOrder(
            EngineSession session, ParquetSegments source, List<SegmentFile> segments, int firstNumber) {
        String order =
                Stream.concat(codes.sortKeys(), Stream.of("f." + POSITION)).collect(Collectors.joining(", "));
        session.update("BEGIN");
        int start = 0;
        long rows = 0;
        for (int end = 1; end <= segments.size(); end++) {
            rows += segments.get(end - 1).rows();
            if (end == segments.size() || rows + segments.get(end).rows() > SORTED_ROWS) {
                session.update("INSERT INTO %s SELECT %s FROM (%s) f%s ORDER BY f.segment_number, %s"
                        .formatted(
                                table,
                                selected(List.of("f.*"), codes.all()),
                                numberedRows(source, segments.subList(start, end), firstNumber + start),
                                codes.lookUp(codes.all()),
                                order));
                start = end;
                rows = 0;
            }
        }
        session.update("COMMIT");
    }

    /** The same columns as this table numbers them; empty if it lacks an index of the read's, or has it for other rows. */
    public Optional<List<Star.Joined>> find(Star star) {
        List<Star.Joined> own = star.joined().stream()
                .map(column -> new Star.Joined(
                        codes.indexOf(star.arrangement().codings().get(column.coding())),
                        column.link(),
                        column.columnId()))
                .toList();
        return own.stream().anyMatch(column -> column.coding() < 0) ? Optional.empty() : Optional.of(own);
    }

    /**
     * Completes a {@link #scan} with rows from elsewhere, and with the columns that join indexes give.
     *
     * @param others gives the query for these columns of the other rows, if there are any
     */
    public String complete(
            String scan,
            List<Integer> columnIds,
            List<Star.Joined> joined,
            @Nullable Function<List<Integer>, String> others) {
        if (joined.isEmpty()) {
            return others == null ? scan : scan + " UNION ALL " + others.apply(columnIds);
        }
        List<Integer> read = Stream.concat(columnIds.stream(), codes.foreignKeys(joined))
                .distinct()
                .toList();
        String rest = others == null
                ? ""
                : " UNION ALL SELECT %s FROM (%s) f%s"
                        .formatted(
                                selected(JoinCodes.columns("", columnIds), joined),
                                others.apply(read),
                                codes.lookUp(joined));
        return codes.decoded(scan + rest, columnIds, joined);
    }

    private String selected(List<String> own, List<Star.Joined> joined) {
        return Stream.concat(own.stream(), codes.stored(joined).keySet().stream())
                .collect(Collectors.joining(", "));
    }

    /** Deletes rows, by the number of their segment. Queries that have started still see them. */
    public void delete(Map<Integer, DeletionVector> rows, Cancellation cancellation) {
        try (EngineSession session = engine.session(cancellation);
                DeletedRows.Lookup lookup = engine.deletedRows()) {
            withoutVacuum(
                    session,
                    () -> rows.forEach((number, vector) ->
                            session.update("DELETE FROM %s WHERE segment_number = %d AND %s BETWEEN %d AND %d AND %s"
                                    .formatted(
                                            table,
                                            number,
                                            POSITION,
                                            vector.first(),
                                            vector.last(),
                                            lookup.condition(Map.of(0, vector), "0", POSITION)))));
        }
    }

    public long countRows() {
        try (EngineSession session = engine.session(new Cancellation())) {
            return session.list("SELECT count(*) FROM " + table, row -> row.getLong(1))
                    .get(0);
        }
    }

    public long bytes() {
        return file.toFile().length();
    }

    /**
     * The query for these columns of some segments.
     *
     * @param joined from {@link #find}; the query must then go through {@link #complete}
     * @param ranges in ascending order; none stands for every segment
     * @param deleted by the number of their segment, rows to leave out
     */
    public String scan(
            List<Integer> columnIds,
            List<Star.Joined> joined,
            List<Range> ranges,
            Map<Integer, DeletionVector> deleted,
            DeletedRows.Lookup lookup) {
        List<String> conditions = new ArrayList<>();
        if (!ranges.isEmpty()) {
            conditions.add(between(new Range(
                    ranges.get(0).first(), ranges.get(ranges.size() - 1).last())));
        }
        List<String> numbers = ranges.stream()
                .flatMapToInt(range -> IntStream.rangeClosed(range.first(), range.last()))
                .limit(MAX_LISTED_SEGMENTS + 1)
                .mapToObj(String::valueOf)
                .toList();
        if (ranges.size() > 1 && numbers.size() <= Math.min(MAX_LISTED_SEGMENTS, span(ranges) / 2)) {
            // A list costs more for each row, but only with it does the engine skip the row groups in the gaps.
            conditions.add("segment_number IN (" + String.join(", ", numbers) + ")");
        } else if (ranges.size() > 1) {
            conditions.add(ranges.stream().map(NativeTable::between).collect(Collectors.joining(" OR ", "(", ")")));
        }
        if (!deleted.isEmpty()) {
            conditions.add("CASE WHEN segment_number IN (%s) THEN NOT %s ELSE true END"
                    .formatted(
                            deleted.keySet().stream().map(String::valueOf).collect(Collectors.joining(", ")),
                            lookup.condition(deleted, "segment_number", POSITION)));
        }
        return "SELECT " + selected(JoinCodes.columns("", columnIds), joined) + " FROM " + table
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
    }

    /** No query may be using the table. */
    public void drop() {
        try (EngineSession session = engine.session(new Cancellation())) {
            session.update("DETACH DATABASE IF EXISTS " + database);
        } finally {
            deleteFile();
        }
    }

    private void attach(EngineSession session) {
        boolean isClustered = !arrangement.order().isEmpty();
        session.update("ATTACH IF NOT EXISTS " + Sql.path(file) + " AS " + database + " (RECOVERY_MODE no_wal_writes"
                + (encrypted ? ", " + EngineKeys.ofNewDatabase() : isClustered ? ", STORAGE_VERSION 'v1.2.0'" : "")
                + (isClustered ? ", ROW_GROUP_SIZE " + CLUSTERED_GROUP_ROWS : "")
                + ")");
    }

    private void create(EngineSession session) {
        String columns = types.entrySet().stream()
                .map(column -> TableRead.columnName(column.getKey()) + " "
                        + column.getValue().engineName())
                .collect(Collectors.joining(", "));
        attach(session);
        session.update("CREATE TABLE IF NOT EXISTS " + table + " (" + columns + ", segment_number INTEGER"
                + codes.stored(codes.all()).entrySet().stream()
                        .map(column ->
                                ", " + column.getKey() + " " + column.getValue().engineName())
                        .collect(Collectors.joining())
                + ")");
    }

    /** One scan for each run of segments that share a layout and a key. */
    private String numberedRows(ParquetSegments source, List<SegmentFile> segments, int firstNumber) {
        List<String> scans = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= segments.size(); end++) {
            List<TableRead.FileColumn> layout = segments.get(start).layout();
            if (end == segments.size()
                    || !segments.get(end).layout().equals(layout)
                    || !Objects.equals(
                            segments.get(end).seal(), segments.get(start).seal())) {
                scans.add("SELECT "
                        + ParquetSegments.columns(
                                List.copyOf(types.keySet()), types, layout, segments.subList(start, end))
                        + ", CAST(file_index AS INTEGER) + " + (firstNumber + start)
                        + " AS segment_number FROM " + source.files(segments.subList(start, end)));
                start = end;
            }
        }
        return String.join(" UNION ALL ", scans);
    }

    private void deleteFile() {
        try {
            Files.deleteIfExists(file);
        } catch (IOException failure) {
            throw new GranaryException(ErrorCode.STORAGE_FAILURE, "Cannot delete " + file, failure);
        }
    }

    private static int span(List<Range> ranges) {
        return ranges.get(ranges.size() - 1).last() - ranges.get(0).first() + 1;
    }

    private static String between(Range range) {
        return "segment_number BETWEEN " + range.first() + " AND " + range.last();
    }
}
