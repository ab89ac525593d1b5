package dev.granary.sql.forecast;

import java.util.stream.DoubleStream;

/** What is expected of one period, and the variance of the error in that. */
record Estimate(double value, double variance) {

    /** The mixture in which another has some part of the weight. Their disagreement adds to the variance. */
    Estimate mixedWith(Estimate other, double part) {
        double gap = other.value - value;
        return new Estimate(value + part * gap, (1 - part) * (variance + part * gap * gap) + part * other.variance);
    }

    /** The value, and the bounds that lie so many deviations from it. */
    DoubleStream withBounds(double deviations) {
        double margin = deviations * Math.sqrt(variance);
        return DoubleStream.of(value, value - margin, value + margin);
    }
}
