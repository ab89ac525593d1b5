package dev.granary.sql.star;

import com.google.common.collect.Multimap;
import dev.granary.model.catalog.Column;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Star.Joined;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.JoinedScan;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.optimize.Fences;
import dev.granary.sql.split.ScanLocations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * An inner join whose facts take their dimensions' columns from join indexes. A dimension that is then of no use is left
 * out. One that stays still has the facts filtered by its conditions, before the join.
 */
final class ShorterJoin {
    private final StarJoins stars;
    private final ScanLocations locations;
    private final List<RelNode> inputs;
    private final List<RexNode> conditions;
    private final Scan facts;
    private final List<Arrangement.Coding> codings;

    /** Where each input's columns start among those of the join. */
    private final Map<RelNode, Integer> offsets = new HashMap<>();

    private final List<RexNode> columns = new ArrayList<>();
    private final Map<Scan, Dimension> dimensions = new LinkedHashMap<>();
    private final Set<Dimension> leftOut = new LinkedHashSet<>();

    /** What is read from the indexes. Until the join is built, these columns follow all the others. */
    private final List<JoinedScan.Attribute> joined = new ArrayList<>();

    /**
     * An input that is joined just as an index joins it.
     *
     * @param keys by the column of its key, the column that refers to it
     */
    private record Dimension(Scan scan, int coding, int link, Map<Integer, Integer> keys, List<RexNode> equalities) {}

    ShorterJoin(StarJoins stars, ScanLocations locations, List<RelNode> inputs, List<RexNode> conditions, Scan facts) {
        this.stars = stars;
        this.locations = locations;
        this.inputs = inputs;
        this.conditions = conditions;
        this.facts = facts;
        this.codings = stars.arrangementOf(facts).codings();
        for (RelNode input : inputs) {
            offsets.put(input, columns.size());
            Types.of(input).forEach(type -> columns.add(Expressions.column(columns.size(), type)));
        }
    }

    /** Indexes know nothing of a table's past. */
    static boolean isCurrent(RelNode input, ScanLocations locations) {
        return input instanceof Scan scan
                && scan.asOf() == null
                && !locations.choiceOf(scan).segments().isEmpty();
    }

    /** @param known by column, the rows of enclosing queries that its value is in */
    Optional<RelNode> build(ImmutableBitSet needed, Multimap<Integer, Shortcuts.KnownRow> known) {
        IntStream.range(0, codings.size()).forEach(this::findDimensions);
        dimensions.values().stream().filter(this::isWholeInIndex).forEach(leftOut::add);
        // Keeping a dimension may need a column of the one before it.
        for (int before = -1; before != leftOut.size(); ) {
            before = leftOut.size();
            ImmutableBitSet used = needed.union(Expressions.columnsUsed(remainingConditions()));
            ImmutableBitSet mayFail = Expressions.columnsUsed(remainingConditions().stream()
                    .filter(condition -> !Fences.cannotFail(condition))
                    .toList());
            leftOut.removeAll(leftOut.stream()
                    .filter(dimension -> columnsOf(dimension.scan).intersects(mayFail)
                            || !columnsOf(dimension.scan).intersect(used).toList().stream()
                                    .allMatch(this::isAvailable))
                    .toList());
        }
        List<RexNode> tests = new ArrayList<>();
        for (RexNode condition : remainingConditions()) {
            // What an OR across tables implies is tested already, and the engine would add slow tests of its own.
            boolean hidden = condition.isA(SqlKind.OR) && conditions.contains(condition);
            tests.add(Expressions.substitute(
                    hidden ? Expressions.test(SqlStdOperatorTable.IS_TRUE, condition) : condition, this::valueOf));
        }
        List<Scan> filtering = new ArrayList<>();
        for (Dimension dimension : dimensions.values()) {
            if (leftOut.contains(dimension)) {
                tests.add(found(dimension.coding, dimension.link));
            } else if (tests.addAll(conditionsOf(dimension.scan, dimension.coding, dimension.link))) {
                filtering.add(dimension.scan);
            }
        }
        for (int coding = 0; coding < codings.size(); coding++) {
            Arrangement.Link first = linkOf(coding, 0);
            for (Shortcuts.KnownRow row :
                    known.get(columnOf(facts, first.fromColumnIds().get(0)))) {
                if (row.scan().table().id() == first.rows().tableId()
                        && first.keyColumnIds().equals(List.of(row.columnId()))
                        && tests.addAll(conditionsOf(row.scan(), coding, 0))) {
                    filtering.add(row.scan());
                }
            }
        }
        if (joined.isEmpty()) {
            return Optional.empty();
        }
        stars.note(facts, "joins", leftOut.stream().map(Dimension::scan).toList());
        stars.note(facts, "meets the conditions of", filtering);
        return Optional.of(assemble(
                tests,
                IntStream.range(0, columns.size())
                        .mapToObj(i ->
                                needed.get(i) ? valueOf(i) : Expressions.constant(Datum.NULL, Types.of(columns.get(i))))
                        .toList()));
    }

    private void findDimensions(int coding) {
        Map<Integer, Scan> found = new HashMap<>(Map.of(Arrangement.FACTS, facts));
        for (int index = 0; index < codings.get(coding).links().size(); index++) {
            Arrangement.Link link = linkOf(coding, index);
            Scan parent = found.get(link.parent());
            for (RelNode input : inputs) {
                if (parent == null
                        || found.containsKey(index)
                        || !(input instanceof Scan scan)
                        || scan.table().id() != link.rows().tableId()
                        || !isCurrent(scan, locations)
                        || scan.equals(facts)
                        || dimensions.containsKey(scan)) {
                    continue;
                }
                Map<Integer, Integer> keys = new HashMap<>();
                for (int i = 0; i < link.keyColumnIds().size(); i++) {
                    keys.put(
                            columnOf(scan, link.keyColumnIds().get(i)),
                            columnOf(parent, link.fromColumnIds().get(i)));
                }
                Set<ImmutableBitSet> pairs = keys.entrySet().stream()
                        .map(pair -> ImmutableBitSet.of(pair.getKey(), pair.getValue()))
                        .collect(Collectors.toSet());
                List<RexNode> equalities = conditions.stream()
                        .filter(condition -> Expressions.equatesColumns(condition) && pairs.contains(usedBy(condition)))
                        .toList();
                if (equalities.stream().map(ShorterJoin::usedBy).distinct().count()
                        == link.keyColumnIds().size()) {
                    found.put(index, scan);
                    dimensions.put(scan, new Dimension(scan, coding, index, keys, equalities));
                }
            }
        }
    }

    /** An index has all of a dimension's rows. If every cell has all the facts, each must join only its own part of those. */
    private boolean isWholeInIndex(Dimension dimension) {
        return dimension.scan.onlyPartition() == null
                && (locations.isDuplicated(dimension.scan) || !locations.isDuplicated(facts));
    }

    /** The conditions that still have to be tested, in terms of the whole join. */
    private List<RexNode> remainingConditions() {
        List<RexNode> remaining = new ArrayList<>(conditions);
        for (Dimension dimension : leftOut) {
            remaining.removeAll(dimension.equalities);
            remaining.addAll(RexUtil.shift(dimension.scan.conditions(), offsetOf(dimension.scan)));
        }
        return remaining;
    }

    private boolean isAvailable(int column) {
        Dimension owner = leftOutWith(column);
        if (owner == null || isAttribute(owner, column)) {
            return true;
        }
        Integer referring = owner.keys.get(column);
        return referring != null
                && Types.of(columns.get(referring)).equals(Types.of(columns.get(column)))
                && digitsOf(referring) <= digitsOf(column)
                && isAvailable(referring);
    }

    /** How results are rounded depends on it, and facts without a dimension row may have longer keys than any that has one. */
    private int digitsOf(int column) {
        Scan scan = dimensions.keySet().stream()
                .filter(dimension -> columnsOf(dimension).get(column))
                .findFirst()
                .orElse(facts);
        Width width =
                locations.choiceOf(scan).table().width(scan.table().columns().get(column - offsetOf(scan)));
        return width.type().isExactNumber() ? PhysicalType.integerDigits(width.magnitude()) : 0;
    }

    private RexNode valueOf(int column) {
        Dimension owner = leftOutWith(column);
        if (owner == null) {
            return columns.get(column);
        }
        return isAttribute(owner, column)
                ? attribute(owner.scan, owner.coding, owner.link, column - offsetOf(owner.scan))
                : valueOf(Objects.requireNonNull(owner.keys.get(column)));
    }

    /** Those of a dimension's conditions that its index can test, for facts that have a row in it. */
    private List<RexNode> conditionsOf(Scan dimension, int coding, int link) {
        ImmutableBitSet attributes = ImmutableBitSet.of(linkOf(coding, link).attributeIds().stream()
                .map(dimension.table()::indexOf)
                .toList());
        return dimension.conditions().stream()
                .filter(condition -> !usedBy(condition).isEmpty()
                        && attributes.contains(usedBy(condition))
                        && Fences.cannotFail(condition))
                .map(condition -> Expressions.substitute(condition, index -> attribute(dimension, coding, link, index)))
                .toList();
    }

    private RexNode attribute(Scan dimension, int coding, int link, int index) {
        Column column = dimension.table().columns().get(index);
        return read(
                new Joined(coding, link, column.id()),
                column.type(),
                locations.choiceOf(dimension).table().width(column));
    }

    private RexNode found(int coding, int link) {
        return Expressions.test(
                SqlStdOperatorTable.IS_NOT_NULL,
                read(new Joined(coding, link, Joined.FOUND), SqlType.BOOLEAN, Width.of(PhysicalType.BOOLEAN)));
    }

    private RexNode read(Joined column, SqlType type, Width width) {
        JoinedScan.Attribute attribute = new JoinedScan.Attribute(column, type, width);
        if (!joined.contains(attribute)) {
            joined.add(attribute);
        }
        return Expressions.column(columns.size() + joined.indexOf(attribute), type);
    }

    private RelNode assemble(List<RexNode> tests, List<RexNode> outputs) {
        JoinedScan scan = new JoinedScan(facts, joined);
        List<Integer> order = new ArrayList<>(columnsOf(facts).toList());
        IntStream.range(0, joined.size()).forEach(i -> order.add(columns.size() + i));
        List<RelNode> others = inputs.stream()
                .filter(input -> !input.equals(facts)
                        && leftOut.stream().map(Dimension::scan).noneMatch(input::equals))
                .toList();
        others.forEach(input -> order.addAll(columnsOf(input).toList()));
        List<SqlType> types = Stream.concat(
                        columns.stream().map(Types::of), joined.stream().map(JoinedScan.Attribute::type))
                .toList();
        UnaryOperator<RexNode> moved = value ->
                Expressions.substitute(value, column -> Expressions.column(order.indexOf(column), types.get(column)));
        Map<Boolean, List<RexNode>> ofFacts = tests.stream()
                .map(moved)
                .distinct()
                .collect(Collectors.partitioningBy(test -> usedBy(test).length() <= Relations.width(scan)));
        RelNode rows = Relations.filter(scan, Objects.requireNonNull(ofFacts.get(true)));
        for (int i = 0; i < others.size(); i++) {
            rows = Relations.join(
                    rows,
                    others.get(i),
                    JoinRelType.INNER,
                    i < others.size() - 1 ? List.of() : Objects.requireNonNull(ofFacts.get(false)));
        }
        return Relations.project(rows, outputs.stream().map(moved).toList());
    }

    private @Nullable Dimension leftOutWith(int column) {
        return leftOut.stream()
                .filter(dimension -> columnsOf(dimension.scan).get(column))
                .findFirst()
                .orElse(null);
    }

    private boolean isAttribute(Dimension dimension, int column) {
        return linkOf(dimension.coding, dimension.link)
                .attributeIds()
                .contains(dimension
                        .scan
                        .table()
                        .columns()
                        .get(column - offsetOf(dimension.scan))
                        .id());
    }

    private Arrangement.Link linkOf(int coding, int link) {
        return codings.get(coding).links().get(link);
    }

    private int columnOf(Scan scan, int columnId) {
        return offsetOf(scan) + scan.table().indexOf(columnId);
    }

    private ImmutableBitSet columnsOf(RelNode input) {
        return ImmutableBitSet.range(offsetOf(input), offsetOf(input) + Relations.width(input));
    }

    private int offsetOf(RelNode input) {
        return Objects.requireNonNull(offsets.get(input));
    }

    private static ImmutableBitSet usedBy(RexNode condition) {
        return Expressions.columnsUsed(List.of(condition));
    }
}
