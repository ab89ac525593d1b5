package dev.granary.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Queries from the SQL files, with words dropped or swapped, either run or fail as the user's mistake, with a position. */
@ExtendWith(SharedServers.Resolver.class)
class DamagedSqlTest {
    private static final int STATEMENTS = Integer.getInteger("granary.random.statements", 1500);
    private static final String TABLES = "emp|dept|staff|roads|shops|takings|yearly";
    private static final Pattern WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|[\\w.]+|\\|\\||[<>]=|<>|\\S");
    private static final Pattern VALUE = Pattern.compile("'.*|[0-9].*|NULL|[a-z.]+");
    private static final List<String> VALUES = List.of(
            "NULL",
            "''",
            "'x'",
            "'1'",
            "0",
            "-1",
            "0.5",
            "1e30",
            "1e-30",
            "1d",
            "2f",
            "TRUE",
            "SYSDATE",
            "SYSTIMESTAMP",
            "HEXTORAW('AB')",
            "id",
            "name",
            "pay",
            "hired",
            "(SELECT MAX(pay) FROM emp)",
            "ROWNUM",
            "LEVEL",
            "PRIOR id",
            "CV()",
            "COUNT(*)",
            "RANK() OVER (ORDER BY 1)",
            "INTERVAL '1' DAY");

    @Test
    void onlyClearErrorsComeOut(SharedServers servers) throws IOException {
        Random random = new Random(Long.getLong("granary.random.seed", 1));
        SoftAssertions checks = new SoftAssertions();
        int ran = 0;
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            List<String> queries = new ArrayList<>();
            for (SqlFile.Case sample : SqlFile.all().stream()
                    // Files that sign in as other users have tables of their own under the same names.
                    .filter(file -> file.cases().stream()
                            .noneMatch(sample -> sample.sql().startsWith("CONNECT ")))
                    .flatMap(file -> file.cases().stream())
                    .toList()) {
                if (sample.sql().matches("(?s)(CREATE TABLE|INSERT INTO) (" + TABLES + ") .*")) {
                    session.query(ownTables(sample.sql()));
                } else if (sample.sql().matches("(?s)(SELECT|WITH) .*FROM (dual|" + TABLES + ").*")) {
                    queries.add(sample.sql());
                }
            }
            for (int i = 0; i < STATEMENTS; i++) {
                String sql = ownTables(damage(queries.get(random.nextInt(queries.size())), random));
                try {
                    session.query(sql);
                    ran++;
                } catch (GranaryException error) {
                    checks.assertThat(error.code().fault()).as(sql).isEqualTo(ErrorCode.Fault.USER);
                    checks.assertThat(error.position()).as(sql).isNotNull();
                }
            }
        }
        checks.assertAll();
        assertThat(ran).as("statements that still ran").isBetween(STATEMENTS / 10, STATEMENTS * 9 / 10);
    }

    private static String ownTables(String sql) {
        return sql.replaceAll("\\b(" + TABLES + ")\\b", "$1_damaged");
    }

    /** Mostly swaps one value for another, since that gets past the parser and tries the type rules. */
    private static String damage(String sql, Random random) {
        List<String> words = new ArrayList<>(
                WORD.matcher(sql).results().map(found -> found.group()).toList());
        int at = random.nextInt(words.size());
        switch (random.nextInt(6)) {
            case 0 -> words.remove(at);
            case 1 -> words.set(at, words.get(random.nextInt(words.size())));
            default -> {
                int[] values = IntStream.range(0, words.size())
                        .filter(i -> VALUE.matcher(words.get(i)).matches())
                        .toArray();
                words.set(values[random.nextInt(values.length)], VALUES.get(random.nextInt(VALUES.size())));
            }
        }
        return String.join(" ", words);
    }
}
