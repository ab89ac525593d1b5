package dev.granary.cli.bench;

import dev.granary.bench.cubes.CubeBenchmark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
        name = "cubes",
        description = "Time queries with a cube and without, beside DuckDB.",
        customSynopsis = "granary bench cubes [OPTIONS]",
        footer = {"  granary bench cubes --rows 1000000"})
final class CubesCommand extends TableCommand {
    CubesCommand() {
        super(18_000_000, 9);
    }

    @Override
    String report(Path home, Path work, Consumer<Runnable> cleanup) throws IOException {
        return new CubeBenchmark(home, work, rows, cleanup).run(runs);
    }
}
