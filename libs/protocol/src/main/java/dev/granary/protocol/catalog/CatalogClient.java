package dev.granary.protocol.catalog;

import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Standing;
import dev.granary.model.placement.Arrival;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Commit;
import dev.granary.protocol.channel.RestartWait;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.guard.GuardClient;
import dev.granary.protocol.wire.CatalogPosition;
import dev.granary.protocol.wire.CatalogServiceGrpc;
import dev.granary.protocol.wire.CatalogServiceGrpc.CatalogServiceBlockingStub;
import dev.granary.protocol.wire.CatchUpReply;
import dev.granary.protocol.wire.CatchUpRequest;
import dev.granary.protocol.wire.CommitRequest;
import dev.granary.protocol.wire.FindReceiptReply;
import dev.granary.protocol.wire.FindReceiptRequest;
import dev.granary.protocol.wire.IdentifyRequest;
import dev.granary.protocol.wire.JoinRequest;
import dev.granary.protocol.wire.ListKeysRequest;
import dev.granary.protocol.wire.SettleRequest;
import io.grpc.Channel;
import io.grpc.Deadline;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Calls the catalog over gRPC, and keeps a copy of its state that each statement brings up to date. */
public final class CatalogClient implements Catalog {
    private static final Duration DEFAULT_DEADLINE = Duration.ofSeconds(20);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** A smaller segment is copied with its commit, which saves a call. */
    private static final long ANNOUNCED_BYTES = 128 << 10;

    private record Copy(String warehouseId, CatalogPosition position, WarehouseState state) {}

    private final CatalogServiceBlockingStub stub;
    private final Duration deadline;
    private final RestartWait restart;
    private final Locks locks;
    private final GuardClient guard;
    private final RecentUpdates recent = new RecentUpdates();
    private final AtomicReference<Copy> copy = new AtomicReference<>(
            new Copy("", CatalogPosition.getDefaultInstance(), new WarehouseState(Snapshot.EMPTY, Placement.EMPTY)));

    private volatile Standing standing = Standing.ALONE;

    public CatalogClient(Channel channel) {
        this(channel, DEFAULT_DEADLINE);
    }

    /** @param deadline for each call, and for learning the outcome of a commit whose answer was lost */
    public CatalogClient(Channel channel, Duration deadline) {
        this(channel, deadline, RestartWait.none());
    }

    /** A client whose calls wait for a catalog that is restarting. */
    public CatalogClient(Channel channel, RestartWait restart) {
        this(channel, DEFAULT_DEADLINE, restart);
    }

    private CatalogClient(Channel channel, Duration deadline, RestartWait restart) {
        this.restart = restart;
        this.stub = CatalogServiceGrpc.newBlockingStub(channel);
        this.deadline = deadline;
        this.guard = new GuardClient(channel);
        this.locks = new LockClient(channel, restart);
    }

    @Override
    public WarehouseState current() {
        return catchUp(false);
    }

    @Override
    public WarehouseState evenIfClosed() {
        return catchUp(true);
    }

    @Override
    public WarehouseState known() {
        return copy.get().state();
    }

    @Override
    public Standing standing() {
        return standing;
    }

    @Override
    public void announce(Arrival arrival, List<String> cellIds) {
        if (standing.hasStandbys() && arrival.segment().bytes() >= ANNOUNCED_BYTES) {
            guard.announce(arrival, cellIds);
        }
    }

    private WarehouseState catchUp(boolean evenIfClosed) {
        Copy known = copy.get();
        CatchUpReply reply = call(catalog -> catalog.catchUp(CatchUpRequest.newBuilder()
                .setPosition(known.position())
                .setEvenIfClosed(evenIfClosed)
                .build()));
        standing =
                reply.getStanding().isEmpty() ? Standing.ALONE : ModelCodec.decode(reply.getStanding(), Standing.class);
        if (reply.getPosition().equals(known.position())) {
            return known.state();
        }
        if (!known.warehouseId().isEmpty() && !known.warehouseId().equals(reply.getWarehouseId())) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The catalog now serves another warehouse. Start it on its own folder, or restart this service");
        }
        Copy fresh = new Copy(reply.getWarehouseId(), reply.getPosition(), recent.advance(known.state(), reply));
        return copy.updateAndGet(other -> isAsFar(other.position(), fresh.position()) ? other : fresh)
                .state();
    }

    @Override
    public Optional<WarehouseState> replay(WarehouseState from, WarehouseState to, WarehouseState onto) {
        return recent.replay(from, to, onto);
    }

    @Override
    public Locks locks() {
        return locks;
    }

    private static boolean isAsFar(CatalogPosition one, CatalogPosition other) {
        return one.getRunId().equals(other.getRunId()) && one.getUpdates() >= other.getUpdates();
    }

    @Override
    public void commit(Commit commit) {
        restart.outlast(() -> {
            attempt(commit);
            return true;
        });
    }

    /** After any failure but {@code COMMIT_UNKNOWN}, this attempt can never land, so another is safe. */
    private void attempt(Commit commit) {
        CommitRequest attempt = CommitRequest.newBuilder()
                .setCommit(ModelCodec.encode(commit))
                .setAttemptId(AttemptIds.after(known().snapshot().scn()))
                .build();
        try {
            call(after(deadline), catalog -> catalog.commit(attempt));
        } catch (GranaryException failure) {
            // Only a verdict on the commit itself is final: after a failed write, the record may still be on disk.
            ErrorCode.Fault fault = failure.code().fault();
            boolean refused = failure.code() != ErrorCode.CANCELLED
                    && (fault == ErrorCode.Fault.USER || fault == ErrorCode.Fault.CONFLICT);
            if (refused) {
                throw failure;
            }
            if (!hasLanded(commit.id(), attempt.getAttemptId())) {
                throw new GranaryException(failure.code(), failure.getMessage() + "; nothing was committed", failure);
            }
        }
    }

    private boolean hasLanded(String commitId, String attemptId) {
        SettleRequest request = SettleRequest.newBuilder()
                .setCommitId(commitId)
                .setAttemptId(attemptId)
                .build();
        try {
            return restart.outlast(() -> callUntil(deadline, catalog -> catalog.settle(request)))
                    .getLanded();
        } catch (GranaryException failure) {
            throw new GranaryException(
                    ErrorCode.COMMIT_UNKNOWN,
                    failure.getMessage() + "; the commit may or may not have landed",
                    failure);
        }
    }

    @Override
    public Optional<String> receiptOf(String commitId) {
        FindReceiptReply reply = call(catalog -> catalog.findReceipt(
                FindReceiptRequest.newBuilder().setCommitId(commitId).build()));
        return reply.hasReceipt() ? Optional.of(reply.getReceipt()) : Optional.empty();
    }

    public KeyRing keys() {
        return ModelCodec.decode(
                callUntil(deadline, catalog -> catalog.listKeys(ListKeysRequest.getDefaultInstance()))
                        .getRing(),
                KeyRing.class);
    }

    /** The warehouse's id. Waits for a catalog that is not up yet, since services start in any order. */
    public String awaitWarehouseId(Duration patience) {
        return callUntil(patience, catalog -> catalog.identify(IdentifyRequest.getDefaultInstance()))
                .getWarehouseId();
    }

    /** Makes a cell a member of the warehouse, or records its new address. Returns false if it was dropped. */
    public boolean join(CellInfo cell, String warehouseId, String folderId, String failureGroup) {
        JoinRequest request = JoinRequest.newBuilder()
                .setCellId(cell.id())
                .setAddress(cell.address())
                .setWarehouseId(warehouseId)
                .setFolderId(folderId)
                .setFailureGroup(failureGroup)
                .build();
        return !callUntil(deadline, catalog -> catalog.join(request)).getDropped();
    }

    private <T> T call(Function<CatalogServiceBlockingStub, T> method) {
        return restart.outlast(() -> call(after(deadline), method));
    }

    private <T> T call(Deadline end, Function<CatalogServiceBlockingStub, T> method) {
        try {
            return method.apply(stub.withDeadline(end));
        } catch (StatusRuntimeException failure) {
            throw Statuses.fromStatus(failure, "The catalog");
        }
    }

    /** Repeats a call that is safe to repeat for as long as the catalog is away. */
    private <T> T callUntil(Duration patience, Function<CatalogServiceBlockingStub, T> method) {
        Deadline end = after(patience);
        while (true) {
            try {
                return call(end, method);
            } catch (GranaryException failure) {
                if (failure.code() != ErrorCode.UNAVAILABLE
                        || end.timeRemaining(TimeUnit.NANOSECONDS) < 2 * RETRY_PAUSE.toNanos()) {
                    throw failure;
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    private static Deadline after(Duration duration) {
        return Deadline.after(duration.toMillis(), TimeUnit.MILLISECONDS);
    }
}
