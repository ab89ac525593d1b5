package dev.granary.coordinator.auth;

/**
 * Where a request came from.
 *
 * @param connection the same object for each request of one connection
 */
public record Origin(String address, Object connection) {}
