package dev.granary.sql.forecast;

import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.calcite.rel.RelNode;

/**
 * The rows of a FORECAST: the keys of each series, a period, the forecast, its bounds and the method.
 *
 * @param history the keys, the period, the measure and the regressors; a row more than the limit shows that it was passed
 */
public record Forecast(QueryPlan history, int keys, Step step, Settings settings) implements Supplied.Origin {
    /** Of the history, and of the result. */
    public static final int MAX_ROWS = 200_000;

    static final int MAX_PERIODS = 10_000;
    static final int MAX_SEASON = 60;
    static final int MAX_REGRESSORS = 20;

    /** What the user asked for. A season of 1 is none. */
    record Settings(boolean regression, int horizon, int season, boolean multiplicative, double confidence) {}

    @Override
    public List<SqlType> types() {
        return FlatQuery.concat(
                history.types().subList(0, keys),
                List.of(
                        step == Step.NUMBER ? SqlType.NUMBER : SqlType.DATE,
                        SqlType.BINARY_DOUBLE,
                        SqlType.BINARY_DOUBLE,
                        SqlType.BINARY_DOUBLE,
                        SqlType.of(SqlType.Kind.VARCHAR2, 30)));
    }

    @Override
    public List<RelNode> sources() {
        return List.of(history.root());
    }

    @Override
    public String operation() {
        return "FORECAST";
    }

    @Override
    public String name() {
        return settings.regression ? "REGRESSION" : "SMOOTHING";
    }

    /** The result, given the rows of the history. Those without a period are left out. */
    public List<List<Datum>> of(List<List<Datum>> rows, Cancellation cancellation) {
        requireFew(rows.size(), "read; group its history further");
        Map<List<Datum>, SortedMap<Long, double[]>> all = new LinkedHashMap<>();
        for (List<Datum> row : rows) {
            if (!row.get(keys).equals(Datum.NULL)) {
                double[] values = row.stream()
                        .skip(keys + 1L)
                        .mapToDouble(Forecast::valueOf)
                        .toArray();
                if (all.computeIfAbsent(row.subList(0, keys), absent -> new TreeMap<>())
                                .put(step.numberOf(row.get(keys)), values)
                        != null) {
                    throw new GranaryException(
                            ErrorCode.INVALID_ARGUMENT,
                            "A series of FORECAST has two rows for one period; group its rows, or tell the series apart with PARTITION BY");
                }
            }
        }
        requireFew((long) all.size() * settings.horizon, "return; shorten its HORIZON");
        List<List<Datum>> result = new ArrayList<>();
        all.forEach((key, periods) -> History.of(periods, settings).ifPresent(series -> {
            Predictions predictions = Predictions.of(series, settings, cancellation);
            for (int ahead = 0; ahead < settings.horizon; ahead++) {
                List<Datum> row = new ArrayList<>(key);
                row.add(step.periodOf(series.first() + series.length() + ahead));
                for (double value : predictions.at(ahead)) {
                    row.add(Double.isNaN(value) ? Datum.NULL : new Datum.Real(value));
                }
                row.add(Datum.of(predictions.method()));
                result.add(row);
            }
        }));
        return result;
    }

    /** NaN stands for NULL. */
    private static double valueOf(Datum value) {
        if (value instanceof Datum.Real real && !(Math.abs(real.value()) < 1e100)) {
            throw new GranaryException(ErrorCode.INVALID_ARGUMENT, "FORECAST cannot use NaN, or a value beyond 1E100");
        }
        return value instanceof Datum.Real real ? real.value() : Double.NaN;
    }

    private static void requireFew(long rows, String what) {
        if (rows > MAX_ROWS) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED, MAX_ROWS + " rows are the most that a FORECAST may " + what);
        }
    }
}
