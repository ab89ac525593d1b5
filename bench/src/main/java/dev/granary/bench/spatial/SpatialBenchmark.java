package dev.granary.bench.spatial;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.run.Markdown;
import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Area queries on points that lie around towns, with the storage index and without. */
public final class SpatialBenchmark {
    private static final int TOWNS = 400;
    private static final double TARGET = 0.9;
    /** The points lie in a square of this many degrees, and a query covers a hundredth of it. */
    private static final double SIDE = 40;

    private final double[] longitudes;
    private final double[] latitudes;
    private final SplittableRandom random = new SplittableRandom(1);
    private final GranaryClient client;
    private final String loading;

    /**
     * Starts and loads a server.
     *
     * @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends
     */
    public SpatialBenchmark(Path home, Path work, long rows, Consumer<Runnable> cleanup) throws IOException {
        longitudes = new double[(int) rows];
        latitudes = new double[(int) rows];
        Path file = work.resolve("visits.csv");
        write(file);
        ServerProcess server = BenchServer.start(BenchServer.in(home, work), cleanup);
        client = server.client().openSession();
        client.execute("CREATE TABLE arrived (id NUMBER(10), place SDO_GEOMETRY(4326))");
        long start = System.nanoTime();
        client.load("arrived", file);
        client.commit();
        long loaded = System.nanoTime();
        client.execute("CREATE TABLE visits AS SELECT * FROM arrived ORDER BY ST_HILBERT(place); DROP TABLE arrived");
        loading = "Loading %d points in random order took %s, and ordering them %s."
                .formatted(
                        rows,
                        Markdown.figure((loaded - start) / 1e9, 1, " s"),
                        Markdown.figure((System.nanoTime() - loaded) / 1e9, 1, " s"));
    }

    private void write(Path file) throws IOException {
        double[] towns = random.doubles(2 * TOWNS, 0, SIDE).toArray();
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("id,place\n");
            for (int row = 0; row < longitudes.length; row++) {
                int town = random.nextInt(TOWNS);
                longitudes[row] = Math.rint((towns[2 * town] + random.nextGaussian(0, 0.3)) * 1e6) / 1e6;
                latitudes[row] = Math.rint((towns[2 * town + 1] + random.nextGaussian(0, 0.3)) * 1e6) / 1e6;
                out.write(row + ",POINT (" + longitudes[row] + " " + latitudes[row] + ")\n");
            }
        }
    }

    /** Each run is of another area. It throws if a count is not that of the points as they were made. */
    public String run(int runs) {
        double[] corners = random.doubles(2L * runs, 0, SIDE * 0.9).toArray();
        double[] skipped = new double[runs];
        List<List<String>> lines = new ArrayList<>(
                List.of(List.of("Storage index", "Median, ms", "Median of bytes skipped", "Least", "Target")));
        for (boolean indexed : List.of(false, true)) {
            client.execute("ALTER SESSION SET cell_storage_index = " + indexed);
            double[] times = new double[runs];
            for (int run = 0; run < runs; run++) {
                double west = corners[2 * run];
                double south = corners[2 * run + 1];
                long start = System.nanoTime();
                Result result = client.query(
                        "SELECT COUNT(*) FROM visits WHERE ST_INTERSECTS(place, ST_MAKEENVELOPE(%sd, %sd, %sd, %sd, 4326))"
                                .formatted(west, south, west + SIDE / 10, south + SIDE / 10));
                times[run] = (System.nanoTime() - start) / 1e6;
                skipped[run] =
                        (double) result.stats().bytesSkipped() / result.stats().bytesEligible();
                check(result, west, south);
            }
            double least = Arrays.stream(skipped).min().orElseThrow();
            lines.add(List.of(
                    indexed ? "On" : "Off",
                    Markdown.figure(Quantiles.median().compute(times), 0, ""),
                    Markdown.figure(100 * Quantiles.median().compute(skipped), 1, "%"),
                    Markdown.figure(100 * least, 1, "%"),
                    indexed ? "90%, " + Markdown.outcome(least >= TARGET) : ""));
        }
        return Markdown.table(lines) + "\n" + loading + " Every count was right.\n";
    }

    private void check(Result result, double west, double south) {
        long expected = IntStream.range(0, longitudes.length)
                .filter(row -> longitudes[row] >= west && longitudes[row] <= west + SIDE / 10)
                .filter(row -> latitudes[row] >= south && latitudes[row] <= south + SIDE / 10)
                .count();
        if (!Long.toString(expected).equals(String.valueOf(result.value()))) {
            throw new GranaryException(
                    ErrorCode.INTERNAL_ERROR, "Expected " + expected + " points, not " + result.rows());
        }
    }
}
