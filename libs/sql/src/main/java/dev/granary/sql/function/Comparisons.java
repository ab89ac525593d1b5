package dev.granary.sql.function;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.code.Widths;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/** Comparisons, IN and LIKE, with Oracle's rules for which side is converted and when text is padded. */
public final class Comparisons {
    /** Its first operand equals one of the others. */
    public static final Primitive IN = new Primitive("IN", call -> {
        if (!Widths.union(call.all()).fits()) {
            // No one type tells all the values apart, but there is one for each pair.
            return Code.condition(call.all().stream()
                    .skip(1)
                    .map(item -> Code.join(Widths.comparable(List.of(call.get(0), item)), " = "))
                    .collect(Collectors.joining(" OR ")));
        }
        List<Code> values = Widths.comparable(call.all());
        return Code.condition(values.get(0).text() + " IN (" + Code.join(values.subList(1, values.size()), ", ") + ")");
    });

    public static final Primitive LIKE = new Primitive(
            "LIKE",
            call -> call.count() == 2
                    ? Code.condition(Code.join(call.all(), " LIKE "))
                    : Code.condition(Code.fill(
                            "$0 LIKE $1 ESCAPE $2",
                            call.get(0),
                            call.java(
                                    JavaFunction.CHECK_LIKE_PATTERN,
                                    Width.of(PhysicalType.TEXT),
                                    call.get(1),
                                    call.get(2)),
                            call.get(2))));

    public static final Primitive IS_NAN = new Primitive(
            "IS_NAN", call -> Code.condition("isnan(" + call.get(0).text() + ")"));

    private static final Primitive BLANK_PAD = new Primitive(
            "BLANK_PAD", call -> Code.of(Code.fill("rpad($0, $1, ' ')", call.get(0), call.get(1)), PhysicalType.TEXT));

    private final Conversions conversions;

    public Comparisons(Conversions conversions) {
        this.conversions = conversions;
    }

    public RexNode compare(SqlOperator operator, RexNode left, RexNode right) {
        boolean equality = operator.kind == SqlKind.EQUALS || operator.kind == SqlKind.NOT_EQUALS;
        if (equality && Types.of(left).isText() && Types.of(right).equals(SqlType.BOOLEAN)) {
            return compare(operator, right, left);
        } else if (equality
                && Types.of(left).equals(SqlType.BOOLEAN)
                && Expressions.constantValue(right) instanceof Datum.Text text
                && text.value().matches("(?i)TRUE|FALSE")) {
            // This is how Oracle's spatial operators are tested.
            return Boolean.parseBoolean(text.value()) == (operator.kind == SqlKind.EQUALS)
                    ? left
                    : Expressions.not(left);
        } else if (operator.kind.belongsTo(SqlKind.ORDER_COMPARISON)
                && (Types.of(left).isGeometry() || Types.of(right).isGeometry())) {
            throw new GranaryException(ErrorCode.TYPE_MISMATCH, "Geometries have no order");
        }
        return Expressions.test(operator, comparable(List.of(left, right)).toArray(RexNode[]::new));
    }

    public RexNode in(RexNode value, List<RexNode> items) {
        // Each item is compared by its own rules, so items of different kinds cannot share one list.
        Map<SqlType.Kind, List<RexNode>> lists = new LinkedHashMap<>();
        for (RexNode item : items) {
            lists.computeIfAbsent(
                            isChar(item) ? SqlType.Kind.CHAR : Types.of(item).kind(),
                            kind -> new ArrayList<>(List.of(value)))
                    .add(item);
        }
        return Expressions.or(lists.values().stream()
                .map(list -> Expressions.call(IN, SqlType.BOOLEAN, comparable(list)))
                .toList());
    }

    /** The values in the one family in which Oracle compares them. */
    public List<RexNode> comparable(List<RexNode> values) {
        List<RexNode> typed =
                values.stream().filter(value -> !Expressions.isUntyped(value)).toList();
        List<RexNode> notText =
                typed.stream().filter(value -> !Types.of(value).isText()).toList();
        if (!notText.isEmpty()) {
            SqlType common = Conversions.commonType(notText);
            SqlType family = common.kind() == SqlType.Kind.NUMBER ? SqlType.NUMBER : common;
            return values.stream()
                    .map(value -> TimeZones.comparable(conversions.toFamilyOf(value, family)))
                    .toList();
        }
        boolean padded = typed.size() > 1 && typed.stream().allMatch(Comparisons::isChar);
        return padded ? blankPadded(values) : values;
    }

    /** CHARs joined by || are a CHAR in Oracle. Their type here cannot say so, since a NULL part leaves them short. */
    private static boolean isChar(RexNode value) {
        return Expressions.is(value, TextFunctions.CONCAT)
                ? Expressions.operands(value).stream().allMatch(Comparisons::isChar)
                : Types.of(value).kind() == SqlType.Kind.CHAR;
    }

    private static List<RexNode> blankPadded(List<RexNode> values) {
        List<SqlType> columnTypes = values.stream()
                .filter(value -> Expressions.constantValue(value) == null)
                .map(Types::of)
                .distinct()
                .toList();
        if (columnTypes.size() == 1 && columnTypes.get(0).kind() == SqlType.Kind.CHAR) {
            // Stored values are padded already, so padding the literals to match leaves the column bare for pruning.
            List<RexNode> fitted = values.stream()
                    .map(value -> fitLiteral(value, columnTypes.get(0)))
                    .filter(Objects::nonNull)
                    .toList();
            if (fitted.size() == values.size()) {
                return fitted;
            }
        }
        RexNode length = Expressions.number(
                values.stream().mapToInt(value -> Types.of(value).size()).max().orElseThrow());
        return values.stream()
                .map(value -> Expressions.call(BLANK_PAD, SqlType.TEXT, value, length))
                .toList();
    }

    private static @Nullable RexNode fitLiteral(RexNode value, SqlType type) {
        Datum literal = Expressions.constantValue(value);
        if (literal == null) {
            return value;
        }
        Datum padded = padTo(literal, type);
        return padded == null ? null : Expressions.constant(padded, type);
    }

    /** Text as a CHAR column would store it, or null if it is too long. */
    public static @Nullable Datum padTo(Datum value, SqlType type) {
        if (!(value instanceof Datum.Text literal)) {
            return value;
        }
        String text = literal.value();
        int missing = type.size()
                - (type.countsCharacters()
                        ? text.codePointCount(0, text.length())
                        : text.getBytes(StandardCharsets.UTF_8).length);
        return missing < 0 ? null : new Datum.Text(text + " ".repeat(missing));
    }
}
