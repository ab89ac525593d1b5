package dev.granary.catalog.guard;

import dev.granary.catalog.log.CommitLog;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.GuardStatus;
import dev.granary.model.guard.Peer;
import dev.granary.model.guard.Progress;
import dev.granary.model.guard.Reign;
import dev.granary.model.guard.Report;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.SiteState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** This site's report, and the latest from each of the others. It never takes the log's lock. */
final class Reports {
    private static final int MAX_SIGHTINGS = 1000;

    private record Heard(Report report, long at) {}

    /** The primary had this commit at this time. */
    private record Sighting(long scn, long at) {}

    private final CommitLog log;
    private final Supplier<String> problem;
    private final long began = System.nanoTime();
    private final Map<String, Heard> latest = new ConcurrentHashMap<>();
    private final Deque<Sighting> unapplied = new ArrayDeque<>();

    private volatile long isolatedUntil = began;

    Reports(CommitLog log, Supplier<String> problem) {
        this.log = log;
        this.problem = problem;
    }

    void isolateFor(Duration time) {
        isolatedUntil = System.nanoTime() + time.toNanos();
    }

    void requireInTouch() {
        if (isolatedUntil - System.nanoTime() > 0) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "This site is isolated for a drill");
        }
    }

    Report own() {
        Progress progress = progress();
        return log.site().get(site -> site.report(progress));
    }

    void hear(Report report) {
        log.site().change(site -> site.hear(report));
        latest.put(report.state().name(), new Heard(report, System.nanoTime()));
        if (report.state().role() == Role.PRIMARY
                && report.state().reign().equals(log.site().state().reign())) {
            sight(report.progress().appliedScn());
        }
    }

    private synchronized void sight(long scn) {
        // A new primary may lack commits that the old one had.
        unapplied.removeIf(sighting -> sighting.scn() > scn);
        // Under a long delay, the latest sighting is moved rather than another added.
        if (unapplied.size() == MAX_SIGHTINGS) {
            unapplied.removeLast();
        }
        if (unapplied.isEmpty() || unapplied.getLast().scn() < scn) {
            unapplied.add(new Sighting(scn, System.nanoTime()));
        }
    }

    private synchronized Progress progress() {
        long applied = log.shown().scn();
        long logged = log.state().snapshot().scn();
        Role role = log.site().state().role();
        boolean comparable = role == Role.STANDBY;
        unapplied.removeIf(sighting -> role == Role.PRIMARY || (comparable && sighting.scn() <= applied));
        return new Progress(
                logged,
                applied,
                lagBehind(comparable ? logged : 0),
                lagBehind(comparable ? applied : 0),
                problem.get());
    }

    private long lagBehind(long scn) {
        return unapplied.stream()
                .filter(sighting -> sighting.scn() > scn)
                .findFirst()
                .map(sighting -> millisSince(sighting.at()))
                .orElse(0L);
    }

    /** The least of the sites' last commits, or 0 unless all have been heard to follow this site's reign. */
    long sharedScn() {
        SiteState own = log.site().state();
        if (log.state().snapshot().epoch() != own.reign().epoch()) {
            return 0;
        }
        return Stream.concat(
                        Stream.of(new Heard(own(), began)),
                        own.others().stream().map(site -> latest.get(site.name())))
                .mapToLong(heard -> heard != null && follows(heard.report(), own.reign())
                        ? heard.report().progress().scn()
                        : 0)
                .min()
                .orElseThrow();
    }

    private static boolean follows(Report report, Reign reign) {
        Role role = report.state().role();
        return (role == Role.PRIMARY || role == Role.STANDBY)
                && report.state().reign().equals(reign)
                && report.progress().healthy();
    }

    GuardStatus.Seen seen(Peer site) {
        Heard heard = site.name().equals(log.site().state().name())
                ? new Heard(own(), System.nanoTime())
                : latest.get(site.name());
        return heard == null
                ? new GuardStatus.Seen(site, null, null, millisSince(began))
                : new GuardStatus.Seen(
                        site, heard.report().state().role(), heard.report().progress(), millisSince(heard.at()));
    }

    private static long millisSince(long moment) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - moment);
    }
}
