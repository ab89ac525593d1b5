package dev.granary.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.client.GranaryClient;
import dev.granary.model.error.Cancellation;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A table that takes numbered batches and keeps a window of days, with a view of it. Each row follows from its numbers. */
final class Sales {
    private static final int LINES = 2000;
    private static final int BATCHES_PER_DAY = 8;
    private static final int DAYS = 6;
    private static final int SHOPS = 50;
    private static final int REGIONS = 5;

    /** What is done once for each day, in this order. The day that leaves does so by the exchange. */
    private static final List<String> MAINTENANCE = List.of(
            "ALTER TABLE sales SPLIT PARTITION rest AT (%3$d) INTO (PARTITION d%1$d, PARTITION rest)",
            "ALTER TABLE sales MOVE PARTITION d%1$d COMPRESS FOR QUERY HIGH",
            "ALTER TABLE sales EXCHANGE PARTITION d%2$d WITH TABLE retired",
            "ALTER TABLE sales DROP PARTITION d%2$d",
            "TRUNCATE TABLE retired");

    private static final int EXCHANGE = 3;
    private static final String VIEW = "SELECT batch, n, total FROM batches ORDER BY 1";

    private final long seed;
    private final Steps loads = new Steps();
    private final Steps maintenance = new Steps();

    /** The last batch that the view is known to have. */
    private volatile long refreshed;

    private volatile long refreshedOnBothSites;

    Sales(long seed) {
        this.seed = seed;
    }

    /** The days before the first are empty, so that the window rolls in the same way from the start. */
    void create(GranaryClient client) {
        String empty = IntStream.range(0, DAYS)
                .mapToObj(day -> "PARTITION d%d VALUES LESS THAN (%d), ".formatted(day, day + 1))
                .collect(Collectors.joining());
        client.execute("""
                CREATE TABLE sales (day NUMBER(9), batch NUMBER(9), line NUMBER(6), shop NUMBER(3), amount NUMBER(6), note VARCHAR2(30))
                  PARTITION BY RANGE (day) (%sPARTITION rest VALUES LESS THAN (MAXVALUE));
                CREATE TABLE retired FOR EXCHANGE WITH TABLE sales;
                CREATE TABLE shops AS SELECT LEVEL - 1 shop, MOD(LEVEL - 1, %d) region FROM dual CONNECT BY LEVEL <= %d;
                CREATE MATERIALIZED VIEW batches ENABLE QUERY REWRITE AS
                  SELECT day, batch, COUNT(*) n, COUNT(amount) amounts, SUM(amount) total FROM sales GROUP BY day, batch""".formatted(empty, REGIONS, SHOPS));
    }

    void load(GranaryClient client) {
        loads.attempt(batch -> {
            StringBuilder csv = new StringBuilder("day,batch,line,shop,amount,note\n");
            for (int line = 0; line < LINES; line++) {
                csv.append("%d,%d,%d,%d,%d,sale %d\n"
                        .formatted(dayOf(batch), batch, line, line % SHOPS, amount(batch, line), batch * line));
            }
            client.withIdempotencyKey("load " + batch)
                    .load(
                            "sales",
                            "sales.csv",
                            new ByteArrayInputStream(csv.toString().getBytes(UTF_8)),
                            Map.of(),
                            new Cancellation());
        });
    }

    /** Whether the loads have begun the day that is next to get a partition. So its split and move meet them. */
    boolean isMaintenanceDue() {
        return loads.acknowledged() > 0
                && DAYS + maintenance.acknowledged() / MAINTENANCE.size() <= dayOf(loads.acknowledged());
    }

    void maintain(GranaryClient client) {
        maintenance.attempt(step -> {
            long day = DAYS + (step - 1) / MAINTENANCE.size();
            client.withIdempotencyKey("maintain " + step)
                    .execute(MAINTENANCE
                            .get((int) ((step - 1) % MAINTENANCE.size()))
                            .formatted(day, day - DAYS, day + 1));
        });
    }

    void refresh(GranaryClient client) {
        long loaded = loads.acknowledged();
        client.execute("EXEC DBMS_MVIEW.REFRESH('BATCHES', method => '?')");
        refreshed = loaded;
    }

    /** As {@link Steps#mark}. */
    Runnable mark() {
        long batch = refreshed;
        List<Runnable> marks = List.of(loads.mark(), maintenance.mark(), () -> refreshedOnBothSites = batch);
        return () -> marks.forEach(Runnable::run);
    }

    /** By a query that the view can answer while it is fresh, or in part. */
    void checkTotals(GranaryClient client, BooleanSupplier current) {
        checkBatches(
                client,
                "SELECT batch, COUNT(*), SUM(amount) FROM sales GROUP BY batch ORDER BY 1",
                line -> true,
                current);
    }

    void checkFreshView(GranaryClient client) {
        checkBatches(client, VIEW, line -> true, () -> true);
    }

    void checkStaleView(GranaryClient client) {
        checkBatches(client, VIEW, line -> true, loads.watchSince(refreshedOnBothSites), maintenance.watchSince(0));
    }

    /** Its constants vary, so that plans keep entering and leaving the cache. */
    void checkJoin(GranaryClient client, Random random, BooleanSupplier current) {
        int region = random.nextInt(REGIONS);
        int from = random.nextInt(LINES - SHOPS);
        checkBatches(
                client,
                "SELECT batch, COUNT(*), SUM(amount) FROM sales JOIN shops USING (shop) WHERE region = %d AND line >= %d GROUP BY batch ORDER BY 1"
                        .formatted(region, from),
                line -> line % SHOPS % REGIONS == region && line >= from,
                current);
    }

    /** Streams every row of the latest batch. */
    void checkLines(GranaryClient client, BooleanSupplier current) {
        Supplier<Steps.Span> loaded = loads.watch(current);
        String query =
                "SELECT batch, line, amount FROM sales WHERE batch = (SELECT MAX(batch) FROM sales) ORDER BY line";
        List<List<Long>> rows = Rows.of(client, query);
        long batch = rows.isEmpty() ? 0 : rows.get(0).get(0);
        loaded.get().require(query, batch);
        Rows.require(
                query,
                rows,
                IntStream.range(0, batch == 0 ? 0 : LINES)
                        .mapToObj(line -> List.of(batch, (long) line, amount(batch, line)))
                        .toList());
    }

    private void checkBatches(GranaryClient client, String query, IntPredicate lines, BooleanSupplier current) {
        checkBatches(client, query, lines, loads.watch(current), maintenance.watch(current));
    }

    private void checkBatches(
            GranaryClient client,
            String query,
            IntPredicate lines,
            Supplier<Steps.Span> loaded,
            Supplier<Steps.Span> maintained) {
        List<List<Long>> rows = Rows.of(client, query);
        long first = rows.isEmpty() ? 1 : rows.get(0).get(0);
        long last = rows.isEmpty() ? 0 : rows.get(rows.size() - 1).get(0);
        loaded.get().require(query, last);
        Steps.Span steps = maintained.get();
        if (LongStream.rangeClosed(steps.least(), steps.most()).noneMatch(step -> firstBatchAfter(step) == first)) {
            throw Rows.wrong(
                    "%s starts at batch %d, which no maintenance of %s leaves first".formatted(query, first, steps));
        }
        Rows.require(
                query,
                rows,
                LongStream.rangeClosed(first, last)
                        .mapToObj(batch -> totalOf(batch, lines))
                        .toList());
    }

    private List<Long> totalOf(long batch, IntPredicate lines) {
        LongSummaryStatistics amounts = IntStream.range(0, LINES)
                .filter(lines)
                .mapToLong(line -> amount(batch, line))
                .summaryStatistics();
        return List.of(batch, amounts.getCount(), amounts.getSum());
    }

    private static long firstBatchAfter(long maintenanceStep) {
        long daysGone = (maintenanceStep + MAINTENANCE.size() - EXCHANGE) / MAINTENANCE.size();
        return 1 + Math.max(0, daysGone - DAYS) * BATCHES_PER_DAY;
    }

    private static long dayOf(long batch) {
        return DAYS + (batch - 1) / BATCHES_PER_DAY;
    }

    private long amount(long batch, int line) {
        return Math.floorMod((seed + batch * LINES + line) * 7919, 99_991L);
    }
}
