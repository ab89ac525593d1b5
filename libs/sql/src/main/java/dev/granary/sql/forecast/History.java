package dev.granary.sql.forecast;

import com.google.common.collect.Maps;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** One series, period by period from its first value to the end of the horizon. NaN stands for what is not known. */
final class History {
    private final SortedMap<Long, double[]> periods;
    private final long first;
    private final double[] values;
    private final int regressors;

    private History(SortedMap<Long, double[]> periods, long first, double[] values) {
        this.periods = periods;
        this.first = first;
        this.values = values;
        this.regressors = Objects.requireNonNull(periods.get(first)).length - 1;
    }

    /**
     * Empty if no period has a value.
     *
     * @param periods by number, the measure and then the regressors
     */
    static Optional<History> of(SortedMap<Long, double[]> periods, Forecast.Settings settings) {
        SortedMap<Long, double[]> known = new TreeMap<>(Maps.filterValues(periods, row -> !Double.isNaN(row[0])));
        if (known.isEmpty()) {
            return Optional.empty();
        } else if (known.lastKey() - known.firstKey() >= Forecast.MAX_PERIODS) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A series of FORECAST may span at most " + Forecast.MAX_PERIODS + " periods");
        }
        double[] values = new double[(int) (known.lastKey() - known.firstKey() + 1)];
        Arrays.fill(values, Double.NaN);
        known.forEach((period, row) -> {
            if (settings.multiplicative() && row[0] <= 0) {
                throw new GranaryException(
                        ErrorCode.INVALID_ARGUMENT, "A MULTIPLICATIVE forecast needs values above 0");
            }
            values[(int) (period - known.firstKey())] = settings.multiplicative() ? Math.log(row[0]) : row[0];
        });
        return Optional.of(new History(periods, known.firstKey(), values));
    }

    long first() {
        return first;
    }

    /** Up to the last value. */
    int length() {
        return values.length;
    }

    double value(int time) {
        return time < values.length ? values[time] : Double.NaN;
    }

    int regressors() {
        return regressors;
    }

    double regressor(int index, int time) {
        double[] row = periods.get(first + time);
        return row == null ? Double.NaN : row[index + 1];
    }
}
