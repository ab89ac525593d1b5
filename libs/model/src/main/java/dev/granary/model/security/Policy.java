package dev.granary.model.security;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A row policy or a mask.
 *
 * @param author whose privileges its expressions have
 * @param condition true of the rows that pass a row policy, and of those that a mask leaves alone
 * @param actions what a row policy applies to; empty for a mask
 * @param masks by column id, the expression that takes a column's place; empty for a row policy
 */
public record Policy(
        String name,
        String author,
        boolean enabled,
        String condition,
        Set<Action> actions,
        Map<Integer, String> masks) {
    public enum Action {
        SELECT,
        INSERT,
        UPDATE,
        DELETE,
        /** What an UPDATE makes of a row must pass too. */
        UPDATE_CHECK
    }

    public Policy {
        actions = Collections.unmodifiableSet(new TreeSet<>(actions));
        masks = Collections.unmodifiableMap(new TreeMap<>(masks));
    }

    public boolean isMask() {
        return !masks.isEmpty();
    }

    /** Whether it keeps anything from a reader. */
    public boolean hides() {
        return isMask() || actions.contains(Action.SELECT);
    }

    public Policy enabled(boolean on) {
        return new Policy(name, author, on, condition, actions, masks);
    }
}
