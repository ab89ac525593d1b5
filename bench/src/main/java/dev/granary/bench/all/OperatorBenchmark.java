package dev.granary.bench.all;

import dev.granary.bench.run.Commands;
import dev.granary.bench.run.Markdown;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Times the operator from creating the examples' warehouse and table until each is ready, through {@code kubectl}. */
public final class OperatorBenchmark {
    private final Path home;
    private final Path work;
    private final String context;
    private final String name = "bench-" + UUID.randomUUID().toString().substring(0, 8);

    /** The context names a cluster and a namespace that the operator serves. */
    public OperatorBenchmark(Path home, Path work, String context) {
        this.home = home;
        this.work = work;
        this.context = context;
    }

    /** The cleanup deletes the resources, with their volumes and secrets. */
    public String run(Consumer<Runnable> cleanup) throws IOException {
        cleanup.accept(() -> {
            try {
                kubectl("delete", "partitionedtable/" + name, "warehousedatabase/" + name, "--ignore-not-found");
                kubectl("delete", "pvc,secret", "--selector=granary.dev/warehouse=" + name);
            } catch (GranaryException | UncheckedIOException failure) {
                System.err.println("Could not delete " + name + " from the cluster: " + failure.getMessage());
            }
        });
        return Markdown.table(List.of(
                List.of("From creation", "Time"),
                List.of("WarehouseDatabase, until Ready", time("warehouse.yaml", "Ready")),
                List.of("PartitionedTable, until Settled", time("claims-table.yaml", "Settled"))));
    }

    private String time(String example, String condition) throws IOException {
        String manifest = Files.readString(home.resolve("examples/kubernetes").resolve(example))
                .replaceAll("(?m)^  (name|warehouse): (sales|claims)$", "  $1: " + name);
        Files.writeString(work.resolve(example), manifest);
        long start = System.nanoTime();
        kubectl("create", "--filename=" + example);
        kubectl("wait", "--filename=" + example, "--for=condition=" + condition, "--timeout=10m");
        return Markdown.figure((double) (System.nanoTime() - start) / 1e9, 1, " s");
    }

    private void kubectl(String... words) {
        Commands.run(
                work,
                Stream.concat(Stream.of("kubectl", "--context=" + context), Stream.of(words))
                        .toArray(String[]::new));
    }
}
