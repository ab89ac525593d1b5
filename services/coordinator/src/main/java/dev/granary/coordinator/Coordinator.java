package dev.granary.coordinator;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.coordinator.audit.AuditRows;
import dev.granary.coordinator.audit.AuditTrail;
import dev.granary.coordinator.auth.AdminAccount;
import dev.granary.coordinator.auth.ApiTokens;
import dev.granary.coordinator.auth.Authenticator;
import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.auth.IdentityProvider;
import dev.granary.coordinator.auth.Passwords;
import dev.granary.coordinator.auth.Secrets;
import dev.granary.coordinator.auth.SecuritySettings;
import dev.granary.coordinator.auth.UserStatements;
import dev.granary.coordinator.capture.ChangeRows;
import dev.granary.coordinator.compact.Compactor;
import dev.granary.coordinator.cube.CubeStatements;
import dev.granary.coordinator.dml.DmlStatements;
import dev.granary.coordinator.encryption.KeyStatements;
import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.external.AllowedFolders;
import dev.granary.coordinator.external.ExternalTables;
import dev.granary.coordinator.external.StagingArea;
import dev.granary.coordinator.flight.FlightSqlServer;
import dev.granary.coordinator.kafka.Brokers;
import dev.granary.coordinator.link.Links;
import dev.granary.coordinator.load.ParquetPreview;
import dev.granary.coordinator.mining.MiningStatements;
import dev.granary.coordinator.mview.BackgroundRefresh;
import dev.granary.coordinator.mview.CommitChannel;
import dev.granary.coordinator.mview.MaterializedViews;
import dev.granary.coordinator.partition.PartitionStatements;
import dev.granary.coordinator.pipe.Pipes;
import dev.granary.coordinator.policy.PolicyProcedures;
import dev.granary.coordinator.rest.ApiTokensEndpoint;
import dev.granary.coordinator.rest.GuardEndpoint;
import dev.granary.coordinator.rest.JobsEndpoint;
import dev.granary.coordinator.rest.LoadEndpoint;
import dev.granary.coordinator.rest.PreviewEndpoint;
import dev.granary.coordinator.rest.RequestRunner;
import dev.granary.coordinator.rest.RestApi;
import dev.granary.coordinator.rest.SnapshotsEndpoint;
import dev.granary.coordinator.rest.SqlEndpoint;
import dev.granary.coordinator.rest.StagingEndpoint;
import dev.granary.coordinator.rest.StatementMetrics;
import dev.granary.coordinator.rest.StorageEndpoint;
import dev.granary.coordinator.retry.Retries;
import dev.granary.coordinator.routine.InstalledJars;
import dev.granary.coordinator.routine.TableFunctions;
import dev.granary.coordinator.schema.IndexFilters;
import dev.granary.coordinator.schema.SchemaStatements;
import dev.granary.coordinator.sequence.Sequences;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.session.StandbyWarmer;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.snapshot.HeldSnapshots;
import dev.granary.coordinator.snapshot.TicketIssuer;
import dev.granary.coordinator.statement.CoreStatements;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.StatementRunner;
import dev.granary.coordinator.statement.WarmUp;
import dev.granary.coordinator.statistics.GatherStatistics;
import dev.granary.coordinator.system.SystemViewSource;
import dev.granary.coordinator.transport.CommitChecker;
import dev.granary.coordinator.workload.ResourceManager;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.BuiltIn;
import dev.granary.protocol.audit.AuditClient;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.catalog.StorageClient;
import dev.granary.protocol.cell.DeskClient;
import dev.granary.protocol.cell.IndexClient;
import dev.granary.protocol.cell.WorkClient;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.RestartWait;
import dev.granary.protocol.channel.ServerKeys;
import dev.granary.protocol.guard.GuardClient;
import dev.granary.protocol.job.JobClient;
import dev.granary.protocol.lifecycle.FileLease;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.workload.WorkloadClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.ext.web.Router;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A coordinator's parts, put together. It needs neither the catalog nor a cell to be up yet. */
public final class Coordinator implements AutoCloseable {
    public static final String PASSWORD_VARIABLE = "GRANARY_PASSWORD";

    private static final Logger LOG = Logger.getLogger(Coordinator.class);
    private static final Duration BUSY_WAIT = Duration.ofSeconds(5);
    private static final Duration WARM_UP_WAIT = Duration.ofSeconds(2);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

    private final Catalog catalog;
    private final Machinery machinery;
    private final Sessions sessions;
    private final StatementRunner statements;
    private final Compactor compactor;
    private final BackgroundRefresh refresh;
    private final Pipes pipes;
    private final Sequences sequences;
    private final StagingArea stagingArea;
    private final RestApi api;
    private final SnapshotsEndpoint snapshots;
    private final FlightSqlServer.Parts flightParts;
    private final AuditTrail audit;
    private final ResourceManager resources;
    private final Features features = new Features();
    private final WorkClient cellWork;
    private final RestartWait served;
    private final CompletableFuture<?> adminEstablished;
    private final CompletableFuture<Void> warmedUp;
    private final ScheduledExecutorService background = Executors.newScheduledThreadPool(
            8,
            new ThreadFactoryBuilder()
                    .setNameFormat("granary-coordinator-%d")
                    .setDaemon(true)
                    .build());

    /** @param password the administrator's; without one, it is kept or generated */
    @SuppressWarnings("FutureReturnValueIgnored") // The periodic tasks run until close, and throw nothing.
    public Coordinator(
            CoordinatorSettings settings,
            @Nullable String password,
            Catalog catalog,
            LifecycleClient lifecycle,
            AuditClient auditClient,
            WorkloadClient workload,
            Channels channels,
            BufferAllocator allocator,
            MeterRegistry meters) {
        this.catalog = catalog;
        SecuritySettings security = settings.security();
        audit = new AuditTrail(auditClient::append, System::nanoTime);
        background.scheduleWithFixedDelay(audit::tick, 0, AuditTrail.PAUSE.toMillis(), TimeUnit.MILLISECONDS);
        Passwords passwords = new Passwords(security.passwordRounds());
        AdminAccount admin = new AdminAccount(catalog, passwords, settings.data());
        adminEstablished =
                CompletableFuture.runAsync(() -> establish(admin, password, security.unprotect()), background);

        machinery = new Machinery(settings, catalog, channels, allocator);
        WarehouseKeys keys = machinery.keys;
        if (keys.hasMasterKey()) {
            background.scheduleWithFixedDelay(keys::checkFile, 5, 60, TimeUnit.SECONDS);
        }
        cellWork = new WorkClient(channels);
        sequences = new Sequences(catalog);
        addStatements(passwords, channels, allocator);
        AuditRows.addTo(features, audit, auditClient);
        Links links = new Links(
                settings.data().resolve("links.properties"), security.linkHosts(), keys, machinery.tempFolder("links"));
        Sessions.Limits limits = new Sessions.Limits(settings.maxSessions(), settings.sessionIdleTimeout(), BUSY_WAIT);
        FileLease lease = new FileLease(lifecycle::renew, System::nanoTime);
        background.execute(lease::keepRenewed);
        sessions = new Sessions(catalog, machinery.cells, lease::pin, limits, System::nanoTime);
        resources =
                new ResourceManager(sessions, workload, () -> catalog.current().snapshot(), machinery.engine);
        resources.addTo(features);
        statements = new StatementRunner(
                machinery.stages, machinery.writePath, machinery.router, lifecycle, features, links, audit, resources);
        warmedUp = CompletableFuture.runAsync(new WarmUp(machinery.stages, catalog)::run, background);

        background.scheduleWithFixedDelay(sessions::expireIdle, 1, 1, TimeUnit.SECONDS);
        refresh = new BackgroundRefresh(features.views(), catalog, sessions, statements);
        new ChangeRows(lifecycle, machinery.tempFolder("history"), allocator).addTo(features);
        Brokers brokers = new Brokers(
                Objects.requireNonNullElse(settings.brokers(), settings.data().resolve("kafka")));
        pipes = new Pipes(new Pipes.Parts(catalog, lifecycle, sessions, statements, brokers), resources);
        pipes.addTo(features);
        compactor = new Compactor(
                new Transaction(catalog, machinery.cells, lease::pin), machinery.rewriter::rewrite, meters);
        background.scheduleWithFixedDelay(compactor::settle, 0, 1, TimeUnit.SECONDS);
        background.scheduleWithFixedDelay(new StandbyWarmer(catalog, machinery.cells), 1, 1, TimeUnit.SECONDS);
        Gauge.builder("granary.sessions.open", sessions::openCount)
                .description("Sessions that span requests")
                .register(meters);

        stagingArea = new StagingArea(sessions, statements, machinery.writePath, settings.maxStagedBytes());
        addFileReaders(settings);

        served = new RestartWait(settings.restartWait());
        if (!settings.restartWait().isZero()) {
            background.scheduleWithFixedDelay(this::probe, 0, 1, TimeUnit.SECONDS);
        }
        StatementMetrics metrics = new StatementMetrics(meters);
        RequestRunner runner = new RequestRunner(sessions, new Retries(catalog, keys, BUSY_WAIT), metrics);
        HeldSnapshots held = new HeldSnapshots(catalog, lease::pin, settings.snapshotLife(), settings.maxSessions());
        background.scheduleWithFixedDelay(held::releaseExpired, 1, 1, TimeUnit.SECONDS);
        Gauge.builder("granary.snapshots.held", held::count)
                .description("Snapshots that other engines are reading")
                .register(meters);
        snapshots = new SnapshotsEndpoint(
                held,
                new TicketIssuer(machinery.cells.replicas(), new DeskClient(channels)),
                sessions,
                statements,
                runner,
                metrics);
        Authenticator authenticator = new Authenticator(
                catalog,
                passwords,
                password == null || password.isEmpty() ? Secrets.randomText() : password,
                security.provider() == null ? null : new IdentityProvider(security.provider()),
                audit::record,
                System::nanoTime,
                InstantSource.system());
        flightParts =
                new FlightSqlServer.Parts(authenticator, sessions, statements, machinery.writePath, metrics, allocator);
        api = new RestApi(
                authenticator,
                sessions,
                new SqlEndpoint(statements, runner),
                new LoadEndpoint(machinery.writePath, statements, runner, metrics),
                audit::record,
                adminEstablished::isDone);
    }

    /** Those that need no session of their own. */
    private void addStatements(Passwords passwords, Channels channels, BufferAllocator allocator) {
        CoreStatements.addTo(features);
        KeyStatements.addTo(features, machinery.keys);
        PartitionStatements.addTo(
                features, machinery.rewriter, machinery.writePath.staging().intervals());
        GatherStatistics.addTo(features);
        MiningStatements.addTo(features, catalog);
        new MaterializedViews().addTo(features);
        CubeStatements.addTo(features);
        SchemaStatements.addTo(
                features, sequences, new IndexFilters(new IndexClient(channels), machinery.cells.replicas()));
        DmlStatements.addTo(features, allocator, machinery.tempFolder("changes"));
        Links.addTo(features);
        UserStatements.addTo(features, passwords);
        PolicyProcedures.addTo(features);
    }

    private void addFileReaders(CoordinatorSettings settings) {
        AllowedFolders allowed = new AllowedFolders(settings.files(), settings.data());
        Path functions = Objects.requireNonNullElse(
                settings.security().functions(), settings.data().resolve("functions"));
        new TableFunctions(new InstalledJars(allowed.requireOutOfReach(functions)), machinery.tempFolder("functions"))
                .addTo(features);
        new ExternalTables(allowed, stagingArea, machinery.writePath.staging(), machinery.engine).addTo(features);
    }

    /** Adds the REST API to the router, and returns once users can log in, which needs the catalog. */
    @SuppressWarnings("FutureReturnValueIgnored") // The periodic task runs until close, and throws nothing.
    public void serve(Router router, StorageClient storage, GuardClient guard, JobClient jobs) {
        new SystemViewSource(sessions.monitor(), storage, cellWork, guard, resources).addTo(features);
        api.mount(router, new ApiTokensEndpoint(new ApiTokens(catalog, InstantSource.system())));
        api.mount(router, new StagingEndpoint(stagingArea));
        api.mount(router, snapshots);
        api.mount(
                router,
                new PreviewEndpoint(new ParquetPreview(
                        machinery.engine, machinery.writePath.staging().tempFolder())));
        api.mount(router, new StorageEndpoint(storage));
        api.mount(router, new GuardEndpoint(guard, catalog, machinery.setAside));
        api.mount(router, new JobsEndpoint(jobs));
        // Last, since from now on a path without a route is taken to be unknown.
        api.mount(router);
        CommitChecker checker = new CommitChecker(jobs, catalog, sessions, statements);
        background.scheduleWithFixedDelay(checker::poll, 0, 500, TimeUnit.MILLISECONDS);
        background.scheduleWithFixedDelay(pipes::supervise, 0, Pipes.PAUSE.toMillis(), TimeUnit.MILLISECONDS);
        refresh.start(CommitChannel.ofThisProcess(), background);
        adminEstablished.join();
        // A first statement would only race it for the same classes.
        warmedUp.completeOnTimeout(null, WARM_UP_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Call it after {@link #serve}, and close what it returns first. */
    public FlightSqlServer serveFlight(Address.Network address, Optional<ServerKeys> keys) {
        return new FlightSqlServer(address, keys, flightParts);
    }

    /** Whether the catalog and some cell answer, or did so lately that statements would wait for them. */
    public boolean canServe() {
        return served.answeredLately() || probe();
    }

    /** With cells down, every query that can do without them still runs. */
    private boolean probe() {
        try {
            boolean up = machinery
                    .cells
                    .replicas()
                    .isAnyUp(catalog.evenIfClosed().placement().roster());
            if (up) {
                served.answered();
            }
            return up;
        } catch (GranaryException failure) {
            LOG.debug("Not ready", failure);
            return false;
        }
    }

    @Override
    public void close() {
        api.close();
        pipes.close();
        compactor.close();
        refresh.close();
        background.shutdownNow();
        sessions.closeAll();
        resources.close();
        audit.close();
        sequences.close();
        machinery.writePath.close();
        // The warm-up may still be using the engine.
        if (!Uninterruptibles.awaitTerminationUninterruptibly(background, BUSY_WAIT)) {
            LOG.debug("Stopping without waiting for background work");
        }
        machinery.engine.close();
        machinery.cells.close();
    }

    /** Services start in any order, and another coordinator may create the user at the same moment. */
    private void establish(AdminAccount admin, @Nullable String password, @Nullable String unprotect) {
        while (!background.isShutdown()) {
            try {
                admin.establish(password == null || password.isEmpty() ? null : password);
                if (unprotect != null && admin.unprotect(unprotect)) {
                    audit.record(Caller.internal(BuiltIn.ADMIN)
                            .did("ALTER USER", ObjectName.global(unprotect), null, "granary.unprotect-schema"));
                }
                return;
            } catch (GranaryException failure) {
                ErrorCode.Fault fault = failure.code().fault();
                if (fault != ErrorCode.Fault.UNAVAILABLE && fault != ErrorCode.Fault.CONFLICT) {
                    throw failure;
                }
                Uninterruptibles.sleepUninterruptibly(RETRY_PAUSE);
            }
        }
    }
}
