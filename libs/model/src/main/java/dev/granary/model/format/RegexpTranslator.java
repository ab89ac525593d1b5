package dev.granary.model.format;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Rewrites a regular expression in Oracle's dialect as one in Java's. */
final class RegexpTranslator {
    /**
     * Always true, but reads a character, which {@link Regexp} counts. Every way to repeat or branch without reading one
     * passes through it.
     */
    private static final String STEP = "(?=(?s:.))";

    private static final int MAX_LENGTH = 512;

    /** A Unicode class takes RE2 over a thousand instructions, each time that it is repeated. */
    private static final int MAX_PLAIN_SIZE = 100;

    private static final Pattern QUANTIFIER = Pattern.compile("(?:[*+?]|\\{\\d+(?:,\\d*)?})\\??");
    private static final Pattern COUNT = Pattern.compile("\\d+");
    private static final Pattern NAMED = Pattern.compile("\\[([:.=])(.+?)\\1]");
    private static final String WORD = "\\p{L}\\p{Nd}_";
    private static final String SPACE = "\\t-\\r\\p{Z}";
    private static final Map<String, String> CLASSES = Map.ofEntries(
            Map.entry("alpha", "\\p{L}"),
            Map.entry("digit", "\\p{Nd}"),
            Map.entry("alnum", "\\p{L}\\p{Nd}"),
            Map.entry("upper", "\\p{Lu}"),
            Map.entry("lower", "\\p{Ll}"),
            Map.entry("space", SPACE),
            Map.entry("blank", "\\t\\p{Zs}"),
            Map.entry("punct", "!-/:-@\\[-`{-~\\p{P}"),
            Map.entry("cntrl", "\\p{Cc}"),
            Map.entry("xdigit", "0-9A-Fa-f"),
            Map.entry("print", "\\P{Cc}"),
            Map.entry("graph", "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}"));

    private final String pattern;
    private final String options;
    private final String step;
    private final StringBuilder java;
    private final Deque<Integer> openGroups = new ArrayDeque<>();
    private int groups;
    private int at;
    /** Where the last thing that can be repeated starts in the result, or -1. */
    private int atom = -1;

    private boolean repeated;

    /** Whether the last thing that can be repeated is one character. */
    private boolean single;

    /** How many characters and classes it has, with counted repeats written out; infinite if it is not {@linkplain #plain plain}. */
    private double plainSize;

    private RegexpTranslator(String pattern, String options, String step) {
        this.step = step;
        this.java = new StringBuilder(step);
        this.pattern = pattern;
        this.options = options;
    }

    /** The options are the letters of Oracle's match parameter. */
    static Pattern compile(String pattern, String options) {
        if (!options.matches("[icnmx]*")) {
            throw new GranaryException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The match parameter " + Texts.quote(options) + " may have only the letters i, c, n, m and x");
        } else if (pattern.length() > MAX_LENGTH) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED, "A regular expression may have at most " + MAX_LENGTH + " characters");
        }
        RegexpTranslator translator = new RegexpTranslator(pattern, options, STEP);

        try {
            return Pattern.compile(
                    translator.translate(), isAnyCase(options) ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0);
        } catch (PatternSyntaxException malformed) {
            throw translator.invalid("a range or a count is out of order, or too large");
        }
    }

    /**
     * The same expression without the counting, if RE2 reads it as Java does and finds the same groups: it has no back-reference,
     * repeats only single characters, and is small. The expression and its options must be valid.
     */
    static Optional<String> plain(String pattern, String options) {
        RegexpTranslator translator = new RegexpTranslator(pattern, options, "");
        String translated = translator.translate();
        // The two fold the case of some letters differently, and RE2 cannot look around.
        boolean alike = !isAnyCase(options) && !options.contains("m") && translator.plainSize <= MAX_PLAIN_SIZE;
        return alike ? Optional.of(translated) : Optional.empty();
    }

    private static boolean isAnyCase(String options) {
        return options.lastIndexOf('i') > options.lastIndexOf('c');
    }

    private String translate() {
        Matcher quantifier = QUANTIFIER.matcher(pattern);
        while (at < pattern.length()) {
            if (quantifier.region(at, pattern.length()).lookingAt()) {
                at = quantifier.end();
                repeat(quantifier.group());
            } else {
                int character = next();
                if (!(options.contains("x") && Character.isWhitespace(character))) {
                    add(character);
                }
            }
        }
        if (!openGroups.isEmpty()) {
            throw invalid("a parenthesis is not closed");
        }
        return java.toString();
    }

    private void repeat(String quantifier) {
        if (atom < 0) {
            throw invalid(Texts.quote(quantifier) + " follows nothing that it could repeat");
        } else if (repeated) {
            java.insert(atom, "(?:" + step).append(')');
        }
        if (repeated || !(single || quantifier.equals("?"))) {
            plainSize = Double.POSITIVE_INFINITY;
        }
        for (Matcher count = COUNT.matcher(quantifier); count.find(); ) {
            plainSize += Double.parseDouble(count.group());
        }
        java.append(quantifier);
        repeated = true;
    }

    private void add(int character) {
        boolean lines = options.contains("m");
        atom = java.length();
        repeated = false;
        single = character != ')';
        plainSize++;
        switch (character) {
            case '(' -> {
                openGroups.push(atom);
                groups++;
                java.append('(').append(step);
                atom = -1;
            }
            case '|' -> {
                java.append('|').append(step);
                atom = -1;
            }
            case ')' -> {
                if (openGroups.isEmpty()) {
                    throw invalid("a parenthesis is not opened");
                }
                atom = openGroups.pop();
                java.append(')');
            }
            case '^' -> java.append(counted(lines ? "(?:\\A|(?<=\\n))" : "\\A"));
            case '$' -> java.append(counted(lines ? "(?:\\z|(?=\\n))" : "\\z"));
            case '.' -> java.append(options.contains("n") ? "(?s:.)" : "[^\\n]");
            case '[' -> addList();
            case '\\' -> java.append(escaped(at < pattern.length() ? next() : '\\'));
            default -> java.append(literal(character));
        }
    }

    private String escaped(int character) {
        if (character >= '1' && character <= '9') {
            if (character - '0' > groups) {
                throw invalid("there is no group " + Character.toString(character) + " before its use");
            }
            plainSize = Double.POSITIVE_INFINITY;
            return counted("\\" + Character.toString(character));
        }
        return switch (character) {
            case 'd' -> "\\p{Nd}";
            case 'D' -> "\\P{Nd}";
            case 'w' -> "[" + WORD + "]";
            case 'W' -> "[^" + WORD + "]";
            case 's' -> "[" + SPACE + "]";
            case 'S' -> "[^" + SPACE + "]";
            case 'A' -> counted("\\A");
            case 'z' -> counted("\\z");
            case 'Z' -> {
                plainSize = Double.POSITIVE_INFINITY;
                yield counted("(?d:\\Z)");
            }
            default -> literal(character);
        };
    }

    /** In a list a backslash is an ordinary character, and so is a bracket that comes first. */
    private void addList() {
        boolean negated = Texts.has(pattern, at, '^');
        java.append(negated ? "[^" : "[");
        at += negated ? 1 : 0;
        Matcher named = NAMED.matcher(pattern);
        do {
            if (at == pattern.length()) {
                throw invalid("a bracket is not closed");
            } else if (named.region(at, pattern.length()).lookingAt()) {
                at = named.end();
                java.append(classOf(named));
            } else {
                java.append(literal(next()));
                if (Texts.has(pattern, at, '-') && at + 1 < pattern.length() && !Texts.has(pattern, at + 1, ']')) {
                    at++;
                    java.append('-').append(literal(next()));
                }
            }
        } while (!Texts.has(pattern, at, ']'));
        at++;
        java.append(']');
    }

    private String classOf(Matcher named) {
        if (!named.group(1).equals(":")) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED, "Equivalence classes and collating elements are not supported");
        }
        String members = CLASSES.get(named.group(2));
        if (members == null) {
            throw invalid("there is no class " + Texts.quote(named.group()));
        }
        return members;
    }

    private int next() {
        int character = pattern.codePointAt(at);
        at += Character.charCount(character);
        return character;
    }

    private String counted(String mayBeEmpty) {
        single = false;
        return "(?:" + step + mayBeEmpty + ")";
    }

    private static String literal(int character) {
        return "\\x{" + Integer.toHexString(character) + "}";
    }

    private GranaryException invalid(String reason) {
        return new GranaryException(
                ErrorCode.INVALID_REGEXP,
                "The regular expression " + Texts.quote(pattern) + " is not valid: " + reason);
    }
}
