package dev.granary.model.format;

import dev.granary.model.error.GranaryException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A regular expression that means the same to RE2, the engine's own matcher, which is several times as fast as a call of {@link Regexp}.
 *
 * @param text in RE2's syntax
 */
public record PlainRegexp(String text, int groups, boolean mayMatchEmpty) {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.?)", Pattern.DOTALL);

    // These read a translated expression, in which every ordinary character is written by its number.
    private static final Pattern LIST = Pattern.compile("\\[[^]]*]");
    /** RE2 takes a count with a leading zero for text. */
    private static final Pattern PADDED_COUNT = Pattern.compile("(?:(?<!\\\\x)\\{|,)0\\d");
    /** The engine overlooks an anchor in the middle when it turns an expression into a LIKE. */
    private static final Pattern INNER_ANCHOR = Pattern.compile("[^(|]\\(\\?:\\\\A\\)|\\(\\?:\\\\z\\)[^)|]");

    /** Gives nothing for any other expression, or for a faulty one, whose error is left to the first search. */
    public static Optional<PlainRegexp> of(String pattern, String options) {
        try {
            RegexpTranslator.compile(pattern, options);
        } catch (GranaryException faulty) {
            return Optional.empty();
        }
        return RegexpTranslator.plain(pattern, options)
                .filter(text -> !isMisread(text))
                .map(text -> {
                    // Every anchor holds in an empty text.
                    Matcher empty = Pattern.compile(text).matcher("");
                    return new PlainRegexp(text, empty.groupCount(), empty.find());
                });
    }

    private static boolean isMisread(String text) {
        return PADDED_COUNT.matcher(text).find()
                || INNER_ANCHOR.matcher(text).find()
                || (text.contains("|") && LIST.matcher(text).results().anyMatch(list -> isCasePair(list.group())));
    }

    /** RE2 reads {@code [Aa]} as one letter in any case, and merges that wrongly with other alternatives. */
    private static boolean isCasePair(String list) {
        Predicate<String> holds = Pattern.compile(list).asMatchPredicate();
        List<String> members = IntStream.rangeClosed('A', 'z')
                .mapToObj(Character::toString)
                .filter(holds)
                .toList();
        return members.size() == 2 && members.get(0).equalsIgnoreCase(members.get(1));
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
