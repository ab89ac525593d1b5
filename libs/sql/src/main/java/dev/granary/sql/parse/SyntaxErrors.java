package dev.granary.sql.parse;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.grammar.OracleSqlLexer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;

/** Words the parser's failures for people. */
final class SyntaxErrors {
    private static final int MAX_SHOWN = 40;
    private static final int MAX_ALTERNATIVES = 4;

    /** Oracle's statements and clauses that the grammar lacks, so that they are not called mistakes. */
    private static final Pattern MISSING_STATEMENT = Pattern.compile("(AUDIT|NOAUDIT|SET ROLE|BEGIN|DECLARE|ANALYZE"
            + "|SHOW|SET TRANSACTION|ALTER SESSION (ENABLE|DISABLE|FORCE)"
            + "|ALTER (TABLE|INDEX|SYSTEM|ROLE)"
            + "|(CREATE|DROP) (OR REPLACE )?((TEMPORARY|UNDO) TABLESPACE|PROFILE"
            + "|PROCEDURE|PACKAGE|TRIGGER|GLOBAL TEMPORARY))\\b");

    private static final Pattern MISSING_CLAUSE = Pattern.compile("\\b(MATCH_RECOGNIZE|VERSIONS BETWEEN"
            + "|FOR UPDATE|ORGANIZATION(?= (INDEX|HEAP))|RETURNING"
            + "|COLLATE|IS (NOT )?INFINITE|FILTER(?= \\( WHERE)|WINDOW(?= \\S+ AS)|MULTISET|CURSOR(?= \\()"
            + "|GENERATED(?= (ALWAYS|BY)))(?= |$)");

    private static final Pattern PACKAGED_CALL = Pattern.compile("[\\w$#]+ \\. [\\w$#]+ \\(");

    private SyntaxErrors() {}

    static GranaryException describe(RecognitionException failure, CommonTokenStream tokens) {
        Token token = failure.getOffendingToken();
        if (words(tokens, 0, 7).matches(".*(CREATE|ALTER) .*\\bLINK\\b.*")
                && words(tokens, 0, 7).contains("DATABASE")) {
            // It quotes no word, since that might be the password.
            return Syntax.error(
                    token,
                    ErrorCode.SYNTAX_ERROR,
                    "Write CREATE [PUBLIC] DATABASE LINK name CONNECT TO user IDENTIFIED BY \"password\" USING 'address',"
                            + " or ALTER and the same without USING");
        } else if (words(tokens, 0, 2).matches("(CREATE|ALTER) USER")) {
            return Syntax.error(
                    token,
                    ErrorCode.SYNTAX_ERROR,
                    "Write CREATE USER name IDENTIFIED BY \"password\", or ALTER USER name and its options; a password that is not a plain word needs double quotes");
        } else if (Redaction.mayHoldPassword(token.getInputStream().toString())) {
            return Syntax.error(
                    token, ErrorCode.SYNTAX_ERROR, "Unexpected text, which is not shown as it may be a password");
        } else if (token.getText().equals("@")) {
            return Syntax.error(
                    token, ErrorCode.NOT_SUPPORTED, "A database link can only be read, as table@link in FROM");
        }
        if (words(tokens, 0, 4).matches("CREATE (OR REPLACE )?FUNCTION\\b.*")) {
            return Syntax.error(
                    token,
                    ErrorCode.NOT_SUPPORTED,
                    "There is no PL/SQL; write CREATE FUNCTION name (parameters) RETURN TABLE (columns) AS LANGUAGE JAVA NAME 'class'");
        } else if (words(tokens, 0, 1).equals("LOCK")) {
            return Syntax.error(
                    token,
                    ErrorCode.NOT_SUPPORTED,
                    "Only one partition or subpartition can be locked, as in LOCK TABLE t PARTITION (p) IN SHARE MODE");
        }
        Matcher statement = MISSING_STATEMENT.matcher(words(tokens, 0, 5));
        if (statement.lookingAt()) {
            String form = statement.group().matches("ALTER (TABLE|INDEX)") ? "This form of " : "";
            return Syntax.error(tokens.get(0), ErrorCode.NOT_SUPPORTED, form + statement.group() + " is not supported");
        }
        Matcher clause = MISSING_CLAUSE.matcher(words(tokens, token.getTokenIndex() - 2, token.getTokenIndex() + 3));
        if (clause.find()) {
            return Syntax.error(token, ErrorCode.NOT_SUPPORTED, clause.group() + " is not supported");
        }
        int at = token.getTokenIndex();
        if (PACKAGED_CALL.matcher(words(tokens, at - 3, at + 1)).matches()) {
            return Syntax.error(
                    tokens.get(at - 3),
                    ErrorCode.INVALID_IDENTIFIER,
                    words(tokens, at - 3, at).replace(" ", "") + " is not a function that Granary has");
        } else if (words(tokens, at - 2, at + 1).matches("\\) OVER \\w+")) {
            return Syntax.error(
                    token, ErrorCode.NOT_SUPPORTED, "A named window is not supported; write it out, as in OVER (...)");
        }
        return Syntax.error(
                token,
                ErrorCode.SYNTAX_ERROR,
                switch (token.getType()) {
                    case OracleSqlLexer.UNCLOSED_STRING -> "This text has no closing quote";
                    case OracleSqlLexer.UNCLOSED_NAME -> "This name has no closing double quote";
                    case OracleSqlLexer.UNCLOSED_COMMENT -> "This comment has no closing */";
                    case Token.EOF -> "The statement ends too early" + expected(failure);
                    default -> "Unexpected " + shown(token) + hint(tokens, token, failure);
                });
    }

    private static String hint(CommonTokenStream tokens, Token token, RecognitionException failure) {
        boolean limit = words(tokens, token.getTokenIndex() - 1, token.getTokenIndex() + 1)
                .matches("LIMIT .*|.* LIMIT");
        if (limit) {
            return "; write FETCH FIRST n ROWS ONLY for LIMIT n";
        } else if (token.getText().equals("%")) {
            return "; write MOD(a, b) for a % b";
        }
        boolean columnName = words(tokens, 0, 2).equals("CREATE TABLE")
                && words(tokens, token.getTokenIndex() - 1, token.getTokenIndex() + 2)
                        .matches("[(,] [A-Z]+ (NUMBER|DATE|TIMESTAMP|(VAR)?CHAR2?|INT(EGER)?)");
        return columnName ? "; a reserved word can be a name only in double quotes" : expected(failure);
    }

    private static String expected(RecognitionException failure) {
        // A failed prediction knows what could follow its start, which is not where it failed.
        if (failure instanceof NoViableAltException) {
            return "";
        }
        List<Integer> types = failure.getExpectedTokens().toList();
        if (types.contains(OracleSqlLexer.IDENTIFIER)) {
            return types.contains(OracleSqlLexer.NUMBER_LITERAL) ? "; expected an expression" : "; expected a name";
        }
        List<String> names =
                types.stream().map(OracleSqlLexer.VOCABULARY::getLiteralName).toList();
        if (names.size() > MAX_ALTERNATIVES || names.stream().anyMatch(Objects::isNull)) {
            return "";
        }
        return "; expected " + String.join(" or ", names);
    }

    private static String shown(Token token) {
        String text = token.getText();
        return "'" + (text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text) + "'";
    }

    private static String words(CommonTokenStream tokens, int from, int to) {
        return tokens.getTokens().subList(Math.max(from, 0), Math.min(to, tokens.size())).stream()
                .map(token -> token.getType() == OracleSqlLexer.STRING
                        ? "''"
                        : token.getText().toUpperCase(Locale.ROOT))
                .collect(Collectors.joining(" "));
    }
}
