package dev.granary.e2e.cube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.mview.Dice;
import dev.granary.e2e.sql.Answers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Among DML and partition operations, a cube changes no answer, whatever is wrong with the data.
 * {@code -Dgranary.random.rounds} and {@code -Dgranary.random.seed} make a longer run.
 */
@ExtendWith(SharedServers.Resolver.class)
class RandomCubesTest {
    private static final int ROUNDS = Integer.getInteger("granary.random.rounds", 5);
    private static final long SEED = Long.getLong("granary.random.seed", 1);
    private static final int QUERIES = 8;

    /** A city lies in several countries, and keys and levels may be NULL. */
    private static final String SCHEMA = """
            CREATE TABLE shop AS SELECT LEVEL s_id, NULLIF(MOD(LEVEL, 5), 3) city, NULLIF(MOD(LEVEL, 3), 2) land FROM dual CONNECT BY LEVEL <= 8;
            CREATE TABLE item AS SELECT LEVEL i_id, MOD(LEVEL, 3) + 1 i_kind FROM dual CONNECT BY LEVEL <= 5;
            CREATE TABLE kind AS SELECT LEVEL k_id, MOD(LEVEL, 2) family FROM dual CONNECT BY LEVEL <= 3;
            CREATE TABLE sale (sold DATE, shop NUMBER, item NUMBER, cust NUMBER, amt NUMBER(8,2)) PARTITION BY RANGE (sold) (
              PARTITION p0 VALUES LESS THAN (DATE '2023-11-20'), PARTITION p1 VALUES LESS THAN (DATE '2024-02-01'), PARTITION p2 VALUES LESS THAN (MAXVALUE));
            GRANT SELECT ON shop TO PUBLIC; GRANT SELECT ON item TO PUBLIC; GRANT SELECT ON kind TO PUBLIC; GRANT SELECT ON sale TO PUBLIC""";

    private static final String KEYS = """
            ALTER TABLE shop ADD PRIMARY KEY (s_id); ALTER TABLE item ADD PRIMARY KEY (i_id) MODIFY i_kind NOT NULL; ALTER TABLE kind ADD PRIMARY KEY (k_id);
            ALTER TABLE item ADD FOREIGN KEY (i_kind) REFERENCES kind;
            ALTER TABLE sale MODIFY item NOT NULL ADD FOREIGN KEY (shop) REFERENCES shop ADD FOREIGN KEY (item) REFERENCES item""";

    private static final String CUBE = """
            CREATE CUBE dice ON sale DIMENSION period TIME (sold)
              DIMENSION place JOIN shop ON s_id = shop HIERARCHY (city CHILD OF land)
              DIMENSION goods JOIN item ON i_id = item JOIN kind ON k_id = i_kind HIERARCHY (i_kind CHILD OF family)
              MEASURES (SUM(amt) total, AVG(amt) mean, MIN(amt) low, COUNT(*) n, COUNT(DISTINCT cust) buyers) STORE 6 VIEWS""";

    private static final List<String> MEASURES = List.of(
            "SUM(amt)",
            "AVG(amt)",
            "MIN(amt)",
            "COUNT(*)",
            "COUNT(amt)",
            "SUM(amt) / COUNT(*)",
            "COUNT(DISTINCT shop)",
            "COUNT(DISTINCT cust)");

    private final List<String> history = new ArrayList<>();
    private final Set<String> viewsUsed = new HashSet<>();
    private Dice dice;
    private boolean keyed;
    private GranaryClient owner;
    private int rewritten;

    @ParameterizedTest
    @CsvSource({"1, true", "3, false"})
    void answersDoNotDependOnTheCube(int cells, boolean keyed, SharedServers servers) {
        this.keyed = keyed;
        dice = new Dice(new Random(SEED * 10 + cells));
        ServerProcess server = servers.withCells(cells);
        server.client().execute("""
                CREATE USER dicer IDENTIFIED BY dicer; GRANT CONNECT, RESOURCE, CREATE MATERIALIZED VIEW, EXEMPT ACCESS POLICY TO dicer;
                CREATE USER dice_guest IDENTIFIED BY guest; GRANT CONNECT TO dice_guest""");
        try (GranaryClient session = new GranaryClient(server.url(), "dicer", "dicer").openSession();
                GranaryClient guest = new GranaryClient(server.url(), "dice_guest", "guest").openSession()) {
            owner = session;
            run(SCHEMA);
            run(keyed ? KEYS : "INSERT INTO shop VALUES (2, 4, 0), (NULL, 1, 1); DELETE FROM kind WHERE k_id = 2");
            run(sales(12_000));
            run(CUBE);
            server.client().execute("CREATE POLICY few ON dicer.shop USING (city <> 1)");
            guest.execute("ALTER SESSION SET CURRENT_SCHEMA = dicer");
            for (int round = 0; round < ROUNDS; round++) {
                IntStream.range(0, QUERIES)
                        .forEach(i -> compare(i == 0 ? guest : owner, dice.oneIn(4) ? cells() : report()));
                checkCalculations();
                checkAllocation();
                change();
            }
        } finally {
            server.client().execute("DROP USER dicer CASCADE; DROP USER dice_guest");
        }
        assertThat(rewritten).as("rewritten queries").isGreaterThan(ROUNDS * QUERIES / 4);
        assertThat(viewsUsed).hasSizeGreaterThan(2);
    }

    private void change() {
        run(dice.one(
                sales(20),
                "DELETE FROM sale WHERE cust = " + dice.below(9) + " AND sold < DATE '2023-11-10'",
                "UPDATE sale SET amt = NULL WHERE shop = " + dice.below(9) + " AND sold >= DATE '2024-02-01'",
                "UPDATE shop SET land = " + dice.numberOrNull(3) + " WHERE s_id = " + dice.below(9),
                "ALTER TABLE sale TRUNCATE PARTITION p0"));
        run(dice.one("COMMIT", "SAVEPOINT open", "EXEC DBMS_CUBE.BUILD('dice')", "EXEC DBMS_CUBE.BUILD('dice')"));
    }

    /** Days are few, so that many periods have no facts. */
    private String sales(int rows) {
        return """
                INSERT INTO sale SELECT CASE WHEN MOD(h, 53) > 0 THEN DATE '2023-10-01' + 37 * MOD(h, 7) + MOD(h, 2) * 1.5 END,
                  NULLIF(MOD(TRUNC(h / 14), %d), 0), MOD(TRUNC(h / 200), %d) + 1, MOD(h, 9), NULLIF(MOD(h, 1009), 5) / 4 - 20
                FROM (SELECT ORA_HASH(LEVEL, 99999999, %d) h FROM dual CONNECT BY LEVEL <= %d) WHERE MOD(h, 7) <> MOD(TRUNC(h / 14), 9)""".formatted(keyed ? 9 : 11, keyed ? 5 : 6, dice.below(1000), rows);
    }

    private String report() {
        List<String> levels = new ArrayList<>(dice.some(
                2, List.of("TRUNC(sold, 'MM')", "TRUNC(sold, 'Q')", "EXTRACT(YEAR FROM sold)", "TRUNC(sold)")));
        StringBuilder from = new StringBuilder(" FROM sale");
        if (dice.oneIn(2)) {
            from.append(dice.oneIn(8) ? " LEFT" : "").append(" JOIN shop ON shop = s_id");
            levels.addAll(dice.some(2, List.of("city", "land")));
        }
        if (dice.oneIn(2)) {
            boolean snowflake = !dice.oneIn(3);
            from.append(" JOIN item ON i_id = item").append(snowflake ? " JOIN kind ON i_kind = k_id" : "");
            levels.addAll(dice.some(2, snowflake ? List.of("i_kind", "family") : List.of("i_kind")));
        }
        String where = dice.one(
                "",
                "",
                " WHERE sold >= DATE '2024-01-01'",
                " WHERE sold < DATE '2023-12-15'",
                levels.isEmpty() ? "" : " WHERE " + dice.one(levels) + dice.one(" IS NULL", " IS NOT NULL"));
        String grouping = dice.one(" GROUP BY %s", " GROUP BY %s", " GROUP BY ROLLUP (%s)")
                .formatted(String.join(", ", levels));
        return "SELECT " + levels.stream().map(level -> level + ", ").collect(Collectors.joining()) + dice.one(MEASURES)
                + ", " + dice.one(MEASURES.subList(0, 5)) + from + where + (levels.isEmpty() ? "" : grouping);
    }

    private String cells() {
        return "SELECT * FROM CUBE_TABLE(dice BY %s, %s MEASURES %s, YEAR_TO_DATE(%s), PRIOR_PERIOD(%3$s), SHARE_OF_PARENT(n, period))"
                .formatted(
                        dice.one("day", "month", "year"),
                        dice.one("city", "land", "family", "i_kind"),
                        dice.one("total", "mean", "low", "buyers"),
                        dice.one("total", "mean", "low"));
    }

    /** Against the same figures from sub-queries on the facts. */
    private void checkCalculations() {
        Map.Entry<String, String> measure =
                dice.one(List.of(Map.entry("total", "SUM"), Map.entry("mean", "AVG"), Map.entry("low", "MIN")));
        String facts = "(SELECT " + measure.getValue()
                + "(amt) FROM sale JOIN shop s ON s_id = shop WHERE DECODE(s.land, c.land, 1) = 1 AND ";
        String city = facts + "DECODE(s.city, c.city, 1) = 1 AND ";
        List<String> expected = lines(owner, """
                SELECT /*+ NOREWRITE */ month, land, city, %1$s TRUNC(sold, 'MM') = ADD_MONTHS(month, -1)),
                  %1$s sold >= TRUNC(month, 'YYYY') AND sold < ADD_MONTHS(month, 1)),
                  ROUND(%1$s TRUNC(sold, 'MM') = month) / NULLIF(%2$s TRUNC(sold, 'MM') = month), 0), 9)
                FROM (SELECT DISTINCT TRUNC(sold, 'MM') month, land, city FROM sale JOIN shop ON s_id = shop WHERE sold IS NOT NULL) c""".formatted(city, facts));
        assertThat(lines(owner, """
                        SELECT month, land, city, p, y, ROUND(s, 9) FROM CUBE_TABLE(dice BY month, city
                          MEASURES PRIOR_PERIOD(%1$s) p, YEAR_TO_DATE(%1$s) y, SHARE_OF_PARENT(%1$s, place) s) WHERE month IS NOT NULL""".formatted(measure.getKey())))
                .as("%s after %s", measure, history)
                .isNotEmpty()
                .isEqualTo(expected);
    }

    /** Every whole is kept to the last digit, and every part is within a cent of its share. */
    private void checkAllocation() {
        String wholes =
                "SELECT NULLIF(LEVEL - 1, 3) land, %d.%03d * (LEVEL - 1.5) whole FROM dual CONNECT BY LEVEL <= 4"
                        .formatted(dice.below(1_000_000_000), dice.below(1000));
        String basis = dice.one("total", "mean", "n", "buyers");
        String parts = "CUBE_ALLOCATE((%s) OVER dice TO city, month BY %s)".formatted(wholes, basis);
        assertThat(lines(owner, "SELECT land, SUM(whole) FROM " + parts + " GROUP BY land"))
                .as(parts)
                .isEqualTo(lines(owner, wholes));
        assertThat(lines(owner, """
                        SELECT COUNT(*) FROM %s p JOIN (%s) w ON w.land = p.land
                        JOIN (SELECT land, city, month, RATIO_TO_REPORT(GREATEST(NVL(%s, 0), 0)) OVER (PARTITION BY land) part FROM CUBE_TABLE(dice BY city, month)) s
                          ON s.land = p.land AND s.city = p.city AND s.month = p.month
                        HAVING MAX(ABS(p.whole - w.whole * s.part)) <= 0.01""".formatted(parts, wholes, basis))).as(parts).hasSize(1);
    }

    private void compare(GranaryClient session, String query) {
        Result on = session.query(query.replaceFirst("SELECT", dice.one("SELECT", "SELECT /*+ REWRITE */")));
        Result off = session.query(query.replaceFirst("SELECT", "SELECT /*+ NOREWRITE */"));
        assertThat(off.stats().rewrittenWith()).isEmpty();
        assertThat(sorted(on))
                .as("%s with %s after %s", query, on.stats().rewrittenWith(), history)
                .isEqualTo(sorted(off));
        rewritten += on.stats().rewrittenWith().isEmpty() ? 0 : 1;
        viewsUsed.addAll(on.stats().rewrittenWith());
    }

    private void run(String sql) {
        history.add(sql);
        owner.execute(sql);
    }

    private static List<String> lines(GranaryClient session, String query) {
        return sorted(session.query(query));
    }

    private static List<String> sorted(Result result) {
        return Answers.lines(result).stream().sorted().toList();
    }
}
