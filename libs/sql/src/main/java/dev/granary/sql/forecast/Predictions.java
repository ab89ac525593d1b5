package dev.granary.sql.forecast;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import dev.granary.model.error.Cancellation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.analysis.MultivariateFunction;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.optim.InitialGuess;
import org.apache.commons.math3.optim.MaxEval;
import org.apache.commons.math3.optim.PointValuePair;
import org.apache.commons.math3.optim.SimpleValueChecker;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.optim.nonlinear.scalar.ObjectiveFunction;
import org.apache.commons.math3.optim.nonlinear.scalar.noderiv.NelderMeadSimplex;
import org.apache.commons.math3.optim.nonlinear.scalar.noderiv.SimplexOptimizer;

/**
 * What is expected of a series, by the fullest model that its history supports.
 *
 * @param intervals for each period of the horizon, the forecast and its bounds
 */
record Predictions(String method, List<double[]> intervals) {
    private static final int MAX_ITERATIONS = 100;
    private static final double TOLERANCE = 0.01;

    /** A likelihood, as a part of the greatest. */
    private static final double NEGLIGIBLE = 1e-3;

    /** The search has local optima, so it starts from the best of these points. */
    private static final List<Double> STARTS = List.of(-3.0, -1.0, 1.0);

    static Predictions of(History series, Forecast.Settings settings, Cancellation cancellation) {
        cancellation.throwIfCancelled();
        long known = IntStream.range(0, series.length())
                .filter(time -> !Double.isNaN(series.value(time)))
                .count();
        for (int season : known >= 2L * settings.season() ? List.of(settings.season(), 1) : List.of(1)) {
            Optional<Fit> fixed = Fit.of(series, settings.horizon(), season, Smoothing.NONE);
            if (fixed.isPresent()) {
                List<Estimate> estimates = settings.regression()
                        ? fixed.get().estimates(series.length())
                        : averaged(series, settings.horizon(), season, cancellation)
                                .orElseGet(() -> fixed.get().estimates(series.length()));
                double deviations = new TDistribution(null, fixed.get().freedom())
                        .inverseCumulativeProbability((1 + settings.confidence()) / 2);
                return new Predictions(
                        (season > 1 ? "SEASONAL " : "") + (settings.regression() ? "REGRESSION" : "SMOOTHING"),
                        estimates.stream()
                                .map(estimate -> estimate.withBounds(deviations)
                                        .map(value -> settings.multiplicative() ? Math.exp(value) : value)
                                        .toArray())
                                .toList());
            }
        }
        return new Predictions(
                "NONE", Collections.nCopies(settings.horizon(), new double[] {Double.NaN, Double.NaN, Double.NaN}));
    }

    double[] at(int ahead) {
        return intervals.get(ahead);
    }

    /** Mixes the smoothings by their likelihood. The best alone would take its rates as known, and give narrow intervals. */
    private static Optional<List<Estimate>> averaged(
            History series, int horizon, int season, Cancellation cancellation) {
        Map<Smoothing, Double> tried = smoothings(series, season, cancellation);
        double least = Collections.min(tried.values());
        List<Estimate> mixed = new ArrayList<>();
        double total = 0;
        for (Map.Entry<Smoothing, Double> one : tried.entrySet()) {
            cancellation.throwIfCancelled();
            double weight = Math.exp((least - one.getValue()) / 2);
            Optional<Fit> fit = weight < NEGLIGIBLE ? Optional.empty() : Fit.of(series, horizon, season, one.getKey());
            if (fit.isPresent()) {
                total += weight;
                List<Estimate> own = fit.get().estimates(series.length());
                if (mixed.isEmpty()) {
                    mixed.addAll(own);
                } else {
                    for (int ahead = 0; ahead < horizon; ahead++) {
                        mixed.set(ahead, mixed.get(ahead).mixedWith(own.get(ahead), weight / total));
                    }
                }
            }
        }
        return mixed.isEmpty() ? Optional.empty() : Optional.of(mixed);
    }

    /** Those of a grid, and the best that a search from there finds, each with its badness. */
    private static Map<Smoothing, Double> smoothings(History series, int season, Cancellation cancellation) {
        MultivariateFunction badness = point -> {
            cancellation.throwIfCancelled();
            return Fit.of(series, 0, season, smoothingAt(point))
                    .map(Fit::badness)
                    .filter(Double::isFinite)
                    .orElse(Double.MAX_VALUE);
        };
        int unknowns = season > 1 ? 3 : 2;
        Map<List<Double>, Double> starts = Maps.toMap(
                Lists.cartesianProduct(Collections.nCopies(unknowns, STARTS)),
                point -> badness.value(Doubles.toArray(point)));
        PointValuePair best = new SimplexOptimizer(new SimpleValueChecker(0, TOLERANCE, MAX_ITERATIONS))
                .optimize(
                        new ObjectiveFunction(badness),
                        GoalType.MINIMIZE,
                        new InitialGuess(
                                Doubles.toArray(Collections.min(starts.entrySet(), Map.Entry.comparingByValue())
                                        .getKey())),
                        new NelderMeadSimplex(unknowns),
                        MaxEval.unlimited());
        Map<Smoothing, Double> tried = new LinkedHashMap<>();
        starts.forEach((point, value) -> tried.put(smoothingAt(Doubles.toArray(point)), value));
        tried.put(smoothingAt(best.getPoint()), best.getValue());
        return tried;
    }

    /** Any point gives a smoothing within the usual bounds. */
    private static Smoothing smoothingAt(double[] point) {
        double[] parts =
                DoubleStream.of(point).map(value -> 1 / (1 + Math.exp(-value))).toArray();
        return new Smoothing(parts[0], parts[0] * parts[1] / 2, parts.length > 2 ? (1 - parts[0]) * parts[2] : 0);
    }
}
