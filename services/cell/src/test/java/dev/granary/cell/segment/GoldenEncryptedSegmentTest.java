package dev.granary.cell.segment;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.granary.arrow.ArrowValues;
import dev.granary.arrow.BatchReader;
import dev.granary.engine.Engine;
import dev.granary.engine.EngineSettings;
import dev.granary.engine.ParquetSegments;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.redo.ReplaceKeys;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.encryption.KeyFile;
import dev.granary.protocol.encryption.OpenKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GoldenEncryptedSegmentTest {
    private static final Path GOLDEN =
            Path.of("src/test/resources/golden/encrypted").toAbsolutePath();

    /** Warehouses hold such files. If this fails, as it might with another DuckDB, keep reading them. */
    @Test
    void aStoredSegmentOpensWithItsMasterKey(@TempDir Path spill) throws IOException {
        List<Change> changes = Files.readAllLines(GOLDEN.resolve("redo.jsonl")).stream()
                .map(line -> ModelCodec.decode(ByteString.copyFromUtf8(line), RedoRecord.class)
                        .changes()
                        .get(0))
                .toList();
        OpenKeys keys =
                new OpenKeys(new KeyFile(GOLDEN.resolve("master-keys")), ((ReplaceKeys) changes.get(0))::changed);
        Segment segment = ((Change.AppendSegments) changes.get(1)).segments().get(0);
        TableRead read = new TableRead(
                1,
                FlashCachePolicy.NONE,
                Map.of(2, PhysicalType.TEXT),
                List.of(2),
                List.of(TableRead.SegmentFile.of(segment)),
                Set.of());
        Fragment query = new Fragment(List.of(new Fragment.Text("SELECT * FROM "), read), Set.of());

        try (BufferAllocator allocator = new RootAllocator();
                Engine engine = new Engine(new EngineSettings(64 << 20, 1, spill, List.of(GOLDEN), true), allocator)) {
            ParquetSegments files = new ParquetSegments(
                    engine,
                    id -> GOLDEN.resolve("segment.parquet"),
                    seal -> keys.of(seal).bytes());
            try (BatchReader rows = engine.execute(
                    query,
                    Map.of(),
                    all -> files.scan(all, all.segments(), engine.deletedRows()),
                    new Cancellation())) {
                assertThat(rows.loadNextBatch()).isTrue();
                assertThat(ArrowValues.datum(rows.getVectorSchemaRoot().getVector(0), 0))
                        .isEqualTo(Datum.of("a"));
            }
        }
    }
}
