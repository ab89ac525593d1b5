package dev.granary.client;

/** Takes rows as the UTF-8 of their JSON arrays, which spares making an object of every value. */
public interface RawRowTaker {
    /** The range includes the brackets. If this returns false, the row goes to {@link ResultListener#row} instead. */
    boolean take(byte[] json, int from, int to);
}
