package dev.granary.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.type.PhysicalType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class NativeTableTest extends EngineFixture {
    private NativeTable table;
    private int segments;

    @BeforeEach
    void createTable() {
        table = new NativeTable(engine, folder, "copy", Map.of(1, PhysicalType.INT64), Arrangement.NONE, false);
    }

    @AfterEach
    void dropTable() {
        table.drop();
    }

    /** A scan that starts while the table shrinks would miss its last rows. */
    @Test
    void noWriteOrCheckpointShortensTheTable() {
        append(20_000);
        append(20_000);
        deleteAllOf(0, 20_000);
        table.checkpoint();
        assertThat(query("SELECT count(*), max(rowid) + 1 FROM copy.segments")).containsExactly(row(20_000, 40_000));

        append(20_000);
        assertThat(query("SELECT count(*), max(rowid) + 1 FROM copy.segments")).containsExactly(row(40_000, 60_000));

        // So large a commit starts a checkpoint by itself.
        append(3_000_000);
        append(1);
        deleteAllOf(3, 3_000_000);
        assertThat(query("SELECT count(*), max(rowid) + 1 FROM copy.segments")).containsExactly(row(40_001, 3_060_001));
    }

    @Test
    void smallSegmentsShareARowGroup() {
        for (int i = 0; i < 20; i++) {
            append(2);
        }
        table.checkpoint();
        assertThat(query("SELECT count(DISTINCT row_group_id) FROM pragma_storage_info('copy.segments')"))
                .containsExactly(row(2));
    }

    private void append(long rows) {
        String id = "%032x".formatted(segments);
        update("COPY (SELECT range AS c1 FROM range(%d)) TO %s (FORMAT parquet)"
                .formatted(rows, Sql.path(folder.resolve(id))));
        table.append(
                new ParquetSegments(engine, folder::resolve, seal -> new byte[0]),
                List.of(new SegmentFile(
                        id, rows, "", List.of(new FileColumn(1, "c1", PhysicalType.INT64)), DeletionVector.NONE, null)),
                segments++,
                dimension -> "",
                new Cancellation());
    }

    private void deleteAllOf(int segment, long rows) {
        table.delete(
                Map.of(segment, DeletionVector.uncommitted(RoaringBitmap.bitmapOfRange(0, rows))), new Cancellation());
    }
}
