package dev.granary.sql.prune;

import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.partition.Division;
import dev.granary.model.type.Datum;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the leaves whose bounds allow a row that passes a test. It rules out runs of ranges and of listed values by
 * halving, and goes straight to the hash buckets of the values that the test asks for, so that the work is in
 * proportion to the leaves that are found.
 */
final class LeafSearch {
    private static final int MAX_ROUTED_KEYS = 100_000;

    /** What is known of the key columns so far, by their position in the table. */
    private record Known(Map<Integer, ColumnFacts> facts) implements IntFunction<ColumnFacts> {
        @Override
        public ColumnFacts apply(int column) {
            return facts.getOrDefault(column, ColumnFacts.Range.UNKNOWN);
        }

        Known with(int column, ColumnFacts more) {
            Map<Integer, ColumnFacts> all = new HashMap<>(facts);
            all.merge(column, more, ColumnFacts.Both::new);
            return new Known(all);
        }
    }

    private final TableDefinition table;
    private final SkipTest test;
    private final BitSet found = new BitSet();

    private LeafSearch(TableDefinition table, SkipTest test) {
        this.table = table;
        this.test = test;
    }

    /** The positions of the leaves. */
    static BitSet of(TableDefinition table, SkipTest test) {
        LeafSearch search = new LeafSearch(table, test);
        search.search(table.partitioning().division(), new Known(Map.of()));
        return search.found;
    }

    private void search(Division division, Known known) {
        List<Integer> keys =
                division.keyColumnIds().stream().map(table::indexOf).toList();
        if (!test.mayMatch(known)) {
            return;
        }
        switch (division.method()) {
            case NONE -> found.set(0);
            case RANGE -> searchRanges(division, keys, 0, division.size(), known);
            case LIST -> {
                if (keys.size() == 1) {
                    searchList(division, keys.get(0), known);
                } else {
                    searchKeys(division, keys, known);
                }
            }
            case HASH -> searchKeys(division, keys, known);
        }
    }

    private void enter(Division division, int index, Known known) {
        if (division.hasSubpartitions()) {
            search(division.below(index), known);
        } else {
            found.set(division.start(index));
        }
    }

    private void searchRanges(Division division, List<Integer> keys, int from, int to, Known known) {
        List<Known> boxes = new ArrayList<>();
        addBoxes(keys, 0, division.lowerBound(from), division.values(to - 1), known, boxes);
        boxes.removeIf(box -> !test.mayMatch(box));
        if (to - from == 1) {
            boxes.forEach(box -> enter(division, from, box));
        } else if (!boxes.isEmpty()) {
            int middle = (from + to) >>> 1;
            searchRanges(division, keys, from, middle, known);
            searchRanges(division, keys, middle, to, known);
        }
    }

    /**
     * Covers the keys from one bound up to another with sets that are a range in each column. A later column is bounded
     * only where the earlier ones equal a bound's.
     */
    private static void addBoxes(
            List<Integer> keys,
            int at,
            @Nullable List<Datum> lower,
            @Nullable List<Datum> upper,
            Known known,
            List<Known> boxes) {
        int column = keys.get(at);
        Datum min = lower == null ? null : lower.get(at);
        Datum max = upper == null || upper.get(at).equals(Datum.Marker.MAXVALUE) ? null : upper.get(at);
        ColumnFacts range = new ColumnFacts.Range(min, max, false, max == null, true);
        if (Datum.Marker.MAXVALUE.equals(min)) {
            return;
        } else if (at == keys.size() - 1) {
            boxes.add(known.with(column, range));
            return;
        } else if (min != null && min.equals(max)) {
            addBoxes(keys, at + 1, lower, upper, known.with(column, only(min)), boxes);
            return;
        }
        if (min != null) {
            addBoxes(keys, at + 1, lower, null, known.with(column, only(min)), boxes);
            range = new ColumnFacts.Both(range, new ColumnFacts.Routed(true, values -> !values.equals(Set.of(min))));
        }
        boxes.add(known.with(column, range));
        if (max != null) {
            addBoxes(keys, at + 1, null, upper, known.with(column, only(max)), boxes);
        }
    }

    private void searchList(Division division, int column, Known known) {
        List<Datum> values = division.listedValues();
        BitSet members = new BitSet();
        searchValues(division, values, column, known, members);
        if (division.route(List.of(Datum.NULL)) != Division.NO_MEMBER) {
            members.set(division.route(List.of(Datum.NULL)));
        }
        int rest = division.defaultMember();
        if (rest != Division.NO_MEMBER) {
            members.set(rest);
        }
        members.stream().forEach(index -> {
            Known inside = known.with(
                    column, index == rest ? routed(division, index) : new ColumnFacts.Listed(division.values(index)));
            if (test.mayMatch(inside)) {
                enter(division, index, inside);
            }
        });
    }

    private void searchValues(Division division, List<Datum> values, int column, Known known, BitSet members) {
        int count = values.size();
        if (count == 0
                || !test.mayMatch(known.with(
                        column, new ColumnFacts.Range(values.get(0), values.get(count - 1), true, false, true)))) {
            return;
        } else if (count == 1) {
            members.set(division.route(values));
            return;
        }
        searchValues(division, values.subList(0, count / 2), column, known, members);
        searchValues(division, values.subList(count / 2, count), column, known, members);
    }

    /** Routes the keys that the test asks for, if it asks for whole ones. */
    private void searchKeys(Division division, List<Integer> keys, Known known) {
        List<List<Datum>> candidates = List.of(List.of());
        for (int column : keys) {
            Set<Datum> values = valuesAskedOf(column, known);
            if (values == null || (long) values.size() * candidates.size() > MAX_ROUTED_KEYS) {
                searchAll(division, keys, known);
                return;
            }
            candidates = candidates.stream()
                    .flatMap(start -> values.stream()
                            .map(value -> Stream.concat(start.stream(), Stream.of(value))
                                    .toList()))
                    .toList();
        }
        candidates.forEach(key -> tryKey(division, keys, key, known));
    }

    private void searchAll(Division division, List<Integer> keys, Known known) {
        for (int index = 0; index < division.size(); index++) {
            if (division.values(index).isEmpty() || index == division.defaultMember()) {
                enter(division, index, known);
            } else {
                division.values(index).forEach(entry -> tryKey(division, keys, ((Datum.Tuple) entry).values(), known));
            }
        }
    }

    private void tryKey(Division division, List<Integer> keys, List<Datum> key, Known known) {
        int index = division.route(key);
        if (index == Division.NO_MEMBER || (!division.hasSubpartitions() && found.get(division.start(index)))) {
            return;
        }
        Known exact = known;
        for (int i = 0; i < keys.size(); i++) {
            exact = exact.with(keys.get(i), only(key.get(i)));
        }
        if (test.mayMatch(exact)) {
            enter(division, index, exact);
        }
    }

    /**
     * The values that a column must have one of, or null if others may pass too. The test is shown a column that equals
     * nothing that it asks for; if it then fails, a row can pass only by equalling one of those.
     */
    private @Nullable Set<Datum> valuesAskedOf(int column, Known known) {
        Set<Datum> asked = new HashSet<>(Set.of(Datum.NULL));
        ColumnFacts none = new ColumnFacts.Routed(false, values -> {
            asked.addAll(values);
            return false;
        });
        return test.mayMatch(known.with(column, none)) ? null : asked;
    }

    private static ColumnFacts routed(Division division, int index) {
        Predicate<Datum> takes = value -> division.route(List.of(value)) == index;
        return new ColumnFacts.Routed(
                takes.test(Datum.NULL), values -> values.stream().anyMatch(takes));
    }

    private static ColumnFacts only(Datum value) {
        return new ColumnFacts.Listed(List.of(value));
    }
}
