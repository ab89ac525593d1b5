package dev.granary.e2e.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.client.SnapshotClient;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Waiting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TicketLifeTest {
    @Test
    void aSnapshotKeepsItsFilesUntilItExpiresWithItsTickets(@TempDir Path folder) {
        try (ServerProcess server = Apps.server(folder)
                .setting("granary.snapshot-life", "20s")
                .setting("granary.catalog.retention", "0s")
                .setting("granary.catalog.lease-time", "2s")
                .start()) {
            GranaryClient admin = server.client();
            admin.execute("CREATE TABLE t AS SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 3");
            SnapshotClient snapshot = new SnapshotClient(admin);
            admin.execute("TRUNCATE TABLE t");
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(6));
            List<byte[]> tickets = Tickets.issued(snapshot, "SELECT n FROM t");
            assertThat(Tickets.numbers(server, tickets)).containsExactly(1, 2, 3);
            assertThat(segmentFiles(folder)).isEqualTo(1);

            Waiting.await(() -> admin.metric("granary_snapshots_held") == 0);
            assertThat(Tickets.refusal(server, tickets.get(0))).contains("The ticket expired");
            assertThatThrownBy(snapshot::tables).hasMessageContaining("granary.snapshot-life");
            Waiting.await(() -> segmentFiles(folder) == 0);
        }
    }

    private static long segmentFiles(Path folder) {
        return Streams.stream(com.google.common.io.Files.fileTraverser()
                        .breadthFirst(folder.resolve("cells").toFile()))
                .filter(file -> file.getName().endsWith(".parquet"))
                .count();
    }
}
