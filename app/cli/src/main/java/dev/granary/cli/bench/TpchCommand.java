package dev.granary.cli.bench;

import dev.granary.bench.run.Benchmark;
import dev.granary.bench.run.BenchmarkOptions;
import dev.granary.bench.run.IndexedBenchmark;
import dev.granary.bench.run.Measurements;
import dev.granary.bench.run.Report;
import dev.granary.cli.connect.Cleanup;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "tpch",
        description = "Run the 22 TPC-H queries on Granary, DuckDB and Trino. These are not TPC results.",
        customSynopsis = "granary bench tpch --scale N [OPTIONS]",
        footer = {
            "  granary bench tpch --scale 0.1",
            "  granary bench tpch --scale 3 --memory 2g --work ./tpch --trino http://127.0.0.1:8090",
            "  granary bench tpch --scale 3 --work ./tpch --queries 1,6 --runs 9"
        })
final class TpchCommand implements Callable<Integer> {
    @Mixin
    TpchOptions tpch = new TpchOptions();

    @Option(names = "--cells", paramLabel = "N", description = "Granary's number of cells (default: 1).")
    int cells = 1;

    @Option(names = "--trino", paramLabel = "URL", description = "A Trino whose hive catalog reads the --work folder.")
    @Nullable
    URI trino;

    @Option(names = "--answers", paramLabel = "DIR", description = "At scale 1, also check TPC's q1.out to q22.out.")
    @Nullable
    Path answers;

    @Option(
            names = "--indexed",
            description = "Declare keys and join indexes, and compare with DuckDB's own tables only.")
    boolean indexed;

    @Override
    public Integer call() throws IOException {
        if (trino != null && tpch.work == null) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "--trino needs --work, the folder that Trino reads");
        }
        if (trino != null && indexed) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "--indexed compares with DuckDB only, so it takes no --trino");
        }
        try (Cleanup cleanup = new Cleanup()) {
            BenchmarkOptions options = tpch.with(cells, trino, answers, cleanup);
            if (indexed) {
                IndexedBenchmark.Outcome outcome =
                        new IndexedBenchmark(options, System.err::println, cleanup::add).run();
                System.out.print(outcome.report());
                return outcome.allRight() ? 0 : 1;
            }
            Measurements measurements = new Benchmark(options, System.err::println, cleanup::add).run();
            System.out.print(new Report(options, measurements).text());
            return measurements.passes().failures().isEmpty() ? 0 : 1;
        }
    }
}
