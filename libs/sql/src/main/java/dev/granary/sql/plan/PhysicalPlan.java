package dev.granary.sql.plan;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.type.PhysicalType;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.emit.Stage;
import dev.granary.sql.emit.StageEmitter;
import dev.granary.sql.emit.Supplies;
import dev.granary.sql.prune.IndexPruner;
import dev.granary.sql.prune.Pruner;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.split.CountedPercentiles;
import dev.granary.sql.split.EarlyAggregates;
import dev.granary.sql.split.FactoredSums;
import dev.granary.sql.split.JoinPruning;
import dev.granary.sql.split.RowEstimates;
import dev.granary.sql.split.ScanLocations;
import dev.granary.sql.split.Splitter;
import dev.granary.sql.split.TimeEstimate;
import dev.granary.sql.star.StarJoins;
import dev.granary.sql.statement.QueryPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** A query as it will run against one state of the warehouse: pruned, placed on cells and written as fragments. */
public final class PhysicalPlan {
    private final ScanLocations locations;
    private final Evaluator evaluator;
    private final RelNode placed;
    private final List<ScanChoice> scans;
    private final Stage root;
    private final boolean supplied;
    private final IndexPruner indexes;
    private final Set<Scan> prunedByJoins;
    private final List<RelNode> edges;
    private final List<ObjectName> views;
    private final List<String> notes;
    private final Function<Evaluator, Duration> estimator;
    private final Map<Integer, PhysicalType> resultTypes;
    private final ToDoubleFunction<Evaluator> gatheredBytes;
    private final SessionSettings settings;
    private @Nullable Duration estimate;

    /** For a query without joins. */
    public PhysicalPlan(
            QueryPlan query,
            WarehouseState state,
            PastTables past,
            Supplies supplies,
            SessionSettings settings,
            Evaluator evaluator,
            boolean declaredTypes) {
        this(query, state, past, supplies, null, IndexPruner.Filters.NONE, settings, evaluator, declaredTypes);
    }

    /** With declaredTypes, the result's physical types follow from its SQL types rather than from the data. */
    public PhysicalPlan(
            QueryPlan query,
            WarehouseState state,
            PastTables past,
            Supplies supplies,
            JoinPruning.@Nullable Probe probe,
            IndexPruner.Filters filters,
            SessionSettings settings,
            Evaluator evaluator,
            boolean declaredTypes) {
        List<RelNode> nodes = new ArrayList<>();
        Relations.walk(query.root(), nodes::add);

        this.supplied = nodes.stream().anyMatch(Supplied.class::isInstance);
        evaluator.precompute(Relations.scans(query.root()).stream()
                .flatMap(scan -> scan.conditions().stream())
                .toList());
        this.evaluator = evaluator;
        Function<Scan, Table> tables = scan -> {
            RexNode point = scan.asOf();
            return point == null
                    ? state.snapshot().table(scan.table().id())
                    : past.asOf(scan.table(), evaluator.evaluate(List.of(point)).get(0));
        };
        this.indexes = new IndexPruner(filters, evaluator::known);
        Function<Scan, ScanChoice> pruner =
                scan -> new Pruner(scan, tables.apply(scan)).choose(settings, evaluator::known);
        BitmapCounts counts = new BitmapCounts(indexes, pruner, settings);
        RelNode logical = counts.applyTo(query.root());
        List<Scan> found = Relations.scans(logical);
        this.locations =
                new ScanLocations(state.placement(), scan -> indexes.narrow(scan, pruner.apply(scan), settings));
        Map<Scan, List<RexNode>> implied = probe == null
                ? Map.of()
                : new JoinPruning(locations, new RowEstimates(state.snapshot(), locations, evaluator), settings, probe)
                        .impliedConditions(logical);
        implied.forEach((scan, conditions) -> locations.narrow(
                scan,
                scan.where(Stream.concat(scan.conditions().stream(), conditions.stream())
                        .toList())));
        this.prunedByJoins = implied.keySet();
        this.scans = Stream.concat(found.stream().map(locations::choiceOf), counts.counted().stream())
                .toList();
        locations.arrange(found, settings);
        this.estimator = values -> TimeEstimate.of(logical, new RowEstimates(state.snapshot(), locations, values));
        RowEstimates estimates = new RowEstimates(state.snapshot(), locations, evaluator);
        this.placed = new Splitter(locations, estimates, evaluator, settings)
                .split(
                        settings.uses(Optimization.GROUP_BY_PLACEMENT)
                                ? groupedEarly(logical, estimates, settings)
                                : logical);
        StarJoins stars = new StarJoins(state, locations, settings);
        StageEmitter emitter = new StageEmitter(locations, stars, estimates, evaluator, settings, supplies);
        this.root = emitter.emit(placed, declaredTypes);
        this.edges = emitter.edges();
        this.settings = settings;
        this.resultTypes = emitter.columnsOf(root);
        Gathering gathering = Gathering.of(root, emitter);
        this.gatheredBytes = values -> gathering.bytes(new RowEstimates(state.snapshot(), locations, values));
        this.views = query.views();
        this.notes = Stream.of(
                        views.stream()
                                .map(view -> "rewritten with materialized view " + view)
                                .toList(),
                        counts.notes(),
                        stars.notes(),
                        emitter.notes())
                .flatMap(List::stream)
                .map(note -> "Note - " + note)
                .toList();
    }

    private RelNode groupedEarly(RelNode plan, RowEstimates estimates, SessionSettings session) {
        RelNode beforeJoins = EarlyAggregates.byJoinKeys(plan, estimates);
        return CountedPercentiles.apply(FactoredSums.apply(beforeJoins, estimates, locations), estimates, session);
    }

    public Stage root() {
        return root;
    }

    public List<ScanChoice> scans() {
        return scans;
    }

    /** Roughly how long it would take on one core. The evaluator is that of the execution which asks. */
    public synchronized Duration estimatedTime(Evaluator values) {
        if (estimate == null) {
            estimate = estimator.apply(values);
        }
        return estimate;
    }

    /** How one of the result's columns is held. */
    public PhysicalType resultType(int column) {
        return Objects.requireNonNull(resultTypes.get(column));
    }

    /** A warning, if the coordinator would gather more than this many bytes. The evaluator is that of the execution which asks. */
    public synchronized Optional<String> overBudget(long budget, Evaluator values) {
        double bytes = gatheredBytes.applyAsDouble(values) * settings.tableScale();
        return bytes <= budget
                ? Optional.empty()
                : Optional.of(
                        ("the coordinator would gather about %.0f MiB, more than its budget of %d MiB, and spill to disk;"
                                        + " Trino can spread this query over many machines (docs/trino.md)")
                                .formatted(bytes / (1 << 20), budget >> 20));
    }

    /** The materialized views that stand in for tables of the query. */
    public List<ObjectName> views() {
        return views;
    }

    /** Whether the plan is good for any execution against the same state. */
    public boolean isReusable() {
        return !supplied && indexes.isComplete() && !evaluator.usedExecutionValues();
    }

    /** The lines of EXPLAIN PLAN. */
    public List<String> explain(String operation) {
        return new PlanTable(locations, prunedByJoins, indexes, evaluator).describe(operation, placed, notes);
    }

    /** The lines of EXPLAIN PLAN for a user from whom rows are hidden, which a plan's shape and figures would tell of. */
    public static List<String> explainAsWritten(String operation, QueryPlan query, Evaluator evaluator) {
        return new PlanTable(null, Set.of(), new IndexPruner(IndexPruner.Filters.NONE, evaluator::known), evaluator)
                .describe(
                        operation,
                        query.root(),
                        List.of("Note - some rows are hidden from you, so the plan has no figures"));
    }

    /** The lines of EXPLAIN ANALYZE, given what a run took. */
    public List<String> analyze(List<TaskFigures> figures) {
        PlanTable table = new PlanTable(locations, prunedByJoins, indexes, evaluator);
        List<String> lines = new ArrayList<>(table.describe("SELECT STATEMENT", placed, notes));
        lines.addAll(table.describeRun(figures, edges));
        return lines;
    }
}
