package dev.granary.cell;

import static dev.granary.cell.RunningCells.await;
import static dev.granary.cell.RunningCells.layout;
import static dev.granary.cell.RunningCells.row;
import static dev.granary.cell.RunningCells.rows;
import static dev.granary.cell.RunningCells.select;
import static dev.granary.cell.RunningCells.text;
import static dev.granary.model.catalog.FlashCachePolicy.DEFAULT;
import static dev.granary.model.catalog.FlashCachePolicy.KEEP;
import static dev.granary.model.catalog.FlashCachePolicy.NONE;
import static dev.granary.model.type.PhysicalType.INT32;
import static dev.granary.model.type.PhysicalType.INT64;
import static dev.granary.model.type.PhysicalType.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.protocol.cell.SegmentSpec;
import dev.granary.protocol.encryption.OpenKeys;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each segment's rows hold one power of two, so a sum says exactly which segments were read, and how often. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FlashCacheTest {
    private static final Map<Integer, PhysicalType> TYPES = Map.of(1, INT64, 2, TEXT);
    private static final int ROWS = 1000;
    /** About 2 MB as a file, so that a cache of 7 MB admits two such segments. */
    private static final int MANY_ROWS = 60_000;

    private final BufferAllocator allocator = new RootAllocator();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final AtomicLong clock = new AtomicLong();
    private final AtomicLong fillerStep = new AtomicLong();

    @TempDir
    Path data;

    private CellFolder folder;
    private Engine engine;
    private FlashCache cache;
    private SegmentStore store;

    private void start(int megabytes) {
        folder = CellFolder.open(data, "cell-1", "warehouse");
        engine = new Engine(new EngineSettings(256 << 20, 2, data.resolve("spill"), List.of(data)), allocator);
        cache = new FlashCache(engine, (long) megabytes << 20, this::now, meters);
        store = new SegmentStore(folder, engine, OpenKeys.NONE, allocator);
    }

    @AfterEach
    void stop() {
        cache.close();
        engine.close();
        folder.close();
        allocator.close();
    }

    @Test
    void thePolicySaysWhenSegmentsAreCached() {
        start(100);
        SegmentFile segment = write(0, ROWS);

        cache.preload(new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), read(1, DEFAULT, segment));
        warm(read(2, NONE, segment));
        assertThat(gauge("segments")).isZero();

        cache.preload(new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), read(3, KEEP, segment));
        warm(read(1, DEFAULT, segment));
        assertThat(gauge("segments")).isEqualTo(2);
        assertThat(gauge("bytes")).isEqualTo(bytesOnDisk()).isPositive();

        warm(read(1, NONE, segment));
        warm(read(3, NONE, segment));
        await(() -> gauge("bytes") == 0);
        assertThat(folder.flashCache()).isEmptyDirectory();
    }

    @Test
    void aReadThatBypassesTheCacheLeavesItAsItWasAndChecksItsFiles() throws IOException {
        start(100);
        SegmentFile[] all = segments(2);
        warm(read(1, DEFAULT, all[0]));
        warm(read(1, FlashCachePolicy.BYPASS, all));
        assertThat(gauge("segments")).isEqualTo(1);
        assertThat(sql(read(1, DEFAULT, all[0]))).doesNotContain("parquet");

        Files.write(data.resolve("segments/" + all[0].id() + ".parquet"), new byte[] {1});
        assertThatThrownBy(() -> sql(read(1, FlashCachePolicy.BYPASS, all))).hasMessageContaining("damaged");
    }

    @Test
    void theFilterIsLeftOutOnlyWhenEveryCachedRowMayBeRead() {
        start(100);
        SegmentFile[] all = segments(5);
        warm(read(1, DEFAULT, all));

        assertThat(sql(read(1, DEFAULT, all))).doesNotContain("WHERE", "parquet");
        assertThat(sql(sparing(read(1, DEFAULT, all[1]), all[0], all[2], all[3], all[4])))
                .doesNotContain("WHERE");
        TableRead bridged = sparing(read(1, DEFAULT, all[0], all[2]), all[1], all[3]);
        assertThat(sql(bridged)).endsWith("BETWEEN 0 AND 2");
        assertThat(sum(read(1, DEFAULT, all[0], all[2], all[3]))).isEqualTo(0b1101L * ROWS);
    }

    @Test
    void aReadOfAFewSegmentsScansNoHarmlessOnes() {
        start(100);
        SegmentFile[] all = segments(24);
        warm(read(1, DEFAULT, all));

        assertThat(sum(sparing(read(1, DEFAULT, all[5]), all))).isEqualTo((1L << 5) * ROWS);
        assertThat(sum(sparing(read(1, DEFAULT, all[2], all[3], all[20]), all)))
                .isEqualTo((0b1100L + (1L << 20)) * ROWS);
    }

    @Test
    void cachedAndUncachedSegmentsOfAnyLayoutAreReadTogether() {
        start(100);
        SegmentFile narrow = write("SELECT 4 FROM range(" + ROWS + ")", INT32);
        SegmentFile[] wide = segments(2);
        warm(read(1, DEFAULT, wide[0], narrow));

        TableRead all = read(1, DEFAULT, wide[0], narrow, wide[1]);
        assertThat(sum(all)).isEqualTo(0b111L * ROWS);
        settle();
        assertThat(sql(all)).doesNotContain("parquet");
        assertThat(sum(read(1, DEFAULT, narrow, wide[1]))).isEqualTo(0b110L * ROWS);
        assertThat(query(select("count(c2)", all))).containsExactly(row(2 * ROWS));
    }

    @Test
    void aCachedTableIsCompressedAndHasStatistics() {
        start(100);
        TableRead read = read(1, DEFAULT, write("SELECT i % 50, 'x' FROM range(200000) r(i)", INT64, TEXT));
        warm(read);
        String table = sql(read).replaceFirst(".* FROM ", "");

        assertThat(query(text("SELECT bool_and(persistent AND compression <> 'Uncompressed')"
                        + " FROM pragma_storage_info('" + table + "')")))
                .containsExactly(List.of(new Datum.Bool(true)));
        assertThat(query(select("stats(c1)", read)).get(0).toString()).containsPattern("Approx Unique: [456]\\d\\b");
    }

    @Test
    void aFillWaitsForAReaderThatHasChosenNoFilterButNotForOneThatIsStreaming() {
        start(100);
        SegmentFile first = write(0, 400_000);
        warm(read(1, KEEP, first));

        try (FlashCache.Reads reads =
                cache.reads(store, new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), new Cancellation())) {
            String unfiltered = reads.scan(read(1, KEEP, first), false).orElseThrow();
            cache.preload(new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), read(1, KEEP, write(1, ROWS)));
            cache.preload(new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), read(2, KEEP, segments(2)));
            await(() -> gauge("pending.segments") <= 1);

            BatchReader streaming = engine.execute(text(unfiltered), Map.of(), new Cancellation());
            reads.started();
            settle();
            warm(read(1, NONE, first));
            assertThat(rows(streaming)).hasSize(400_000);
        }
    }

    @Test
    void segmentsThatNoReadNamesAgeOut() {
        start(100);
        SegmentFile[] all = segments(3);
        warm(read(1, DEFAULT, all));
        TableRead afterTruncate = read(1, DEFAULT, all[0], all[2]);

        assertThat(sql(afterTruncate)).contains("WHERE");
        pass(Duration.ofHours(1));
        warm(afterTruncate);
        assertThat(gauge("segments"))
                .as("one read and a long silence prove nothing")
                .isEqualTo(3);

        warm(afterTruncate);
        await(() -> gauge("segments") == 2 && folder.flashCache().toFile().list().length == 1);
        assertThat(sql(afterTruncate)).doesNotContain("WHERE", "parquet");
        assertThat(sum(afterTruncate)).isEqualTo(0b101L * ROWS);
    }

    @Test
    void aTableThatKeepsBeingFilledStillShedsWhatHasGone() {
        start(100);
        SegmentFile[] all = segments(6);
        warm(read(1, DEFAULT, all[0], all[1]));
        fillerStep.set(Duration.ofSeconds(30).toNanos());

        for (int end = 3; end <= all.length; end++) {
            warm(read(1, DEFAULT, List.of(all).subList(1, end).toArray(SegmentFile[]::new)));
        }

        await(() -> gauge("segments") == 5);
    }

    @Test
    void aPieceOfAScanAgesNoOtherSegment() {
        start(100);
        SegmentFile[] all = segments(3);
        warm(read(1, DEFAULT, all));
        Cell cell = new Cell(store, new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), engine, cache);
        for (int hour = 0; hour < 5; hour++) {
            cell.execute(
                    select("sum(c1)", read(1, DEFAULT, all[0])),
                    Map.of(),
                    true,
                    new Cancellation(),
                    (reader, lastCheck) -> assertThat(rows(reader)).containsExactly(List.of(Datum.of(ROWS))));
            pass(Duration.ofHours(1));
            settle();
        }
        assertThat(sql(read(1, DEFAULT, all))).doesNotContain("parquet");
    }

    @Test
    void aDroppedTableAndOutgrownTypesAgeOut() {
        start(100);
        SegmentFile segment = write(0, ROWS);
        warm(read(1, DEFAULT, segment));
        warm(read(2, DEFAULT, segment));
        TableRead widened = new TableRead(
                2, DEFAULT, Map.of(1, PhysicalType.wideDecimal(0)), List.of(1), List.of(segment), Set.of());

        for (int day = 0; day < 3; day++) {
            assertThat(sum(widened)).isEqualTo(ROWS);
            settle();
            pass(Duration.ofHours(23));
        }

        await(() -> gauge("segments") == 1 && folder.flashCache().toFile().list().length == 1);
        assertThat(sql(widened)).doesNotContain("parquet");
    }

    @Test
    void aFullCacheEvictsIdleTablesAndKeepTablesLast() {
        start(7);
        SegmentFile segment = write(0, MANY_ROWS);
        warm(read(1, KEEP, segment));
        pass(Duration.ofSeconds(1));
        warm(read(2, DEFAULT, segment));

        warm(read(3, DEFAULT, segment));
        assertThat(gauge("segments")).as("tables in use stay").isEqualTo(2);

        pass(Duration.ofMinutes(2));
        warm(read(3, DEFAULT, segment));
        assertThat(sql(read(1, KEEP, segment))).doesNotContain("parquet");
        assertThat(sql(read(3, DEFAULT, segment))).doesNotContain("parquet");

        warm(read(4, KEEP, segment));
        assertThat(sql(read(4, KEEP, segment))).doesNotContain("parquet");
        assertThat(sql(read(1, KEEP, segment))).doesNotContain("parquet");
        assertThat(bytesOnDisk()).isLessThanOrEqualTo(7 << 20);
    }

    @Test
    void aTableLargerThanTheCacheIsCachedInPartAndFollowsItsReaders() {
        start(7);
        SegmentFile[] all =
                IntStream.range(0, 5).mapToObj(bit -> write(bit, MANY_ROWS)).toArray(SegmentFile[]::new);
        warm(read(1, DEFAULT, all));
        assertThat(gauge("segments")).isBetween(1L, 4L);
        assertThat(bytesOnDisk()).isLessThanOrEqualTo(7 << 20);
        assertThat(sum(read(1, DEFAULT, all))).isEqualTo(0b11111L * MANY_ROWS);

        pass(Duration.ofHours(1));
        TableRead newest = sparing(read(1, DEFAULT, all[4]), all[0], all[1], all[2], all[3]);
        warm(newest);
        await(() -> !sql(newest).contains("parquet"));
        assertThat(sum(newest)).isEqualTo(0b10000L * MANY_ROWS);
    }

    @Test
    void rowsThatTakeFarMoreRoomThanTheirFileDoNotBreakTheBound() {
        start(7);
        TableRead read = read(1, DEFAULT, write("SELECT 1, repeat('x', 5000) FROM range(3000)", INT64, TEXT));

        warm(read);
        await(() -> bytesOnDisk() == 0);

        pass(Duration.ofMinutes(2));
        warm(read);
        assertThat(bytesOnDisk()).as("it is not tried again").isZero();
    }

    @Test
    void aFailedFillChangesNothingAndIsTriedAgainLater() throws IOException {
        start(100);
        SegmentFile[] all = segments(2);
        warm(read(1, KEEP, all[0]));
        Path file = data.resolve("segments/" + all[1].id() + ".parquet");
        byte[] whole = Files.readAllBytes(file);

        Files.writeString(file, "not Parquet at all");
        cache.preload(new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), read(1, KEEP, all));
        settle();
        assertThat(gauge("segments")).isEqualTo(1);

        Files.write(file, whole);
        pass(Duration.ofMinutes(2));
        warm(read(1, KEEP, all));
        assertThat(gauge("segments")).isEqualTo(2);
        assertThat(sum(read(1, KEEP, all))).isEqualTo(0b11L * ROWS);
    }

    @Test
    void aFailedFirstFillReportsItsCauseAndNoLostCopy() throws IOException {
        start(100);
        SegmentFile segment = write(0, ROWS);
        Files.writeString(data.resolve("segments/" + segment.id() + ".parquet"), "not Parquet at all");
        List<String> logged = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger(FlashCache.class.getName());
        logger.setFilter(line -> logged.add(line.getMessage()));
        try {
            cache.preload(new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), read(1, KEEP, segment));
            settle();
        } finally {
            logger.setFilter(null);
        }
        assertThat(logged).containsExactly("The flash cache could not take segments of table 1");
    }

    @Test
    void aDamagedFileIsFoundBeforeTheEngineReadsItAndSparesTheCachedCopy() throws IOException {
        start(100);
        SegmentFile[] all = segments(2);
        warm(read(1, DEFAULT, all[0]));

        Path file = store.folder().flashCache().resolveSibling("segments/" + all[1].id() + ".parquet");
        FileTime modified = Files.getLastModifiedTime(file);
        Files.write(file, new byte[(int) Files.size(file)]);
        Files.setLastModifiedTime(file, modified);

        assertThatThrownBy(() -> sum(read(1, DEFAULT, all))).hasMessageContaining("damaged or missing on cell");

        assertThat(sql(read(1, DEFAULT, all[0]))).doesNotContain("parquet");
        assertThat(sum(read(1, DEFAULT, all[0]))).isEqualTo(ROWS);
    }

    @Test
    void noRowIsDoubledOrLostWhileTheCacheChurns() {
        start(3);
        List<SegmentFile> all = List.of(segments(24));
        AtomicLong readsFromCache = new AtomicLong();

        List<CompletableFuture<Void>> readers = IntStream.range(0, 4)
                .mapToObj(seed -> CompletableFuture.runAsync(
                        () -> readAtRandom(new Random(seed), all, readsFromCache), work -> new Thread(work).start()))
                .toList();

        readers.forEach(CompletableFuture::join);
        assertThat(readsFromCache).hasPositiveValue();
    }

    /** Mostly a prefix that grows, as a table does, and now and then a jump in time or a gap. */
    private void readAtRandom(Random random, List<SegmentFile> all, AtomicLong readsFromCache) {
        for (int round = 0; round < 240; round++) {
            List<SegmentFile> chosen = new ArrayList<>();
            long expected = 0;
            boolean gaps = random.nextInt(5) == 0;
            for (int bit = 0; bit <= round / 4 % all.size(); bit++) {
                if (bit == 0 || !gaps || random.nextBoolean()) {
                    chosen.add(all.get(bit));
                    expected += (1L << bit) * ROWS;
                }
            }
            TableRead read = read(random.nextInt(3), DEFAULT, chosen.toArray(SegmentFile[]::new));
            assertThat(sum(read)).isEqualTo(expected);
            readsFromCache.addAndGet(sql(read).contains("cache_") ? 1 : 0);
            pass(Duration.ofSeconds(random.nextInt(20) == 0 ? 90 : 0));
        }
    }

    private SegmentFile[] segments(int count) {
        return IntStream.range(0, count).mapToObj(bit -> write(bit, ROWS)).toArray(SegmentFile[]::new);
    }

    private SegmentFile write(int bit, int rows) {
        return write("SELECT %d, md5(i::VARCHAR) FROM range(%d) r(i)".formatted(1L << bit, rows), INT64, TEXT);
    }

    private SegmentFile write(String sql, PhysicalType... types) {
        try (BatchReader rows = engine.execute(text(sql), Map.of(), new Cancellation())) {
            SegmentSpec spec = new SegmentSpec(Compression.NONE, layout(types), List.of(), 0);
            return SegmentFile.of(store.write(spec, rows, new Cancellation()));
        }
    }

    private static TableRead read(long tableId, FlashCachePolicy policy, SegmentFile... segments) {
        return new TableRead(tableId, policy, TYPES, List.of(1, 2), List.of(segments), Set.of());
    }

    private static TableRead sparing(TableRead read, SegmentFile... harmless) {
        Set<String> ids = Stream.of(harmless).map(SegmentFile::mark).collect(Collectors.toSet());
        return new TableRead(read.tableId(), read.flashCache(), TYPES, read.columnIds(), read.segments(), ids);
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

    private long sum(TableRead read) {
        return ((Datum.Decimal) query(select("sum(c1)", read)).get(0).get(0))
                .value()
                .longValueExact();
    }

    private String sql(TableRead read) {
        try (FlashCache.Reads reads =
                cache.reads(store, new Loans(store, RunningCells.NO_LENDERS, System::nanoTime), new Cancellation())) {
            return reads.scan(read, false).orElseThrow();
        }
    }

    private void warm(TableRead read) {
        sum(read);
        settle();
    }

    private void settle() {
        await(() -> gauge("pending.segments") == 0);
    }

    /** The filler's work takes time once it has a step. */
    private long now() {
        boolean filler = Thread.currentThread().getName().equals("granary-flash-cache");
        return clock.addAndGet(filler ? fillerStep.get() : 0);
    }

    private void pass(Duration time) {
        clock.addAndGet(time.toNanos());
    }

    private long gauge(String name) {
        return (long) meters.get("granary.flash.cache." + name).gauge().value();
    }

    private long bytesOnDisk() {
        return Stream.of(folder.flashCache().toFile().listFiles())
                .mapToLong(File::length)
                .sum();
    }
}
