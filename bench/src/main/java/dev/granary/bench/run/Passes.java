package dev.granary.bench.run;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;

/** The times of the queries, and those that failed or gave a wrong answer. Such a query has no time. */
public final class Passes {
    private record Entry(Contender contender, Query query) {}

    private final Map<Entry, List<Long>> nanos = new HashMap<>();
    private final Map<Entry, String> failures = new LinkedHashMap<>();

    void addTime(Contender contender, Query query, long time) {
        nanos.computeIfAbsent(new Entry(contender, query), entry -> new ArrayList<>())
                .add(time);
    }

    void addFailure(Contender contender, Query query, String reason) {
        failures.putIfAbsent(new Entry(contender, query), "%s on %s: %s".formatted(query, contender, reason));
    }

    boolean hasFailed(Contender contender, Query query) {
        return failures.containsKey(new Entry(contender, query));
    }

    public List<String> failures() {
        return List.copyOf(failures.values());
    }

    /** Takes over another run's times and failures, under the queries that its own were made from. */
    void addAll(Passes other, UnaryOperator<Query> origin) {
        other.nanos.forEach(
                (entry, times) -> times.forEach(time -> addTime(entry.contender, origin.apply(entry.query), time)));
        other.failures.forEach((entry, failure) ->
                failures.putIfAbsent(new Entry(entry.contender, origin.apply(entry.query)), failure));
    }

    /** NaN for a query that failed, which so spoils every mean. */
    double[] millis(Contender contender, List<? extends Query> queries) {
        return queries.stream()
                .mapToDouble(query -> millis(contender, query).orElse(Double.NaN))
                .toArray();
    }

    static double geometricMean(double[] times) {
        return Math.exp(Arrays.stream(times).map(Math::log).average().orElseThrow());
    }

    String verdict(String referees) {
        return verdict(referees, failures());
    }

    public static String verdict(String referees, List<String> failures) {
        return failures.isEmpty()
                ? "Every answer matches " + referees + ".\n"
                : "FAILED:\n- " + String.join("\n- ", failures) + "\n";
    }

    OptionalDouble millis(Contender contender, Query query) {
        List<Long> times = nanos.get(new Entry(contender, query));
        return times == null || hasFailed(contender, query)
                ? OptionalDouble.empty()
                : OptionalDouble.of(Quantiles.median().compute(times) / 1e6);
    }
}
