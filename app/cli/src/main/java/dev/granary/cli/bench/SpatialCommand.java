package dev.granary.cli.bench;

import dev.granary.bench.spatial.SpatialBenchmark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
        name = "spatial",
        description = "Time area queries on clustered points, and report the bytes that they skip.",
        customSynopsis = "granary bench spatial [OPTIONS]",
        footer = {"  granary bench spatial --rows 1000000"})
final class SpatialCommand extends TableCommand {
    SpatialCommand() {
        super(5_000_000, 15);
    }

    @Override
    String report(Path home, Path work, Consumer<Runnable> cleanup) throws IOException {
        return new SpatialBenchmark(home, work, rows, cleanup).run(runs);
    }
}
