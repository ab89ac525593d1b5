package dev.granary.catalog.workload;

import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.wire.WorkloadServiceGrpc;
import dev.granary.protocol.wire.WorkloadWire.Answer;
import dev.granary.protocol.wire.WorkloadWire.Answers;
import dev.granary.protocol.wire.WorkloadWire.Question;
import dev.granary.protocol.wire.WorkloadWire.SyncReply;
import dev.granary.protocol.wire.WorkloadWire.SyncRequest;
import dev.granary.protocol.wire.WorkloadWire.Told;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Holds the consumer groups' limits across coordinators, and carries questions between them. It needs no writable log. */
public final class WorkloadService extends WorkloadServiceGrpc.WorkloadServiceImplBase {

    /** A coordinator that is silent for this long loses its places. */
    public static final Duration LEASE = Duration.ofSeconds(5);

    private static final long ANSWER_MILLIS = 2000;

    private static final class Member {
        final List<Question> questions = new ArrayList<>();
        long sequence;
        long heard;

        @Nullable
        StreamObserver<SyncReply> call;

        boolean hasLapsed(long now) {
            return now - heard > LEASE.toNanos();
        }
    }

    private record Inquiry(Set<Long> silent, List<Answer> answers, CompletableFuture<Boolean> complete) {}

    private final Pools pools = new Pools();
    private final Map<Long, Member> members = new HashMap<>();
    private final Map<Long, Inquiry> inquiries = new HashMap<>();
    private final LongSupplier nanoTime;
    private final long graceNanos;
    private long admitsFrom;
    private long lastQuestion = System.currentTimeMillis();

    /**
     * Creates the service with no place taken.
     *
     * @param grace how long the other coordinators get to say what they run, once one is heard after a start or a stall
     */
    public WorkloadService(Duration grace, LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.graceNanos = grace.toNanos();
    }

    @Override
    public synchronized void sync(SyncRequest request, StreamObserver<SyncReply> caller) {
        if (caller instanceof ServerCallStreamObserver<SyncReply> call) {
            // With a handler, answering a caller that has gone is harmless.
            call.setOnCancelHandler(() -> {});
        }
        long now = nanoTime.getAsLong();
        if (members.values().stream().allMatch(other -> other.hasLapsed(now))) {
            admitsFrom = now + graceNanos;
        }
        Member member = members.computeIfAbsent(request.getCoordinator(), absent -> new Member());
        if (request.getSequence() <= member.sequence) {
            Statuses.answer(caller, SyncReply::getDefaultInstance);
            return;
        }
        reply(member, SyncReply.getDefaultInstance());
        member.call = caller;
        member.sequence = request.getSequence();
        member.heard = now;
        pools.update(request.getCoordinator(), request.getPlacesList(), now);
        Map.copyOf(members).forEach((id, other) -> {
            if (other.hasLapsed(now) || (request.getLeaving() && id == request.getCoordinator())) {
                reply(other, SyncReply.getDefaultInstance());
                members.remove(id);
                pools.forget(id);
            }
        });
        if (now - admitsFrom >= 0) {
            pools.settle();
        }
        deliver();
    }

    @Override
    public void ask(Question question, StreamObserver<Answers> caller) {
        Inquiry inquiry = new Inquiry(new HashSet<>(), new ArrayList<>(), new CompletableFuture<>());
        long id = pose(question, inquiry);
        inquiry.complete
                .completeOnTimeout(false, ANSWER_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        Statuses.answer(caller, () -> conclude(id, inquiry));
    }

    @Override
    public synchronized void tell(Answer answer, StreamObserver<Told> caller) {
        Inquiry inquiry = inquiries.get(answer.getQuestion());
        if (inquiry != null && inquiry.silent.remove(answer.getCoordinator())) {
            inquiry.answers.add(answer);
            if (inquiry.silent.isEmpty()) {
                inquiry.complete.complete(true);
            }
        }
        Statuses.answer(caller, Told::getDefaultInstance);
    }

    private synchronized long pose(Question question, Inquiry inquiry) {
        long id = ++lastQuestion;
        inquiries.put(id, inquiry);
        members.forEach((coordinator, member) -> {
            if (question.getCoordinator() == 0 || question.getCoordinator() == coordinator) {
                inquiry.silent.add(coordinator);
                member.questions.add(question.toBuilder().setId(id).build());
            }
        });
        if (inquiry.silent.isEmpty()) {
            inquiry.complete.complete(true);
        }
        deliver();
        return id;
    }

    private synchronized Answers conclude(long id, Inquiry inquiry) {
        inquiries.remove(id);
        members.values().forEach(member -> member.questions.removeIf(question -> question.getId() == id));
        return Answers.newBuilder()
                .addAllAnswers(inquiry.answers)
                .setSilent(inquiry.silent.size())
                .build();
    }

    private void deliver() {
        members.forEach((id, member) -> {
            SyncReply news = pools.newsFor(id).addAllQuestions(member.questions).build();
            if (member.call != null && !news.equals(SyncReply.getDefaultInstance())) {
                member.questions.clear();
                reply(member, news);
            }
        });
    }

    private static void reply(Member member, SyncReply news) {
        StreamObserver<SyncReply> call = member.call;
        member.call = null;
        if (call != null) {
            Statuses.answer(call, () -> news);
        }
    }
}
