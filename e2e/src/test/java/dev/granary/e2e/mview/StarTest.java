package dev.granary.e2e.mview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.Waiting;
import dev.granary.e2e.sql.Answers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Indexes, keys and advice are used where they can be. {@link RandomViewsTest} checks that they change no answer. */
@ExtendWith(SharedServers.Resolver.class)
class StarTest {
    private static final String TABLES = """
        ALTER SESSION SET optimizer_table_scale = 1000;
        CREATE TABLE #_shop (id NUMBER(4) PRIMARY KEY, state VARCHAR2(4));
        INSERT INTO #_shop SELECT LEVEL, 'S' || MOD(LEVEL, 4) FROM dual CONNECT BY LEVEL <= 100;
        CREATE TABLE #_sale (day DATE, shop NUMBER(4) NOT NULL REFERENCES #_shop, chan NUMBER(2), amt NUMBER(9));
        INSERT INTO #_sale SELECT DATE '2020-01-01' + MOD(LEVEL, 1000), MOD(LEVEL, 100) + 1, 2 * MOD(LEVEL, 5), LEVEL FROM dual CONNECT BY LEVEL <= 20000;
        COMMIT""";

    private final GranaryClient session;

    StarTest(SharedServers servers) {
        // No other test's statements are in this server's workload.
        session = servers.withCells(2).client().openSession();
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void bitmapsCountRowsAndSkipSegments() {
        session.execute(TABLES.replace("#", "bm")
                + "; CREATE BITMAP INDEX bm_chan ON bm_sale (chan); CREATE BITMAP INDEX bm_shops ON bm_sale (shop)");
        String count = "SELECT COUNT(*) FROM bm_sale WHERE (chan = 2 OR shop = 1) AND NOT shop = 2";
        assertThat(planOf(count)).contains("BITMAP CONVERSION COUNT");
        assertThat(lines(count)).containsExactly("4000");
        session.execute("DELETE FROM bm_sale WHERE amt <= 100");
        assertThat(lines(count)).containsExactly("3980");

        assertThat(planOf("SELECT SUM(amt) FROM bm_sale WHERE chan = 3")).contains("BM_CHAN: skips 1 of 1 segments");
        session.execute("ALTER SESSION SET optimizer_table_scale = 1");
        assertThat(planOf(count)).as("a table that is scanned sooner").doesNotContain("BITMAP");
    }

    @Test
    void aForeignKeyMakesAJoinNeedless() {
        session.execute(TABLES.replace("#", "fk"));
        String query = "SELECT COUNT(id) FROM fk_sale, fk_shop WHERE shop = id";
        assertThat(planOf(query)).doesNotContain("FK_SHOP");
        assertThat(planOf(query + " AND state = 'S1'")).contains("FK_SHOP");
        session.execute("ALTER TABLE fk_shop DISABLE PRIMARY KEY CASCADE; DELETE FROM fk_shop WHERE id > 50");
        assertThat(lines(query)).containsExactly("10000");
    }

    @Test
    void aJoinIndexStandsInForADimensionOrTestsItsConditions() {
        session.execute(
                TABLES.replace("#", "ji")
                        + "; ALTER TABLE ji_shop ADD note DATE; CREATE BITMAP INDEX ji_state ON ji_sale (state) FROM ji_sale, ji_shop WHERE shop = id");
        String from = " FROM ji_sale, ji_shop WHERE shop = id AND state = 'S1'";

        assertThat(planOf("SELECT id, amt" + from)).contains("JI_SALE joins JI_SHOP by a join index");
        assertThat(planOf("SELECT note, amt" + from))
                .contains("JI_SALE meets the conditions of JI_SHOP")
                .doesNotContain("joins JI_SHOP");
        assertThat(planOf(
                        "SELECT id FROM ji_shop WHERE state = 'S1' AND EXISTS (SELECT 1 FROM ji_sale WHERE shop = id)"))
                .contains("JI_SALE meets the conditions of JI_SHOP");
    }

    @Test
    void factsWithoutADimensionRowChangeNoRounding() {
        session.execute("""
                CREATE TABLE lk_shop (id NUMBER PRIMARY KEY, state VARCHAR2(4));
                CREATE TABLE lk_sale (shop NUMBER);
                INSERT INTO lk_shop VALUES (1, 'S1');
                INSERT INTO lk_sale VALUES (1), (900000000000000000);
                CREATE BITMAP INDEX lk_state ON lk_sale (state) FROM lk_sale, lk_shop WHERE shop = id""");
        cache("lk_sale");
        assertThat(
                        lines(
                                "SELECT id * 0.1234567890123456789012345 FROM lk_sale, lk_shop WHERE shop = id AND state = 'S1'"))
                .containsExactly("0.1234567890123456789012345");
    }

    @Test
    void aSkippedSegmentIsNotReadAsItWasCached() {
        session.execute("""
                CREATE TABLE ex_all (k NUMBER(1), x NUMBER(1)) PARTITION BY LIST (k)
                  (PARTITION p0 VALUES (0), PARTITION p1 VALUES (1), PARTITION p2 VALUES (2), PARTITION p3 VALUES (3));
                INSERT INTO ex_all VALUES (0, 5), (1, 5), (2, 5), (3, 5);
                CREATE TABLE ex_one (k NUMBER(1), x NUMBER(1))""");
        cache("ex_all");
        session.execute("""
                ALTER TABLE ex_all EXCHANGE PARTITION p0 WITH TABLE ex_one;
                ALTER TABLE ex_one DROP COLUMN x;
                ALTER TABLE ex_one ADD x NUMBER(1) DEFAULT 4;
                ALTER TABLE ex_all EXCHANGE PARTITION p0 WITH TABLE ex_one""");
        assertThat(lines("SELECT k FROM ex_all WHERE x = 5 ORDER BY k")).containsExactly("1", "2", "3");
    }

    private void cache(String table) {
        session.query("SELECT * FROM " + table);
        Waiting.await(() -> session.metric("granary_flash_cache_pending_segments") == 0);
    }

    @Test
    void rowsAreGroupedBeforeTheyAreJoinedOrMultiplied() {
        session.execute(TABLES.replace("#", "gp"));

        assertThat(planOf("SELECT id, state, SUM(amt) FROM gp_sale, gp_shop WHERE shop = id GROUP BY id, state"))
                .containsPattern("(?s)JOIN.*GROUP BY");
        assertThat(planOf("SELECT id, COUNT(amt) FROM gp_shop LEFT JOIN gp_sale ON shop = id GROUP BY id"))
                .containsPattern("(?s)JOIN.*GROUP BY");
        String products = "SELECT chan, SUM(amt), SUM(amt * chan), SUM(amt * (chan + 1)) FROM gp_sale GROUP BY chan";
        assertThat(planOf(products)).containsPattern("(?s)GROUP BY.*GROUP BY");
        assertThat(lines(products + " HAVING chan = 2"))
                .singleElement()
                .asString()
                .containsSubsequence("39994000", "79988000", "119982000");
    }

    @Test
    void adviceRunsAndServesTheWorkload() {
        session.execute(TABLES.replace("#", "ad"));
        String query = "SELECT SUM(amt) FROM ad_sale, ad_shop WHERE shop = id AND state = 'S1'";
        String byDay = "SELECT MAX(amt) FROM ad_sale WHERE day >= DATE '2022-01-01'";
        List<String> expected = lines(query);
        session.query(byDay);

        List<List<Object>> advice = session.query(
                        "SELECT kind, ddl FROM v$advice WHERE ddl LIKE '%AD_SALE%' ORDER BY position")
                .rows();
        assertThat(advice)
                .extracting(row -> row.get(0))
                .contains("MATERIALIZED VIEW", "JOIN INDEX", "CLUSTERING", "PARTITIONING");
        advice.forEach(row -> session.execute((String) row.get(1)));

        Result result = session.query(query);
        assertThat(Answers.lines(result)).isEqualTo(expected);
        assertThat(result.stats().rewrittenWith()).hasSize(1);
        assertThat(planOf(query.replace("SUM", "MEDIAN"))).contains("STAR TRANSFORMATION");
        lines("SELECT mview_name FROM user_mviews WHERE query LIKE '%AD_SALE%'")
                .forEach(name -> session.execute("DROP MATERIALIZED VIEW " + name));
    }

    private String planOf(String query) {
        return String.join("\n", lines("EXPLAIN PLAN FOR " + query));
    }

    private List<String> lines(String sql) {
        return Answers.lines(session.query(sql));
    }
}
