package dev.granary.model.encryption;

import org.jspecify.annotations.Nullable;

/**
 * A random key of the warehouse's, which is stored only encrypted.
 *
 * @param masterId of the master key that it is encrypted under
 * @param wrapped in Base64
 * @param origin null for one that was made here
 */
public record DataKey(
        String id,
        String masterId,
        String wrapped,
        long createdMillis,
        @Nullable Origin origin) {
    public enum Origin {
        IMPORTED
    }

    public DataKey imported() {
        return new DataKey(id, masterId, wrapped, createdMillis, Origin.IMPORTED);
    }
}
