package dev.granary.sql.parse;

import dev.granary.model.error.Position;
import dev.granary.sql.grammar.OracleSqlLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/** Divides SQL text into statements. It needs only the lexer, so a client can use it too. */
public final class Script {
    private static final Pattern NO_COMMANDS = Pattern.compile("(?!)");
    private static final int COMMAND_START_LENGTH = 40;
    private static final Set<Integer> ONE_LINE =
            Set.of(OracleSqlLexer.EXEC, OracleSqlLexer.EXECUTE, OracleSqlLexer.DESC, OracleSqlLexer.DESCRIBE);

    private Script() {}

    /**
     * The statements of a script, which end at a semicolon, at a slash alone on its line, or with the text. As in
     * SQL*Plus, EXEC and DESCRIBE also end with their line, and a block only at its END.
     */
    public static List<SqlText> split(String script) {
        return split(script, NO_COMMANDS);
    }

    /** The same for a client with commands of its own, which start as the pattern says and take the rest of their line. */
    public static List<SqlText> split(String script, Pattern commands) {
        List<SqlText> statements = new ArrayList<>();
        scan(script, commands, statements);
        return statements;
    }

    /** Whether the text ends where a statement does, so that a shell can run it rather than ask for another line. */
    public static boolean isComplete(String script, Pattern commands) {
        return scan(script, commands, new ArrayList<>());
    }

    /** Collects the statements and returns whether the last of them has ended. */
    private static boolean scan(String script, Pattern commands, List<SqlText> statements) {
        OracleSqlLexer lexer = new OracleSqlLexer(CharStreams.fromString(script));
        Open open = null;
        for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
            if (open != null && open.endsWithLine() && token.getLine() > open.lastLine()) {
                statements.add(open.text());
                open = null;
            }
            boolean ends = (token.getType() == OracleSqlLexer.SEMICOLON && (open == null || !open.isInBlock()))
                    || (token.getType() == OracleSqlLexer.SLASH && isAlone(token));
            if (open == null && startsCommand(token, commands)) {
                statements.add(restOfLine(lexer, token));
            } else if (open == null) {
                open = ends ? null : new Open(token);
            } else if (ends) {
                statements.add(open.text());
                open = null;
            } else {
                open.add(token);
            }
        }
        if (open != null) {
            statements.add(open.text());
        }
        return open == null || open.endsWithLine();
    }

    private static boolean startsCommand(Token word, Pattern commands) {
        Interval start = Interval.of(word.getStartIndex(), word.getStartIndex() + COMMAND_START_LENGTH);
        return commands.matcher(word.getInputStream().getText(start)).lookingAt();
    }

    /** It makes no tokens, since a lone quote in a command must not open a text. */
    private static SqlText restOfLine(OracleSqlLexer lexer, Token first) {
        CharStream input = first.getInputStream();
        while (input.LA(1) != '\n' && input.LA(1) != CharStream.EOF) {
            lexer.getInterpreter().consume(input);
        }
        String line = input.getText(Interval.of(first.getStartIndex(), input.index() - 1));
        return new SqlText(line.stripTrailing(), startOf(first));
    }

    private static Position startOf(Token token) {
        return new Position(token.getLine(), token.getCharPositionInLine() + 1);
    }

    /** A statement that has begun. */
    private static final class Open {
        private final Token first;
        private Token last;
        private int depth;

        Open(Token first) {
            this.first = first;
            this.last = first;
        }

        void add(Token token) {
            last = token;
            depth += token.getType() == OracleSqlLexer.OPEN ? 1 : token.getType() == OracleSqlLexer.CLOSE ? -1 : 0;
        }

        boolean isInBlock() {
            return first.getType() == OracleSqlLexer.BEGIN
                    && !last.equals(first)
                    && last.getType() != OracleSqlLexer.END;
        }

        boolean endsWithLine() {
            return ONE_LINE.contains(first.getType()) && !last.equals(first) && depth <= 0;
        }

        int lastLine() {
            return last.getLine();
        }

        SqlText text() {
            String sql = first.getInputStream().getText(Interval.of(first.getStartIndex(), last.getStopIndex()));
            return new SqlText(sql, startOf(first));
        }
    }

    private static boolean isAlone(Token slash) {
        return isBlankToLineEnd(slash, -1) && isBlankToLineEnd(slash, 1);
    }

    private static boolean isBlankToLineEnd(Token token, int step) {
        CharStream input = token.getInputStream();
        for (int i = token.getStartIndex() + step; i >= 0 && i < input.size(); i += step) {
            String character = input.getText(Interval.of(i, i));
            if (character.equals("\n")) {
                return true;
            } else if (!character.isBlank()) {
                return false;
            }
        }
        return true;
    }
}
