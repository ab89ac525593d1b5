package dev.granary.cli.bench;

import dev.granary.bench.functions.FunctionsBenchmark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
        name = "functions",
        description = "Time TO_CHAR, TRUNC, DECODE and exact division, beside DuckDB's nearest functions.",
        customSynopsis = "granary bench functions [OPTIONS]",
        footer = {"  granary bench functions --rows 1000000"})
final class FunctionsCommand extends ExpressionsCommand {
    @Override
    String report(Path home, Path work, Consumer<Runnable> cleanup) throws IOException {
        return new FunctionsBenchmark(options(home, work), cleanup).run(System.err::println);
    }
}
