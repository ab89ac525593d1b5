package dev.granary.coordinator.pipe;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.coordinator.constraint.Retry;
import dev.granary.coordinator.feed.BatchWriter;
import dev.granary.coordinator.kafka.Brokers;
import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.RequestThreads;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.statement.StatementRunner;
import dev.granary.coordinator.workload.ResourceManager;
import dev.granary.model.catalog.Pipe;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.workload.Load;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.sql.kafka.BatchRows;
import dev.granary.sql.kafka.PipeStatement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Runs the feeds and captures that no living coordinator runs. Every coordinator of the primary does, and commits settle who has each. */
public final class Pipes implements AutoCloseable {
    public static final Duration PAUSE = Duration.ofSeconds(1);

    private static final Logger LOG = Logger.getLogger(Pipes.class);
    private static final Duration ROLL_CALL = Duration.ofSeconds(2);
    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    /** What pipes use of their coordinator. */
    public record Parts(
            Catalog catalog,
            LifecycleClient lifecycle,
            Sessions sessions,
            StatementRunner statements,
            Brokers brokers) {}

    private final Parts parts;
    private final ResourceManager peers;
    private final ExecutorService threads = Executors.newCachedThreadPool(new RequestThreads("granary-pipe-"));

    /** By the number of each claim. */
    private final Map<Long, Claim> claims = new ConcurrentHashMap<>();

    private long lastRollCall = System.nanoTime() - ROLL_CALL.toNanos();

    public Pipes(Parts parts, ResourceManager peers) {
        this.parts = parts;
        this.peers = peers;
    }

    public void addTo(Features features) {
        features.statement(PipeStatement.class, this::define);
        features.source(
                BatchRows.class, (rows, positions, names, execution) -> BatchWriter.supply(rows, positions, names));
    }

    private StatementResult define(PipeStatement statement, Execution execution) {
        if (statement.needed() != null) {
            // So that a statement which is refused leaves no table behind.
            Snapshot seen = execution.state().snapshot();
            seen.with(List.of(statement.change().apply(seen)));
            execution.runWithin(statement.needed(), List.of(), UnaryOperator.identity());
        }
        Retry.whileOvertaken(execution.cancellation(), () -> {
            Change change =
                    statement.change().apply(execution.transaction().state().snapshot());
            try {
                execution.define(List.of(change));
                return true;
            } catch (GranaryException failure) {
                if (failure.code() != ErrorCode.CONCURRENT_CHANGE) {
                    throw failure;
                }
                return false;
            }
        });
        threads.execute(this::supervise);
        return Results.NOTHING;
    }

    /** Stops what is no longer this coordinator's, and starts what is nobody's. It throws nothing. */
    public synchronized void supervise() {
        try {
            Snapshot snapshot = parts.catalog.current().snapshot();
            List<Pipe> started = parts.catalog.standing().toWrite() != null
                    ? List.of()
                    : Pipe.all(snapshot).filter(pipe -> pipe.run().started()).toList();
            Set<Long> valid = started.stream().map(pipe -> pipe.run().claim()).collect(Collectors.toSet());
            claims.forEach((number, claim) -> {
                if (!valid.contains(number)) {
                    claim.cancellation().cancel();
                }
            });
            Supplier<Optional<Set<Long>>> living = Suppliers.memoize(this::callRoll);
            for (Pipe pipe : started) {
                Pipe.Run run = pipe.run();
                if (!claims.containsKey(run.claim())
                        && (run.claim() == 0
                                || run.coordinator() == serial()
                                || living.get()
                                        .filter(all -> !all.contains(run.coordinator()))
                                        .isPresent())) {
                    take(pipe);
                }
            }
        } catch (RuntimeException failure) {
            LOG.debug("Feeds and captures cannot be looked after now", failure);
        }
    }

    /** The coordinators that answer, unless they were asked a moment ago. */
    private Optional<Set<Long>> callRoll() {
        if (System.nanoTime() - lastRollCall < ROLL_CALL.toNanos()) {
            return Optional.empty();
        }
        lastRollCall = System.nanoTime();
        return Optional.of(peers.loads().stream().map(Load::serial).collect(Collectors.toSet()));
    }

    private void take(Pipe pipe) {
        if (threads.isShutdown()) {
            return;
        }
        Claim claim = new Claim(parts, pipe.with(pipe.run().claimedBy(serial())));
        claims.put(claim.number(), claim);
        threads.execute(() -> {
            try {
                claim.keepRunning();
            } finally {
                claims.remove(claim.number());
            }
        });
    }

    private long serial() {
        return parts.sessions.monitor().serial();
    }

    @Override
    public void close() {
        threads.shutdown();
        claims.values().forEach(claim -> claim.cancellation().cancel());
        if (!Uninterruptibles.awaitTerminationUninterruptibly(threads, STOP_WAIT)) {
            LOG.debug("Stopping without waiting for feeds and captures");
        }
    }
}
