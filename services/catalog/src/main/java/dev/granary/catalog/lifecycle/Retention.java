package dev.granary.catalog.lifecycle;

import dev.granary.catalog.store.LifecycleStore;
import dev.granary.model.catalog.Capture;
import dev.granary.model.catalog.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;

/** Says where the retention window may start. It counts elapsed time, so setting the clock does not move it. */
final class Retention {
    /** The commit at this SCN had been made by this time. */
    private record Sighting(long nanoTime, long scn) {}

    private final Duration retention;
    private final Duration holdLimit;
    private final LongSupplier nanoTime;
    private final Instant startTime = Instant.now();
    private final Sighting start;
    private final Deque<Sighting> sightings = new ArrayDeque<>();
    private long expiredScn;

    Retention(LifecycleSettings settings, long scn, LongSupplier nanoTime) {
        retention = settings.retention();
        holdLimit = settings.holdLimit();
        this.nanoTime = nanoTime;
        start = new Sighting(nanoTime.getAsLong(), scn);
        sightings.add(start);
    }

    /** Holds and captures keep the window from moving on, though not for commits older than their limit. */
    long windowStart(Snapshot current, LifecycleStore store) {
        long expired = Math.min(expiredScn(current.scn(), store), current.scn());
        long held = Math.min(store.heldScn(), Capture.oldestNeededScn(current));
        return held >= expired
                ? expired
                : Math.max(
                        held,
                        store.scnAt(Instant.now().minus(holdLimit), expired).orElse(0L));
    }

    /** An SCN that has been committed for at least the retention time. */
    private long expiredScn(long currentScn, LifecycleStore store) {
        long now = nanoTime.getAsLong();
        if (sightings.isEmpty() || sightings.getLast().scn() < currentScn) {
            sightings.add(new Sighting(now, currentScn));
        }
        while (!sightings.isEmpty() && now - sightings.getFirst().nanoTime() >= retention.toNanos()) {
            expiredScn = sightings.removeFirst().scn();
        }
        if (expiredScn >= start.scn()) {
            return expiredScn;
        }
        // Of the commits before the catalog started, only their times are known.
        return store.scnAt(startTime.plusNanos(now - start.nanoTime()).minus(retention), start.scn())
                .orElse(0L);
    }
}
