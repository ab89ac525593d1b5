package dev.granary.coordinator.rest;

import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.monitor.SessionActivity;
import dev.granary.coordinator.result.ResultWriter;
import dev.granary.coordinator.retry.Attempt;
import dev.granary.coordinator.retry.Outcome;
import dev.granary.coordinator.retry.Retries;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.ScanStats;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.session.Resumable;
import dev.granary.sql.session.SessionSettings;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the statements or the load of a request in its session, once for each idempotency key. */
public final class RequestRunner {
    static final String SESSION_HEADER = "Granary-Session";
    static final String KEY_HEADER = "Idempotency-Key";

    private static final int MAX_KEY_LENGTH = 255;

    /** A statement or a load. */
    interface Step {
        StatementResult start(Session session);

        /** Whether the user may still have the rows that an earlier try kept. */
        default boolean mayRepeat(Session session) {
            return false;
        }

        /** A chance to say where in the request an error arose. */
        default GranaryException locate(GranaryException error) {
            return error;
        }
    }

    private record Ended(Outcome outcome, ScanStats stats) {}

    private final Sessions sessions;
    private final Retries retries;
    private final StatementMetrics metrics;

    public RequestRunner(Sessions sessions, Retries retries, StatementMetrics metrics) {
        this.sessions = sessions;
        this.retries = retries;
        this.metrics = metrics;
    }

    /** The session is free again before the response ends, so that the client's next request never finds it busy. */
    void run(
            Exchange exchange,
            Caller caller,
            List<? extends Step> steps,
            Supplier<String> fingerprint,
            ResultWriter out)
            throws IOException {
        String key = keyOf(exchange);
        String sessionId = exchange.header(SESSION_HEADER);
        boolean committed;
        try (Sessions.Lease lease = sessionId == null
                        ? sessions.single(caller)
                        : sessions.resume(sessionId, caller, exchange.cancellation());
                Attempt attempt = key == null ? null : retries.begin(lease, key, fingerprint)) {
            lease.session().activity().serve(exchange.cancellation());
            if (attempt != null && attempt.isReplay()) {
                exchange.describe("Granary-Replayed", "true");
            }
            for (int index = 0; index < steps.size(); index++) {
                exchange.cancellation().throwIfCancelled();
                runOnce(steps.get(index), index, lease.session(), attempt, out);
            }
            if (!lease.lasting()) {
                exchange.cancellation().throwIfCancelled();
                lease.session().transaction().commit();
            }
            committed = !lease.session().transaction().hasWrites();
        }
        out.finish(committed);
    }

    private void runOnce(Step step, int index, Session session, @Nullable Attempt attempt, ResultWriter out)
            throws IOException {
        Optional<Outcome> earlier = attempt == null ? Optional.empty() : attempt.earlier(index);
        if (earlier.isPresent() && !earlier.get().changedSettings()) {
            String rows = earlier.get().rows();
            out.repeatRows(earlier.get().query(), rows != null && step.mayRepeat(session) ? rows : null);
            out.endResult(earlier.get().rowsAffected(), ScanStats.NONE, 0);
            return;
        }
        long start = System.nanoTime();
        SessionSettings settings = session.settings();
        SessionActivity activity = session.activity();
        Resumable resumable = activity.spaceWait().resumable();
        long rowsBefore = out.rowsWritten();
        Ended ended;
        try {
            ended = metrics.track(activity, () -> step.start(session), () -> out.rowsWritten() - rowsBefore, result -> {
                String rows = out.writeRows(result);
                boolean query = result.rows().isPresent();
                boolean altered = !settings.equals(session.settings())
                        || !Objects.equals(resumable, activity.spaceWait().resumable());
                return new Ended(new Outcome(result.rowsAffected(), query, rows, !query && altered), result.stats());
            });
        } catch (GranaryException error) {
            throw step.locate(error);
        }
        if (attempt != null) {
            attempt.finished(index, ended.outcome);
        }
        out.endResult(
                ended.outcome.rowsAffected(), ended.stats, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    }

    private static @Nullable String keyOf(Exchange exchange) {
        String key = exchange.header(KEY_HEADER);
        if (key != null && (key.isEmpty() || key.length() > MAX_KEY_LENGTH)) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "An Idempotency-Key must have 1 to " + MAX_KEY_LENGTH + " characters");
        }
        return key;
    }
}
