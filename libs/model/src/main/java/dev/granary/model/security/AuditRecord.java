package dev.granary.model.security;

import dev.granary.model.catalog.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * One line of the audit trail.
 *
 * @param user as it was given, for a log-in that failed; empty if that named no user
 * @param object null for an action that has none
 * @param error the name of an {@link dev.granary.model.error.ErrorCode}, or empty for a success
 * @param sql empty for reads and writes of rows, whose text may hold their values
 * @param count how many such events it stands for, of which its time is the first's
 */
public record AuditRecord(
        long timeMillis,
        String user,
        String address,
        String authentication,
        String action,
        @Nullable ObjectName object,
        String error,
        String sql,
        long count) {

    public AuditRecord at(long millis, long events) {
        return new AuditRecord(millis, user, address, authentication, action, object, error, sql, events);
    }
}
