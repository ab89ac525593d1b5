package dev.granary.coordinator.rest;

import dev.granary.coordinator.monitor.SessionActivity;
import dev.granary.coordinator.statement.ScanStats;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Counts statements. Anyone may read these figures, so no label names a user, a table or SQL. */
public final class StatementMetrics {
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final AtomicInteger running = new AtomicInteger();
    private final Timer succeeded;
    private final Timer userErrors;
    private final Timer cancelled;
    private final Timer serverErrors;
    private final Counter bytesEligible;
    private final Counter bytesSkipped;
    private final Counter bytesReturned;
    private final Counter rowsLoaded;

    public StatementMetrics(MeterRegistry registry) {
        succeeded = timer(registry, "ok");
        userErrors = timer(registry, "user_error");
        cancelled = timer(registry, "cancelled");
        serverErrors = timer(registry, "server_error");
        bytesEligible = bytes(registry, "eligible", "Size of the segments in scanned partitions");
        bytesSkipped = bytes(registry, "skipped", "Bytes that storage indexes ruled out");
        bytesReturned = bytes(registry, "returned", "Bytes that cells sent to the coordinator");
        rowsLoaded = Counter.builder("granary.rows.loaded")
                .description("Rows read by loads that succeeded")
                .register(registry);
        Gauge.builder("granary.statements.running", running::get)
                .description("Statements and loads running now")
                .register(registry);
    }

    /** Takes a statement's result to the client. */
    public interface Reader<T> {
        T read(StatementResult result) throws IOException;
    }

    /** Runs a statement until its result has been read, and counts it here and in its session. */
    public <T> T track(
            SessionActivity activity, Supplier<StatementResult> statement, LongSupplier rowsSent, Reader<T> reader) {
        long start = System.nanoTime();
        running.incrementAndGet();
        activity.begin();
        T read;
        ScanStats stats;
        long changed;
        try (StatementResult result = statement.get()) {
            read = reader.read(result);
            stats = result.stats();
            changed = result.rowsAffected();
        } catch (IOException | RuntimeException | Error failure) {
            GranaryException error = activity.explain(GranaryException.from(failure));
            failed(System.nanoTime() - start, error.code());
            activity.end(System.nanoTime() - start, rowsSent.getAsLong(), ScanStats.NONE, true);
            throw error;
        }
        long nanos = System.nanoTime() - start;
        succeeded(nanos, stats);
        activity.end(nanos, changed + rowsSent.getAsLong(), stats, false);
        return read;
    }

    private void succeeded(long nanos, ScanStats stats) {
        ended(succeeded, nanos);
        bytesEligible.increment((double) stats.bytesEligible());
        bytesSkipped.increment((double) stats.bytesSkipped());
        bytesReturned.increment((double) stats.bytesReturned());
    }

    private void failed(long nanos, ErrorCode code) {
        Timer outcome = switch (code.fault()) {
            case USER, CONFLICT -> code == ErrorCode.CANCELLED ? cancelled : userErrors;
            case UNAVAILABLE, INTERNAL -> serverErrors;
        };
        ended(outcome, nanos);
    }

    public void loaded(long rows) {
        rowsLoaded.increment((double) rows);
    }

    private void ended(Timer outcome, long nanos) {
        outcome.record(nanos, TimeUnit.NANOSECONDS);
        running.decrementAndGet();
    }

    private static Timer timer(MeterRegistry registry, String outcome) {
        return Timer.builder("granary.statements")
                .description("Statements and loads, from their start until their last row was written")
                .tag("outcome", outcome)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    private static Counter bytes(MeterRegistry registry, String name, String description) {
        return Counter.builder("granary.scan." + name)
                .baseUnit("bytes")
                .description(description)
                .register(registry);
    }
}
