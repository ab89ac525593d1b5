package dev.granary.coordinator.rest;

import dev.granary.coordinator.auth.Authenticator;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.RequestThreads;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.AuditRecord;
import dev.granary.sql.parse.Redaction;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The routes under {@code /v1}, and the console's. A request leaves the event loop once, and one worker takes it from there to its end. */
public final class RestApi implements AutoCloseable {
    private static final int MAX_REQUESTS = 256;
    private static final int MAX_AUDITED_LENGTH = 400;
    /** After the framework's routes under /q, and before its HTML page for unknown paths. */
    private static final int LAST_ROUTE_ORDER = 9000;

    private interface Action {
        void serve(Exchange exchange, Caller caller) throws IOException;
    }

    private final Authenticator authenticator;
    private final Sessions sessions;
    private final SqlEndpoint sql;
    private final LoadEndpoint load;
    private final Consumer<AuditRecord> audit;
    private final BooleanSupplier started;
    private final ExecutorService workers = new ThreadPoolExecutor(
            0, MAX_REQUESTS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), new RequestThreads("granary-request-"));

    /** @param started whether the administrator's password is settled, before which no answer about one is right */
    public RestApi(
            Authenticator authenticator,
            Sessions sessions,
            SqlEndpoint sql,
            LoadEndpoint load,
            Consumer<AuditRecord> audit,
            BooleanSupplier started) {
        this.audit = audit;
        this.authenticator = authenticator;
        this.sessions = sessions;
        this.sql = sql;
        this.load = load;
        this.started = started;
    }

    public void mount(Router router) {
        route(
                router,
                Map.of(
                        Endpoint.SQL, sql::serve,
                        Endpoint.LOAD, load::serve,
                        Endpoint.OPEN_SESSION, this::openSession,
                        Endpoint.CLOSE_SESSION, this::closeSession,
                        Endpoint.ISSUE_TOKEN, this::issueToken));
        router.getWithRegex("/(console)?").handler(ConsoleFiles::redirect);
        router.getWithRegex(ConsoleFiles.PATH + ".*").blockingHandler(ConsoleFiles::serve, false);
        router.route()
                .order(LAST_ROUTE_ORDER)
                .handler(context -> refuse(
                        context, ErrorCode.UNKNOWN_PATH, "There is nothing at this path; /q/openapi lists the API"));
        router.errorHandler(400, context -> refuse(context, ErrorCode.INVALID_REQUEST, "The URL or Host is malformed"));
        router.errorHandler(
                405, context -> refuse(context, ErrorCode.METHOD_NOT_ALLOWED, "This path does not take this method"));
    }

    public void mount(Router router, ApiTokensEndpoint tokens) {
        route(router, Map.of(Endpoint.CREATE_API_TOKEN, tokens::create, Endpoint.DELETE_API_TOKEN, tokens::delete));
    }

    public void mount(Router router, SnapshotsEndpoint snapshots) {
        route(
                router,
                Map.of(
                        Endpoint.TAKE_SNAPSHOT, snapshots::take,
                        Endpoint.RELEASE_SNAPSHOT, snapshots::release,
                        Endpoint.LIST_TABLES, snapshots::list,
                        Endpoint.DESCRIBE_TABLE, snapshots::describe,
                        Endpoint.SPLIT_QUERY, snapshots::split,
                        Endpoint.READ_SNAPSHOT, snapshots::read));
    }

    public void mount(Router router, StorageEndpoint storage) {
        route(
                router,
                Map.of(
                        Endpoint.DESCRIBE_STORAGE, (exchange, caller) -> storage.describe(exchange),
                        Endpoint.SET_REDUNDANCY, (exchange, caller) -> storage.setRedundancy(exchange),
                        Endpoint.DRAIN, (exchange, caller) -> storage.drain(exchange),
                        Endpoint.UNDRAIN, (exchange, caller) -> storage.cancelDrain(exchange),
                        Endpoint.SCRUB, (exchange, caller) -> storage.scrub(exchange)));
    }

    public void mount(Router router, JobsEndpoint jobs) {
        route(
                router,
                Map.of(
                        Endpoint.LIST_BACKUPS, (exchange, caller) -> jobs.listBackups(exchange),
                        Endpoint.START_JOB,
                                (exchange, caller) -> jobs.start(
                                        exchange,
                                        authenticator.rightsOf(caller),
                                        job -> audit.accept(
                                                caller.did("JOB", null, null, Redaction.cut(job, MAX_AUDITED_LENGTH)))),
                        Endpoint.FIND_JOB, (exchange, caller) -> jobs.find(exchange, authenticator.rightsOf(caller)),
                        Endpoint.CANCEL_JOB,
                                (exchange, caller) -> jobs.cancel(exchange, authenticator.rightsOf(caller))));
    }

    public void mount(Router router, GuardEndpoint guard) {
        route(
                router,
                Map.of(
                        Endpoint.DESCRIBE_GUARD, (exchange, caller) -> guard.describe(exchange),
                        Endpoint.LIST_SET_ASIDE, (exchange, caller) -> guard.listSetAside(exchange),
                        Endpoint.GET_SET_ASIDE, guard::sendSetAside,
                        Endpoint.OBSERVE, (exchange, caller) -> guard.observe(exchange),
                        Endpoint.GUARD_COMMAND, (exchange, caller) -> guard.run(exchange)));
    }

    public void mount(Router router, PreviewEndpoint preview) {
        route(router, Map.of(Endpoint.PREVIEW_FILE, (exchange, caller) -> preview.serve(exchange)));
    }

    public void mount(Router router, StagingEndpoint staging) {
        route(
                router,
                Map.of(
                        Endpoint.LIST_STAGED, (exchange, caller) -> staging.list(exchange, caller.user()),
                        Endpoint.PUT_STAGED, (exchange, caller) -> staging.put(exchange, caller.user()),
                        Endpoint.GET_STAGED, (exchange, caller) -> staging.get(exchange, caller.user()),
                        Endpoint.DELETE_STAGED, (exchange, caller) -> staging.delete(exchange, caller.user())));
    }

    @Override
    public void close() {
        workers.shutdown();
    }

    /** Paths are tried in the order in which their endpoints are declared. */
    private void route(Router router, Map<Endpoint, Action> actions) {
        actions.keySet().stream()
                .sorted()
                .collect(Collectors.groupingBy(
                        Endpoint::path, LinkedHashMap::new, Collectors.toMap(Endpoint::method, endpoint -> endpoint)))
                .forEach((path, byMethod) -> router.route(path).handler(context -> {
                    Endpoint endpoint = byMethod.get(context.request().method().name());
                    if (endpoint != null) {
                        dispatch(new Exchange(context), endpoint, Objects.requireNonNull(actions.get(endpoint)));
                    } else {
                        String methods = String.join(", ", new TreeSet<>(byMethod.keySet()));
                        context.response().putHeader("Allow", methods);
                        refuse(context, ErrorCode.METHOD_NOT_ALLOWED, "This path takes only " + methods);
                    }
                }));
    }

    private void dispatch(Exchange exchange, Endpoint endpoint, Action action) {
        try {
            workers.execute(() -> serve(exchange, endpoint, action));
        } catch (RejectedExecutionException full) {
            exchange.fail(new GranaryException(
                    ErrorCode.UNAVAILABLE, "The server is running " + MAX_REQUESTS + " requests; try again later"));
        }
    }

    private void serve(Exchange exchange, Endpoint endpoint, Action action) {
        try {
            requireSameSite(exchange);
            if (!started.getAsBoolean()) {
                throw new GranaryException(ErrorCode.UNAVAILABLE, "The server is starting; wait for /q/health/ready");
            }
            if (endpoint.needsPrivilege()) {
                authenticator.catchUp();
            }
            serve(
                    exchange,
                    endpoint,
                    action,
                    authenticator.authenticate(exchange.header("Authorization"), exchange.origin()));
        } catch (IOException | RuntimeException | Error failure) {
            exchange.fail(failure);
        }
    }

    private void serve(Exchange exchange, Endpoint endpoint, Action action, Caller caller) throws IOException {
        String request = Redaction.cut(
                endpoint.method() + " " + exchange.context().request().path(), MAX_AUDITED_LENGTH);
        try {
            if (endpoint.needsPrivilege()) {
                endpoint.require(authenticator.rightsOf(caller));
            }
            if (endpoint.isAudited()) {
                audit.accept(caller.did(endpoint.name().replace('_', ' '), null, null, request));
            }
            action.serve(exchange, caller);
        } catch (GranaryException failure) {
            if (endpoint.needsPrivilege() && failure.code() == ErrorCode.INSUFFICIENT_PRIVILEGES) {
                audit.accept(caller.did(endpoint.name().replace('_', ' '), null, failure.code(), request));
            }
            throw failure;
        }
    }

    /** A browser adds the Basic credentials that it remembers to any site's form, but also says which site that is. */
    private static void requireSameSite(Exchange exchange) {
        String site = exchange.header("Sec-Fetch-Site");
        String origin = exchange.header("Origin");
        boolean sameSite = site != null
                ? site.equals("same-origin") || site.equals("none")
                : origin == null || origin.endsWith("://" + exchange.header("Host"));
        if (!sameSite) {
            throw new GranaryException(ErrorCode.CROSS_SITE_REQUEST, "Pages of other sites may not call Granary");
        }
    }

    private void openSession(Exchange exchange, Caller caller) {
        String id = sessions.open(caller);
        exchange.describe(RequestRunner.SESSION_HEADER, id);
        exchange.reply(
                201,
                JsonObject.of(
                        "session",
                        id,
                        "idleTimeoutSeconds",
                        sessions.idleTimeout().toSeconds()));
    }

    private void closeSession(Exchange exchange, Caller caller) {
        sessions.close(Objects.requireNonNull(exchange.context().pathParam("id")), caller.user());
        exchange.reply(204, null);
    }

    private void issueToken(Exchange exchange, Caller caller) {
        String token = authenticator.issueToken(caller);
        exchange.reply(200, JsonObject.of("token", token, "expiresInSeconds", Authenticator.TOKEN_LIFE.toSeconds()));
    }

    private static void refuse(RoutingContext context, ErrorCode code, String message) {
        new Exchange(context).fail(new GranaryException(code, message));
    }
}
