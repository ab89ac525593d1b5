package dev.granary.bench.run;

import static dev.granary.bench.run.Markdown.figure;

import dev.granary.bench.tpch.TpchQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** What {@link GridBenchmark} measured, as Markdown. */
public record GridReport(BenchmarkOptions options, boolean subpartitioned, Passes passes, List<Warehouse> warehouses) {
    /** CPU times are in seconds for one pass of all the queries. */
    record Warehouse(Contender contender, double coordinatorCpu, List<Double> cellCpu, double returnedShare) {}

    public String text() {
        List<List<String>> times = new ArrayList<>(List.of(row("Query", warehouse -> warehouse.contender.label())));
        options.queries().forEach(query -> times.add(timeRow(query.toString(), warehouse -> millis(warehouse, query))));
        times.add(timeRow(
                "Geometric mean",
                warehouse -> Passes.geometricMean(options.queries().stream()
                        .mapToDouble(query -> millis(warehouse, query))
                        .toArray())));
        List<List<String>> totals = List.of(
                row("For one pass", warehouse -> warehouse.contender.label()),
                row(
                        "CPU seconds, mean of the cells",
                        warehouse -> figure(
                                warehouse.cellCpu.stream()
                                        .mapToDouble(cpu -> cpu)
                                        .average()
                                        .orElseThrow(),
                                2,
                                "")),
                row("CPU seconds, busiest cell", warehouse -> figure(Collections.max(warehouse.cellCpu), 2, "")),
                row("CPU seconds, coordinator", warehouse -> figure(warehouse.coordinatorCpu, 2, "")),
                row(
                        "Eligible bytes that Q1 or Q6 returns",
                        warehouse -> figure(100 * warehouse.returnedShare, 4, "%")));
        String heading =
                "TPC-H queries at scale %s, with the large tables partitioned by quarter%s. These are not TPC results.\n"
                                .formatted(options.scale().toPlainString(), subpartitioned ? " and order key" : "")
                        + "Times are medians of %d passes in milliseconds. All processes share %d cores.\n"
                                .formatted(options.runs(), Runtime.getRuntime().availableProcessors());
        return String.join(
                "\n",
                heading,
                Markdown.table(times),
                Markdown.table(totals),
                passes.verdict("those on " + warehouses.get(0).contender));
    }

    private List<String> timeRow(String name, ToDoubleFunction<Warehouse> time) {
        Warehouse first = warehouses.get(0);
        return row(
                name,
                warehouse -> figure(time.applyAsDouble(warehouse), 1, "")
                        + (warehouse.equals(first)
                                ? ""
                                : " (" + figure(time.applyAsDouble(warehouse) / time.applyAsDouble(first), 2, "x")
                                        + ")"));
    }

    private List<String> row(String name, Function<Warehouse, String> value) {
        return Stream.concat(Stream.of(name), warehouses.stream().map(value)).toList();
    }

    private double millis(Warehouse warehouse, TpchQuery query) {
        return passes.millis(warehouse.contender, query).orElse(Double.NaN);
    }
}
