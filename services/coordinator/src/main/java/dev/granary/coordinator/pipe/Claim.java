package dev.granary.coordinator.pipe;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.capture.Publisher;
import dev.granary.coordinator.feed.BatchWriter;
import dev.granary.coordinator.feed.FeedRun;
import dev.granary.coordinator.kafka.Connection;
import dev.granary.coordinator.monitor.SessionActivity;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.ScanStats;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.statement.Statements;
import dev.granary.model.catalog.Capture;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.Pipe;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Topic;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Commit;
import dev.granary.model.redo.ReplacePipe;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.sql.parse.Redaction;
import dev.granary.sql.parse.SqlText;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jboss.logging.Logger;

/** One coordinator's turn at a pipe. It lasts through failures, until anyone else changes the pipe. */
public final class Claim {
    private static final Logger LOG = Logger.getLogger(Claim.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
    private static final int MAX_ERROR_LENGTH = 1000;

    private final Pipes.Parts parts;
    private final Pipe claimed;
    private final Cancellation cancellation = new Cancellation();
    private final CountDownLatch cancelled = new CountDownLatch(1);
    private Duration pause = FIRST_PAUSE;

    /** Commits the claim, or throws if another came first. */
    Claim(Pipes.Parts parts, Pipe claimed) {
        this.parts = parts;
        this.claimed = claimed;
        cancellation.onCancel(cancelled::countDown);
        commit(new ReplacePipe(claimed));
    }

    long number() {
        return claimed.run().claim();
    }

    Cancellation cancellation() {
        return cancellation;
    }

    public Pipes.Parts parts() {
        return parts;
    }

    /** What the broker knows the pipe by. */
    public String id() {
        return "granary-" + claimed.kind().toLowerCase(Locale.ROOT) + "-"
                + claimed.run().id();
    }

    /** After any failure it starts again from what the catalog has, which is how a commit of unknown outcome is settled. */
    void keepRunning() {
        while (!cancellation.isCancelled()) {
            try {
                Snapshot snapshot = parts.catalog().current().snapshot();
                requireUsable(snapshot);
                try (Connection connection = new Connection(parts.brokers(), topicIn(snapshot), id(), cancellation)) {
                    if (pipeIn(snapshot) instanceof Feed feed) {
                        new FeedRun(this, feed).run(connection);
                    } else {
                        new Publisher(this, (Capture) pipeIn(snapshot)).run(connection);
                    }
                }
            } catch (RuntimeException | OutOfMemoryError failure) {
                report(GranaryException.from(failure));
                rest(pause);
                pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
            }
        }
    }

    /** Throws unless the pipe is still this coordinator's, and its owner may use its topic. Returns its table. */
    public TableDefinition requireUsable(Snapshot snapshot) {
        Pipe pipe = pipeIn(snapshot);
        topicIn(snapshot);
        return pipe.tableIn(snapshot);
    }

    /** Runs work as a statement of the owner's, in a session whose uncommitted writes are then undone. */
    @SuppressWarnings("try")
    public <T> T asOwner(Function<Execution, T> work) {
        AtomicReference<T> result = new AtomicReference<>();
        // An administrator, or a consumer group's limit, stops this statement but not the pipe.
        Cancellation statement = new Cancellation();
        try (Sessions.Lease lease = parts.sessions().single(owner());
                Cancellation.Registration unused = cancellation.onCancel(statement::cancel)) {
            SessionActivity activity = lease.session().activity();
            long start = System.nanoTime();
            activity.serve(statement);
            activity.begin();
            try {
                parts.statements().within(lease.session(), statement, execution -> result.set(work.apply(execution)));
            } catch (GranaryException failure) {
                throw activity.explain(failure);
            } finally {
                activity.end(System.nanoTime() - start, 0, ScanStats.NONE, result.get() == null);
            }
        }
        return Objects.requireNonNull(result.get());
    }

    /** Runs SQL within {@link #asOwner}. The caller closes the result. */
    public StatementResult execute(Execution outer, String sql, List<Datum> parameters) {
        return parts.statements()
                .run(outer.session(), new Statements.Request(SqlText.of(sql), parameters, false, outer.cancellation()));
    }

    /** Commits a change to the pipe alone, and returns the pipe as it then is. */
    public Pipe save(Pipe pipe) {
        ReplacePipe change = new ReplacePipe(pipe);
        commit(change);
        return change.result();
    }

    /** Says that all is well, so that the next failure is tried again soon. */
    public void succeeded() {
        pause = FIRST_PAUSE;
    }

    public void rest(Duration time) {
        boolean unused = Uninterruptibles.awaitUninterruptibly(cancelled, time);
    }

    private void commit(ReplacePipe change) {
        parts.catalog().commit(new Commit(UUID.randomUUID().toString(), "", List.of(), List.of(change), Map.of()));
    }

    private Caller owner() {
        return Caller.inBackground(claimed.name().schema());
    }

    private Topic topicIn(Snapshot snapshot) {
        ObjectPrivilege use = claimed instanceof Feed ? ObjectPrivilege.READ : ObjectPrivilege.WRITE;
        return Topic.usedBy(owner().rightsIn(snapshot), use, claimed.topic(), snapshot);
    }

    private Pipe pipeIn(Snapshot snapshot) {
        Optional<Pipe> pipe =
                Pipe.find(snapshot, claimed.name()).filter(found -> found.run().claim() == number());
        if (pipe.isEmpty()) {
            cancellation.cancel();
        }
        cancellation.throwIfCancelled();
        return pipe.orElseThrow();
    }

    /** A conflict with another session counts only if it keeps happening. */
    private void report(GranaryException failure) {
        if (failure.code().fault() == ErrorCode.Fault.CONFLICT && !pause.equals(LONGEST_PAUSE)) {
            return;
        }
        // The catalog is not encrypted, and others read its views.
        String reason = BatchWriter.isOfValues(failure)
                ? "A value made a statement fail, perhaps in a policy or in a view that is refreshed on commit"
                : failure.getMessage();
        String error = Redaction.cut(failure.code() + ": " + reason, MAX_ERROR_LENGTH);
        try {
            Pipe pipe = pipeIn(parts.catalog().current().snapshot());
            if (!pipe.run().error().equals(error)) {
                save(pipe.with(pipe.run().failing(error, System.currentTimeMillis())));
                LOG.warnf(failure.getCause(), "%s %s is held up by %s", claimed.kind(), claimed.name(), error);
            }
        } catch (GranaryException unreported) {
            LOG.debug("The error of a feed or capture could not be recorded", unreported);
        }
    }
}
