package dev.granary.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.granary.engine.schedule.Scheduler;
import dev.granary.engine.schedule.Turns;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.workload.Share;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.duckdb.DuckDBFunctions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class SharingTest extends EngineFixture {

    private final AtomicLong statements = new AtomicLong();

    @Test
    void busyGroupsAreServedByTheirSharesAndAnIdleShareIsLent() {
        assertThat(served(70, 20, 10)).containsExactly(new double[] {70, 20, 10}, within(10.0));
        assertThat(served(20, 10)).containsExactly(new double[] {67, 33}, within(10.0));
    }

    @Test
    void aSerialFragmentHasOneThreadAndALoneOneHasAll() throws SQLException {
        AtomicBoolean helped = new AtomicBoolean();
        Thread caller = Thread.currentThread();
        try (EngineSession session = engine.session(new Cancellation())) {
            DuckDBFunctions.scalarFunction()
                    .withName("seen")
                    .withParameter(long.class)
                    .withReturnType(long.class)
                    .withVolatile()
                    .withVectorizedFunction((input, output) -> helped.compareAndSet(
                            false,
                            !Thread.currentThread().equals(caller)
                                    && !Thread.currentThread().getName().equals("granary-fragment")))
                    .register(session.connection());
        }
        update("CREATE TABLE numbers AS FROM range(2000000) r(n)");
        for (int degree : List.of(1, 0)) {
            // Helpers come and go in the background, so it must hold for several runs in a row.
            for (int streak = 0; streak < 5; streak = helped.get() == (degree == 0) ? streak + 1 : 0) {
                helped.set(false);
                drain(engine.execute(
                        shared("SELECT count(seen(n)) FROM numbers", "G", 100, degree), Map.of(), new Cancellation()));
                assertThat(Thread.interrupted()).isFalse();
            }
        }
    }

    @Test
    void fragmentsThatFitOnlyAloneWaitInsteadOfFailing() {
        // A list cannot spill, and this one takes over half of the memory.
        String sql = "SELECT len(list(n)) FROM range(2500000) r(n)";
        assertThat(together(6, i -> rows(engine.execute(shared(sql, "G", 100, 0), Map.of(), new Cancellation()))))
                .containsOnly(List.of(row(2_500_000)));
    }

    /** Each group's percentage of some fragments that take equal CPU time. */
    private double[] served(int... percents) {
        int total = 160;
        AtomicInteger begun = new AtomicInteger();
        AtomicIntegerArray counts = new AtomicIntegerArray(percents.length);
        try (Scheduler scheduler = new Scheduler(2, 1 << 30, helpers -> {})) {
            together(4 * percents.length, client -> {
                int group = client % percents.length;
                while (begun.get() < total) {
                    try (Turns turns =
                            scheduler.turnsOf(shared("x", "G" + group, percents[group], 0), new Cancellation())) {
                        turns.take(() -> begun.getAndIncrement() < total ? counts.addAndGet(group, spin()) : 0);
                    }
                }
                return client;
            });
        }
        return IntStream.range(0, percents.length)
                .mapToDouble(group -> 100.0 * counts.get(group) / total)
                .toArray();
    }

    private static int spin() {
        long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + 8_000_000;
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) {
            Thread.onSpinWait();
        }
        return 1;
    }

    private Fragment shared(String sql, String group, int percent, int degree) {
        return fragment(sql).with(new Share(statements.incrementAndGet(), group, percent, degree, null));
    }

    private static <T> List<T> together(int count, IntFunction<T> work) {
        // A thread that started early would have the cores to itself.
        Phaser start = new Phaser(count);
        return IntStream.range(0, count)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> {
                            start.arriveAndAwaitAdvance();
                            return work.apply(i);
                        },
                        task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
    }
}
