package dev.granary.cli.bench;

import dev.granary.bench.flight.FlightBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "flight",
        description = "Time fetching a table through Flight SQL, beside DuckDB's own export to Arrow.",
        customSynopsis = "granary bench flight [OPTIONS]",
        footer = {"  granary bench flight --rows 1000000"})
final class FlightCommand implements Callable<Integer> {
    @Option(names = "--rows", paramLabel = "N", description = "The rows of the table (default: 10000000).")
    long rows = 10_000_000;

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs; a time is their median (default: 7).")
    int runs = 7;

    @Override
    public Integer call() throws IOException {
        if (rows < 1 || rows > 1_000_000_000 || runs < 1) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "--rows must be from 1 to 1000000000, and --runs at least 1");
        }
        try (Cleanup cleanup = new Cleanup()) {
            System.out.print(
                    new FlightBenchmark(Servers.home(), cleanup.temporaryFolder("granary-bench"), rows, cleanup::add)
                            .run(runs));
            return 0;
        }
    }
}
