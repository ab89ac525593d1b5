package dev.granary.model.guard;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Seal;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.DeleteRows;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.segment.Fingerprint;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A commit that only a replaced primary has, described for whoever must make it again. */
public record SetAsideCommit(long epoch, long scn, long timeMillis, List<Step> steps) {
    /**
     * One change.
     *
     * @param table null for one that changes no table's rows, or if the table was dropped since
     */
    public record Step(String kind, @Nullable String table, long rowsDeleted, List<File> files) {}

    /**
     * Rows that were added, as Parquet.
     *
     * @param columns by name in the file, the table's name for the column
     * @param seal null unless the file is encrypted
     * @param key the seal's, which may itself have been set aside
     */
    public record File(
            Fingerprint segment,
            long rows,
            long bytes,
            Map<String, String> columns,
            @Nullable Seal seal,
            @Nullable DataKey key) {}

    /** Its tables are named as they are in a later snapshot, and it lists only the files that are still kept. */
    public static SetAsideCommit of(RedoRecord record, Snapshot last, KeyRing keys, Predicate<Segment> kept) {
        return new SetAsideCommit(
                record.epoch(),
                record.scn(),
                record.timeMillis(),
                record.changes().stream()
                        .map(change -> step(change, last, keys, kept))
                        .toList());
    }

    /** False for the record that opens an epoch, and for compaction. */
    public static boolean changesContent(RedoRecord record) {
        return !record.changes().stream().allMatch(Change.ReplaceSegments.class::isInstance);
    }

    public List<File> files() {
        return steps.stream().flatMap(step -> step.files().stream()).toList();
    }

    private static Step step(Change change, Snapshot last, KeyRing keys, Predicate<Segment> kept) {
        Table table = change instanceof Change.OfLeaf ofLeaf ? last.tables().get(ofLeaf.tableId()) : null;
        return new Step(
                change.getClass().getSimpleName(),
                table == null ? null : table.definition().name().toString(),
                change instanceof DeleteRows deletion ? deletion.count() : 0,
                change.addition().stream()
                        .flatMap(append -> append.segments().stream())
                        .filter(kept)
                        .map(segment -> file(segment, table, keys))
                        .toList());
    }

    private static File file(Segment segment, @Nullable Table table, KeyRing keys) {
        Map<String, String> columns = new LinkedHashMap<>();
        for (Column column :
                table == null ? List.<Column>of() : table.definition().columns()) {
            StoredColumn stored = segment.column(column.id());
            if (stored != null) {
                columns.put(stored.nameInFile(), column.name());
            }
        }
        Seal seal = segment.seal();
        DataKey key = seal == null ? null : keys.find(seal.keyId()).orElse(null);
        return new File(Fingerprint.of(segment), segment.rows(), segment.bytes(), columns, seal, key);
    }
}
