package dev.granary.bench.soak;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Clients that each repeat a step, resting in between. A step that fails is tried again, and is a finding unless it has an excuse. */
final class Clients {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    /** The steps of one kind of client that succeeded, and the tries that did not. */
    record Tally(String work, long done, long failed) {}

    private final class Client implements Runnable {
        final String work;
        final Duration rest;
        final BooleanSupplier due;
        final Consumer<Random> step;
        final Random random = new Random(seeds.nextLong());
        final AtomicLong done = new AtomicLong();
        final AtomicLong failed = new AtomicLong();

        /** When the last step that succeeded began, or when there was last nothing to do. */
        volatile long wellAt = System.nanoTime();

        volatile boolean ended;

        Client(String work, Duration rest, BooleanSupplier due, Consumer<Random> step) {
            this.work = work;
            this.rest = rest;
            this.due = due;
            this.step = step;
        }

        /** It stops only after a success, which settles the tries whose outcome was unknown. */
        @Override
        public void run() {
            for (boolean settled = true; !(stopping && settled) && !abandoned; ) {
                long began = System.nanoTime();
                settled = !due.getAsBoolean() || attempt();
                wellAt = settled ? began : wellAt;
                Waiting.pause(
                        settled
                                ? Duration.ofNanos((long) (random.nextDouble(0.5, 1.5) * rest.toNanos() / pace))
                                : RETRY_PAUSE);
            }
            ended = true;
        }

        private boolean attempt() {
            long outagesBefore = outages.get();
            try {
                step.accept(random);
                done.incrementAndGet();
                return true;
            } catch (RuntimeException thrown) {
                GranaryException failure = GranaryException.from(thrown);
                String text = "%s got %s: %s".formatted(work, failure.code(), failure.getMessage());
                failed.incrementAndGet();
                (isExcused(failure.code(), outagesBefore % 2 == 1 || outages.get() != outagesBefore)
                                ? excused
                                : findings)
                        .accept(text);
                return false;
            }
        }
    }

    private final List<Client> clients = new ArrayList<>();
    private final Random seeds;
    private final double pace;
    private final Consumer<String> findings;
    private final Consumer<String> excused;

    /** Odd during an outage. */
    private final AtomicLong outages = new AtomicLong();

    private volatile boolean stopping;
    private volatile boolean abandoned;

    Clients(long seed, double pace, Consumer<String> findings, Consumer<String> excused) {
        seeds = new Random(seed);
        this.pace = pace;
        this.findings = findings;
        this.excused = excused;
    }

    static boolean isExcused(ErrorCode code, boolean outage) {
        return switch (code) {
            case CONCURRENT_CHANGE, DEADLOCK, RESOURCE_BUSY -> true;
            case SEGMENT_DAMAGED, OUT_OF_MEMORY -> false;
            case READ_ONLY_STANDBY -> outage;
            default ->
                outage && (code.fault() == ErrorCode.Fault.UNAVAILABLE || code.fault() == ErrorCode.Fault.CONFLICT);
        };
    }

    void start(String work, Duration rest, Consumer<Random> step) {
        start(work, rest, () -> true, step);
    }

    void start(String work, Duration rest, BooleanSupplier due, Consumer<Random> step) {
        Client client = new Client(work, rest, due, step);
        clients.add(client);
        Thread thread = new Thread(client, work);
        thread.setDaemon(true);
        thread.start();
    }

    /** Excuses the steps that overlap the action, if they fail because a service is away. */
    void duringOutage(Runnable action) {
        outages.incrementAndGet();
        action.run();
        outages.incrementAndGet();
    }

    /** Waits until every client has got through a step that began no more than half its rest ago. */
    void awaitProgress() {
        long now = System.nanoTime();
        for (Client client : clients) {
            Waiting.until(client.work + " get on", () -> client.wellAt + client.rest.toNanos() / pace / 2 > now);
        }
    }

    void finish() {
        stopping = true;
        clients.forEach(client -> Waiting.until(client.work + " end", () -> client.ended));
    }

    void abandon() {
        abandoned = true;
    }

    List<Tally> tallies() {
        Map<String, Tally> byWork = new LinkedHashMap<>();
        for (Client client : clients) {
            byWork.merge(
                    client.work,
                    new Tally(client.work, client.done.get(), client.failed.get()),
                    (one, other) -> new Tally(one.work(), one.done() + other.done(), one.failed() + other.failed()));
        }
        return List.copyOf(byWork.values());
    }
}
