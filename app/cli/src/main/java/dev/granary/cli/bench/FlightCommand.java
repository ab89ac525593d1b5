package dev.granary.cli.bench;

import dev.granary.bench.flight.FlightBenchmark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
        name = "flight",
        description = "Time fetching a table through Flight SQL, beside DuckDB's own export to Arrow.",
        customSynopsis = "granary bench flight [OPTIONS]",
        footer = {"  granary bench flight --rows 1000000"})
final class FlightCommand extends TableCommand {
    FlightCommand() {
        super(10_000_000, 7);
    }

    @Override
    String report(Path home, Path work, Consumer<Runnable> cleanup) throws IOException {
        return new FlightBenchmark(home, work, rows, cleanup).run(runs);
    }
}
