package dev.granary.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The benchmark runs at its smallest size, and so checks a case of each kind against DuckDB. */
class BenchAllTest {
    @Test
    void checksAndReportsTheChosenCases(@TempDir Path folder) throws IOException {
        Cli.Outcome outcome = new Cli(folder)
                .run(
                        "bench",
                        "all",
                        "--rows=20000",
                        "--cells=1",
                        "--runs=1",
                        "--seed=7",
                        "--cold=none",
                        "--cases=^(after deletes, join|REST JSON, many rows|load CSV)$");

        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(outcome.out())
                .containsPattern("\\| after deletes, join +\\| +[0-9]")
                .containsPattern("\\| REST JSON, many rows +\\| +[0-9]")
                .containsPattern("\\| load CSV +\\| +[0-9]")
                .contains(
                        "Every answer matches",
                        "Cases not measured: scan;",
                        "Not measured: Kafka (--broker); the operator");
    }
}
