package dev.granary.bench.soak;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

final class Waiting {
    /** Longer than any fault, with the restart and the catching up that follow it. */
    static final Duration PATIENCE = Duration.ofMinutes(4);

    private Waiting() {}

    static void pause(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        while (end - System.nanoTime() > 0) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
    }

    /** A condition that fails because something is away or busy counts as false. */
    static void until(String what, BooleanSupplier condition) {
        String last = "";
        for (long start = System.nanoTime();
                System.nanoTime() - start < PATIENCE.toNanos();
                pause(Duration.ofMillis(300))) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (GranaryException failure) {
                if (failure.code().fault() != ErrorCode.Fault.UNAVAILABLE) {
                    throw failure;
                }
                last = ": " + failure.getMessage();
            }
        }
        throw new GranaryException(ErrorCode.INTERNAL_ERROR, "Gave up waiting until " + what + last);
    }
}
