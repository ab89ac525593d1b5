package dev.granary.cli.bench;

import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** A benchmark on one generated table, whose report is text. */
abstract class TableCommand implements Callable<Integer> {
    @Option(names = "--rows", paramLabel = "N", description = "The rows of the table (default: ${DEFAULT-VALUE}).")
    long rows;

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Timed runs; a time is their median (default: ${DEFAULT-VALUE}).")
    int runs;

    TableCommand(long rows, int runs) {
        this.rows = rows;
        this.runs = runs;
    }

    abstract String report(Path home, Path work, Consumer<Runnable> cleanup) throws IOException;

    @Override
    public Integer call() throws IOException {
        if (rows < 1 || rows > 1_000_000_000 || runs < 1) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "--rows must be from 1 to 1000000000, and --runs at least 1");
        }
        try (Cleanup cleanup = new Cleanup()) {
            System.out.print(report(Servers.home(), cleanup.temporaryFolder("granary-bench"), cleanup::add));
            return 0;
        }
    }
}
