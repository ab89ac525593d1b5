package dev.granary.coordinator.workload;

import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.workload.Directive;
import dev.granary.model.workload.Limit;
import dev.granary.model.workload.Load;
import dev.granary.model.workload.Load.Count;
import dev.granary.model.workload.ResourcePlan;
import dev.granary.model.workload.Share;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A user's statement under the plan that was active when it began to run. */
final class Ticket implements Admission {

    /** What all of a coordinator's tickets use. */
    record Office(
            Places places,
            GroupTotals totals,
            ScheduledExecutorService timers,
            Sessions sessions,
            Set<Ticket> queued) {}

    /** Even a free place takes a moment to be confirmed. */
    private static final long MIN_QUEUE_MILLIS = 250;

    private final long id = ThreadLocalRandom.current().nextLong();
    private final Office office;

    private final Session session;
    private final Cancellation cancellation;
    private final boolean hidesRows;
    private ResourceRules rules;
    private ResourcePlan plan;
    private String group;
    private long entered;
    private long queuedMillis;
    private boolean running;
    private boolean closed;
    private Places.@Nullable Held place;
    private @Nullable Future<?> timer;

    Ticket(Office office, ResourceRules rules, Session session, Cancellation cancellation, boolean hidesRows) {
        this.office = office;
        this.rules = rules;
        this.plan = rules.plan(rules.activePlan());
        this.group = rules.groupOf(session.user());
        this.session = session;
        this.cancellation = cancellation;
        this.hidesRows = hidesRows;
    }

    @Override
    public synchronized void judge(Supplier<Duration> estimate) {
        Optional<Duration> most = directive().time(Limit.MAX_EST_EXEC_TIME);
        Optional<Duration> switchTime =
                directive().time(Limit.SWITCH_TIME).filter(time -> directive().switchEstimate());
        if (closed || (most.isEmpty() && switchTime.isEmpty())) {
            return;
        }
        Duration expected = estimate.get();
        if (most.isPresent() && expected.compareTo(most.get()) > 0) {
            throw refusal(expected, most.get());
        } else if (switchTime.isPresent() && expected.compareTo(switchTime.get()) > 0) {
            if (Directive.stops(switchGroup())) {
                throw refusal(expected, switchTime.get());
            }
            if (running && !holdsLocks()) {
                // A write that has only been planned so far queues again.
                leave();
                running = false;
            }
            demote();
            judge(() -> expected);
        }
    }

    @Override
    public void await(boolean atOnce) {
        long since = System.nanoTime();
        Places.Held wanted;
        do {
            synchronized (this) {
                if (running || closed) {
                    return;
                }
                leave();
                wanted = takePlace(atOnce || holdsLocks(), since);
            }
        } while (wanted != null && !queue(wanted, since));
        synchronized (this) {
            running = true;
            office.totals.add(group, Count.REQUESTS, 1);
            enter();
        }
    }

    @Override
    public synchronized Share share() {
        return shareOf(group, running ? Duration.ofNanos(System.nanoTime() - entered) : Duration.ZERO);
    }

    @Override
    public synchronized void close() {
        if (running && !closed) {
            office.totals.ran(group, Duration.ofNanos(System.nanoTime() - entered));
        }
        closed = true;
        leave();
        session.activity().stands(null);
    }

    /** Has a statement that is still queued follow newer rules, since its old ones might never let it run. */
    synchronized void follow(ResourceRules latest) {
        if (running || place == null || latest.version() <= rules.version()) {
            return;
        }
        ResourcePlan active = latest.plan(latest.activePlan());
        boolean staysDemoted = !group.equals(rules.groupOf(session.user()))
                && active.directives().containsKey(group);
        String next = staysDemoted ? group : latest.groupOf(session.user());
        boolean same = next.equals(group) && active.directive(next).equals(directive());
        if (same || place.verdict.complete(Places.Verdict.OUTDATED)) {
            rules = latest;
            plan = active;
            group = next;
        }
    }

    /** Statements that fill the pool may be waiting for them. */
    private boolean holdsLocks() {
        return !session.transaction().locks().held().isEmpty();
    }

    /** Returns false if the rules changed meanwhile. */
    private boolean queue(Places.Held wanted, long since) {
        long asked = System.nanoTime();
        String name = group;
        session.activity().stands(() -> new Load.Standing(name, true, millisSince(since)));
        directive()
                .time(Limit.QUEUEING_P1)
                .ifPresent(timeout -> wanted.verdict.completeOnTimeout(
                        Places.Verdict.TIMED_OUT,
                        Math.max(timeout.toMillis() - millisSince(since), MIN_QUEUE_MILLIS),
                        TimeUnit.MILLISECONDS));
        Places.Verdict verdict;
        office.queued.add(this);
        try (Cancellation.Registration ignored =
                cancellation.onCancel(() -> wanted.verdict.complete(Places.Verdict.CANCELLED))) {
            verdict = wanted.verdict.join();
        } finally {
            office.queued.remove(this);
        }
        queuedMillis = millisSince(since);
        office.totals.add(name, Count.QUEUED_TIME, millisSince(asked));
        cancellation.throwIfCancelled();
        if (verdict == Places.Verdict.NO_CATALOG) {
            throw new GranaryException(
                    ErrorCode.UNAVAILABLE,
                    "The catalog, which admits the statements of " + group + ", cannot be reached");
        } else if (verdict != Places.Verdict.ADMITTED && verdict != Places.Verdict.OUTDATED) {
            boolean full = verdict == Places.Verdict.REFUSED;
            int limit = directive().count(Limit.ACTIVE_SESS_POOL_P1).orElseThrow();
            office.totals.add(group, full ? Count.QUEUE_REFUSALS : Count.QUEUE_TIME_OUTS, 1);
            throw GranaryException.tryLater(
                    full ? ErrorCode.QUEUE_FULL : ErrorCode.QUEUE_TIMEOUT,
                    "Consumer group %s runs %d at a time, and %s"
                            .formatted(
                                    group,
                                    limit,
                                    full
                                            ? "its queue is full"
                                            : "the statement's "
                                                    + seconds(directive()
                                                            .time(Limit.QUEUEING_P1)
                                                            .orElseThrow()) + " in the queue ran out"),
                    office.totals.retryAfter(group, limit, queueLimit()));
        }
        return verdict == Places.Verdict.ADMITTED;
    }

    private Places.@Nullable Held takePlace(boolean atOnce, long since) {
        place = directive()
                .count(Limit.ACTIVE_SESS_POOL_P1)
                .map(limit -> office.places.take(group, limit, queueLimit(), atOnce, since))
                .orElse(null);
        return place;
    }

    private void enter() {
        entered = System.nanoTime();
        Load.Standing standing = new Load.Standing(group, false, queuedMillis);
        session.activity().stands(() -> standing);
        timer = directive()
                .time(Limit.SWITCH_TIME)
                .map(time -> office.timers.schedule(
                        () -> ranOut(standing.group(), time), time.toMillis(), TimeUnit.MILLISECONDS))
                .orElse(null);
    }

    private void leave() {
        if (place != null) {
            place.close();
        }
        if (timer != null) {
            timer.cancel(false);
        }
    }

    /** A statement that is running goes on even if the new group's pool is full. */
    private void demote() {
        office.totals.add(group, Count.SWITCHES_OUT, 1);
        group = switchGroup();
        office.totals.add(group, Count.SWITCHES_IN, 1);
        if (running) {
            leave();
            takePlace(true, System.nanoTime());
            enter();
        }
    }

    private void ranOut(String from, Duration time) {
        boolean kills;
        synchronized (this) {
            if (closed || !group.equals(from)) {
                return;
            } else if (!Directive.stops(switchGroup())) {
                demote();
                return;
            }
            kills = switchGroup().equals(Directive.KILL_SESSION);
        }
        String reason =
                "The statement ran for longer than the %s that consumer group %s allows".formatted(seconds(time), from);
        office.totals.add(from, kills ? Count.ACTIVE_SESSIONS_KILLED : Count.SQL_CANCELED, 1);
        if (kills) {
            office.sessions.kill(session.activity(), reason + ", so its session was killed");
        } else {
            session.activity().stop(new GranaryException(ErrorCode.TIME_LIMIT_EXCEEDED, reason));
        }
    }

    private Share shareOf(String name, Duration spent) {
        Directive directive = plan.directive(name);
        String next = directive.switchGroup();
        return new Share(
                id,
                name,
                plan.percentOf(name),
                directive.count(Limit.PARALLEL_DEGREE_LIMIT_P1).orElse(0),
                next == null || Directive.stops(next)
                        ? null
                        : new Share.Demotion(
                                directive
                                        .time(Limit.SWITCH_TIME)
                                        .orElseThrow()
                                        .minus(spent)
                                        .toMillis(),
                                shareOf(next, Duration.ZERO)));
    }

    private GranaryException refusal(Duration expected, Duration allowed) {
        office.totals.add(group, Count.ESTIMATE_REFUSALS, 1);
        return new GranaryException(
                ErrorCode.ESTIMATE_EXCEEDED,
                "The statement's estimated time%s is over the %s that consumer group %s allows"
                        .formatted(hidesRows ? "" : " of " + seconds(expected), seconds(allowed), group));
    }

    private Directive directive() {
        return plan.directive(group);
    }

    private String switchGroup() {
        return Objects.requireNonNull(directive().switchGroup());
    }

    private int queueLimit() {
        return directive().count(Limit.QUEUE_LENGTH).orElse(Directive.DEFAULT_QUEUE_LENGTH);
    }

    private static long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }

    private static String seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
    }
}
