package dev.granary.sql.function;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Call;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Primitive;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;

/** Functions of text. Positions and lengths are in characters, and any empty result is NULL. */
public final class TextFunctions {
    static final Primitive CONCAT = new Primitive("||", call -> {
        List<Code> parts =
                IntStream.range(0, call.count()).mapToObj(call::maybeEmpty).toList();
        String text = "concat(" + Code.join(parts, ", ") + ")";
        return parts.stream()
                        .anyMatch(part -> part.constant() instanceof Datum.Text known
                                && !known.value().isEmpty())
                ? Code.of(text, PhysicalType.TEXT)
                : Code.maybeEmptyText(text);
    });

    private static final Primitive SUBSTR = new Primitive("SUBSTR", call -> {
        BigDecimal from = call.get(1).number();
        BigDecimal length = call.count() > 2 ? call.get(2).number() : BigDecimal.ONE;
        String rest = call.count() > 2 ? ", $2)" : ")";
        String template = from != null && from.signum() > 0 && length != null && length.signum() > 0
                ? "substr($0, $1" + rest
                : "CASE WHEN " + (call.count() > 2 ? "$2 < 1 OR " : "") + "$1 < -length($0) THEN NULL"
                        + " ELSE substr($0, CASE WHEN $1 = 0 THEN 1 ELSE $1 END" + rest + " END";
        Code part = textOf(template, call);
        // A length under 1 gives NULL, so only a later start can leave nothing.
        return from != null && from.compareTo(BigDecimal.ONE) == 0 ? emptyOnlyIfGiven(part, call) : part;
    });

    /** The engine has a capital for ß, which Oracle leaves as it is. */
    private static final String UPPER = "CASE WHEN contains($0, 'ß')"
            + " THEN array_to_string(list_transform(string_split($0, 'ß'), lambda s: upper(s)), 'ß') ELSE upper($0) END";

    private TextFunctions() {}

    static void addTo(FunctionTable table) {
        table.add("CONCAT", 2, FunctionTable.ANY_COUNT, args -> concat(args.conversions(), args.all()));
        table.add(
                "SUBSTR",
                2,
                3,
                args -> Expressions.call(
                        SUBSTR,
                        partOf(args.text(0)),
                        args.count() > 2
                                ? List.of(args.text(0), args.whole(1), args.whole(2))
                                : List.of(args.text(0), args.whole(1))));
        for (String name : List.of("UPPER", "LOWER")) {
            String template = name.equals("UPPER") ? UPPER : "lower($0)";
            table.add(
                    name,
                    1,
                    1,
                    args -> Expressions.call(
                            new Primitive(name, call -> emptyOnlyIfGiven(textOf(template, call), call)),
                            Types.of(args.text(0)),
                            args.text(0)));
        }
        table.add(
                "INITCAP",
                1,
                1,
                args -> Expressions.call(
                        new Primitive("INITCAP", call -> call.java(JavaFunction.INITCAP, PhysicalType.TEXT)),
                        Types.of(args.text(0)),
                        args.text(0)));
        for (String name : List.of("LTRIM", "RTRIM")) {
            table.add(
                    name,
                    1,
                    2,
                    args -> Expressions.call(
                            text(name, name + "($0, $1)"), partOf(args.text(0)), args.text(0), args.text(1, " ")));
        }
        for (String name : List.of("LPAD", "RPAD")) {
            String tooLong = Code.raise(
                    ErrorCode.VALUE_TOO_LONG, name + " pads to at most " + SqlType.MAX_TEXT_LENGTH + " characters");
            Primitive pad = new Primitive(
                    name,
                    call -> Code.maybeEmptyText(Code.fill(
                            "CASE WHEN $1 > " + SqlType.MAX_TEXT_LENGTH + " THEN " + tooLong + " WHEN $1 > 0 THEN "
                                    + name + "($0, $1, $2) END",
                            call.get(0),
                            call.get(1),
                            call.get(2))));
            table.add(
                    name,
                    2,
                    3,
                    args -> Expressions.call(pad, SqlType.TEXT, args.text(0), args.whole(1), args.text(2, " ")));
        }
        table.add(
                "REPLACE",
                2,
                3,
                args -> Expressions.call(
                        text("REPLACE", "replace($0, coalesce($1, ''), coalesce($2, ''))"),
                        anyLength(args.text(0)),
                        args.text(0),
                        args.text(1),
                        args.text(2, "")));
        table.add(
                "TRANSLATE",
                3,
                3,
                args -> Expressions.call(
                        text("TRANSLATE", "translate($0, $1, $2)"),
                        anyLength(args.text(0)),
                        args.text(0),
                        args.text(1),
                        args.text(2)));
        table.add(
                "LENGTH", 1, 1, args -> Expressions.call(count("LENGTH", "length($0)"), SqlType.NUMBER, args.text(0)));
        table.add(
                "LENGTHB",
                1,
                1,
                args -> Expressions.call(count("LENGTHB", "strlen($0)"), SqlType.NUMBER, args.text(0)));
        table.add(
                "INSTR",
                2,
                4,
                args -> args.count() == 2
                        ? Expressions.call(count("INSTR", "instr($0, $1)"), SqlType.NUMBER, args.text(0), args.text(1))
                        : Expressions.call(
                                new Primitive("INSTR_FROM", call -> call.java(JavaFunction.INSTR, PhysicalType.INT32)),
                                SqlType.NUMBER,
                                args.text(0),
                                args.text(1),
                                args.whole(2),
                                args.whole(3, 1)));
        table.add(
                "ASCII",
                1,
                1,
                args -> Expressions.call(
                        new Primitive("ASCII", call -> call.java(JavaFunction.ASCII, PhysicalType.INT64)),
                        SqlType.NUMBER,
                        args.text(0)));
        table.add(
                "CHR",
                1,
                1,
                args -> Expressions.call(
                        new Primitive("CHR", call -> call.java(JavaFunction.CHR, PhysicalType.TEXT)),
                        SqlType.of(SqlType.Kind.VARCHAR2, 4),
                        args.exact(0)));
        for (JavaFunction function :
                List.of(JavaFunction.SOUNDEX, JavaFunction.REVERSE, JavaFunction.ASCIISTR, JavaFunction.UNISTR)) {
            table.add(
                    function.name(),
                    1,
                    1,
                    args -> Expressions.call(
                            Primitive.inJava(function, PhysicalType.TEXT), SqlType.TEXT, args.text(0)));
        }
        table.add(
                "SUBSTRB",
                2,
                3,
                args -> Expressions.call(
                        Primitive.inJava(JavaFunction.SUBSTRB, PhysicalType.TEXT),
                        partOf(args.text(0)),
                        args.text(0),
                        args.whole(1),
                        args.whole(2, NumberFunctions.MAX_WHOLE)));
        table.add(
                "INSTRB",
                2,
                4,
                args -> Expressions.call(
                        Primitive.inJava(JavaFunction.INSTRB, PhysicalType.INT32),
                        SqlType.NUMBER,
                        args.text(0),
                        args.text(1),
                        args.whole(2, 1),
                        args.whole(3, 1)));
    }

    /** A Java function that takes NULL as empty text in some of its operands, and so must be called for it. */
    static Primitive withEmptyText(JavaFunction function, PhysicalType result, Set<Integer> positions) {
        return new Primitive(
                function.name(),
                call -> call.java(
                        function,
                        Width.of(result),
                        IntStream.range(0, call.count())
                                .mapToObj(i -> positions.contains(i) ? orEmpty(call.maybeEmpty(i)) : call.get(i))
                                .toArray(Code[]::new)));
    }

    private static Code orEmpty(Code text) {
        return text.constant() instanceof Datum.Text ? text : Code.of("concat(" + text.text() + ")", PhysicalType.TEXT);
    }

    /** NULL counts as empty text. */
    public static RexNode concat(Conversions conversions, List<RexNode> values) {
        List<RexNode> parts = values.stream().map(conversions::toText).toList();

        List<SqlType> types = parts.stream().map(Types::of).toList();
        int size = (int) Math.min(types.stream().mapToLong(SqlType::size).sum(), SqlType.MAX_TEXT_LENGTH);
        SqlType type = types.contains(SqlType.CLOB)
                ? SqlType.CLOB
                : new SqlType(SqlType.Kind.VARCHAR2, size, 0, types.stream().anyMatch(SqlType::countsCharacters));
        return Expressions.call(CONCAT, type, parts);
    }

    /** TRIM, by the engine's ltrim, rtrim or trim. */
    public static RexNode trim(String function, RexNode text, RexNode character) {
        Primitive trim = new Primitive("TRIM_" + function, call -> {
            Code one = call.get(1);
            if (!(one.constant() instanceof Datum.Text constant
                    && constant.value().length() == 1)) {
                one = one.failWhen("length($0) > 1", ErrorCode.INVALID_ARGUMENT, "TRIM takes one character to trim");
            }
            return Code.maybeEmptyText(Code.fill(function + "($0, $1)", call.maybeEmpty(0), one));
        });
        return Expressions.call(trim, partOf(text), text, character);
    }

    static SqlType partOf(RexNode text) {
        SqlType type = Types.of(text);
        return type.kind() == SqlType.Kind.CHAR
                ? new SqlType(SqlType.Kind.VARCHAR2, type.size(), 0, type.countsCharacters())
                : type;
    }

    static SqlType anyLength(RexNode text) {
        return Types.of(text).equals(SqlType.CLOB) ? SqlType.CLOB : SqlType.TEXT;
    }

    private static Primitive text(String name, String template) {
        return new Primitive(name, call -> textOf(template, call));
    }

    /** For functions whose result is empty when their first argument is. */
    private static Code textOf(String template, Call call) {
        Code[] operands = IntStream.range(0, call.count())
                .mapToObj(i -> i == 0 ? call.maybeEmpty(0) : call.get(i))
                .toArray(Code[]::new);
        return Code.maybeEmptyText(Code.fill(template, operands));
    }

    /** For results that keep a character of their first argument. The test for empty text would compute them twice. */
    private static Code emptyOnlyIfGiven(Code result, Call call) {
        return call.maybeEmpty(0).mayBeEmpty() ? result : Code.of(result.text(), result.width());
    }

    private static Primitive count(String name, String template) {
        return new Primitive(
                name,
                call -> Code.of(
                        Code.fill(template, call.all().toArray(Code[]::new)),
                        new Width(PhysicalType.INT64, BigDecimal.valueOf(1L << 32))));
    }
}
