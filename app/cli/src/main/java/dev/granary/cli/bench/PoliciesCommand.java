package dev.granary.cli.bench;

import dev.granary.bench.policies.PolicyBenchmark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
        name = "policies",
        description = "Time queries under a row policy, beside the same with its condition written out.",
        customSynopsis = "granary bench policies [OPTIONS]",
        footer = {"  granary bench policies --rows 1000000"})
final class PoliciesCommand extends TableCommand {
    PoliciesCommand() {
        super(18_000_000, 21);
    }

    @Override
    String report(Path home, Path work, Consumer<Runnable> cleanup) throws IOException {
        return new PolicyBenchmark(home, work, rows, cleanup).run(runs);
    }
}
