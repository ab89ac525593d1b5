package dev.granary.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.workload.Share;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SchedulerTest {
    @Test
    void aFragmentThatRanOutOfMemoryDoesNotWaitForEverBehindARunaway() {
        Duration wait = Duration.ofMillis(300);
        CompletableFuture<Boolean> running = new CompletableFuture<>();
        CompletableFuture<Boolean> stop = new CompletableFuture<>();
        try (Scheduler scheduler = new Scheduler(2, 1 << 30, helpers -> {}, wait);
                Turns runaway = scheduler.turnsOf(fragment(1), new Cancellation());
                Turns cramped = scheduler.turnsOf(fragment(2), new Cancellation())) {
            new Thread(() -> runaway.take(() -> running.complete(true) && stop.join())).start();
            running.join();
            try {
                cramped.take(() -> true);
                int retries = 0;
                long start = System.nanoTime();
                for (; cramped.askForRoom(); retries++) {
                    cramped.take(() -> true);
                }

                assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(wait);
                assertThat(retries).isBetween(1, 2);
            } finally {
                stop.complete(true);
            }
        }
    }

    private static Fragment fragment(long statement) {
        return new Fragment(List.of(new Fragment.Text("x")), Set.of()).with(new Share(statement, "G", 100, 0, null));
    }
}
