package dev.granary.bench.backup;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.run.Commands;
import dev.granary.client.App;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times backups and restores to a folder, beside copying the same files. Every restore's rows are checked. */
public final class BackupBenchmark {
    private static final int PARTITIONS = 100;
    private static final int BLOCK = 1000;
    private static final int ROUNDS = 5;
    private static final String SUMS = "SELECT COUNT(*), SUM(id), MAX(a), MIN(d) FROM facts";

    private final Path home;
    private final Path work;
    private final int thousands;
    private final Consumer<Runnable> cleanup;
    private final Map<String, List<Long>> nanos = new LinkedHashMap<>();

    /** The cleanup takes the steps that end the run; its caller runs them, however the run ends. */
    public BackupBenchmark(Path home, Path work, int thousands, Consumer<Runnable> cleanup) {
        if (thousands < 1 || thousands > BLOCK) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "--thousands must be from 1 to 1000");
        }
        this.home = home;
        this.work = work;
        this.thousands = thousands;
        this.cleanup = cleanup;
    }

    /** Returns the report, or throws at a wrong answer. */
    public String run() {
        GranaryClient source = start("source").client();
        create(source);
        JobsClient jobs = new JobsClient(source);
        Map<String, Object> repository =
                Map.of("repository", work.resolve("repository").toString());
        Map<String, Object> last = Map.of();
        for (int round = 0; round < ROUNDS; round++) {
            time("cp and sync", () -> {
                Commands.run(work, "cp", "-r", "source/cells/1/segments", "copy");
                Commands.run(work, "sync");
                return true;
            });
            Folders.delete(work.resolve("copy"));
            time("Full backup", () -> jobs.run("backup", repository));
            fill(source, round, PARTITIONS + round);
            last = time("Backup after a 1% change", () -> jobs.run("backup", repository));
            try (ServerProcess target = start("target")) {
                GranaryClient restored = target.client();
                restored.query("SELECT 1 FROM dual");
                time("Restore", () -> new JobsClient(restored).run("restore", repository));
                if (!restored.query(SUMS).rows().equals(source.query(SUMS).rows())) {
                    throw new GranaryException(ErrorCode.INTERNAL_ERROR, "The restored rows differ");
                }
            }
            Folders.delete(work.resolve("target"));
            Folders.delete(work.resolve("repository"));
        }
        return report(last);
    }

    private String report(Map<String, Object> last) {
        long bytes = JobsClient.number(last, "bytes");
        StringBuilder report = new StringBuilder(String.format(
                Locale.ROOT,
                "%d MB in %d segments; the median of %d rounds%n",
                bytes / 1_000_000,
                JobsClient.number(last, "segments"),
                ROUNDS));
        nanos.keySet()
                .forEach(what -> report.append(String.format(
                        Locale.ROOT,
                        "%-26s %7.0f ms, %.2f of cp and sync, %.2f of a full backup%n",
                        what,
                        median(what) / 1e6,
                        median(what) / median("cp and sync"),
                        median(what) / median("Full backup"))));
        return report.append(String.format(
                        Locale.ROOT,
                        "The backup after the change copied %.2f%% of the segments' bytes%n",
                        100.0 * JobsClient.number(last, "copiedBytes") / bytes))
                .toString();
    }

    private ServerProcess start(String name) {
        return BenchServer.start(
                new ServerOptions(home, App.SERVER, work.resolve(name))
                        .backupLocations(work.toString())
                        .setting("granary.backup.archive-to", "")
                        .setting("granary.cell.flash-cache-size", "0"),
                cleanup);
    }

    private void create(GranaryClient client) {
        client.execute(IntStream.range(0, BLOCK)
                .mapToObj(n -> "(" + n + ")")
                .collect(
                        Collectors.joining(", ", "CREATE TABLE digits (n NUMBER(4)); INSERT INTO digits VALUES ", "")));
        client.execute(IntStream.range(0, PARTITIONS)
                .mapToObj(part -> "PARTITION VALUES (" + part + ")")
                .collect(Collectors.joining(", ", """
                        CREATE TABLE facts (part NUMBER(4), id NUMBER(12),
                            a BINARY_DOUBLE, b BINARY_DOUBLE, c BINARY_DOUBLE, d BINARY_DOUBLE)
                        PARTITION BY LIST (part) (""", ")")));
        IntStream.range(0, PARTITIONS).forEach(part -> fill(client, part, part));
    }

    /** Roots hardly compress. */
    private void fill(GranaryClient client, int part, long batch) {
        client.execute("""
                INSERT INTO facts SELECT %d, n, SQRT(x), SQRT(x * 3), SQRT(x * 5), SQRT(x * 7) FROM (
                    SELECT n, CAST(n AS BINARY_DOUBLE) x FROM (
                        SELECT %d + a.n * %d + b.n n FROM digits a, digits b WHERE a.n < %d))""".formatted(part, batch * BLOCK * BLOCK, BLOCK, thousands));
    }

    /** Earlier writes are flushed first, so that nobody pays for another's. */
    private <T> T time(String what, Supplier<T> timed) {
        Commands.run(work, "sync");
        long start = System.nanoTime();
        T result = timed.get();
        nanos.computeIfAbsent(what, any -> new ArrayList<>()).add(System.nanoTime() - start);
        return result;
    }

    private double median(String what) {
        return Quantiles.median().compute(nanos.getOrDefault(what, List.of()));
    }
}
