package dev.granary.catalog.lifecycle;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.util.Optional;

/**
 * How long files outlive their use.
 *
 * @param retention how far back tables can be read
 * @param leaseTime how long a coordinator that has gone silent keeps its files
 * @param holdLimit how far back a backup or a standby that has fallen behind can keep the retention window, and how long redo is kept
 * @param coordinatorsOutliveCatalog whether a coordinator may be at work from before the catalog started
 */
public record LifecycleSettings(
        Duration retention, Duration leaseTime, Duration holdLimit, boolean coordinatorsOutliveCatalog) {
    private static final Duration DEFAULT_RETENTION = Duration.ofMinutes(15);
    private static final Duration DEFAULT_LEASE_TIME = Duration.ofMinutes(5);
    private static final Duration DEFAULT_HOLD_LIMIT = Duration.ofDays(1);
    private static final Duration MAX_TIME = Duration.ofDays(3650);
    private static final int SWEEPS_PER_LEASE = 5;

    public LifecycleSettings {
        requireAtLeast(Duration.ZERO, retention, "granary.catalog.retention");
        requireAtLeast(Duration.ofSeconds(1), leaseTime, "granary.catalog.lease-time");
        requireAtLeast(Duration.ZERO, holdLimit, "granary.catalog.hold-limit");
    }

    public static LifecycleSettings orDefaults(
            Optional<Duration> retention,
            Optional<Duration> leaseTime,
            Optional<Duration> holdLimit,
            boolean coordinatorsOutliveCatalog) {
        return new LifecycleSettings(
                retention.orElse(DEFAULT_RETENTION),
                leaseTime.orElse(DEFAULT_LEASE_TIME),
                holdLimit.orElse(DEFAULT_HOLD_LIMIT),
                coordinatorsOutliveCatalog);
    }

    Duration sweepInterval() {
        return leaseTime.dividedBy(SWEEPS_PER_LEASE);
    }

    private static void requireAtLeast(Duration least, Duration value, String name) {
        if (value.compareTo(least) < 0 || value.compareTo(MAX_TIME) > 0) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "%s must be from %ds to %dd".formatted(name, least.toSeconds(), MAX_TIME.toDays()));
        }
    }
}
