package dev.granary.coordinator.monitor;

import dev.granary.coordinator.statement.ScanStats;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.workload.Load;
import dev.granary.sql.system.Activity;
import dev.granary.sql.system.Statistic;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one session is doing. Its own thread writes it, and any may read it. */
public final class SessionActivity {
    private final Monitor monitor;
    private final long sid;
    private final String user;
    private final Instant logon = Instant.now();
    private final Map<Statistic, Long> counts = new EnumMap<>(Statistic.class);
    private final SpaceWait spaceWait = new SpaceWait();
    private boolean active;
    private boolean showsRows;
    private Instant since = logon;
    private StatementLog.@Nullable Entry running;
    private @Nullable String previousSqlId;
    private volatile @Nullable Supplier<Load.Standing> standing;
    private volatile Cancellation request = new Cancellation();
    private volatile @Nullable GranaryException stopped;

    SessionActivity(Monitor monitor, long sid, String user) {
        this.monitor = monitor;
        this.sid = sid;
        this.user = user;
    }

    public long sid() {
        return sid;
    }

    public SpaceWait spaceWait() {
        return spaceWait;
    }

    /** Says which request the session now serves. */
    public synchronized void serve(Cancellation next) {
        request = next;
        stopped = null;
        spaceWait.serve(next);
    }

    /** Fails the statement that is running, if one is. */
    public void stop(GranaryException reason) {
        if (load().active()) {
            kill(reason);
        }
    }

    /** Fails the request, even between its statements. */
    public void kill(GranaryException reason) {
        stopped = reason;
        request.cancel();
    }

    /** Why the session was stopped, if it was; whatever else then failed is only a consequence. */
    public GranaryException explain(GranaryException failure) {
        return failure.code() == ErrorCode.COMMIT_UNKNOWN ? failure : Objects.requireNonNullElse(stopped, failure);
    }

    /** Says where its statement stands in a consumer group, or with null, that it has left. */
    public void stands(@Nullable Supplier<Load.Standing> now) {
        standing = now;
    }

    public synchronized Load.SessionLoad load() {
        Supplier<Load.Standing> known = standing;
        return new Load.SessionLoad(
                sid,
                user,
                active,
                since.toEpochMilli(),
                running == null ? null : running.id(),
                known == null ? null : known.get());
    }

    public synchronized void count(Statistic statistic, long amount) {
        counts.merge(statistic, amount, Long::sum);
        monitor.adder(statistic).add(amount);
    }

    /** A statement or a load begins. */
    public synchronized void begin() {
        active = true;
        since = Instant.now();
    }

    /** Runs work that may come after a statement's end, so that it can be seen and stopped all the same. */
    public void whileActive(Runnable work) {
        boolean before = activate(true);
        try {
            work.run();
        } catch (GranaryException failure) {
            throw explain(failure);
        } finally {
            activate(before);
        }
    }

    private synchronized boolean activate(boolean now) {
        boolean before = active;
        active = now;
        return before;
    }

    /** Names what has begun. It is called only for valid SQL, in which a password can be found. */
    public synchronized void runs(String sql, boolean showsRows) {
        if (active && running == null) {
            this.showsRows = showsRows;
            running = monitor.statements().begin(user, sql, since);
        }
    }

    public synchronized void end(long nanos, long rows, ScanStats stats, boolean failed) {
        long micros = TimeUnit.NANOSECONDS.toMicros(nanos);
        active = false;
        since = Instant.now();
        count(Statistic.EXECUTIONS, 1);
        count(Statistic.DB_TIME, micros);
        count(Statistic.BYTES_ELIGIBLE, stats.bytesEligible());
        count(Statistic.BYTES_SKIPPED, stats.bytesSkipped());
        count(Statistic.BYTES_RETURNED, stats.bytesReturned());
        if (running != null) {
            running.end(since, micros, showsRows ? rows : 0, stats, failed);
            previousSqlId = running.id();
            running = null;
        }
    }

    public void logOff() {
        monitor.logOff(this);
    }

    synchronized Activity.SessionState state() {
        Map<Statistic, Long> all = new EnumMap<>(counts);
        Stream.of(Statistic.values()).forEach(statistic -> all.putIfAbsent(statistic, 0L));
        return new Activity.SessionState(
                sid,
                user,
                logon,
                active,
                since,
                running == null ? null : running.totals(),
                previousSqlId,
                all,
                spaceWait.resumable(),
                spaceWait.suspension(),
                monitor.serial(),
                load().standing());
    }
}
