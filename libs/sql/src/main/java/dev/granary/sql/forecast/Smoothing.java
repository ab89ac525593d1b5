package dev.granary.sql.forecast;

/** Holt and Winters' exponential smoothing: the parts of an error that go to the level, the trend and the season. */
record Smoothing(double alpha, double beta, double gamma) {
    /** What never adapts is a regression on time and season. */
    static final Smoothing NONE = new Smoothing(0, 0, 0);

    /**
     * Predicts each period from those before it.
     *
     * @param start the level, the trend and each season's offset before the first period
     * @param values NaN where a period has none, which leaves the state to run on
     */
    double[] predict(double[] start, double[] values) {
        double[] state = start.clone();
        double[] predictions = new double[values.length];
        for (int time = 0; time < values.length; time++) {
            int season = 2 + time % (state.length - 2);
            predictions[time] = state[0] + state[1] + state[season];
            double error = Double.isNaN(values[time]) ? 0 : values[time] - predictions[time];
            state[0] += state[1] + alpha * error;
            state[1] += beta * error;
            state[season] += gamma * error;
        }
        return predictions;
    }

    /** The part of an error that is still in the prediction so many periods later. */
    double echo(int periods, int season) {
        return alpha + beta * periods + (periods % season == 0 ? gamma : 0);
    }
}
