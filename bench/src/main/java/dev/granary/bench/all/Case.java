package dev.granary.bench.all;

import java.io.IOException;
import java.util.Random;

/** A job that is timed over and over. Its round throws {@link GranaryException} at a wrong answer. */
record Case(String name, Kind kind, Round round) {
    /** What a case does to the server. */
    enum Kind {
        READ,
        WRITE,
        /** Reads from a server whose flash cache holds only a part of the table. */
        OVERFLOW
    }

    /** Does the job once on each engine, with constants drawn from the random numbers. */
    interface Round {
        Times run(Rig rig, Random random) throws IOException;
    }

    /** Milliseconds, of the clock and of the engine's own process. */
    record Time(double elapsed, double cpu) {
        static final Time NONE = new Time(Double.NaN, Double.NaN);
    }

    /** DuckDB's time is {@link Time#NONE} where it has no such job. */
    record Times(Time granary, Time duckDb) {}

    static final String COMMAND_LINE = "command line, ";

    /** Such a case's time includes the start of a process. */
    boolean usesCommandLine() {
        return name.startsWith(COMMAND_LINE);
    }
}
