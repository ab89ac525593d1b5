package dev.granary.model.format;

import dev.granary.model.error.GranaryException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A regular expression that means the same to RE2, the engine's own matcher, which is several times as fast as a call of {@link Regexp}.
 *
 * @param text in RE2's syntax
 */
public record PlainRegexp(String text, int groups, boolean mayMatchEmpty) {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.?)", Pattern.DOTALL);

    /** Gives nothing for any other expression, or for a faulty one, whose error is left to the first search. */
    public static Optional<PlainRegexp> of(String pattern, String options) {
        try {
            RegexpTranslator.compile(pattern, options);
        } catch (GranaryException faulty) {
            return Optional.empty();
        }
        return RegexpTranslator.plain(pattern, options).map(text -> {
            // Every anchor holds in an empty text.
            Matcher empty = Pattern.compile(text).matcher("");
            return new PlainRegexp(text, empty.groupCount(), empty.find());
        });
    }

    /** Whether RE2 replaces all matches alike. It passes over some empty ones, and refuses other escapes. */
    public boolean replacesAlike(String replacement) {
        return !mayMatchEmpty
                && ESCAPE.matcher(replacement)
                        .results()
                        .map(escape -> escape.group(1))
                        .allMatch(escaped -> escaped.equals("\\")
                                || (escaped.matches("[1-9]") && Integer.parseInt(escaped) <= groups));
    }
}
