package dev.granary.model.workload;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one coordinator is running.
 *
 * @param serial the coordinator's number, which is the SERIAL# of all its sessions
 * @param groups by consumer group, since the coordinator started
 */
public record Load(long serial, List<SessionLoad> sessions, Map<String, Map<Count, Long>> groups) {

    /** The totals of V$RSRC_CONSUMER_GROUP, by their columns' names. Times are milliseconds. */
    public enum Count {
        REQUESTS,
        CONSUMED_CPU_TIME,
        QUEUED_TIME,
        QUEUE_TIME_OUTS,
        QUEUE_REFUSALS,
        ESTIMATE_REFUSALS,
        SWITCHES_IN,
        SWITCHES_OUT,
        SQL_CANCELED,
        ACTIVE_SESSIONS_KILLED
    }

    /** Where a statement stands in its consumer group. */
    public record Standing(String group, boolean queued, long queuedMillis) {}

    /** The standing is null unless a statement of the session is running or queued. */
    public record SessionLoad(
            long sid,
            String user,
            boolean active,
            long sinceMillis,
            @Nullable String sqlId,
            @Nullable Standing standing) {}
}
