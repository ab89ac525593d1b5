package dev.granary.catalog.lifecycle;

import com.google.protobuf.ByteString;
import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.store.CatalogStore;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.model.redo.RedoRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Deletes the redo that nothing can need any more. Three kinds of record stay, without their changes: those with a
 * receipt, so that an idempotency key holds for good; the last of each epoch, by which sites that have been apart find
 * where their histories part; and the very first, by which a restore knows that it has landed.
 */
public final class Trimmer {
    /** Well within a sweep's deadline. The next sweep goes on. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private record Batch(String runId, long afterScn, List<ByteString> records) {}

    private final CommitLog log;

    public Trimmer(CommitLog log) {
        this.log = log;
    }

    /** Trims the commits made before a time, as far as the retention window and the other sites allow. */
    public void trimBefore(Instant time) {
        long end = System.nanoTime() + PATIENCE.toNanos();
        boolean more;
        do {
            more = trim(log.betweenCommits(store -> next(time, store)), time);
        } while (more && end - System.nanoTime() > 0);
    }

    private Batch next(Instant time, CatalogStore store) {
        long after = store.lifecycle().trimmedScn();
        long upTo = Math.min(store.lastUnusedScn(), log.sharedScn());
        boolean due = after < upTo
                && store.recordFrom(after + 1)
                        .filter(first -> isBefore(first, time))
                        .isPresent();
        return new Batch(log.runId(), after, due ? store.redoBetween(after, upTo) : List.of());
    }

    /** Commits go on while the records are decoded. */
    private boolean trim(Batch batch, Instant time) {
        List<RedoRecord> records = batch.records().stream()
                .map(content -> LoggedRecord.of(content).record())
                .takeWhile(record -> isBefore(record, time))
                .toList();
        return !records.isEmpty()
                && log.betweenCommits(store -> {
                    if (!batch.runId().equals(log.runId()) || store.lifecycle().trimmedScn() != batch.afterScn()) {
                        return false;
                    }
                    long last = records.get(records.size() - 1).scn();
                    store.trimUpTo(
                            last,
                            remainsOf(
                                    records,
                                    batch.afterScn() == 0,
                                    store.recordFrom(last + 1).orElseThrow()));
                    return true;
                });
    }

    private static List<LoggedRecord> remainsOf(List<RedoRecord> records, boolean fromStart, RedoRecord following) {
        List<LoggedRecord> remains = new ArrayList<>();
        for (int i = 0; i < records.size(); i++) {
            RedoRecord record = records.get(i);
            RedoRecord next = i + 1 < records.size() ? records.get(i + 1) : following;
            if (!record.receipt().isEmpty() || record.epoch() != next.epoch() || (fromStart && i == 0)) {
                remains.add(LoggedRecord.of(record.withoutChanges()));
            }
        }
        return remains;
    }

    private static boolean isBefore(RedoRecord record, Instant time) {
        return record.timeMillis() < time.toEpochMilli();
    }
}
