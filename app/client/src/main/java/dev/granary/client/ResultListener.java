package dev.granary.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives results as they arrive. A statement that fails part-way gets no call of {@link #end}. */
public interface ResultListener {
    /** There are no columns unless the statement is a query. */
    void start(List<Result.Column> columns);

    /** The values have the classes that {@link Result} lists. */
    void row(List<@Nullable Object> values);

    /** Whether {@link #row} takes every value as the text that the server wrote, which spares parsing numbers. */
    default boolean takesText() {
        return false;
    }

    /** What gets the first look at each row of the result that has just started, if anything does. */
    default @Nullable RawRowTaker rawRows() {
        return null;
    }

    /** Something that a load learned from its file or passed over in it. */
    default void note(String note) {}

    void end(long rowsAffected, Stats stats);
}
