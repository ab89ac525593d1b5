package dev.granary.catalog;

import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.store.FullDisk;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Site;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Member;
import dev.granary.model.redo.Commit;
import dev.granary.protocol.channel.Prompt;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.CatalogServiceGrpc;
import dev.granary.protocol.wire.CatchUpReply;
import dev.granary.protocol.wire.CatchUpRequest;
import dev.granary.protocol.wire.CommitReply;
import dev.granary.protocol.wire.CommitRequest;
import dev.granary.protocol.wire.FindReceiptReply;
import dev.granary.protocol.wire.FindReceiptRequest;
import dev.granary.protocol.wire.IdentifyReply;
import dev.granary.protocol.wire.IdentifyRequest;
import dev.granary.protocol.wire.JoinReply;
import dev.granary.protocol.wire.JoinRequest;
import dev.granary.protocol.wire.ListKeysReply;
import dev.granary.protocol.wire.ListKeysRequest;
import dev.granary.protocol.wire.SettleReply;
import dev.granary.protocol.wire.SettleRequest;
import io.grpc.MethodDescriptor;
import io.grpc.stub.StreamObserver;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The catalog's gRPC face. */
public final class CatalogService extends CatalogServiceGrpc.CatalogServiceImplBase implements Prompt {
    private final CommitLog log;
    private final MeterRegistry meters;

    /** Attempts that failed on a full disk, where their refusal cannot be logged. Each is sent once, so it cannot land later. */
    private final Set<String> outOfRoom = ConcurrentHashMap.newKeySet();

    public CatalogService(CommitLog log, MeterRegistry meters) {
        this.log = log;
        this.meters = meters;
        Gauge.builder("granary.catalog.scn", () -> log.state().snapshot().scn())
                .description("The SCN of the last commit")
                .register(meters);
        Gauge.builder("granary.catalog.lock.waiters", log.locks()::waiters)
                .description("Transactions that are waiting for a lock")
                .register(meters);
        Gauge.builder(
                        "granary.catalog.tables",
                        () -> log.state().snapshot().tables().size())
                .description("Tables in the warehouse")
                .register(meters);
        Gauge.builder(
                        "granary.catalog.segments",
                        () -> log.state().snapshot().tables().values().stream()
                                .flatMap(table -> table.leaves().values().stream())
                                .mapToLong(leaf -> leaf.segments().size())
                                .sum())
                .description("Segments in the warehouse's tables")
                .register(meters);
        Gauge.builder(
                        "granary.catalog.cells",
                        () -> log.state().placement().cells().size())
                .description("Cells that have joined the warehouse")
                .register(meters);
    }

    /** Every statement catches up first. Under Data Guard that may wait for a change of roles, and so for the disk. */
    @Override
    public boolean answersAtOnce(MethodDescriptor<?, ?> method) {
        return method.getFullMethodName()
                        .equals(CatalogServiceGrpc.getCatchUpMethod().getFullMethodName())
                && !log.site().state().configured();
    }

    @Override
    public void catchUp(CatchUpRequest request, StreamObserver<CatchUpReply> caller) {
        Statuses.answer(caller, () -> {
            if (!request.getEvenIfClosed()) {
                log.site().require(Site::refusalToRead);
            }
            CatchUpReply reply = log.since(request.getPosition());
            return log.site().state().configured()
                    ? reply.toBuilder()
                            .setStanding(ModelCodec.encode(log.site().get(Site::standing)))
                            .build()
                    : reply;
        });
    }

    @Override
    public void commit(CommitRequest request, StreamObserver<CommitReply> caller) {
        Statuses.answer(caller, () -> {
            Timer.Sample started = Timer.start(meters);
            String outcome = "refused";
            try {
                log.commits().commit(ModelCodec.decode(request.getCommit(), Commit.class), request.getAttemptId());
                outcome = "done";
                return CommitReply.getDefaultInstance();
            } catch (GranaryException failure) {
                if (FullDisk.caused(failure)) {
                    outOfRoom.add(request.getAttemptId());
                }
                throw failure;
            } finally {
                started.stop(meters.timer("granary.catalog.commit", "outcome", outcome));
            }
        });
    }

    @Override
    public void settle(SettleRequest request, StreamObserver<SettleReply> caller) {
        meters.counter("granary.catalog.lost.answers").increment();
        Statuses.answer(
                caller,
                () -> SettleReply.newBuilder()
                        .setLanded(!outOfRoom.remove(request.getAttemptId())
                                && log.commits().settle(request.getCommitId(), request.getAttemptId()))
                        .build());
    }

    @Override
    public void findReceipt(FindReceiptRequest request, StreamObserver<FindReceiptReply> caller) {
        Statuses.answer(caller, () -> {
            FindReceiptReply.Builder reply = FindReceiptReply.newBuilder();
            log.commits().receiptOf(request.getCommitId()).ifPresent(reply::setReceipt);
            return reply.build();
        });
    }

    @Override
    public void listKeys(ListKeysRequest request, StreamObserver<ListKeysReply> caller) {
        Statuses.answer(
                caller,
                () -> ListKeysReply.newBuilder()
                        .setRing(ModelCodec.encode(KeyRing.of(log.state().snapshot())))
                        .build());
    }

    @Override
    public void identify(IdentifyRequest request, StreamObserver<IdentifyReply> caller) {
        Statuses.answer(
                caller,
                () -> IdentifyReply.newBuilder()
                        .setWarehouseId(log.warehouseId())
                        .build());
    }

    @Override
    public void join(JoinRequest request, StreamObserver<JoinReply> caller) {
        Statuses.answer(caller, () -> {
            Member member = log.join(
                    new CellInfo(request.getCellId(), request.getAddress()),
                    request.getWarehouseId(),
                    request.getFolderId(),
                    request.getFailureGroup());
            return JoinReply.newBuilder()
                    .setDropped(member.state() == Member.State.DROPPED)
                    .build();
        });
    }
}
