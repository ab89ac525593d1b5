package dev.granary.engine;

import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB's own threads, which help whichever query has work and know nothing of shares. While they are parked, each
 * query runs on its caller's thread alone, where it can be measured and given a priority.
 *
 * <p>They are parked inside a query whose function blocks. Lowering the setting {@code threads} would instead stall every
 * query until the slowest helper had finished its task.
 */
final class Helpers implements AutoCloseable {

    private static final Logger LOG = Logger.getLogger(Helpers.class.getName());

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Engine engine;
    private final int count;
    private final ExecutorService holder = Executors.newSingleThreadExecutor(this::newHolder);
    private volatile @Nullable Thread holding;
    private volatile Round running = new Round(0);
    private Round latest = running;
    private boolean defined;

    /** One run of the blocking query. */
    private static final class Round {
        final int toPark;
        final AtomicInteger arrived = new AtomicInteger();
        final CompletableFuture<Boolean> held = new CompletableFuture<>();
        final CompletableFuture<Boolean> over = new CompletableFuture<>();

        Round(int toPark) {
            this.toPark = toPark;
        }
    }

    Helpers(Engine engine, int count) {
        this.engine = engine;
        this.count = count;
    }

    /** Leaves this many at work. It returns at once, and the others stop as they finish what they have in hand. */
    synchronized void allow(int working) {
        int toPark = Math.max(0, count - working);
        if (toPark != latest.toPark && !holder.isShutdown()) {
            latest.held.complete(true);
            latest.over.complete(true);
            Round round = new Round(toPark);
            latest = round;
            if (toPark > 0) {
                holder.execute(() -> hold(round));
            }
        }
    }

    private void hold(Round round) {
        running = round;
        while (!round.over.isDone() && !block(round)) {
            LockSupport.parkNanos(RETRY_NANOS);
        }
    }

    /** Returns false if there was no memory even for this query. */
    private boolean block(Round round) {
        round.arrived.set(0);
        try (EngineSession session = engine.session(new Cancellation())) {
            if (!defined) {
                define(session);
                defined = true;
            }
            // A helper turns to the query that has the most tasks waiting, so this one has more than any other.
            session.update(IntStream.range(0, 2 * count + 6)
                    .mapToObj(task -> "SELECT park_helper(" + task + ") x")
                    .collect(Collectors.joining(" UNION ALL ", "SELECT count(x) FROM (", ")")));
        } catch (SQLException | GranaryException failure) {
            if (GranaryException.from(failure).code() == ErrorCode.OUT_OF_MEMORY) {
                return false;
            }
            LOG.log(Level.WARNING, "The engine's threads could not be parked, so CPU shares are rough", failure);
        }
        return true;
    }

    private void define(EngineSession session) throws SQLException {
        try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
            function.withName("park_helper")
                    .withParameter(int.class)
                    .withReturnType(int.class)
                    .withVolatile()
                    .withVectorizedFunction((input, output) -> park())
                    .register(session.connection());
        }
    }

    /** The query's caller must get a task before the helpers use them up, or it would spin. */
    private void park() {
        Round round = running;
        if (Thread.currentThread().equals(holding)) {
            round.held.complete(true);
            round.over.join();
        } else {
            (round.arrived.incrementAndGet() <= round.toPark ? round.over : round.held).join();
        }
    }

    private Thread newHolder(Runnable work) {
        Thread thread = new Thread(work, "granary-parking");
        thread.setDaemon(true);
        holding = thread;
        return thread;
    }

    @Override
    public void close() {
        synchronized (this) {
            allow(count);
            holder.shutdown();
        }
        try {
            holder.awaitTermination(5, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
