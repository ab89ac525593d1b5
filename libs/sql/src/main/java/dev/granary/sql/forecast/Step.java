package dev.granary.sql.forecast;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** What lies between a series' periods. Each period has a number, one more than that of the period before. */
enum Step {
    NUMBER(0, 0),
    DAY(1, 0),
    /** From Monday. */
    WEEK(7, 0),
    MONTH(0, 1),
    QUARTER(0, 3),
    YEAR(0, 12);

    private static final LocalDate ORIGIN = LocalDate.of(1, 1, 1);
    private static final int LAST_YEAR = 9999;
    private static final int MAX_DIGITS = 18;

    private final int days;
    private final int months;

    Step(int days, int months) {
        this.days = days;
        this.months = months;
    }

    long numberOf(Datum period) {
        if (period instanceof Datum.Moment moment) {
            LocalDate day = moment.value().toLocalDate();
            return days > 0
                    ? ChronoUnit.DAYS.between(ORIGIN, day) / days
                    : ChronoUnit.MONTHS.between(ORIGIN, day) / months;
        }
        BigDecimal number = ((Datum.Decimal) period).value();
        if (number.scale() > 0 || number.precision() - number.scale() > MAX_DIGITS) {
            throw new GranaryException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The periods of a FORECAST must be dates, or whole numbers of up to 18 digits");
        }
        return number.longValueExact();
    }

    Datum periodOf(long number) {
        if (this == NUMBER) {
            return Datum.of(number);
        }
        LocalDate start = ORIGIN.plusDays(number * days).plusMonths(number * months);
        if (start.getYear() > LAST_YEAR) {
            throw new GranaryException(
                    ErrorCode.DATE_OUT_OF_RANGE, "The HORIZON of the FORECAST reaches past the year 9999");
        }
        return new Datum.Moment(start.atStartOfDay());
    }
}
