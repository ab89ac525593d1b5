package dev.granary.cli.bench;

import dev.granary.bench.functions.FunctionsBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.client.MemoryBudget;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the benchmarks that time expressions over one generated table. */
final class TableOptions {
    @Option(names = "--rows", paramLabel = "N", description = "The rows of the table (default: 18000000).")
    long rows = 18_000_000;

    @Option(names = "--memory", paramLabel = "SIZE", description = "Granary's memory (default: half of the machine's).")
    @Nullable
    MemoryBudget memory;

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs; a time is their median (default: 5).")
    int runs = 5;

    FunctionsBenchmark.Options in(Cleanup cleanup) throws IOException {
        return new FunctionsBenchmark.Options(
                Servers.home(),
                cleanup.temporaryFolder("granary-bench"),
                rows,
                memory != null ? memory : MemoryBudget.ofThisMachine(),
                runs);
    }
}
