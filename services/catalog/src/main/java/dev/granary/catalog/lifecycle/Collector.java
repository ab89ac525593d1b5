package dev.granary.catalog.lifecycle;

import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.store.LifecycleStore;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.wire.SegmentCopy;
import dev.granary.protocol.wire.SweepReply;
import dev.granary.protocol.wire.SweepRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides which files a cell deletes. A file that the placement does not name is first marked with the current round.
 * Whoever may still read it or commit it began in that round or before, so it goes once all such work has ended.
 */
final class Collector {
    private record Mark(String stamp, long round) {}

    private final CommitLog log;
    private final Leases leases;
    private final Retention retention;

    /** By cell id and segment id. The log's lock guards them. Losing a mark only delays a deletion. */
    private final Map<String, Map<String, Mark>> marks = new HashMap<>();

    Collector(CommitLog log, Leases leases, Retention retention) {
        this.log = log;
        this.leases = leases;
        this.retention = retention;
        // A file that gets named may gain new readers, so its wait starts again when it loses the name.
        log.beforePlacing(segmentIds -> marks.values().forEach(ofCell -> segmentIds.forEach(ofCell::remove)));
    }

    SweepReply.Builder sweep(SweepRequest request) {
        return log.betweenCommits(store -> {
            String cellId = request.getCellId();
            if (!request.getWarehouseId().equals(log.warehouseId())
                    || !store.folderOf(cellId).equals(Optional.of(request.getFolderId()))) {
                throw new GranaryException(
                        ErrorCode.INVALID_CONFIGURATION,
                        "Cell " + cellId + " has not joined this catalog's warehouse with that folder");
            }
            Snapshot snapshot = log.state().snapshot();
            long epoch = store.lifecycle().epochForCells(snapshot.epoch());
            List<SegmentCopy> order = request.getAbandoned()
                    ? orderAbandoned(epoch, cellId, request.getFilesList(), store.lifecycle())
                    : orderUnreached(epoch, cellId, request.getFilesList(), store.lifecycle());
            return SweepReply.newBuilder()
                    .setWarehouseId(log.warehouseId())
                    .setEpoch(epoch)
                    .setScn(snapshot.scn())
                    .addAllDelete(order);
        });
    }

    /** A writer's word never costs a file that the placement names. */
    private List<SegmentCopy> orderAbandoned(long epoch, String cellId, List<SegmentCopy> files, LifecycleStore store) {
        List<SegmentCopy> unnamed = files.stream()
                .filter(file -> !log.state().placement().locations().containsKey(file.getSegmentId()))
                .toList();
        return logged(epoch, cellId, unnamed, store.oldestRound(), store);
    }

    private Map<String, Mark> mark(String cellId, List<SegmentCopy> files, LifecycleStore store) {
        Map<String, Mark> earlier = marks.getOrDefault(cellId, Map.of());
        Map<String, Mark> unnamed = new HashMap<>();
        long round = leases.round();
        for (SegmentCopy file : files) {
            if (!log.needsCopy(file.getSegmentId(), cellId)) {
                Mark mark = earlier.get(file.getSegmentId());
                boolean sameFile = mark != null && mark.stamp().equals(file.getStamp());
                unnamed.put(file.getSegmentId(), sameFile ? mark : new Mark(file.getStamp(), round));
            }
        }
        marks.put(cellId, unnamed);
        if (unnamed.values().stream().anyMatch(mark -> mark.round() == round)) {
            leases.enter(store.startRound());
        }
        return unnamed;
    }

    private List<SegmentCopy> orderUnreached(long epoch, String cellId, List<SegmentCopy> files, LifecycleStore store) {
        log.startWindowAt(retention.windowStart(log.shown(), store));
        Map<String, Mark> unnamed = mark(cellId, files, store);
        long oldestRound = leases.oldestRoundInUse();
        List<SegmentCopy> dead = unnamed.entrySet().stream()
                .filter(file -> file.getValue().round() < oldestRound)
                .map(file -> SegmentCopy.newBuilder()
                        .setSegmentId(file.getKey())
                        .setStamp(file.getValue().stamp())
                        .build())
                .toList();
        return logged(epoch, cellId, dead, oldestRound, store);
    }

    private static List<SegmentCopy> logged(
            long epoch, String cellId, List<SegmentCopy> dead, long oldestRound, LifecycleStore store) {
        if (!dead.isEmpty()) {
            store.logOrder(
                    epoch, cellId, dead.stream().map(SegmentCopy::getSegmentId).toList(), oldestRound);
        }
        return dead;
    }
}
