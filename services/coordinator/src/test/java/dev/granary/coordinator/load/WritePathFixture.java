package dev.granary.coordinator.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.granary.arrow.ArrowTypes;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.load.stage.WriteLimits;
import dev.granary.coordinator.session.FakeCatalog;
import dev.granary.engine.Engine;
import dev.granary.engine.EngineSettings;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Member;
import dev.granary.model.placement.Placement;
import dev.granary.model.redo.Change;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.protocol.encryption.KeyFile;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeStampMicroVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A write path over fake cells. After each test it checks that no memory or temporary file is left. */
abstract class WritePathFixture {
    static final Placement THREE_CELLS = Placement.EMPTY
            .with(new Member(new CellInfo("c", "c"), "group", Member.State.ACTIVE))
            .with(new Member(new CellInfo("a", "a"), "group", Member.State.ACTIVE))
            .with(new Member(new CellInfo("b", "b"), "group", Member.State.ACTIVE));

    @TempDir
    static Path folder;

    private static BufferAllocator allocator;
    private static Engine engine;

    final FakeCells cells = new FakeCells();
    final Cancellation cancellation = new Cancellation();
    Function<Column, ColumnDefault> defaults = column -> new ColumnDefault.Fixed(Datum.of(column.defaultSql()));
    WritePath path;

    @BeforeAll
    static void startEngine() {
        allocator = new RootAllocator();
        engine = new Engine(new EngineSettings(256 << 20, 2, folder.resolve("engine"), List.of(temp())), allocator);
    }

    @AfterAll
    static void stopEngine() {
        engine.close();
        allocator.close();
    }

    @BeforeEach
    void open() {
        path = new WritePath(
                new FakeCatalog(),
                cells,
                engine,
                allocator,
                temp(),
                new WarehouseKeys(new FakeCatalog(), KeyFile.NONE));
    }

    @AfterEach
    void leavesNothingBehind() {
        path.close();
        assertThat(temp()).isEmptyDirectory();
        assertThat(allocator.getAllocatedMemory()).isZero();
    }

    static Path temp() {
        return folder.resolve("temp");
    }

    void reopenWith(WriteLimits limits) {
        path.close();
        path = new WritePath(
                new FakeCatalog(),
                cells,
                engine,
                allocator,
                temp(),
                new WarehouseKeys(new FakeCatalog(), KeyFile.NONE),
                limits);
    }

    /** @param options each as {@code name=value} */
    TableWriter.Written load(TableDefinition table, List<FileLoader.Source> files, String... options) {
        Map<String, String> named = Stream.of(options)
                .map(option -> option.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return path.load(table, THREE_CELLS, files, LoadOptions.parse(named), defaults, cancellation);
    }

    TableWriter.Written load(TableDefinition table, byte[] content, String... options) {
        return load(table, List.of(new FileLoader.Source("f", new ByteArrayInputStream(content))), options);
    }

    TableWriter.Written load(TableDefinition table, String csv, String... options) {
        return load(table, csv.getBytes(StandardCharsets.UTF_8), options);
    }

    /** Inserts values into a table of one column, from a vector of the given type. */
    TableWriter.Written insert(TableDefinition table, PhysicalType type, Object... values) {
        try (BatchReader rows = new OneColumn(type, values)) {
            return path.insert(table, THREE_CELLS, rows, cancellation);
        }
    }

    List<FakeCells.Stored> segments(TableWriter.Written written) {
        return written.writes().changes().stream()
                .flatMap(change -> ((Change.AppendSegments) change).segments().stream())
                .map(segment -> cells.segments.get(segment.id()))
                .toList();
    }

    List<List<Datum>> values(TableWriter.Written written) {
        List<List<Datum>> rows = segments(written).stream()
                .flatMap(segment -> segment.rows().stream())
                .toList();
        assertThat(written.rows()).isEqualTo(rows.size());
        return rows;
    }

    /** Each row as its values with bars between them. */
    List<String> rows(TableWriter.Written written) {
        return values(written).stream()
                .map(row -> row.stream().map(Tables::show).collect(Collectors.joining("|")))
                .toList();
    }

    /** The error of a write that must fail and leave no segment, as {@code CODE message}. */
    String refusal(Runnable write) {
        Set<String> before = Set.copyOf(cells.segments.keySet());
        GranaryException error = catchThrowableOfType(GranaryException.class, write::run);
        assertThat(error).as("the write's error").isNotNull();
        assertThat(cells.segments.keySet()).isEqualTo(before);
        return error.code() + " " + error.getMessage();
    }

    private static final class OneColumn extends BatchReader {
        private final PhysicalType type;
        private final Object[] values;
        private boolean read;

        OneColumn(PhysicalType type, Object[] values) {
            super(WritePathFixture.allocator);
            this.type = type;
            this.values = values;
        }

        @Override
        protected Schema readSchema() {
            return new Schema(List.of(ArrowTypes.field("v", type)));
        }

        @Override
        public boolean loadNextBatch() {
            if (read) {
                return false;
            }
            read = true;
            FieldVector vector = getVectorSchemaRoot().getVector(0);
            vector.allocateNew();
            for (int i = 0; i < values.length; i++) {
                if (values[i] != null) {
                    set(vector, i, values[i].toString());
                }
            }
            getVectorSchemaRoot().setRowCount(values.length);
            return true;
        }

        private void set(FieldVector vector, int row, String text) {
            switch (type.kind()) {
                case INT32, INT64 -> ((BaseIntVector) vector).setWithPossibleTruncate(row, Long.parseLong(text));
                case DECIMAL18, DECIMAL38 ->
                    ((DecimalVector) vector).setSafe(row, new BigDecimal(text).setScale(type.scale()));
                case DOUBLE -> ((Float8Vector) vector).setSafe(row, Double.parseDouble(text));
                case TEXT -> ((VarCharVector) vector).setSafe(row, text.getBytes(StandardCharsets.UTF_8));
                case BYTES ->
                    ((VarBinaryVector) vector).setSafe(row, HexFormat.of().parseHex(text));
                case TIMESTAMP -> {
                    LocalDateTime moment = LocalDateTime.parse(text);
                    ((TimeStampMicroVector) vector)
                            .setSafe(row, ChronoUnit.MICROS.between(LocalDate.EPOCH.atStartOfDay(), moment));
                }
                default -> throw new IllegalArgumentException(type.toString());
            }
        }

        @Override
        protected void closeReadSource() {}
    }
}
