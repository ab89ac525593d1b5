package dev.granary.cell;

import static dev.granary.cell.RunningCells.layout;
import static dev.granary.cell.RunningCells.row;
import static dev.granary.cell.RunningCells.select;
import static dev.granary.model.type.PhysicalType.INT32;
import static dev.granary.model.type.PhysicalType.INT64;
import static dev.granary.model.type.PhysicalType.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.arrow.ArrowTypes;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.protocol.cell.SegmentSpec;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SegmentsTest {
    private static final PhysicalType CENTS = new PhysicalType(PhysicalType.Kind.DECIMAL18, 2);

    private static Path data;
    private static RunningCells cells;

    /** The folder's name holds everything that DuckDB could read a meaning into. */
    @BeforeAll
    static void start(@TempDir Path temporary) {
        data = temporary.resolve("it's [a] d?ta*/c1=5");
        cells = new RunningCells(CellSettings.inProcess(data, 1));
    }

    @AfterAll
    static void stop() {
        cells.close();
    }

    @ParameterizedTest
    @EnumSource
    void everyLevelKeepsTheRows(Compression level) throws IOException {
        Segment segment = cells.write(
                "SELECT 999 - i, 'row ' || i FROM range(1000) r(i)",
                new SegmentSpec(level, layout(INT32, TEXT), List.of(1), 0));

        byte[] file = Files.readAllBytes(file(segment));
        CRC32C checksum = new CRC32C();
        checksum.update(file);
        assertThat(segment.checksum()).isEqualTo("crc32c:%08x", checksum.getValue());
        assertThat(segment.bytes()).isEqualTo(file.length);
        assertThat(segment.rows()).isEqualTo(1000);
        boolean sorts = level != Compression.NONE && level != Compression.BASIC;
        assertThat(cells.query(select("c1, c2", read(Map.of(1, INT32, 2, TEXT), segment))))
                .hasSize(1000)
                .startsWith(List.of(Datum.of(sorts ? 0 : 999), Datum.of(sorts ? "row 999" : "row 0")));
    }

    @Test
    void segmentsOfDifferingLayoutsReadAsOneTable() {
        Segment whole = cells.write("SELECT 7, 1", INT32, INT32);
        Segment fraction = cells.write("SELECT 0.25, 5000000000", CENTS, INT64);
        Segment renamedAndShort = cells.write(
                "SELECT 1", new SegmentSpec(Compression.BASIC, List.of(new FileColumn(1, "c2", INT32)), List.of(), 0));

        assertThat(cells.query(select(
                        "sum(c1), sum(c2), count(c2)",
                        read(Map.of(1, CENTS, 2, INT64), whole, fraction, renamedAndShort))))
                .containsExactly(
                        List.of(new Datum.Decimal(new BigDecimal("8.25")), Datum.of(5_000_000_001L), Datum.of(2)));
    }

    @Test
    void wideRowsGetShortRowGroupsSoThatWritingThemFitsInMemory() {
        Segment segment = cells.write("SELECT repeat(md5(i::VARCHAR), 100) FROM range(20000) r(i)", TEXT);
        String quoted = "'" + file(segment).toString().replace("'", "''") + "'";

        assertThat(cells.query(
                        RunningCells.text("SELECT max(row_group_num_rows) FROM parquet_metadata(" + quoted + ")")))
                .containsExactly(row(10_240));
    }

    @Test
    void noSegmentsAreNoRowsOfTheRightTypes() throws IOException {
        try (ArrowReader rows = cells.start(select("*", read(Map.of(4, CENTS))))) {
            assertThat(rows.getVectorSchemaRoot().getSchema().getFields())
                    .containsExactly(ArrowTypes.field("c4", CENTS));
            assertThat(rows.loadNextBatch()).isFalse();
        }
    }

    @Test
    void aDiscardedSegmentIsGoneAndReadingItIsAnError() {
        Segment kept = cells.write("SELECT 1", INT32);
        Segment segment = cells.write("SELECT 1", INT32);
        assertThat(cells.query(select("count(*)", read(Map.of(1, INT32), kept, segment))))
                .containsExactly(row(2));

        cells.client.discard(cells.cell, List.of(segment.id()));

        assertThat(file(segment)).doesNotExist();
        assertThatThrownBy(() -> cells.query(select("count(*)", read(Map.of(1, INT32), kept, segment))))
                .hasMessageContaining("A file is damaged or missing on cell cell-1");
    }

    @Test
    void aCutFileIsReportedAsDamaged() throws IOException {
        Segment segment = cells.write("SELECT 1", INT32);
        Files.write(file(segment), Arrays.copyOf(Files.readAllBytes(file(segment)), 50));

        assertThatThrownBy(() -> cells.query(select("c1", read(Map.of(1, INT32), segment))))
                .hasMessageContaining("file is damaged");
    }

    /** Each column is checked against what a scan of the written file finds. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            BOOLEAN;   0; h % 2 = 0
            INT32;     0; (h % 1999999999)::BIGINT - 999999999
            INT32;     0; ((h % 100)::BIGINT - 200)::DECIMAL(38,4)
            INT32;     0; NULL::INTEGER
            INT64;     0; (h >> 5)::BIGINT * (1 - i % 2 * 2)
            INT32;     0; ([-2147483648, 2147483647 - i, -2147483648 + i]::INTEGER[])[1 + i % 3]
            INT64;     0; ([-9223372036854775807 + i, 9223372036854775807 - i]::BIGINT[])[1 + i % 2]
            DECIMAL18; 3; (h % 100000)::BIGINT * -0.001
            DECIMAL38; 0; h::DECIMAL(38,0)
            DECIMAL38; 9; (h::HUGEINT * (i - 9000) * 7)::DECIMAL(29,0) * 0.000000001
            FLOAT;     0; (['-0.0', 'nan', '1.1', '-3.3', '-inf']::FLOAT[])[1 + i % 5]
            DOUBLE;    0; (['-0.0', 'nan', '-nan', '-1e-300', '-2.5', 'inf']::DOUBLE[])[1 + i % 6]
            DOUBLE;    0; 'nan'::DOUBLE
            TEXT;      0; md5(h::VARCHAR)[1:1 + i % 30]
            TEXT;      0; 'shared start ' || (['z', 'é', chr(65535), chr(128512), chr(0), ' '])[1 + i % 6]
            TEXT;      0; (['a', 'é'])[1 + i % 2] || repeat(chr(0), (i + 5) % 11)
            TEXT;      0; 'abcdef' || md5(h::VARCHAR)[1:1 + i % 3]
            TEXT;      0; 'fourteen bytes' || md5(h::VARCHAR)[1:i % 10]
            TEXT;      0; 'a start that goes on for long' || repeat(chr(0), (i + 5) % 17)
            BYTES;     0; unhex(md5(h::VARCHAR))
            DATE;      0; TIMESTAMP '0001-01-01' + to_days((h % 3000000)::INTEGER)
            TIMESTAMP; 0; TIMESTAMP '1970-01-01' - to_microseconds((h >> 12)::BIGINT)
            """)
    void theStorageIndexIsExact(PhysicalType.Kind kind, int scale, String value) {
        PhysicalType type = new PhysicalType(kind, scale);
        Segment segment = cells.write(
                "SELECT CASE WHEN i % 7 > 0 OR i > 9000 THEN " + value + " END"
                        + " FROM (SELECT i, hash(i) AS h FROM range(20000) r(i))",
                type);
        String isNaN = kind == PhysicalType.Kind.FLOAT || kind == PhysicalType.Kind.DOUBLE ? "isnan(c1)" : "false";
        List<Datum> found = cells.query(select(
                        "min(c1) FILTER (NOT %1$s), max(c1) FILTER (NOT %1$s), count(*) - count(c1), bool_or(%1$s), count(DISTINCT c1)"
                                .formatted(isNaN),
                        read(Map.of(1, type), segment)))
                .get(0);

        ColumnStats stats = segment.columns().get(0).stats();
        assertThat(List.of(
                        stats.min() == null ? Datum.NULL : stats.min(),
                        stats.max() == null ? Datum.NULL : stats.max(),
                        Datum.of(stats.nullCount()),
                        new Datum.Bool(stats.hasNaN())))
                .isEqualTo(found.subList(0, 4));
        double distinct = ((Datum.Decimal) found.get(4)).value().doubleValue();
        assertThat((double) stats.distinct().estimate()).isBetween(0.72 * distinct, 1.28 * distinct);
    }

    @ParameterizedTest
    @CsvSource({"97, b", "55295, \uE000", "128512, \uD83D\uDE01"})
    void longTextIsCutToBoundsThatStillHoldIt(int codePoint, String next) {
        String letter = Character.toString(codePoint);
        assertThat(statsOf("repeat(chr(" + codePoint + "), 500)"))
                .extracting(ColumnStats::min, ColumnStats::max, ColumnStats::nullCount, ColumnStats::hasNaN)
                .containsExactly(Datum.of(letter.repeat(64)), Datum.of(letter.repeat(63) + next), 0L, false);
    }

    @Test
    void aBoundThatCannotBeStatedIsLeftOut() {
        assertThat(statsOf("repeat(chr(1114111), 500)").max()).isNull();
        assertThat(statsOf("unnest(['a', ''])"))
                .extracting(ColumnStats::min, ColumnStats::max, ColumnStats::nullCount, ColumnStats::hasNaN)
                .containsExactly(null, null, 0L, false);
    }

    @Test
    void filtersFindNaNWhateverTheFilesOwnIndexSays() {
        Segment segment = cells.write("SELECT unnest(['1', 'nan', '2']::DOUBLE[])", PhysicalType.DOUBLE);
        Fragment large = new Fragment(
                List.of(
                        new Fragment.Text("SELECT count(*) FROM "),
                        read(Map.of(1, PhysicalType.DOUBLE), segment),
                        new Fragment.Text(" t WHERE c1 > 5")),
                Set.of());
        assertThat(cells.query(large)).containsExactly(row(1));
    }

    private static ColumnStats statsOf(String text) {
        return cells.write("SELECT " + text, TEXT).columns().get(0).stats();
    }

    private static Path file(Segment segment) {
        return data.resolve("cells/1/segments/" + segment.id() + ".parquet");
    }

    private static TableRead read(Map<Integer, PhysicalType> types, Segment... segments) {
        return new TableRead(
                1,
                FlashCachePolicy.NONE,
                types,
                types.keySet().stream().sorted().toList(),
                Stream.of(segments).map(TableRead.SegmentFile::of).toList(),
                Set.of());
    }
}
