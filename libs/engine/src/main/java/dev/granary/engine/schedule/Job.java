package dev.granary.engine.schedule;

import dev.granary.model.workload.Share;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A fragment, as the scheduler sees it. All of it is guarded by the scheduler's lock. */
final class Job {

    /** Each class of length has its own slots, so that nothing waits behind what is far longer. */
    enum Length {
        SHORT(100),
        MEDIUM(400),
        LONG(1600),
        ENDLESS(Long.MAX_VALUE);

        private static final List<Length> ALL = List.of(values());
        private final long belowNanos;

        Length(long belowMillis) {
            belowNanos = TimeUnit.MILLISECONDS.toNanos(belowMillis);
        }

        static Length of(long cpuNanos) {
            for (Length length : ALL) {
                if (cpuNanos < length.belowNanos) {
                    return length;
                }
            }
            return ENDLESS;
        }
    }

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** Between two batches it keeps its slot for this long. After that it is waiting for its reader. */
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A fragment that is stuck counts as using this part of a core, so that other groups do not wait on it for ever. */
    private static final int LEAST_USE = 20;

    final Costs.Cost cost;
    private long inGroupSince;
    Share share;
    CompletableFuture<Boolean> admitted = new CompletableFuture<>();
    Runners.@Nullable Runner runner;
    long cpuNanos;
    boolean hadCompany;
    int retries;
    long waitingSince;
    private boolean starting;
    private @Nullable Thread thread;
    private long threadCpu;
    private long lastSeen;

    Job(Share share, Costs.Cost cost, long now) {
        this.share = share;
        this.cost = cost;
        this.inGroupSince = now;
    }

    Length length() {
        return Length.of(Math.max(cpuNanos, cost.nanos));
    }

    boolean isKnownToBeShort() {
        return cost.known && length() == Length.SHORT;
    }

    boolean needsRoom() {
        return retries > 0;
    }

    /** Its first retry is beside short fragments, and any further one beside none. */
    boolean excludes(Job other) {
        return retries > 1 || (retries == 1 && (other.length() != Length.SHORT || other.needsRoom()));
    }

    boolean isBusy(long now) {
        return wasBusyWithin(PAUSE_NANOS, now);
    }

    boolean wasBusyWithin(long nanos, long now) {
        return starting || thread != null || now - lastSeen < nanos;
    }

    void admit() {
        starting = true;
        admitted.complete(true);
    }

    void resume(long now) {
        starting = false;
        thread = Thread.currentThread();
        threadCpu = THREADS.getCurrentThreadCpuTime();
        lastSeen = now;
    }

    void pause() {
        thread = null;
    }

    /** The CPU time of its thread since this was last asked. */
    long measure(long now) {
        if (thread == null) {
            return 0;
        }
        long total = THREADS.getThreadCpuTime(thread.getId());
        long used = Math.max(total - threadCpu, (now - lastSeen) / LEAST_USE);
        threadCpu = total;
        lastSeen = now;
        return used;
    }

    void demoteIfDue(long now) {
        Share.Demotion demotion = share.demotion();
        if (demotion != null && TimeUnit.NANOSECONDS.toMillis(now - inGroupSince) >= demotion.afterMillis()) {
            share = demotion.to();
            inGroupSince = now;
        }
    }

    /** Leaves the cores to short fragments, and to longer ones of groups with a larger share. */
    void giveWay() {
        Length length = length();
        if (runner != null && thread != null && length != Length.SHORT) {
            // Each step halves the thread's weight.
            int steps = (share.percent() >= 50 ? 0 : share.percent() >= 25 ? 1 : share.percent() >= 13 ? 2 : 3)
                    + (length == Length.ENDLESS ? 1 : 0);
            runner.lower(thread, Math.max(Thread.MIN_PRIORITY, Thread.NORM_PRIORITY - 1 - steps));
        }
    }
}
