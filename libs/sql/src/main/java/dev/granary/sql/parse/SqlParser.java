package dev.granary.sql.parse;

import com.google.common.primitives.Ints;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import dev.granary.model.type.SqlType;
import dev.granary.sql.grammar.OracleSqlLexer;
import dev.granary.sql.grammar.OracleSqlParser;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.StatementContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Turns text into parse trees, within limits that keep parsing and planning quick. */
public final class SqlParser {
    public static final int MAX_LENGTH = 4_000_000;
    public static final int MAX_TOKENS = 500_000;
    public static final int MAX_NESTING = 100;

    private SqlParser() {}

    public static StatementContext statement(SqlText text) {
        return parse(text, OracleSqlParser::singleStatement).statement();
    }

    public static boolean isRollback(SqlText text) {
        return startsWith(text, OracleSqlLexer.ROLLBACK) && statement(text) instanceof OracleSqlParser.RollbackContext;
    }

    public static boolean isCommit(SqlText text) {
        return startsWith(text, OracleSqlLexer.COMMIT) && statement(text) instanceof OracleSqlParser.CommitContext;
    }

    /** Whether it is a query, EXPLAIN or DESCRIBE, by its first word. */
    public static boolean returnsRows(SqlText text) {
        return startsWith(
                text,
                OracleSqlLexer.SELECT,
                OracleSqlLexer.WITH,
                OracleSqlLexer.OPEN,
                OracleSqlLexer.EXPLAIN,
                OracleSqlLexer.DESC,
                OracleSqlLexer.DESCRIBE);
    }

    /** Spares the parse of other statements, whose plans may be cached. */
    private static boolean startsWith(SqlText text, int... keywords) {
        return Ints.contains(
                keywords,
                new OracleSqlLexer(CharStreams.fromString(text.sql()))
                        .nextToken()
                        .getType());
    }

    public static QueryContext query(String sql) {
        return parse(SqlText.of(sql), OracleSqlParser::singleQuery).query();
    }

    public static ExpressionContext expression(String sql) {
        return parse(SqlText.of(sql), OracleSqlParser::singleExpression).expression();
    }

    /** An expression without the comments around it, so that it can stand inside another. */
    public static String withoutMargins(String expression) {
        return Syntax.source(expression(expression));
    }

    public static QualifiedNameContext name(String sql) {
        return parse(SqlText.of(sql), OracleSqlParser::singleName).qualifiedName();
    }

    public static SqlType dataType(String sql) {
        return DataTypes.of(parse(SqlText.of(sql), OracleSqlParser::singleType).dataType());
    }

    /** Names with commas between them, each as it would be written in SQL. */
    public static List<ObjectName> objectNames(String sql, String defaultSchema) {
        return parse(SqlText.of(sql), OracleSqlParser::nameList).qualifiedName().stream()
                .map(name -> Syntax.objectName(name, defaultSchema))
                .toList();
    }

    /** How many values a statement's bind parameters take. */
    public static int parameterCount(String sql) {
        List<String> written = tokenize(SqlText.of(sql)).getTokens().stream()
                .filter(token -> token.getType() == OracleSqlLexer.PARAMETER)
                .map(SqlParser::parameterName)
                .toList();
        return Set.copyOf(written).size();
    }

    /** Each ? is a parameter of its own. */
    public static String parameterName(Token token) {
        return token.getText().equals("?")
                ? "?" + token.getStartIndex()
                : token.getText().toUpperCase(Locale.ROOT);
    }

    /** A name of one part, as it would be written in SQL. */
    public static String identifier(String sql) {
        List<IdentifierContext> parts = name(sql).identifier();
        if (parts.size() > 1) {
            throw Syntax.error(parts.get(1), ErrorCode.SYNTAX_ERROR, "The name " + sql + " has too many parts");
        }
        return Syntax.name(parts.get(0));
    }

    static Optional<Position> onlyDivision(SqlText text) {
        List<Token> slashes = tokenize(text).getTokens().stream()
                .filter(token -> token.getType() == OracleSqlLexer.SLASH)
                .toList();
        return slashes.size() == 1 ? Optional.of(Syntax.position(slashes.get(0))) : Optional.empty();
    }

    private static <T> T parse(SqlText text, Function<OracleSqlParser, T> rule) {
        CommonTokenStream tokens = tokenize(text);
        OracleSqlParser parser = new OracleSqlParser(tokens);
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        try {
            return rule.apply(parser);
        } catch (ParseCancellationException maybeValid) {
            // The quick mode ignores context, so it rejects a few valid statements.
            parser.reset();
            parser.getInterpreter().setPredictionMode(PredictionMode.LL);
        }
        try {
            return rule.apply(parser);
        } catch (ParseCancellationException invalid) {
            throw SyntaxErrors.describe((RecognitionException) Objects.requireNonNull(invalid.getCause()), tokens);
        }
    }

    private static CommonTokenStream tokenize(SqlText text) {
        if (text.sql().length() > MAX_LENGTH) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A statement may have at most " + MAX_LENGTH + " characters",
                    text.start(),
                    null);
        }
        OracleSqlLexer lexer = new OracleSqlLexer(CharStreams.fromString(text.sql()));
        lexer.setLine(text.start().line());
        lexer.setCharPositionInLine(text.start().column() - 1);
        CommonTokenStream tokens = new CommonTokenStream(lexer);
        tokens.fill();
        if (tokens.size() > MAX_TOKENS) {
            throw Syntax.error(
                    tokens.get(MAX_TOKENS),
                    ErrorCode.LIMIT_EXCEEDED,
                    "A statement may have at most " + MAX_TOKENS + " words and symbols");
        }
        Deque<Integer> open = new ArrayDeque<>();
        for (Token token : tokens.getTokens()) {
            int type = token.getType();
            if (type == OracleSqlLexer.OPEN || type == OracleSqlLexer.CASE || type == OracleSqlLexer.EXPLAIN) {
                open.push(type);
            } else if (type == OracleSqlLexer.CLOSE
                    || (type == OracleSqlLexer.END && Objects.equals(open.peek(), OracleSqlLexer.CASE))) {
                open.poll();
            }
            if (open.size() > MAX_NESTING) {
                throw Syntax.error(
                        token,
                        ErrorCode.LIMIT_EXCEEDED,
                        "Parentheses and CASE may be nested at most " + MAX_NESTING + " deep");
            }
        }
        return tokens;
    }
}
