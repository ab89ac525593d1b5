package dev.granary.bench.all;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.bench.all.Case.Time;
import dev.granary.bench.all.Case.Times;
import dev.granary.client.MemoryBudget;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class GapReportTest {
    private final GapReport report = new GapReport(
            new AllOptions(
                    Path.of(""),
                    Path.of(""),
                    20_000,
                    List.of(1),
                    Pattern.compile(""),
                    Pattern.compile(""),
                    1,
                    1,
                    MemoryBudget.parse("1g")),
            List.of());

    @Test
    void ranksMissedTargetsByHowFarTheyAreMissed() {
        add("fixed cost only", 6, 1, 6.5, 1);
        add("slow", 10, 10, 100, 22.5);
        add("grows", 10, Double.NaN, 360, Double.NaN);
        report.addCold(add("cold", 10, 10, 50, 50), 600);
        add(FetchCases.SHORTEST_COMMAND, 400, 1, 750, 1);
        report.addPeak(1, Size.LARGE, 1280);

        String gaps = report.text().substring(report.text().indexOf("## Gaps"));

        assertThat(gaps.lines().filter(line -> line.endsWith("x |")).map(line -> line.replaceAll(" +", " ")))
                .containsExactly(
                        "| cold (large, 1 cell) | cold within 3x of warm | 600.0 against 50.0 | 4.00x |",
                        "| grows (large, 1 cell) | 12x the small input | 360.0 against 10.0 | 3.00x |",
                        "| slow (large, 1 cell) | 2x DuckDB | 100.0 against 22.5 | 2.00x |",
                        "| command line, one row (large, 1 cell) | under 0.5 s | 750.0 | 1.50x |",
                        "| memory (large, 1 cell) | 1,024 MiB | 1,280 MiB | 1.25x |");
    }

    private GapReport.Key add(String name, double small, double smallPeer, double large, double largePeer) {
        Case job = new Case(name, Case.Kind.READ, (rig, random) -> null);
        GapReport.Key key = new GapReport.Key(job, 1, Size.LARGE);
        report.addWarm(new GapReport.Key(job, 1, Size.SMALL), new Times(new Time(small, 0), new Time(smallPeer, 0)));
        report.addWarm(key, new Times(new Time(large, 0), new Time(largePeer, 0)));
        return key;
    }
}
