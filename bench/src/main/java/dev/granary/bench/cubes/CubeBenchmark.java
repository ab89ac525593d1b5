package dev.granary.bench.cubes;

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
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times ordinary queries with a cube and without, beside DuckDB on its own tables. */
public final class CubeBenchmark {
    private static final int WARMUPS = 5;

    private static final String ROWS = """
            SELECT DATE '2020-01-01' + CAST(i * 1826 // %1$d AS INTEGER) AS sold, CAST(hash(i, 1) %% 500 AS INTEGER) AS shop,
                CAST(hash(i, 2) %% 2000 AS INTEGER) AS item, CAST(CAST(hash(i, 3) %% 100000 AS BIGINT) * 0.01 AS DECIMAL(8,2)) AS amount
            FROM range(%1$d) r(i)""";

    private static final Map<String, String> DIMENSIONS = Map.of(
            "shops", "SELECT i AS s_id, 'city ' || i % 50 AS city, 'country ' || i % 5 AS country FROM range(500) r(i)",
            "items",
                    "SELECT i AS i_id, 'brand ' || i % 100 AS brand, 'category ' || i % 10 AS category FROM range(2000) r(i)");

    private static final String SCHEMA = """
            CREATE TABLE shops (s_id NUMBER(4) PRIMARY KEY, city VARCHAR2(20), country VARCHAR2(20));
            CREATE TABLE items (i_id NUMBER(4) PRIMARY KEY, brand VARCHAR2(20), category VARCHAR2(20));
            CREATE TABLE sales (sold DATE NOT NULL, shop NUMBER(4) NOT NULL REFERENCES shops, item NUMBER(4) NOT NULL REFERENCES items, amount NUMBER(8,2))
                STORAGE (CELL_FLASH_CACHE KEEP)
                PARTITION BY RANGE (sold) INTERVAL (NUMTOYMINTERVAL(3, 'MONTH')) (PARTITION p0 VALUES LESS THAN (DATE '2020-01-01'))""";

    private static final String CUBE = """
            CREATE CUBE trade ON sales DIMENSION period TIME (sold)
                DIMENSION place JOIN shops ON s_id = shop HIERARCHY (city CHILD OF country)
                DIMENSION goods JOIN items ON i_id = item HIERARCHY (brand CHILD OF category)
                MEASURES (SUM(amount) revenue)""";

    private static final String LATE_SALE = "INSERT INTO sales VALUES (DATE '2024-12-30', 1, 1, 5)";
    private static final String SHOPS = " JOIN shops ON s_id = shop";
    private static final String ITEMS = " JOIN items ON i_id = item";
    private static final String MONTH = "EXTRACT(YEAR FROM sold), EXTRACT(MONTH FROM sold)";

    /** A query that both engines read alike. */
    private record Case(String name, String keys, String rest) {
        String sql(String hint) {
            return "SELECT %1$s %2$s, SUM(amount), COUNT(*) FROM sales%3$s GROUP BY %2$s ORDER BY %2$s"
                    .formatted(hint, keys, rest);
        }
    }

    private static final List<Case> CASES = List.of(
            new Case("Year", "EXTRACT(YEAR FROM sold)", ""),
            new Case("Country, category", "country, category", SHOPS + ITEMS),
            new Case("Month, country", MONTH + ", country", SHOPS),
            new Case(
                    "City, in one year",
                    "city",
                    SHOPS + " WHERE sold >= DATE '2023-01-01' AND sold < DATE '2024-01-01'"),
            new Case("Brand, in one city", "brand", SHOPS + ITEMS + " WHERE city = 'city 7'"),
            new Case("Day, in one category", "sold", ITEMS + " WHERE category = 'category 3'"),
            new Case("Shop, for one item", "shop", " WHERE item = 17"));

    private final GranaryClient client;
    private final Engine granary;
    private final Engine duckDb;

    /**
     * Starts and loads both engines.
     *
     * @param cleanup takes the steps that end the run; its caller runs them, newest first, however the run ends
     */
    public CubeBenchmark(Path home, Path work, long rows, Consumer<Runnable> cleanup) throws IOException {
        DuckDbProcess peer = new DuckDbProcess(home, work.resolve("peer.duckdb"));
        cleanup.accept(peer::close);
        duckDb = peer;
        ServerProcess server = BenchServer.start(BenchServer.in(home, work), cleanup);
        client = server.client();
        granary = new GranaryEngine(client);
        client.execute(SCHEMA);
        DIMENSIONS.forEach((table, query) -> load(table, query, work));
        load("sales", ROWS.formatted(rows), work);
        peer.run("CHECKPOINT");
    }

    /** Returns the report, or throws if any answers differ. */
    public String run(int runs) {
        double build = secondsFor(CUBE);
        client.execute(LATE_SALE);
        duckDb.run(LATE_SALE);
        double refresh = secondsFor("EXEC DBMS_CUBE.BUILD('trade', 'P')");
        List<List<String>> lines = new ArrayList<>(List.of(List.of(
                "By",
                "With the cube, ms",
                "Without, ms",
                "DuckDB, ms",
                "Faster than without",
                "Faster than DuckDB",
                "Read from")));
        for (Case each : CASES) {
            IntStream.range(0, WARMUPS).forEach(i -> compare(each));
            granary.settle();
            List<long[]> times =
                    Stream.generate(() -> compare(each)).limit(runs).toList();
            double[] millis = IntStream.range(0, 3)
                    .mapToDouble(i -> Quantiles.median()
                                    .compute(times.stream()
                                            .mapToLong(three -> three[i])
                                            .toArray())
                            / 1e6)
                    .toArray();
            List<String> views = client.query(each.sql("")).stats().rewrittenWith();
            lines.add(List.of(
                    each.name,
                    Markdown.figure(millis[0], 1, ""),
                    Markdown.figure(millis[1], 1, ""),
                    Markdown.figure(millis[2], 1, ""),
                    Markdown.figure(millis[1] / millis[0], 1, "x"),
                    Markdown.figure(millis[2] / millis[0], 1, "x"),
                    views.isEmpty() ? "the facts" : String.join(", ", views)));
        }
        List<List<String>> stored = new ArrayList<>(List.of(List.of("View", "Levels", "Rows")));
        client.query("SELECT mview_name, levels, num_rows FROM user_cube_views ORDER BY 1")
                .rows()
                .forEach(row -> stored.add(row.stream().map(String::valueOf).toList()));
        return Markdown.table(lines) + "\n" + Markdown.table(stored) + "\nCREATE CUBE took "
                + Markdown.figure(build, 1, " s") + ", and the refresh of one partition "
                + Markdown.figure(refresh, 1, " s") + ". The answers agreed.\n";
    }

    private void load(String table, String query, Path work) {
        Path file = work.resolve(table + ".parquet");
        duckDb.run("CREATE TABLE " + table + " AS " + query);
        duckDb.run("COPY " + table + " TO " + DuckDbProcess.literal(file));
        client.load(table, file);
    }

    private double secondsFor(String statement) {
        granary.settle();
        return granary.run(statement).nanos() / 1e9;
    }

    private long[] compare(Case each) {
        List<Engine.Timed> three =
                List.of(granary.run(each.sql("")), granary.run(each.sql("/*+ NOREWRITE */")), duckDb.run(each.sql("")));
        if (three.stream().map(CubeBenchmark::valuesOf).distinct().count() > 1) {
            throw new GranaryException(ErrorCode.INTERNAL_ERROR, "The answers differ for " + each.sql(""));
        }
        return three.stream().mapToLong(Engine.Timed::nanos).toArray();
    }

    private static List<String> valuesOf(Engine.Timed result) {
        return result.answer().rows().stream()
                .flatMap(List::stream)
                .map(value -> String.valueOf(value instanceof BigDecimal number ? number.stripTrailingZeros() : value))
                .toList();
    }
}
