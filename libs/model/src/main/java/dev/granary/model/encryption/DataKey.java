package dev.granary.model.encryption;

/**
 * A random key of the warehouse's, which is stored only encrypted.
 *
 * @param masterId of the master key that it is encrypted under
 * @param wrapped in Base64
 */
public record DataKey(String id, String masterId, String wrapped, long createdMillis) {}
