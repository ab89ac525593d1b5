package dev.granary.engine.schedule;

import dev.granary.model.workload.Share;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What each consumer group has used, in virtual time: CPU time divided by its share. Groups that are served by their
 * shares stay level. Its caller holds the scheduler's lock.
 */
final class Accounts {

    private static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MAX_DEBT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Map<String, Account> groups = new HashMap<>();

    /** No group is behind this, so none saves up what it does not use. */
    private double clock;

    private static final class Account {
        double time;
        long cpuNanos;
        long lastStart = System.nanoTime();
    }

    void charge(Share share, long nanos) {
        Account account = of(share);
        account.cpuNanos += nanos;
        account.time = Math.min(
                timeOf(share) + (double) nanos / share.percent(), clock + (double) MAX_DEBT_NANOS / share.percent());
    }

    double timeOf(Share share) {
        return Math.max(of(share).time, clock);
    }

    /** Moves the clock up to the group that is furthest behind, of those that have work. */
    void advance(Stream<Share> working) {
        clock = working.mapToDouble(this::timeOf).min().orElse(clock);
    }

    boolean isAhead(Share share) {
        return timeOf(share) > clock + (double) SLACK_NANOS / share.percent();
    }

    /** @param spare whether it took a core that no other group wanted, for which it owes nothing */
    void started(Share share, boolean spare, long now) {
        of(share).lastStart = now;
        if (spare) {
            clock = timeOf(share);
        }
    }

    long lastStart(Share share) {
        return of(share).lastStart;
    }

    Map<String, Long> cpuNanos() {
        return groups.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, group -> group.getValue().cpuNanos));
    }

    private Account of(Share share) {
        return groups.computeIfAbsent(share.group(), absent -> new Account());
    }
}
