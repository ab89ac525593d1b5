package dev.granary.engine.schedule;

import java.util.function.Supplier;

/** Runs the calls into the engine that one fragment makes. */
public interface Turns extends AutoCloseable {

    /** For work that is outside every consumer group. */
    Turns FREE = new Turns() {};

    /** Makes a call that computes. The first one waits until the fragment may start. */
    default <T> T take(Supplier<T> call) {
        return call.get();
    }

    /** After running out of memory, has the next call wait for more. False if no other fragment was using any. */
    default boolean askForRoom() {
        return false;
    }

    @Override
    default void close() {}
}
