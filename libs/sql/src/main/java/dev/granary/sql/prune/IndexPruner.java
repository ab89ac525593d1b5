package dev.granary.sql.prune;

import dev.granary.model.catalog.Leaf;
import dev.granary.model.catalog.Table;
import dev.granary.model.fragment.BitmapTest;
import dev.granary.model.partition.Partition;
import dev.granary.model.schema.Index;
import dev.granary.model.schema.IndexHash;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.session.Optimization;
import dev.granary.sql.session.SessionSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** Asks indexes which of the segments that pruning has left cannot have the keys that a scan looks up. */
public final class IndexPruner {
    /** The cells' filters and bitmaps. */
    public interface Filters {
        Filters NONE = new Filters() {
            @Override
            public Answer probe(Table table, List<Integer> columnIds, List<Segment> segments, List<Long> hashes) {
                return new Answer(Set.of(), true);
            }

            @Override
            public Counts count(Table table, List<Segment> segments, BitmapTest test, boolean exact) {
                return new Counts(Map.of(), true);
            }
        };

        /** Unless they are exact, the counts include deleted rows. */
        Counts count(Table table, List<Segment> segments, BitmapTest test, boolean exact);

        Answer probe(Table table, List<Integer> columnIds, List<Segment> segments, List<Long> hashes);
    }

    /**
     * The segments that have none of the keys.
     *
     * @param complete false if asking again may rule out more
     */
    public record Answer(Set<String> ruledOut, boolean complete) {}

    /** How many rows pass a test, by the id of each segment whose bitmaps were worth combining. */
    public record Counts(Map<String, Long> rows, boolean complete) {}

    /** What one index did for a scan. */
    public record Use(String index, int skipped, int segments) {}

    /** With more keys than this, nearly every filter would say yes. */
    private static final int MAX_KEYS = 1000;

    /** Asking the cells takes about as long as counting this many rows. */
    private static final double MIN_COUNTED_ROWS = 200_000;
    /** It must cost a tenth of a scan that it may not shorten. */
    private static final double MIN_SKIPPED_ROWS = 10 * MIN_COUNTED_ROWS;

    private final Filters filters;
    private final Function<RexNode, Optional<Datum>> constants;
    private final IdentityHashMap<ScanChoice, List<Use>> uses = new IdentityHashMap<>();
    private boolean complete = true;

    public IndexPruner(Filters filters, Function<RexNode, Optional<Datum>> constants) {
        this.filters = filters;
        this.constants = constants;
    }

    public ScanChoice narrow(Scan scan, ScanChoice choice, SessionSettings settings) {
        if (scan.table().declarations().indexes().isEmpty()) {
            return choice;
        }
        List<Segment> segments = choice.segments();
        List<Use> used = new ArrayList<>();
        for (Index index : scan.table().declarations().indexes()) {
            List<Long> hashes =
                    index.bitmap() || !settings.uses(Optimization.INDEX_LOOKUPS) ? List.of() : hashesFor(scan, index);
            Predicate<Segment> served = servedBy(index, choice);
            if (hashes.isEmpty() || (!index.local() && !index.unusableParts().isEmpty())) {
                continue;
            }
            // The storage index has already said all that there is to say of one row.
            List<Segment> asked = segments.stream()
                    .filter(segment -> segment.rows() > 1)
                    .filter(served)
                    .toList();
            Answer answer = asked.isEmpty()
                    ? new Answer(Set.of(), true)
                    : filters.probe(choice.table(), index.columnIds(), asked, hashes);
            complete &= answer.complete();
            used.add(new Use(index.name(), answer.ruledOut().size(), segments.size()));
            segments = segments.stream()
                    .filter(segment -> !answer.ruledOut().contains(segment.id()))
                    .toList();
        }
        BitmapCondition condition =
                segments.stream().mapToLong(Segment::liveRows).sum() < settings.threshold(MIN_SKIPPED_ROWS)
                        ? null
                        : bitmapCondition(scan, choice, settings).orElse(null);
        if (condition != null) {
            Counts counts = filters.count(choice.table(), segments, condition.test(), false);
            complete &= counts.complete();
            List<Segment> kept = segments.stream()
                    .filter(segment -> counts.rows().getOrDefault(segment.id(), 1L) > 0)
                    .toList();
            used.add(new Use(namesOf(condition, scan, choice), segments.size() - kept.size(), segments.size()));
            segments = kept;
        }
        Set<String> read = segments.stream().map(Segment::id).collect(Collectors.toSet());
        Set<String> skipped = new HashSet<>(choice.skippedMarks());
        choice.segments().stream()
                .filter(segment -> !read.contains(segment.id()))
                .forEach(segment -> skipped.add(ScanChoice.markOf(segment)));
        ScanChoice narrowed =
                new ScanChoice(choice.table(), choice.partitions(), segments, skipped, choice.bytesEligible());
        uses.put(narrowed, used);
        return narrowed;
    }

    /** What bitmap indexes have counted. */
    public record Count(String index, long rows) {}

    /** How many of the chosen rows meet a scan's conditions, if bitmaps tell that sooner than reading them. */
    public Optional<Count> count(Scan scan, ScanChoice choice, SessionSettings settings) {
        return bitmapCondition(scan, choice, settings)
                .filter(condition -> condition.exact() && choice.rows() >= settings.threshold(MIN_COUNTED_ROWS))
                .flatMap(condition -> {
                    // The plan holds the answer, so it is not for another execution.
                    complete = false;
                    Map<String, Long> rows = filters.count(choice.table(), choice.segments(), condition.test(), true)
                            .rows();
                    return rows.size() < choice.segments().size()
                            ? Optional.empty()
                            : Optional.of(new Count(
                                    namesOf(condition, scan, choice),
                                    rows.values().stream()
                                            .mapToLong(Long::longValue)
                                            .sum()));
                });
    }

    private Optional<BitmapCondition> bitmapCondition(Scan scan, ScanChoice choice, SessionSettings settings) {
        Set<Integer> indexed = bitmapIndexes(scan, choice)
                .flatMap(index -> index.columnIds().stream())
                .collect(Collectors.toSet());
        return indexed.isEmpty() || !settings.uses(Optimization.BITMAP_INDEXES)
                ? Optional.empty()
                : BitmapCondition.of(
                        Expressions.and(scan.conditions()),
                        true,
                        column -> Optional.of(scan.table().columns().get(column).id())
                                .filter(indexed::contains),
                        constants);
    }

    /** Those that serve every partition that was chosen. */
    public static Stream<Index> bitmapIndexes(Scan scan, ScanChoice choice) {
        List<Partition> leaves = choice.table().definition().partitioning().partitions();
        return scan.table().declarations().indexes().stream()
                .filter(index -> index.bitmap() && index.joined().isEmpty())
                .filter(index -> choice.partitions().stream()
                        .allMatch(position ->
                                index.isUsableFor(leaves.get(position).leafId())));
    }

    private static String namesOf(BitmapCondition condition, Scan scan, ScanChoice choice) {
        return bitmapIndexes(scan, choice)
                .filter(index -> !Collections.disjoint(
                        index.columnIds(), condition.test().columnIds()))
                .map(Index::name)
                .collect(Collectors.joining(", "));
    }

    public List<Use> usesFor(ScanChoice choice) {
        return uses.getOrDefault(choice, List.of());
    }

    /** Whether every filter that was asked for was there. */
    public boolean isComplete() {
        return complete;
    }

    private static Predicate<Segment> servedBy(Index index, ScanChoice choice) {
        Set<String> unserved = index.unusableParts().stream()
                .flatMap(leafId -> choice.table().leaves().getOrDefault(leafId, Leaf.EMPTY).segments().stream())
                .map(Segment::id)
                .collect(Collectors.toSet());
        return segment -> !unserved.contains(segment.id());
    }

    /** The hashes of the keys, or of as many of their first columns as the conditions fix; none if they fix none. */
    private List<Long> hashesFor(Scan scan, Index index) {
        RexNode condition = Expressions.and(scan.conditions());
        List<Long> hashes = List.of();
        for (int columnId : index.columnIds()) {
            List<Long> prefixes = hashes.isEmpty() ? List.of(IndexHash.START) : hashes;
            Set<Datum> values =
                    valuesOf(scan.table().indexOf(columnId), condition).orElse(Set.of());
            if (values.isEmpty() || (long) prefixes.size() * values.size() > MAX_KEYS) {
                break;
            }
            hashes = prefixes.stream()
                    .flatMap(prefix -> values.stream().map(value -> IndexHash.extend(prefix, value)))
                    .toList();
        }
        return hashes;
    }

    /** The values of which a column must have one for a condition to be true, if that is known. */
    private Optional<Set<Datum>> valuesOf(int column, RexNode condition) {
        List<RexNode> operands = Expressions.operands(condition);
        SqlKind kind = condition.getKind();
        if (kind == SqlKind.AND) {
            return operands.stream()
                    .flatMap(part -> valuesOf(column, part).stream())
                    .min(Comparator.comparingInt(Set::size));
        } else if (kind == SqlKind.OR) {
            return union(operands.stream().map(part -> valuesOf(column, part)).toList());
        } else if (kind == SqlKind.EQUALS && SkipTest.columnOf(operands.get(1)) == column) {
            return constants.apply(operands.get(0)).map(Set::of);
        } else if ((kind == SqlKind.EQUALS || Expressions.is(condition, Comparisons.IN))
                && SkipTest.columnOf(operands.get(0)) == column) {
            return union(operands.stream()
                    .skip(1)
                    .map(item -> constants.apply(item).map(Set::of))
                    .toList());
        }
        return Optional.empty();
    }

    private static Optional<Set<Datum>> union(List<Optional<Set<Datum>>> parts) {
        return parts.stream().allMatch(Optional::isPresent)
                ? Optional.of(parts.stream()
                        .flatMap(part -> part.orElseThrow().stream())
                        .collect(Collectors.toSet()))
                : Optional.empty();
    }
}
