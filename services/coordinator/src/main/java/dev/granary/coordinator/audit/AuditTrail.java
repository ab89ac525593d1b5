package dev.granary.coordinator.audit;

import com.google.common.collect.Iterables;
import dev.granary.coordinator.auth.Caller;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.AuditRecord;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.Rights;
import dev.granary.sql.statement.Footprint;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Sends a coordinator's audit records to the catalog. A definition is sent before its statement ends. The first of any other
 * event is sent within a second, and its repeats are counted and sent as one record each minute.
 */
public final class AuditTrail implements AutoCloseable {
    public static final Duration PAUSE = Duration.ofMillis(500);

    private static final Logger LOG = Logger.getLogger(AuditTrail.class);
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final int BATCH_RECORDS = 200;
    private static final int MAX_WAITING = 100_000;
    private static final Set<ErrorCode> REFUSALS = Set.of(ErrorCode.INSUFFICIENT_PRIVILEGES, ErrorCode.POLICY_VIOLATED);

    private record Batch(String id, List<AuditRecord> records) {}

    private static final class Repeats {
        final long since;
        long firstMillis;
        long count;

        Repeats(long since) {
            this.since = since;
        }
    }

    private final BiConsumer<String, List<AuditRecord>> store;
    private final LongSupplier nanoTime;
    private final Map<AuditRecord, Repeats> repeats = new LinkedHashMap<>();
    private final Deque<AuditRecord> waiting = new ArrayDeque<>();
    private final Object sending = new Object();
    private @Nullable Batch unanswered;
    private volatile boolean failing;

    /** @param store takes a batch under an id, and ignores one that it has */
    public AuditTrail(BiConsumer<String, List<AuditRecord>> store, LongSupplier nanoTime) {
        this.store = store;
        this.nanoTime = nanoTime;
    }

    public synchronized void record(AuditRecord event) {
        Repeats seen = repeats.putIfAbsent(event.at(0, 0), new Repeats(nanoTime.getAsLong()));
        if (seen == null) {
            add(event);
        } else if (seen.count++ == 0) {
            seen.firstMillis = event.timeMillis();
        }
    }

    /** Records what a statement is about to read and write. While records cannot be kept, only a DBA may run one. */
    public void began(Caller caller, Footprint statement, Snapshot snapshot) {
        if (isFull() && !new Rights(snapshot, caller.user()).reaches(BuiltIn.DBA)) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE,
                    "The audit trail cannot be written, so no statement is run; the server's log has the cause");
        }
        for (Footprint.Use use : statement.uses()) {
            if (!caller.isInternal() && !defines(statement, use)) {
                record(caller.did(use.action(), use.object(), null, ""));
            }
        }
    }

    /** The error is null for a success. */
    public void ended(Caller caller, Footprint statement, @Nullable ErrorCode error) {
        Footprint.Use refused = statement.refused();
        if (caller.isInternal()) {
            return;
        } else if (!statement.definition().isEmpty()) {
            statement.uses().stream()
                    .filter(use -> defines(statement, use))
                    .forEach(use -> add(caller.did(use.action(), use.object(), error, statement.definition())));
            if (!failing) {
                trySending();
            }
        } else if (error != null && (refused != null || REFUSALS.contains(error))) {
            Footprint.Use last = refused != null
                    ? refused
                    : Iterables.getLast(statement.uses(), new Footprint.Use(statement.action(), null));
            record(caller.did(statement.action(), last.object(), error, ""));
        }
    }

    /** Sends what is due. It throws nothing. */
    public void tick() {
        closeWindows(WINDOW);
        trySending();
    }

    /** Sends everything, for a query of the trail. */
    void flush() {
        closeWindows(Duration.ZERO);
        send();
    }

    @Override
    public void close() {
        closeWindows(Duration.ZERO);
        trySending();
    }

    private synchronized void closeWindows(Duration age) {
        long now = nanoTime.getAsLong();
        Iterator<Map.Entry<AuditRecord, Repeats>> oldestFirst =
                repeats.entrySet().iterator();
        while (oldestFirst.hasNext()) {
            Map.Entry<AuditRecord, Repeats> entry = oldestFirst.next();
            Repeats seen = entry.getValue();
            if (now - seen.since < age.toNanos() && repeats.size() <= MAX_WAITING) {
                return;
            } else if (seen.count > 0) {
                add(entry.getKey().at(seen.firstMillis, seen.count));
            }
            oldestFirst.remove();
        }
    }

    /** Beyond the limit, records are those of a DBA or of log-ins, and the server's log takes them. */
    private synchronized void add(AuditRecord record) {
        if (waiting.size() < 2 * MAX_WAITING) {
            waiting.add(record);
        } else {
            LOG.warn(record);
        }
    }

    private synchronized boolean isFull() {
        return waiting.size() >= MAX_WAITING;
    }

    private void trySending() {
        try {
            send();
        } catch (GranaryException failure) {
            // A stop interrupts the sender, and then sends again.
            if (failure.code() == ErrorCode.CANCELLED) {
                return;
            } else if (!failing && failure.code() != ErrorCode.UNAVAILABLE) {
                LOG.warnf("Audit records are held until they can be written: %s", failure.getMessage());
            }
            failing = true;
        }
    }

    private void send() {
        synchronized (sending) {
            for (Batch batch = nextBatch(); batch != null; batch = nextBatch()) {
                store.accept(batch.id, batch.records);
                unanswered = null;
            }
            failing = false;
        }
    }

    private synchronized @Nullable Batch nextBatch() {
        if (unanswered == null && !waiting.isEmpty()) {
            unanswered = new Batch(
                    UUID.randomUUID().toString(),
                    Stream.generate(waiting::remove)
                            .limit(Math.min(waiting.size(), BATCH_RECORDS))
                            .toList());
        }
        return unanswered;
    }

    private static boolean defines(Footprint statement, Footprint.Use use) {
        return !statement.definition().isEmpty() && use.action().equals(statement.action());
    }
}
