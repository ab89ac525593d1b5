package dev.granary.model.fragment;

import java.util.Set;

/**
 * A step of a fragment as the engine ran it.
 *
 * @param name the engine's own
 * @param tables the ids of those that its rows come from
 * @param inputs the ids of the fragment's inputs that they come from
 * @param nanos of all threads together, without the operators below it
 */
public record Operator(Kind kind, String name, Set<Long> tables, Set<Integer> inputs, long rows, long nanos) {
    public enum Kind {
        SCAN,
        FILTER,
        JOIN,
        GROUP,
        WINDOW,
        SORT
    }
}
