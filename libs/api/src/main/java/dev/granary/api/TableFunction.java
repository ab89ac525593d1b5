package dev.granary.api;

import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rows of {@code TABLE(f(...))}. Each call gets a new instance, from a public constructor without parameters.
 *
 * <p>Values come as {@code BigDecimal}, {@code Double}, {@code String}, {@code LocalDateTime}, {@code Boolean},
 * {@code byte[]} or null. Those, any other {@code Number} and {@code LocalDate} may be given back.
 */
public interface TableFunction {
    /**
     * Runs one call.
     *
     * @param arguments all but the cursor
     * @param input the cursor's rows; none if there is no cursor
     * @param output takes each row of the result, on this thread, and keeps no reference to the array
     * @throws Exception to fail the statement with its message
     */
    void run(List<@Nullable Object> arguments, Iterator<@Nullable Object[]> input, Consumer<@Nullable Object[]> output)
            throws Exception;
}
