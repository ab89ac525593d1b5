package dev.granary.cli.bench;

import dev.granary.bench.functions.FunctionsBenchmark;
import dev.granary.cli.connect.Cleanup;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "functions",
        description = "Time TO_CHAR, TRUNC, DECODE and exact division, beside DuckDB's nearest functions.",
        customSynopsis = "granary bench functions [OPTIONS]",
        footer = {"  granary bench functions --rows 1000000"})
final class FunctionsCommand implements Callable<Integer> {
    @Mixin
    TableOptions table = new TableOptions();

    @Override
    public Integer call() throws IOException {
        try (Cleanup cleanup = new Cleanup()) {
            System.err.println("Loading");
            System.out.print(new FunctionsBenchmark(table.in(cleanup), cleanup::add).run(System.err::println));
            return 0;
        }
    }
}
