package dev.granary.e2e.mview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.Waiting;
import dev.granary.e2e.sql.Answers;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Over a snowflake with orphans, NULLs and changes, join indexes and the placing of GROUP BY change no answer.
 * {@code -Dgranary.random.rounds} and {@code -Dgranary.random.seed} make a longer run.
 */
@ExtendWith(SharedServers.Resolver.class)
class RandomStarsTest {
    private static final int ROUNDS = Integer.getInteger("granary.random.rounds", 3);
    private static final long SEED = Long.getLong("granary.random.seed", 1);
    private static final int QUERIES = 20;
    private static final String SHORTCUTS = "granary_flash_cache_coded_joins_total";
    private static final String SWITCHES =
            "ALTER SESSION SET star_transformation_enabled = %1$s group_by_placement = %1$s shared_scans = %1$s unnest_subquery = %1$s";

    private static final String TABLES = """
            CREATE TABLE rs_land (la NUMBER(3) PRIMARY KEY, lname VARCHAR2(9), zone NUMBER(1));
            CREATE TABLE rs_buyer (bu NUMBER(4) PRIMARY KEY, bland NUMBER(3) NOT NULL REFERENCES rs_land, kind VARCHAR2(9), bnote VARCHAR2(9));
            CREATE TABLE rs_order (od NUMBER(6) PRIMARY KEY, obuyer NUMBER(4), day DATE, state VARCHAR2(2), total NUMBER(6,1))
              PARTITION BY HASH (od) PARTITIONS 3;
            CREATE TABLE rs_item (it NUMBER(4) PRIMARY KEY, brand VARCHAR2(9), sz NUMBER(2), inote VARCHAR2(9));
            CREATE TABLE rs_price (pitem NUMBER(4), pland NUMBER(3), cost NUMBER(5,2), PRIMARY KEY (pitem, pland));
            CREATE TABLE rs_line (lorder NUMBER(6), litem NUMBER(4) NOT NULL REFERENCES rs_item, lland NUMBER(3), lbuyer NUMBER(4) NOT NULL REFERENCES rs_buyer,
              qty NUMBER(4), rate NUMBER(3,2), tax NUMBER(3,2) NOT NULL, flag CHAR(1)) PARTITION BY HASH (lorder) PARTITIONS 3;
            INSERT INTO rs_land SELECT LEVEL, NULLIF('L' || MOD(LEVEL, 4), 'L0'), NULLIF(MOD(LEVEL, 3), 0) FROM dual CONNECT BY LEVEL <= 6;
            INSERT INTO rs_buyer SELECT LEVEL, MOD(LEVEL, 6) + 1, NULLIF('K' || MOD(LEVEL, 5), 'K0'), 'N' || MOD(LEVEL, 7) FROM dual CONNECT BY LEVEL <= 40;
            INSERT INTO rs_order SELECT LEVEL, NULLIF(MOD(LEVEL * 7, 45), 0), DATE '2020-01-01' + MOD(LEVEL, 50), NULLIF('S' || MOD(LEVEL, 4), 'S0'), LEVEL / 2
              FROM dual CONNECT BY LEVEL <= 900;
            INSERT INTO rs_item SELECT LEVEL, NULLIF('B' || MOD(LEVEL, 6), 'B0'), NULLIF(MOD(LEVEL, 7), 6), 'N' || MOD(LEVEL, 4) FROM dual CONNECT BY LEVEL <= 60;
            INSERT INTO rs_price SELECT it, la, it / 4 + la FROM rs_item, rs_land WHERE MOD(it + la, 5) > 0;
            CREATE BITMAP INDEX rs_orders ON rs_line (day, state, obuyer) FROM rs_line, rs_order WHERE lorder = od;
            CREATE BITMAP INDEX rs_buyers ON rs_line (kind, lname, zone) FROM rs_line, rs_order, rs_buyer, rs_land WHERE lorder = od AND obuyer = bu AND bland = la;
            CREATE BITMAP INDEX rs_items ON rs_line (brand, sz) FROM rs_line, rs_item WHERE litem = it;
            CREATE BITMAP INDEX rs_costs ON rs_line (cost) FROM rs_line, rs_price WHERE litem = pitem AND lland = pland;
            CREATE BITMAP INDEX rs_kinds ON rs_order (kind) FROM rs_order, rs_buyer WHERE obuyer = bu;
            """;
    private static final String LINES = """
            INSERT INTO rs_line SELECT NULLIF(MOD(LEVEL * 13, 950), 0), MOD(LEVEL * 7, 60) + 1, NULLIF(MOD(LEVEL, 8), 0), MOD(LEVEL * 3, 37) + 1,
              NULLIF(MOD(LEVEL, 97), 1), NULLIF(MOD(LEVEL, 3), 2) / 20, MOD(TRUNC(LEVEL / 7), 2) / 10, CHR(65 + MOD(TRUNC(LEVEL / 5), 2)) FROM dual CONNECT BY LEVEL <= %s""";

    /** Each can be joined if the one that it names first is. */
    private record Link(String parent, String table, String on, List<String> columns, List<String> tests) {}

    private static final List<Link> LINKS = List.of(
            new Link(
                    "rs_line",
                    "rs_order",
                    "lorder = od",
                    List.of("od", "day", "state", "obuyer", "total"),
                    List.of("state = 'S1'", "state IS NULL", "day < DATE '2020-01-20'", "total > 99", "od < 500")),
            new Link(
                    "rs_order",
                    "rs_buyer",
                    "obuyer = bu",
                    List.of("bu", "kind", "bnote"),
                    List.of("kind IN ('K1', 'K2')", "kind IS NULL", "bnote = 'N1'", "bu <> lbuyer")),
            new Link("rs_line", "rs_buyer", "lbuyer = bu", List.of("bu", "bnote", "lbuyer"), List.of("kind = 'K3'")),
            new Link(
                    "rs_buyer",
                    "rs_land",
                    "bland = la",
                    List.of("la", "lname", "zone"),
                    List.of(
                            "lname LIKE 'L%'",
                            "zone IS NULL", "la = lland", "(lname = 'L1' AND qty < 9 OR lname = 'L2' AND qty > 80)")),
            new Link(
                    "rs_line",
                    "rs_item",
                    "litem = it",
                    List.of("it", "brand", "sz", "inote"),
                    List.of(
                            "brand > 'B2'",
                            "sz BETWEEN 1 AND 3",
                            "sz > 0 AND qty / sz > 9",
                            "NVL(sz, 9) = 9",
                            "(sz BETWEEN 1 AND 2 AND qty <= 30 AND brand = 'B1' OR sz BETWEEN 2 AND 4 AND qty <= 9 AND brand IN ('B2', 'B3'))",
                            "inote <> 'N1'",
                            "qty < (SELECT AVG(x.qty) FROM rs_line x WHERE x.litem = it)")),
            new Link(
                    "rs_line",
                    "rs_price",
                    "litem = pitem AND lland = pland",
                    List.of("cost", "pland"),
                    List.of("cost > 9")));
    private static final List<String> OWN_TESTS = List.of(
            "qty > 50",
            "EXISTS (SELECT 1 FROM rs_line x WHERE x.lorder = rs_line.lorder AND x.litem <> rs_line.litem AND x.qty > 90)",
            "NOT EXISTS (SELECT 1 FROM rs_line x WHERE x.lorder = rs_line.lorder AND x.qty > rs_line.qty)");
    private static final List<String> OTHER_SHAPES = List.of(
            "SELECT flag, SUM(qty), SUM(qty * (1 - rate)), SUM(qty * (1 - rate) * (1 + tax)), AVG(rate), AVG(tax), MAX(qty), COUNT(*) FROM rs_line GROUP BY flag",
            "SELECT it, COUNT(qty), SUM(qty) FROM rs_item LEFT JOIN rs_line ON litem = it AND litem < 50 GROUP BY it",
            "SELECT bu, bnote, lname, SUM(qty) s FROM rs_line, rs_buyer, rs_land WHERE lbuyer = bu AND bland = la GROUP BY bu, bnote, lname ORDER BY s DESC, bu FETCH FIRST 5 ROWS ONLY",
            "SELECT bnote, SUM(qty) s FROM rs_line, rs_buyer WHERE lbuyer = bu GROUP BY bu, bnote ORDER BY s DESC FETCH FIRST 1 ROWS ONLY",
            "SELECT SUM(qty) FROM rs_line, rs_item WHERE litem = it AND brand = 'B1' AND qty < (SELECT AVG(x.qty) FROM rs_line x WHERE x.litem = it)",
            "SELECT state, SUM(qty) FROM rs_line, rs_order WHERE lorder = od AND day = DATE '2020-01-09' GROUP BY state HAVING SUM(qty) > (SELECT COUNT(obuyer) FROM rs_line, rs_order WHERE lorder = od AND day = DATE '2020-01-09')",
            "SELECT (SELECT COUNT(*) FROM rs_line WHERE qty = 3), (SELECT COUNT(state) FROM rs_line, rs_order WHERE lorder = od AND qty = 3) FROM dual",
            "SELECT state, COUNT(*) FROM rs_order WHERE day > DATE '2020-02-01' AND EXISTS (SELECT 1 FROM rs_line WHERE lorder = od AND qty > 60) GROUP BY state",
            "SELECT state, COUNT(*) FROM rs_order WHERE day > DATE '2020-02-01' AND NOT EXISTS (SELECT 1 FROM rs_line WHERE lorder = od AND qty > 60) GROUP BY state");

    private Dice dice;

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void answersDoNotDependOnTheOptimisations(int cells, SharedServers servers) {
        dice = new Dice(new Random(SEED * 10 + cells));
        GranaryClient server = servers.withCells(cells).client();
        double shortcuts = server.metric(SHORTCUTS);
        try (GranaryClient session = server.openSession()) {
            session.execute(TABLES + LINES.formatted(4000) + "; COMMIT; ALTER SESSION SET optimizer_table_scale = 25");
            for (int round = 0; round < ROUNDS; round++) {
                session.execute("SELECT MAX(flag) FROM rs_line; SELECT MAX(state) FROM rs_order");
                Waiting.await(() -> server.metric("granary_flash_cache_pending_segments") == 0);
                compare(session, round == 0 ? OTHER_SHAPES : List.of());
                // The cache lacks this change, so it must serve the rest without it, or not at all.
                session.execute(change());
                compare(session, List.of());
                session.execute(dice.one("COMMIT", "COMMIT", "ROLLBACK"));
            }
            Stream.of("line", "price", "item", "order", "buyer", "land")
                    .forEach(table -> session.execute("DROP TABLE rs_" + table + " PURGE"));
        }
        assertThat(server.metric(SHORTCUTS) - shortcuts).isGreaterThan(QUERIES / 5);
    }

    private String change() {
        return dice.one(
                LINES.formatted(300),
                LINES.formatted(50),
                "DELETE FROM rs_line WHERE qty = " + dice.below(97),
                "DELETE FROM rs_order WHERE MOD(od, 20) = " + dice.below(20),
                "UPDATE rs_item SET brand = 'B9' WHERE sz = " + dice.below(6),
                "UPDATE rs_land SET lname = 'L2' WHERE la = " + dice.below(6));
    }

    private void compare(GranaryClient session, List<String> fixed) {
        List<String> queries = Stream.concat(
                        fixed.stream(), Stream.generate(this::query).limit(QUERIES))
                .toList();
        session.execute(SWITCHES.formatted("TRUE"));
        List<List<String>> answers =
                queries.stream().map(sql -> answer(session, sql)).toList();
        session.execute(SWITCHES.formatted("FALSE"));
        for (int i = 0; i < queries.size(); i++) {
            assertThat(answers.get(i)).as(queries.get(i)).isEqualTo(answer(session, queries.get(i)));
        }
    }

    private String query() {
        Set<String> tables = new LinkedHashSet<>(List.of("rs_line"));
        List<String> conditions = new ArrayList<>(List.of(dice.oneIn(3) ? dice.one(OWN_TESTS) : "1 = 1"));
        Set<String> keys = new LinkedHashSet<>(List.of(dice.one("flag", "tax")));
        for (Link link : LINKS) {
            if (tables.contains(link.parent) && !dice.oneIn(3) && tables.add(link.table)) {
                conditions.add(link.on);
                if (dice.oneIn(3)) {
                    conditions.add(dice.one(link.tests));
                }
                while (dice.oneIn(2)) {
                    keys.add(dice.one(link.columns));
                }
            }
        }
        return "SELECT %1$s, COUNT(*), SUM(qty * rate) FROM %2$s WHERE %3$s GROUP BY %1$s"
                .formatted(String.join(", ", keys), String.join(", ", tables), String.join(" AND ", conditions));
    }

    private static List<String> answer(GranaryClient session, String sql) {
        return Answers.lines(session.query(sql)).stream().sorted().toList();
    }
}
