package dev.granary.model.encryption;

/** A secret under a {@link DataKey}, in Base64. */
public record SealedText(String keyId, String text) {}
