package dev.granary.sql.statement;

/** ADMINISTER KEY MANAGEMENT SET KEY. */
public record SetKey(boolean forced) implements Statement {}
