package dev.granary.bench.workload;

import dev.granary.client.GranaryClient;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The benchmark's table, and queries whose answers are worked out here from the same formulas. */
final class Sales {

    /** It would run for days. */
    static final String RUNAWAY = "SELECT SUM(a.amount * b.shop) FROM admin.sales a, admin.sales b";

    private static final int DAYS = 1000;
    private static final int SHOPS = 100;
    private static final int CUSTOMERS = 1_000_003;
    private static final int VARIANTS = 8;

    /** A query and its rows of whole numbers. */
    record Query(String sql, List<List<Long>> answer) {
        /** Throws at a wrong answer. */
        void run(GranaryClient client) {
            List<List<Long>> rows = client.query(sql).rows().stream()
                    .map(row -> row.stream()
                            .map(value -> ((BigDecimal) Objects.requireNonNull(value)).longValueExact())
                            .toList())
                    .toList();
            if (!rows.equals(answer)) {
                throw new GranaryException(ErrorCode.INTERNAL_ERROR, "%s gave %s, not %s".formatted(sql, rows, answer));
            }
        }
    }

    private final int rowsPerDay;
    private final List<Query> dashboards;
    private final List<Query> reports;
    private final Query heavy;

    Sales(int millions) {
        rowsPerDay = millions * 1000;
        dashboards = IntStream.range(0, VARIANTS)
                .mapToObj(i -> dashboardFrom(100 + 100 * i))
                .toList();
        reports = IntStream.range(0, VARIANTS)
                .mapToObj(i -> byCustomer(100 + 100 * i, 100))
                .toList();
        heavy = byCustomer(0, DAYS);
    }

    void create(GranaryClient admin) {
        admin.execute("""
                CREATE TABLE sales AS
                SELECT CAST(d.n AS NUMBER(4)) day, CAST(MOD(d.n * %1$d + r.n, %2$d) AS NUMBER(3)) shop,
                    CAST(MOD((d.n * %1$d + r.n) * 7919, %3$d) AS NUMBER(7)) customer, CAST(MOD((d.n * %1$d + r.n) * 31, 997) AS NUMBER(3)) amount
                FROM (SELECT LEVEL - 1 n FROM dual CONNECT BY LEVEL <= %4$d) d, (SELECT LEVEL - 1 n FROM dual CONNECT BY LEVEL <= %1$d) r
                ORDER BY 1;
                GRANT SELECT ON sales TO PUBLIC""".formatted(rowsPerDay, SHOPS, CUSTOMERS, DAYS));
    }

    /** The best shops of a month. */
    Query dashboard(long run) {
        return dashboards.get((int) (run % VARIANTS));
    }

    /** Totals by customer, for a tenth of the table. */
    Query report(long run) {
        return reports.get((int) (run % VARIANTS));
    }

    /** Totals by customer, for all of it. */
    Query heavy() {
        return heavy;
    }

    /** Of each hundred, 79 dashboards, 20 reports and a heavy query. */
    Query mixed(long run) {
        return run % 100 == 51 ? heavy : run % 5 == 0 ? report(run) : dashboard(run);
    }

    private Query dashboardFrom(int day) {
        long[] totals = new long[SHOPS];
        rows(day, 30).forEach(n -> totals[(int) (n % SHOPS)] += amount(n));
        return new Query(
                "SELECT shop, SUM(amount) FROM admin.sales WHERE day BETWEEN %d AND %d GROUP BY shop ORDER BY 2 DESC, 1 FETCH FIRST 5 ROWS ONLY"
                        .formatted(day, day + 29),
                IntStream.range(0, SHOPS)
                        .boxed()
                        .sorted(Comparator.comparingLong(shop -> -totals[shop]))
                        .limit(5)
                        .map(shop -> List.of((long) shop, totals[shop]))
                        .toList());
    }

    private Query byCustomer(int day, int days) {
        long[] totals = new long[3 * CUSTOMERS];
        BitSet seen = new BitSet();
        rows(day, days).forEach(n -> {
            int group = (int) (n * 7919 % CUSTOMERS * 3 + n % SHOPS % 3);
            seen.set(group);
            totals[group] += amount(n);
        });
        return new Query(
                """
                SELECT COUNT(*), MAX(total), SUM(total) FROM (
                    SELECT SUM(amount) total FROM admin.sales WHERE day BETWEEN %d AND %d GROUP BY customer, MOD(shop, 3))""".formatted(day, day + days - 1),
                List.of(List.of(
                        (long) seen.cardinality(),
                        LongStream.of(totals).max().orElseThrow(),
                        LongStream.of(totals).sum())));
    }

    private LongStream rows(int day, int days) {
        return LongStream.range((long) day * rowsPerDay, (long) (day + days) * rowsPerDay);
    }

    private static long amount(long row) {
        return row * 31 % 997;
    }
}
