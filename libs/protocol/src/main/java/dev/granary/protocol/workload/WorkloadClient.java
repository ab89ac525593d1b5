package dev.granary.protocol.workload;

import com.google.common.util.concurrent.ListenableFuture;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.wire.WorkloadServiceGrpc;
import dev.granary.protocol.wire.WorkloadWire.Answer;
import dev.granary.protocol.wire.WorkloadWire.Answers;
import dev.granary.protocol.wire.WorkloadWire.Question;
import dev.granary.protocol.wire.WorkloadWire.SyncReply;
import dev.granary.protocol.wire.WorkloadWire.SyncRequest;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import java.util.concurrent.TimeUnit;

/** Calls the place in the catalog where coordinators meet. */
public final class WorkloadClient {

    private static final int SYNC_MILLIS = 1500;
    private static final int ASK_SECONDS = 5;

    private final Channel catalog;

    public WorkloadClient(Channel catalog) {
        this.catalog = catalog;
    }

    public ListenableFuture<SyncReply> sync(SyncRequest request) {
        return WorkloadServiceGrpc.newFutureStub(catalog)
                .withDeadlineAfter(SYNC_MILLIS, TimeUnit.MILLISECONDS)
                .sync(request);
    }

    public Answers ask(Question question) {
        try {
            return WorkloadServiceGrpc.newBlockingStub(catalog)
                    .withDeadlineAfter(ASK_SECONDS, TimeUnit.SECONDS)
                    .ask(question);
        } catch (StatusRuntimeException failure) {
            throw Statuses.fromStatus(failure, "The catalog");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whoever asked is told if the answer does not arrive.
    public void tell(Answer answer) {
        WorkloadServiceGrpc.newFutureStub(catalog)
                .withDeadlineAfter(ASK_SECONDS, TimeUnit.SECONDS)
                .tell(answer);
    }
}
