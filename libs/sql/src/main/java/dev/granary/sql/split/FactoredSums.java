package dev.granary.sql.split;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Table;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.AggregateFunctions;
import dev.granary.sql.function.Arithmetic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Takes factors with few values, such as rates of tax, out of sums of products. The rows are grouped by those too, so
 * that several sums become one, and only the groups are multiplied.
 */
public final class FactoredSums {
    private static final double MAX_VALUES = 32;
    private static final double MAX_GROUPS = 4096;
    private static final double MIN_ROWS_PER_GROUP = 200;
    private static final int MIN_SUMS_SAVED = 2;
    /** With more, a sum could outgrow 38 digits and be rounded, and would then depend on the order of the work. */
    private static final int MAX_DIGITS = 25;

    private final Aggregate aggregate;
    private final List<RexNode> values;
    private final Scan scan;
    private final RowEstimates estimates;
    private final Table table;

    /** A summed value, as the product of what stays in the sum and what comes out of it. */
    private record Product(List<RexNode> inside, List<RexNode> outside) {}

    private FactoredSums(
            Aggregate aggregate, Project project, Scan scan, RowEstimates estimates, ScanLocations locations) {
        this.aggregate = aggregate;
        this.values = project.getProjects();
        this.scan = scan;
        this.estimates = estimates;
        this.table = locations.choiceOf(scan).table();
    }

    public static RelNode apply(RelNode plan, RowEstimates estimates, ScanLocations locations) {
        return Relations.replace(
                plan,
                node -> node instanceof Aggregate aggregate
                                && aggregate.getGroupSets().size() == 1
                                && aggregate.getAggCallList().size() > MIN_SUMS_SAVED
                                && aggregate.getAggCallList().stream().allMatch(FactoredSums::merges)
                                && aggregate.getInput() instanceof Project project
                                && project.getInput() instanceof Scan scan
                        ? new FactoredSums(aggregate, project, scan, estimates, locations).build()
                        : Optional.empty());
    }

    private static boolean merges(AggregateCall call) {
        return !call.isDistinct()
                && call.getArgList().size() <= 1
                && AggregateFunctions.mergeOf(Relations.functionOf(call)).isPresent();
    }

    private Optional<RelNode> build() {
        List<RexNode> ownKeys = values.subList(0, aggregate.getGroupCount());
        Map<AggregateCall, Product> products = new LinkedHashMap<>();
        for (AggregateCall call : aggregate.getAggCallList()) {
            if (Relations.functionOf(call).equals(AggregateFunctions.SUM) && digitsOf(argumentOf(call)) <= MAX_DIGITS) {
                Map<Boolean, List<RexNode>> factors =
                        factorsOf(argumentOf(call)).collect(Collectors.partitioningBy(this::hasFewValues));
                products.put(
                        call,
                        new Product(
                                Objects.requireNonNull(factors.get(false)), Objects.requireNonNull(factors.get(true))));
            }
        }
        // The engine's array of groups runs through the last key first. Text there would scatter them over the CPU's
        // cache.
        List<Integer> grouped = Stream.concat(
                        ownKeys.stream(), products.values().stream().flatMap(product -> product.outside.stream()))
                .flatMap(value -> Expressions.columnsUsed(List.of(value)).toList().stream())
                .distinct()
                .toList();
        long sumsLeft = products.values().stream()
                .map(Product::inside)
                .filter(inside -> !inside.isEmpty())
                .distinct()
                .count();
        double groups = estimates.groups(scan, ImmutableBitSet.of(grouped));
        if (ownKeys.isEmpty()
                || !ownKeys.stream().allMatch(RexInputRef.class::isInstance)
                || products.size() - sumsLeft < MIN_SUMS_SAVED
                || groups > MAX_GROUPS
                || groups * MIN_ROWS_PER_GROUP > estimates.rows(scan)) {
            return Optional.empty();
        }

        List<RexNode> read = new ArrayList<>(
                grouped.stream().map(column -> Expressions.column(scan, column)).toList());
        UnaryOperator<RexNode> ofGroups = value -> Expressions.substitute(
                value,
                column -> Expressions.column(
                        grouped.indexOf(column), Types.of(scan).get(column)));
        List<AggregateCall> partial = new ArrayList<>();
        List<RexNode> parts = new ArrayList<>(ownKeys.stream().map(ofGroups).toList());
        List<AggregateCall> merging = new ArrayList<>();
        for (AggregateCall call : aggregate.getAggCallList()) {
            Product product = products.get(call);
            AggregateCall first;
            if (product == null ? countsAllRows(call) : product.inside.isEmpty()) {
                first = Relations.aggregateCall(AggregateFunctions.COUNT, false, List.of(), SqlType.NUMBER);
            } else {
                first = call.withArgList(List.of(
                        positionIn(read, product == null ? argumentOf(call) : multiplied(product.inside.stream()))));
            }
            RexNode part = Expressions.column(grouped.size() + positionIn(partial, first), Types.of(first.type));
            merging.add(PartialAggregates.merging(call, parts.size()));
            parts.add(
                    product == null
                            ? part
                            : multiplied(Stream.concat(
                                    Stream.of(part), product.outside.stream().map(ofGroups))));
        }
        RelNode finer = Relations.aggregate(Relations.project(scan, read), grouped.size(), null, partial);
        return Optional.of(Relations.aggregate(Relations.project(finer, parts), ownKeys.size(), null, merging));
    }

    private boolean countsAllRows(AggregateCall call) {
        return Relations.functionOf(call).equals(AggregateFunctions.COUNT)
                && (call.getArgList().isEmpty()
                        || (argumentOf(call) instanceof RexInputRef column
                                && columnOf(column).notNull()));
    }

    private boolean hasFewValues(RexNode factor) {
        return Expressions.columnsUsed(List.of(factor)).toList().stream()
                .allMatch(column -> estimates.domain(scan, column) <= MAX_VALUES);
    }

    /** The most digits that a value has, if it only adds and multiplies exact numbers; else too many. */
    private int digitsOf(RexNode value) {
        if (Types.of(value).kind() != SqlType.Kind.NUMBER) {
            return MAX_DIGITS + 1;
        } else if (value instanceof RexInputRef column) {
            Width width = table.width(columnOf(column));
            return PhysicalType.integerDigits(width.magnitude()) + width.type().scale();
        } else if (Expressions.constantValue(value) instanceof Datum.Decimal number) {
            return PhysicalType.integerDigits(number.value().abs())
                    + Math.max(number.value().scale(), 0);
        }
        return Arithmetic.isSumOrProduct(value)
                ? 1
                        + Expressions.operands(value).stream()
                                .mapToInt(this::digitsOf)
                                .sum()
                : MAX_DIGITS + 1;
    }

    private RexNode argumentOf(AggregateCall call) {
        return values.get(call.getArgList().get(0));
    }

    private Column columnOf(RexInputRef column) {
        return scan.table().columns().get(column.getIndex());
    }

    private static Stream<RexNode> factorsOf(RexNode value) {
        return Expressions.is(value, Arithmetic.MULTIPLY)
                ? Expressions.operands(value).stream().flatMap(FactoredSums::factorsOf)
                : Stream.of(value);
    }

    private static RexNode multiplied(Stream<RexNode> factors) {
        return factors.reduce((left, right) -> Expressions.call(Arithmetic.MULTIPLY, SqlType.NUMBER, left, right))
                .orElseThrow();
    }

    /** Adds it if it is absent. */
    private static <T> int positionIn(List<T> list, T element) {
        if (!list.contains(element)) {
            list.add(element);
        }
        return list.indexOf(element);
    }
}
