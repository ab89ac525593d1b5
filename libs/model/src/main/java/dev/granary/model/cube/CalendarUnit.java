package dev.granary.model.cube;

/** A level of a time dimension, the longest first. */
public enum CalendarUnit {
    YEAR,
    QUARTER,
    MONTH,
    DAY
}
