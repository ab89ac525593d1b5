package dev.granary.bench.run;

import com.google.common.math.Quantiles;
import dev.granary.bench.engine.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What materialized views over the Star Schema Benchmark's tables cost, apart from their space. */
final class ViewCosts {
    static final int VIEWS = 200;
    private static final int REFRESHES = 9;
    private static final int PLANS = 200;
    private static final List<String> COLUMNS =
            List.of("d_year", "d_yearmonth", "s_region", "s_nation", "s_city", "lo_shipmode", "lo_tax", "lo_discount");
    private static final String SAMPLE =
            " FROM sampled, dates, supplier WHERE lo_orderdate = d_datekey AND lo_suppkey = s_suppkey";

    private ViewCosts() {}

    /** The median milliseconds of a refresh by some method, each after rows were added to and deleted from one partition. */
    static List<Double> refreshMillis(Engine granary, String... methods) {
        granary.run("""
            CREATE MATERIALIZED VIEW daily AS SELECT lo_orderdate, s_nation, SUM(lo_revenue) revenue, COUNT(lo_revenue) counted, COUNT(*) n
            FROM lineorder, supplier WHERE lo_suppkey = s_suppkey GROUP BY lo_orderdate, s_nation""");
        List<Double> medians = new ArrayList<>();
        int quarter = 0;
        for (String method : methods) {
            List<Long> nanos = new ArrayList<>();
            for (int i = 0; i < REFRESHES; i++) {
                granary.run("UPDATE lineorder PARTITION (q%s) SET lo_revenue = lo_revenue + 1 WHERE lo_quantity = 1"
                        .formatted(++quarter));
                granary.run("SELECT SUM(lo_revenue) FROM lineorder");
                granary.settle();
                nanos.add(granary.run("EXEC DBMS_MVIEW.REFRESH('DAILY', '%s')".formatted(method))
                        .nanos());
            }
            medians.add(Quantiles.median().compute(nanos) / 1e6);
        }
        return medians;
    }

    /** How much longer a query takes once its tables have many views, each of which must be tried in vain. */
    static double planningMillis(Engine granary) {
        granary.run("CREATE TABLE sampled AS SELECT * FROM lineorder FETCH FIRST 1000 ROWS ONLY");
        double before = queryMillis(granary);
        for (int view = 1; view <= VIEWS; view++) {
            int bits = view;
            String groups = IntStream.range(0, COLUMNS.size())
                    .filter(i -> (bits >> i & 1) == 1)
                    .mapToObj(COLUMNS::get)
                    .collect(Collectors.joining(", "));
            granary.run(
                    "CREATE MATERIALIZED VIEW many%s ENABLE QUERY REWRITE AS SELECT %s, SUM(lo_revenue) revenue%s GROUP BY %2$s"
                            .formatted(view, groups, SAMPLE));
        }
        return queryMillis(granary) - before;
    }

    private static double queryMillis(Engine granary) {
        List<Long> nanos = IntStream.range(0, 2 * PLANS)
                .mapToObj(i -> granary.run("SELECT d_year, SUM(lo_supplycost)%s AND d_year > %s GROUP BY d_year"
                                .formatted(SAMPLE, i))
                        .nanos())
                .toList();
        return Quantiles.median().compute(nanos.subList(PLANS, nanos.size())) / 1e6;
    }
}
