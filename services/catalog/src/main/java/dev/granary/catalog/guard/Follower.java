package dev.granary.catalog.guard;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.log.Imports;
import dev.granary.catalog.log.Waits;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.SiteState;
import dev.granary.model.placement.Arrival;
import dev.granary.protocol.cell.SegmentFiles;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.lifecycle.FileLease;
import dev.granary.protocol.wire.GuardWire.Announcements;
import dev.granary.protocol.wire.GuardWire.PullReply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Keeps a standby up with the primary of one reign: segments first, then the record that names them. */
final class Follower implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Follower.class.getName());
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);
    /** Each attempt may have the primary send files or megabytes of redo. */
    private static final Duration PROBLEM_PAUSE = Duration.ofSeconds(2);

    private static final int COPY_THREADS = 4;

    private final CommitLog log;
    private final Primary primary;
    private final Cancellation ended = new Cancellation();
    private final ExecutorService workers = Executors.newFixedThreadPool(
            COPY_THREADS,
            new ThreadFactoryBuilder()
                    .setNameFormat("granary-standby-copy-%d")
                    .setDaemon(true)
                    .build());
    private final Copier copier;
    private final Reseeder reseeder;
    private final CompletableFuture<?> loops;
    private volatile String problem = "";
    private volatile boolean reinstating;
    private volatile @Nullable GranaryException refusal;

    private interface Step {
        void run() throws IOException;
    }

    Follower(CommitLog log, Primary primary, SegmentFiles files, FileLease lease, Executor threads) {
        this.log = log;
        this.primary = primary;
        copier = new Copier(log, primary, files, lease, workers, ended);
        reseeder = new Reseeder(log, primary, copier, lease);
        AtomicLong serial = new AtomicLong();
        loops = CompletableFuture.allOf(
                CompletableFuture.runAsync(() -> repeat(this::pull, true), threads),
                CompletableFuture.runAsync(() -> repeat(() -> copyAhead(serial), false), threads));
    }

    Primary primary() {
        return primary;
    }

    /** What keeps it from applying, other than a primary that is away; empty if nothing does. */
    String problem() {
        return problem;
    }

    /** Throws if this site has commits that following the primary would lose. */
    void reinstate() {
        GranaryException known = refusal;
        if (known != null) {
            throw new GranaryException(known.code(), "This site cannot be reinstated. " + known.getMessage());
        }
        reinstating = true;
    }

    private void repeat(Step step, boolean vital) {
        while (!ended.isCancelled()) {
            try {
                step.run();
                problem = vital ? "" : problem;
            } catch (IOException | RuntimeException | Error failure) {
                if (vital && !ended.isCancelled()) {
                    note(failure);
                }
                pause(vital && !problem.isEmpty() ? PROBLEM_PAUSE : RETRY_PAUSE);
            }
        }
    }

    private synchronized void pause(Duration time) {
        Waits.until(this, ended::isCancelled, time);
    }

    private void note(Throwable failure) {
        GranaryException error = GranaryException.from(
                failure instanceof IOException && failure.getCause() != null ? failure.getCause() : failure);
        boolean primaryAway = failure instanceof IOException && error.code() != ErrorCode.SEGMENT_DAMAGED;
        String reason = primaryAway ? "" : String.valueOf(error.getMessage());
        if (!reason.isEmpty() && !reason.equals(problem)) {
            LOG.log(
                    Level.WARNING,
                    "The standby cannot follow its primary: " + reason,
                    error.code() == ErrorCode.INTERNAL_ERROR ? failure : null);
        }
        problem = reason;
        refusal = error.code() == ErrorCode.DATA_LOSS_NOT_ACCEPTED ? error : null;
        if (error.code() == ErrorCode.UPLOAD_EXPIRED || error.code() == ErrorCode.CONCURRENT_CHANGE) {
            copier.forgetAll();
        }
    }

    private void pull() throws IOException {
        Snapshot tip = log.betweenCommits(store -> log.state().snapshot());
        String mark = log.betweenCommits(store -> store.markAt(tip.scn()));
        // After reading the log, so that no record of a later epoch is ever acknowledged.
        SiteState own = log.site().state();
        if (!log.site().get(site -> site.follows(primary.reign()))) {
            throw new IOException("The reign is over");
        }
        PullReply reply = primary.pull(tip.scn(), own.role() == Role.SEEDING ? "" : mark, own.role() == Role.STANDBY);
        if (reply.getReseed()) {
            reseeder.run(reinstating);
            reinstating = false;
        } else {
            // The administrator's word was for the commits that it had then.
            reinstating = false;
            log.site().change(site -> site.matches(primary.reign()));
            apply(tip, reply.getRecordsList().stream().map(LoggedRecord::of).toList());
        }
        refusal = null;
        copier.forgetUnclaimed();
    }

    private void apply(Snapshot tip, List<LoggedRecord> records) throws IOException {
        List<List<Arrival>> arrivals = new ArrayList<>();
        Snapshot snapshot = tip;
        for (LoggedRecord logged : records) {
            arrivals.add(Arrival.of(snapshot, logged.record().changes()));
            snapshot = snapshot.apply(logged.record());
        }
        arrivals.forEach(copier::start);
        Imports imports = new Imports(log);
        for (int i = 0; i < records.size(); i++) {
            Imports.Uploads uploads = copier.await(arrivals.get(i));
            if (!imports.apply(primary.reign(), records.get(i), uploads)) {
                return;
            }
            copier.forget(uploads.locations().keySet());
        }
    }

    /** A segment that cannot be copied now is passed over: its load may have been rolled back. */
    private void copyAhead(AtomicLong serial) throws IOException {
        Announcements announced = primary.upcoming(serial.get());
        serial.set(announced.getSerial());
        copier.await(announced.getArrivalsList().stream()
                .map(arrival -> ModelCodec.decode(arrival, Arrival.class))
                .toList());
    }

    /** Returns once it has stopped touching the log. */
    @Override
    public void close() {
        ended.cancel();
        synchronized (this) {
            notifyAll();
        }
        primary.close();
        loops.join();
        workers.shutdown();
        copier.forgetAll();
    }
}
