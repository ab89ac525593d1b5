package dev.granary.cell.sweep;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.cell.cache.FlashCache;
import dev.granary.cell.segment.CatalogWatermark;
import dev.granary.cell.segment.CellFolder;
import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.SegmentCopy;
import dev.granary.protocol.wire.SweepReply;
import dev.granary.protocol.wire.SweepRequest;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;

/** Tells the catalog which files a cell holds, and deletes those that it orders deleted. */
public final class Sweeper implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Sweeper.class.getName());
    private static final long FIRST_RETRY_MILLIS = 1000;

    private final SegmentStore segments;
    private final Loans loans;
    private final FlashCache cache;
    private final LifecycleClient catalog;
    private final CatalogWatermark watermark;
    private final Counter sweeps;
    private final Counter deleted;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread = new Thread(this::work, "granary-sweeper");
    private volatile long intervalMillis = FIRST_RETRY_MILLIS;

    /** Sweeps once before it returns, so that even a process that runs one statement collects garbage. */
    public Sweeper(Loans loans, FlashCache cache, LifecycleClient catalog, MeterRegistry meters) {
        this.segments = loans.own();
        this.loans = loans;
        this.cache = cache;
        this.catalog = catalog;
        watermark = new CatalogWatermark(segments.folder());
        sweeps = Counter.builder("granary.segments.sweeps")
                .description("Sweeps for unused files that ran to their end")
                .register(meters);
        deleted = Counter.builder("granary.segments.deleted")
                .description("Segment files deleted on the catalog's orders")
                .register(meters);
        sweep();
        segments.onAbandon(this::discard);
        thread.setDaemon(true);
        thread.start();
    }

    private void work() {
        while (!Uninterruptibles.awaitUninterruptibly(closing, intervalMillis, TimeUnit.MILLISECONDS)) {
            sweep();
        }
        // The watermark then covers every commit of this run.
        sweep();
    }

    /** Asks at once for an order to delete files that their writer has given up. Without one, they wait for a sweep. */
    private void discard(List<String> segmentIds) {
        attempt(() -> delete(orderForAbandoned(segmentIds)));
    }

    private void sweep() {
        attempt(() -> {
            delete(orderFor(inventory(segments.stamps())));
            forgetCopies();
            sweeps.increment();
        });
    }

    /** Borrowed files and the flash cache hold values of other cells' segments, and must not outlast them. */
    private void forgetCopies() {
        List<String> elsewhere = Sets.union(loans.segmentIds(), cache.sourcesToAskAbout(segments)).stream()
                .filter(id -> segments.bytes(id) == 0)
                .toList();
        Set<String> gone = elsewhere.isEmpty()
                ? Set.of()
                : orderForAbandoned(elsewhere).stream()
                        .map(SegmentCopy::getSegmentId)
                        .collect(Collectors.toSet());
        cache.forget(segments, gone);
        loans.forget(gone);
    }

    /** The catalog orders those of them deleted that it has on no cell. */
    private List<SegmentCopy> orderForAbandoned(List<String> segmentIds) {
        return orderFor(inventory(segmentIds.stream().distinct().collect(Collectors.toMap(id -> id, segments::stamp)))
                .setAbandoned(true));
    }

    private List<SegmentCopy> orderFor(SweepRequest.Builder inventory) {
        SweepReply reply = catalog.sweep(inventory.build());
        intervalMillis = reply.getNextSweepMillis();
        watermark.requireCurrent(reply.getWarehouseId(), reply.getEpoch(), reply.getScn());
        return reply.getDeleteList();
    }

    private void delete(List<SegmentCopy> order) {
        for (SegmentCopy file : order) {
            if (segments.deleteIfUnchanged(file.getSegmentId(), file.getStamp())) {
                deleted.increment();
            }
        }
    }

    /** One at a time: answers that overtook each other would look like a catalog that went back. */
    private synchronized void attempt(Runnable work) {
        try {
            work.run();
        } catch (GranaryException failure) {
            LOG.log(failure.code() == ErrorCode.UNAVAILABLE ? Level.FINE : Level.WARNING, failure.getMessage());
        } catch (RuntimeException failure) {
            LOG.log(Level.WARNING, "A sweep for unused files failed", failure);
        }
    }

    private SweepRequest.Builder inventory(Map<String, String> stamps) {
        CellFolder folder = segments.folder();
        SweepRequest.Builder request = SweepRequest.newBuilder()
                .setWarehouseId(folder.warehouseId())
                .setCellId(folder.cellId())
                .setFolderId(folder.folderId());
        stamps.forEach((id, stamp) -> request.addFilesBuilder().setSegmentId(id).setStamp(stamp));
        return request;
    }

    @Override
    public void close() {
        closing.countDown();
        Uninterruptibles.joinUninterruptibly(thread);
    }
}
