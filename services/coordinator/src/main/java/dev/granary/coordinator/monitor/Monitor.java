package dev.granary.coordinator.monitor;

import dev.granary.model.workload.Load;
import dev.granary.sql.system.Activity;
import dev.granary.sql.system.Statistic;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Knows one coordinator's sessions, its recent statements and its totals. */
public final class Monitor {
    private final long serial = ThreadLocalRandom.current().nextLong(1, 1_000_000_000);
    private final AtomicLong lastSid = new AtomicLong();
    private final Map<Long, SessionActivity> sessions = new ConcurrentHashMap<>();
    private final Map<Statistic, LongAdder> totals = Stream.of(Statistic.values())
            .collect(Collectors.toUnmodifiableMap(statistic -> statistic, statistic -> new LongAdder()));
    private final StatementLog statements = new StatementLog();

    /** The session is listed until it is closed. */
    public SessionActivity logOn(String user) {
        SessionActivity session = new SessionActivity(this, lastSid.incrementAndGet(), user);
        sessions.put(session.sid(), session);
        session.count(Statistic.LOGONS, 1);
        session.count(Statistic.CURRENT_LOGONS, 1);
        return session;
    }

    public Optional<SessionActivity> session(long sid) {
        return Optional.ofNullable(sessions.get(sid));
    }

    public List<Activity.SessionState> sessions() {
        return sessions.values().stream().map(SessionActivity::state).toList();
    }

    /** Tells this coordinator's sessions from those of others, and from its own before a restart. */
    public long serial() {
        return serial;
    }

    public List<Load.SessionLoad> loads() {
        return sessions.values().stream().map(SessionActivity::load).toList();
    }

    public StatementLog statements() {
        return statements;
    }

    public long total(Statistic statistic) {
        return adder(statistic).sum();
    }

    void logOff(SessionActivity session) {
        if (sessions.remove(session.sid()) != null) {
            adder(Statistic.CURRENT_LOGONS).decrement();
        }
    }

    LongAdder adder(Statistic statistic) {
        return Objects.requireNonNull(totals.get(statistic));
    }
}
