package dev.granary.model.fragment;

import dev.granary.model.placement.CellInfo;
import dev.granary.model.workload.Share;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query in the engine's SQL, for one cell or the coordinator to run. Its text has holes where the runner puts a
 * parenthesised query of its own, because only the runner knows where the rows are.
 *
 * @param shortcut the same query with fewer joins, for a cell whose flash cache has the join indexes that it reads; or none
 * @param javaCalls the Java functions that the text calls, for the runner to register
 * @param lenders by segment id, where to borrow its file. A read takes all its segments from loans, or none
 * @param share null for work that runs at once, outside every consumer group
 */
public record Fragment(
        List<Part> parts,
        List<Part> shortcut,
        Set<JavaCall> javaCalls,
        Map<String, CellInfo> lenders,
        @Nullable Share share) {
    public sealed interface Part permits Text, Input, TableRead, AnyOrder, Unordered, Grouping, Profile {}

    public record Text(String sql) implements Part {}

    /** The rows of an earlier fragment, under the column names it gave them. It may appear more than once. */
    public record Input(int id) implements Part {}

    /** Adds no text. It lets rows that nothing sorts come in any order, so that threads can share a scan below an OFFSET. */
    public record AnyOrder() implements Part {}

    /** Adds no text. It lets the coordinator store the rows of an {@link Input} in any order. */
    public record Unordered(int inputId) implements Part {}

    /** Adds no text. It tells about how many rows the largest GROUP BY takes, and how many aggregates they all have. */
    public record Grouping(long rows, int aggregates) implements Part {}

    /** Adds no text. It has the engine measure each {@link Operator}. */
    public record Profile() implements Part {}

    public Fragment {
        parts = List.copyOf(parts);
        shortcut = List.copyOf(shortcut);
        javaCalls = Set.copyOf(javaCalls);
        lenders = Map.copyOf(lenders);
    }

    public Fragment(List<Part> parts, Set<JavaCall> javaCalls) {
        this(parts, javaCalls, Map.of());
    }

    public Fragment(List<Part> parts, Set<JavaCall> javaCalls, Map<String, CellInfo> lenders) {
        this(parts, List.of(), javaCalls, lenders, null);
    }

    public Fragment with(@Nullable Share given) {
        return new Fragment(parts, shortcut, javaCalls, lenders, given);
    }

    public Fragment shortened() {
        Stream<Part> common = parts.stream().filter(part -> part instanceof Profile || part instanceof Grouping);
        return new Fragment(Stream.concat(shortcut.stream(), common).toList(), List.of(), javaCalls, lenders, share);
    }

    public Fragment profiled() {
        return new Fragment(
                Stream.concat(parts.stream(), Stream.of(new Profile())).toList(), shortcut, javaCalls, lenders, share);
    }

    public boolean borrows(TableRead read) {
        return !read.segments().isEmpty() && read.segments().stream().allMatch(file -> lenders.containsKey(file.id()));
    }
}
