package dev.granary.bench.soak;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Random;

/** Deals the faults like cards, so that each comes once before any comes again. */
final class Schedule {
    /** Leaves time for the restart before the part of the run that {@link Trend} judges. */
    private static final double EARLY = 0.25;

    private final Random random;
    private final Deque<Fault> deck = new ArrayDeque<>();

    Schedule(long seed) {
        random = new Random(seed);
    }

    /** The next fault, when this fraction of the run has passed. Those that end an only process come first, and only early. */
    Fault next(double passed) {
        while (true) {
            if (deck.isEmpty()) {
                List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
                Collections.shuffle(faults, random);
                faults.sort(Comparator.comparing(fault -> !fault.endsOnlyProcess()));
                deck.addAll(faults);
            }
            Fault fault = deck.remove();
            if (passed < EARLY || !fault.endsOnlyProcess()) {
                return fault;
            }
        }
    }
}
