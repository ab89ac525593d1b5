package dev.granary.cli.bench;

import dev.granary.bench.all.AllBenchmark;
import dev.granary.bench.all.AllOptions;
import dev.granary.bench.all.GapReport;
import dev.granary.bench.all.OperatorBenchmark;
import dev.granary.cli.connect.Cleanup;
import dev.granary.cli.connect.Servers;
import dev.granary.client.MemoryBudget;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "all",
        description = "Time queries, writes and fetches through every interface, beside DuckDB, and rank the gaps.",
        customSynopsis = "granary bench all [OPTIONS]",
        footer = {
            "  granary bench all --cells 1 --cases 'join|load'",
            "  granary bench all --with cubes --with 'tpch --scale 3'"
        })
final class AllCommand implements Callable<Integer> {
    /** What {@code --with every} runs: the benchmarks that need nothing from outside. */
    private static final List<String> EVERY = List.of(
            "tpch --scale 1",
            "ssb --scale 1",
            "grid --scale 1",
            "compression --scale 1",
            "functions",
            "cubes",
            "mining",
            "spatial",
            "policies",
            "keys",
            "partitions",
            "merge",
            "backup",
            "import",
            "flight",
            "standby",
            "workload");

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "The facts of the large input; the small has a tenth (default: 2000000).")
    long rows = 2_000_000;

    @Option(
            names = "--cells",
            paramLabel = "N",
            split = ",",
            defaultValue = "1,3",
            description = "The numbers of cells (default: 1,3).")
    List<Integer> cells = new ArrayList<>();

    @Option(names = "--cases", paramLabel = "REGEX", description = "Only the cases whose names have a match.")
    Pattern cases = Pattern.compile("");

    @Option(
            names = "--cold",
            paramLabel = "REGEX",
            description = "The reading cases to time after a restart too (default: three).")
    Pattern cold = Pattern.compile("^(scan|join to a small table|REST CSV, many rows)$");

    @Option(names = "--seed", paramLabel = "N", description = "Draws the data and the constants (default: a new one).")
    long seed = new Random().nextInt(1_000_000);

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs; a time is their median (default: 3).")
    int runs = 3;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "All the memory that the server may use (default: 2g).")
    MemoryBudget memory = MemoryBudget.parse("2g");

    @Option(
            names = "--with",
            paramLabel = "BENCHMARK",
            description = "Then run this one, with any options, or 'every'.")
    List<String> with = new ArrayList<>();

    @Option(names = "--broker", paramLabel = "HOST:PORT", description = "Also time a feed from this Kafka broker.")
    @Nullable
    String broker;

    @Option(
            names = "--cluster",
            paramLabel = "CONTEXT",
            description = "Also time the operator in this context of kubectl.")
    @Nullable
    String cluster;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() throws IOException {
        Map<String, CommandLine> others = new TreeMap<>(spec.parent().subcommands());
        others.remove(spec.name());
        List<List<String>> chosen = chosen(others);
        boolean right;
        try (Cleanup cleanup = new Cleanup()) {
            Path work = cleanup.temporaryFolder("granary-bench");
            GapReport report = new AllBenchmark(
                            new AllOptions(Servers.home(), work, rows, cells, cases, cold, seed, runs, memory),
                            System.err::println)
                    .run(cleanup::add);
            System.out.print(report.text());
            right = report.isRight();
            if (cluster != null) {
                System.out.print("\n## The operator\n\n"
                        + new OperatorBenchmark(Servers.home(), work, cluster).run(cleanup::add));
            }
        }
        Set<String> missing = new TreeSet<>(others.keySet());
        for (List<String> words : chosen) {
            System.out.print("\n## bench " + String.join(" ", words) + "\n\n");
            right &= Objects.requireNonNull(others.get(words.get(0))).execute(argumentsOf(words)) == 0;
            missing.remove(words.get(0));
        }
        System.out.println("\nNot measured: " + (broker == null ? "Kafka (--broker); " : "")
                + (cluster == null ? "the operator (--cluster); " : "") + "other benchmarks (--with): "
                + (missing.isEmpty() ? "none" : String.join(", ", missing)) + ".");
        return right ? 0 : 1;
    }

    /** Their options are read now, so that a mistake does not wait for the end of the run. */
    private List<List<String>> chosen(Map<String, CommandLine> others) {
        List<List<String>> chosen = Stream.concat(
                        with.stream().flatMap(given -> given.equals("every") ? EVERY.stream() : Stream.of(given)),
                        Stream.ofNullable(broker).map(address -> "feed --broker " + address))
                .map(command -> List.of(command.strip().split("\\s+", -1)))
                .toList();
        for (List<String> words : chosen) {
            CommandLine other = others.get(words.get(0));
            if (other == null) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "--with takes every, or one of " + String.join(", ", others.keySet()));
            }
            other.parseArgs(argumentsOf(words));
        }
        return chosen;
    }

    private static String[] argumentsOf(List<String> words) {
        return words.stream().skip(1).toArray(String[]::new);
    }
}
