package dev.granary.bench.policies;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.BenchServer;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.Engine;
import dev.granary.bench.engine.GranaryEngine;
import dev.granary.bench.run.Markdown;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Times queries under a row policy, beside the same queries by an exempt user who writes its condition out. */
public final class PolicyBenchmark {
    private static final int WARMUPS = 10;
    private static final double TARGET = 1.1;

    private static final String ROWS = """
            SELECT i AS id, CAST(hash(i, 1) %% 4 AS INTEGER) AS tenant, DATE '2020-01-01' + CAST(i * 1826 // %1$d AS INTEGER) AS sold,
                   CAST(hash(i, 2) %% 1000 AS INTEGER) AS shop, CAST(CAST(hash(i, 3) %% 10000000 AS BIGINT) * 0.01 AS DECIMAL(12,2)) AS amount
            FROM range(%1$d) r(i)""";
    private static final String SCHEMA = """
            CREATE TABLE sales (id NUMBER(12), tenant NUMBER(2), sold DATE, shop NUMBER(4), amount NUMBER(12,2)) STORAGE (CELL_FLASH_CACHE KEEP);
            CREATE TABLE shops AS SELECT LEVEL - 1 shop, 'region ' || MOD(LEVEL, 7) region FROM dual CONNECT BY LEVEL <= 1000;
            CREATE TABLE members AS SELECT 'TENANT' who, 1 tenant FROM dual UNION ALL SELECT 'TENANT', 2 FROM dual UNION ALL SELECT 'OTHER', 3 FROM dual;
            CREATE USER tenant IDENTIFIED BY %s SET CONTEXT app.tenant = '1';
            GRANT CONNECT TO tenant; GRANT SELECT ON sales TO tenant; GRANT SELECT ON shops TO tenant; GRANT EXEMPT ACCESS POLICY TO admin""";

    /** A policy's condition, and what it comes to for the user. */
    private record Rule(String name, String condition, String written) {}

    private static final List<Rule> RULES = List.of(
            new Rule("Context", "tenant = SYS_CONTEXT('app', 'tenant')", "tenant = 1"),
            new Rule(
                    "Sub-query",
                    "tenant IN (SELECT tenant FROM members WHERE who = USER)",
                    "tenant IN (SELECT tenant FROM members WHERE who = 'TENANT')"));

    private static final List<Map.Entry<String, String>> QUERIES = List.of(
            Map.entry("One row", "SELECT COUNT(*), MAX(amount) FROM %s WHERE id = 12345"),
            Map.entry(
                    "One month",
                    "SELECT SUM(amount) FROM %s WHERE sold >= DATE '2024-03-01' AND sold < DATE '2024-04-01'"),
            Map.entry(
                    "Grouping",
                    "SELECT shop, SUM(amount) FROM %s GROUP BY shop ORDER BY 2 DESC FETCH FIRST 10 ROWS ONLY"),
            Map.entry(
                    "Join",
                    "SELECT region, SUM(amount * 1.2) FROM %s s JOIN admin.shops USING (shop) GROUP BY region ORDER BY 1"),
            Map.entry("Computed condition", "SELECT COUNT(*) FROM %s WHERE amount * shop > 1000000"));

    private final GranaryClient admin;
    private final GranaryClient tenant;

    /**
     * Starts and loads a server.
     *
     * @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends
     */
    public PolicyBenchmark(Path home, Path work, long rows, Consumer<Runnable> cleanup) throws IOException {
        Path file = work.resolve("sales.parquet");
        DuckDbProcess writer = new DuckDbProcess(home, work.resolve("rows.duckdb"));
        cleanup.accept(writer::close);
        writer.run("COPY (" + ROWS.formatted(rows) + ") TO " + DuckDbProcess.literal(file));
        ServerProcess server = BenchServer.start(BenchServer.in(home, work), cleanup);
        admin = server.client();
        String password = UUID.randomUUID().toString();
        admin.execute(SCHEMA.formatted('"' + password + '"'));
        admin.load("sales", file);
        admin.query("SELECT MAX(id), MAX(tenant), MAX(sold), MAX(shop), MAX(amount) FROM sales");
        new GranaryEngine(admin).settle();
        tenant = new GranaryClient(server.url(), "tenant", password);
    }

    /** Returns the report, or throws if the two users' answers ever differ. */
    public String run(int runs) {
        List<List<String>> lines = new ArrayList<>(
                List.of(List.of("Policy", "Query", "With it, ms", "Written out, ms", "Ratio", "Target")));
        for (Rule rule : RULES) {
            admin.execute("CREATE OR REPLACE POLICY own ON sales USING (" + rule.condition + ")");
            for (Map.Entry<String, String> query : QUERIES) {
                List<long[]> times = Stream.generate(() -> compare(query.getValue(), rule))
                        .limit(WARMUPS + (long) runs)
                        .toList()
                        .subList(WARMUPS, WARMUPS + runs);
                double under = Quantiles.median()
                        .compute(times.stream().mapToLong(pair -> pair[0]).toArray());
                double exempt = Quantiles.median()
                        .compute(times.stream().mapToLong(pair -> pair[1]).toArray());
                lines.add(List.of(
                        rule.name,
                        query.getKey(),
                        Markdown.figure(under / 1e6, 1, ""),
                        Markdown.figure(exempt / 1e6, 1, ""),
                        Markdown.figure(under / exempt, 2, "x"),
                        TARGET + "x, " + Markdown.outcome(under <= TARGET * exempt)));
            }
        }
        return Markdown.table(lines) + "\nThe answers agreed.\n";
    }

    private long[] compare(String query, Rule rule) {
        Engine.Timed under = new GranaryEngine(tenant).run(query.formatted("admin.sales"));
        Engine.Timed exempt =
                new GranaryEngine(admin).run(query.formatted("(SELECT * FROM sales WHERE " + rule.written + ")"));
        if (!under.answer().rows().equals(exempt.answer().rows())) {
            throw new GranaryException(ErrorCode.INTERNAL_ERROR, "The answers differ for " + query.formatted("sales"));
        }
        return new long[] {under.nanos(), exempt.nanos()};
    }
}
