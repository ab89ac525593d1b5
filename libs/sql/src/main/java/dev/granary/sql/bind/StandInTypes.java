package dev.granary.sql.bind;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds parameter types with which a statement binds, for the few places that do not take text. A NULL fits anywhere. */
final class StandInTypes {
    private static final List<SqlType> OTHERS = List.of(SqlType.BOOLEAN, SqlType.NUMBER, SqlType.TIMESTAMP);
    private static final int MAX_TRIES = 300;

    private final Consumer<List<Optional<SqlType>>> bind;
    private final List<Optional<SqlType>> types;
    private int tries;

    private StandInTypes(int count, Consumer<List<Optional<SqlType>>> bind) {
        this.bind = bind;
        this.types = new ArrayList<>(Collections.nCopies(count, Optional.empty()));
    }

    /** The last call of {@code bind} that returns has the types that were found. Throws if there are none. */
    static void find(int count, Consumer<List<Optional<SqlType>>> bind) {
        StandInTypes search = new StandInTypes(count, bind);
        if (!search.binds(0, count, SqlType.TEXT)) {
            bind.accept(List.copyOf(search.types));
            search.settle(0, count);
        }
    }

    /** For a range that cannot all be text. */
    private void settle(int from, int to) {
        if (to - from > 1 && tries < MAX_TRIES) {
            int middle = (from + to) >>> 1;
            if (!binds(from, middle, SqlType.TEXT)) {
                settle(from, middle);
            }
            if (!binds(middle, to, SqlType.TEXT)) {
                settle(middle, to);
            }
        } else if (to - from > 1 || OTHERS.stream().noneMatch(type -> binds(from, to, type))) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH, "Cannot tell the type of parameter " + (from + 1) + "; give it with CAST");
        }
    }

    private boolean binds(int from, int to, SqlType type) {
        tries++;
        Collections.fill(types.subList(from, to), Optional.of(type));
        try {
            bind.accept(List.copyOf(types));
            return true;
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.TYPE_MISMATCH) {
                throw failure;
            }
            Collections.fill(types.subList(from, to), Optional.empty());
            return false;
        }
    }
}
