package dev.granary.cli.bench;

import dev.granary.bench.functions.FunctionsBenchmark;
import dev.granary.client.MemoryBudget;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A benchmark that times expressions over one generated table. */
abstract class ExpressionsCommand extends TableCommand {
    @Option(names = "--memory", paramLabel = "SIZE", description = "Granary's memory (default: half of the machine's).")
    @Nullable
    MemoryBudget memory;

    ExpressionsCommand() {
        super(18_000_000, 5);
    }

    FunctionsBenchmark.Options options(Path home, Path work) {
        return new FunctionsBenchmark.Options(
                home, work, rows, memory != null ? memory : MemoryBudget.ofThisMachine(), runs);
    }
}
