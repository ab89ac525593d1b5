package dev.granary.bench.soak;

import dev.granary.bench.run.Markdown;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a soak did and found. */
public final class SoakReport {
    private static final int FINDINGS_SHOWN = 20;

    /** Those that the faults leave alive, without whose trends a run proves nothing about leaks. */
    private static final List<String> LONG_LIVED =
            List.of(Sites.CATALOG, Sites.CELLS.get(0), Sites.COORDINATORS.get(0), Sites.BACKUP, Sites.WEST);

    private final List<String> notes = new ArrayList<>();
    private final List<String> findings = new ArrayList<>();
    private final Map<Fault, Integer> faults = new EnumMap<>(Fault.class);
    private final Map<String, List<Sample>> samples = new LinkedHashMap<>();
    private List<Clients.Tally> tallies = List.of();

    synchronized void note(String sentence) {
        notes.add(sentence);
    }

    synchronized void find(String finding) {
        findings.add(finding);
    }

    synchronized void count(Fault fault) {
        faults.merge(fault, 1, Integer::sum);
    }

    synchronized void add(Sample sample) {
        samples.computeIfAbsent(sample.name(), name -> new ArrayList<>()).add(sample);
    }

    synchronized void tally(List<Clients.Tally> work) {
        tallies = work;
    }

    /** Whether nothing was found, and nothing that was judged grew. */
    public synchronized boolean passed() {
        return findings.isEmpty() && growth().isEmpty();
    }

    public synchronized String text() {
        List<List<String>> work = new ArrayList<>(List.of(List.of("Work", "Done", "Tries that failed")));
        tallies.forEach(tally -> work.add(List.of(
                tally.work(),
                Markdown.figure((double) tally.done(), 0, ""),
                Markdown.figure((double) tally.failed(), 0, ""))));
        List<List<String>> inflicted = new ArrayList<>(List.of(List.of("Fault", "Times")));
        faults.forEach((fault, times) -> inflicted.add(List.of(fault.toString(), times.toString())));
        return String.join(
                "\n",
                String.join("\n", notes) + "\n",
                Markdown.table(work),
                Markdown.table(inflicted),
                Markdown.table(trends()),
                verdict());
    }

    private List<List<String>> trends() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.concat(
                        Stream.of("Middle third, last third"),
                        Arrays.stream(Resource.values()).map(resource -> resource.title))
                .toList());
        samples.forEach((name, own) -> rows.add(Stream.concat(
                        Stream.of(name),
                        Arrays.stream(Resource.values())
                                .map(resource -> Trend.of(resource, own)
                                        .map(SoakReport::describe)
                                        .orElse("-")))
                .toList()));
        return rows;
    }

    private static String describe(Trend trend) {
        int decimals = trend.resource() == Resource.HEAP || trend.resource() == Resource.DISK ? 1 : 0;
        return Markdown.figure(trend.middle(), decimals, ", ")
                + Markdown.figure(trend.last(), decimals, trend.levelsOff() ? "" : " grows");
    }

    private List<String> growth() {
        return samples.entrySet().stream()
                .flatMap(own -> Arrays.stream(Resource.values())
                        .flatMap(resource -> Trend.of(resource, own.getValue()).stream())
                        .filter(trend -> !trend.levelsOff())
                        .map(trend -> "%s: %s: %s".formatted(own.getKey(), trend.resource().title, describe(trend))))
                .toList();
    }

    private String verdict() {
        List<String> unjudged = LONG_LIVED.stream()
                .filter(name -> Trend.of(Resource.HEAP, samples.getOrDefault(name, List.of()))
                        .isEmpty())
                .toList();
        StringBuilder text = new StringBuilder(
                passed() ? "Passed.\n" : "Failed, with %d findings:\n".formatted(findings.size() + growth().size()));
        Stream.concat(findings.stream().limit(FINDINGS_SHOWN), growth().stream())
                .forEach(finding -> text.append("- ").append(finding).append('\n'));
        if (!unjudged.isEmpty()) {
            text.append("The run was too short to look for leaks in: ")
                    .append(String.join(", ", unjudged))
                    .append(".\n");
        }
        return text.toString();
    }
}
