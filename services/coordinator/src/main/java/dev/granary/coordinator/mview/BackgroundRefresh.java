package dev.granary.coordinator.mview;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.StatementRunner;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.BuiltIn;
import dev.granary.protocol.catalog.Catalog;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/**
 * Refreshes the views whose schedule is due, and the ON COMMIT views that a commit has left stale, as an import or a race
 * with their creation does. Every coordinator runs it, and the views' locks let only one do the work.
 */
public final class BackgroundRefresh implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(BackgroundRefresh.class);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);

    private final MaterializedViews views;
    private final Catalog catalog;
    private final Sessions sessions;
    private final StatementRunner statements;
    private final Cancellation closing = new Cancellation();
    private final Cache<Long, Boolean> paused =
            Caffeine.newBuilder().expireAfterWrite(PAUSE_AFTER_FAILURE).build();
    /** The last commit that left nothing to do. */
    private volatile long settledScn = -1;

    public BackgroundRefresh(MaterializedViews views, Catalog catalog, Sessions sessions, StatementRunner statements) {
        this.views = views;
        this.catalog = catalog;
        this.sessions = sessions;
        this.statements = statements;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The periodic task runs until its threads stop, and throws nothing.
    public void start(CommitChannel commits, ScheduledExecutorService threads) {
        commits.listen(scn -> threads.isShutdown()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(this::refreshWhatIsDue, threads));
        threads.scheduleWithFixedDelay(() -> watch(commits), 1, 1, TimeUnit.SECONDS);
    }

    private void watch(CommitChannel commits) {
        try {
            Snapshot snapshot = catalog.current().snapshot();
            if (catalog.standing().toWrite() == null
                    && (snapshot.scn() != settledScn
                            || MaterializedView.all(snapshot).anyMatch(BackgroundRefresh::isScheduledNow))) {
                commits.publish(snapshot.scn());
            }
        } catch (RuntimeException failure) {
            LOG.debug("The catalog cannot be asked for commits", failure);
        }
    }

    private synchronized void refreshWhatIsDue() {
        Set<Long> due = new HashSet<>();
        try {
            Snapshot snapshot = catalog.current().snapshot();
            MaterializedView.all(snapshot)
                    .filter(view -> isScheduledNow(view) || hasMissedACommit(view, snapshot))
                    .forEach(view -> due.add(view.tableId()));
            settledScn = due.isEmpty() ? snapshot.scn() : settledScn;
            due.removeAll(paused.asMap().keySet());
            Set<Long> ordered = new LinkedHashSet<>();
            if (!due.isEmpty()) {
                Set<Long> seen = new HashSet<>();
                run(execution -> due.forEach(id -> views.addAfterSources(id, execution, seen, ordered)));
            }
            ordered.stream().filter(due::contains).forEachOrdered(this::refresh);
        } catch (RuntimeException failure) {
            due.forEach(id -> paused.put(id, true));
            LOG.debug("The views that are due cannot be found", failure);
        }
    }

    private void refresh(long tableId) {
        try {
            run(execution -> ViewStatements.commit(
                    execution,
                    () -> views.inOrder(Set.of(tableId), execution, (view, now) -> {
                        if (isScheduledNow(view)
                                || hasMissedACommit(view, now.state().snapshot())) {
                            ViewStatements.refresher(view, now).run(Refresher.Request.usualFor(view));
                        }
                        String next = view.refresh().next();
                        if (isScheduledNow(view)) {
                            Execution after = now.withParameters(List.of());
                            ViewStatements.put(
                                    view.with(
                                            view.refresh()
                                                    .dueAt(
                                                            next == null
                                                                    ? null
                                                                    : after.binder()
                                                                            .timeOf(next)),
                                            view.rewrite()),
                                    now);
                        }
                    })));
        } catch (RuntimeException failure) {
            paused.put(tableId, true);
            if (!closing.isCancelled()) {
                LOG.warnf(
                        "A background refresh failed, and is tried again in a minute: %s",
                        GranaryException.from(failure).getMessage());
            }
        }
    }

    private void run(Consumer<Execution> work) {
        try (Sessions.Lease lease = sessions.trusted(BuiltIn.ADMIN)) {
            statements.within(lease.session(), closing, work);
        }
    }

    private static boolean isScheduledNow(MaterializedView view) {
        Long due = view.refresh().dueMillis();
        return due != null && due <= System.currentTimeMillis();
    }

    /** One whose table has been emptied or exchanged by hand waits for its owner. */
    private static boolean hasMissedACommit(MaterializedView view, Snapshot snapshot) {
        return view.refresh().onCommit()
                && ViewBuild.of(snapshot, view.tableId())
                        .filter(build -> build.origin().stamp() == ViewBuild.stampOf(snapshot.table(view.tableId()))
                                && snapshot.tables()
                                        .keySet()
                                        .containsAll(build.sources().keySet())
                                && build.sources().keySet().stream()
                                        .anyMatch(id -> !build.changedLeaves(snapshot.table(id))
                                                .isEmpty()))
                        .isPresent();
    }

    /** Cancels the refresh under way, and waits for it to let go of the engine. */
    @Override
    public void close() {
        closing.cancel();
        synchronized (this) {
            paused.invalidateAll();
        }
    }
}
