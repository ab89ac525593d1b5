package dev.granary.model.workload;

import org.jspecify.annotations.Nullable;

/**
 * What a statement's fragments may take of an engine.
 *
 * @param statement the same for all the fragments of one statement
 * @param percent the consumer group's part of a busy engine, from 1 to 100
 * @param degree the most threads, or 0 for all
 */
public record Share(
        long statement,
        String group,
        int percent,
        int degree,
        @Nullable Demotion demotion) {

    /** Counted from when the fragment arrives or was last demoted, so that a cell needs no second message. */
    public record Demotion(long afterMillis, Share to) {}
}
