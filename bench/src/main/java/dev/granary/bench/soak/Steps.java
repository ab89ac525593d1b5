package dev.granary.bench.soak;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** The ledger of one writer, whose steps are numbered from 1. Each is sent until it is acknowledged, and only then the next. */
final class Steps {
    private final AtomicLong begun = new AtomicLong();
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicLong onBothSites = new AtomicLong();

    /** The steps that a read may show as the last one. */
    record Span(long least, long most) {
        void require(String what, long shown) {
            if (shown < least || shown > most) {
                throw Rows.wrong(
                        "%s is at step %d, but the ledger allows %d to %d".formatted(what, shown, least, most));
            }
        }
    }

    /** Tries the next step, which after a failure is the same one again. */
    void attempt(LongConsumer step) {
        long next = acknowledged.get() + 1;
        begun.set(next);
        step.accept(next);
        acknowledged.set(next);
    }

    long acknowledged() {
        return acknowledged.get();
    }

    /** Its result is to be run once both sites have every commit so far. No read may then show an earlier step. */
    Runnable mark() {
        long step = acknowledged.get();
        return () -> onBothSites.set(step);
    }

    /** For a read that may be as old as a step. */
    Supplier<Span> watchSince(long least) {
        return () -> new Span(least, begun.get());
    }

    /**
     * To be called before a read, and its result after it.
     *
     * @param current whether the read had to see all that was acknowledged before it
     */
    Supplier<Span> watch(BooleanSupplier current) {
        long before = acknowledged.get();
        long copied = onBothSites.get();
        return () -> new Span(current.getAsBoolean() ? before : copied, begun.get());
    }
}
