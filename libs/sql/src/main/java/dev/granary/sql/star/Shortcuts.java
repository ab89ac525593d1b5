package dev.granary.sql.star;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.split.JoinTree;
import dev.granary.sql.split.ScanLocations;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** While one fragment is written for a cell that has its join indexes: finds the joins that those shorten. */
public final class Shortcuts {
    private final StarJoins stars;
    private final ScanLocations locations;
    /** By outer id, while the sub-queries that use it are written. */
    private Map<Integer, List<KnownRow>> outerRows = Map.of();

    private boolean found;

    /** A value is that of a column in a row of a scan, so that row meets the scan's conditions. */
    record KnownRow(Scan scan, int columnId) {}

    Shortcuts(StarJoins stars, ScanLocations locations) {
        this.stars = stars;
        this.locations = locations;
    }

    public boolean foundAny() {
        return found;
    }

    /**
     * The same rows with less joining, or only those of them that can meet some conditions.
     *
     * @param needed the other columns may be NULL
     */
    public Optional<RelNode> shorten(RelNode rows, ImmutableBitSet needed, List<RexNode> conditionsAbove) {
        JoinTree tree = JoinTree.of(rows);
        List<RelNode> inputs = tree == null ? List.of(rows) : tree.inputs();
        if (inputs.stream().distinct().count() < inputs.size()) {
            return Optional.empty();
        }
        Multimap<Integer, KnownRow> known = LinkedHashMultimap.create();
        for (RexNode condition : conditionsAbove) {
            List<RexNode> pair = condition.isA(SqlKind.EQUALS) ? Expressions.operands(condition) : List.of();
            for (int side = 0; side < pair.size(); side++) {
                if (pair.get(side) instanceof RexInputRef column
                        && Expressions.meaning(pair.get(1 - side)) instanceof Meaning.Outer outer) {
                    known.putAll(column.getIndex(), outerRows.getOrDefault(outer.id(), List.of()));
                }
            }
        }
        Optional<RelNode> shorter = inputs.stream()
                .filter(this::isCurrent)
                .map(Scan.class::cast)
                .sorted(Comparator.comparingLong(
                        scan -> -locations.choiceOf(scan).rows()))
                .filter(facts -> !stars.arrangementOf(facts).codings().isEmpty())
                .flatMap(facts -> new ShorterJoin(
                                stars, locations, inputs, tree == null ? List.of() : tree.conditions(), facts)
                        .build(needed, known).stream())
                .findFirst();
        found |= shorter.isPresent();
        return shorter;
    }

    /** Writes a filter's sub-queries, which then know what rows their outer columns come from. */
    public <T> T within(Filter filter, Supplier<T> writing) {
        Map<Integer, List<KnownRow>> before = outerRows;
        outerRows = new HashMap<>(before);
        Expressions.walk(filter.getCondition(), part -> {
            if (Expressions.meaning(part) instanceof Meaning.SubQuery sub) {
                List<RexNode> operands = Expressions.operands(part);
                int first = operands.size() - sub.outerIds().size();
                for (int i = 0; i < sub.outerIds().size(); i++) {
                    // A sub-query that stands twice may be given other columns each time.
                    outerRows.merge(
                            sub.outerIds().get(i),
                            rowsOf(filter.getInput(), operands.get(first + i)),
                            (one, other) -> one.equals(other) ? one : List.of());
                }
            }
        });
        try {
            return writing.get();
        } finally {
            outerRows = before;
        }
    }

    private List<KnownRow> rowsOf(RelNode rows, RexNode value) {
        JoinTree tree = JoinTree.of(rows);
        if (!(value instanceof RexInputRef column)) {
            return List.of();
        }
        List<RelNode> inputs = tree == null ? List.of(rows) : tree.inputs();
        return (tree == null ? List.of(new JoinTree.Column(0, column.getIndex())) : tree.equalTo(column.getIndex()))
                .stream()
                        .filter(equal -> isCurrent(inputs.get(equal.input())))
                        .map(equal -> {
                            Scan scan = (Scan) inputs.get(equal.input());
                            return new KnownRow(
                                    scan,
                                    scan.table().columns().get(equal.index()).id());
                        })
                        .toList();
    }

    private boolean isCurrent(RelNode input) {
        return ShorterJoin.isCurrent(input, locations);
    }
}
