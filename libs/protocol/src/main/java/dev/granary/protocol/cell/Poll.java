package dev.granary.protocol.cell;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.granary.model.placement.CellInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Puts one question to several cells at once. */
final class Poll {
    private Poll() {}

    /** A cell whose call fails is left out. */
    static <T> Map<CellInfo, T> of(List<CellInfo> cells, Function<CellInfo, Future<T>> question) {
        Map<CellInfo, Future<T>> calls = new HashMap<>();
        cells.forEach(cell -> calls.put(cell, question.apply(cell)));
        Map<CellInfo, T> answers = new HashMap<>();
        calls.forEach((cell, call) -> {
            try {
                answers.put(cell, Futures.getUnchecked(call));
            } catch (UncheckedExecutionException down) {
                // That it is down is the answer.
            }
        });
        return answers;
    }
}
