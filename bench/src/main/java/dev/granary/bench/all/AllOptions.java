package dev.granary.bench.all;

import dev.granary.client.MemoryBudget;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What {@link AllBenchmark} measures, and where.
 *
 * @param rows of the large input, which has ten times those of the small one
 * @param cases finds the names of the cases to run
 * @param cold finds those of them that are also timed after a restart, if they only read
 */
public record AllOptions(
        Path home,
        Path work,
        long rows,
        List<Integer> cells,
        Pattern cases,
        Pattern cold,
        long seed,
        int runs,
        MemoryBudget memory) {
    public AllOptions {
        if (rows < 20_000 || rows > 1_000_000_000 || runs < 1 || cells.stream().anyMatch(count -> count < 1)) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST,
                    "--rows must be from 20000 to 1000000000, and --runs and --cells at least 1");
        }
        cells = cells.stream().distinct().toList();
    }

    long rows(Size size) {
        return size == Size.LARGE ? rows : rows / 10;
    }
}
