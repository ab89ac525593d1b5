package dev.granary.sql.statement;

/** ADMINISTER KEY MANAGEMENT SET KEY. */
public record SetKey() implements Statement {}
