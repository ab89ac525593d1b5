package dev.granary.cli.bench;

import dev.granary.bench.mining.MiningBenchmark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
        name = "mining",
        description = "Time the scoring of rows with linear models, beside a plain SUM.",
        customSynopsis = "granary bench mining [OPTIONS]",
        footer = {"  granary bench mining --rows 1000000"})
final class MiningCommand extends ExpressionsCommand {
    @Override
    String report(Path home, Path work, Consumer<Runnable> cleanup) throws IOException {
        return new MiningBenchmark(options(home, work), cleanup).run(System.err::println);
    }
}
