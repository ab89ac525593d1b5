package dev.granary.bench.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.bench.answer.Answer;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.tpch.TpchQuery;
import dev.granary.client.MemoryBudget;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final TpchQuery Q6 = new TpchQuery(6);
    private static final TpchQuery Q14 = new TpchQuery(14);

    @Test
    void targetsAreJudgedByTheGeometricMeanOfMedians() {
        Passes passes = new Passes();
        add(passes, Contender.GRANARY, Q6, 1, 2, 900);
        add(passes, Contender.GRANARY, Q14, 50);
        add(passes, Contender.DUCKDB_PARQUET, Q6, 30);
        add(passes, Contender.DUCKDB_PARQUET, Q14, 30);
        add(passes, Contender.DUCKDB_NATIVE, Q6, 5);
        add(passes, Contender.DUCKDB_NATIVE, Q14, 5);

        assertThat(report(passes))
                .containsPattern("2x as fast as DuckDB on Parquet +\\| +3.00x \\| +met")
                .containsPattern("of DuckDB native +\\| +2.00x \\| +missed")
                .containsPattern("as Trino +\\| +- \\| +not measured");
    }

    @Test
    void aWrongAnswerEarnsNoTime() {
        Map<Contender, Engine> engines =
                Map.of(Contender.GRANARY, answering("1.01"), Contender.DUCKDB_NATIVE, answering("1.00"));

        Passes passes = new Race(engines, Contender.DUCKDB_NATIVE, List.of(Q6, Q14), Map.of()).run(0, 1, step -> {});

        assertThat(report(passes))
                .contains("Q6 on Granary: differs from DuckDB native: row 1 should be [1.00], not [1.01]")
                .containsPattern("of DuckDB native +\\| +- \\| +not measured");
    }

    private static Engine answering(String number) {
        return sql -> new Engine.Timed(new Answer(List.of("N"), List.of(List.of(new BigDecimal(number)))), 1);
    }

    private static void add(Passes passes, Contender contender, TpchQuery query, long... millis) {
        for (long time : millis) {
            passes.addTime(contender, query, time * 1_000_000);
        }
    }

    private static String report(Passes passes) {
        Path here = Path.of("");
        BenchmarkOptions options = new BenchmarkOptions(
                here, here, BigDecimal.ONE, 1, MemoryBudget.parse("2g"), 1, 3, List.of(6, 14), null, null);
        Duration second = Duration.ofSeconds(1);
        return new Report(options, new Measurements("v2", passes, second, second, second, second, second, Double.NaN))
                .text();
    }
}
