package dev.granary.cli.bench;

import dev.granary.bench.run.Passes;
import dev.granary.bench.run.TrinoBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.client.MemoryBudget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "trino",
        description =
                "Run the 22 TPC-H queries on Trino, through Granary's connector and Hive's. These are not TPC results.",
        customSynopsis = "granary bench trino --scale N --server DIR [OPTIONS]",
        footer = {"  granary bench trino --scale 1 --memory 4g --server $(integrations/trino/get-server)"})
final class TrinoCommand implements Callable<Integer> {
    @Mixin
    TpchOptions tpch = new TpchOptions();

    @Option(
            names = "--server",
            paramLabel = "DIR",
            required = true,
            description = "An unpacked Trino 476, which this starts.")
    Path server = Path.of("");

    @Option(names = "--heap", paramLabel = "SIZE", description = "For each of Trino's two processes (default: 6g).")
    MemoryBudget heap = MemoryBudget.parse("6g");

    @Option(names = "--cells", paramLabel = "N", description = "Granary's number of cells (default: 1).")
    int cells = 1;

    @Override
    public Integer call() throws IOException {
        try (Cleanup cleanup = new Cleanup()) {
            TrinoBenchmark benchmark = new TrinoBenchmark(tpch.with(cells, null, null, cleanup));
            Passes passes = benchmark.run(server, heap, System.err::println, cleanup::add);
            System.out.print(benchmark.report(passes));
            return passes.failures().isEmpty() ? 0 : 1;
        }
    }
}
