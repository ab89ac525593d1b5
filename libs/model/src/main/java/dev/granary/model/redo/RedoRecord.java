package dev.granary.model.redo;

import java.util.List;

/** A commit as the log keeps it. */
public record RedoRecord(long epoch, long scn, long timeMillis, String commitId, String receipt, List<Change> changes) {
    public RedoRecord {
        changes = List.copyOf(changes);
    }

    /** What is left of it once the log is trimmed. It still tells the commit from any other. */
    public RedoRecord withoutChanges() {
        return new RedoRecord(epoch, scn, timeMillis, commitId, receipt, List.of());
    }
}
