package dev.granary.bench.transport;

import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.run.Commands;
import dev.granary.client.Folders;
import dev.granary.client.GranaryClient;
import dev.granary.client.JobsClient;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Times the export and import of a tablespace, by turns with cp and sync of its bundle. */
public final class ImportBenchmark {
    private static final String TOTALS = "SELECT COUNT(*), SUM(a), SUM(b), SUM(c), SUM(d) FROM ";

    /** Where to run, and how many segments of a million rows the tablespace has. */
    public record Options(Path home, Path work, int segments, int runs) {
        public Options {
            if (segments < 1 || segments > 1000 || runs < 1 || runs > 1000) {
                throw new GranaryException(ErrorCode.INVALID_REQUEST, "--segments and --runs must be from 1 to 1000");
            }
        }
    }

    private final Options options;
    private final Consumer<Runnable> cleanup;
    private final Path bundles;
    private final Map<String, List<Long>> nanos = new LinkedHashMap<>();

    /** The cleanup takes the steps that end the run; its caller runs them, however the run ends. */
    public ImportBenchmark(Options options, Consumer<Runnable> cleanup) {
        this.options = options;
        this.cleanup = cleanup;
        this.bundles = options.work().resolve("bundles").toAbsolutePath();
    }

    /** Returns the report, or throws at a wrong answer. */
    public String run() {
        ServerProcess server = BenchServer.start(
                BenchServer.in(options.home(), options.work())
                        .backupLocations(bundles.toString())
                        // Checking the answers must not start work that goes on beside the next run.
                        .setting("granary.cell.flash-cache-size", "0"),
                cleanup);
        GranaryClient client = server.client();
        fill(client);
        long bytes = 0;
        for (int run = 0; run <= options.runs(); run++) {
            bytes = round(client);
        }
        StringBuilder report = new StringBuilder(String.format(
                Locale.ROOT,
                "%d MB in %d segments, one cell, medians of %d runs%n",
                bytes / 1_000_000,
                options.segments(),
                options.runs()));
        long plain = median("cp + sync");
        for (String what : nanos.keySet()) {
            report.append(String.format(
                    Locale.ROOT,
                    "%-10s %7.0f ms %6.0f MB/s %5.2fx%n",
                    what,
                    median(what) / 1e6,
                    bytes * 1e3 / median(what),
                    (double) median(what) / plain));
        }
        return report.toString();
    }

    private long round(GranaryClient client) {
        JobsClient jobs = new JobsClient(client);
        Path bundle = bundles.resolve("bundle");
        Path copy = bundles.resolve("copy");
        Map<String, Object> exported =
                timed("export", () -> jobs.run("export", Map.of("tablespaces", "original", "to", bundle.toString())));
        timed("cp + sync", () -> {
            Commands.run(Path.of("."), "cp", "-r", "--reflink=never", bundle.toString(), copy.toString());
            Commands.run(copy, "sync", "-f", ".");
            return true;
        });
        timed(
                "import",
                () -> jobs.run(
                        "import",
                        Map.of(
                                "from", bundle.toString(),
                                "renameTables", "facts:copied",
                                "renameTablespaces", "original:imported")));
        if (!client.query(TOTALS + "copied")
                .rows()
                .equals(client.query(TOTALS + "facts").rows())) {
            throw new GranaryException(ErrorCode.INTERNAL_ERROR, "The imported table differs from the exported one");
        }
        client.execute("DROP TABLESPACE imported INCLUDING CONTENTS");
        Folders.delete(bundle);
        Folders.delete(copy);
        return JobsClient.number(exported, "bytes");
    }

    /** The values are scattered, so that the files are large for the time that it takes to make them. */
    private void fill(GranaryClient client) {
        client.execute(IntStream.range(0, 1000)
                .mapToObj(n -> "(" + n + ")")
                .collect(
                        Collectors.joining(", ", "CREATE TABLE digits (n NUMBER(4)); INSERT INTO digits VALUES ", "")));
        client.execute("""
                CREATE TABLESPACE original;
                CREATE TABLE facts (a NUMBER(18), b NUMBER(18), c NUMBER(18), d NUMBER(18)) TABLESPACE original""");
        for (int segment = 0; segment < options.segments(); segment++) {
            client.execute("""
                    INSERT INTO facts SELECT x * y, x * z, y * z, x * x FROM (
                        SELECT MOD(n * 982451653, 999999937) x, MOD(n * 715225741, 999999929) y, MOD(n * 512927357, 999999893) z
                        FROM (SELECT %d + a.n * 1000 + b.n n FROM digits a, digits b))""".formatted(segment * 1_000_000L));
        }
        client.execute("ALTER TABLESPACE original READ ONLY");
    }

    /** Nothing that came before is still waiting for the disk. */
    private <T> T timed(String what, Supplier<T> work) {
        Commands.run(options.work(), "sync", "-f", ".");
        long start = System.nanoTime();
        T result = work.get();
        nanos.computeIfAbsent(what, unused -> new ArrayList<>()).add(System.nanoTime() - start);
        return result;
    }

    /** The first run warms the server up. */
    private long median(String what) {
        return Objects.requireNonNull(nanos.get(what)).stream()
                .skip(1)
                .sorted()
                .toList()
                .get(options.runs() / 2);
    }
}
