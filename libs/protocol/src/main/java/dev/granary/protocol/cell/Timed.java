package dev.granary.protocol.cell;

/** Rows whose maker says how long it worked on them. */
public interface Timed {
    /** Known once the rows have ended. It leaves out the time spent waiting for the reader. */
    long busyNanos();
}
