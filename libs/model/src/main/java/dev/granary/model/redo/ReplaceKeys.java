package dev.granary.model.redo;

import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;

/** Adds keys, or puts them under another master key. It is refused unless the ring is still as its sender saw it. */
public record ReplaceKeys(KeyRing seen, KeyRing changed) implements Change {
    @Override
    public Snapshot applyTo(Snapshot snapshot) {
        if (!KeyRing.of(snapshot).equals(seen)) {
            throw new GranaryException(
                    ErrorCode.CONCURRENT_CHANGE, "Another session changed the encryption keys; try again");
        } else if (seen.keys().stream().anyMatch(key -> changed.find(key.id()).isEmpty())) {
            throw new IllegalArgumentException("A key cannot leave the ring");
        }
        return snapshot.withState(changed);
    }
}
