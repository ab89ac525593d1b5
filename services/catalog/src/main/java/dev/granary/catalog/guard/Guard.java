package dev.granary.catalog.guard;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import dev.granary.catalog.log.CommitLog;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Peer;
import dev.granary.model.guard.Report;
import dev.granary.model.guard.Role;
import dev.granary.model.guard.Site;
import dev.granary.model.guard.SiteState;
import dev.granary.model.guard.Timing;
import dev.granary.protocol.cell.ReplicaClient;
import dev.granary.protocol.cell.SegmentFiles;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceSecret;
import dev.granary.protocol.channel.ServiceServer;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.channel.Warnings;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.lifecycle.FileLease;
import dev.granary.protocol.wire.GuardWire.SiteCall;
import dev.granary.protocol.wire.RenewReply;
import dev.granary.protocol.wire.RenewRequest;
import dev.granary.protocol.wire.SiteServiceGrpc;
import io.grpc.BindableService;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A catalog's Data Guard: the threads that greet the other sites, follow the primary and open a new epoch. They start with the first standby. */
public final class Guard implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Guard.class.getName());
    private static final Duration TICK = Duration.ofMillis(25);

    /**
     * Where the other sites reach this catalog.
     *
     * @param listen what it binds, which may be every interface
     */
    public record Port(Address.Network address, Address.Network listen) {
        public static @Nullable Port of(Optional<Address.Network> address, Optional<Address.Network> listen) {
            return address.map(known -> new Port(known, listen.orElse(known))).orElse(null);
        }
    }

    private final CommitLog log;
    private final @Nullable Port port;
    private final ReplicaClient cells;
    private final SegmentFiles files;
    private final FileLease lease;
    private final Channels sites;
    private final Upcoming upcoming = new Upcoming();
    private final Reports reports;
    private final @Nullable ServiceServer server;
    private final Set<String> greeting = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setNameFormat("granary-guard-%d")
            .setDaemon(true)
            .build());
    private volatile @Nullable Health health;
    private volatile @Nullable Follower follower;
    private volatile boolean closed;
    private SiteState tidied = SiteState.ALONE;

    /** Without a port it calls no other site, and keeps to its role by what it has on disk. */
    public Guard(
            CommitLog log,
            @Nullable Port port,
            Channels toCells,
            Function<RenewRequest, RenewReply> leases,
            Supplier<ServiceSecret> secret,
            MeterRegistry meters) {
        this.log = log;
        this.port = port;
        cells = new ReplicaClient(toCells);
        files = new SegmentFiles(cells);
        lease = new FileLease(leases, System::nanoTime);
        reports = new Reports(log, this::problem);
        log.learnSharedScnFrom(reports::sharedScn);
        Supplier<ServiceSecret> shared = Suppliers.memoize(secret::get);
        sites = new Channels(shared);
        server = port == null
                ? null
                : ServiceServer.start(
                        port.listen(),
                        List.of(new SiteService(
                                log, reports, upcoming, files, port.address().toString())),
                        shared);
        GuardMetrics.register(log, reports, meters);
        threads.execute(this::startWhenConfigured);
    }

    /** For the warehouse's own coordinators. */
    public BindableService service() {
        return new GuardService(log, new Administration(log, this, reports), reports, upcoming);
    }

    private void startWhenConfigured() {
        try {
            log.site().awaitConfigured();
        } catch (InterruptedException stopping) {
            return;
        }
        Health probed = new Health(log, cells);
        health = probed;
        threads.execute(lease::keepRenewed);
        repeat(Health.INTERVAL, probed::probe);
        repeat(Timing.HEARTBEAT, this::greetAll);
        repeat(TICK, () -> log.site().change(Site::tick));
        repeat(TICK, this::advanceLog);
        repeat(TICK, this::keepFollowing);
    }

    private void repeat(Duration pause, Runnable step) {
        threads.execute(() -> {
            while (!closed) {
                try {
                    step.run();
                } catch (RuntimeException | Error failure) {
                    if (!closed) {
                        Warnings.log(
                                "Data Guard: " + GranaryException.from(failure).getMessage());
                    }
                }
                LockSupport.parkNanos(pause.toNanos());
            }
        });
    }

    private void advanceLog() {
        log.commits().openEpochIfDue();
        if (log.shown().scn() < log.state().snapshot().scn()) {
            log.showWhatIsDue();
        }
        SiteState state = log.site().state();
        if (!state.equals(tidied)) {
            // A replaced primary keeps its holds until it has set aside what they keep.
            Set<String> needed = state.role() == Role.STANDBY
                    ? Set.of()
                    : state.others().stream()
                            .map(site -> SiteService.HOLD_PREFIX + site.name())
                            .collect(Collectors.toSet());
            log.betweenCommits(store -> {
                store.lifecycle().releaseAllBut(SiteService.HOLD_PREFIX, needed);
                return true;
            });
            tidied = state;
        }
    }

    private synchronized void keepFollowing() {
        SiteState state = log.site().state();
        boolean wanted = !closed
                && port != null
                && state.configuration().find(state.name()).isPresent()
                && log.site().get(site -> site.follows(state.reign()));
        Follower current = follower;
        if (current != null && !(wanted && current.primary().isThatOf(state))) {
            current.close();
            follower = null;
        } else if (current == null && wanted) {
            follower = new Follower(log, new Primary(log.databaseId(), state, sites), files, lease, threads);
        }
    }

    void greetAll() {
        for (Peer site : port == null ? List.<Peer>of() : log.site().state().others()) {
            if (greeting.add(site.name())) {
                threads.execute(() -> greet(site));
            }
        }
    }

    private void greet(Peer site) {
        try {
            reports.requireInTouch();
            SiteCall call = SiteCall.newBuilder()
                    .setDatabaseId(log.databaseId())
                    .setRecord(ModelCodec.encode(reports.own()))
                    .build();
            ByteString answer = stubFor(site.address())
                    .withDeadlineAfter(Timing.LEASE.toMillis(), TimeUnit.MILLISECONDS)
                    .greet(call)
                    .getRecord();
            reports.hear(ModelCodec.decode(answer, Report.class));
        } catch (RuntimeException failure) {
            GranaryException error = Statuses.fromStatus(failure, "Site " + site.name());
            if (error.code() == ErrorCode.INVALID_CONFIGURATION) {
                Warnings.log(String.valueOf(error.getMessage()));
            }
            LOG.log(Level.FINE, "A site did not answer", failure);
        } finally {
            greeting.remove(site.name());
        }
    }

    SiteServiceGrpc.SiteServiceBlockingStub stubFor(String address) {
        return SiteServiceGrpc.newBlockingStub(sites.to(address));
    }

    @Nullable
    String address() {
        return port == null ? null : port.address().toString();
    }

    void reinstate() {
        Follower current = follower;
        if (current != null) {
            current.reinstate();
        }
    }

    String problem() {
        Health probed = health;
        Follower current = follower;
        String own = probed == null ? "" : probed.problem();
        return own.isEmpty() && current != null ? current.problem() : own;
    }

    @Override
    public void close() {
        closed = true;
        if (server != null) {
            server.close();
        }
        keepFollowing();
        threads.shutdownNow();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, Duration.ofSeconds(5))) {
            LOG.warning("Data Guard did not stop in time");
        }
        sites.close();
        cells.close();
    }
}
