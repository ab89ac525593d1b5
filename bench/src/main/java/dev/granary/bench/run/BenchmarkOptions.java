package dev.granary.bench.run;

import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.tpch.TpchQuery;
import dev.granary.client.Folders;
import dev.granary.client.MemoryBudget;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What to measure, and where.
 *
 * @param home the root of a built repository
 * @param work keeps the generated CSV files between runs
 * @param queryNumbers empty for all
 * @param answers a folder of TPC's answers at scale 1
 */
public record BenchmarkOptions(
        Path home,
        Path work,
        BigDecimal scale,
        int cells,
        MemoryBudget memory,
        int warmups,
        int runs,
        List<Integer> queryNumbers,
        @Nullable URI trino,
        @Nullable Path answers) {

    public BenchmarkOptions {
        require(scale.doubleValue() >= 0.01 && scale.doubleValue() <= 1000, "--scale must be from 0.01 to 1000");
        require(cells >= 1, "--cells must be at least 1");
        require(warmups >= 1 && runs >= 1, "--warmups and --runs must be at least 1");
        require(answers == null || scale.compareTo(BigDecimal.ONE) == 0, "--answers holds answers for --scale 1 only");
        work = work.toAbsolutePath().normalize();
    }

    List<TpchQuery> queries() {
        return queryNumbers.isEmpty()
                ? TpchQuery.all()
                : queryNumbers.stream().distinct().map(TpchQuery::new).toList();
    }

    /** The name of this scale's folder in the work folder, and of its schema in Trino. */
    String name() {
        return name("tpch");
    }

    String name(String benchmark) {
        return benchmark + "_sf" + scale.stripTrailingZeros().toPlainString().replace('.', '_');
    }

    /** An empty folder, for this run only. */
    Path scratch(String benchmark, Consumer<Runnable> cleanup) throws IOException {
        Path scratch = work.resolve(name(benchmark)).resolve("run");
        Folders.delete(scratch);
        Files.createDirectories(scratch);
        cleanup.accept(() -> Folders.delete(scratch));
        return scratch;
    }

    ServerProcess startServer(Path scratch, Consumer<Runnable> cleanup) {
        return BenchServer.start(BenchServer.in(home, scratch).cells(cells).memory(memory), cleanup);
    }

    private static void require(boolean condition, String rule) {
        if (!condition) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, rule);
        }
    }
}
