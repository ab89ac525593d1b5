package dev.granary.cell;

import static dev.granary.cell.RunningCells.await;
import static dev.granary.cell.RunningCells.row;
import static dev.granary.cell.RunningCells.select;
import static dev.granary.model.type.PhysicalType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.cell.segment.CellFolder;
import dev.granary.cell.segment.DiskWatch;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.protocol.cell.CellClient;
import dev.granary.protocol.cell.SegmentSpec;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceSecret;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Faults that no size, time or broken connection gives away. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilentDamageTest {
    private static final int ROWS = 150_000;
    private static final long SUM = (long) ROWS * (ROWS - 1) / 2;

    @TempDir
    private Path data;

    @Test
    void rotAfterTheFirstReadNeverReachesAnAnswer() throws IOException {
        try (RunningCells cells = start(0, Optional.empty())) {
            Segment segment = write(cells, ROWS);
            MappedByteBuffer bytes = map(segment);
            int spared = 0;
            for (int place = 0; place <= 16; place++) {
                int at = (int) ((bytes.limit() - 20L) * place / 16);
                bytes.put(at, bytes.get(at));
                assertThat(sum(cells, segment, 1, FlashCachePolicy.NONE)).isEqualTo(row(SUM));
                bytes.put(at, (byte) (bytes.get(at) ^ 1));
                try {
                    assertThat(sum(cells, segment, 1, FlashCachePolicy.NONE)).isEqualTo(row(SUM));
                    spared++;
                    assertDamaged(() -> sum(cells, segment, 2, FlashCachePolicy.NONE));
                } catch (GranaryException failure) {
                    assertThat(failure.code()).isEqualTo(ErrorCode.SEGMENT_DAMAGED);
                }
                bytes.put(at, (byte) (bytes.get(at) ^ 1));
            }
            assertThat(spared).as("places that only the other column needs").isBetween(6, 9);
        }
    }

    @Test
    void aSmallFileIsCheckedWholeAtEveryRead() throws IOException {
        try (RunningCells cells = start(0, Optional.empty())) {
            Segment segment = write(cells, 100);
            MappedByteBuffer bytes = map(segment);
            bytes.put(100, bytes.get(100));
            assertThat(sum(cells, segment, 1, FlashCachePolicy.NONE)).isEqualTo(row(4950));
            bytes.put(100, (byte) (bytes.get(100) ^ 1));
            assertDamaged(() -> sum(cells, segment, 1, FlashCachePolicy.NONE));
        }
    }

    @Test
    void aRottenFlashCacheFailsOneReadAndIsGivenUp() throws IOException {
        try (RunningCells cells = start(100 << 20, Optional.empty())) {
            Segment segment = write(cells, ROWS);
            sum(cells, segment, 1, FlashCachePolicy.DEFAULT);
            await(() -> cells.meters.get("granary.flash.cache.segments").gauge().value() == 1);
            // The save that follows a fill reads the file too.
            await(() -> cells.meters
                            .get("granary.flash.cache.unsaved.tables")
                            .gauge()
                            .value()
                    == 0);
            // This takes all the engine's memory, so that the cache is read from its file again.
            cells.query(RunningCells.text(
                    "SELECT max(h)::VARCHAR FROM (SELECT hash(i) h FROM range(7000000) r(i) ORDER BY 1 OFFSET 1)"));
            Path file =
                    data.resolve("cells/1/flash-cache").toFile().listFiles()[0].toPath();
            byte[] bytes = Files.readAllBytes(file);
            for (int at = 20_000; at < bytes.length; at += 100_000) {
                bytes[at] ^= 1;
            }
            Files.write(file, bytes, StandardOpenOption.WRITE);

            assertThatThrownBy(() -> sum(cells, segment, 1, FlashCachePolicy.DEFAULT))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.STORAGE_FAILURE);
            assertThat(sum(cells, segment, 1, FlashCachePolicy.DEFAULT)).isEqualTo(row(SUM));
        }
    }

    @Test
    void aDiskThatHangsIsNoticedUntilItAnswers() {
        AtomicLong clock = new AtomicLong();
        Deque<Runnable> hanging = new ArrayDeque<>();
        try (CellFolder folder = CellFolder.open(data, "cell-1", "warehouse")) {
            DiskWatch disk = new DiskWatch(folder, hanging::add, clock::get);
            List<Boolean> verdicts = new ArrayList<>();
            for (int seconds : new int[] {600, 29, 1, 600}) {
                clock.addAndGet(TimeUnit.SECONDS.toNanos(seconds));
                verdicts.add(disk.isHanging());
            }
            assertThat(verdicts).containsExactly(false, false, true, true);
            assertThat(hanging).hasSize(1);
            hanging.remove().run();
            assertThat(disk.isHanging()).isFalse();
        }
    }

    @Test
    void aRefusedCertificateMakesACellUnavailableSoThatOthersAreTried() {
        ServiceSecret other = new ServiceSecret("the secret of another warehouse");
        try (RunningCells cells = start(0, Optional.of(new Address.Network("127.0.0.1", 0)));
                Channels channels = new Channels(() -> other);
                BufferAllocator allocator = new RootAllocator();
                CellClient stranger = new CellClient(channels, allocator)) {
            assertThatThrownBy(() -> RunningCells.rows(
                            stranger.execute(cells.cell, RunningCells.text("SELECT 1"), Map.of(), new Cancellation())))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE)
                    .hasMessageContaining("certificate");
            assertThat(stranger.replicas().probe(List.of(cells.cell)).down()).containsExactly(cells.cell);
        }
    }

    private RunningCells start(long flashCacheBytes, Optional<Address.Network> address) {
        return new RunningCells(new CellSettings(data, "cell", 1, 48 << 20, flashCacheBytes, address));
    }

    private static Segment write(RunningCells cells, int rows) {
        return cells.write(
                "SELECT i, i FROM range(%d) r(i) ORDER BY hash(i)".formatted(rows),
                new SegmentSpec(Compression.NONE, RunningCells.layout(INT64, INT64), List.of(), 0));
    }

    /** Only the first write to a mapped page changes the file's times, so later ones are as silent as a disk's rot. */
    private MappedByteBuffer map(Segment segment) throws IOException {
        Path file = data.resolve("cells/1/segments/" + segment.id() + ".parquet");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
        }
    }

    private static List<Datum> sum(RunningCells cells, Segment segment, int column, FlashCachePolicy policy) {
        TableRead read = new TableRead(
                1, policy, Map.of(1, INT64, 2, INT64), List.of(column), List.of(SegmentFile.of(segment)), Set.of());
        return cells.query(select("sum(c" + column + ")", read)).get(0);
    }

    private static void assertDamaged(Runnable read) {
        assertThatThrownBy(read::run).hasFieldOrPropertyWithValue("code", ErrorCode.SEGMENT_DAMAGED);
    }
}
