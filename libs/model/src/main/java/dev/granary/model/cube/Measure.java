package dev.granary.model.cube;

/** An expression of aggregates over a cube's facts. */
public record Measure(String name, String sql) {}
