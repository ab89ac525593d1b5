package dev.granary.engine.schedule;

import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.workload.Share;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when fragments start, and how fast they run.
 *
 * <p>A lone statement has every core. Once there are as many statements as cores, each runs on one thread, a group that
 * is ahead of its share starts nothing, and fragments that are not short get a low priority. Only a fragment that is
 * computing makes another wait, so stages that feed each other across processes cannot deadlock.
 */
public final class Scheduler implements AutoCloseable {

    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Helpers stay parked for this long, so that they do not come and go with each short statement. */
    private static final long CALM_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** Even a group that is ahead starts a short fragment this often. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Nobody is held back until a fragment that has used this much has ended. */
    private static final long RUNAWAY_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int MAX_RETRIES = 3;

    /** How long those that ran out of memory wait with none of them getting its turn. Then each runs a last time as things are. */
    private static final Duration ROOM_WAIT = Duration.ofMinutes(1);

    private static final long BYTES_PER_ENDLESS_FRAGMENT = 128 << 20;

    private final int cores;
    private final int endlessSlots;
    private final long roomWaitNanos;
    private final IntConsumer allowHelpers;
    private final Costs costs = new Costs();
    private final Accounts accounts = new Accounts();
    private final Runners runners = new Runners();
    private final List<Job> waiting = new ArrayList<>();
    private final List<Job> started = new ArrayList<>();
    private int helpers;
    private long helpersUnwanted;
    private long lastArrival;
    private long lastRoomGiven = System.nanoTime();
    private boolean ticking;
    private boolean closed;

    /**
     * Creates the scheduler of one engine.
     *
     * @param allowHelpers sets how many of the engine's own threads may work, of one fewer than the cores
     */
    public Scheduler(int cores, long memoryBytes, IntConsumer allowHelpers) {
        this(cores, memoryBytes, allowHelpers, ROOM_WAIT);
    }

    Scheduler(int cores, long memoryBytes, IntConsumer allowHelpers, Duration roomWait) {
        this.cores = cores;
        this.roomWaitNanos = roomWait.toNanos();
        this.endlessSlots = (int) Math.max(2L * cores, memoryBytes / BYTES_PER_ENDLESS_FRAGMENT);
        this.allowHelpers = allowHelpers;
        this.helpers = cores - 1;
    }

    public Turns turnsOf(Fragment fragment, Cancellation cancellation) {
        Share share = fragment.share();
        if (share == null) {
            return Turns.FREE;
        }
        long shape = Costs.shapeOf(fragment);
        synchronized (this) {
            return new Scheduled(new Job(share, costs.of(shape), System.nanoTime()), cancellation);
        }
    }

    /** By consumer group. The part that the engine's own threads did is estimated. */
    public synchronized Map<String, Long> cpuNanos() {
        return accounts.cpuNanos();
    }

    @Override
    public synchronized void close() {
        closed = true;
    }

    private final class Scheduled implements Turns {
        private final Job job;
        private final Cancellation cancellation;
        private boolean admitted;

        Scheduled(Job job, Cancellation cancellation) {
            this.job = job;
            this.cancellation = cancellation;
        }

        @Override
        public <T> T take(Supplier<T> call) {
            if (!admitted) {
                CompletableFuture<Boolean> turn = enqueue(job);
                try (Cancellation.Registration ignored = cancellation.onCancel(() -> turn.complete(false))) {
                    turn.join();
                }
                cancellation.throwIfCancelled();
                admitted = true;
            }
            Runners.Runner runner = job.runner;
            return runner == null ? measured(job, call) : runner.call(() -> measured(job, call));
        }

        @Override
        public boolean askForRoom() {
            synchronized (Scheduler.this) {
                if (job.retries == MAX_RETRIES || !job.hadCompany) {
                    return false;
                }
                started.remove(job);
                job.retries++;
                job.waitingSince = System.nanoTime();
                job.hadCompany = false;
                job.admitted = new CompletableFuture<>();
                admitted = false;
                return true;
            }
        }

        @Override
        public void close() {
            end(job, !cancellation.isCancelled());
        }
    }

    private synchronized CompletableFuture<Boolean> enqueue(Job job) {
        lastArrival = System.nanoTime();
        if (started.isEmpty() && waiting.isEmpty()) {
            start(job, new ArrayList<>(), lastArrival);
        } else {
            waiting.add(job);
            review(lastArrival);
        }
        if (!ticking) {
            ticking = true;
            Thread ticker = new Thread(this::tickUntilIdle, "granary-scheduler");
            ticker.setDaemon(true);
            ticker.start();
        }
        return job.admitted;
    }

    private <T> T measured(Job job, Supplier<T> call) {
        synchronized (this) {
            job.resume(System.nanoTime());
        }
        try {
            return call.get();
        } finally {
            synchronized (this) {
                long now = System.nanoTime();
                charge(job, started.size() == 1 ? 1 : busy(now).size(), now);
                job.pause();
            }
        }
    }

    private synchronized void end(Job job, boolean whole) {
        waiting.remove(job);
        if (started.remove(job) && whole) {
            job.cost.nanos = job.cpuNanos;
            job.cost.known = true;
        }
        if (job.runner != null) {
            job.runner.release();
            job.runner = null;
        }
        if (!waiting.isEmpty()) {
            review(System.nanoTime());
        }
    }

    private void tickUntilIdle() {
        do {
            LockSupport.parkNanos(TICK_NANOS);
        } while (tick());
    }

    private synchronized boolean tick() {
        long now = System.nanoTime();
        review(now);
        limitHelpers(busy(now), now);
        ticking = !waiting.isEmpty()
                || (!closed && (!started.isEmpty() || helpers < cores - 1 || now - lastArrival < PATIENCE_NANOS));
        return ticking;
    }

    private void review(long now) {
        List<Job> busy = busy(now);
        for (Job job : busy) {
            charge(job, busy.size(), now);
            job.demoteIfDue(now);
        }
        accounts.advance(Stream.concat(busy.stream(), waiting.stream().filter(job -> !job.needsRoom()))
                .map(job -> job.share));
        for (Job next = next(busy, now); next != null; next = next(busy, now)) {
            start(next, busy, now);
        }
        if (statements(busy.stream()) > 1) {
            busy.forEach(Job::giveWay);
        }
        if (started.size() > 1) {
            started.forEach(job -> job.hadCompany = true);
        }
    }

    private void charge(Job job, int sharers, long now) {
        long own = job.measure(now);
        long used = own + (job.length() == Job.Length.SHORT ? 0 : own * helpers / Math.max(1, sharers));
        job.cpuNanos += used;
        job.cost.nanos = Math.max(job.cost.nanos, job.cpuNanos);
        accounts.charge(job.share, used);
    }

    /** Of those that may start, the oldest of the group that is furthest behind. */
    private @Nullable Job next(List<Job> busy, long now) {
        if (waiting.isEmpty()) {
            return null;
        }
        Map<Job.Length, Long> taken = new EnumMap<>(Job.Length.class);
        List<Job> cramped = busy.stream().anyMatch(job -> job.cpuNanos >= RUNAWAY_NANOS)
                ? List.of()
                : Stream.concat(busy.stream(), waiting.stream())
                        .filter(Job::needsRoom)
                        .toList();
        Job best = null;
        for (Job job : waiting) {
            if (best == null || accounts.timeOf(job.share) < accounts.timeOf(best.share)) {
                long alike = taken.computeIfAbsent(
                        job.length(), length -> statements(busy.stream().filter(other -> other.length() == length)));
                best = mayStart(job, busy, alike, cramped, now) ? job : best;
            }
        }
        return best;
    }

    private boolean mayStart(Job job, List<Job> busy, long alike, List<Job> cramped, long now) {
        Share share = job.share;
        Job.Length length = job.length();
        if (job.needsRoom()) {
            // One whose reader is keeping up will soon give its memory back.
            return hasWaitedInVain(job, now)
                    || started.stream()
                            .noneMatch(other -> other.wasBusyWithin(PATIENCE_NANOS, now) && job.excludes(other));
        }
        long siblings = busy.stream()
                .filter(other -> other.share.statement() == share.statement())
                .count();
        if (siblings > 0) {
            return share.degree() == 0 || siblings < share.degree();
        } else if (cramped.stream().anyMatch(other -> other.excludes(job))) {
            return false;
        }
        boolean hasSlot = length == Job.Length.ENDLESS
                ? alike < endlessSlots
                        || busy.stream().noneMatch(other -> other.share.group().equals(share.group()))
                : alike < cores;
        return hasSlot
                && (busy.size() < cores
                        || !accounts.isAhead(share)
                        || (length == Job.Length.SHORT && now - accounts.lastStart(share) > PATIENCE_NANOS));
    }

    private boolean hasWaitedInVain(Job job, long now) {
        return Math.min(now - job.waitingSince, now - lastRoomGiven) >= roomWaitNanos;
    }

    private void start(Job job, List<Job> busy, long now) {
        if (job.needsRoom() && hasWaitedInVain(job, now)) {
            job.retries = MAX_RETRIES;
        } else if (job.needsRoom()) {
            lastRoomGiven = now;
        }
        waiting.remove(job);
        accounts.started(job.share, busy.size() < cores, now);
        started.add(job);
        busy.add(job);
        // Handing over to another thread would cost a short fragment more than a priority could gain.
        if (!job.isKnownToBeShort()) {
            job.runner = job.runner == null ? runners.take() : job.runner;
            if (busy.size() == 1 && waiting.isEmpty()) {
                helpersUnwanted = now - CALM_NANOS;
            }
        }
        if (job.runner != null || job.share.degree() > 0) {
            limitHelpers(busy, now);
        }
        job.admit();
    }

    private void limitHelpers(List<Job> busy, long now) {
        boolean crowded = statements(Stream.concat(busy.stream(), waiting.stream())) >= cores;
        int degree = busy.stream()
                .mapToInt(job -> job.share.degree() == 0 ? cores : Math.min(job.share.degree(), cores))
                .max()
                .orElse(cores);
        int wanted = crowded ? 0 : degree == cores ? cores - 1 : Math.max(0, degree - busy.size());
        if (wanted <= helpers || now - helpersUnwanted >= CALM_NANOS) {
            helpersUnwanted = now;
            if (wanted != helpers) {
                helpers = wanted;
                allowHelpers.accept(wanted);
            }
        }
    }

    private List<Job> busy(long now) {
        return started.stream().filter(job -> job.isBusy(now)).collect(Collectors.toCollection(ArrayList::new));
    }

    private static long statements(Stream<Job> jobs) {
        return jobs.mapToLong(job -> job.share.statement()).distinct().count();
    }
}
