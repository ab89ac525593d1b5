package dev.granary.coordinator.workload;

import dev.granary.model.workload.Share;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One statement's way through its consumer group: the estimate, the queue, and what happens when it runs long. */
public interface Admission extends AutoCloseable {

    /** For Granary's own work, which no plan limits. */
    Admission FREE = new Admission() {};

    /** Waits until the statement may run, if it has not yet. */
    default void await() {
        await(false);
    }

    /** With {@code atOnce} it is counted, and limited in time, but does not queue. */
    default void await(boolean atOnce) {}

    /** Refuses or demotes the statement by the estimate for one of its queries, which is made only if the plan asks. */
    default void judge(Supplier<Duration> estimate) {}

    default @Nullable Share share() {
        return null;
    }

    @Override
    default void close() {}
}
