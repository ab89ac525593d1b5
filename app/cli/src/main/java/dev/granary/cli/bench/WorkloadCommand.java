package dev.granary.cli.bench;

import dev.granary.bench.workload.WorkloadBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.client.MemoryBudget;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "workload",
        description = "Measure CPU shares, short queries beside heavy ones, and 200 clients at once.",
        customSynopsis = "granary bench workload [OPTIONS]",
        footer = {"  granary bench workload --minutes 1"})
final class WorkloadCommand implements Callable<Integer> {

    @Option(names = "--minutes", paramLabel = "N", description = "How long the 200 clients run (default: 10).")
    double minutes = 10;

    @Option(names = "--seconds", paramLabel = "N", description = "How long each other measurement takes (default: 15).")
    int seconds = 15;

    @Option(names = "--millions", paramLabel = "N", description = "Millions of rows in the table (default: 6).")
    int millions = 6;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "All the memory that the server may use (default: 4g).")
    String memory = "4g";

    @Override
    public Integer call() throws IOException {
        try (Cleanup cleanup = new Cleanup()) {
            WorkloadBenchmark.Options options = new WorkloadBenchmark.Options(
                    Servers.home(),
                    cleanup.temporaryFolder("granary-bench"),
                    millions,
                    MemoryBudget.parse(memory),
                    Duration.ofSeconds(Math.round(minutes * 60)),
                    Duration.ofSeconds(seconds));
            System.out.print(new WorkloadBenchmark(options, cleanup::add).run());
            return 0;
        }
    }
}
