package dev.granary.protocol.lifecycle;

import com.google.protobuf.ByteString;
import dev.granary.model.catalog.Table;
import dev.granary.model.schema.TableHistory;
import dev.granary.protocol.channel.RestartWait;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.LifecycleServiceGrpc;
import dev.granary.protocol.wire.LifecycleServiceGrpc.LifecycleServiceBlockingStub;
import dev.granary.protocol.wire.ListChangesRequest;
import dev.granary.protocol.wire.MarkAtRequest;
import dev.granary.protocol.wire.RenewReply;
import dev.granary.protocol.wire.RenewRequest;
import dev.granary.protocol.wire.SweepReply;
import dev.granary.protocol.wire.SweepRequest;
import dev.granary.protocol.wire.TableAsOfRequest;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Calls the part of the catalog that decides how long segment files live. */
public final class LifecycleClient {
    private static final int DEADLINE_SECONDS = 10;

    private final LifecycleServiceBlockingStub stub;
    private final RestartWait restart;

    public LifecycleClient(Channel channel) {
        this(channel, RestartWait.none());
    }

    public LifecycleClient(Channel channel, RestartWait restart) {
        this.restart = restart;
        this.stub = LifecycleServiceGrpc.newBlockingStub(channel);
    }

    public RenewReply renew(RenewRequest request) {
        return restart.outlast(() -> call(catalog -> catalog.renew(request)));
    }

    public SweepReply sweep(SweepRequest request) {
        return call(catalog -> catalog.sweep(request));
    }

    /** The table as it was, unless it did not exist. */
    public Optional<Table> tableAsOf(TableAsOfRequest request) {
        ByteString table = restart.outlast(() -> call(catalog -> catalog.tableAsOf(request)))
                .getTable();
        return table.isEmpty() ? Optional.empty() : Optional.of(ModelCodec.decode(table, Table.class));
    }

    /** The first few commits of a range that changed a table's rows. */
    public TableHistory changes(ListChangesRequest request) {
        return ModelCodec.decode(
                restart.outlast(() -> call(catalog -> catalog.listChanges(request)))
                        .getHistory(),
                TableHistory.class);
    }

    /** What tells the commit at an SCN from that of any other history; empty if there is none. */
    public String markAt(long scn) {
        MarkAtRequest request = MarkAtRequest.newBuilder().setScn(scn).build();
        return restart.outlast(() -> call(catalog -> catalog.markAt(request))).getMark();
    }

    private <T> T call(Function<LifecycleServiceBlockingStub, T> method) {
        try {
            return method.apply(stub.withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS));
        } catch (StatusRuntimeException failure) {
            throw Statuses.fromStatus(failure, "The catalog");
        }
    }
}
