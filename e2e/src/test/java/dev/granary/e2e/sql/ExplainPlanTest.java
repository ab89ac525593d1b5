package dev.granary.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.e2e.SharedServers;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** EXPLAIN PLAN and a result's statistics say what ran where. */
@ExtendWith(SharedServers.Resolver.class)
class ExplainPlanTest {
    private static final String QUERY = """
            SELECT k.label, SUM(f.amount) FROM plan_facts f JOIN plan_kinds k ON f.kind = k.kind
            WHERE f.day_ >= DATE '2024-01-01' + 31 AND k.label <> 'odd' GROUP BY k.label""";

    @BeforeAll
    static void createTables(SharedServers servers) {
        for (int cells : List.of(1, 3)) {
            servers.withCells(cells).client().query("""
                    CREATE TABLE plan_kinds AS SELECT 0 kind, 'even' label FROM dual UNION ALL SELECT 1, 'odd' FROM dual;
                    CREATE TABLE plan_facts PARTITION BY RANGE (day_) (
                      PARTITION jan VALUES LESS THAN (DATE '2024-02-01'), PARTITION feb VALUES LESS THAN (DATE '2024-03-01'),
                      PARTITION mar VALUES LESS THAN (DATE '2024-04-01'), PARTITION apr VALUES LESS THAN (DATE '2024-05-01'))
                    AS WITH two AS (SELECT * FROM plan_kinds), many AS (SELECT 1 x FROM two a, two b, two c, two d, two e, two f, two g)
                    SELECT DATE '2024-01-01' + MOD(n, 120) day_, MOD(n, 2) kind, n amount
                    FROM (SELECT ROW_NUMBER() OVER (ORDER BY a.x) n FROM many a, many b)""");
        }
    }

    @Test
    void oneCellRunsTheWholeQuery(SharedServers servers) {
        try (GranaryClient session = servers.withCells(1).client().openSession()) {
            List<String> plan = Answers.lines(session.query("EXPLAIN PLAN FOR " + QUERY));
            assertThat(steps(plan))
                    .containsExactly(
                            "SELECT STATEMENT on coordinator",
                            "GATHER on coordinator",
                            "GROUP BY on 1 cell",
                            "JOIN on 1 cell",
                            "TABLE ACCESS STORAGE FULL on 1 cell",
                            "TABLE ACCESS STORAGE FULL on 1 cell");
            assertThat(plan)
                    .contains(
                            "   4 - storage: DAY_ >= DATE '2024-02-01'",
                            "   4 - partitions: 3 of 4 (FEB, MAR, APR)",
                            "   5 - storage: LABEL <> 'odd'");
            assertThat(Answers.lines(session.query("SELECT * FROM TABLE(DBMS_XPLAN.DISPLAY)")))
                    .isEqualTo(plan);
        }
    }

    @Test
    void threeCellsJoinAndAggregateTheirOwnShares(SharedServers servers) {
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            assertThat(steps(Answers.lines(Answers.without("duplicated_tables", session, "EXPLAIN PLAN FOR " + QUERY))))
                    .containsExactly(
                            "SELECT STATEMENT on coordinator",
                            "GROUP BY on coordinator",
                            "GATHER on coordinator",
                            "GROUP BY on 3 cells",
                            "JOIN on 3 cells",
                            "TABLE ACCESS STORAGE FULL on 3 cells",
                            "RECEIVE BROADCAST on 3 cells",
                            "TABLE ACCESS STORAGE FULL on 1 cell");
            List<String> plan = Answers.lines(session.query("EXPLAIN PLAN FOR " + QUERY));
            assertThat(plan).contains("   6 - duplicated on each cell").noneMatch(line -> line.contains("BROADCAST"));
        }
    }

    @Test
    void aJoinThatIsGatheredGetsGroupsRatherThanRows(SharedServers servers) {
        Result result = servers.withCells(3).client().query("""
                SELECT label, COUNT(amount), MIN(amount) FROM plan_kinds k
                LEFT JOIN plan_facts f ON f.kind = k.kind + 1 GROUP BY label ORDER BY label""");

        assertThat(Answers.lines(result)).containsExactly("even | 8192 | 1", "odd | 0 | NULL");
        assertThat(result.stats().bytesReturned()).isLessThan(16384);
    }

    @Test
    void anOuterJoinWhoseNullsALaterJoinDropsBecomesInner(SharedServers servers) {
        GranaryClient client = servers.withCells(1).client();
        String query = """
                SELECT COUNT(*) FROM plan_kinds k LEFT JOIN plan_facts f ON f.kind = k.kind + 1
                %s plan_kinds j ON j.kind = %s""";
        BiConsumer<String, Integer> keepsOuterJoins =
                (sql, count) -> assertThat(steps(Answers.lines(client.query("EXPLAIN PLAN FOR " + sql))))
                        .filteredOn(step -> step.contains("OUTER"))
                        .hasSize(count);
        keepsOuterJoins.accept(query.formatted("JOIN", "f.kind"), 0);
        keepsOuterJoins.accept(query.formatted("JOIN", "NVL(f.kind, 0)"), 1);
        keepsOuterJoins.accept(query.formatted("LEFT JOIN", "f.kind"), 2);
        assertThat(Answers.lines(client.query(query.formatted("JOIN", "f.kind"))))
                .containsExactly("8192");
        assertThat(Answers.lines(client.query(query.formatted("JOIN", "NVL(f.kind, 0)"))))
                .containsExactly("8193");
    }

    @Test
    void cellsReturnOnlyTheRowsThatAPageCanHold(SharedServers servers) {
        Result result = servers.withCells(3)
                .client()
                .query("SELECT amount FROM plan_facts ORDER BY amount DESC OFFSET 30 ROWS FETCH NEXT 2 ROWS ONLY");
        assertThat(Answers.lines(result)).containsExactly("16354", "16353");
        assertThat(result.stats().bytesReturned()).isLessThan(4096);
    }

    @Test
    void aDuplicatedTableIsReadAsEachStatementSeesIt(SharedServers servers) {
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            String count = "SELECT COUNT(*) FROM plan_facts JOIN plan_changing USING (kind)";
            session.query("CREATE TABLE plan_changing AS SELECT 0 kind FROM dual");
            assertThat(Answers.lines(session.query(count))).containsExactly("8192");
            session.query("INSERT INTO plan_changing VALUES (1)");
            assertThat(Answers.lines(session.query(count))).containsExactly("16384");
            session.query("ROLLBACK");
            assertThat(Answers.lines(session.query(count))).containsExactly("8192");
        }
    }

    @Test
    void rowsGoOnlyToTheCellOfTheirPartition(SharedServers servers) {
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            session.query(
                    "CREATE TABLE plan_days PARTITION BY HASH (n) PARTITIONS 3 AS SELECT day_ + 60 day_, MIN(amount) n FROM plan_facts GROUP BY day_");
            String query =
                    "SELECT COUNT(*), COUNT(f.day_), COUNT(d.day_) FROM plan_facts f FULL JOIN plan_days d ON d.day_ = f.day_";

            assertThat(steps(Answers.lines(session.query("EXPLAIN PLAN FOR " + query))))
                    .contains("JOIN FULL OUTER on 3 cells", "RECEIVE BY PARTITION on 3 cells");
            assertThat(Answers.lines(session.query(query)))
                    .containsExactly("16444 | 16384 | 8225")
                    .isEqualTo(Answers.lines(Answers.without("partition_wise", session, query)));
        }
    }

    @ParameterizedTest
    @CsvSource({"20, ANY(sub-query)", "100000, BLOOM_MAY_HOLD"})
    void joinFiltersKeepUnmatchedRowsInTheirCells(int scale, String filter, SharedServers servers) {
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            session.query("ALTER SESSION SET optimizer_table_scale = " + scale);
            String query = """
                    SELECT COUNT(*), SUM(a.amount) FROM plan_facts a WHERE a.day_ < DATE '2024-01-05'
                    AND a.kind = (SELECT MAX(b.kind) FROM plan_facts b WHERE b.amount = a.amount)""";
            Result filtered = session.query(query);
            Result unfiltered = Answers.without("join_filters", session, query);

            assertThat(Answers.lines(session.query("EXPLAIN PLAN FOR " + query)))
                    .anyMatch(line -> line.contains(filter));
            assertThat(Answers.lines(filtered))
                    .isEqualTo(Answers.lines(unfiltered))
                    .allMatch(row -> row.startsWith("547 |"));
            assertThat(filtered.stats().bytesReturned())
                    .isLessThan(unfiltered.stats().bytesReturned() / 4);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aDimensionsKeysPruneTheFacts(int cells, SharedServers servers) {
        try (GranaryClient session = servers.withCells(cells).client().openSession()) {
            session.query(
                    "CREATE TABLE plan_times AS SELECT DISTINCT day_, TO_CHAR(day_, 'MON') name FROM plan_facts; ALTER SESSION SET optimizer_table_scale = 100");
            for (String query : List.of(
                    "SELECT COUNT(*) FROM plan_facts f, plan_times t WHERE f.day_ = t.day_ AND t.name IN ('JAN', 'MAR')",
                    "SELECT COUNT(*) FROM plan_facts WHERE day_ IN (SELECT day_ FROM plan_times WHERE name IN ('JAN', 'MAR'))")) {
                Result pruned = session.query(query);
                Result whole = Answers.without("join_pruning", session, query);

                assertThat(Answers.lines(pruned))
                        .isEqualTo(Answers.lines(whole))
                        .containsExactly("8467");
                assertThat(whole.stats().partitionsScanned() - pruned.stats().partitionsScanned())
                        .isEqualTo(2);
            }
        }
    }

    @Test
    void rowsThatAlsoGiveAJoinFiltersKeysAreComputedOnce(SharedServers servers) {
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            session.query(
                    "CREATE TABLE plan_few AS SELECT -amount negated, amount + 16000 id FROM plan_facts WHERE amount <= 1000");
            session.query("ALTER SESSION SET optimizer_table_scale = 100");
            String query = """
                    SELECT COUNT(*), SUM(negated) FROM plan_few WHERE negated < (SELECT AVG(negated) / 2 FROM plan_few)
                    AND NOT EXISTS (SELECT * FROM plan_facts WHERE amount = id)""";
            List<String> lines = Answers.lines(session.query("EXPLAIN ANALYZE " + query));

            assertThat(Answers.lines(session.query(query))).containsExactly("616 | -426580");
            assertThat(lines).anyMatch(line -> line.contains("RECEIVE BROADCAST"));
            assertThat(lines)
                    .as("runs that return the 750 rows")
                    .filteredOn(line -> line.contains("| 750 "))
                    .hasSize(1);
        }
    }

    @Test
    void explainAnalyzeGivesEachFragmentsFiguresOnEachCell(SharedServers servers) {
        List<String> lines = Answers.lines(servers.withCells(3)
                .client()
                .query("EXPLAIN ANALYZE SELECT kind, MAX(amount) FROM plan_facts GROUP BY kind"));
        List<List<String>> runs = lines.stream()
                .dropWhile(line -> !line.contains("Time (ms)"))
                .filter(line -> line.matches("\\| \\d.*"))
                .map(line -> Stream.of(line.substring(1).split("\\|"))
                        .map(String::strip)
                        .toList())
                .toList();

        assertThat(runs.stream().map(run -> run.get(0) + " " + run.get(1) + " " + run.get(3)))
                .containsExactly("0 coordinator 2", "2 cell-1 2", "2 cell-2 2", "2 cell-3 2");
        assertThat(runs)
                .allSatisfy(run -> assertThat(Double.parseDouble(run.get(2))).isPositive());
        assertThat(runs.subList(1, 4))
                .allSatisfy(run -> assertThat(Long.parseLong(run.get(4))).isPositive());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void explainAnalyzeGivesEachStepItsOwnRows(int cells, SharedServers servers) {
        List<String> lines = Answers.lines(servers.withCells(cells).client().query("""
                EXPLAIN ANALYZE SELECT f.day_, SUM(f.amount) FROM plan_facts f JOIN plan_kinds k ON f.kind = k.kind
                WHERE k.label <> 'odd' GROUP BY f.day_ ORDER BY 2 FETCH FIRST 7 ROWS ONLY"""));

        assertThat(rowsOfSteps(lines))
                .as(String.join("\n", lines))
                .contains("TOP-N 7", "GROUP BY 60", "JOIN 8192", "TABLE ACCESS STORAGE FULL 8192");
    }

    @Test
    void aJoinThatTheEngineChoseIsListedUnderItsOwnName(SharedServers servers) {
        List<String> lines = Answers.lines(servers.withCells(1).client().query("""
                CREATE TABLE plan_some AS SELECT amount FROM plan_facts WHERE amount <= 10;
                EXPLAIN ANALYZE SELECT COUNT(*) FROM plan_some s, plan_kinds k, plan_facts f WHERE f.amount = s.amount AND f.kind <> k.kind
                AND f.amount IN (SELECT amount + 4 FROM plan_some)"""));

        assertThat(rowsOfSteps(lines)).as(String.join("\n", lines)).contains("AGGREGATE 1");
        assertThat(lines)
                .anyMatch(line ->
                        line.matches(".* - engine's HASH JOIN of PLAN_FACTS, PLAN_SOME: \\d+ rows in [\\d.]+ ms"));
    }

    @Test
    void tablesPartitionedAlikeJoinAndGroupWithoutMovingRows(SharedServers servers) {
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            session.query("""
                    CREATE TABLE plan_heads PARTITION BY HASH (id) PARTITIONS 6 AS SELECT amount id, kind FROM plan_facts;
                    CREATE TABLE plan_lines PARTITION BY HASH (id) PARTITIONS 6 AS SELECT amount id, day_ FROM plan_facts""");
            String query = """
                    SELECT h.id, COUNT(DISTINCT l.day_) FROM plan_heads h LEFT JOIN plan_lines l ON l.id = h.id
                    WHERE NOT EXISTS (SELECT * FROM plan_lines x WHERE x.id = h.id AND x.day_ > DATE '2024-01-01') GROUP BY h.id""";
            List<String> steps = steps(Answers.lines(session.query("EXPLAIN PLAN FOR " + query)));
            assertThat(steps.subList(0, 2)).containsExactly("SELECT STATEMENT on coordinator", "GATHER on coordinator");
            assertThat(steps.subList(2, steps.size()))
                    .allMatch(step -> step.endsWith("on 3 cells"))
                    .noneMatch(step -> step.contains("BROADCAST"));
            assertThat(session.query(query).rows())
                    .hasSize(136)
                    .containsExactlyInAnyOrderElementsOf(
                            Answers.without("partition_wise", session, query).rows());
        }
    }

    @Test
    void offloadingReturnsFarFewerBytes(SharedServers servers) {
        try (GranaryClient session = servers.withCells(3).client().openSession()) {
            Result offloaded = session.query(QUERY);
            Result gathered = Answers.without("cell_offload_processing", session, QUERY);
            assertThat(offloaded.rows()).hasSize(1).isEqualTo(gathered.rows());
            assertThat(offloaded.stats().bytesReturned())
                    .isPositive()
                    .isLessThan(gathered.stats().bytesReturned() / 20);
        }
    }

    private static List<String> rowsOfSteps(List<String> plan) {
        List<String> steps = steps(
                plan.stream().takeWhile(line -> !line.contains("Time (ms)")).toList());
        return plan.stream()
                .map(Pattern.compile(" *(\\d+) - ran: (\\d+) rows? in \\d+\\.\\d ms")::matcher)
                .filter(Matcher::matches)
                .map(ran -> steps.get(Integer.parseInt(ran.group(1))).replaceFirst(" on .*", " ") + ran.group(2))
                .toList();
    }

    private static List<String> steps(List<String> plan) {
        return plan.stream()
                .filter(line -> line.matches("\\| \\d.*"))
                .map(line -> line.split("\\|"))
                .map(cells -> cells[2].strip() + " on " + cells[4].strip())
                .toList();
    }
}
