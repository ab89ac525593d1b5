package dev.granary.e2e.answers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The classifiers tell who has an affinity card in Oracle's Sales History sample, from rows that they never saw. */
@ExtendWith(SharedServers.Resolver.class)
class AffinityCardTest {
    @ParameterizedTest
    @ValueSource(strings = {"logistic_regression", "decision_tree", "naive_bayes", "svm"})
    void beatsTheMajorityClass(String algorithm, SharedServers servers) {
        Path file = Checks.sharedData("oracle-sh").resolve("supplementary_demographics.csv");
        GranaryClient client = servers.withCells(3).client();
        client.execute("""
                CREATE TABLE demographics (cust_id NUMBER, education VARCHAR2(21), occupation VARCHAR2(21), household_size VARCHAR2(21),
                  yrs_residence NUMBER, affinity_card NUMBER, cricket NUMBER, baseball NUMBER, tennis NUMBER, soccer NUMBER, golf NUMBER,
                  unknown NUMBER, misc NUMBER, comments VARCHAR2(4000)) PARTITION BY HASH (cust_id) PARTITIONS 3""");
        try {
            client.load("demographics", file);
            // The comments were written about the card, and give the answer away.
            client.execute("""
                    ALTER TABLE demographics DROP COLUMN comments;
                    CREATE MINING MODEL affinity USING %s (target = affinity_card, case_id = cust_id)
                    AS SELECT * FROM demographics WHERE MOD(cust_id, 3) > 0""".formatted(algorithm));
            double[] measured = client.query("""
                    WITH scored AS (
                      SELECT affinity_card actual, PREDICTION(affinity USING *) predicted, PREDICTION_PROBABILITY(affinity, 1 USING *) chance
                      FROM demographics WHERE MOD(cust_id, 3) = 0)
                    SELECT AVG(DECODE(actual, predicted, 1, 0)), 1 - AVG(actual),
                      (SELECT AVG(SIGN(yes.chance - no.chance) + 1) / 2 FROM scored yes, scored no WHERE yes.actual = 1 AND no.actual = 0),
                      (SELECT value FROM user_mining_model_quality WHERE model_name = 'AFFINITY' AND metric = 'AUC')
                    FROM scored""").rows().get(0).stream()
                    .mapToDouble(value -> ((Number) value).doubleValue())
                    .toArray();
            System.out.printf(
                    "%s: accuracy %.3f, majority %.3f, AUC %.3f, own hold-out's AUC %.3f%n",
                    algorithm, measured[0], measured[1], measured[2], measured[3]);
            assertThat(measured[0]).as("accuracy").isGreaterThan(measured[1] + 0.02);
            assertThat(measured[2]).as("AUC").isGreaterThan(0.8).isCloseTo(measured[3], within(0.05));
        } finally {
            client.execute("DROP TABLE demographics; DROP MINING MODEL IF EXISTS affinity");
        }
    }
}
