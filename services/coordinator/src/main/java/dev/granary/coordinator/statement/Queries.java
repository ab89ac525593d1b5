package dev.granary.coordinator.statement;

import dev.granary.arrow.ArrowValues;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.query.StageRows;
import dev.granary.coordinator.query.StageRunner;
import dev.granary.coordinator.replica.Resumer;
import dev.granary.coordinator.sequence.SessionNumbers;
import dev.granary.coordinator.workload.Admission;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.plan.PiecePlan;
import dev.granary.sql.plan.TaskFigures;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.schema.SequenceNumbering;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.system.SystemScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plans, admits and runs the queries of one {@link Execution}. */
public final class Queries {
    /** What was made of a query's rows, and what reading them took. */
    public record Read<T>(T value, ScanStats stats) {}

    private final Execution execution;
    private final Execution.Parts parts;
    private final WarehouseState state;
    private final Evaluator evaluator;
    private final Cancellation cancellation;
    private final boolean wantsDeclaredTypes;
    private final PlanCache.@Nullable Entry cached;

    Queries(Execution execution, Execution.Parts parts, boolean wantsDeclaredTypes, PlanCache.@Nullable Entry cached) {
        this.execution = execution;
        this.parts = parts;
        this.state = execution.state();
        this.evaluator = execution.evaluator();
        this.cancellation = execution.cancellation();
        this.wantsDeclaredTypes = wantsDeclaredTypes;
        this.cached = cached;
    }

    public PhysicalPlan plan(QueryPlan query) {
        return plan(query, state, false);
    }

    /** Plans and admits a query that the cells are to run in pieces; empty if it needs the coordinator. */
    public Optional<PiecePlan> planPieces(QueryPlan query) {
        if (hidesRows()) {
            query.requireComputable(evaluator);
        }
        Optional<PiecePlan> pieces = PiecePlan.of(
                query,
                state,
                parts.features().indexFilters().in(state.placement()),
                execution.settings(),
                evaluator,
                hidesRows());
        pieces.ifPresent(found -> {
            requireReadable(found.scans());
            admission().judge(() -> plan(query).estimatedTime(evaluator));
            admission().await();
        });
        return pieces;
    }

    /** Starts a query whose rows are the statement's result. */
    public StatementResult select(QueryPlan query) {
        if (SequenceNumbering.isNeeded(query)) {
            return select(numbered(query), null);
        }
        return select(query, cached);
    }

    private StatementResult select(QueryPlan query, PlanCache.@Nullable Entry entry) {
        boolean declaredTypes = wantsDeclaredTypes;
        Supplier<PhysicalPlan> planner = () -> plan(query, state, declaredTypes);
        Resumer.SecondRun again =
                reader -> read(query, declaredTypes, reader::apply).value();
        return route(
                query,
                declaredTypes,
                entry == null ? planner.get() : entry.plan(state, declaredTypes, planner),
                routed -> {
                    StageRows first = stages().openAhead(routed.root(), cancellation);
                    BatchReader rows = parts.router().resumable(state, routed, first, again, cancellation);
                    return new Results.Running(query, () -> stats(routed, first), rows, execution::end);
                });
    }

    /** Reads a query's rows. If a cell fails, the reader is called again with all of them, so it must keep nothing. */
    public <T> Read<T> read(QueryPlan query, Function<StageRows, T> reader) {
        return read(numbered(query), false, reader);
    }

    /** Takes the numbers that NEXTVAL stands for, once, however often the query is then run. */
    private QueryPlan numbered(QueryPlan query) {
        return SequenceNumbering.isNeeded(query)
                ? SequenceNumbering.apply(
                        query, new SessionNumbers(parts.features().sequences(), execution, 0))
                : query;
    }

    private <T> Read<T> read(QueryPlan query, boolean declaredTypes, Function<StageRows, T> reader) {
        return route(query, declaredTypes, plan(query, state, declaredTypes), routed -> {
            try (StageRows rows = stages().open(routed.root(), cancellation)) {
                T value = reader.apply(rows);
                return new Read<>(value, stats(routed, rows));
            }
        });
    }

    /** What was skipped or sent would tell which values the hidden rows have. */
    private ScanStats stats(PhysicalPlan plan, StageRows rows) {
        ScanStats all = Results.stats(plan, rows);
        return hidesRows() ? new ScanStats(0, all.partitionsTotal(), 0, 0, 0, all.rewrittenWith()) : all;
    }

    /** The lines of EXPLAIN PLAN. */
    List<String> explain(String operation, QueryPlan query) {
        if (hidesRows()) {
            return PhysicalPlan.explainAsWritten(operation, query, evaluator);
        }
        PhysicalPlan plan = plan(query);
        List<String> lines = new ArrayList<>(plan.explain(operation));
        plan.overBudget(parts.stages().gatherBudget(), evaluator).ifPresent(warning -> lines.add("Note - " + warning));
        return lines;
    }

    /** Runs a query without keeping its rows, and returns the lines of EXPLAIN ANALYZE. */
    List<String> analyze(QueryPlan query) {
        return route(query, false, plan(query), routed -> {
            List<TaskFigures> figures = new ArrayList<>();
            try (StageRows rows = stages().open(routed.root(), figures::add, cancellation)) {
                while (rows.loadNextBatch()) {
                    cancellation.throwIfCancelled();
                }
            }
            return hidesRows() ? explain("SELECT STATEMENT", query) : routed.analyze(figures);
        });
    }

    /** Every value of a query that has one column and few rows. */
    public List<Datum> valuesOf(QueryPlan query) {
        return readAll(query).stream().map(row -> row.get(0)).toList();
    }

    /** Every row of a query that has few. */
    public List<List<Datum>> readAll(QueryPlan query) {
        return read(query, rows -> {
                    List<List<Datum>> values = new ArrayList<>();
                    while (rows.loadNextBatch()) {
                        for (int row = 0; row < rows.getVectorSchemaRoot().getRowCount(); row++) {
                            int position = row;
                            values.add(rows.getVectorSchemaRoot().getFieldVectors().stream()
                                    .map(vector -> ArrowValues.datum(vector, position))
                                    .toList());
                        }
                    }
                    return values;
                })
                .value();
    }

    /** Writes a query's rows as segments of a table. The caller adds them to the transaction. */
    public Read<TableWriter.Written> write(TableDefinition table, QueryPlan query) {
        SpaceRules.requireSomeWritable(state.snapshot(), table);
        return parts.features()
                .feed(table, query, execution)
                .map(feed ->
                        new Read<>(parts.writer().insert(table, state.placement(), feed, cancellation), ScanStats.NONE))
                .orElseGet(() ->
                        read(query, rows -> parts.writer().insert(table, state.placement(), rows, cancellation)));
    }

    private void requireReadable(List<ScanChoice> scans) {
        for (ScanChoice scan : scans) {
            SpaceRules.requireReadable(state.snapshot(), scan.table().definition(), scan.partitions());
            parts.features().keys().requireReadable(scan.segments());
        }
    }

    private <T> T route(QueryPlan query, boolean declaredTypes, PhysicalPlan usual, Function<PhysicalPlan, T> attempt) {
        requireReadable(usual.scans());
        admission().judge(() -> usual.estimatedTime(evaluator));
        // Whoever can stop a session must be able to find it while the group is full.
        admission()
                .await(usual.scans().isEmpty()
                        && query.suppliers().anyMatch(SystemScan.class::isInstance)
                        && execution.rights().has(SystemPrivilege.ALTER_SYSTEM));
        try {
            return parts.router()
                    .run(
                            state,
                            usual,
                            rerouted -> plan(query, rerouted, declaredTypes),
                            () -> execution.transaction().state().placement(),
                            attempt);
        } catch (GranaryException failure) {
            throw withAdvice(failure, usual);
        }
    }

    private GranaryException withAdvice(GranaryException failure, PhysicalPlan plan) {
        boolean outOfRoom = failure.code() == ErrorCode.OUT_OF_MEMORY || failure.code() == ErrorCode.STORAGE_FAILURE;
        return !outOfRoom || hidesRows()
                ? failure
                : plan.overBudget(parts.stages().gatherBudget(), evaluator)
                        .map(warning -> new GranaryException(
                                failure.code(), failure.getMessage() + ". Note: " + warning, failure))
                        .orElse(failure);
    }

    private PhysicalPlan plan(QueryPlan query, WarehouseState read, boolean declaredTypes) {
        if (hidesRows()) {
            query.requireComputable(evaluator);
        }
        if (!execution.isOnlyPlanned() && query.suppliers().anyMatch(origin -> !(origin instanceof SystemScan))) {
            // Planning reads links and external tables.
            admission().await();
        }
        return new PhysicalPlan(
                parts.features().views().rewrite(query, execution),
                read,
                execution.past(),
                parts.features().supplies(execution),
                this::valuesOf,
                parts.features().indexFilters().in(read.placement()),
                execution.settings(),
                evaluator,
                declaredTypes);
    }

    private boolean hidesRows() {
        return execution.footprint().hidesRows();
    }

    private Admission admission() {
        return execution.turn().admission();
    }

    private StageRunner stages() {
        return parts.stages().with(admission()::share);
    }
}
