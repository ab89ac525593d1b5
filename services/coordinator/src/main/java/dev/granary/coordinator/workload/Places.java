package dev.granary.coordinator.workload;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import dev.granary.protocol.wire.WorkloadWire.Answer;
import dev.granary.protocol.wire.WorkloadWire.Place;
import dev.granary.protocol.wire.WorkloadWire.Question;
import dev.granary.protocol.wire.WorkloadWire.SyncReply;
import dev.granary.protocol.wire.WorkloadWire.SyncRequest;
import dev.granary.protocol.workload.WorkloadClient;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jboss.logging.Logger;

/** This coordinator's places in the groups' pools and queues, which a thread keeps the catalog told of. */
final class Places implements AutoCloseable {

    private static final Logger LOG = Logger.getLogger(Places.class);
    private static final long HEARTBEAT_MILLIS = 400;
    private static final long CATALOG_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

    /** Each holds a request's thread, and some must be left for statements that can run. */
    private static final int MAX_QUEUED = 200;

    enum Verdict {
        ADMITTED,
        REFUSED,
        TIMED_OUT,
        CANCELLED,
        NO_CATALOG,
        /** The active plan has changed, so the statement must ask again. */
        OUTDATED
    }

    /** One statement's place. */
    final class Held implements AutoCloseable {
        final CompletableFuture<Verdict> verdict = new CompletableFuture<>();
        private final long since;
        private final Place.Builder place;

        private Held(Place.Builder place, long since) {
            this.since = since;
            this.place = place;
        }

        @Override
        public void close() {
            synchronized (Places.this) {
                held.remove(place.getId());
                changed.release();
            }
        }
    }

    private final WorkloadClient catalog;
    private final long serial;
    private final Function<Question, Answer> answerer;
    private final Map<Long, Held> held = new LinkedHashMap<>();
    private final Semaphore changed = new Semaphore(0);
    private long lastId;
    private long sequence;
    private long lastHeard = System.nanoTime();
    private volatile boolean closed;

    Places(WorkloadClient catalog, long serial, Function<Question, Answer> answerer) {
        this.catalog = catalog;
        this.serial = serial;
        this.answerer = answerer;
    }

    /** With {@code atOnce}, the statement is counted as active even if the pool is full. The queue is in the order of {@code since}. */
    synchronized Held take(String group, int activeLimit, int queueLimit, boolean atOnce, long since) {
        long queued =
                held.values().stream().filter(other -> !other.verdict.isDone()).count();
        Held taken = new Held(
                Place.newBuilder()
                        .setId(++lastId)
                        .setGroup(group)
                        .setActiveLimit(activeLimit)
                        .setQueueLimit(queued < MAX_QUEUED ? queueLimit : 0)
                        .setActive(atOnce),
                since);
        if (atOnce) {
            taken.verdict.complete(Verdict.ADMITTED);
        }
        held.put(lastId, taken);
        changed.release();
        return taken;
    }

    /** Runs until it is closed or interrupted. */
    void keepTold() {
        try {
            while (!closed) {
                Futures.addCallback(catalog.sync(request()), new Replies(), Runnable::run);
                if (changed.tryAcquire(HEARTBEAT_MILLIS, TimeUnit.MILLISECONDS)) {
                    changed.drainPermits();
                }
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Otherwise the places lapse.
    public void close() {
        closed = true;
        catalog.sync(request());
    }

    private synchronized SyncRequest request() {
        long now = System.nanoTime();
        SyncRequest.Builder request = SyncRequest.newBuilder()
                .setCoordinator(serial)
                .setSequence(++sequence)
                .setLeaving(closed);
        for (Held one : held.values()) {
            request.addPlaces(one.place.setWaitedMillis(TimeUnit.NANOSECONDS.toMillis(now - one.since)));
            if (now - lastHeard > CATALOG_PATIENCE_NANOS && now - one.since > CATALOG_PATIENCE_NANOS) {
                one.verdict.complete(Verdict.NO_CATALOG);
            }
        }
        return request.build();
    }

    private synchronized void decide(SyncReply news) {
        lastHeard = System.nanoTime();
        news.getAdmittedList().stream().map(held::get).filter(Objects::nonNull).forEach(admitted -> {
            admitted.place.setActive(true);
            admitted.verdict.complete(Verdict.ADMITTED);
        });
        news.getRefusedList().stream()
                .map(held::remove)
                .filter(Objects::nonNull)
                .forEach(refused -> refused.verdict.complete(Verdict.REFUSED));
    }

    private final class Replies implements FutureCallback<SyncReply> {
        @Override
        public void onSuccess(SyncReply news) {
            decide(news);
            if (!news.equals(SyncReply.getDefaultInstance())) {
                changed.release();
            }
            news.getQuestionsList().forEach(question -> catalog.tell(answerer.apply(question)));
        }

        @Override
        public void onFailure(Throwable failure) {
            LOG.debug("The catalog was not told of the active statements", failure);
        }
    }
}
