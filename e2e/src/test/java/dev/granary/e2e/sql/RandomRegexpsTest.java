package dev.granary.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A constant pattern, which the engine may match by itself, gives what the same pattern does when Java matches it. */
@ExtendWith(SharedServers.Resolver.class)
class RandomRegexpsTest {
    private static final int PATTERNS = Integer.getInteger("granary.random.patterns", 80);
    private static final List<String> LETTERS =
            List.of("a", "a", "b", "B", "1", "٣", "é", "😀", " ", "\n", "\u000b", "\u00a0", "_", "%", "\\", "[", "~");
    private static final List<String> ATOMS = List.of(
            "a",
            "a",
            "b",
            "é",
            "😀",
            ".",
            ".",
            "%",
            "_",
            " ",
            "\\\\",
            "\\d",
            "\\D",
            "\\w",
            "\\W",
            "\\s",
            "\\S",
            "[ab]",
            "[Bb]",
            "[^a]",
            "[]\\a-b]",
            "[[:punct:]]",
            "[^[:space:]1]",
            "[[:upper:]]",
            "[[:print:]]",
            "^",
            "$",
            "\\A",
            "\\z",
            "\\Z");
    private static final List<String> REPEATS =
            List.of("", "", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,}", "{01}");
    private static final List<String> OPTIONS = List.of("", "", "", "", "c", "n", "x", "m", "i");
    private static final List<String> REPLACEMENTS = List.of("", "-", "<\\1>", "\\\\", "\\0$1", "é\\");

    @Test
    void agreeWithJava(SharedServers servers) {
        Random random = new Random(Long.getLong("granary.random.seed", 1));
        try (GranaryClient session = servers.withCells(1).client().openSession()) {
            session.query("CREATE TABLE random_texts (t VARCHAR2(40), c CHAR(1))");
            session.query(Stream.generate(() -> Stream.generate(() -> pick(LETTERS, random))
                            .limit(random.nextInt(7))
                            .collect(Collectors.joining("", "('", "', 'c')")))
                    .limit(150)
                    .collect(Collectors.joining(", ", "INSERT INTO random_texts VALUES ", "")));
            for (int i = 0; i < PATTERNS; i++) {
                // With a column in the options, nothing about the pattern is known beforehand.
                String query = """
                        SELECT t, REGEXP_LIKE(t, '%1$s', #), REGEXP_SUBSTR(t, '%1$s', 1, 1, #), REGEXP_SUBSTR(t, '%1$s', 1, 1, #, 1),
                          REGEXP_REPLACE(t, '%1$s', '%2$s', 1, 0, #) FROM random_texts ORDER BY t""".formatted(pattern(random, 2), pick(REPLACEMENTS, random));
                String options = "'" + pick(OPTIONS, random) + "'";
                assertThat(session.query(query.replace("#", options)).rows())
                        .as(query + " with " + options)
                        .isEqualTo(session.query(query.replace("#", "c || " + options))
                                .rows());
            }
            session.query("DROP TABLE random_texts");
        }
    }

    private static String pattern(Random random, int depth) {
        StringBuilder pattern = new StringBuilder();
        for (int parts = 1 + random.nextInt(3); parts > 0; parts--) {
            if (depth > 0 && random.nextInt(4) == 0) {
                pattern.append('(')
                        .append(pattern(random, depth - 1))
                        .append(')')
                        .append(pick(List.of("", "", "?", "+"), random));
            } else {
                String atom = pick(ATOMS, random);
                // The option x leaves nothing of a blank to repeat.
                pattern.append(atom).append(atom.isBlank() ? "" : pick(REPEATS, random));
            }
            pattern.append(parts > 1 && random.nextInt(5) == 0 ? "|" : "");
        }
        return pattern.toString();
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
