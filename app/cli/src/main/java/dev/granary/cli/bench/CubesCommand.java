package dev.granary.cli.bench;

import dev.granary.bench.cubes.CubeBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "cubes",
        description = "Time queries with a cube and without, beside DuckDB.",
        customSynopsis = "granary bench cubes [OPTIONS]",
        footer = {"  granary bench cubes --rows 1000000"})
final class CubesCommand implements Callable<Integer> {
    @Option(names = "--rows", paramLabel = "N", description = "The rows of the facts (default: 18000000).")
    long rows = 18_000_000;

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs; a time is their median (default: 9).")
    int runs = 9;

    @Override
    public Integer call() throws IOException {
        if (rows < 1 || rows > 1_000_000_000 || runs < 1) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "--rows must be from 1 to 1000000000, and --runs at least 1");
        }
        try (Cleanup cleanup = new Cleanup()) {
            System.out.print(
                    new CubeBenchmark(Servers.home(), cleanup.temporaryFolder("granary-bench"), rows, cleanup::add)
                            .run(runs));
            return 0;
        }
    }
}
