package dev.granary.bench.run;

import java.time.Duration;

/**
 * All that a run measured.
 *
 * @param selectOne the median for {@code SELECT 1 FROM dual}
 * @param peakResidentMib of the server, through the load and the queries; NaN where the system does not tell
 */
public record Measurements(
        String duckDbVersion,
        Passes passes,
        Duration granaryLoad,
        Duration duckDbLoad,
        Duration selectOne,
        Duration firstStart,
        Duration restart,
        double peakResidentMib) {}
