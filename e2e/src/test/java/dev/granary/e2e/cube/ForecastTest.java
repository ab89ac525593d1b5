package dev.granary.e2e.cube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Forecasts of many seeded series, against the futures that were held back. */
@ExtendWith(SharedServers.Resolver.class)
class ForecastTest {
    private static final int SERIES = Integer.getInteger("granary.forecast.series", 150);
    private static final int KNOWN = 60;
    private static final int HORIZON = 12;
    private static final double NOISE = 3;

    /** Where alpha is 0, each series is a line and a fixed season under noise. Otherwise its errors move its state. */
    @ParameterizedTest
    @CsvSource({"SMOOTHING, 0, 0.8", "SMOOTHING, 0.4, 0.8", "SMOOTHING, 0.4, 0.95", "REGRESSION, 0, 0.95"})
    void seasonsAreRecoveredAndIntervalsCoverAsOftenAsTheyClaim(
            String method, double alpha, double confidence, SharedServers servers, @TempDir Path folder)
            throws IOException {
        GranaryClient client = servers.withCells(1).client();
        client.execute("CREATE TABLE fc_series (id NUMBER, t NUMBER, y BINARY_DOUBLE, truth BINARY_DOUBLE)");
        try {
            client.load("fc_series", Files.writeString(folder.resolve("series.csv"), series(alpha)));
            List<Object> figures = client.query("""
                    SELECT COUNT(*), AVG(CASE WHEN s.y BETWEEN lower_bound AND upper_bound THEN 1 ELSE 0 END), SQRT(AVG(POWER(f.y - truth, 2)))
                    FROM FORECAST((SELECT * FROM fc_series WHERE t < %d AND (t = 0 OR t = %1$d - 1 OR MOD(t * 7 + id, 17) > 0))
                      PARTITION BY id ORDER BY t MEASURES y HORIZON %d SEASON 12 USING %s CONFIDENCE %s) f
                    JOIN fc_series s USING (id, t) WHERE method LIKE 'SEASONAL%%'""".formatted(KNOWN, HORIZON, method, confidence))
                    .rows()
                    .get(0);
            System.out.printf(
                    "%s, alpha %s, %s claimed: periods, coverage and error %s%n", method, alpha, confidence, figures);
            assertThat(((Number) figures.get(0)).intValue()).isEqualTo(SERIES * HORIZON);
            assertThat(((Number) figures.get(1)).doubleValue())
                    .as("coverage")
                    .isCloseTo(confidence, Offset.offset(confidence > 0.9 ? 0.02 : 0.04));
            assertThat(((Number) figures.get(2)).doubleValue())
                    .as("distance from the best possible forecast")
                    .isLessThan(NOISE);
        } finally {
            client.execute("DROP TABLE fc_series");
        }
    }

    /** The truth is what someone who knew the state at the end of the history would expect. */
    private static String series(double alpha) {
        Random random = new Random(7);
        StringBuilder csv = new StringBuilder("id,t,y,truth\n");
        for (int id = 0; id < SERIES; id++) {
            double[] seasons = random.doubles(12, -40, 40).toArray();
            double trend = random.nextGaussian();
            double level = 500;
            double unforeseen = 0;
            for (int t = 0; t < KNOWN + HORIZON; t++) {
                double error = NOISE * random.nextGaussian();
                level += trend;
                csv.append("%d,%d,%s,%s\n"
                        .formatted(id, t, level + seasons[t % 12] + error, level + seasons[t % 12] - unforeseen));
                level += alpha * error;
                seasons[t % 12] += alpha / 2 * error;
                unforeseen += t < KNOWN ? 0 : alpha * error;
            }
        }
        return csv.toString();
    }
}
