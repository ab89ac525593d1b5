package dev.granary.sql.forecast;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;

/**
 * A series under one smoothing. Its predictions are linear in the starting state and in the regressors' weights, so least
 * squares gives those, and how uncertain they are.
 */
final class Fit {
    /** The least part of a column that the others must leave unexplained. */
    private static final double SINGULAR = 1e-8;

    /** Errors are never quite 0, so that their logarithm is a number. */
    private static final double ROUNDING = 1e-26;

    private final Smoothing smoothing;
    private final int season;
    private final double[] base;

    /** For each unknown, what a unit of it adds to each period's prediction. */
    private final List<double[]> effects;

    private final RealVector weights;
    private final RealMatrix triangle;
    private final int freedom;
    private final double squaredErrors;
    private final double floor;

    private Fit(
            Smoothing smoothing,
            int season,
            double[] base,
            List<double[]> effects,
            RealMatrix design,
            QRDecomposition factors,
            RealVector unexplained) {
        this.smoothing = smoothing;
        this.season = season;
        this.base = base;
        this.effects = effects;
        this.weights = factors.getSolver().solve(unexplained);
        this.triangle = factors.getR()
                .getSubMatrix(0, effects.size() - 1, 0, effects.size() - 1)
                .transpose();
        this.freedom = design.getRowDimension() - effects.size();
        RealVector errors = unexplained.subtract(design.operate(weights));
        this.squaredErrors = errors.dotProduct(errors);
        this.floor = ROUNDING * unexplained.dotProduct(unexplained) + Double.MIN_NORMAL;
    }

    /** Empty if the values are too few to tell the unknowns apart. */
    static Optional<Fit> of(History series, int horizon, int season, Smoothing smoothing) {
        int end = series.length() + horizon;
        double[] values = IntStream.range(0, end).mapToDouble(series::value).toArray();
        double[] zeros = DoubleStream.of(values).map(value -> value * 0).toArray();
        List<double[]> effects = new ArrayList<>();
        // The last season has no offset of its own: the level stands for it.
        for (int unknown = 0; unknown <= season; unknown++) {
            double[] unit = new double[season + 2];
            unit[unknown] = 1;
            effects.add(smoothing.predict(unit, zeros));
        }
        IntStream.range(0, series.regressors())
                .forEach(index -> effects.add(centred(IntStream.range(0, end)
                        .mapToDouble(time -> series.regressor(index, time))
                        .toArray())));
        int[] times = IntStream.range(0, series.length())
                .filter(time ->
                        !Double.isNaN(values[time]) && effects.stream().noneMatch(effect -> Double.isNaN(effect[time])))
                .toArray();
        if (times.length <= effects.size()) {
            return Optional.empty();
        }
        double[] base = smoothing.predict(new double[season + 2], values);
        RealMatrix design = new Array2DRowRealMatrix(
                IntStream.of(times).mapToObj(time -> rowOf(effects, time)).toArray(double[][]::new), false);
        QRDecomposition factors = new QRDecomposition(design);
        RealMatrix upper = factors.getR();
        return IntStream.range(0, effects.size())
                        .allMatch(i -> Math.abs(upper.getEntry(i, i))
                                > SINGULAR * design.getColumnVector(i).getNorm())
                ? Optional.of(new Fit(
                        smoothing,
                        season,
                        base,
                        effects,
                        design,
                        factors,
                        new ArrayRealVector(
                                IntStream.of(times)
                                        .mapToDouble(time -> values[time] - base[time])
                                        .toArray(),
                                false)))
                : Optional.empty();
    }

    /** Twice the negative restricted log-likelihood. Plain least squares would favour too little smoothing, and too narrow intervals. */
    double badness() {
        return freedom * Math.log(squaredErrors + floor)
                + 2
                        * IntStream.range(0, effects.size())
                                .mapToDouble(i -> Math.log(Math.abs(triangle.getEntry(i, i))))
                                .sum();
    }

    /** The degrees of freedom of its errors, which no smoothing changes. */
    int freedom() {
        return freedom;
    }

    /** Of each period from one on. They are NaN where a regressor is unknown. */
    List<Estimate> estimates(int from) {
        List<Estimate> estimates = new ArrayList<>();
        double futureErrors = 1;
        for (int time = from; time < base.length; time++) {
            RealVector row = new ArrayRealVector(rowOf(effects, time), false);
            double value = base[time] + row.dotProduct(weights);
            MatrixUtils.solveLowerTriangularSystem(triangle, row);
            estimates.add(new Estimate(value, squaredErrors / freedom * (futureErrors + row.dotProduct(row))));
            futureErrors += Math.pow(smoothing.echo(time - from + 1, season), 2);
        }
        return estimates;
    }

    /** A large constant in a regressor would make it look like the level. */
    private static double[] centred(double[] values) {
        double origin =
                DoubleStream.of(values).filter(Double::isFinite).findFirst().orElse(0);
        return DoubleStream.of(values).map(value -> value - origin).toArray();
    }

    private static double[] rowOf(List<double[]> effects, int time) {
        double[] row = new double[effects.size()];
        Arrays.setAll(row, i -> effects.get(i)[time]);
        return row;
    }
}
