package dev.granary.model.encryption;

/** What the key of an encrypted segment is derived from: a {@link DataKey}, and a random text. */
public record Seal(String keyId, String salt) {}
