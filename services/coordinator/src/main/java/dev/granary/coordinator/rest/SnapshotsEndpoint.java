package dev.granary.coordinator.rest;

import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.snapshot.Descriptions;
import dev.granary.coordinator.snapshot.HeldSnapshots;
import dev.granary.coordinator.snapshot.TicketIssuer;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.StatementRunner;
import dev.granary.coordinator.statement.Statements;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.parse.Script;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.system.Spelling;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** {@code /v1/snapshots}, through which another engine reads one state of the warehouse, mostly straight from the cells. */
public final class SnapshotsEndpoint {
    private final HeldSnapshots snapshots;
    private final TicketIssuer tickets;
    private final Sessions sessions;
    private final StatementRunner statements;
    private final RequestRunner runner;
    private final StatementMetrics metrics;

    public SnapshotsEndpoint(
            HeldSnapshots snapshots,
            TicketIssuer tickets,
            Sessions sessions,
            StatementRunner statements,
            RequestRunner runner,
            StatementMetrics metrics) {
        this.snapshots = snapshots;
        this.tickets = tickets;
        this.sessions = sessions;
        this.statements = statements;
        this.runner = runner;
        this.metrics = metrics;
    }

    void take(Exchange exchange, Caller caller) {
        HeldSnapshots.Held held = snapshots.take(caller.user());
        exchange.reply(
                201,
                JsonObject.of(
                        "id",
                        held.id(),
                        "scn",
                        held.state().snapshot().scn(),
                        "expires",
                        held.expiry().toString()));
    }

    void release(Exchange exchange, Caller caller) {
        snapshots.release(held(exchange, caller));
        exchange.reply(204, null);
    }

    void list(Exchange exchange, Caller caller) {
        Snapshot snapshot = held(exchange, caller).state().snapshot();
        exchange.reply(200, JsonObject.of("tables", Descriptions.readable(snapshot, caller.user())));
    }

    void describe(Exchange exchange, Caller caller) {
        HeldSnapshots.Held held = held(exchange, caller);
        Map<String, String> query = exchange.queryParameters();
        ObjectName name = Descriptions.find(
                held.state().snapshot(),
                caller.user(),
                new ObjectName(query.getOrDefault("schema", ""), query.getOrDefault("table", "")));
        Statements.Request request = new Statements.Request(
                SqlText.of("SELECT * FROM " + Spelling.quoted(name)), List.of(), false, exchange.cancellation());
        answer(
                exchange,
                caller,
                held,
                request,
                (all, execution) -> JsonObject.mapFrom(Descriptions.of(name, all, execution)));
    }

    void split(Exchange exchange, Caller caller) throws IOException {
        HeldSnapshots.Held held = held(exchange, caller);
        OptionalLong limit = limitOf(exchange.queryParameters().get("limit"));
        answer(
                exchange,
                caller,
                held,
                request(exchange),
                (query, execution) -> JsonObject.of(
                        "splits",
                        execution
                                .queries()
                                .planPieces(query)
                                .map(plan -> tickets.issue(plan, limit, execution, held.expiry()))
                                .orElse(null)));
    }

    void read(Exchange exchange, Caller caller) throws IOException {
        HeldSnapshots.Held held = held(exchange, caller);
        if (exchange.header(RequestRunner.SESSION_HEADER) != null
                || exchange.header(RequestRunner.KEY_HEADER) != null) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "A query on a snapshot takes no session or idempotency key");
        }
        Statements.Request request = request(exchange);
        RequestRunner.Step step = session -> statements.query(
                session,
                request,
                held.state(),
                (query, execution) -> execution.queries().select(query));
        runner.run(exchange, caller, List.of(step), () -> "", exchange.results(Format.ARROW, false));
    }

    /** Answers with what is made of a bound query, which counts as a statement although it does not run here. */
    private void answer(
            Exchange exchange,
            Caller caller,
            HeldSnapshots.Held held,
            Statements.Request request,
            BiFunction<QueryPlan, Execution, JsonObject> use) {
        JsonObject answer = new JsonObject();
        try (Sessions.Lease lease = sessions.single(caller)) {
            Session session = lease.session();
            session.activity().serve(exchange.cancellation());
            metrics.track(
                    session.activity(),
                    () -> statements.query(session, request, held.state(), (query, execution) -> {
                        answer.mergeIn(use.apply(query, execution));
                        return Results.NOTHING;
                    }),
                    () -> 0,
                    result -> result);
        }
        exchange.reply(200, answer);
    }

    private HeldSnapshots.Held held(Exchange exchange, Caller caller) {
        return snapshots.find(Objects.requireNonNull(exchange.context().pathParam("id")), caller.user());
    }

    private static Statements.Request request(Exchange exchange) throws IOException {
        SqlBody body = SqlBody.read(exchange);
        List<SqlText> script = Script.split(body.sql());
        if (script.size() != 1) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "The request must hold one query");
        }
        return new Statements.Request(script.get(0), body.parameters(), true, exchange.cancellation());
    }

    private static OptionalLong limitOf(@Nullable String given) {
        if (given != null && !given.matches("[0-9]{1,18}")) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "The limit must be a whole number of up to 18 digits");
        }
        return given == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(given));
    }
}
