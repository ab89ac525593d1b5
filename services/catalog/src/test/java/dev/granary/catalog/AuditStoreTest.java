package dev.granary.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.catalog.store.AuditStore;
import dev.granary.protocol.wire.AuditLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditStoreTest {
    @Test
    void theWriteAheadLogStaysSmallAndShrinksAfterALargeAppend(@TempDir Path folder) throws IOException {
        Path log = folder.resolve("audit.db-wal");
        AuditLine line =
                AuditLine.newBuilder().setUser("ADMIN").setAction("SELECT").build();
        try (AuditStore trail = new AuditStore(folder)) {
            for (int i = 0; i < 200; i++) {
                trail.append(List.of(line));
            }
            assertThat(Files.size(log)).isLessThan(512 << 10);

            trail.append(
                    List.of(line.toBuilder().setObjectName("T".repeat(6 << 20)).build()));
            assertThat(Files.size(log)).isGreaterThan(12 << 20);
            trail.append(List.of(line));
            assertThat(Files.size(log)).isLessThanOrEqualTo(8 << 20);
        }
    }
}
