package dev.granary.cli.bench;

import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.partitions.PartitionBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.client.App;
import dev.granary.client.ServerOptions;
import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "partitions",
        description = "Time pruning, commits, SPLIT and EXCHANGE on a table of two leaves and on one of thousands.",
        footer = {"  granary bench partitions", "  granary bench partitions --leaves 1000 --rows 100000"})
final class PartitionsCommand implements Callable<Integer> {
    @Option(names = "--leaves", paramLabel = "N", description = "The large table's leaves (default: 10000).")
    int leaves = 10_000;

    @Option(names = "--rows", paramLabel = "N", description = "The large EXCHANGE's rows (default: 10000000).")
    int rows = 10_000_000;

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs; a time is their median (default: 500).")
    int runs = 500;

    @Override
    public Integer call() throws IOException {
        PartitionBenchmark.Options options = new PartitionBenchmark.Options(leaves, rows, runs);
        try (Cleanup cleanup = new Cleanup()) {
            Path folder = cleanup.temporaryFolder("granary-bench");
            ServerProcess server = BenchServer.start(
                    new ServerOptions(Servers.home(), App.SERVER, folder.resolve("data")).cells(1), cleanup::add);
            System.out.print(new PartitionBenchmark(server.client(), options, folder, System.err::println).run());
            return 0;
        }
    }
}
