package dev.granary.sql.function;

import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.code.Widths;
import dev.granary.sql.parse.SqlParser;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** CASE and the functions that choose among their arguments. Every branch is given one type, so that none loses digits. */
public final class ConditionalFunctions {
    /** Its operands are each condition and its result, and last the result otherwise. */
    private static final Primitive CASE = new Primitive("CASE", call -> {
        int last = call.count() - 1;
        List<Code> results = Widths.unify(IntStream.rangeClosed(0, last)
                .filter(i -> i % 2 == 1 || i == last)
                .mapToObj(call::get)
                .toList());
        StringBuilder text = new StringBuilder("CASE");
        for (int i = 0; i < last; i += 2) {
            text.append(" WHEN ")
                    .append(call.get(i).text())
                    .append(" THEN ")
                    .append(results.get(i / 2).text());
        }
        return oneOf(text + " ELSE " + results.get(last / 2).text() + " END", results);
    });

    private static final Primitive COALESCE = new Primitive("COALESCE", call -> {
        List<Code> values = Widths.unify(call.all());
        return oneOf("coalesce(" + Code.join(values, ", ") + ")", values);
    });

    private ConditionalFunctions() {}

    static void addTo(FunctionTable table) {
        table.add("COALESCE", 2, FunctionTable.ANY_COUNT, args -> coalesce(args.conversions(), args.all()));
        table.add(
                "NVL",
                2,
                2,
                args -> unpadded(args, coalesce(args.conversions(), likeFirst(args.conversions(), args.all()))));
        table.add(
                "NVL2",
                3,
                3,
                args -> unpadded(
                        args,
                        choose(
                                args.conversions(),
                                List.of(Expressions.test(SqlStdOperatorTable.IS_NOT_NULL, args.get(0))),
                                likeFirst(args.conversions(), args.all().subList(1, 3)))));
        table.add(
                "NULLIF",
                2,
                2,
                args -> choose(
                        args.conversions(),
                        List.of(new Comparisons(args.conversions())
                                .compare(SqlStdOperatorTable.EQUALS, args.get(0), args.get(1))),
                        List.of(Expressions.NULL, args.get(0))));
        table.add("DECODE", 3, FunctionTable.ANY_COUNT, ConditionalFunctions::decode);
        table.add(
                "LNNVL",
                1,
                1,
                args -> Expressions.test(
                        SqlStdOperatorTable.IS_NOT_TRUE, args.conversions().toCondition(args.get(0))));
        for (String name : List.of("GREATEST", "LEAST")) {
            // The engine's functions skip NULL, where Oracle's return it.
            Primitive extreme = new Primitive(name, call -> {
                List<Code> values = Widths.unify(call.all());
                Code result = values.get(0);
                for (Code next : values.subList(1, values.size())) {
                    result = Code.of(
                            Code.fill(
                                    "CASE WHEN $0 IS NOT NULL AND $1 IS NOT NULL THEN " + name + "($0, $1) END",
                                    result,
                                    next),
                            result.width());
                }
                return oneOf(result.text(), values);
            });
            table.add(
                    name,
                    1,
                    SqlParser.MAX_NESTING,
                    args -> unpadded(
                            args, sameType(args.conversions(), extreme, likeFirst(args.conversions(), args.all()))));
        }
    }

    /** CASE, with a result for each condition and one for when none holds. */
    public static RexNode choose(Conversions conversions, List<RexNode> conditions, List<RexNode> results) {
        SqlType type = Conversions.commonType(results);
        List<RexNode> operands = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            if (i < conditions.size()) {
                operands.add(conditions.get(i));
            }
            operands.add(conversions.toFamilyOf(results.get(i), type));
        }
        return Expressions.call(CASE, type, operands);
    }

    /** The value where the condition holds, and NULL elsewhere. */
    static RexNode onlyIf(Conversions conversions, RexNode condition, RexNode value) {
        return choose(conversions, List.of(condition), List.of(value, Expressions.NULL));
    }

    /** Oracle's own functions return a VARCHAR2 for a CHAR, so their results compare without padding. */
    private static RexNode unpadded(Arguments args, RexNode result) {
        return args.conversions().widen(result, TextFunctions.partOf(result));
    }

    public static RexNode coalesce(Conversions conversions, List<RexNode> values) {
        return sameType(conversions, COALESCE, values);
    }

    /** Converts the others to the family of the first that has a type. Among numbers, the highest rank still wins. */
    static List<RexNode> likeFirst(Conversions conversions, List<RexNode> values) {
        SqlType first = values.stream()
                .filter(value -> !Expressions.isUntyped(value))
                .map(Types::of)
                .findFirst()
                .orElse(SqlType.TEXT);
        return first.isNumeric()
                ? conversions.toSameNumeric(values)
                : values.stream()
                        .map(value -> Expressions.isUntyped(value) ? value : conversions.toFamilyOf(value, first))
                        .toList();
    }

    private static RexNode sameType(Conversions conversions, Primitive function, List<RexNode> values) {
        SqlType type = Conversions.commonType(values);
        return Expressions.call(
                function,
                type,
                values.stream()
                        .map(value -> conversions.toFamilyOf(value, type))
                        .toList());
    }

    /** Unlike CASE it matches NULL with NULL, never pads, and converts to the types of its first search and first result. */
    private static RexNode decode(Arguments args) {
        List<RexNode> searches = new ArrayList<>();
        List<RexNode> results = new ArrayList<>();
        for (int i = 1; i + 1 < args.count(); i += 2) {
            searches.add(args.get(i));
            results.add(args.get(i + 1));
        }
        results.add(args.count() % 2 == 0 ? args.get(args.count() - 1) : Expressions.NULL);
        if (args.type(0).isGeometry()) {
            // As text, a geometry would match only one of its spellings.
            searches.replaceAll(search -> args.conversions().toFamilyOf(search, args.type(0)));
        }
        searches.add(args.get(0));
        List<RexNode> compared = likeFirst(args.conversions(), searches);
        SqlType type = Conversions.commonType(compared);
        RexNode subject = args.conversions().toFamilyOf(compared.get(compared.size() - 1), type);
        List<RexNode> conditions = compared.subList(0, compared.size() - 1).stream()
                .map(search -> Expressions.test(
                        // The same where one side is not NULL, and quicker.
                        Expressions.constantValue(search) == null || Expressions.isNull(search)
                                ? SqlStdOperatorTable.IS_NOT_DISTINCT_FROM
                                : SqlStdOperatorTable.EQUALS,
                        TimeZones.comparable(subject),
                        TimeZones.comparable(args.conversions().toFamilyOf(search, type))))
                .toList();
        if (results.get(0).equals(Expressions.NULL)) {
            // A first result of NULL makes all of them text.
            results.replaceAll(result ->
                    Expressions.isUntyped(result) ? result : args.conversions().toText(result));
        }
        return unpadded(args, choose(args.conversions(), conditions, likeFirst(args.conversions(), results)));
    }

    private static Code oneOf(String text, List<Code> unified) {
        BigDecimal magnitude =
                unified.stream().map(Code::magnitude).reduce(BigDecimal::max).orElseThrow();
        return Code.of(text, new Width(unified.get(0).type(), magnitude));
    }
}
