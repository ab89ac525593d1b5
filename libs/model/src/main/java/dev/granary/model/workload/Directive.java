package dev.granary.model.workload;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a plan gives one consumer group.
 *
 * @param switchGroup where a statement goes after its switch time: a group, {@link #CANCEL_SQL} or {@link #KILL_SESSION}
 * @param switchEstimate whether it goes there at once if its estimate is longer than that time
 */
public record Directive(
        String comment,
        Map<Limit, BigDecimal> limits,
        @Nullable String switchGroup,
        boolean switchEstimate) {

    public static final String CANCEL_SQL = "CANCEL_SQL";
    public static final String KILL_SESSION = "KILL_SESSION";
    public static final int DEFAULT_QUEUE_LENGTH = 200;
    public static final Directive EMPTY = new Directive("", Map.of(), null, false);

    public Directive {
        limits.forEach(Limit::check);
        limits = Collections.unmodifiableMap(new TreeMap<>(limits));
    }

    public static Directive ofShares(int shares) {
        return new Directive("", Map.of(Limit.MGMT_P1, BigDecimal.valueOf(shares)), null, false);
    }

    public static boolean stops(String switchGroup) {
        return switchGroup.equals(CANCEL_SQL) || switchGroup.equals(KILL_SESSION);
    }

    public Optional<Integer> count(Limit limit) {
        return Optional.ofNullable(limits.get(limit)).map(BigDecimal::intValue);
    }

    public Optional<Duration> time(Limit limit) {
        return Optional.ofNullable(limits.get(limit))
                .map(seconds -> Duration.ofMillis(seconds.movePointRight(3).longValue()));
    }
}
