package dev.granary.e2e.mining;

import static dev.granary.e2e.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.client.ResultListener;
import dev.granary.client.Stats;
import dev.granary.e2e.Apps;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.cli.Cli;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Training at some size: samples, seeds, cancelling, and where the scoring runs. */
@ExtendWith(SharedServers.Resolver.class)
class MiningTest {
    private static final int ROWS = 200_000;

    private static GranaryClient client;

    @BeforeAll
    static void load(SharedServers servers) {
        client = servers.withCells(3).client();
        client.execute("""
                CREATE TABLE mined PARTITION BY HASH (id) PARTITIONS 6 AS
                SELECT LEVEL id, ORA_HASH(LEVEL, 9999, 1) x, ORA_HASH(LEVEL, 9999, 2) y, 'k' || ORA_HASH(LEVEL, 4, 3) kind
                FROM dual CONNECT BY LEVEL <=\s""" + ROWS);
    }

    @AfterAll
    static void drop() {
        client.execute("DROP TABLE mined; DROP MINING MODEL IF EXISTS miner");
    }

    @Test
    void onlyTheAggregateLeavesTheCells() {
        train("linear_regression (target = total) AS SELECT x, y, kind, x + 2 * y total FROM mined WHERE id <= 1000");
        Result scored = client.query("SELECT SUM(PREDICTION(miner USING *)) FROM mined");
        double exact =
                ((Number) client.query("SELECT SUM(x + 2 * y) FROM mined").value()).doubleValue();
        assertThat((Double) scored.value()).isCloseTo(exact, within(exact * 1e-8));
        assertThat(scored.stats().bytesEligible()).isGreaterThan(ROWS);
        assertThat(scored.stats().bytesReturned()).isBetween(1L, 2000L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"logistic_regression (target = kind,", "decision_tree (target = kind,", "kmeans (", "pca ("})
    void theSeedAndTheRowsDecideTheModel(String algorithm, SharedServers servers) {
        String statement = "CREATE OR REPLACE MINING MODEL miner USING " + algorithm + """
                 max_rows = 300, seed = %d) AS SELECT * FROM (
                  SELECT ORA_HASH(LEVEL, 19, 1) x, ORA_HASH(LEVEL, 9, 2) / 7 y, 'k' || ORA_HASH(LEVEL, 2, 3) kind FROM dual CONNECT BY LEVEL <= 1000
                ) ORDER BY %s""";
        List<String> first = findings(client, statement.formatted(1, "x"));
        GranaryClient other = servers.withCells(1).client();
        assertThat(findings(other, statement.formatted(1, "y DESC"))).isEqualTo(first);
        assertThat(findings(other, statement.formatted(2, "x"))).isNotEqualTo(first);
        other.execute("DROP MINING MODEL miner");
    }

    @Test
    void rowsBeyondTheMemoryBudgetAreSampled() {
        assertThat(train("naive_bayes (target = high) AS SELECT x, y, kind, x > 7000 high FROM mined"))
                .singleElement()
                .asString()
                .matches(
                        "Used a random sample of \\d{5,6} of the 200000 rows, to stay within the memory budget of \\d+ MiB");
        assertThat(Answers.lines(
                        client.query("SELECT source_rows, sampled FROM user_mining_models WHERE model_name = 'MINER'")))
                .containsExactly("200000 | YES");
        assertThat(quality("MAJORITY_ACCURACY")).isCloseTo(0.7, within(0.02));
        assertThat(quality("ACCURACY")).isGreaterThan(0.95);
    }

    @Test
    void aSampleSplitsEqualRows() {
        train("decision_tree (target = high, max_rows = 5000) AS SELECT MOD(id, 2) odd, x > 7000 high FROM mined");
        assertThat(quality("MAJORITY_ACCURACY")).isCloseTo(0.7, within(0.05));
    }

    @Test
    void aSampleKeepsBasketsWhole() {
        assertThat(
                        train(
                                "association_rules (case_id = basket, item = item, max_rows = 101) AS SELECT CEIL(id / 2) basket, MOD(id, 2) item FROM mined WHERE id <= 1000"))
                .singleElement()
                .asString()
                .contains("100 of the 1000 rows");
        assertThat(Answers.lines(
                        client.query("SELECT support FROM user_mining_model_rules WHERE model_name = 'MINER'")))
                .containsExactly("1.0", "1.0");
    }

    /** Each rule, as a condition, must pick just the rows that the tree sends to its leaf. */
    @Test
    void aTreeOfTheGreatestDepthScoresAsItsRulesSay() {
        String rows = "(SELECT NULLIF(id, 7) n, NULLIF(kind, 'k0') kind, MOD(id, 2) odd FROM mined WHERE id <= 60)";
        train("decision_tree (target = odd, max_depth = 20, min_split_rows = 2, holdout = 0) AS SELECT * FROM " + rows);
        List<List<Object>> rules = client.query(
                        "SELECT antecedent, consequent FROM user_mining_model_rules WHERE model_name = 'MINER'")
                .rows();
        assertThat(rules).anyMatch(rule -> rule.get(0).toString().split(" AND ", -1).length == 20);
        String byRules = rules.stream()
                .map(rule -> "CASE WHEN %s THEN %s + 1 ELSE 0 END".formatted(rule.get(0), rule.get(1)))
                .collect(Collectors.joining(" + "));
        assertThat(Answers.lines(client.query(
                        "SELECT COUNT(*) FROM %s WHERE PREDICTION(miner USING *) + 1 = %s".formatted(rows, byRules))))
                .containsExactly("60");
    }

    /** Left alone, each of these would train for many seconds. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "kmeans (clusters = 100) AS SELECT x, y",
                "svm (target = label, regularization = 0.000001) AS SELECT x, y, MOD(TRUNC(x / 50), 100) label"
            })
    void trainingCanBeCancelled(String model) {
        client.execute("DROP MINING MODEL IF EXISTS miner");
        try (GranaryClient session = client.openSession()) {
            Object id = session.query(
                            "SELECT sid || ',' || serial# FROM v$session WHERE sid = SYS_CONTEXT('USERENV', 'SID')")
                    .value();
            CompletableFuture<?> training = CompletableFuture.runAsync(() ->
                    session.execute("CREATE MINING MODEL miner USING " + model + " FROM mined WHERE id <= 80000"));
            await(() -> !client.query(
                            "SELECT 1 FROM v$session WHERE status = 'ACTIVE' AND sid || ',' || serial# = '" + id + "'")
                    .rows()
                    .isEmpty());
            // Long enough for the rows to have been read.
            assertThatThrownBy(() -> training.get(1500, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            client.execute("ALTER SYSTEM CANCEL SQL '" + id + "'");
            assertThatThrownBy(() -> training.get(10, TimeUnit.SECONDS))
                    .cause()
                    .isInstanceOfSatisfying(
                            GranaryException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.CANCELLED));
        }
        assertThat(client.query("SELECT 1 FROM user_mining_models WHERE model_name = 'MINER'")
                        .rows())
                .isEmpty();
    }

    @Test
    void theCommandLineShowsWhatWasLeftOut(SharedServers servers, @TempDir Path folder) throws IOException {
        Cli.Outcome outcome = new Cli(folder)
                .run(
                        "sql",
                        "--url",
                        servers.withCells(3).url().toString(),
                        "-c",
                        "CREATE OR REPLACE MINING MODEL miner USING pca (max_rows = 50) AS SELECT x, 1 one FROM mined WHERE id <= 100");
        assertThat(outcome.err()).contains("Column ONE is left out", "sample of 50 of the 100 rows");
    }

    @Test
    void theExampleRuns(SharedServers servers, @TempDir Path folder) throws IOException {
        client.execute("CREATE USER example_miner NO AUTHENTICATION");
        try {
            Cli.Outcome outcome = new Cli(folder)
                    .run(
                            "sql",
                            "--url",
                            servers.withCells(3).url().toString(),
                            "--format",
                            "csv",
                            "-f",
                            Files.writeString(
                                            folder.resolve("run.sql"),
                                            "ALTER SESSION SET CURRENT_SCHEMA = example_miner;\n"
                                                    + Files.readString(Apps.HOME.resolve("examples/mining/churn.sql"))
                                                            .replace("user_mining", "all_mining"))
                                    .toString());
            assertThat(outcome.status()).as(outcome.err()).isZero();
            assertThat(outcome.out().lines().toList())
                    .contains("CALLS,,2", "0,0", "8,1")
                    .anyMatch(line -> line.matches("CHURN,AUC,0\\.9\\d*"))
                    .anyMatch(line -> line.startsWith("cover,phone,1"));
        } finally {
            client.execute("DROP USER example_miner CASCADE");
        }
    }

    /** Returns the statement's notes. */
    private static List<String> train(String model) {
        List<String> notes = new ArrayList<>();
        client.execute(
                "CREATE OR REPLACE MINING MODEL miner USING " + model,
                new ResultListener() {
                    @Override
                    public void start(List<Result.Column> columns) {}

                    @Override
                    public void row(List<Object> values) {}

                    @Override
                    public void note(String note) {
                        notes.add(note);
                    }

                    @Override
                    public void end(long rowsAffected, Stats stats) {}
                },
                new Cancellation());
        return notes;
    }

    private static double quality(String metric) {
        return (Double)
                client.query("SELECT value FROM user_mining_model_quality WHERE model_name = 'MINER' AND metric = '"
                                + metric + "'")
                        .value();
    }

    private static List<String> findings(GranaryClient server, String statement) {
        server.execute(statement);
        return Stream.of("coefficients", "centroids", "rules", "quality")
                .flatMap(view -> Answers.lines(
                        server.query("SELECT * FROM user_mining_model_" + view + " WHERE model_name = 'MINER'"))
                        .stream())
                .sorted()
                .toList();
    }
}
