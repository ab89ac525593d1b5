package dev.granary.catalog.lifecycle;

import dev.granary.catalog.log.CommitLog;
import dev.granary.model.catalog.Table;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.channel.Warnings;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.LifecycleServiceGrpc;
import dev.granary.protocol.wire.ListChangesReply;
import dev.granary.protocol.wire.ListChangesRequest;
import dev.granary.protocol.wire.MarkAtReply;
import dev.granary.protocol.wire.MarkAtRequest;
import dev.granary.protocol.wire.RenewReply;
import dev.granary.protocol.wire.RenewRequest;
import dev.granary.protocol.wire.SweepReply;
import dev.granary.protocol.wire.SweepRequest;
import dev.granary.protocol.wire.TableAsOfReply;
import dev.granary.protocol.wire.TableAsOfRequest;
import io.grpc.stub.StreamObserver;
import java.time.Instant;
import java.util.function.LongSupplier;

/** The gRPC face of leases, garbage collection and past snapshots. It has no thread: the cells' sweeps drive it. */
public final class LifecycleService extends LifecycleServiceGrpc.LifecycleServiceImplBase {
    private final CommitLog log;
    private final LifecycleSettings settings;
    private final Leases leases;
    private final Collector collector;
    private final History history;
    private final Changes changes;

    public LifecycleService(CommitLog log, LifecycleSettings settings, LongSupplier nanoTime) {
        this.log = log;
        this.settings = settings;
        history = new History(log);
        changes = new Changes(log, history);
        leases = new Leases(
                settings, log.betweenCommits(store -> store.lifecycle().startRound()), nanoTime);
        collector = new Collector(
                log, leases, new Retention(settings, log.state().snapshot().scn(), nanoTime));
    }

    @Override
    public void renew(RenewRequest request, StreamObserver<RenewReply> caller) {
        Statuses.answer(caller, () -> renewLease(request));
    }

    public RenewReply renewLease(RenewRequest request) {
        return RenewReply.newBuilder()
                .setWarehouseId(log.warehouseId())
                .setRound(leases.renew(request.getHolderId(), request.getOldestRound()))
                .setLeaseMillis(settings.leaseTime().toMillis())
                .build();
    }

    @Override
    public void tableAsOf(TableAsOfRequest request, StreamObserver<TableAsOfReply> caller) {
        Statuses.answer(caller, () -> {
            long scn = request.hasTime()
                    ? history.scnAt(Instant.parse(request.getTime()), request.getScn())
                    : request.getScn();
            Table table = history.snapshotAt(scn).tables().get(request.getTableId());
            return table == null
                    ? TableAsOfReply.getDefaultInstance()
                    : TableAsOfReply.newBuilder()
                            .setTable(ModelCodec.encode(table))
                            .build();
        });
    }

    @Override
    public void listChanges(ListChangesRequest request, StreamObserver<ListChangesReply> caller) {
        Statuses.answer(
                caller,
                () -> ListChangesReply.newBuilder()
                        .setHistory(ModelCodec.encode(changes.list(request)))
                        .build());
    }

    @Override
    public void markAt(MarkAtRequest request, StreamObserver<MarkAtReply> caller) {
        Statuses.answer(
                caller,
                () -> MarkAtReply.newBuilder()
                        .setMark(log.betweenCommits(store -> store.markAt(request.getScn())))
                        .build());
    }

    @Override
    public void sweep(SweepRequest request, StreamObserver<SweepReply> caller) {
        Statuses.answer(caller, () -> {
            SweepReply.Builder reply = collector.sweep(request);
            if (!request.getAbandoned()) {
                trimRedo();
            }
            return reply.setNextSweepMillis(settings.sweepInterval().toMillis()).build();
        });
    }

    /** A damaged old record, or a full disk, must not keep cells from freeing space. */
    private void trimRedo() {
        try {
            new Trimmer(log).trimBefore(Instant.now().minus(settings.holdLimit()));
        } catch (GranaryException failure) {
            Warnings.log("The redo is not being trimmed. " + failure.getMessage());
        }
    }
}
