package dev.granary.protocol.job;

import com.google.protobuf.ByteString;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.wire.JobServiceGrpc;
import dev.granary.protocol.wire.JobServiceGrpc.JobServiceBlockingStub;
import dev.granary.protocol.wire.JobWire.JobRequest;
import dev.granary.protocol.wire.JobWire.JobStatus;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/** Calls the backup service. Every answer is the JSON of the REST API. */
public final class JobClient {
    private static final Duration DEADLINE = Duration.ofSeconds(20);
    private static final Duration LISTING_DEADLINE = Duration.ofMinutes(10);

    private final Supplier<Channel> channel;
    private final AtomicLong answers = new AtomicLong();

    /** @param channel asked for at each call, since a warehouse need not have a backup service */
    public JobClient(Supplier<Channel> channel) {
        this.channel = channel;
    }

    public String start(String name, byte[] json, String user, Duration wait) {
        JobRequest request = JobRequest.newBuilder()
                .setName(name)
                .setJson(ByteString.copyFrom(json))
                .setUser(user)
                .setWaitMillis(wait.toMillis())
                .build();
        return call(DEADLINE.plus(wait), service -> service.start(request));
    }

    public String find(String name) {
        return call(DEADLINE, service -> service.find(named(name)));
    }

    public String cancel(String name) {
        return call(DEADLINE, service -> service.cancel(named(name)));
    }

    public String listBackups(String repository) {
        return call(LISTING_DEADLINE, service -> service.listBackups(named(repository)));
    }

    /** How many calls the service has answered. */
    public long answers() {
        return answers.get();
    }

    public Channel channel() {
        return channel.get();
    }

    private static JobRequest named(String name) {
        return JobRequest.newBuilder().setName(name).build();
    }

    private String call(Duration deadline, Function<JobServiceBlockingStub, JobStatus> method) {
        try {
            String json = method.apply(JobServiceGrpc.newBlockingStub(channel.get())
                            .withDeadlineAfter(deadline.toMillis(), TimeUnit.MILLISECONDS))
                    .getJson();
            answers.incrementAndGet();
            return json;
        } catch (StatusRuntimeException failure) {
            throw Statuses.fromStatus(failure, "The backup service");
        }
    }
}
