package dev.granary.coordinator.snapshot;

import dev.granary.coordinator.auth.Secrets;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.lifecycle.Pin;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** States that users hold, so that many requests read the same rows. Each keeps its files until it is released or expires. */
public final class HeldSnapshots {
    /** Its tickets expire with it. */
    public record Held(String id, String user, WarehouseState state, Instant expiry, Pin pin) {}

    private final Catalog catalog;
    private final Supplier<Pin> pins;
    private final Duration life;
    private final int limit;
    private final Map<String, Held> held = new ConcurrentHashMap<>();

    public HeldSnapshots(Catalog catalog, Supplier<Pin> pins, Duration life, int limit) {
        this.catalog = catalog;
        this.pins = pins;
        this.life = life;
        this.limit = limit;
    }

    public Held take(String user) {
        if (held.size() >= limit) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE,
                    "The limit of %d held snapshots has been reached; try again later".formatted(limit));
        }
        // First, so that it covers the state.
        Pin pin = pins.get();
        try {
            Held taken = new Held(
                    Secrets.randomText(), user, catalog.current(), Instant.now().plus(life), pin);
            held.put(taken.id, taken);
            return taken;
        } catch (RuntimeException failure) {
            pin.release().run();
            throw failure;
        }
    }

    /** A failover or restore ends a snapshot, since its history may no longer be the warehouse's. */
    public Held find(String id, String user) {
        Held found = held.get(id);
        if (found == null
                || !found.user.equals(user)
                || isExpired(found)
                || found.state.snapshot().epoch() != catalog.known().snapshot().epoch()) {
            throw new GranaryException(
                    ErrorCode.SESSION_LOST,
                    "The snapshot is not held here: it was released, it is older than granary.snapshot-life, or the"
                            + " coordinator or primary has changed");
        }
        return found;
    }

    public void release(Held snapshot) {
        if (held.remove(snapshot.id) != null) {
            snapshot.pin.release().run();
        }
    }

    public void releaseExpired() {
        held.values().stream().filter(HeldSnapshots::isExpired).forEach(this::release);
    }

    public int count() {
        return held.size();
    }

    private static boolean isExpired(Held snapshot) {
        return !Instant.now().isBefore(snapshot.expiry);
    }
}
