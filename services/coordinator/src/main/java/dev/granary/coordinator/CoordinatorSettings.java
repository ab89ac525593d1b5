package dev.granary.coordinator;

import dev.granary.coordinator.auth.SecuritySettings;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a coordinator may use.
 *
 * @param data the process's data folder; a generated password lies in it, and temporary files in {@code coordinator}
 * @param engineBytes the memory for merging what cells return, and for reading Parquet files
 * @param files the only folder that directories may name; null for none
 * @param brokers the folder that says how to reach each Kafka broker; null for {@code kafka} in the data folder
 * @param restartWait how long a cell or the catalog may be away before statements fail and readiness goes
 * @param snapshotLife how long a held snapshot and its tickets last
 */
public record CoordinatorSettings(
        Path data,
        long engineBytes,
        int maxSessions,
        Duration sessionIdleTimeout,
        @Nullable Path files,
        @Nullable Path brokers,
        long maxStagedBytes,
        Duration restartWait,
        Duration snapshotLife,
        SecuritySettings security) {
    public static final long DEFAULT_MAX_STAGED_BYTES = 16L << 30;
    public static final int DEFAULT_MAX_SESSIONS = 1000;
    public static final Duration DEFAULT_SESSION_IDLE_TIMEOUT = Duration.ofMinutes(30);
}
