package dev.granary.cell;

import static dev.granary.cell.RunningCells.await;
import static dev.granary.cell.RunningCells.layout;
import static dev.granary.cell.RunningCells.rows;
import static dev.granary.cell.RunningCells.select;
import static dev.granary.cell.RunningCells.text;
import static dev.granary.model.type.PhysicalType.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.arrow.BatchReader;
import dev.granary.cell.cache.FlashCache;
import dev.granary.cell.segment.CellFolder;
import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.cell.sweep.Sweeper;
import dev.granary.engine.Engine;
import dev.granary.engine.EngineSettings;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.Star;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.protocol.cell.SegmentSpec;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceServer;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.encryption.OpenKeys;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.LifecycleServiceGrpc;
import dev.granary.protocol.wire.SweepReply;
import dev.granary.protocol.wire.SweepRequest;
import io.grpc.stub.StreamObserver;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** What a cell makes of the cache that it finds at its start. Each segment's rows hold the numbers below {@link #ROWS}. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CacheRestartTest {
    private static final int ROWS = 150_000;
    private static final long SUM = (long) ROWS * (ROWS - 1) / 2;
    private static final String FILE = "parquet";

    private final BufferAllocator allocator = new RootAllocator();
    private final AtomicLong clock = new AtomicLong();

    @TempDir
    Path data;

    private MeterRegistry meters;
    private CellFolder folder;
    private Engine engine;
    private FlashCache cache;
    private SegmentStore store;
    private Loans loans;
    private Segment first;
    private Segment second;

    @BeforeEach
    void fill() {
        start(100);
        first = write();
        second = write();
        warm(first, second);
    }

    @AfterEach
    void end() {
        stop();
        allocator.close();
    }

    @Test
    void theCacheOutlivesRestartsAndGoesOnGrowing() {
        restart();
        restart();
        assertThat(sql(first, second)).doesNotContain(FILE, "WHERE");
        assertThat(gauge("bytes")).isEqualTo(only(folder.flashCache()).toFile().length());
        assertThat(sum(second)).isEqualTo(SUM);

        Segment third = write();
        warm(first, second, third);
        restart();

        assertThat(sql(first, second, third)).doesNotContain(FILE);
        assertThat(sum(first, second, third)).isEqualTo(3 * SUM);
    }

    @Test
    void deletedRowsStayDeletedAndComeBackWithAnEarlierHistory() throws IOException {
        Segment thinned = without(first, 7, 100_000);
        warm(thinned, second);
        restart();

        assertThat(sql(thinned, second)).doesNotContain(FILE, "WHERE");
        assertThat(sum(thinned, second)).isEqualTo(2 * SUM - 100_007);

        Segment otherwise = without(first, 8, 100_000);
        for (int read = 0; read < 5; read++) {
            assertThat(sum(otherwise, second)).isEqualTo(2 * SUM - 100_008);
            await(() -> gauge("pending.segments") == 0);
            clock.addAndGet(Duration.ofMinutes(1).toNanos());
        }
        await(() -> !sql(otherwise, second).contains(FILE));
        assertThat(sum(otherwise, second)).isEqualTo(2 * SUM - 100_008);
        assertThat(sum(first, second)).isEqualTo(2 * SUM);
    }

    @Test
    void aManifestFromBeforeTheFilesLastChangeIsNotBelieved() throws IOException {
        stop();
        Path manifest = only(folder.flashCacheManifests());
        byte[] earlier = Files.readAllBytes(manifest);
        start(100);
        warm(without(first, 7), second);
        stop();
        Files.write(manifest, earlier);

        assertStartsEmpty(100);
    }

    @ParameterizedTest
    @ValueSource(strings = {"flash-cache", "flash-cache-manifests"})
    void aFileThatIsCutChangedOrMissingIsGivenUp(String name) throws IOException {
        for (int fault = 0; fault < 3; fault++) {
            stop();
            Path file = only(data.resolve(name));
            byte[] bytes = Files.readAllBytes(file);
            bytes[bytes.length / 2] ^= 1;
            switch (fault) {
                case 0 -> Files.write(file, bytes);
                case 1 -> Files.write(file, Arrays.copyOf(bytes, 9));
                default -> Files.delete(file);
            }
            assertStartsEmpty(100);
            warm(first, second);
        }
    }

    @Test
    void aManifestOfAnotherVersionIsGivenUp() throws IOException {
        stop();
        Path manifest = only(folder.flashCacheManifests());
        Files.writeString(manifest, Files.readString(manifest).replaceFirst("cache 1 ", "cache 2 "));

        assertStartsEmpty(100);
    }

    @Test
    void rotInAnyBlockGivesNoWrongAnswerAndSparesTheEngine() throws IOException {
        Segment small = write(10);
        for (int block = 0; ; block++) {
            stop();
            Path file = only(folder.flashCache());
            FileTime modified = Files.getLastModifiedTime(file);
            byte[] bytes = Files.readAllBytes(file);
            int place = 20_000 + block * (256 << 10);
            if (place >= bytes.length) {
                start(100);
                return;
            }
            bytes[place] ^= 1;
            Files.write(file, bytes);
            Files.setLastModifiedTime(file, modified);
            start(100);

            cache.preload(loans, read(small));
            await(() -> gauge("pending.segments") == 0);
            try {
                assertThat(sum(first, second, small)).isEqualTo(2 * SUM + 45);
            } catch (GranaryException failure) {
                assertThat(failure.code()).isEqualTo(ErrorCode.STORAGE_FAILURE);
                assertThat(sum(first, second, small)).isEqualTo(2 * SUM + 45);
            }
            assertThat(engine.isUsable()).isTrue();

            stop();
            assertStartsEmpty(0);
            restart();
            warm(first, second);
        }
    }

    @Test
    void aSmallerCacheKeepsWithinItsSize() {
        stop();
        assertStartsEmpty(1);
    }

    @Test
    void rowsDoNotOutstayTheirSegments() {
        restart();
        store.deleteIfUnchanged(first.id(), store.stamp(first.id()));
        clock.addAndGet(Duration.ofMinutes(2).toNanos());
        cache.preload(loans, new TableRead(2, FlashCachePolicy.KEEP, Map.of(), List.of(), List.of(), Set.of()));
        await(() -> gauge("bytes") == 0);
        assertThat(folder.flashCache()).isEmptyDirectory();

        warm(second);
        store.deleteIfUnchanged(second.id(), store.stamp(second.id()));
        restart();
        assertThat(folder.flashCache()).isEmptyDirectory();
    }

    @Test
    void aDroppedJoinIndexLeavesTheCacheThoughPiecesAndPreloadsDoNotNameIt() {
        TableRead plain = read(first, second);
        TableRead joining = joining(write(10));
        await(() -> scan(joining, false).isPresent() && gauge("pending.segments") == 0);
        Path withIndex = settledFile();
        restart();

        scan(plain, true);
        cache.preload(loans, plain);
        assertThat(settledFile()).isEqualTo(withIndex);

        warm(first, second);
        assertThat(settledFile()).isNotEqualTo(withIndex);
        assertThat(sum(first, second)).isEqualTo(2 * SUM);
    }

    @Test
    void aJoinIndexGoesWithItsDimensionThoughTheFactsAreNotRead() {
        Segment dimension = write(10);
        TableRead joining = joining(dimension);
        await(() -> scan(joining, false).isPresent() && gauge("pending.segments") == 0);
        Path withIndex = settledFile();
        store.deleteIfUnchanged(dimension.id(), store.stamp(dimension.id()));

        sweep(dimension);
        assertThat(settledFile()).as("another cell still has the dimension").isEqualTo(withIndex);

        sweep();
        assertThat(settledFile()).isNotEqualTo(withIndex);
        assertThat(sql(first, second)).doesNotContain(FILE);
        assertThat(sum(first, second)).isEqualTo(2 * SUM);
    }

    @Test
    void aTableThatIsNoLongerReadLosesEachSegmentThatGoes() {
        Path whole = settledFile();
        store.deleteIfUnchanged(first.id(), store.stamp(first.id()));
        sweep();
        assertThat(gauge("segments")).as("a read may yet come").isEqualTo(2);

        clock.addAndGet(Duration.ofMinutes(2).toNanos());
        sweep();
        assertThat(settledFile()).isNotEqualTo(whole);
        assertThat(gauge("segments")).isEqualTo(1);

        store.deleteIfUnchanged(second.id(), store.stamp(second.id()));
        sweep();
        await(() -> gauge("bytes") == 0);
        assertThat(folder.flashCache()).isEmptyDirectory();
    }

    @Test
    void aBorrowedFileAndItsCopyGoWithTheLendersSegment() throws IOException {
        Segment lent = write(10);
        Path file = data.resolve("segments/" + lent.id() + ".parquet");
        byte[] bytes = Files.readAllBytes(file);
        Files.delete(file);
        loans = new Loans(store, (segment, lender, out, cancellation) -> out.write(bytes), System::nanoTime);
        try (Loans.Hold hold = loans.new Hold();
                FlashCache.Reads reads = cache.reads(loans.store(), loans, new Cancellation())) {
            hold.borrow(SegmentFile.of(lent), new CellInfo("lender", "nowhere"), new Cancellation());
            reads.scan(read(lent), false);
        }
        await(() -> gauge("segments") == 3);
        clock.addAndGet(Duration.ofMinutes(2).toNanos());

        sweep(lent);
        assertThat(gauge("segments")).isEqualTo(3);
        assertThat(data.resolve("borrowed")).isNotEmptyDirectory();

        sweep();
        assertThat(gauge("segments")).isEqualTo(2);
        assertThat(data.resolve("borrowed")).isEmptyDirectory();
    }

    @Test
    void aStartShutsOtherUsersOutOfTheCache() throws IOException {
        Files.setPosixFilePermissions(folder.flashCache(), PosixFilePermissions.fromString("rwxrwxrwx"));
        restart();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.flashCache())))
                .isEqualTo("rwx------");
    }

    /** Sweeps with a catalog that wants this cell's files kept, and has only these segments on other cells. */
    private void sweep(Segment... elsewhere) {
        List<String> placed = Stream.of(elsewhere).map(Segment::id).toList();
        try (Channels channels = new Channels();
                ServiceServer catalog = ServiceServer.inProcess(new LifecycleServiceGrpc.LifecycleServiceImplBase() {
                    @Override
                    public void sweep(SweepRequest request, StreamObserver<SweepReply> caller) {
                        Statuses.answer(
                                caller,
                                () -> SweepReply.newBuilder()
                                        .setWarehouseId(request.getWarehouseId())
                                        .setNextSweepMillis(Integer.MAX_VALUE)
                                        .addAllDelete(request.getFilesList().stream()
                                                .filter(file ->
                                                        request.getAbandoned() && !placed.contains(file.getSegmentId()))
                                                .toList())
                                        .build());
                    }
                })) {
            new Sweeper(loans, cache, new LifecycleClient(channels.to(catalog.address())), meters).close();
        }
    }

    private TableRead joining(Segment dimension) {
        Arrangement.Link link =
                new Arrangement.Link(Arrangement.FACTS, List.of(1), List.of(1), List.of(2), read(dimension));
        Arrangement indexed = new Arrangement(List.of(new Arrangement.Coding(List.of(link))), List.of());
        TableRead plain = read(first, second);
        return new TableRead(
                1,
                plain.flashCache(),
                plain.columnTypes(),
                plain.columnIds(),
                plain.segments(),
                Set.of(),
                new Star(indexed, Map.of(), List.of(new Star.Joined(0, 0, 2))));
    }

    private Path settledFile() {
        await(() ->
                gauge("pending.segments") == 0 && folder.flashCache().toFile().list().length == 1);
        return only(folder.flashCache());
    }

    private void assertStartsEmpty(int megabytes) {
        start(megabytes);
        assertThat(folder.flashCache()).isEmptyDirectory();
        assertThat(folder.flashCacheManifests()).isEmptyDirectory();
        assertThat(sum(first, second)).isEqualTo(2 * SUM);
    }

    private void start(int megabytes) {
        meters = new SimpleMeterRegistry();
        folder = CellFolder.open(data, "cell-1", "warehouse");
        engine = new Engine(new EngineSettings(256 << 20, 2, data.resolve("spill"), List.of(data)), allocator);
        cache = new FlashCache(engine, (long) megabytes << 20, clock::get, meters);
        store = new SegmentStore(folder, engine, OpenKeys.NONE, allocator);
        loans = new Loans(store, RunningCells.NO_LENDERS, System::nanoTime);
        cache.restore(loans);
    }

    private void stop() {
        cache.close();
        engine.close();
        folder.close();
    }

    private void restart() {
        stop();
        start(100);
    }

    private Segment write() {
        return write(ROWS);
    }

    /** The second column is there to fill blocks. */
    private Segment write(int count) {
        Fragment numbers = text("SELECT i, (hash(i) >> 40)::BIGINT FROM range(%d) r(i)".formatted(count));
        try (BatchReader rows = engine.execute(numbers, Map.of(), new Cancellation())) {
            return store.write(
                    new SegmentSpec(Compression.NONE, layout(INT64, INT64), List.of(), 0), rows, new Cancellation());
        }
    }

    private static Segment without(Segment segment, int... positions) throws IOException {
        byte[] encoded =
                DeletionVector.uncommitted(RoaringBitmap.bitmapOf(positions)).encode();
        return segment.minus(DeletionVector.decode(ByteBuffer.wrap(encoded), true));
    }

    private static TableRead read(Segment... segments) {
        List<SegmentFile> files = Stream.of(segments).map(SegmentFile::of).toList();
        return new TableRead(1, FlashCachePolicy.KEEP, Map.of(1, INT64, 2, INT64), List.of(1, 2), files, Set.of());
    }

    private long sum(Segment... segments) {
        List<List<Datum>> result = new ArrayList<>();
        new Cell(store, loans, engine, cache)
                .execute(
                        select("sum(c1), sum(c2)", read(segments)),
                        Map.of(),
                        false,
                        new Cancellation(),
                        (reader, lastCheck) -> result.addAll(rows(reader)));
        return ((Datum.Decimal) result.get(0).get(0)).value().longValueExact();
    }

    private String sql(Segment... segments) {
        return scan(read(segments), false).orElseThrow();
    }

    private Optional<String> scan(TableRead read, boolean piece) {
        try (FlashCache.Reads reads = cache.reads(store, loans, new Cancellation())) {
            return reads.scan(read, piece);
        }
    }

    private void warm(Segment... segments) {
        sum(segments);
        await(() -> gauge("pending.segments") == 0);
    }

    private long gauge(String name) {
        return (long) meters.get("granary.flash.cache." + name).gauge().value();
    }

    private static Path only(Path folder) {
        File[] files = folder.toFile().listFiles();
        assertThat(files).hasSize(1);
        return files[0].toPath();
    }
}
