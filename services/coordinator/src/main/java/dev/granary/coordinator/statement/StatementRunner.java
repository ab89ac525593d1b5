package dev.granary.coordinator.statement;

import dev.granary.coordinator.audit.AuditTrail;
import dev.granary.coordinator.link.Links;
import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.policy.NewRows;
import dev.granary.coordinator.query.StageRunner;
import dev.granary.coordinator.replica.ReadRouter;
import dev.granary.coordinator.sequence.LoadDefaults;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.workload.Admission;
import dev.granary.coordinator.workload.ResourceManager;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Signature;
import dev.granary.sql.statement.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import okhttp3.Request;

/** Plans statements and carries them out. */
public final class StatementRunner implements Statements, Loads {
    private final Execution.Parts parts;
    private final PlanCache plans = new PlanCache();

    public StatementRunner(
            StageRunner stages,
            TableWriter writer,
            ReadRouter router,
            LifecycleClient lifecycle,
            Features features,
            Links links,
            AuditTrail audit,
            ResourceManager resources) {
        parts = new Execution.Parts(stages, writer, router, lifecycle, features, links, audit, resources);
    }

    @Override
    public StatementResult run(Session session, Request request) {
        if (SqlParser.isRollback(request.text())) {
            // It must work when the transaction's state cannot be read, as after another session's DROP TABLE.
            session.transaction().rollback();
            return Results.NOTHING;
        }
        try {
            return new Execution(parts, session, request).run(plans);
        } catch (GranaryException failure) {
            // Writes that no longer fit the latest state fail any statement before it starts, and can never commit.
            boolean doomed = session.transaction().hasWrites() && failure.code().fault() != ErrorCode.Fault.UNAVAILABLE;
            if (doomed && SqlParser.isCommit(request.text())) {
                session.transaction().rollback();
                throw new GranaryException(
                        failure.code(), "COMMIT rolled the transaction back. " + failure.getMessage(), failure);
            }
            throw failure;
        } catch (StackOverflowError tooDeep) {
            throw nestedTooDeeply(request.text());
        }
    }

    /** Binds a query to an earlier state, and leaves it to the handler. Any other statement is refused. */
    public StatementResult query(
            Session session, Request request, WarehouseState earlier, Features.Handler<QueryPlan> handler) {
        Execution latest = new Execution(parts, session, request);
        try {
            EarlierRights.requireStillAllowed(latest, earlier.snapshot());
            return latest.against(earlier).run(plans, (statement, execution) -> {
                if (statement instanceof Statement.Select select) {
                    return handler.run(select.query(), execution);
                }
                throw new GranaryException(ErrorCode.INVALID_REQUEST, "Only a query can run on a snapshot");
            });
        } catch (RuntimeException | StackOverflowError failure) {
            latest.end();
            throw failure instanceof RuntimeException known ? known : nestedTooDeeply(request.text());
        }
    }

    @Override
    public boolean mayRepeat(Session session, Request request) {
        Execution latest = new Execution(parts, session, request);
        try {
            return EarlierRights.seesEverything(latest);
        } finally {
            latest.end();
        }
    }

    @Override
    public Table target(Session session, String name, Cancellation cancellation) {
        Execution load = new Execution(parts, session, new Request(SqlText.of(name), List.of(), false, cancellation));
        Snapshot snapshot = load.state().snapshot();
        Rights rights = session.caller().rightsIn(snapshot);
        Table table = snapshot.table(load.binder().table(name).id());
        Securable target = Securable.of(table.definition());
        ErrorCode refusal = rights.may(target, ObjectPrivilege.INSERT) ? null : ErrorCode.INSUFFICIENT_PRIVILEGES;
        parts.audit().record(session.caller().did("LOAD", target.name(), refusal, ""));
        rights.require(target, ObjectPrivilege.INSERT);
        MaterializedView.refuseWrites(snapshot, table.definition());
        SpaceRules.requireSomeWritable(snapshot, table.definition());
        return table;
    }

    @Override
    public Admission admission(Session session, Cancellation cancellation) {
        return parts.resources().admission(session, session.transaction().committedSnapshot(), cancellation, false);
    }

    /** What a statement would take and give in a session, without running it. */
    public Signature signatureOf(Session session, SqlText text, Cancellation cancellation) {
        Execution execution = new Execution(parts, session, new Request(text, List.of(), false, cancellation));
        AtomicReference<Footprint> touched = new AtomicReference<>(Footprint.NONE);
        try {
            session.caller().rightsIn(execution.state().snapshot());
            return execution.binder().signatureOf(text, touched::set);
        } catch (GranaryException refused) {
            // A driver that is refused here never sends the statement to be run.
            parts.audit().ended(session.caller(), touched.get(), refused.code());
            throw refused;
        } catch (StackOverflowError tooDeep) {
            throw nestedTooDeeply(text);
        } finally {
            execution.end();
        }
    }

    private static GranaryException nestedTooDeeply(SqlText text) {
        return new GranaryException(ErrorCode.LIMIT_EXCEEDED, "The statement is nested too deeply", text.start(), null);
    }

    /** Runs work that is no SQL as a statement of a session. */
    public void within(Session session, Cancellation cancellation, Consumer<Execution> work) {
        begin(session, cancellation);
        Execution execution = session.transaction().enforcement().execution();
        try {
            work.accept(execution);
        } finally {
            execution.end();
        }
    }

    /** Begins work that is no SQL, but whose writes must meet the same constraints. */
    public void begin(Session session, Cancellation cancellation) {
        Request request = new Request(SqlText.of(""), List.of(), false, cancellation);
        session.transaction().enforcement().runAs(new Execution(parts, session, request));
    }

    @Override
    public void add(Session session, TableDefinition table, Writes rows) {
        NewRows.insert(
                table, rows, session.transaction().enforcement().execution().refreshed());
    }

    @Override
    public ColumnDefault defaultValue(Session session, TableDefinition table, Column column) {
        return LoadDefaults.of(
                table,
                column,
                session.transaction().enforcement().execution(),
                parts.features().sequences());
    }
}
