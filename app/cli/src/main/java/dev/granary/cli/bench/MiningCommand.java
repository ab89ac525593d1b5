package dev.granary.cli.bench;

import dev.granary.bench.mining.MiningBenchmark;
import dev.granary.cli.connect.Cleanup;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "mining",
        description = "Time the scoring of rows with linear models, beside a plain SUM.",
        customSynopsis = "granary bench mining [OPTIONS]",
        footer = {"  granary bench mining --rows 1000000"})
final class MiningCommand implements Callable<Integer> {
    @Mixin
    TableOptions table = new TableOptions();

    @Override
    public Integer call() throws IOException {
        try (Cleanup cleanup = new Cleanup()) {
            System.err.println("Loading");
            System.out.print(new MiningBenchmark(table.in(cleanup), cleanup::add).run(System.err::println));
            return 0;
        }
    }
}
