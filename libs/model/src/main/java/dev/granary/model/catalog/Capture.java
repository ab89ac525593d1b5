package dev.granary.model.catalog;

import dev.granary.model.schema.TableHistory;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Publishes a table's changes to a topic.
 *
 * @param withSnapshot whether it begins with the rows that the table has
 */
public record Capture(
        ObjectName name,
        long tableId,
        String topic,
        List<Integer> keyIds,
        boolean withSnapshot,
        Progress progress,
        Run run)
        implements Pipe {
    /**
     * How far it has come.
     *
     * @param series random, and new after each RESET
     * @param scn every change up to it is in the topic, unless the snapshot is due
     * @param stamp the table's {@link TableHistory#stampOf stamp} at that SCN
     */
    public record Progress(long series, long scn, long stamp, boolean snapshotDue, long records, long millis) {
        public static Progress from(Snapshot now, long tableId, boolean snapshotDue) {
            long series = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
            return new Progress(series, now.scn(), TableHistory.stampOf(now.table(tableId)), snapshotDue, 0, 0);
        }
    }

    public Capture {
        keyIds = List.copyOf(keyIds);
    }

    /** The oldest SCN that some capture has yet to read on from, or the largest number if none has. */
    public static long oldestNeededScn(Snapshot snapshot) {
        return snapshot.objects(Namespace.PIPE, Capture.class)
                .filter(capture -> capture.isBehind(snapshot))
                .mapToLong(capture -> capture.progress.scn)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Whether the table's rows may have changed since its SCN. */
    public boolean isBehind(Snapshot snapshot) {
        Table table = snapshot.tables().get(tableId);
        return table != null && TableHistory.stampOf(table) != progress.stamp;
    }

    @Override
    public Capture with(Run changed) {
        return new Capture(name, tableId, topic, keyIds, withSnapshot, progress, changed);
    }

    public Capture with(Progress changed) {
        return new Capture(name, tableId, topic, keyIds, withSnapshot, changed, run);
    }
}
