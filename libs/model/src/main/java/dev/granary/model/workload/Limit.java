package dev.granary.model.workload;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;

/** The numbers of a plan directive, by the names of Oracle's parameters. The names are part of the stored format. */
public enum Limit {
    MGMT_P1,
    MGMT_P2,
    MGMT_P3,
    MGMT_P4,
    MGMT_P5,
    MGMT_P6,
    MGMT_P7,
    MGMT_P8,
    ACTIVE_SESS_POOL_P1,
    QUEUE_LENGTH,
    PARALLEL_DEGREE_LIMIT_P1,
    QUEUEING_P1,
    MAX_EST_EXEC_TIME,
    SWITCH_TIME;

    public static final List<Limit> LEVELS = List.copyOf(EnumSet.range(MGMT_P1, MGMT_P8));

    private static final BigDecimal MAX = BigDecimal.valueOf(1_000_000);

    public boolean isSeconds() {
        return this == QUEUEING_P1 || this == MAX_EST_EXEC_TIME || this == SWITCH_TIME;
    }

    void check(BigDecimal value) {
        BigDecimal min = this == PARALLEL_DEGREE_LIMIT_P1 ? BigDecimal.ONE : BigDecimal.ZERO;
        if (value.compareTo(min) < 0
                || value.compareTo(MAX) > 0
                || value.stripTrailingZeros().scale() > (isSeconds() ? 3 : 0)) {
            throw new GranaryException(
                    ErrorCode.INVALID_ARGUMENT,
                    "%s must be %s from %s to %s"
                            .formatted(
                                    this,
                                    isSeconds() ? "seconds, with at most three decimals," : "a whole number",
                                    min,
                                    MAX));
        }
    }
}
