package dev.granary.catalog.lifecycle;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import dev.granary.catalog.log.CommitLog;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.RedoRecord;
import dev.granary.model.schema.TableHistory;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.ListChangesRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds what the commits of the retention window did to a table's rows, by replaying them. */
final class Changes {
    private static final int REMEMBERED = 32;

    private record Point(String runId, long scn) {}

    private final CommitLog log;
    private final History history;

    /** Where recent answers began and ended, which is where the next question mostly starts. */
    private final Cache<Point, Snapshot> known = CacheBuilder.newBuilder()
            .maximumSize(REMEMBERED)
            .softValues()
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    Changes(CommitLog log, History history) {
        this.log = log;
        this.history = history;
    }

    TableHistory list(ListChangesRequest request) {
        String runId = log.runId();
        long id = request.getTableId();
        Snapshot start = start(request, runId);
        Snapshot snapshot = start;
        List<TableHistory.Step> steps = new ArrayList<>();
        long rows = 0;
        for (ByteString content : log.betweenCommits(store -> store.redoBetween(start.scn(), request.getUpToScn()))) {
            if (rows >= request.getEnoughRows()) {
                break;
            }
            RedoRecord record = ModelCodec.decode(content, RedoRecord.class);
            Table before = snapshot.tables().get(id);
            snapshot = snapshot.apply(record);
            Optional<TableHistory.Step> step =
                    TableHistory.Step.of(record, before, snapshot.tables().get(id));
            step.ifPresent(steps::add);
            rows += step.map(TableHistory.Step::rows).orElse(0L);
        }
        if (!runId.equals(log.runId()) || (snapshot.scn() == start.scn() && start.scn() < request.getUpToScn())) {
            throw new GranaryException(ErrorCode.CONCURRENT_CHANGE, "The warehouse's history was replaced meanwhile");
        }
        known.put(new Point(runId, start.scn()), start);
        known.put(new Point(runId, snapshot.scn()), snapshot);
        return new TableHistory(start.scn(), snapshot.scn(), stampIn(snapshot, id), steps);
    }

    private Snapshot start(ListChangesRequest request, String runId) {
        long oldest = log.betweenCommits(store -> store.lifecycle().oldestScn());
        if (request.getAfterScn() < oldest && request.hasStamp()) {
            Snapshot first = history.snapshotAt(oldest);
            if (stampIn(first, request.getTableId()) == request.getStamp()) {
                return first;
            }
        }
        Snapshot remembered = known.getIfPresent(new Point(runId, request.getAfterScn()));
        return remembered != null && remembered.scn() >= oldest
                ? remembered
                : history.snapshotAt(request.getAfterScn());
    }

    private static long stampIn(Snapshot snapshot, long tableId) {
        Table table = snapshot.tables().get(tableId);
        return table == null ? 0 : TableHistory.stampOf(table);
    }
}
