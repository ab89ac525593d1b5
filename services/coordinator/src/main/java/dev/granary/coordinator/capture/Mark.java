package dev.granary.coordinator.capture;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import dev.granary.coordinator.kafka.TopicWriter;
import dev.granary.model.catalog.Capture;
import java.util.List;

/**
 * What a capture leaves in Kafka with each transaction.
 *
 * @param cut whether the topic also has a part of what follows
 * @param commit tells the commit at the SCN from another warehouse's; empty where the log does not reach back to it
 */
record Mark(long series, long scn, long stamp, boolean snapshotDue, long records, boolean cut, String commit) {
    private static final int FIELDS = 6;

    static Mark of(Capture.Progress at, boolean cut, String commit) {
        return new Mark(at.series(), at.scn(), at.stamp(), at.snapshotDue(), at.records(), cut, commit);
    }

    static Mark of(TopicWriter.Bookmark stored) {
        List<String> parts = Splitter.on(' ').limit(FIELDS).splitToList(stored.note());
        return new Mark(
                Long.parseLong(parts.get(0)),
                stored.number(),
                Long.parseLong(parts.get(1)),
                Boolean.parseBoolean(parts.get(2)),
                Long.parseLong(parts.get(3)),
                Boolean.parseBoolean(parts.get(4)),
                parts.get(5));
    }

    TopicWriter.Bookmark stored() {
        return new TopicWriter.Bookmark(scn, Joiner.on(' ').join(series, stamp, snapshotDue, records, cut, commit));
    }

    boolean isPast(Capture.Progress known) {
        return scn > known.scn() || (scn == known.scn() && snapshotDue != known.snapshotDue());
    }
}
