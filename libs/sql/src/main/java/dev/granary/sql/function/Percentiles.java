package dev.granary.sql.function;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Direction;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Call;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import dev.granary.sql.code.Primitive;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** MEDIAN, PERCENTILE_CONT and PERCENTILE_DISC. They find the rows that they need and interpolate exactly. */
public final class Percentiles {
    /** Which of n rows, counted from 1, is wanted for a fraction p. */
    private enum Place {
        /** The first whose CUME_DIST is at least p. */
        REACHING,
        /** The last at or before 1 + p(n - 1). */
        BELOW,
        /** The first at or after that. */
        ABOVE;

        RexNode of(RexNode fraction, RexNode count) {
            Primitive position = new Primitive("PLACE_" + this, call -> of(call, call.get(0), call.get(1)));
            return Expressions.call(position, SqlType.NUMBER, fraction, count);
        }

        Code of(Call call, Code fraction, Code count) {
            Code one = Literals.of(BigDecimal.ONE);
            Code exact = Arithmetic.product(call, fraction, this == REACHING ? count : Arithmetic.sum(count, "-", one));
            String template = switch (this) {
                case REACHING -> "greatest(CAST(ceil($0) AS BIGINT), 1)";
                case BELOW -> "(CAST(floor($0) AS BIGINT) + 1)";
                case ABOVE -> "(CAST(ceil($0) AS BIGINT) + 1)";
            };
            // The engine rounds an integer through a double.
            Code decimal = exact.type().isInteger() ? exact.as(PhysicalType.wideDecimal(0)) : exact;
            return Code.of(Code.fill(template, decimal), AggregateFunctions.ROW_COUNT);
        }
    }

    /** Which value of a group one of the aggregates behind a percentile picks. Their operands are the value and the fraction. */
    public static final class Pick {
        private static final Primitive IF_REACHED = new Primitive(
                "IF_REACHED",
                call -> Code.of(
                        Code.fill(
                                "CASE WHEN $0 >= $1 THEN $2 END",
                                call.get(0),
                                call.get(1),
                                call.get(2).strict()),
                        call.get(2).width()));

        private final Place place;
        private final Direction direction;

        private Pick(Place place, boolean descending) {
            this.place = place;
            this.direction = new Direction(descending, false);
        }

        /** For rows that each stand for a count of equal values: the value if it is the picked one or a later one, else NULL. */
        public RexNode fromThereOn(List<RexNode> groupKeys, RexNode value, RexNode count, RexNode fraction) {
            Primitive total =
                    AggregateFunctions.mergeOf(AggregateFunctions.COUNT).orElseThrow();
            Over group = new Over(groupKeys, Ordering.NONE, null, List.of());
            return Expressions.call(
                    IF_REACHED,
                    Types.of(value),
                    group.orderedBy(Ordering.NONE.then(value, direction)).call(total, SqlType.NUMBER, count),
                    place.of(fraction, group.call(total, SqlType.NUMBER, count)),
                    value);
        }

        /** The aggregate that gives the first of some values in the percentile's order. */
        public Primitive first() {
            return direction.descending() ? AggregateFunctions.MAX : AggregateFunctions.MIN;
        }
    }

    private static final Pattern PICKING = Pattern.compile("(?:MEDIAN|PERCENTILE)_(REACHING|BELOW|ABOVE)_(ASC|DESC)");
    private static final BigDecimal HALF = new BigDecimal("0.5");

    private static final Primitive FRACTION = new Primitive("FRACTION", call -> {
        Code checked = call.get(0)
                .failWhen(
                        "$0 < 0 OR $0 > 1 OR $0 IS NULL",
                        ErrorCode.INVALID_ARGUMENT,
                        "A percentile must be from 0 to 1");
        return Code.of(
                checked.text(), new Width(checked.type(), checked.magnitude().min(BigDecimal.ONE)));
    });

    /** How far 1 + p(n - 1) lies past a whole number. */
    private static final Primitive WEIGHT = new Primitive("WEIGHT", call -> {
        Code steps =
                Arithmetic.product(call, call.get(0), Arithmetic.sum(call.get(1), "-", Literals.of(BigDecimal.ONE)));
        Code rest = Code.of("(" + steps.text() + " % 1)", new Width(steps.type(), BigDecimal.ONE));
        return rest.as(PhysicalType.forNumber(BigDecimal.ONE, steps.scale()));
    });

    private final Arguments args;
    private final RexNode fraction;
    private final RexNode value;
    private final Direction direction;
    private final boolean median;

    private Percentiles(Arguments args, RexNode fraction, RexNode value, boolean descending) {
        this.args = args;
        this.fraction = Expressions.call(FRACTION, SqlType.NUMBER, fraction);
        this.value = value;
        this.median = Expressions.constantValue(fraction) instanceof Datum.Decimal given
                && given.value().compareTo(HALF) == 0;
        this.direction = new Direction(descending, false);
    }

    static void addTo(FunctionTable table) {
        table.add("MEDIAN", FunctionTable.Usage.WHOLE_AGGREGATE, 1, 1, args -> {
            RexNode half = Expressions.constant(new Datum.Decimal(HALF), SqlType.NUMBER);
            return new Percentiles(args, half, interpolable(args, args.get(0)), false).continuous();
        });
        table.add(
                "PERCENTILE_CONT",
                FunctionTable.Usage.ORDERED_AGGREGATE,
                1,
                1,
                args -> of(args, interpolable(args, onlyKey(args))).continuous());
        table.add(
                "PERCENTILE_DISC",
                FunctionTable.Usage.ORDERED_AGGREGATE,
                1,
                1,
                args -> args.constantInGroup(of(args, onlyKey(args)).valueAt(Place.REACHING), args.all()));
    }

    /** Empty for any other aggregate. A primitive is known by its name. */
    public static Optional<Pick> pickOf(Primitive aggregate) {
        Matcher name = PICKING.matcher(aggregate.name());
        return name.matches()
                ? Optional.of(
                        new Pick(Place.valueOf(name.group(1)), name.group(2).equals("DESC")))
                : Optional.empty();
    }

    private static Percentiles of(Arguments args, RexNode value) {
        return new Percentiles(
                args,
                args.exact(0),
                value,
                args.clauses().within().directions().get(0).descending());
    }

    private static RexNode onlyKey(Arguments args) {
        if (args.clauses().within().keys().size() != 1) {
            throw new GranaryException(
                    ErrorCode.WRONG_ARGUMENT_COUNT, "A percentile needs WITHIN GROUP with one key to order by");
        }
        return args.clauses().within().keys().get(0);
    }

    private static RexNode interpolable(Arguments args, RexNode value) {
        SqlType type = Types.of(value);
        return type.isDatetime() || type.isZoned() || type.isInterval()
                ? value
                : args.conversions().toNumeric(value);
    }

    private RexNode continuous() {
        Arithmetic arithmetic = new Arithmetic(args.conversions());
        RexNode below = valueAt(Place.BELOW);
        RexNode weight = Expressions.call(WEIGHT, SqlType.NUMBER, fraction, count());
        RexNode between =
                arithmetic.add(below, arithmetic.multiply(arithmetic.subtract(valueAt(Place.ABOVE), below), weight));
        // Infinities that are equal have no distance.
        RexNode result = Types.of(value).isFloating()
                ? ConditionalFunctions.choose(
                        args.conversions(),
                        List.of(Expressions.test(SqlStdOperatorTable.EQUALS, below, valueAt(Place.ABOVE))),
                        List.of(below, between))
                : between;
        return args.constantInGroup(
                result, List.of(Expressions.operands(fraction).get(0)));
    }

    private RexNode count() {
        return args.aggregate(AggregateFunctions.COUNT, SqlType.NUMBER, value);
    }

    private RexNode valueAt(Place place) {
        Over over = args.clauses().over();
        if (over == null) {
            String order = direction.descending() ? "DESC" : "ASC";
            Primitive listed = new Primitive((median ? "MEDIAN_" : "PERCENTILE_") + place + "_" + order, call -> {
                if (median
                        && call.get(0).type().kind() != PhysicalType.Kind.TEXT
                        && call.get(0).type().kind() != PhysicalType.Kind.BYTES) {
                    // Selecting is quicker than sorting. A negative fraction counts from the top.
                    String half = (place == Place.ABOVE) == direction.descending() ? "0.5" : "-0.5";
                    return Code.of(
                            "list_aggregate(" + call.aggregate("list", call.get(0)) + ", 'quantile_disc', " + half
                                    + ")",
                            call.get(0).width());
                }
                Code index = place.of(
                        call,
                        Code.of(call.aggregate("min", call.get(1)), call.get(1).width()),
                        Code.of(call.aggregate("count", call.get(0)), AggregateFunctions.ROW_COUNT));
                return Code.of(
                        "list_sort(" + call.aggregate("list", call.get(0)) + ", '" + order + "', 'NULLS LAST')["
                                + index.text() + "]",
                        call.get(0).width());
            });
            return args.aggregate(listed, Types.of(value), value, fraction);
        }
        // A list would be copied for every row of its partition.
        RexNode isWanted = Expressions.test(
                SqlStdOperatorTable.EQUALS,
                over.orderedBy(Ordering.NONE.then(value, direction)).call(Ranks.function("ROW_NUMBER"), SqlType.NUMBER),
                place.of(fraction, count()));
        return over.call(
                AggregateFunctions.MAX,
                Types.of(value),
                ConditionalFunctions.onlyIf(args.conversions(), isWanted, value));
    }
}
