package dev.granary.cell;

import static dev.granary.cell.RunningCells.await;
import static dev.granary.cell.RunningCells.layout;
import static dev.granary.cell.RunningCells.row;
import static dev.granary.cell.RunningCells.rows;
import static dev.granary.cell.RunningCells.select;
import static dev.granary.cell.RunningCells.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.arrow.BatchReader;
import dev.granary.cell.cache.FlashCache;
import dev.granary.cell.segment.CellFolder;
import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.engine.Engine;
import dev.granary.engine.EngineSettings;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.RowAddress;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.protocol.cell.SegmentSpec;
import dev.granary.protocol.encryption.OpenKeys;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Column 1 of each segment holds the row's position. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DeletedRowsTest {
    private static final int ROWS = 130_000;
    private static final String FILTER = "granary_is_deleted";
    private static final String FILE = "read_parquet";

    private final BufferAllocator allocator = new RootAllocator();
    private final MeterRegistry meters = new SimpleMeterRegistry();

    @TempDir
    Path data;

    private CellFolder folder;
    private Engine engine;
    private FlashCache cache;
    private SegmentStore store;
    private Segment first;
    private Segment second;

    @BeforeEach
    void start() {
        folder = CellFolder.open(data, "cell-1", "warehouse");
        engine = new Engine(new EngineSettings(256 << 20, 2, data.resolve("spill"), List.of(data)), allocator);
        cache = new FlashCache(engine, 100 << 20, () -> 0, meters);
        store = new SegmentStore(folder, engine, OpenKeys.NONE, allocator);
        first = write();
        second = write();
    }

    @AfterEach
    void stop() {
        cache.close();
        engine.close();
        folder.close();
        allocator.close();
    }

    @Test
    void committedDeletesLeaveTheCacheAndOlderSnapshotsReadTheFile() throws IOException {
        Segment thinned = first.minus(committed(every(7)));
        Segment thinner = thinned.minus(committed(every(5)));
        for (Segment version : List.of(first, thinned, thinner)) {
            check(version, second);
            settle();
            check(version, second);
            assertThat(sql(read(version, second))).doesNotContain(FILTER, FILE);
        }

        for (Segment older : List.of(first, thinned)) {
            check(older, second);
            assertThat(sql(read(older, second))).contains(FILE, "cache_");
        }
        check(thinner, second, write());
        settle();
        assertThat(meters.get("granary.flash.cache.segments").gauge().value()).isEqualTo(3);
    }

    @Test
    void uncommittedDeletesAreOnlyFilteredOut() {
        check(first, second);
        settle();

        check(first, second.minus(every(3)));
        settle();

        assertThat(sql(read(first, second.minus(every(3))))).contains(FILTER).doesNotContain(FILE);
        assertThat(sql(read(first, second))).doesNotContain(FILTER, FILE);
        check(first, second);
    }

    @Test
    void rowsStayUntilEarlierReadersHaveTheirSnapshots() throws IOException {
        check(first);
        settle();

        try (FlashCache.Reads reads =
                cache.reads(store, new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), new Cancellation())) {
            String whole = reads.scan(read(first), false).orElseThrow();
            for (int i = 0; i < 10; i++) {
                check(first.minus(committed(every(2))));
            }
            BatchReader streaming = engine.execute(text(whole), Map.of(), new Cancellation());
            reads.started();
            settle();
            assertThat(rows(streaming)).hasSize(ROWS);
        }
    }

    @Test
    void aConditionThatCanFailNeverSeesADeletedRow() throws IOException {
        RoaringBitmap zero = RoaringBitmap.bitmapOf(0);
        String fallible = " t WHERE CASE WHEN c1 = 0 THEN error('deleted') ELSE c1 END < 3";
        for (DeletionVector vector : List.of(
                DeletionVector.uncommitted(zero),
                DeletionVector.uncommitted(zero),
                committed(DeletionVector.uncommitted(zero)))) {
            Fragment count = new Fragment(
                    List.of(
                            new Fragment.Text("SELECT count(*), min(c1) FROM "),
                            read(first.minus(vector)),
                            new Fragment.Text(fallible)),
                    Set.of());
            assertThat(query(count)).containsExactly(row(2, 1));
            settle();
            assertThat(query(count)).containsExactly(row(2, 1));
            assertThat(query(select("min(c1)", read(first.minus(vector))))).containsExactly(row(1));
        }
    }

    /** Compares each segment's live rows, and their addresses, with its vector. */
    private void check(Segment... segments) {
        List<List<Datum>> expected = new ArrayList<>();
        for (Segment segment : segments) {
            long sum = IntStream.range(0, ROWS)
                    .filter(i -> !segment.deleted().contains(i))
                    .asLongStream()
                    .sum();
            expected.add(row(RowAddress.keyOf(segment.id()), segment.liveRows(), sum, 0));
        }
        String columns = "SELECT %s, count(*), sum(c1)::BIGINT, count(*) FILTER (c1 <> %s) FROM "
                .formatted(
                        TableRead.columnName(RowAddress.SEGMENT.id()), TableRead.columnName(RowAddress.POSITION.id()));
        assertThat(query(new Fragment(
                        List.of(new Fragment.Text(columns), read(segments), new Fragment.Text(" t GROUP BY 1")),
                        Set.of())))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private static DeletionVector every(int step) {
        return DeletionVector.uncommitted(RoaringBitmap.bitmapOf(
                IntStream.range(0, ROWS / step).map(i -> i * step).toArray()));
    }

    private static DeletionVector committed(DeletionVector vector) throws IOException {
        return DeletionVector.decode(ByteBuffer.wrap(vector.encode()), true);
    }

    private Segment write() {
        try (BatchReader rows =
                engine.execute(text("SELECT * FROM range(" + ROWS + ")"), Map.of(), new Cancellation())) {
            return store.write(
                    new SegmentSpec(Compression.NONE, layout(PhysicalType.INT64), List.of(), 0),
                    rows,
                    new Cancellation());
        }
    }

    private static TableRead read(Segment... segments) {
        return new TableRead(
                1,
                FlashCachePolicy.KEEP,
                Map.of(1, PhysicalType.INT64),
                List.of(1, RowAddress.SEGMENT.id(), RowAddress.POSITION.id()),
                Stream.of(segments).map(TableRead.SegmentFile::of).toList(),
                Set.of());
    }

    private List<List<Datum>> query(Fragment fragment) {
        List<List<Datum>> result = new ArrayList<>();
        new Cell(store, new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), engine, cache)
                .execute(
                        fragment,
                        Map.of(),
                        false,
                        new Cancellation(),
                        (reader, lastCheck) -> result.addAll(rows(reader)));
        return result;
    }

    private String sql(TableRead read) {
        try (FlashCache.Reads reads =
                cache.reads(store, new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), new Cancellation())) {
            return reads.scan(read, false).orElseThrow();
        }
    }

    private void settle() {
        await(() -> meters.get("granary.flash.cache.pending.segments").gauge().value() == 0);
    }
}
