package dev.granary.bench.all;

import static dev.granary.bench.run.Markdown.figure;

import dev.granary.bench.all.Case.Times;
import dev.granary.bench.run.Markdown;
import dev.granary.bench.run.Passes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The times of a run, and the targets that it missed, the worst first. */
public final class GapReport {
    private static final double PEER_RATIO = 2;
    private static final double FIXED_MILLIS = 5;
    private static final double GROWTH = 12;
    private static final double COMMAND_MILLIS = 500;
    private static final double COLD_RATIO = 3;

    record Key(Case job, int cells, Size size) {
        @Override
        public String toString() {
            return job.name() + " (" + where(cells, size) + ")";
        }
    }

    /** The excess is what was measured over what the target allows. */
    private record Gap(String what, String target, String measured, double excess) {}

    private final AllOptions options;
    private final List<String> skipped;
    private final Map<Key, Times> warm = new LinkedHashMap<>();
    private final Map<Key, Double> cold = new HashMap<>();
    private final Map<String, Double> peaks = new LinkedHashMap<>();
    private final List<String> failures = new ArrayList<>();

    GapReport(AllOptions options, List<String> skipped) {
        this.options = options;
        this.skipped = skipped;
    }

    void addWarm(Key key, Times times) {
        warm.put(key, times);
    }

    void addCold(Key key, double millis) {
        cold.put(key, millis);
    }

    void addPeak(int cells, Size size, double mebibytes) {
        peaks.put(where(cells, size), mebibytes);
    }

    void addFailure(String failure) {
        failures.add(failure);
    }

    public boolean isRight() {
        return failures.isEmpty();
    }

    public String text() {
        StringBuilder text = new StringBuilder("Seed %d; %s and %s facts; the median of %d runs, in ms.\n"
                .formatted(
                        options.seed(),
                        figure((double) options.rows(Size.SMALL), 0, ""),
                        figure((double) options.rows(), 0, ""),
                        options.runs()));
        for (int cells : options.cells()) {
            text.append("\n## ").append(count(cells)).append("\n\n").append(times(cells));
        }
        text.append("\n## Memory\n\n").append(memory()).append("\n## Gaps\n\n").append(gaps());
        if (!skipped.isEmpty()) {
            text.append("\nCases not measured: ")
                    .append(String.join("; ", skipped))
                    .append(".\n");
        }
        return text.append('\n').append(Passes.verdict("DuckDB's", failures)).toString();
    }

    private String times(int cells) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(
                "Case",
                "Small",
                "DuckDB",
                "Cold",
                "Large",
                "DuckDB",
                "Cold",
                "Ratio",
                "Growth",
                "CPU",
                "DuckDB's CPU"));
        warm.forEach((key, large) -> {
            Key smallKey = new Key(key.job, cells, Size.SMALL);
            Times small = warm.get(smallKey);
            if (key.cells == cells && key.size == Size.LARGE && small != null) {
                rows.add(List.of(
                        key.job.name(),
                        millis(small.granary().elapsed()),
                        millis(small.duckDb().elapsed()),
                        millis(cold.getOrDefault(smallKey, Double.NaN)),
                        millis(large.granary().elapsed()),
                        millis(large.duckDb().elapsed()),
                        millis(cold.getOrDefault(key, Double.NaN)),
                        figure(large.granary().elapsed() / large.duckDb().elapsed(), 2, "x"),
                        figure(large.granary().elapsed() / small.granary().elapsed(), 1, "x"),
                        figure(large.granary().cpu(), 0, ""),
                        figure(large.duckDb().cpu(), 0, "")));
            }
        });
        return Markdown.table(rows);
    }

    private String memory() {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("After the warm cases", "Peak resident")));
        peaks.forEach((where, peak) -> rows.add(List.of(where, figure(peak, 0, " MiB"))));
        return Markdown.table(rows);
    }

    private String gaps() {
        List<Gap> checks = new ArrayList<>();
        warm.forEach((key, times) -> check(key, times, checks));
        double budget = (double) (options.memory().bytes() >> 20);
        peaks.forEach((where, peak) -> checks.add(
                new Gap("memory (" + where + ")", figure(budget, 0, " MiB"), figure(peak, 0, " MiB"), peak / budget)));
        checks.removeIf(gap -> Double.isNaN(gap.excess));
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("Missed by", "Target", "Measured", "Times what is allowed")));
        checks.stream()
                .filter(gap -> gap.excess > 1)
                .sorted(Comparator.comparingDouble(Gap::excess).reversed())
                .forEach(gap -> rows.add(List.of(gap.what, gap.target, gap.measured, figure(gap.excess, 2, "x"))));
        int missed = rows.size() - 1;
        return "%d of %d targets are met.\n".formatted(checks.size() - missed, checks.size())
                + (missed == 0 ? "" : "\n" + Markdown.table(rows));
    }

    private void check(Key key, Times times, List<Gap> checks) {
        double ours = times.granary().elapsed();
        double theirs = times.duckDb().elapsed();
        String what = key.toString();
        if (key.job.name().equals(FetchCases.SHORTEST_COMMAND)) {
            checks.add(new Gap(what, "under 0.5 s", millis(ours), ours / COMMAND_MILLIS));
        } else {
            double fixed = key.job.usesCommandLine() ? COMMAND_MILLIS : FIXED_MILLIS;
            checks.add(new Gap(what, "2x DuckDB", against(ours, theirs), ours / (PEER_RATIO * theirs + fixed)));
        }
        Times small = warm.get(new Key(key.job, key.cells, Size.SMALL));
        if (key.size == Size.LARGE && small != null) {
            double before = small.granary().elapsed();
            checks.add(new Gap(what, "12x the small input", against(ours, before), ours / (GROWTH * before)));
        }
        double first = cold.getOrDefault(key, Double.NaN);
        checks.add(new Gap(what, "cold within 3x of warm", against(first, ours), first / (COLD_RATIO * ours)));
    }

    private static String against(double measured, double reference) {
        return millis(measured) + " against " + millis(reference);
    }

    private static String millis(double time) {
        return figure(time, 1, "");
    }

    private static String where(int cells, Size size) {
        return size + ", " + count(cells);
    }

    private static String count(int cells) {
        return cells + (cells == 1 ? " cell" : " cells");
    }
}
