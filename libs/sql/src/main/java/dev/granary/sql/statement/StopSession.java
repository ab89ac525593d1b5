package dev.granary.sql.statement;

/**
 * ALTER SYSTEM KILL SESSION, or CANCEL SQL.
 *
 * @param sqlId empty for whatever the session is running
 */
public record StopSession(boolean kills, long sid, long serial, String sqlId) implements Statement {}
