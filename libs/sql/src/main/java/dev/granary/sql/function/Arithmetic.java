package dev.granary.sql.function;

import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Call;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.code.Widths;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;

/** The four operations. On NUMBER they are exact: each result gets a type that its bound is certain to fit, or the widest. */
public final class Arithmetic {
    static final Primitive ADD = new Primitive("+", call -> sum(call.get(0), "+", call.get(1)));
    static final Primitive SUBTRACT = new Primitive("-", call -> sum(call.get(0), "-", call.get(1)));
    public static final Primitive MULTIPLY = new Primitive("*", call -> product(call, call.get(0), call.get(1)));
    static final Primitive DIVIDE = new Primitive("/", call -> quotient(call, call.get(0), call.get(1)));

    /** A quotient times a number. It divides last, or two hours would be 1/12 * 24 = 1.999999999999999992. */
    public static final Primitive TIMES = new Primitive("TIMES", call -> times(call, call.get(0), call.get(1)));

    private static final Primitive NEGATE = new Primitive(
            "NEGATE",
            call -> Code.of("(- " + call.get(0).text() + ")", call.get(0).width()));

    private final Conversions conversions;

    public Arithmetic(Conversions conversions) {
        this.conversions = conversions;
    }

    public RexNode add(RexNode left, RexNode right) {
        return Conversions.nullOfEitherType(List.of(left, right)).orElseGet(() -> addTyped(left, right));
    }

    public RexNode subtract(RexNode left, RexNode right) {
        return Conversions.nullOfEitherType(List.of(left, right)).orElseGet(() -> subtractTyped(left, right));
    }

    private RexNode addTyped(RexNode left, RexNode right) {
        if (isMoment(right)) {
            return DateArithmetic.shift(conversions, right, left, false);
        } else if (isMoment(left)) {
            return DateArithmetic.shift(conversions, left, right, false);
        }
        return isInterval(left) || isInterval(right) ? ofIntervals(ADD, left, right) : apply(ADD, left, right);
    }

    private RexNode subtractTyped(RexNode left, RexNode right) {
        if (isMoment(right)) {
            return DateArithmetic.difference(conversions, left, right);
        } else if (isMoment(left)) {
            return DateArithmetic.shift(conversions, left, right, true);
        }
        return isInterval(left) || isInterval(right)
                ? ofIntervals(SUBTRACT, left, right)
                : apply(SUBTRACT, left, right);
    }

    /** Text or NULL beside an interval stands for a date, as a bind value there most often does. */
    private RexNode ofIntervals(Primitive operation, RexNode left, RexNode right) {
        if (Types.of(left).isText()) {
            return DateArithmetic.shift(conversions, left, right, operation.equals(SUBTRACT));
        } else if (Types.of(right).isText() && operation.equals(ADD)) {
            return DateArithmetic.shift(conversions, right, left, false);
        }
        SqlType type = Intervals.widest(Types.of(isInterval(left) ? left : right));
        return Intervals.of(
                apply(
                        operation,
                        Intervals.count(conversions.toFamilyOf(left, type)),
                        Intervals.count(conversions.toFamilyOf(right, type))),
                type);
    }

    public RexNode multiply(RexNode left, RexNode right) {
        if (isInterval(left)) {
            return Intervals.of(multiply(Intervals.count(left), conversions.toExact(right)), Types.of(left));
        } else if (isInterval(right) || (isQuotient(right) && !isQuotient(left))) {
            return multiply(right, left);
        }
        return apply(isQuotient(left) ? TIMES : MULTIPLY, left, right);
    }

    public RexNode divide(RexNode left, RexNode right) {
        return isInterval(left)
                ? Intervals.of(apply(DIVIDE, Intervals.count(left), conversions.toExact(right)), Types.of(left))
                : apply(DIVIDE, left, right);
    }

    public RexNode negate(RexNode operand) {
        if (Expressions.constantValue(operand) instanceof Datum.Decimal number) {
            return Expressions.constant(
                    new Datum.Decimal(number.value().negate()),
                    isInterval(operand) ? Types.of(operand) : SqlType.NUMBER);
        } else if (isInterval(operand)) {
            return Expressions.call(NEGATE, Types.of(operand), operand);
        }
        RexNode number = conversions.toNumeric(operand);
        return Expressions.call(NEGATE, Conversions.numericType(List.of(number)), number);
    }

    public static boolean isQuotient(RexNode value) {
        return Stream.of(DIVIDE, TIMES, DateArithmetic.DAYS_BETWEEN)
                .anyMatch(divides -> Expressions.is(value, divides));
    }

    public static boolean isSumOrProduct(RexNode value) {
        return Stream.of(ADD, SUBTRACT, MULTIPLY).anyMatch(operation -> Expressions.is(value, operation));
    }

    private static boolean isMoment(RexNode value) {
        return Types.of(value).isDatetime() || Types.of(value).isZoned();
    }

    private static boolean isInterval(RexNode value) {
        return Types.of(value).isInterval();
    }

    private RexNode apply(Primitive operation, RexNode left, RexNode right) {
        List<RexNode> operands = conversions.toSameNumeric(List.of(left, right));
        return Expressions.call(operation, Conversions.numericType(operands), operands);
    }

    static Code sum(Code left, String sign, Code right) {
        if (!left.type().isExactNumber()) {
            return floating(left, sign, right);
        }
        Width width = Widths.number(
                left.magnitude().add(right.magnitude()), Math.max(left.scale(), right.scale()), List.of(left, right));
        return Code.of(infix(left.as(width.type()), sign, right.as(width.type())), width);
    }

    static Code product(Call call, Code left, Code right) {
        if (!left.type().isExactNumber()) {
            return floating(left, "*", right);
        }
        BigDecimal magnitude = left.magnitude().multiply(right.magnitude());
        int scale = left.scale() + right.scale();
        // Neither factor may be narrowed, even where the other is known to be small.
        Width width =
                Widths.number(magnitude.max(left.magnitude()).max(right.magnitude()), scale, List.of(left, right));
        if (width.type().scale() < scale || scale >= SqlType.MAX_PRECISION) {
            return call.java(JavaFunction.MULTIPLY, Widths.number(magnitude, scale), left, right);
        }
        PhysicalType type = width.type();
        String text = infix(
                left.as(new PhysicalType(type.kind(), left.scale())),
                "*",
                right.as(new PhysicalType(type.kind(), right.scale())));
        return Code.of(text, new Width(type, magnitude.min(type.limit())));
    }

    private static Code times(Call call, Code quotient, Code factor) {
        Code.Fraction exact = quotient.fraction();
        if (exact == null
                || !Width.ofNumber(
                                exact.dividend().magnitude().multiply(factor.magnitude()),
                                exact.dividend().scale() + factor.scale())
                        .fits()) {
            return product(call, quotient, factor);
        }
        return quotient(
                call, product(call, exact.dividend(), factor), exact.divisor(), quotient.scale() + factor.scale());
    }

    static Code quotient(Call call, Code dividend, Code divisor) {
        return dividend.type().isExactNumber()
                ? quotient(call, dividend, divisor, Math.max(Widths.KEPT_DECIMALS, dividend.scale()))
                : floating(dividend, "/", divisor);
    }

    private static Code quotient(Call call, Code dividend, Code divisor, int scale) {

        BigDecimal constant = divisor.number();
        if (constant != null && constant.signum() != 0) {
            BigDecimal reciprocal =
                    BigDecimal.ONE.divide(constant, MathContext.DECIMAL64).stripTrailingZeros();
            if (reciprocal.multiply(constant).compareTo(BigDecimal.ONE) == 0
                    && dividend.scale() + reciprocal.scale() <= scale) {
                return product(call, dividend, Literals.of(reciprocal));
            }
        }
        return Quotients.of(call, dividend, divisor, scale).roundedFrom(new Code.Fraction(dividend, divisor));
    }

    private static Code floating(Code left, String operator, Code right) {
        return Code.of(infix(left, operator, right), left.width());
    }

    private static String infix(Code left, String operator, Code right) {
        return "(" + left.text() + " " + operator + " " + right.text() + ")";
    }
}
