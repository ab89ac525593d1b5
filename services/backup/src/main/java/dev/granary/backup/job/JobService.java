package dev.granary.backup.job;

import dev.granary.model.security.BuiltIn;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.wire.JobServiceGrpc;
import dev.granary.protocol.wire.JobWire.JobRequest;
import dev.granary.protocol.wire.JobWire.JobStatus;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Jobs over gRPC. */
public final class JobService extends JobServiceGrpc.JobServiceImplBase {
    private final Jobs jobs;
    private final Function<String, Map<String, ?>> listing;

    public JobService(Jobs jobs, Function<String, Map<String, ?>> listing) {
        this.jobs = jobs;
        this.listing = listing;
    }

    @Override
    public void start(JobRequest request, StreamObserver<JobStatus> caller) {
        answer(
                caller,
                () -> jobs.start(
                        request.getName(),
                        request.getJson().toByteArray(),
                        // A coordinator that names none has no other user.
                        request.getUser().isEmpty() ? BuiltIn.ADMIN : request.getUser(),
                        Duration.ofMillis(request.getWaitMillis())));
    }

    @Override
    public void find(JobRequest request, StreamObserver<JobStatus> caller) {
        answer(caller, () -> jobs.find(request.getName()));
    }

    @Override
    public void cancel(JobRequest request, StreamObserver<JobStatus> caller) {
        answer(caller, () -> jobs.cancel(request.getName()));
    }

    @Override
    public void listBackups(JobRequest request, StreamObserver<JobStatus> caller) {
        answer(
                caller,
                () -> Jobs.JSON.valueToTree(listing.apply(request.getName())).toString());
    }

    private static void answer(StreamObserver<JobStatus> caller, Supplier<String> json) {
        Statuses.answer(caller, () -> JobStatus.newBuilder().setJson(json.get()).build());
    }
}
