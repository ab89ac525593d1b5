package dev.granary.sql.bind;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.format.Zones;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.ConditionalFunctions;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.function.DateArithmetic;
import dev.granary.sql.function.DateFunctions;
import dev.granary.sql.function.RoundedFactors;
import dev.granary.sql.function.TextFunctions;
import dev.granary.sql.function.TimeZones;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.CaseExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.CastContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
import dev.granary.sql.grammar.OracleSqlParser.ConjunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.DatetimeLiteralContext;
import dev.granary.sql.grammar.OracleSqlParser.DatetimeSuffixContext;
import dev.granary.sql.grammar.OracleSqlParser.ExistsContext;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.ExtractContext;
import dev.granary.sql.grammar.OracleSqlParser.FactorContext;
import dev.granary.sql.grammar.OracleSqlParser.FunctionCallContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.IntervalLiteralContext;
import dev.granary.sql.grammar.OracleSqlParser.KeywordLiteralContext;
import dev.granary.sql.grammar.OracleSqlParser.NegationContext;
import dev.granary.sql.grammar.OracleSqlParser.NumberLiteralContext;
import dev.granary.sql.grammar.OracleSqlParser.ParameterContext;
import dev.granary.sql.grammar.OracleSqlParser.ParenthesizedContext;
import dev.granary.sql.grammar.OracleSqlParser.PrimaryContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.ScalarQueryContext;
import dev.granary.sql.grammar.OracleSqlParser.ScoreContext;
import dev.granary.sql.grammar.OracleSqlParser.StringLiteralContext;
import dev.granary.sql.grammar.OracleSqlParser.TermContext;
import dev.granary.sql.grammar.OracleSqlParser.TrimContext;
import dev.granary.sql.grammar.OracleSqlParser.ValueContext;
import dev.granary.sql.grammar.OracleSqlParser.WhenClauseContext;
import dev.granary.sql.parse.DataTypes;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/** Binds values. Conditions are {@link ConditionBinder}'s, and function calls {@link CallBinder}'s. */
final class ExpressionBinder extends OracleSqlBaseVisitor<RexNode> {
    static final int MAX_CHAIN = 200;
    private static final int MAX_SUFFIXES = 10;

    private final Scope scope;
    private final Clause clause;
    private final Function<IdentifierContext, Optional<RexNode>> aliases;
    private final Binding binding;

    ExpressionBinder(Scope scope, Clause clause) {
        this(scope, clause, name -> Optional.empty());
    }

    /** The aliases are the select list's, which hide columns of the same name. */
    ExpressionBinder(Scope scope, Clause clause, Function<IdentifierContext, Optional<RexNode>> aliases) {
        this.scope = scope;
        this.clause = clause;
        this.aliases = aliases;
        this.binding = scope.binding();
    }

    /** For expressions that can name no column. */
    static ExpressionBinder standalone(Binding binding, Clause clause) {
        return new ExpressionBinder(new Scope(binding, Relation.nothing(), Surroundings.NONE), clause);
    }

    Scope scope() {
        return scope;
    }

    Clause clause() {
        return clause;
    }

    ExpressionBinder in(Clause other) {
        return new ExpressionBinder(scope, other, aliases);
    }

    RexNode bind(ParserRuleContext node) {
        return Syntax.at(node.start, () -> node.accept(this));
    }

    RexNode condition(ParserRuleContext node) {
        return Syntax.at(node.start, () -> binding.conversions.toCondition(bind(node)));
    }

    void requireQueriesAllowed(ParserRuleContext where, String what) {
        if (!clause.allowsQueries()) {
            throw Syntax.error(where, ErrorCode.MISPLACED_FUNCTION, what + " is not allowed in " + clause.name());
        }
    }

    /** Binds a query within this expression's scope. */
    NestedQuery nested(QueryContext query) {
        requireQueriesAllowed(query, "A sub-query");
        Correlation correlation = new Correlation(scope, binding);
        RelNode rel = new QueryBinder(binding)
                .bind(query, scope.surroundings().within(correlation))
                .rel();
        return new NestedQuery(rel, correlation.outerIds());
    }

    record NestedQuery(RelNode rel, Map<RexNode, Integer> outerIds) {
        RexNode use(Meaning.Use use, SqlType type, List<RexNode> compared) {
            List<RexNode> operands =
                    Stream.concat(compared.stream(), outerIds.keySet().stream()).toList();
            return Expressions.call(new Meaning.SubQuery(use, rel, List.copyOf(outerIds.values())), type, operands);
        }
    }

    @Override
    public RexNode visitExpression(ExpressionContext node) {
        return node.OR().isEmpty()
                ? visit(node.conjunction(0))
                : Expressions.or(
                        node.conjunction().stream().map(this::condition).toList());
    }

    @Override
    public RexNode visitConjunction(ConjunctionContext node) {
        return node.AND().isEmpty()
                ? visit(node.negation(0))
                : Expressions.and(node.negation().stream().map(this::condition).toList());
    }

    @Override
    public RexNode visitNegation(NegationContext node) {
        if (node.NOT().isEmpty() && node.test() == null) {
            return visit(node.value());
        }
        RexNode condition = node.test() == null
                ? condition(node.value())
                : Syntax.at(node.test().start, () -> node.test().accept(new ConditionBinder(this, node.value())));
        return node.NOT().size() % 2 == 0 ? condition : Expressions.not(condition);
    }

    @Override
    public RexNode visitValue(ValueContext node) {
        return chain(node.term(), node.operators);
    }

    @Override
    public RexNode visitTerm(TermContext node) {
        return chain(node.factor(), node.operators);
    }

    private RexNode chain(List<? extends ParserRuleContext> operands, List<Token> operators) {
        if (operators.size() > MAX_CHAIN) {
            throw Syntax.error(
                    operators.get(MAX_CHAIN),
                    ErrorCode.LIMIT_EXCEEDED,
                    "At most " + MAX_CHAIN + " operators may follow each other; group some with parentheses");
        }
        RexNode result = bind(operands.get(0));
        for (int i = 0; i < operators.size(); i++) {
            Token operator = operators.get(i);
            RexNode left = result;
            RexNode right = bind(operands.get(i + 1));
            result = Syntax.at(operator, () -> switch (operator.getText()) {
                case "+" -> binding.arithmetic.add(left, right);
                case "-" -> binding.arithmetic.subtract(left, right);
                case "*" -> RoundedFactors.multiply(binding.arithmetic, left, right, scope.rows());
                case "/" -> RoundedFactors.divide(binding.arithmetic, left, right, scope.rows());
                default -> TextFunctions.concat(binding.conversions, List.of(left, right));
            });
        }
        return result;
    }

    @Override
    public RexNode visitFactor(FactorContext node) {
        if (node.datetimeSuffix().size() > MAX_SUFFIXES) {
            throw Syntax.error(
                    node, ErrorCode.LIMIT_EXCEEDED, "At most " + MAX_SUFFIXES + " time zones may follow a value");
        }
        RexNode value = scope.special(node, this).orElseGet(() -> visit(node.primary()));
        for (DatetimeSuffixContext suffix : node.datetimeSuffix()) {
            value = withSuffix(value, suffix);
        }
        if (node.signs.isEmpty()) {
            return value;
        }
        long minuses =
                node.signs.stream().filter(sign -> sign.getText().equals("-")).count();
        return minuses % 2 == 1 ? binding.arithmetic.negate(value) : binding.conversions.toNumeric(value);
    }

    private RexNode withSuffix(RexNode value, DatetimeSuffixContext suffix) {
        Conversions conversions = binding.conversions;
        if (suffix.AT() != null) {
            return TimeZones.at(
                    conversions,
                    value,
                    suffix.LOCAL() != null ? TimeZones.sessionZone(conversions) : bind(suffix.primary()));
        } else if (suffix.intervalFields().YEAR() != null) {
            throw Syntax.error(
                    suffix,
                    ErrorCode.NOT_SUPPORTED,
                    "A difference as YEAR TO MONTH is not supported; use MONTHS_BETWEEN");
        }
        RexNode interval = Expressions.is(value, DateArithmetic.DAYS_BETWEEN)
                ? DateArithmetic.elapsed(
                        Expressions.operands(value).get(0),
                        Expressions.operands(value).get(1))
                : value;
        return conversions.cast(interval, DataTypes.interval(suffix.intervalFields()));
    }

    @Override
    public RexNode visitNumberLiteral(NumberLiteralContext node) {
        return LiteralBinder.number(node.getText());
    }

    @Override
    public RexNode visitStringLiteral(StringLiteralContext node) {
        return LiteralBinder.text(Syntax.string(node.start));
    }

    @Override
    public RexNode visitKeywordLiteral(KeywordLiteralContext node) {
        return node.NULL() != null
                ? Expressions.NULL
                : Expressions.constant(new Datum.Bool(node.TRUE() != null), SqlType.BOOLEAN);
    }

    @Override
    public RexNode visitDatetimeLiteral(DatetimeLiteralContext node) {
        return LiteralBinder.datetime(node);
    }

    @Override
    public RexNode visitIntervalLiteral(IntervalLiteralContext node) {
        return LiteralBinder.interval(node);
    }

    @Override
    public RexNode visitParameter(ParameterContext node) {
        return binding.parameter(node.start);
    }

    @Override
    public RexNode visitCaseExpression(CaseExpressionContext node) {
        RexNode subject = node.operand == null ? null : bind(node.operand);
        List<RexNode> conditions = new ArrayList<>();
        List<RexNode> results = new ArrayList<>();
        for (WhenClauseContext when : node.whenClause()) {
            ExpressionContext test = when.expression(0);
            conditions.add(
                    subject == null
                            ? condition(test)
                            : Syntax.at(
                                    test.start,
                                    () -> binding.comparisons.compare(
                                            SqlStdOperatorTable.EQUALS, subject, bind(test))));
            results.add(bind(when.expression(1)));
        }
        results.add(node.otherwise == null ? Expressions.NULL : bind(node.otherwise));
        return ConditionalFunctions.choose(binding.conversions, conditions, results);
    }

    @Override
    public RexNode visitCast(CastContext node) {
        return CastBinder.bind(this, node);
    }

    @Override
    public RexNode visitExtract(ExtractContext node) {
        return DateFunctions.extract(binding.conversions, Syntax.name(node.identifier()), bind(node.expression()));
    }

    @Override
    public RexNode visitTrim(TrimContext node) {
        String function = node.LEADING() != null ? "ltrim" : "trim";
        return TextFunctions.trim(
                node.TRAILING() != null ? "rtrim" : function,
                binding.conversions.toText(bind(node.source)),
                node.characters == null ? Expressions.text(" ") : binding.conversions.toText(bind(node.characters)));
    }

    @Override
    public RexNode visitExists(ExistsContext node) {
        return nested(node.query()).use(Meaning.Use.EXISTS, SqlType.BOOLEAN, List.of());
    }

    @Override
    public RexNode visitScalarQuery(ScalarQueryContext node) {
        NestedQuery query = nested(node.query());
        List<SqlType> types = Types.of(query.rel());
        if (types.size() != 1) {
            throw Syntax.error(
                    node,
                    ErrorCode.WRONG_COLUMN_COUNT,
                    "A sub-query used as a value must have one column, not " + types.size());
        }
        return query.use(Meaning.Use.SCALAR, types.get(0), List.of());
    }

    @Override
    public RexNode visitParenthesized(ParenthesizedContext node) {
        List<ExpressionContext> items = node.expressionList().expression();
        if (items.size() > 1) {
            throw Syntax.error(node, ErrorCode.SYNTAX_ERROR, "A list of values can only be compared with IN, = or <>");
        }
        return visit(items.get(0));
    }

    @Override
    public RexNode visitColumnReference(ColumnReferenceContext node) {
        if (node.OUTER_JOIN() != null) {
            throw Syntax.error(node, ErrorCode.INVALID_OUTER_JOIN, "(+) is allowed only in the WHERE of a SELECT");
        }
        List<IdentifierContext> parts = node.qualifiedName().identifier();
        Optional<RexNode> alias = parts.size() == 1 ? aliases.apply(parts.get(0)) : Optional.empty();
        return alias.or(() -> Optional.ofNullable(scope.resolve(node.qualifiedName())))
                .or(() -> SequenceBinder.bind(binding, node, clause))
                .orElseGet(() -> pseudoColumn(node));
    }

    @Override
    public RexNode visitFunctionCall(FunctionCallContext node) {
        return new CallBinder(this, node).bind();
    }

    @Override
    public RexNode visitScore(ScoreContext node) {
        return new ScoringBinder(this, node.scoring()).bind();
    }

    private RexNode pseudoColumn(ColumnReferenceContext node) {
        String written = node.getText().toUpperCase(Locale.ROOT);
        return switch (written) {
            case "SYSDATE", "CURRENT_DATE", "SYSTIMESTAMP", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP" ->
                TimeZones.now(binding.conversions, written);
            case "SESSIONTIMEZONE" -> TimeZones.sessionZone(binding.conversions);
            case "DBTIMEZONE" -> Expressions.text(Zones.UTC);
            case "DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER" -> Expressions.scn();
            case "BINARY_DOUBLE_NAN", "BINARY_FLOAT_NAN", "BINARY_DOUBLE_INFINITY", "BINARY_FLOAT_INFINITY" ->
                Expressions.constant(
                        new Datum.Real(written.endsWith("NAN") ? Double.NaN : Double.POSITIVE_INFINITY),
                        written.contains("FLOAT") ? SqlType.BINARY_FLOAT : SqlType.BINARY_DOUBLE);
            case "USER" ->
                Expressions.constant(
                        Datum.of(binding.environment.user()),
                        new SqlType(SqlType.Kind.VARCHAR2, Syntax.MAX_NAME_LENGTH, 0, true));
            case "ROWNUM" -> throw Syntax.unsupported(node, "ROWNUM in " + clause.name());
            case "LEVEL", "CONNECT_BY_ISLEAF", "CONNECT_BY_ISCYCLE" ->
                throw Syntax.error(
                        node,
                        ErrorCode.MISPLACED_FUNCTION,
                        written + " needs a query with CONNECT BY, and is not allowed here");
            case "ROWID" -> throw Syntax.unsupported(node, written);
            default ->
                throw Syntax.error(
                        node,
                        ErrorCode.INVALID_IDENTIFIER,
                        "There is no column "
                                + String.join(
                                        ".", Syntax.names(node.qualifiedName().identifier())) + " here");
        };
    }

    /** The primary that is all of a node, or null if the node has operators. */
    static @Nullable PrimaryContext solePrimary(ParserRuleContext node) {
        ParserRuleContext inner = node;
        while (!(inner instanceof PrimaryContext)) {
            if (inner.getChildCount() != 1 || !(inner.getChild(0) instanceof ParserRuleContext child)) {
                return null;
            }
            inner = child;
        }
        return (PrimaryContext) inner;
    }

    /** The items of a parenthesised list, or else the node itself. */
    static List<? extends ParserRuleContext> items(ParserRuleContext node) {
        return solePrimary(node) instanceof ParenthesizedContext list
                ? list.expressionList().expression()
                : List.of(node);
    }
}
