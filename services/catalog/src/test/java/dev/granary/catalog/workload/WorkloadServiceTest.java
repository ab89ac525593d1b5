package dev.granary.catalog.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.protocol.wire.WorkloadWire.Place;
import dev.granary.protocol.wire.WorkloadWire.SyncReply;
import dev.granary.protocol.wire.WorkloadWire.SyncRequest;
import io.grpc.stub.StreamObserver;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A group that runs one statement and queues one. Each coordinator has one statement, under its own number. */
class WorkloadServiceTest {
    private static final long RUNNING = 1;
    private static final long QUEUED = 2;
    private static final long NEW = 3;

    private final Set<String> verdicts = new LinkedHashSet<>();
    private long seconds;
    private long sequence;
    private final WorkloadService service =
            new WorkloadService(WorkloadService.LEASE, () -> TimeUnit.SECONDS.toNanos(seconds));

    @Test
    void aCatalogThatIsSlowToBeReachedKeepsThePoolAndItsQueue() {
        seconds = 20;
        syncFor(3, NEW);
        syncFor(10, NEW, QUEUED, RUNNING);

        assertThat(verdicts).containsExactly("refused " + NEW);
    }

    @Test
    void onlyACoordinatorThatIsSilentWhileOthersAreHeardLosesItsPlace() {
        syncFor(10, RUNNING, QUEUED);
        seconds += 20;
        syncFor(3, QUEUED);
        syncFor(10, QUEUED, RUNNING);
        assertThat(verdicts).isEmpty();

        syncFor(6, QUEUED);
        assertThat(verdicts).containsExactly("admitted " + QUEUED);
    }

    private void syncFor(int duration, long... coordinators) {
        for (int second = 0; second < duration; second++, seconds++) {
            for (long coordinator : coordinators) {
                Place.Builder place = Place.newBuilder()
                        .setId(coordinator)
                        .setGroup("G")
                        .setActiveLimit(1)
                        .setQueueLimit(1)
                        .setActive(coordinator == RUNNING)
                        .setWaitedMillis(coordinator == QUEUED ? 60_000 : 0);
                service.sync(
                        SyncRequest.newBuilder()
                                .setCoordinator(coordinator)
                                .setSequence(++sequence)
                                .addPlaces(place)
                                .build(),
                        new Caller());
            }
        }
    }

    private final class Caller implements StreamObserver<SyncReply> {
        @Override
        public void onNext(SyncReply news) {
            news.getAdmittedList().forEach(id -> verdicts.add("admitted " + id));
            news.getRefusedList().forEach(id -> verdicts.add("refused " + id));
        }

        @Override
        public void onError(Throwable failure) {
            throw new AssertionError(failure);
        }

        @Override
        public void onCompleted() {}
    }
}
