package dev.granary.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JudgingTest {
    @Test
    void aReadThatMayLagMustStillShowWhatBothSitesHad() {
        Steps steps = new Steps();
        steps.attempt(step -> {});
        Runnable copied = steps.mark();
        steps.attempt(step -> {});
        Supplier<Steps.Span> earlier = steps.watch(() -> false);
        copied.run();

        assertThat(earlier.get()).isEqualTo(new Steps.Span(0, 2));
        assertThat(steps.watch(() -> false).get()).isEqualTo(new Steps.Span(1, 2));
    }

    @Test
    void aSteadyLeakFailsTheRunAndWarmingUpDoesNot() {
        SoakReport leaking = reportOf(passed -> 20 + 30 * passed, 1);
        SoakReport warming = reportOf(passed -> 20 + 200 * Math.min(passed, 0.3), 1);

        assertThat(leaking.passed()).isFalse();
        assertThat(leaking.text()).contains("catalog: Heap after GC, MiB: 35.0, 45.0 grows");
        assertThat(warming.passed()).isTrue();
    }

    @Test
    void oneSpikeIsNoLeak() {
        assertThat(reportOf(passed -> passed == 0.9 ? 500 : 20, 1).passed()).isTrue();
    }

    @Test
    void aProcessThatRestartedLateIsJudgedOnlyByItsDisk() {
        String text = reportOf(passed -> 20 + 30 * passed, 0.5).text();

        assertThat(text)
                .contains("catalog: Disk", "to look for leaks in: catalog")
                .doesNotContain("catalog: Heap");
    }

    @Test
    void everyFaultComesAndNoOnlyProcessIsKilledLate() {
        Schedule schedule = new Schedule(1);
        List<Fault> faults =
                IntStream.range(0, 40).mapToObj(i -> schedule.next(i / 40.0)).toList();

        assertThat(faults).contains(Fault.values());
        assertThat(faults.subList(10, 40)).noneMatch(Fault::endsOnlyProcess);
    }

    @Test
    void aReadMayShowAStepOfUnknownOutcomeButNoLostOrInventedOne() {
        Steps steps = new Steps();
        steps.attempt(step -> {});
        assertThatThrownBy(() -> steps.attempt(step -> {
                    throw new GranaryException(ErrorCode.COMMIT_UNKNOWN, "unknown");
                }))
                .hasMessage("unknown");
        Steps.Span current = steps.watch(() -> true).get();

        assertThat(current).isEqualTo(new Steps.Span(1, 2));
        assertThat(steps.watch(() -> false).get()).isEqualTo(new Steps.Span(0, 2));
        assertThatThrownBy(() -> current.require("t", 0)).hasMessageContaining("Wrong answer");
        assertThatThrownBy(() -> current.require("t", 3)).hasMessageContaining("Wrong answer");
        steps.attempt(step -> assertThat(step).isEqualTo(2));
    }

    @Test
    void anOutageExcusesNoWrongAnswer() {
        assertThat(Clients.isExcused(Rows.wrong("").code(), true)).isFalse();
        assertThat(Clients.isExcused(ErrorCode.UNAVAILABLE, true)).isTrue();
        assertThat(Clients.isExcused(ErrorCode.UNAVAILABLE, false)).isFalse();
    }

    @Test
    void residentMemoryLeavesOutTheHeapAndFiles() {
        List<String> smaps = """
                f0000000-100000000 rw-p 00000000 00:00 0
                Anonymous:          9000 kB
                7f0000000000-7f0000100000 r-xp 00000000 08:01 7 /libjvm.so
                Rss:                 500 kB
                Anonymous:             4 kB
                ffffffffff600000-ffffffffff601000 rw-p 00000000 00:00 0
                Anonymous:            10 kB
                Swap:                  2 kB""".lines().toList();

        assertThat(Sampler.residentOutsideHeap(smaps)).isEqualTo(16 << 10);
    }

    /** The catalog, with the same figure for its heap and its disk, and another process after a point. */
    private static SoakReport reportOf(DoubleUnaryOperator mebibytes, double restart) {
        SoakReport report = new SoakReport();
        for (int i = 0; i <= 30; i++) {
            double passed = i / 30.0;
            double used = mebibytes.applyAsDouble(passed);
            report.add(new Sample(
                    Sites.CATALOG, passed, passed > restart ? 2 : 1, Map.of(Resource.HEAP, used, Resource.DISK, used)));
        }
        return report;
    }
}
