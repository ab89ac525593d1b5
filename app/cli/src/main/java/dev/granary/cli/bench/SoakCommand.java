package dev.granary.cli.bench;

import dev.granary.bench.soak.Soak;
import dev.granary.bench.soak.SoakReport;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "soak",
        description = "Run every kind of work at once under random faults, check the totals, and look for leaks.",
        customSynopsis = "granary bench soak [OPTIONS]",
        footer = {"  granary bench soak --minutes 30 --seed 1"})
final class SoakCommand implements Callable<Integer> {
    @Option(
            names = "--minutes",
            paramLabel = "N",
            description = "How long the work and the faults go on (default: 30).")
    double minutes = 30;

    @Option(names = "--seed", paramLabel = "N", description = "Chooses the faults and the rows (default: random).")
    long seed = new Random().nextInt(1_000_000);

    @Option(
            names = "--pace",
            paramLabel = "N",
            description = "Divides the clients' rests between requests (default: 1).")
    double pace = 1;

    @Option(names = "--log", paramLabel = "FILE", description = "Write the servers' logs and every sample here.")
    @Nullable
    Path log;

    @Override
    public Integer call() throws IOException {
        try (Cleanup cleanup = new Cleanup();
                PrintWriter details =
                        new PrintWriter(log == null ? Writer.nullWriter() : Files.newBufferedWriter(log), true)) {
            Soak.Options options = new Soak.Options(
                    Servers.home(),
                    cleanup.temporaryFolder("granary-bench"),
                    Duration.ofSeconds(Math.round(minutes * 60)),
                    seed,
                    pace);
            SoakReport report = new Soak(options, cleanup::add, System.err::println, details::println).run();
            System.out.print(report.text());
            return report.passed() ? 0 : 1;
        }
    }
}
