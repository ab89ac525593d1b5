package dev.granary.coordinator.workload;

import com.google.common.collect.Maps;
import dev.granary.model.workload.Load.Count;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What has happened in each consumer group on this coordinator. */
final class GroupTotals {

    private static final Duration MAX_RETRY_WAIT = Duration.ofMinutes(1);

    private final Map<String, Map<Count, Long>> counts = new HashMap<>();
    private final Map<String, Duration> usualTimes = new HashMap<>();

    synchronized void add(String group, Count count, long amount) {
        counts.computeIfAbsent(group, absent -> new EnumMap<>(Count.class)).merge(count, amount, Long::sum);
    }

    synchronized void ran(String group, Duration time) {
        usualTimes.merge(
                group,
                time,
                (usual, latest) -> usual.multipliedBy(7).plus(latest).dividedBy(8));
    }

    /** About when half of a full queue will have gone. */
    synchronized Duration retryAfter(String group, int activeLimit, int queueLimit) {
        Duration wait = usualTimes
                .getOrDefault(group, Duration.ZERO)
                .multipliedBy(queueLimit / 2 + 1)
                .dividedBy(Math.max(1, activeLimit));
        return Collections.min(List.of(wait, MAX_RETRY_WAIT));
    }

    synchronized Map<String, Map<Count, Long>> counts() {
        return Map.copyOf(Maps.transformValues(counts, Map::copyOf));
    }
}
