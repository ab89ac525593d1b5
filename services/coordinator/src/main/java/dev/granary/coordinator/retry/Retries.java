package dev.granary.coordinator.retry;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.catalog.Catalog;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Starts the attempts of requests that have an idempotency key, one at a time for each key. */
public final class Retries {
    private static final int KEYS_PER_SESSION = 1000;

    private final Catalog catalog;
    private final WarehouseKeys keys;
    private final Duration busyWait;
    private final LoadingCache<String, Semaphore> turns =
            Caffeine.newBuilder().weakValues().build(request -> new Semaphore(1));
    private final LoadingCache<Session, Map<String, Attempt.Progress>> uncommitted =
            Caffeine.newBuilder().weakKeys().build(session -> new LinkedHashMap<>());

    /** @param busyWait how long a duplicate waits for the attempt that is running */
    public Retries(Catalog catalog, WarehouseKeys keys, Duration busyWait) {
        this.keys = keys;
        this.catalog = catalog;
        this.busyWait = busyWait;
    }

    /**
     * The attempt sends the session's commits until it is closed.
     *
     * @param fingerprint identifies the request; asked for as late as possible, since a load's needs its whole file
     */
    public Attempt begin(Sessions.Lease lease, String key, Supplier<String> fingerprint) {
        Session session = lease.session();
        String request = Hashing.sha256()
                .newHasher()
                .putInt(session.user().length())
                .putUnencodedChars(session.user())
                .putUnencodedChars(key)
                .hash()
                .toString();
        Semaphore turn = turns.get(request);
        if (!Uninterruptibles.tryAcquireUninterruptibly(turn, busyWait)) {
            throw inProgress();
        }
        try {
            Map<String, Attempt.Progress> remembered =
                    lease.lasting() ? uncommitted.get(session) : new LinkedHashMap<>();
            return new Attempt(
                    catalog, keys, session.transaction(), request, fingerprint, remembered.get(request), progress -> {
                        if (progress != null) {
                            remembered.put(request, progress);
                            if (remembered.size() > KEYS_PER_SESSION) {
                                remembered.remove(remembered.keySet().iterator().next());
                            }
                        }
                        turn.release();
                    });
        } catch (RuntimeException failure) {
            turn.release();
            throw failure;
        }
    }

    static GranaryException inProgress() {
        return new GranaryException(
                ErrorCode.REQUEST_IN_PROGRESS,
                "Another request with this Idempotency-Key is running; repeat this one to get its result");
    }
}
