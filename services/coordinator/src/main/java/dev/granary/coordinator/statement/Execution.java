package dev.granary.coordinator.statement;

import dev.granary.coordinator.audit.AuditTrail;
import dev.granary.coordinator.link.Links;
import dev.granary.coordinator.link.OpenLinks;
import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.mview.MaterializedViews;
import dev.granary.coordinator.query.StageRunner;
import dev.granary.coordinator.replica.ReadRouter;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Statements.Request;
import dev.granary.coordinator.workload.Admission;
import dev.granary.coordinator.workload.ResourceManager;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.security.Rights;
import dev.granary.model.type.Datum;
import dev.granary.model.workload.Share;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.sql.bind.Environment;
import dev.granary.sql.bind.StatementBinder;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.system.Statistic;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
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
    private Turn turn;

    Execution(Parts parts, Session session, Request request) {
        this(
                parts,
                session,
                request,
                new ArrayDeque<>(),
                UnaryOperator.identity(),
                session.transaction().state());
        session.transaction().enforcement().runAs(this);
        session.transaction()
                .beforeCommit((under, own) ->
                        turn.during(this, own, () -> parts.features().views().refreshOnCommit(this, under, own)));
    }

    private Execution(
            Parts parts,
            Session session,
            Request request,
            Deque<Runnable> closers,
            UnaryOperator<Snapshot> extras,
            WarehouseState state) {
        this.extras = extras;
        this.turn = new Turn(parts.resources(), Admission.FREE);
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
            turn.take(this, entry.statement);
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

    /** Binds the statement afresh, and so checks the user's rights. A refusal is audited. */
    void check(Consumer<Footprint> further) {
        try {
            further.accept(bind(environment()).footprint);
        } catch (GranaryException refused) {
            parts.audit().ended(session.caller(), footprint, refused.code());
            throw refused;
        }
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
        other.turn = turn.shared();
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

    /** Plans and runs queries as a part of this statement. */
    public Queries queries() {
        return new Queries(this, parts, request.declaredTypes(), cached);
    }

    public MaterializedViews views() {
        return parts.features().views();
    }

    public Flashback past() {
        return new Flashback(parts.lifecycle(), state.snapshot().scn());
    }

    /** For work that locks before its first query. A commit does not queue. */
    public void awaitAdmission() {
        turn.admission().await(transaction().hasWrites());
    }

    Turn turn() {
        return turn;
    }

    public @Nullable Share share() {
        return turn.admission().share();
    }

    public Footprint footprint() {
        return footprint;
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

    void end() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }
}
