package dev.granary.coordinator.statement;

import dev.granary.arrow.ArrowValues;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.audit.AuditTrail;
import dev.granary.coordinator.link.Links;
import dev.granary.coordinator.link.OpenLinks;
import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.query.StageRows;
import dev.granary.coordinator.query.StageRunner;
import dev.granary.coordinator.replica.ReadRouter;
import dev.granary.coordinator.replica.Resumer;
import dev.granary.coordinator.sequence.SessionNumbers;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Statements.Request;
import dev.granary.coordinator.workload.Admission;
import dev.granary.coordinator.workload.ResourceManager;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.View;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.model.workload.Share;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.TableAsOfRequest;
import dev.granary.sql.bind.Environment;
import dev.granary.sql.bind.StatementBinder;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.plan.PiecePlan;
import dev.granary.sql.plan.TaskFigures;
import dev.granary.sql.prune.ScanChoice;
import dev.granary.sql.schema.SequenceNumbering;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.system.Statistic;
import dev.granary.sql.system.SystemScan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of one statement, against the one state that it reads. */
public final class Execution {
    record Parts(
            StageRunner stages,
            TableWriter writer,
            ReadRouter router,
            LifecycleClient lifecycle,
            Features features,
            Links links,
            AuditTrail audit,
            ResourceManager resources) {}

    /** What was made of a query's rows, and what reading them took. */
    public record Read<T>(T value, ScanStats stats) {}

    private final Parts parts;
    private final Session session;
    private final Request request;
    private final WarehouseState state;
    private final Evaluator evaluator;
    private final Deque<Runnable> closers;

    /** Adds what only this statement can see to each state that it reads. */
    private final UnaryOperator<Snapshot> extras;

    private final OpenLinks links;
    private final Snapshot committed;
    private PlanCache.@Nullable Entry cached;
    private boolean onlyPlanned;
    private boolean trusted;
    private Footprint footprint = Footprint.NONE;
    private Admission admission = Admission.FREE;

    Execution(Parts parts, Session session, Request request) {
        this(
                parts,
                session,
                request,
                new ArrayDeque<>(),
                UnaryOperator.identity(),
                session.transaction().state());
        session.transaction().enforcement().runAs(this);
        session.transaction().beforeCommit(this::refreshViews);
    }

    private Execution(
            Parts parts,
            Session session,
            Request request,
            Deque<Runnable> closers,
            UnaryOperator<Snapshot> extras,
            WarehouseState state) {
        this.extras = extras;
        this.parts = parts;
        this.session = session;
        this.request = request;
        this.closers = closers;
        this.links = parts.links()
                .forStatement(request.text().sql(), state.snapshot(), request.cancellation(), closers::push);
        this.state = state;
        this.trusted = session.caller().isInternal();
        this.committed = session.transaction().committedSnapshot();
        this.evaluator =
                parts.stages().evaluator(request.parameters(), state.snapshot().scn(), request.cancellation());
    }

    StatementResult run(PlanCache plans) {
        return run(plans, parts.features()::run);
    }

    StatementResult run(PlanCache plans, Features.Handler<Statement> handler) {
        Environment environment = environment();
        session.activity().count(Statistic.PARSES, 1);
        StatementResult result = null;
        try {
            session.caller().rightsIn(state.snapshot());
            PlanCache.Entry entry = plans.get(request.text().sql(), environment, () -> bind(environment));
            footprint = entry.footprint;
            cached = entry.statement instanceof Statement.Select ? entry : null;
            onlyPlanned = entry.statement instanceof Statement.Explain;
            session.activity()
                    .runs(
                            footprint.confidential()
                                    ? footprint.action() + " /* in a protected schema */"
                                    : request.text().sql(),
                            !footprint.confidential());
            parts.audit().began(session.caller(), footprint, state.snapshot());
            admit(entry.statement);
            result = handler.run(entry.statement, this);
            parts.audit().ended(session.caller(), footprint, null);
            return result;
        } catch (RuntimeException failure) {
            parts.audit()
                    .ended(
                            session.caller(),
                            footprint,
                            GranaryException.from(failure).code());
            throw failure;
        } finally {
            // A query's rows are still to be read, and closing them ends it.
            if (!(result instanceof Results.Running)) {
                end();
            }
        }
    }

    /** Refuses to run on an earlier snapshot unless the user may run it now, and would be kept from nothing more now. */
    void requireStillAllowed(Snapshot earlier) {
        Snapshot now = state.snapshot();
        if (earlier.schemaVersion() == now.schemaVersion()) {
            return;
        }
        try {
            if (bind(environment()).footprint.restricted()
                    && !restrictionsOf(earlier).equals(restrictionsOf(now))) {
                throw new GranaryException(
                        ErrorCode.CONCURRENT_CHANGE,
                        "Privileges, policies or views have changed since the snapshot was taken; run the query again");
            }
        } catch (GranaryException refused) {
            parts.audit().ended(session.caller(), footprint, refused.code());
            throw refused;
        }
    }

    private static Object restrictionsOf(Snapshot snapshot) {
        return List.of(
                Rights.stampOf(snapshot),
                snapshot.objects(CatalogObject.Namespace.RELATION, View.class).collect(Collectors.toSet()));
    }

    /** Writes queue before they take locks; any other statement when its first query has been planned. */
    private void admit(Statement statement) {
        admission = parts.resources().admission(session, state.snapshot(), cancellation(), footprint.hidesRows());
        closeAtEnd(() -> {
            admission.close();
            admission = Admission.FREE;
        });
        if (statement instanceof Modification
                || statement instanceof Statement.Insert
                || statement instanceof Statement.CreateTableAs) {
            admission.await();
        }
    }

    /** For work that locks before its first query. A commit does not queue. */
    public void awaitAdmission() {
        admission.await(transaction().hasWrites());
    }

    /** The commit that ends a request, or comes before DDL, is no statement, but is limited and cancelled as one. */
    @SuppressWarnings("ReferenceEquality")
    private void refreshViews(Snapshot under, Snapshot own) {
        if (admission != Admission.FREE) {
            parts.features().views().refreshOnCommit(this, under, own);
            return;
        }
        admission = parts.resources().admission(session, own, cancellation(), footprint.hidesRows());
        try {
            session.activity().whileActive(() -> parts.features().views().refreshOnCommit(this, under, own));
        } finally {
            admission.close();
            admission = Admission.FREE;
        }
    }

    private StageRunner stages() {
        return parts.stages().with(admission::share);
    }

    private PlanCache.Entry bind(Environment environment) {
        session.activity().count(Statistic.HARD_PARSES, 1);
        StatementBinder binder = new StatementBinder(environment, evaluator).reading(session.batch());
        Statement statement;
        try {
            statement = binder.bind(request.text(), transaction()::commit);
        } finally {
            footprint = binder.footprint();
        }
        return new PlanCache.Entry(statement, footprint);
    }

    /** The session's user's, in this execution's state. */
    public Rights rights() {
        return new Rights(state.snapshot(), session.user());
    }

    /** The same, for SQL of Granary's own, which no privilege or policy limits. */
    public Execution trusted() {
        Execution own = against(state);
        own.trusted = true;
        return own;
    }

    /** Commits changes to the catalog, with whatever the transaction holds. */
    public void define(List<Change> changes) {
        transaction().add(new Writes(List.of(), changes, Map.of()));
        transaction().commit();
    }

    private Execution alike(Execution other) {
        other.trusted = trusted;
        other.footprint = footprint;
        other.admission = admission;
        return other;
    }

    /** The same statement against the latest state, as after it has waited or committed. */
    public Execution refreshed() {
        return against(latestWith(extras));
    }

    /** The same statement against some other state. */
    public Execution against(WarehouseState other) {
        return alike(new Execution(parts, session, request, closers, extras, other));
    }

    /** The same state with other bind values, and the time as it is now. */
    public Execution withParameters(List<Datum> parameters) {
        return alike(new Execution(
                parts,
                session,
                new Request(request.text(), parameters, false, cancellation()),
                closers,
                extras,
                state));
    }

    /** What lay under the transaction's writes when this began. */
    public Snapshot committedSnapshot() {
        return committed;
    }

    /** Empty if it did not exist then, or that is too long ago. */
    public Optional<Table> tableAsOf(long tableId, long scn) {
        try {
            return parts.lifecycle()
                    .tableAsOf(TableAsOfRequest.newBuilder()
                            .setTableId(tableId)
                            .setScn(scn)
                            .build());
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.SNAPSHOT_TOO_OLD && failure.code() != ErrorCode.INVALID_SNAPSHOT) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    /** Runs a statement that returns no rows as a part of this one. */
    public void runWithin(String sql, List<Datum> parameters, UnaryOperator<Snapshot> visible) {
        Request inner = new Request(SqlText.of(sql), parameters, false, cancellation());
        Execution execution =
                alike(new Execution(parts, session, inner, new ArrayDeque<>(), visible, latestWith(visible)));
        try {
            parts.features()
                    .run(execution.binder().bind(inner.text(), () -> {}), execution)
                    .close();
        } finally {
            execution.end();
        }
    }

    @SuppressWarnings("ReferenceEquality") // Plans are reused for as long as the state is the same object.
    private WarehouseState latestWith(UnaryOperator<Snapshot> visible) {
        WarehouseState latest = transaction().state();
        Snapshot snapshot = visible.apply(latest.snapshot());
        return snapshot == latest.snapshot() ? latest : new WarehouseState(snapshot, latest.placement());
    }

    /** Those to plan with. A restricted user cannot have a policy's sub-query answered from stale or forged rows. */
    public SessionSettings settings() {
        return footprint.restricted()
                ? session.settings().with("QUERY_REWRITE_INTEGRITY", "ENFORCED")
                : session.settings();
    }

    public Session session() {
        return session;
    }

    public Transaction transaction() {
        return session.transaction();
    }

    public WarehouseState state() {
        return state;
    }

    public Cancellation cancellation() {
        return request.cancellation();
    }

    public Evaluator evaluator() {
        return evaluator;
    }

    public OpenLinks links() {
        return links;
    }

    /** Whether this is EXPLAIN PLAN, which reads none of the rows that are supplied to it. */
    public boolean isOnlyPlanned() {
        return onlyPlanned;
    }

    public TableWriter writer() {
        return parts.writer();
    }

    /** Binds SQL against this execution's state. */
    public StatementBinder binder() {
        return new StatementBinder(environment(), evaluator).reading(session.batch());
    }

    /** Runs when the statement has failed, has finished, or has had its rows closed. */
    public void closeAtEnd(Runnable closer) {
        closers.push(closer);
    }

    public PhysicalPlan plan(QueryPlan query) {
        return plan(query, state, false);
    }

    /** Plans and admits a query that the cells are to run in pieces; empty if it needs the coordinator. */
    public Optional<PiecePlan> planPieces(QueryPlan query) {
        if (footprint.hidesRows()) {
            query.requireComputable(evaluator);
        }
        Optional<PiecePlan> pieces = PiecePlan.of(
                query,
                state,
                parts.features().indexFilters().in(state.placement()),
                settings(),
                evaluator,
                footprint.hidesRows());
        pieces.ifPresent(found -> {
            requireReadable(found.scans());
            admission.judge(() -> plan(query).estimatedTime(evaluator));
            admission.await();
        });
        return pieces;
    }

    public @Nullable Share share() {
        return admission.share();
    }

    public Footprint footprint() {
        return footprint;
    }

    /** Starts a query whose rows are the statement's result. */
    public StatementResult select(QueryPlan query) {
        if (SequenceNumbering.isNeeded(query)) {
            cached = null;
            return select(numbered(query));
        }
        boolean declaredTypes = request.declaredTypes();
        Supplier<PhysicalPlan> planner = () -> plan(query, state, declaredTypes);
        Resumer.SecondRun again =
                reader -> read(query, declaredTypes, reader::apply).value();
        return route(
                query,
                declaredTypes,
                cached == null ? planner.get() : cached.plan(state, declaredTypes, planner),
                routed -> {
                    StageRows first = stages().openAhead(routed.root(), cancellation());
                    BatchReader rows = parts.router().resumable(state, routed, first, again, cancellation());
                    return new Results.Running(query, () -> stats(routed, first), rows, this::end);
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
                        query, new SessionNumbers(parts.features().sequences(), this, 0))
                : query;
    }

    private <T> Read<T> read(QueryPlan query, boolean declaredTypes, Function<StageRows, T> reader) {
        return route(query, declaredTypes, plan(query, state, declaredTypes), routed -> {
            try (StageRows rows = stages().open(routed.root(), cancellation())) {
                T value = reader.apply(rows);
                return new Read<>(value, stats(routed, rows));
            }
        });
    }

    /** What was skipped or sent would tell which values the hidden rows have. */
    private ScanStats stats(PhysicalPlan plan, StageRows rows) {
        ScanStats all = Results.stats(plan, rows);
        return footprint.hidesRows() ? new ScanStats(0, all.partitionsTotal(), 0, 0, 0, all.rewrittenWith()) : all;
    }

    /** The lines of EXPLAIN PLAN. */
    List<String> explain(String operation, QueryPlan query) {
        if (footprint.hidesRows()) {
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
            try (StageRows rows = stages().open(routed.root(), figures::add, cancellation())) {
                while (rows.loadNextBatch()) {
                    cancellation().throwIfCancelled();
                }
            }
            return footprint.hidesRows() ? explain("SELECT STATEMENT", query) : routed.analyze(figures);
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
                .feed(table, query, this)
                .map(feed -> new Read<>(
                        parts.writer().insert(table, state.placement(), feed, cancellation()), ScanStats.NONE))
                .orElseGet(() ->
                        read(query, rows -> parts.writer().insert(table, state.placement(), rows, cancellation())));
    }

    private Environment environment() {
        return new Environment(
                state.snapshot(),
                session.user(),
                session.settings(),
                Environment.typesOf(request.parameters()),
                links,
                trusted,
                Map.of(
                        "SID",
                        Long.toString(session.activity().sid()),
                        "IP_ADDRESS",
                        session.caller().address(),
                        "AUTHENTICATION_METHOD",
                        session.caller().method().name()));
    }

    private void requireReadable(List<ScanChoice> scans) {
        for (ScanChoice scan : scans) {
            SpaceRules.requireReadable(state.snapshot(), scan.table().definition(), scan.partitions());
            parts.features().keys().requireReadable(scan.segments());
        }
    }

    private <T> T route(QueryPlan query, boolean declaredTypes, PhysicalPlan usual, Function<PhysicalPlan, T> attempt) {
        requireReadable(usual.scans());
        admission.judge(() -> usual.estimatedTime(evaluator));
        // Whoever can stop a session must be able to find it while the group is full.
        admission.await(usual.scans().isEmpty()
                && query.suppliers().anyMatch(SystemScan.class::isInstance)
                && rights().has(SystemPrivilege.ALTER_SYSTEM));
        try {
            return parts.router()
                    .run(
                            state,
                            usual,
                            rerouted -> plan(query, rerouted, declaredTypes),
                            () -> transaction().state().placement(),
                            attempt);
        } catch (GranaryException failure) {
            throw withAdvice(failure, usual);
        }
    }

    private GranaryException withAdvice(GranaryException failure, PhysicalPlan plan) {
        boolean outOfRoom = failure.code() == ErrorCode.OUT_OF_MEMORY || failure.code() == ErrorCode.STORAGE_FAILURE;
        return !outOfRoom || footprint.hidesRows()
                ? failure
                : plan.overBudget(parts.stages().gatherBudget(), evaluator)
                        .map(warning -> new GranaryException(
                                failure.code(), failure.getMessage() + ". Note: " + warning, failure))
                        .orElse(failure);
    }

    private PhysicalPlan plan(QueryPlan query, WarehouseState read, boolean declaredTypes) {
        if (footprint.hidesRows()) {
            query.requireComputable(evaluator);
        }
        if (!onlyPlanned && query.suppliers().anyMatch(origin -> !(origin instanceof SystemScan))) {
            // Planning reads links and external tables.
            admission.await();
        }
        return new PhysicalPlan(
                parts.features().views().rewrite(query, this),
                read,
                new Flashback(parts.lifecycle(), state.snapshot().scn()),
                parts.features().supplies(this),
                this::valuesOf,
                parts.features().indexFilters().in(read.placement()),
                settings(),
                evaluator,
                declaredTypes);
    }

    void end() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }
}
