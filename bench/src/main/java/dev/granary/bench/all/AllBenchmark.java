package dev.granary.bench.all;

import com.google.common.math.Quantiles;
import dev.granary.bench.all.Case.Time;
import dev.granary.bench.all.Case.Times;
import dev.granary.bench.engine.BenchServer;
import dev.granary.client.GranaryClient;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Times every case on both inputs and each number of cells, warm and then cold. */
public final class AllBenchmark {
    private static final int MAX_FIRST_ROUNDS = 400;
    private static final int ROWS_FOR_A_FIRST_ROUND = 5000;

    private final AllOptions options;
    private final Consumer<String> progress;
    private final List<Case> cases;
    private final GapReport report;

    public AllBenchmark(AllOptions options, Consumer<String> progress) {
        this.options = options;
        this.progress = progress;
        Map<Boolean, List<Case>> chosen = Stream.of(QueryCases.all(), FetchCases.all(), WriteCases.all())
                .flatMap(List::stream)
                .collect(Collectors.partitioningBy(
                        each -> options.cases().matcher(each.name()).find()));
        cases = chosen.getOrDefault(true, List.of());
        List<String> others =
                chosen.getOrDefault(false, List.of()).stream().map(Case::name).toList();
        if (cases.isEmpty()) {
            throw new GranaryException(
                    ErrorCode.INVALID_REQUEST, "--cases matches none of: " + String.join("; ", others));
        }
        report = new GapReport(options, others);
    }

    /** The cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends. */
    public GapReport run(Consumer<Runnable> cleanup) throws IOException {
        for (int cells : options.cells()) {
            try (Engines engines = new Engines(options, cells, cleanup)) {
                run(engines, cells);
            }
        }
        return report;
    }

    private void run(Engines engines, int cells) throws IOException {
        warmCompiler(engines.client());
        Map<Size, Rig> rigs = new EnumMap<>(Size.class);
        for (Size size : Size.values()) {
            Rig rig = new Rig(options, engines, size);
            rigs.put(size, rig);
            for (Case each : cases) {
                if (each.kind() != Case.Kind.OVERFLOW) {
                    attempt(new GapReport.Key(each, cells, size), "", key -> warm(key, rig));
                }
            }
            rig.disconnect();
            report.addPeak(cells, size, BenchServer.memory(engines.server(), "VmHWM"));
        }
        for (Case each : cases) {
            if (each.kind() == Case.Kind.READ
                    && options.cold().matcher(each.name()).find()) {
                rigs.forEach(
                        (size, rig) -> attempt(new GapReport.Key(each, cells, size), ", cold", key -> cold(key, rig)));
            }
        }
        for (Case each : cases) {
            if (each.kind() == Case.Kind.OVERFLOW) {
                rigs.forEach(
                        (size, rig) -> attempt(new GapReport.Key(each, cells, size), "", key -> overflow(key, rig)));
            }
        }
    }

    /** A few rounds of a case would time the JVM's interpreter on the code that every statement runs once. */
    private void warmCompiler(GranaryClient client) {
        client.execute(
                "CREATE TABLE warming (n NUMBER(6), amount NUMBER(8,2)); INSERT INTO warming VALUES (0, 0), (1, 1)");
        for (int round = 0; round < Math.min(options.rows() / ROWS_FOR_A_FIRST_ROUND, MAX_FIRST_ROUNDS); round++) {
            client.query("SELECT a.n, SUM(b.amount) FROM warming a JOIN warming b ON a.n = b.n WHERE a.amount <> "
                    + round + " GROUP BY a.n ORDER BY 2");
            if (round % 4 == 0) {
                client.query("UPDATE warming SET amount = " + round + " WHERE n = 1");
            }
        }
        client.execute("DROP TABLE warming PURGE");
    }

    private interface Step {
        void run(GapReport.Key key) throws IOException;
    }

    private void attempt(GapReport.Key key, String note, Step step) {
        progress.accept(key + note);
        try {
            step.run(key);
        } catch (GranaryException | IOException failure) {
            progress.accept("  " + failure.getMessage());
            report.addFailure(key + note + ": " + failure.getMessage());
        }
    }

    /** The small input has already warmed the code for the large one. */
    private void warm(GapReport.Key key, Rig rig) throws IOException {
        int warmups = (key.size() == Size.SMALL ? 2 : 0) + (key.job().kind() == Case.Kind.WRITE ? 0 : 1);
        Random random = randomFor(key.job());
        List<Times> rounds = new ArrayList<>();
        for (int round = -warmups; round < options.runs(); round++) {
            Times times = key.job().round().run(rig, random);
            if (round >= 0) {
                rounds.add(times);
            } else {
                rig.settle();
            }
        }
        report.addWarm(key, new Times(median(rounds, Times::granary), median(rounds, Times::duckDb)));
    }

    private void cold(GapReport.Key key, Rig rig) throws IOException {
        rig.settle();
        rig.engines.restart(Map.of());
        try {
            report.addCold(
                    key,
                    key.job().round().run(rig, randomFor(key.job())).granary().elapsed());
        } finally {
            rig.disconnect();
        }
    }

    /** The cache gets half of the size of the facts as Parquet. */
    private void overflow(GapReport.Key key, Rig rig) throws IOException {
        rig.engines.restart(Map.of(
                "granary.cell.flash-cache-size", String.valueOf(Files.size(rig.file(Table.FACTS, "parquet")) / 2)));
        warm(key, rig);
    }

    /** A case draws the same constants whichever others run. */
    private Random randomFor(Case each) {
        return new Random(options.seed() * 31 + each.name().hashCode());
    }

    private static Time median(List<Times> rounds, Function<Times, Time> engine) {
        return new Time(
                Quantiles.median()
                        .compute(rounds.stream().map(engine).map(Time::elapsed).toList()),
                Quantiles.median()
                        .compute(rounds.stream().map(engine).map(Time::cpu).toList()));
    }
}
