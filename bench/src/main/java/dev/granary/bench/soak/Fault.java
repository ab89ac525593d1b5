package dev.granary.bench.soak;

import java.util.Locale;

/** What a soak does to its processes. */
enum Fault {
    KILL_CELL,
    FREEZE_CELL,
    DAMAGE_SEGMENTS,
    KILL_COORDINATOR,
    FREEZE_COORDINATOR,
    FREEZE_CATALOG,
    FREEZE_STANDBY,
    SWITCHOVER,
    FAILOVER_FROM_FROZEN,
    KILL_CATALOG,
    KILL_STANDBY,
    KILL_BACKUP,
    FAILOVER_FROM_KILLED;

    /** Whether it ends a process that is the only one of its kind, and so starts the watch for its leaks again. */
    boolean endsOnlyProcess() {
        return this == KILL_CATALOG || this == KILL_STANDBY || this == KILL_BACKUP || this == FAILOVER_FROM_KILLED;
    }

    /** Whether statements may fail. Redundancy must hide whatever happens to one cell. */
    boolean isOutage() {
        return this != KILL_CELL && this != FREEZE_CELL && this != DAMAGE_SEGMENTS;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
