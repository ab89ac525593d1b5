package dev.granary.coordinator.mining;

import com.google.common.collect.Comparators;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.mining.Knowledge.Association;
import dev.granary.model.type.Datum;
import dev.granary.sql.mining.Recipe;
import dev.granary.sql.mining.Setting;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Association rules. Frequent sets of items are found depth first, by intersecting the cases that have each (Eclat). */
final class Baskets {
    private static final int MAX_SETS = 100_000;

    /** Lets a share that is exactly the minimum pass, however it was rounded. */
    private static final double SLACK = 1 - 1e-12;

    private static final Comparator<Association> BEST_FIRST = Comparator.comparingDouble(Association::confidence)
            .thenComparingDouble(Association::support)
            .reversed()
            .thenComparing(Association::given, Comparators.lexicographical(Comparator.<String>naturalOrder()))
            .thenComparing(Association::then);

    private record Holders(String item, RoaringBitmap cases) {}

    private final Recipe recipe;
    private final Cancellation cancellation;
    private final Map<List<String>, Integer> frequent = new HashMap<>();
    private final double minSupport;
    private final int cases;
    private long ruleCount;

    /** Each row is an item and its case. */
    Baskets(Recipe recipe, List<RowSample.Row> rows, Cancellation cancellation) {
        this.recipe = recipe;
        this.cancellation = cancellation;
        this.minSupport = recipe.number(Setting.MIN_SUPPORT) * SLACK;
        Map<Datum, Integer> numbers = new HashMap<>();
        Map<String, RoaringBitmap> byItem = new TreeMap<>();
        for (RowSample.Row row : rows) {
            numbers.putIfAbsent(row.values()[1], numbers.size());
            byItem.computeIfAbsent(((Datum.Text) row.values()[0]).value(), item -> new RoaringBitmap())
                    .add(Objects.requireNonNull(numbers.get(row.values()[1])));
        }
        this.cases = numbers.size();
        extend(
                List.of(),
                byItem.entrySet().stream()
                        .filter(item -> isFrequent(item.getValue().getCardinality()))
                        .map(item -> new Holders(item.getKey(), item.getValue()))
                        .toList());
    }

    /** The most confident. */
    List<Association> rules() {
        double minConfidence = recipe.number(Setting.MIN_CONFIDENCE) * SLACK;
        int most = recipe.count(Setting.MAX_RULES);
        PriorityQueue<Association> best = new PriorityQueue<>(BEST_FIRST.reversed());
        frequent.forEach((items, count) -> {
            for (String then : items.size() > 1 ? items : List.<String>of()) {
                List<String> given =
                        items.stream().filter(item -> !item.equals(then)).toList();
                double confidence = (double) count / countOf(given);
                if (confidence >= minConfidence) {
                    ruleCount++;
                    best.add(new Association(
                            given,
                            then,
                            (double) count / cases,
                            confidence,
                            confidence * cases / countOf(List.of(then))));
                }
                if (best.size() > most) {
                    best.remove();
                }
            }
        });
        return best.stream().sorted(BEST_FIRST).toList();
    }

    /** How many {@link #rules} found, kept or not. */
    long ruleCount() {
        return ruleCount;
    }

    /** @param next the items that are frequent with the first ones, each with the cases that have them all */
    private void extend(List<String> first, List<Holders> next) {
        for (int i = 0; i < next.size(); i++) {
            cancellation.throwIfCancelled();
            RoaringBitmap having = next.get(i).cases();
            List<String> items =
                    Stream.concat(first.stream(), Stream.of(next.get(i).item())).toList();
            frequent.put(items, having.getCardinality());
            if (frequent.size() > MAX_SETS) {
                throw new GranaryException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "More than " + MAX_SETS
                                + " sets of items are frequent; raise MIN_SUPPORT, or lower MAX_RULE_LENGTH");
            } else if (items.size() < recipe.count(Setting.MAX_RULE_LENGTH)) {
                extend(
                        items,
                        next.subList(i + 1, next.size()).stream()
                                .filter(other -> isFrequent(RoaringBitmap.andCardinality(having, other.cases())))
                                .map(other -> new Holders(other.item(), RoaringBitmap.and(having, other.cases())))
                                .toList());
            }
        }
    }

    private boolean isFrequent(int count) {
        return count >= minSupport * cases;
    }

    private int countOf(List<String> items) {
        return Objects.requireNonNull(frequent.get(items));
    }
}
