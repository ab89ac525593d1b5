package dev.granary.sql.function;

import dev.granary.model.format.PlainRegexp;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.code.Call;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import dev.granary.sql.code.Primitive;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** REGEXP_LIKE and its kin. */
final class RegexpFunctions {
    private static final RexNode FIRST = Expressions.number(1);

    /** Replacing in a longer text could pass the limits on steps and on the result's length, which only Java keeps. */
    private static final int SHORT_TEXT = 4000;

    private RegexpFunctions() {}

    static void addTo(FunctionTable table) {
        table.add("REGEXP_LIKE", 2, 3, args -> search(JavaFunction.REGEXP_LIKE, SqlType.BOOLEAN, args, 2, FIRST));
        table.add(
                "REGEXP_COUNT",
                2,
                4,
                args -> search(JavaFunction.REGEXP_COUNT, SqlType.NUMBER, args, 3, args.whole(2, 1)));
        table.add(
                "REGEXP_SUBSTR",
                2,
                6,
                args -> search(
                        JavaFunction.REGEXP_SUBSTR,
                        TextFunctions.partOf(args.text(0)),
                        args,
                        4,
                        args.whole(2, 1),
                        args.whole(3, 1),
                        args.whole(5, 0)));
        table.add(
                "REGEXP_INSTR",
                2,
                7,
                args -> search(
                        JavaFunction.REGEXP_INSTR,
                        SqlType.NUMBER,
                        args,
                        5,
                        args.whole(2, 1),
                        args.whole(3, 1),
                        args.whole(4, 0),
                        args.whole(6, 0)));
        table.add(
                "REGEXP_REPLACE",
                2,
                6,
                args -> search(
                        JavaFunction.REGEXP_REPLACE,
                        TextFunctions.anyLength(args.text(0)),
                        args,
                        5,
                        args.whole(3, 1),
                        args.text(2, ""),
                        args.whole(4, 0)));
    }

    private static RexNode search(
            JavaFunction function, SqlType type, Arguments args, int matchParameter, RexNode... rest) {
        // A NULL pattern replaces nothing, and makes the other functions NULL.
        Set<Integer> mayBeNull = function == JavaFunction.REGEXP_REPLACE ? Set.of(1, 2, 4) : Set.of(2);
        Stream<RexNode> first = Stream.of(args.text(0), args.text(1), args.text(matchParameter, ""));
        Function<Call, Code> inJava = TextFunctions.withEmptyText(function, PhysicalType.narrowest(type), mayBeNull)
                .emit();
        return Expressions.call(
                new Primitive(
                        function.name(),
                        call -> plainPattern(call)
                                .flatMap(plain -> inEngine(function, plain, call, inJava))
                                .orElseGet(() -> inJava.apply(call))),
                type,
                Stream.concat(first, Stream.of(rest)).toList());
    }

    private static Optional<PlainRegexp> plainPattern(Call call) {
        String pattern = textOf(call.maybeEmpty(1));
        String options = textOf(call.maybeEmpty(2));
        return pattern == null || pattern.isEmpty() || options == null || !is(1, call.get(3))
                ? Optional.empty()
                : PlainRegexp.of(pattern, options);
    }

    /** The usual uses of a constant pattern need no call of Java. */
    private static Optional<Code> inEngine(
            JavaFunction function, PlainRegexp plain, Call call, Function<Call, Code> inJava) {
        String operands = call.get(0).text() + ", " + literal(plain.text());
        if (function == JavaFunction.REGEXP_LIKE) {
            return Optional.of(Code.condition("regexp_matches(" + operands + ")"));
        } else if (function == JavaFunction.REGEXP_SUBSTR && is(1, call.get(4))) {
            return IntStream.rangeClosed(0, Math.min(plain.groups(), 9))
                    .filter(group -> is(group, call.get(5)))
                    .mapToObj(group -> Code.maybeEmptyText("regexp_extract(" + operands + ", " + group + ")"))
                    .findAny();
        }
        String replacement = function == JavaFunction.REGEXP_REPLACE ? textOf(call.maybeEmpty(4)) : null;
        if (replacement == null
                || replacement.length() > SHORT_TEXT / 4
                || !plain.replacesAlike(replacement)
                || !is(0, call.get(5))
                || !call.get(0).isCheapToRepeat()) {
            return Optional.empty();
        }
        return Optional.of(Code.maybeEmptyText("CASE WHEN strlen(%s) <= %d THEN regexp_replace(%s, %s, 'g') ELSE %s END"
                .formatted(
                        call.get(0).text(),
                        SHORT_TEXT,
                        operands,
                        literal(replacement),
                        inJava.apply(call).text())));
    }

    private static String literal(String text) {
        return text.isEmpty()
                ? "''"
                : Literals.of(new Datum.Text(text), SqlType.TEXT).text();
    }

    /** NULL counts as empty text, and null stands for what is not a constant. */
    private static @Nullable String textOf(Code code) {
        return code.constant() instanceof Datum.Text text
                ? text.value()
                : Datum.NULL.equals(code.constant()) ? "" : null;
    }

    private static boolean is(int expected, Code code) {
        BigDecimal number = code.number();
        return number != null && number.compareTo(BigDecimal.valueOf(expected)) == 0;
    }
}
