package dev.granary.coordinator.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.coordinator.auth.Caller;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.AuditRecord;
import dev.granary.sql.statement.Footprint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class AuditTrailTest {
    private static final Caller ANN = Caller.of("ANN", Caller.Method.PASSWORD, "here", "");

    private final AtomicLong now = new AtomicLong();
    private final Map<String, List<AuditRecord>> stored = new LinkedHashMap<>();
    private boolean answersLost;
    private ErrorCode cause = ErrorCode.UNAVAILABLE;

    private final AuditTrail trail = new AuditTrail(
            (id, records) -> {
                stored.putIfAbsent(id, records);
                if (answersLost) {
                    throw new GranaryException(cause, "gone");
                }
            },
            now::get);

    @Test
    void repeatsAreCountedAndNoneIsLostOrDoubled() {
        for (int i = 0; i < 1000; i++) {
            trail.record(read("T"));
        }
        answersLost = true;
        trail.tick();
        assertThat(counts()).containsExactly(1L);
        answersLost = false;
        now.addAndGet(Duration.ofMinutes(1).toNanos());
        trail.tick();
        assertThat(counts()).containsExactly(1L, 999L);
    }

    @Test
    void statementsStopWhileTheTrailCannotBeWritten() {
        answersLost = true;
        for (int i = 0; i < 101_000; i++) {
            trail.record(read("T" + i));
        }
        trail.tick();
        assertThatThrownBy(() -> trail.began(ANN, Footprint.NONE, Snapshot.EMPTY))
                .hasMessageContaining("audit trail cannot be written");
        answersLost = false;
        trail.tick();
        trail.began(ANN, Footprint.NONE, Snapshot.EMPTY);
        assertThat(counts()).hasSize(101_000);
    }

    @Test
    void warnsOfAFailedDiskButNotOfAStop() {
        List<LogRecord> warnings = new ArrayList<>();
        Logger log = Logger.getLogger(AuditTrail.class.getName());
        log.setFilter(warning -> !warnings.add(warning));
        try {
            trail.record(read("T"));
            answersLost = true;
            cause = ErrorCode.CANCELLED;
            trail.tick();
            assertThat(warnings).isEmpty();
            cause = ErrorCode.STORAGE_FAILURE;
            trail.close();
            assertThat(warnings).hasSize(1);
        } finally {
            log.setFilter(null);
        }
    }

    private List<Long> counts() {
        return stored.values().stream()
                .flatMap(List::stream)
                .map(AuditRecord::count)
                .toList();
    }

    private static AuditRecord read(String table) {
        return ANN.did("SELECT", new ObjectName("ANN", table), null, "");
    }
}
