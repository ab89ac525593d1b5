package dev.granary.bench.run;

import dev.granary.bench.answer.Match;
import dev.granary.bench.tpch.Dialect;

/** A column of a report. */
public record Contender(String label, Dialect dialect, Match match) {
    static final Contender GRANARY = granary("Granary");
    static final Contender GRANARY_NO_CACHE = granary("Granary, no cache");
    static final Contender DUCKDB_NATIVE = new Contender("DuckDB native", Dialect.STANDARD, Match.EXACT);
    static final Contender DUCKDB_SORTED = new Contender("DuckDB sorted", Dialect.STANDARD, Match.EXACT);
    static final Contender DUCKDB_PARQUET = new Contender("DuckDB Parquet", Dialect.STANDARD, Match.EXACT);
    static final Contender TRINO = new Contender("Trino", Dialect.STANDARD, Match.ROUNDING_QUOTIENTS);

    static Contender granary(String label) {
        return new Contender(label, Dialect.ORACLE, Match.EXACT);
    }

    @Override
    public String toString() {
        return label;
    }
}
