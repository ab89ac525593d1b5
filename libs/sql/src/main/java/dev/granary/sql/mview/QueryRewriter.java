package dev.granary.sql.mview;

import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.segment.Segment;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.optimize.FilterPushdown;
import dev.granary.sql.optimize.JoinElimination;
import dev.granary.sql.optimize.LateLookups;
import dev.granary.sql.parse.Hints;
import dev.granary.sql.prune.Pruner;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.RewriteSettings;
import dev.granary.sql.statement.QueryPlan;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;

/** For one execution of a user's query, puts materialized views in the place of the parts that they answer more cheaply. */
public final class QueryRewriter {
    /** What is rewritten is tried again, for views of views. */
    private static final int MAX_ROUNDS = 4;

    private record Candidate(StoredView view, long rows) {}

    private record Choice(StoredView view, RelNode rows, long cost) {}

    private final RewriteContext context;
    private final Function<MaterializedView, Optional<ViewShape>> shapes;
    private final Snapshot snapshot;
    private final Digest digest = new Digest();
    private final Set<ObjectName> used = new LinkedHashSet<>();
    private final Map<Long, Mismatch> reasons = new HashMap<>();
    /** By view, the rows that stand for it once it has matched. */
    private final Map<Long, RelNode> usableRows = new HashMap<>();

    private Hints hints = Hints.NONE;

    public QueryRewriter(RewriteContext context, Function<MaterializedView, Optional<ViewShape>> shapes) {
        this.context = context;
        this.shapes = shapes;
        this.snapshot = context.snapshot();
    }

    public QueryPlan apply(QueryPlan query) {
        QueryPlan result = rewrite(query);
        if (used.isEmpty() && hints.rewrite() == Hints.Rewrite.OR_ERROR) {
            throw new GranaryException(
                    ErrorCode.NOT_REWRITTEN,
                    "No materialized view answers the query; DBMS_MVIEW.EXPLAIN_REWRITE says why");
        }
        return result;
    }

    /** Whether some view would be used. */
    public boolean tryOn(QueryPlan query) {
        return !rewrite(query).views().isEmpty();
    }

    private QueryPlan rewrite(QueryPlan query) {
        QueryPlan.Written written = query.written().orElse(null);
        if (written == null) {
            return query;
        }
        hints = written.hints();
        QueryPlan result = query;
        try {
            RelNode rows = isEnabled() ? withViews(written.rows()) : written.rows();
            rows = context.settings().uses(Optimization.JOIN_ELIMINATION)
                    ? JoinElimination.apply(rows, context.keys())
                    : rows;
            rows = context.settings().uses(Optimization.GROUP_BY_PLACEMENT)
                    ? LateLookups.apply(rows, context.keys())
                    : rows;
            result = rows.equals(written.rows()) ? query : query.rewritten(rows, List.copyOf(used));
        } catch (GranaryException failure) {
            // Flattening can make a query too large, though it was not as written.
            if (failure.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw failure;
            }
            used.clear();
        }
        return result;
    }

    /** After {@link #tryOn}: why the query does not use a view, unless it does. */
    public Optional<String> whyNot(MaterializedView view) {
        Mismatch reason = reasons.get(view.tableId());
        if (used.contains(view.nameIn(snapshot))) {
            return Optional.empty();
        } else if (!isEnabled()) {
            return Optional.of("a hint or QUERY_REWRITE_ENABLED has turned query rewrite off");
        } else if (!view.rewrite()) {
            return Optional.of("it does not have ENABLE QUERY REWRITE");
        } else if (!isNamed(view)) {
            return Optional.of("the REWRITE hint names other views");
        } else if (shapes.apply(view).isEmpty()) {
            return Optional.of("its query is no longer valid");
        } else if (ViewBuild.of(snapshot, view.tableId()).isEmpty()) {
            return Optional.of("it has not been built yet");
        }
        return Optional.of(
                reason == null ? "no part of the query reads its tables in the way that it does" : reason.reason.get());
    }

    private boolean isEnabled() {
        return context.settings().uses(Optimization.QUERY_REWRITE_ENABLED) && hints.rewrite() != Hints.Rewrite.NEVER;
    }

    private boolean isNamed(MaterializedView view) {
        return hints.views().isEmpty()
                || hints.views().contains(view.nameIn(snapshot).name());
    }

    private RelNode withViews(RelNode query) {
        RelNode rows = query;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<Candidate> candidates = candidatesFor(rows);
            RelNode next = candidates.isEmpty() ? rows : Relations.replace(rows, node -> choose(node, candidates));
            if (next.equals(rows)) {
                break;
            }
            rows = next;
        }
        return rows;
    }

    /** The smallest first. One that is in use already is passed over, or it would be found again in its own stale part. */
    private List<Candidate> candidatesFor(RelNode query) {
        Set<Long> tableIds =
                Relations.scans(query).stream().map(scan -> scan.table().id()).collect(Collectors.toSet());
        return MaterializedView.all(snapshot)
                .filter(view -> view.rewrite() && isNamed(view) && !used.contains(view.nameIn(snapshot)))
                .filter(view -> ViewBuild.of(snapshot, view.tableId())
                        .filter(build -> !Collections.disjoint(build.sources().keySet(), tableIds))
                        .isPresent())
                .flatMap(view -> shapes.apply(view).map(shape -> new StoredView(view, shape, snapshot)).stream())
                .map(view -> new Candidate(
                        view,
                        view.table().segments().stream()
                                .mapToLong(Segment::liveRows)
                                .sum()))
                .sorted(Comparator.comparingLong(Candidate::rows)
                        .thenComparing(candidate -> candidate.view.name().toString()))
                .toList();
    }

    private Optional<RelNode> choose(RelNode node, List<Candidate> candidates) {
        QueryPart part = new QueryPart(node, digest, context);
        Choice best = null;
        for (Candidate candidate : candidates) {
            StoredView view = candidate.view;
            if (best != null && candidate.rows >= best.cost) {
                ObjectName cheaper = best.view.name();
                note(
                        view,
                        new Mismatch(
                                Mismatch.Stage.TABLES,
                                () -> cheaper + " answers the query with fewer rows than it has"));
                continue;
            }
            try {
                Optional<RelNode> rows = part.from(view.shape()).map(match -> match.apply(rowsOf(view)));
                long cost = rows.map(this::costOf).orElse(0L);
                if (rows.isPresent() && (best == null || cost < best.cost)) {
                    best = new Choice(view, rows.get(), cost);
                }
                rows.ifPresent(any -> note(
                        view,
                        new Mismatch(
                                Mismatch.Stage.COST,
                                () -> "another view, or the tables themselves, give the answer with fewer rows")));
            } catch (Mismatch mismatch) {
                note(view, mismatch);
            }
        }
        boolean forced = context.settings().rewrite().forced() || hints.rewrite() != Hints.Rewrite.BY_COST;
        if (best == null || (!forced && best.cost > costOf(node))) {
            return Optional.empty();
        }
        used.add(best.view.name());
        return Optional.of(best.rows);
    }

    private void note(StoredView view, Mismatch mismatch) {
        reasons.merge(
                view.definition().tableId(), mismatch, (old, now) -> now.stage.compareTo(old.stage) > 0 ? now : old);
    }

    private RelNode rowsOf(StoredView view) {
        return usableRows.computeIfAbsent(view.definition().tableId(), id -> {
            RewriteSettings rules = context.settings().rewrite();
            StoredView.Staleness staleness = view.staleness();
            if (staleness == StoredView.Staleness.UNUSABLE
                    || staleness == StoredView.Staleness.NEEDS_COMPILE
                    || view.shape().volatility().isPresent()) {
                throw new Mismatch(
                        Mismatch.Stage.FRESHNESS, () -> "it is " + staleness + ", and needs a complete refresh");
            } else if (!view.isComputed() && !rules.trusts()) {
                throw new Mismatch(
                        Mismatch.Stage.FRESHNESS,
                        () ->
                                "its rows are prebuilt or considered fresh, which QUERY_REWRITE_INTEGRITY = ENFORCED does not rely on");
            }
            requireOnline(view.table().definition());
            return staleness != StoredView.Staleness.STALE
                            || rules.integrity() == RewriteSettings.Integrity.STALE_TOLERATED
                    ? view.rows()
                    : StaleRegion.of(view, context.probe())
                            .orElseThrow(
                                    () -> new Mismatch(
                                            Mismatch.Stage.FRESHNESS,
                                            () ->
                                                    "it is stale, and its stale rows cannot be told from the others by a partition key"))
                            .freshRows();
        });
    }

    private void requireOnline(TableDefinition table) {
        try {
            SpaceRules.requireReadable(
                    snapshot,
                    table,
                    IntStream.range(0, table.partitioning().partitions().size())
                            .boxed()
                            .toList());
        } catch (GranaryException offline) {
            throw new Mismatch(Mismatch.Stage.FRESHNESS, () -> "a tablespace of it is offline");
        }
    }

    /** The rows that are left to read after pruning. */
    private long costOf(RelNode rows) {
        List<Scan> scans = Relations.scans(FilterPushdown.apply(rows));
        context.evaluator()
                .precompute(scans.stream()
                        .flatMap(scan -> scan.conditions().stream())
                        .toList());
        return scans.stream()
                .filter(scan -> scan.asOf() == null)
                .mapToLong(scan -> new Pruner(scan, snapshot.table(scan.table().id()))
                        .choose(context.settings(), context.evaluator()::known)
                        .rows())
                .sum();
    }
}
