package dev.granary.sql.statement;

import dev.granary.model.catalog.User;
import dev.granary.model.redo.Change;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A statement that needs a password's hash, which only the coordinator can make.
 *
 * @param current what REPLACE gave as the password until now
 * @param own whether the user is changing their own
 */
public record WithPassword(
        String user,
        @Nullable String password,
        @Nullable String current,
        boolean own,
        Function<User, List<Change>> changes)
        implements Statement {
    @Override
    public String toString() {
        return "WithPassword[" + user + "]";
    }
}
