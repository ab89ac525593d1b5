package dev.granary.coordinator.load;

import static dev.granary.coordinator.load.Tables.hashed;
import static dev.granary.coordinator.load.Tables.moment;
import static dev.granary.coordinator.load.Tables.number;
import static dev.granary.coordinator.load.Tables.partitioned;
import static dev.granary.coordinator.load.Tables.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.load.stage.WriteLimits;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.partition.PartitionRouter;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Precondition;
import dev.granary.model.type.Datum;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentsTest extends WritePathFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NUMBER       | 999999999 -5.00                  | INTEGER
            NUMBER       | 1000000000                       | BIGINT
            NUMBER       | 1.50 2.250                       | DECIMAL(18,2)
            NUMBER       | 123456789012345678 0.1           | DECIMAL(38,1)
            NUMBER       | 1e30                             | DECIMAL(38,0)
            NUMBER(38)   | 1                                | INTEGER
            NUMBER(30,4) | 1                                | DECIMAL(18,4)
            NUMBER(9,-3) | 1000000000                       | BIGINT
            DATE         | 2024-01-01 1900-01-01T00:00:00   | DATE
            DATE         | 2024-01-01 1900-01-01T00:00:01   | TIMESTAMP
            TIMESTAMP(6) | 2024-01-01                       | TIMESTAMP
            """)
    void choosesTheNarrowestLayout(String type, String values, String physical) {
        TableWriter.Written written = load(table("V " + type), "V\n\n" + values.replace(' ', '\n'));

        TableRead.FileColumn column = segments(written).get(0).spec().layout().get(0);
        assertThat(column.type().engineName()).isEqualTo(physical);
        assertThat(column.nameInFile()).isEqualTo("c10");
    }

    @Test
    void eachSegmentHasItsOwnLayoutCompressionAndCell() {
        TableDefinition table = partitioned(
                table("K NUMBER(3)", "V NUMBER"),
                Partitioning.Method.RANGE,
                Stream.of(10, 20, 30, 40).map(bound -> List.of(Datum.of(bound))).toList());

        TableWriter.Written written = load(table, "k,v\n35,1e20\n9.5,0.25\n9.4,7\n", "round=true");

        assertThat(rows(written)).containsExactly("9|7", "10|0.25", "35|100000000000000000000");
        assertThat(segments(written).stream()
                        .map(segment ->
                                segment.cell().id() + " " + segment.spec().compression() + " "
                                        + segment.spec().layout().get(1).type().engineName()))
                .containsExactly("a BASIC INTEGER", "b ARCHIVE_LOW DECIMAL(18,2)", "a BASIC DECIMAL(38,0)");
        assertThat(written.writes().changes().stream().map(change -> ((Change.AppendSegments) change).leafId()))
                .containsExactly(100, 101, 103);
        assertThat(written.writes().preconditions()).containsExactly(new Precondition.DefinitionIs(-5, 7));
        assertThat(written.writes().locations())
                .hasSize(3)
                .allSatisfy((id, cellIds) -> assertThat(cellIds)
                        .containsExactly(cells.segments.get(id).cell().id()));
    }

    @Test
    void routesByThePaddedValueAndTellsNullFromZero() {
        TableDefinition letters = partitioned(
                table("K CHAR(2)"),
                Partitioning.Method.LIST,
                List.of(List.of(Datum.of("a ")), List.of(Datum.NULL), List.of(Datum.Marker.DEFAULT)));
        TableDefinition numbers = partitioned(
                table("K NUMBER"),
                Partitioning.Method.LIST,
                List.of(List.of(Datum.NULL), List.of(number("0")), List.of(number("1")), List.of(number("0.1"))));

        assertThat(rows(load(letters, "k\n\na\nb\n"))).containsExactly("a ", "NULL", "b ");
        assertThat(rows(load(numbers, "k\n0.1\n1\n0\n\n1.0\n"))).containsExactly("NULL", "0", "1", "1", "0.1");
    }

    @Test
    void namesTheKeyThatHasNoPartition() {
        TableDefinition table = partitioned(
                table("D DATE", "N NUMBER"), Partitioning.Method.RANGE, List.of(List.of(moment("2024-01-01"))));

        assertThat(refusal(() -> load(table, "d,n\n2023-12-31,1\n2024-01-01,2\n2023-01-01,x")))
                .isEqualTo("NO_PARTITION_FOR_ROW f, line 3: no partition of ADMIN.T takes D = '2024-01-01'");
    }

    @Test
    void refusesBareNumbersThatNeedMoreThan38DigitsTogether() {
        TableDefinition table = table("N NUMBER");

        assertThat(refusal(() -> load(table, "n\n1e38"))).contains("line 2", "needs 39 digits");
        assertThat(refusal(() -> load(table, "n\n1e-30\n12345678\n123456789")))
                .contains("NUMERIC_OVERFLOW", "line 4", "9 digits before the decimal point and 30 after");
        assertThat(refusal(() -> load(table, List.of(file("n\n1e-30"), file("n\n123456789")))))
                .contains("NUMERIC_OVERFLOW", "9 digits before the decimal point and 30 after");
    }

    @Test
    void widensEarlierBlocksToTheSegmentsLayout() {
        TableDefinition table = table("N NUMBER", "W NUMBER", "D DATE");

        TableWriter.Written written = load(
                table,
                List.of(
                        file("n,w,d\n-7,-3,1960-01-01"),
                        file("n,w,d\n,-1e25,"),
                        file("n,w,d\n0.125,0.5,2000-01-01 01:02")));

        assertThat(segments(written)).hasSize(1);
        assertThat(rows(written))
                .containsExactly(
                        "-7|-3|1960-01-01", "NULL|-10000000000000000000000000|NULL", "0.125|0.5|2000-01-01T01:02");
    }

    @ParameterizedTest
    @ValueSource(ints = {28, 2000})
    void scatteredRowsMakeOneSegmentForEachPartitionInFileOrder(int partitions) {
        TableDefinition table = hashed(table("K NUMBER", "LINE NUMBER", "PAD VARCHAR2(80)"), partitions);
        PartitionRouter router = new PartitionRouter(table.partitioning());

        TableWriter.Written written = load(table, scattered(120_000));

        assertThat(written.rows()).isEqualTo(120_000);
        assertThat(written.writes().changes()).hasSize(partitions);
        Set<Datum> lines = new HashSet<>();
        for (Change change : written.writes().changes()) {
            Change.AppendSegments append = (Change.AppendSegments) change;
            assertThat(append.segments()).hasSize(1);
            List<List<Datum>> rows =
                    cells.segments.get(append.segments().get(0).id()).rows();
            assertThat(rows)
                    .allMatch(row -> 100 + router.route(row.subList(0, 1)) == append.leafId())
                    .isSortedAccordingTo((a, b) -> Datum.compare(a.get(1), b.get(1)));
            rows.forEach(row -> lines.add(row.get(1)));
        }
        assertThat(lines).hasSize(120_000);
    }

    @Test
    void aLargeUnpartitionedTableSpreadsFromTheCellOfItsId() {
        reopenWith(new WriteLimits(60_000, Long.MAX_VALUE, Long.MAX_VALUE, 1));

        TableWriter.Written written = load(table("K NUMBER", "LINE NUMBER", "PAD VARCHAR2(80)"), scattered(200_000));

        assertThat(segments(written).stream().map(segment -> segment.cell().id()))
                .startsWith("b", "c", "a", "b");
        assertThat(segments(written)).allMatch(segment -> segment.rows().size() <= 60_000);
        assertThat(values(written).stream().map(row -> row.get(1)).toList())
                .isEqualTo(IntStream.range(0, 200_000).mapToObj(Datum::of).toList());
    }

    @Test
    void aFullSpillIsWrittenOutAndStartsAfresh() {
        reopenWith(new WriteLimits(Long.MAX_VALUE, Long.MAX_VALUE, 1, 1));
        TableDefinition table = hashed(table("K NUMBER", "LINE NUMBER", "PAD VARCHAR2(80)"), 2);

        TableWriter.Written written = load(table, List.of(file(scattered(30_000)), file(scattered(30_000))));

        assertThat(values(written)).hasSize(60_000);
        assertThat(segments(written).size()).isGreaterThan(2);
    }

    @Test
    void aSegmentThatNoCellTakesDiscardsTheOthers() {
        cells.beforeWrite = number -> {
            if (number >= 9) {
                throw new GranaryException(ErrorCode.UNAVAILABLE, "down");
            }
        };

        assertThat(refusal(() -> load(hashed(table("K NUMBER", "LINE NUMBER", "PAD CLOB"), 16), scattered(20_000))))
                .isEqualTo("UNAVAILABLE down");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 16})
    void cancellationDiscardsWhatWasWritten(int atWrite) {
        cells.beforeWrite = number -> {
            if (number == atWrite) {
                cancellation.cancel();
            }
        };

        assertThat(refusal(() -> load(hashed(table("K NUMBER", "LINE NUMBER", "PAD CLOB"), 16), scattered(1000))))
                .startsWith("CANCELLED");
    }

    @Test
    void aBadLastFileDiscardsTheSegmentsOfEarlierOnes() {
        reopenWith(new WriteLimits(1, Long.MAX_VALUE, Long.MAX_VALUE, 1));
        List<FileLoader.Source> files = List.of(file("n\n1"), file("n\n2"), file("n\n3"), file("n\n4"), file("n\nx"));

        assertThat(refusal(() -> load(table("N NUMBER"), files))).startsWith("INVALID_NUMBER part, line 2");
        assertThat(cells.writes).hasPositiveValue();
    }

    @Test
    void anUploadThatBreaksOffLoadsNothing() {
        InputStream broken = new InputStream() {
            @Override
            public int read() throws IOException {
                return read(new byte[1], 0, 1);
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                throw new IOException("connection reset");
            }
        };
        InputStream content = new SequenceInputStream(file(scattered(100_000)).content(), broken);

        assertThat(refusal(() -> load(
                        table("K NUMBER", "LINE NUMBER", "PAD CLOB"), List.of(new FileLoader.Source("f", content)))))
                .isEqualTo("INVALID_FILE f could not be read to its end; it may be cut short or damaged");
    }

    @Test
    void concurrentLoadsKeepTheirOwnRows() {
        TableDefinition table = hashed(table("K NUMBER", "LINE NUMBER", "PAD CLOB"), 4);
        ExecutorService clients = Executors.newCachedThreadPool();

        List<CompletableFuture<TableWriter.Written>> loads = IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> load(table, scattered(55_000 + i)), clients))
                .toList();

        assertThat(loads.stream().map(load -> values(load.join()).size()))
                .containsExactly(55_000, 55_001, 55_002, 55_003);
        clients.shutdown();
    }

    @Test
    void largeLoadsTakeTurnsAndSmallOnesDoNotWait() {
        reopenWith(new WriteLimits(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, 1));
        TableDefinition table = table("K NUMBER", "LINE NUMBER", "PAD CLOB");
        Cancellation givenUp = new Cancellation();
        givenUp.cancel();
        FileLoader.Source waiting = file(scattered(10_000));
        InputStream atTheEnd = new ByteArrayInputStream(new byte[0]) {
            @Override
            public synchronized int read(byte[] target, int offset, int length) {
                assertThat(load(table, scattered(10)).rows()).isEqualTo(10);
                assertThat(refusal(() -> path.load(
                                table, THREE_CELLS, List.of(waiting), LoadOptions.parse(Map.of()), defaults, givenUp)))
                        .startsWith("CANCELLED");
                return -1;
            }
        };

        load(
                table,
                List.of(new FileLoader.Source(
                        "f", new SequenceInputStream(file(scattered(10_000)).content(), atTheEnd))));

        assertThat(waiting.content())
                .as("what the load that had to wait left unread")
                .isNotEmpty();
        assertThat(load(table, scattered(10_000)).rows()).isEqualTo(10_000);
    }

    @Test
    void clearsWhatACrashLeftInTheTempFolder() throws IOException {
        Path leftover = new TempFolder(temp()).newFile();

        reopenWith(WriteLimits.STANDARD);

        assertThat(leftover).doesNotExist();
    }

    private static String scattered(int rows) {
        Random random = new Random(rows);
        StringBuilder csv = new StringBuilder("k,line,pad\n");
        for (int line = 0; line < rows; line++) {
            csv.append(random.nextInt(100_000)).append(',').append(line).append(',');
            csv.append("x".repeat(70)).append('\n');
        }
        return csv.toString();
    }

    private static FileLoader.Source file(String csv) {
        return new FileLoader.Source("part", new ByteArrayInputStream(csv.getBytes(StandardCharsets.UTF_8)));
    }
}
