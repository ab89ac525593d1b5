package dev.granary.e2e.workload;

import static dev.granary.e2e.Waiting.await;
import static dev.granary.e2e.workload.Statements.RUNAWAY;
import static dev.granary.e2e.workload.Statements.SHORT;
import static dev.granary.e2e.workload.Statements.TABLE;
import static dev.granary.e2e.workload.Statements.awaitIdle;
import static dev.granary.e2e.workload.Statements.awaitPool;
import static dev.granary.e2e.workload.Statements.outcome;
import static dev.granary.e2e.workload.Statements.start;
import static dev.granary.e2e.workload.Statements.stop;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.Grid;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One group's limit over two coordinators, as separate processes. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class SharedLimitsTest {

    @Test
    void theLimitHoldsThroughACatalogRestartAndOutlivesACoordinator(@TempDir Path folder) {
        try (Grid grid = new Grid(folder, 1, 2, Map.of())) {
            GranaryClient admin = grid.client();
            admin.execute(TABLE + """
                    ; CREATE USER ann IDENTIFIED BY ann; GRANT CREATE SESSION TO ann; ALTER CONSUMER GROUP low_group ADD USER ann;
                    CREATE RESOURCE PLAN one (low_group ACTIVE 1 QUEUE 1 PARALLEL 1); ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = one""");
            GranaryClient here = new GranaryClient(admin.url(), "ann", "ann");
            GranaryClient there =
                    new GranaryClient(grid.process("coordinator-2").url(), "ann", "ann");

            CompletableFuture<String> runaway = start(there, RUNAWAY);
            awaitPool(admin, "LOW_GROUP", 1, 0);
            CompletableFuture<String> queued = start(here, SHORT);
            awaitPool(admin, "LOW_GROUP", 1, 1);
            assertThat(outcome(here, SHORT)).isEqualTo("QUEUE_FULL");

            grid.process("catalog").kill();
            grid.start("catalog");
            await(() -> outcome(admin, SHORT).equals("OK"));
            awaitPool(admin, "LOW_GROUP", 1, 1);
            assertThat(outcome(there, SHORT)).isEqualTo("QUEUE_FULL");
            assertThat(queued).isNotDone();

            stop(admin, "KILL SESSION", "ANN");
            assertThat(List.of(runaway.join(), queued.join())).containsExactly("SESSION_KILLED", "OK");
            awaitIdle(admin, "LOW_GROUP");

            CompletableFuture<String> orphan = start(there, RUNAWAY);
            awaitPool(admin, "LOW_GROUP", 1, 0);
            grid.process("coordinator-2").kill();
            assertThat(orphan.join()).isNotEqualTo("OK");
            assertThat(outcome(here, SHORT)).isEqualTo("OK");
            awaitIdle(admin, "LOW_GROUP");
        }
    }
}
