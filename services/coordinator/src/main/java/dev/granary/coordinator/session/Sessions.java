package dev.granary.coordinator.session;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.auth.Secrets;
import dev.granary.coordinator.monitor.Monitor;
import dev.granary.coordinator.monitor.SessionActivity;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.cell.Cells;
import dev.granary.protocol.lifecycle.Pin;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands sessions to requests: a new one for a single request, or a lasting one to one request at a time. */
public final class Sessions {
    /** A request waits {@code busyWait} for the one before it, which may be winding down after a cancel. */
    public record Limits(int maxOpen, Duration idleTimeout, Duration busyWait) {}

    /** A request's exclusive use of a session. */
    public record Lease(Session session, boolean lasting, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    private static final class Lasting {
        final Session session;
        final Semaphore turn = new Semaphore(1);
        volatile @Nullable Cancellation running;
        volatile long idleSince;
        volatile boolean closed;

        Lasting(Session session, long now) {
            this.session = session;
            this.idleSince = now;
        }
    }

    private final Catalog catalog;
    private final Cells cells;
    private final Supplier<Pin> pins;
    private final Limits limits;
    private final LongSupplier nanoTime;
    private final Monitor monitor = new Monitor();
    private final Map<String, Lasting> open = new ConcurrentHashMap<>();

    public Sessions(Catalog catalog, Cells cells, Supplier<Pin> pins, Limits limits, LongSupplier nanoTime) {
        this.catalog = catalog;
        this.cells = cells;
        this.pins = pins;
        this.limits = limits;
        this.nanoTime = nanoTime;
    }

    public Duration idleTimeout() {
        return limits.idleTimeout();
    }

    public Monitor monitor() {
        return monitor;
    }

    public int openCount() {
        return open.size();
    }

    /** A session that rolls back whatever is uncommitted when its lease ends. */
    public Lease single(Caller caller) {
        Session session = create(caller);
        return new Lease(session, false, () -> end(session));
    }

    /** The same for Granary's own work in a user's name. */
    public Lease trusted(String user) {
        return single(Caller.internal(user));
    }

    /** Opens a lasting session and returns its id. */
    public synchronized String open(Caller caller) {
        if (open.size() >= limits.maxOpen()) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE,
                    "The limit of %d open sessions has been reached; close one, or try again later"
                            .formatted(limits.maxOpen()));
        }
        String id = Secrets.randomText();
        open.put(id, new Lasting(create(caller), nanoTime.getAsLong()));
        return id;
    }

    /** Takes a lasting session for a request, which is cancelled if the session is closed under it. */
    public Lease resume(String id, Caller caller, Cancellation cancellation) {
        Lasting lasting = find(id, caller.user());
        if (!Uninterruptibles.tryAcquireUninterruptibly(lasting.turn, limits.busyWait())) {
            throw new GranaryException(ErrorCode.SESSION_BUSY, "The session is still running another request");
        }
        lasting.running = cancellation;
        lasting.session.serve(caller);
        if (lasting.closed) {
            release(lasting);
            throw lost();
        }
        return new Lease(lasting.session, true, () -> release(lasting));
    }

    /** Cancels the session's request, if one is running, and rolls back. */
    public void close(String id, String user) {
        close(id, find(id, user));
    }

    /** Ends any user's session, whose request fails with this message. */
    public void kill(SessionActivity session, String message) {
        session.kill(new GranaryException(ErrorCode.SESSION_KILLED, message + ". Its uncommitted writes are gone"));
        open.forEach((id, lasting) -> {
            if (lasting.session.activity().equals(session)) {
                close(id, lasting);
            }
        });
    }

    private void close(String id, Lasting lasting) {
        open.remove(id);
        lasting.closed = true;
        Cancellation running = lasting.running;
        if (running != null) {
            running.cancel();
        }
        rollBackIfFree(lasting);
    }

    /** Rolls back and forgets the sessions that have been idle for too long. */
    public void expireIdle() {
        open.forEach((id, lasting) -> {
            if (isExpired(lasting) && lasting.turn.tryAcquire()) {
                if (isExpired(lasting)) {
                    lasting.closed = true;
                    open.remove(id);
                }
                release(lasting);
            }
        });
    }

    public void closeAll() {
        open.forEach((id, lasting) -> close(id, lasting.session.user()));
    }

    private Session create(Caller caller) {
        return new Session(caller, new Transaction(catalog, cells, pins), monitor.logOn(caller.user()));
    }

    private boolean isExpired(Lasting lasting) {
        return nanoTime.getAsLong() - lasting.idleSince > limits.idleTimeout().toNanos();
    }

    private Lasting find(String id, String user) {
        Lasting lasting = open.get(id);
        if (lasting == null || !lasting.session.user().equals(user)) {
            throw lost();
        }
        return lasting;
    }

    private void release(Lasting lasting) {
        lasting.session.transaction().rest();
        lasting.running = null;
        lasting.idleSince = nanoTime.getAsLong();
        lasting.turn.release();
        if (lasting.closed) {
            rollBackIfFree(lasting);
        }
    }

    /** If a request holds the session, its release gets here again. */
    private static void rollBackIfFree(Lasting lasting) {
        if (lasting.turn.tryAcquire()) {
            try {
                end(lasting.session);
            } finally {
                lasting.turn.release();
            }
        }
    }

    private static void end(Session session) {
        session.activity().logOff();
        session.transaction().rollback();
        session.transaction().rest();
    }

    private static GranaryException lost() {
        return new GranaryException(
                ErrorCode.SESSION_LOST,
                "The session does not exist: it was closed or killed, it was idle for too long, or the server restarted."
                        + " Its uncommitted writes are gone");
    }
}
