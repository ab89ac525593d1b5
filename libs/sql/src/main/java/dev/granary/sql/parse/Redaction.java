package dev.granary.sql.parse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps passwords out of the SQL that is shown or kept. */
public final class Redaction {
    private static final String BEFORE_PASSWORD = "IDENTIFIED";
    private static final Pattern SECRET = Pattern.compile("(?i)" + BEFORE_PASSWORD + "[\\s\\u00A0\\uFEFF/-]");

    private static final Pattern LOGIN = Pattern.compile("(?i)\\b(CREATE|ALTER|PUBLIC)\\s+(DATABASE\\s+LINK|USER)\\b");
    private static final Pattern TO_STATEMENT_END =
            Pattern.compile(SECRET.pattern() + "(?:\"[^\"]*+\"|'[^']*+'|[^;])*+");

    private Redaction() {}

    /** True also where the words before the password are misspelt. */
    public static boolean mayHoldPassword(String sql) {
        return SECRET.matcher(sql).find() || LOGIN.matcher(sql).find();
    }

    /** The text up to the first place where a password could start. It need not be valid SQL. */
    public static String withoutPassword(String sql) {
        Matcher secret = SECRET.matcher(sql);
        return secret.find() ? sql.substring(0, secret.start() + BEFORE_PASSWORD.length()) + " BY *" : sql;
    }

    /** A script with each statement cut as {@link #withoutPassword} cuts one. */
    public static String withoutPasswords(String script) {
        return TO_STATEMENT_END.matcher(script).replaceAll(BEFORE_PASSWORD);
    }

    /** At most this many chars, and never half a character. */
    public static String cut(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(length - 1)) ? length - 1 : length);
    }
}
