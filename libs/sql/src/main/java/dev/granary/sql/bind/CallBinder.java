package dev.granary.sql.bind;

import dev.granary.model.error.ErrorCode;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.function.Aggregation;
import dev.granary.sql.function.Arguments;
import dev.granary.sql.function.ConversionErrors;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.function.FunctionTable;
import dev.granary.sql.function.ListAggregation;
import dev.granary.sql.function.Ordering;
import dev.granary.sql.function.Over;
import dev.granary.sql.grammar.OracleSqlParser.FunctionCallContext;
import dev.granary.sql.grammar.OracleSqlParser.KeepRankContext;
import dev.granary.sql.grammar.OracleSqlParser.OnOverflowContext;
import dev.granary.sql.grammar.OracleSqlParser.WindowContext;
import dev.granary.sql.parse.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;

/** Binds one function call, checking that it is written as its kind of function must be. */
final class CallBinder {
    private static final Set<String> MAY_IGNORE_NULLS = Set.of("FIRST_VALUE", "LAST_VALUE", "NTH_VALUE", "LAG", "LEAD");
    private static final Pattern MAY_KEEP = Pattern.compile("MIN|MAX|SUM|AVG|COUNT|VAR.*|STDDEV.*");
    private static final Pattern MAY_BE_DISTINCT = Pattern.compile(MAY_KEEP + "|LISTAGG|ANY_VALUE");
    private static final Pattern MAY_HAVE_DEFAULT =
            Pattern.compile("TO_(NUMBER|DATE|TIMESTAMP.*|BINARY_.*|..INTERVAL)");

    private final ExpressionBinder expressions;
    private final FunctionCallContext node;
    private final String name;
    private final boolean distinct;

    CallBinder(ExpressionBinder expressions, FunctionCallContext node) {
        this.expressions = expressions;
        this.node = node;
        this.name = Syntax.name(node.functionName());
        this.distinct = node.DISTINCT() != null || node.UNIQUE() != null;
    }

    static Optional<FunctionTable.Definition> definitionOf(FunctionCallContext call) {
        String name = Syntax.name(call.functionName());
        return call.WITHIN() == null ? FunctionTable.find(name) : FunctionTable.findOrdered(name);
    }

    RexNode bind() {
        if (node.functionName().DBMS_METADATA() != null) {
            checkClauses(FunctionTable.Usage.SCALAR);
            expressions.requireQueriesAllowed(node, "DBMS_METADATA");
            return new DictionaryBinder(expressions.scope().binding())
                    .metadata(
                            node,
                            node.expression().stream().map(expressions::bind).toList());
        } else if (name.equals(ContextBinder.FUNCTION)) {
            checkClauses(FunctionTable.Usage.SCALAR);
            return new ContextBinder(expressions.scope().binding())
                    .bind(
                            node,
                            node.expression().stream().map(expressions::bind).toList());
        }
        FunctionTable.Definition definition = definitionOf(node)
                .orElseThrow(() ->
                        Syntax.error(node, ErrorCode.INVALID_IDENTIFIER, name + " is not a function that Granary has"));
        checkArguments(definition);
        checkClauses(definition.usage());
        ExpressionBinder inner = binderOfArguments(definition.usage());
        List<RexNode> values = node.expression().stream().map(inner::bind).toList();
        Aggregation clauses = aggregation(inner);
        refuseNestedWindows(values, clauses);
        Conversions conversions = expressions.scope().binding().conversions;
        OnOverflowContext overflow = node.onOverflow();
        if (overflow != null && overflow.TRUNCATE() != null) {
            return ListAggregation.truncated(
                    new Arguments(values, conversions, clauses),
                    overflow.STRING() == null
                            ? "..."
                            : Syntax.string(overflow.STRING().getSymbol()),
                    overflow.WITHOUT() == null);
        } else if (node.onConversionError() != null) {
            return ConversionErrors.orDefault(
                    conversions,
                    first -> definition
                            .bind()
                            .apply(new Arguments(
                                    Stream.concat(
                                                    Stream.of(first),
                                                    values.stream().skip(1))
                                            .toList(),
                                    conversions,
                                    clauses)),
                    values.get(0),
                    inner.bind(node.onConversionError().value()));
        }
        return definition.bind().apply(new Arguments(values, conversions, clauses));
    }

    private ExpressionBinder binderOfArguments(FunctionTable.Usage usage) {
        Clause clause = expressions.clause();
        if (node.window() != null) {
            require(clause.allowsWindows(), "A window function is not allowed in " + clause.name());
            return expressions.in(Clause.WINDOW_ARGUMENT);
        } else if (usage.aggregates()) {
            require(clause.allowsAggregates(), name + " is not allowed in " + clause.name());
            return new ExpressionBinder(expressions.scope(), Clause.perRow("another aggregate"));
        }
        return expressions;
    }

    private Aggregation aggregation(ExpressionBinder inner) {
        KeepRankContext keep = node.keepRank();
        Ordering kept = WindowBinder.ordering(inner, keep == null ? null : keep.orderBy());
        Over over = node.window() == null ? null : WindowBinder.bind(inner, node.window());
        return new Aggregation(
                distinct,
                node.nullTreatment().stream().anyMatch(treatment -> treatment.IGNORE() != null),
                WindowBinder.ordering(inner, node.orderBy()),
                keep != null && keep.LAST() != null ? kept.reversed() : kept,
                over != null && node.LAST() != null ? over.reversed() : over);
    }

    private void refuseNestedWindows(List<RexNode> values, Aggregation clauses) {
        Over over = clauses.over();
        require(
                over == null
                        || Stream.of(
                                        values,
                                        over.partitionKeys(),
                                        over.order().keys(),
                                        clauses.within().keys(),
                                        clauses.keep().keys())
                                .flatMap(List::stream)
                                .noneMatch(operand -> Expressions.contains(operand, Meaning.Windowed.class)),
                "A window function cannot use the alias of another");
    }

    private void checkArguments(FunctionTable.Definition definition) {
        boolean star = node.getChild(2).getText().equals("*");
        int count = node.expression().size();
        if (count == 0 && star != name.equals("COUNT")) {
            throw Syntax.error(
                    node,
                    ErrorCode.WRONG_ARGUMENT_COUNT,
                    star ? "Only COUNT takes *" : "COUNT takes * or one argument");
        } else if (count < definition.minArguments() || count > definition.maxArguments()) {
            String range = definition.minArguments()
                    + (definition.maxArguments() > definition.minArguments() ? " to " + definition.maxArguments() : "");
            throw Syntax.error(
                    node, ErrorCode.WRONG_ARGUMENT_COUNT, name + " takes " + range + " arguments, not " + count);
        }
    }

    private void checkClauses(FunctionTable.Usage usage) {
        WindowContext window = node.window();
        boolean ordered = usage == FunctionTable.Usage.ORDERED_AGGREGATE || usage == FunctionTable.Usage.HYPOTHETICAL;
        require(node.WITHIN() == null || ordered, name + " does not take WITHIN GROUP");
        require(!distinct || MAY_BE_DISTINCT.matcher(name).matches(), name + " does not take DISTINCT");
        require(node.onOverflow() == null || name.equals("LISTAGG"), name + " does not take ON OVERFLOW");
        require(node.FROM() == null || name.equals("NTH_VALUE"), name + " does not take FROM FIRST or FROM LAST");
        require(
                node.onConversionError() == null
                        || MAY_HAVE_DEFAULT.matcher(name).matches(),
                name + " does not take ON CONVERSION ERROR");
        if (node.keepRank() != null) {
            require(MAY_KEEP.matcher(name).matches(), name + " does not take KEEP");
            require(!distinct, "KEEP does not go with DISTINCT");
            require(window == null || window.orderBy() == null, "With KEEP, OVER takes no ORDER BY");
        }
        require(
                node.nullTreatment().isEmpty() || MAY_IGNORE_NULLS.contains(name),
                name + " does not take IGNORE NULLS");
        switch (usage) {
            case SCALAR -> require(window == null, name + " does not take OVER");
            case AGGREGATE -> require(!name.startsWith("GROUPING") || window == null, name + " does not take OVER");
            case WHOLE_AGGREGATE, ORDERED_AGGREGATE ->
                require(
                        window == null || window.orderBy() == null,
                        "The OVER clause of " + name + " takes no ORDER BY");
            case HYPOTHETICAL -> require(window == null, name + " takes WITHIN GROUP or OVER, not both");
            case FRAMED_WINDOW -> require(window != null, name + " needs an OVER clause");
            case ORDERED_WINDOW ->
                require(
                        window != null && window.orderBy() != null && window.frame() == null,
                        name + " needs an OVER clause with ORDER BY and no frame");
            case WHOLE_WINDOW ->
                require(window != null && window.orderBy() == null, name + " needs an OVER clause without ORDER BY");
        }
    }

    private void require(boolean holds, String message) {
        if (!holds) {
            throw Syntax.error(node, ErrorCode.MISPLACED_FUNCTION, message);
        }
    }
}
