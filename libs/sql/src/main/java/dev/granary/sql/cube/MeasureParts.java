package dev.granary.sql.cube;

import dev.granary.model.cube.Measure;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.FunctionCallContext;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.Interval;

/** A measure, as the sums, counts and extremes that can be stored for cells and merged for larger ones. */
public final class MeasureParts {
    private static final Set<String> MERGEABLE = Set.of("SUM", "COUNT", "AVG", "MIN", "MAX");

    /** An aggregate other than AVG. */
    record Part(String function, String argument) {
        static final Part ROWS = new Part("COUNT", "*");

        String sql() {
            return function + "(" + argument + ")";
        }

        /** The function that merges its results. */
        String merge() {
            return function.equals("COUNT") ? "SUM" : function;
        }
    }

    private final ExpressionContext expression;
    private final List<FunctionCallContext> calls = new ArrayList<>();
    private boolean rollsUp = true;

    public MeasureParts(Measure measure) {
        expression = SqlParser.expression(measure.sql());
        collect(expression);
    }

    /** False if it has an aggregate, such as COUNT(DISTINCT) or MEDIAN, that only the facts themselves can give. */
    public boolean rollsUp() {
        return rollsUp;
    }

    List<Part> parts() {
        List<Part> parts = new ArrayList<>();
        merged(part -> {
            parts.add(part);
            return "";
        });
        return parts;
    }

    /** The measure's SQL, with other text in the place of each part. */
    String merged(Function<Part, String> text) {
        CharStream source = expression.start.getInputStream();
        StringBuilder sql = new StringBuilder();
        int next = expression.start.getStartIndex();
        for (FunctionCallContext call : calls) {
            String function = Syntax.name(call.functionName());
            String argument = call.expression().isEmpty() ? "*" : Syntax.source(call.expression(0));
            sql.append(source.getText(Interval.of(next, call.start.getStartIndex() - 1)))
                    .append(
                            function.equals("AVG")
                                    ? "(%s / NULLIF(%s, 0))"
                                            .formatted(
                                                    text.apply(new Part("SUM", argument)),
                                                    text.apply(new Part("COUNT", argument)))
                                    : "(" + text.apply(new Part(function, argument)) + ")");
            next = call.stop.getStopIndex() + 1;
        }
        return sql.append(source.getText(Interval.of(next, expression.stop.getStopIndex())))
                .toString();
    }

    private void collect(ParserRuleContext node) {
        if (node instanceof FunctionCallContext call
                && MERGEABLE.contains(Syntax.name(call.functionName()))
                && call.DISTINCT() == null
                && call.UNIQUE() == null
                && call.keepRank() == null) {
            calls.add(call);
        } else {
            // A column that no such call holds is the argument of another aggregate.
            rollsUp &= !(node instanceof ColumnReferenceContext);
            node.getRuleContexts(ParserRuleContext.class).forEach(this::collect);
        }
    }
}
