package dev.granary.coordinator.mview;

import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.sql.mview.QueryRewriter;
import dev.granary.sql.mview.RewriteContext;
import dev.granary.sql.mview.StoredView;
import dev.granary.sql.mview.ViewShapes;
import dev.granary.sql.mview.ViewStatement;
import dev.granary.sql.statement.QueryPlan;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What the statements of one coordinator share of materialized views. */
public final class MaterializedViews {
    final LastReads lastReads = new LastReads();

    private final ViewShapes shapes = new ViewShapes();

    public void addTo(Features features) {
        features.use(this);
        new ViewStatements(this).addTo(features);
        features.procedure("DBMS_MVIEW.EXPLAIN_REWRITE", new RewriteTable(this)::explain);
    }

    /** The cheapest way to a query's answer in an execution's state. */
    public QueryPlan rewrite(QueryPlan query, Execution execution) {
        return query.written().isEmpty() ? query : rewriter(execution).apply(query);
    }

    /** Adds a view and its rows to the transaction, for an object that is made of views. */
    public void create(ViewStatement.Create view, Execution execution) {
        ViewStatements.create(view, execution);
    }

    /** Refreshes views in one commit, by a method of DBMS_MVIEW. */
    public void refresh(Set<Long> tableIds, char method, Execution execution) {
        Refresher.Request request = ViewStatements.requestOf(method);
        new ViewStatements(this).refresh(tableIds, id -> request, execution);
    }

    /** Empty if its query is no longer valid. */
    public Optional<StoredView> stored(MaterializedView view, Execution execution) {
        Snapshot snapshot = execution.state().snapshot();
        return shapes.of(view, snapshot, execution::binder).map(shape -> new StoredView(view, shape, snapshot));
    }

    /** Adds to a transaction that is about to commit the refresh of each ON COMMIT view that it has made stale. */
    public void refreshOnCommit(Execution execution, Snapshot committed, Snapshot own) {
        Set<Long> due = new HashSet<>();
        List<MaterializedView> onCommit = MaterializedView.all(own)
                .filter(view -> view.refresh().onCommit())
                .toList();
        for (int before = -1; before < due.size(); ) {
            before = due.size();
            for (MaterializedView view : onCommit) {
                ViewBuild.of(own, view.tableId())
                        .filter(build -> shapes
                                .of(view, own, () -> execution.refreshed().binder())
                                .stream()
                                .flatMap(shape -> shape.tableIds().stream())
                                .anyMatch(id -> due.contains(id)
                                        || hasChanged(
                                                build,
                                                committed.tables().get(id),
                                                own.tables().get(id))))
                        .ifPresent(build -> due.add(view.tableId()));
            }
        }
        if (!due.isEmpty()) {
            inOrder(
                    due,
                    execution,
                    (view, now) -> stored(view, now)
                            .filter(stored -> Set.of(StoredView.Staleness.STALE, StoredView.Staleness.NEEDS_COMPILE)
                                    .contains(stored.staleness()))
                            .ifPresent(stored -> new Refresher(stored, now).run(Refresher.Request.usualFor(view))));
        }
    }

    /**
     * Locks views, and works on each after those that it reads, in the latest state. Views that have been dropped
     * meanwhile are passed over.
     */
    void inOrder(Set<Long> tableIds, Execution execution, BiConsumer<MaterializedView, Execution> work) {
        Refresher.lock(tableIds, execution);
        Set<Long> ordered = new LinkedHashSet<>();
        Set<Long> seen = new HashSet<>();
        Execution locked = execution.refreshed();
        tableIds.forEach(id -> addAfterSources(id, locked, seen, ordered));
        ordered.retainAll(tableIds);
        for (long id : ordered) {
            Execution now = execution.refreshed();
            MaterializedView.of(now.state().snapshot(), id).ifPresent(view -> work.accept(view, now));
        }
    }

    /** Adds a table, if it holds a view, after all the views behind it. */
    void addAfterSources(long tableId, Execution execution, Set<Long> seen, Set<Long> ordered) {
        MaterializedView view =
                MaterializedView.of(execution.state().snapshot(), tableId).orElse(null);
        if (view != null && seen.add(tableId)) {
            stored(view, execution)
                    .ifPresent(stored ->
                            stored.shape().tableIds().forEach(id -> addAfterSources(id, execution, seen, ordered)));
            ordered.add(tableId);
        }
    }

    QueryRewriter rewriter(Execution execution) {
        return new QueryRewriter(
                contextOf(execution), view -> shapes.of(view, execution.state().snapshot(), execution::binder));
    }

    static RewriteContext contextOf(Execution execution) {
        return new RewriteContext(
                execution.state().snapshot(),
                execution.settings(),
                execution.evaluator(),
                execution.queries()::readAll);
    }

    @SuppressWarnings("ReferenceEquality") // Snapshots share the tables that a change leaves alone.
    private static boolean hasChanged(ViewBuild build, @Nullable Table committed, @Nullable Table own) {
        return own != null && own != committed && !build.changedLeaves(own).isEmpty();
    }
}
