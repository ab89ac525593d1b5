package dev.granary.e2e;

import static dev.granary.e2e.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.bench.standby.FailoverRig;
import dev.granary.bench.standby.Fault;
import dev.granary.bench.standby.LocalPair;
import dev.granary.client.GranaryClient;
import dev.granary.client.guard.RulingFile;
import dev.granary.client.guard.SteadyWriter;
import dev.granary.e2e.cli.Cli;
import dev.granary.e2e.routine.FunctionJars;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.GuardCommand.Edit;
import dev.granary.model.guard.GuardCommand.Failover;
import dev.granary.model.guard.GuardCommand.Protect;
import dev.granary.model.guard.GuardCommand.Remove;
import dev.granary.model.guard.GuardCommand.Switchover;
import dev.granary.model.guard.Protection;
import dev.granary.model.guard.Timing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A primary with one cell and a standby with two, as real processes. */
class StandbyTest {
    private static final String FROM_VIEW = "SELECT /*+ REWRITE_OR_ERROR */ SUM(n) FROM t";
    private static final String SPLIT = "TABLE(split(CURSOR(SELECT 1, 'a,b' FROM dual), ','))";
    private static final String CONTENTS = "SELECT COUNT(*) || ' ' || SUM(n) || ' ' || MAX(word) FROM v";

    private final Path data;

    @AutoClose
    private final LocalPair pair;

    private final GranaryClient east;
    private final GranaryClient west;

    StandbyTest(@TempDir Path data) {
        this.data = data;
        pair = new LocalPair(name -> Apps.server(data.resolve(name)).cells(name.equals("east") ? 1 : 2));
        east = pair.client("east");
        west = pair.client("west");
    }

    @Test
    void aStandbyIsSeededFollowsChangesRolesAndTakesOver() throws Exception {
        east.execute("""
                CREATE TABLE digits (d NUMBER); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
                CREATE TABLE t (n NUMBER, word VARCHAR2(20)) PARTITION BY HASH (n) PARTITIONS 4;
                CREATE VIEW v AS SELECT * FROM t; CREATE SEQUENCE s;
                CREATE CUBE parity ON digits DIMENSION d HIERARCHY (MOD(d, 2) odd) MEASURES (SUM(d) total);
                CREATE MINING MODEL twice USING linear_regression (target = n) AS SELECT d, 2 * d n FROM digits;
                CREATE TABLE places AS SELECT ST_POINT(d, d) place FROM digits;
                CREATE FUNCTION split (input SYS_REFCURSOR, separator VARCHAR2) RETURN TABLE (id NUMBER, tag VARCHAR2(9)) AS LANGUAGE JAVA NAME 'SplitTags';
                CREATE USER guest IDENTIFIED BY guest; GRANT CONNECT TO guest; GRANT SELECT ON digits TO guest;
                CREATE POLICY low ON digits USING (USER = 'ADMIN' OR d < 3);
                INSERT INTO t SELECT 10 * a.d + b.d, 'a' FROM digits a, digits b;
                DELETE FROM t WHERE n >= 90;
                CREATE MATERIALIZED VIEW words REFRESH ON COMMIT ENABLE QUERY REWRITE AS SELECT word, SUM(n) total FROM t GROUP BY word""");
        east.withIdempotencyKey("early").execute("INSERT INTO t VALUES (1000, 'b')");

        seeds();
        follows();
        changesRoles();
        protectsStrictly();
        delays();
        takesOverWithLoss();
        leaves();
    }

    private void seeds() {
        String create = "standby create --url %s --name west --primary %s --primary-name east"
                .formatted(west.url(), east.url());
        west.execute("CREATE TABLE mine (n NUMBER)");
        assertThat(cli(create).err()).contains("not empty", "MINE");
        west.execute("DROP TABLE mine");
        assertThat(cli(create).out()).contains("west is STANDBY in epoch 1; the primary is east");
        pair.awaitInSync();

        assertThat(one(west, CONTENTS)).isEqualTo("91 5005 b");
        assertThat(one(new GranaryClient(west.url(), "guest", "guest"), "SELECT COUNT(*) FROM admin.digits"))
                .isEqualTo("3");
        assertThat(
                        one(
                                west,
                                "SELECT COUNT(*) FROM unified_audit_trail WHERE dbusername = 'GUEST' AND object_name = 'DIGITS'"))
                .isEqualTo("1");
        assertThat(one(west, "SELECT database_role || ', ' || protection_level FROM v$database"))
                .isEqualTo("PHYSICAL STANDBY, MAXIMUM AVAILABILITY");
        assertThat(one(west, "SELECT /*+ REWRITE_OR_ERROR */ total FROM CUBE_TABLE(parity BY odd) WHERE odd = 1"))
                .isEqualTo("25");
        assertThat(Answers.lines(west.query("SELECT name FROM v$dataguard_stats ORDER BY 1")))
                .containsExactly("apply lag", "transport lag");
        assertThat(one(west, "SELECT CAST(PREDICTION(twice USING 21 d) AS NUMBER(9)) FROM dual"))
                .isEqualTo("42");
        assertThat(one(west, "SELECT place FROM places WHERE ST_DWITHIN(place, ST_POINT(3, 3.5), 1)"))
                .isEqualTo("POINT (3 3)");
        assertThatThrownBy(() -> west.execute("SELECT * FROM " + SPLIT))
                .hasFieldOrPropertyWithValue("code", ErrorCode.FUNCTION_NOT_INSTALLED);
        for (String write : List.of(
                "INSERT INTO t VALUES (1, 'x')",
                "DELETE FROM t",
                "DROP TABLE t",
                "ALTER CUBE parity REBUILD",
                "DROP FUNCTION split",
                "SELECT s.NEXTVAL FROM dual",
                "CREATE MINING MODEL axes USING pca AS SELECT d FROM digits")) {
            assertThatThrownBy(() -> west.execute(write))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.READ_ONLY_STANDBY)
                    .hasMessageContainingAll("east", east.url().toString());
        }
        Http http = new Http(pair.server("east"));
        assertThat(http.get("/v1/guard").status()).isEqualTo(401);
        assertThat(http.send(http.post("/v1/guard/protect", "{\"mode\": 1}")).text())
                .contains("no field mode");
        assertThat(http.send(http.post("/v1/guard/protect", "{\"target\": \"north\"}"))
                        .text())
                .contains("no site north");
        assertThat(http.send(http.post("/v1/guard/protect", "[")).verdict()).isEqualTo("400 INVALID_REQUEST");
        assertThat(http.send(http.post("/v1/guard/explode", "")).status()).isEqualTo(404);
        assertThatThrownBy(() -> pair.guard("west").run(new Failover(true))).hasMessageContaining("alive");
    }

    private void follows() {
        east.execute("""
                UPDATE t SET word = 'c' WHERE n = 5; ALTER TABLE t ADD (extra DATE); ALTER TABLE t COALESCE PARTITION;
                CREATE TABLE large AS SELECT SQRT(a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d) root
                FROM digits a, digits b, digits c, digits d, digits e""");
        awaitSame("SELECT COUNT(*) || ' ' || MAX(root) FROM large");
        assertThat(one(west, CONTENTS)).isEqualTo("91 5005 c");

        pair.server("west").kill();
        east.execute("INSERT INTO t (n) VALUES (2000)");
        assertThat(pair.guard("east").status().inSync()).isFalse();
        pair.restart("west");
        pair.awaitInSync();
        assertThat(one(west, CONTENTS)).isEqualTo("92 7005 c");
        assertThat(one(west, FROM_VIEW)).isEqualTo("7005");

        east.execute(
                "CREATE RESOURCE PLAN limited (other_groups ACTIVE 8); ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = limited");
        awaitSame("SELECT name FROM v$rsrc_plan");
        east.execute("ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = ''");
    }

    private void changesRoles() {
        String first = one(east, "SELECT s.NEXTVAL FROM dual");
        assertThat(cli("standby switchover --url " + west.url()).out()).contains("east is STANDBY in epoch 2");
        west.withIdempotencyKey("early").execute("INSERT INTO t VALUES (1000, 'b')");
        west.execute("INSERT INTO t (n) VALUES (3000)");
        assertThat(one(west, "SELECT s.NEXTVAL FROM dual")).isNotEqualTo(first);
        assertThat(pair.awaitInSync()).isEqualTo("west");
        assertThat(one(east, CONTENTS)).isEqualTo("93 10005 c");
        assertThat(one(east, FROM_VIEW)).isEqualTo("10005");

        pair.guard("west").run(new Switchover());
        assertThat(pair.awaitInSync()).isEqualTo("east");
        assertThat(pair.guard("west").status().setAsideCommits()).isZero();
    }

    private void protectsStrictly() {
        pair.guard("east").run(new Protect(null, Protection.MAXIMUM_PROTECTION, null, false));
        pair.awaitInSync();
        pair.server("west").whileFrozen(() -> {
            pair.await("east", status -> status.seen("west").orElseThrow().silentMillis() > Timing.SILENCE.toMillis());
            assertThatThrownBy(() -> east.execute("INSERT INTO t (n) VALUES (1)"))
                    .hasMessageContainingAll("MaximumProtection", "nothing was committed");
            assertThat(one(east, CONTENTS)).isEqualTo("93 10005 c");
        });
        pair.guard("east").run(new Protect(null, Protection.MAXIMUM_AVAILABILITY, null, false));
        pair.awaitInSync();
    }

    private void delays() {
        pair.guard("east").run(new Edit("west", null, null, 3_600_000L));
        pair.await("west", status -> status.seen("west").orElseThrow().site().applyDelayMillis() > 0);
        east.execute("TRUNCATE TABLE large");
        long scn = pair.guard("east").status().progressOf("east").orElseThrow().scn();
        pair.await("west", status -> status.progressOf("west").orElseThrow().scn() >= scn);
        assertThat(one(west, "SELECT COUNT(*) FROM large")).isEqualTo("100000");

        pair.guard("east").run(new Edit("west", null, null, 0L));
        awaitSame("SELECT COUNT(*) FROM large");
    }

    private void takesOverWithLoss() throws IOException {
        pair.server("west").kill();
        east.execute("INSERT INTO t (n, word) VALUES (7, 'lost'); COMMIT; DELETE FROM t WHERE n = 3000");
        pair.server("east").kill();
        pair.restart("west");
        assertThat(cli("standby failover --url " + west.url()).err()).contains("Accept data loss");
        assertThat(cli("standby failover --accept-data-loss --url " + west.url())
                        .out())
                .contains("west is PRIMARY in epoch 4");
        west.execute("INSERT INTO t (n) VALUES (4000)");
        servesEveryFeatureAfterTheFailover();

        pair.restart("east");
        assertThat(cli("standby reinstate --url " + east.url()).out()).contains("east is STANDBY", "2 commits");
        awaitSame(CONTENTS);
        assertThat(one(east, CONTENTS)).isEqualTo("94 14005 c");

        Path export = data.resolve("export");
        assertThat(cli("standby export --discard --url %s --to %s".formatted(east.url(), export))
                        .out())
                .doesNotContain("set aside");
        JsonNode commits =
                new ObjectMapper().readTree(export.resolve("commits.json").toFile());
        assertThat(commits.at("/1/steps/0/rowsDeleted").asInt()).isOne();
        JsonNode file = commits.at("/0/steps/0/files/0");
        assertThat(file.get("columns").toString()).contains("\"c2\":\"WORD\"");
        west.execute("CREATE TABLE found (c1 NUMBER, c2 VARCHAR2(20), c3 DATE)");
        west.load("found", export.resolve(file.at("/segment/segmentId").asText() + ".parquet"));
        assertThat(one(west, "SELECT c1 || c2 FROM found")).isEqualTo("7lost");
    }

    private void servesEveryFeatureAfterTheFailover() throws IOException {
        FunctionJars.install(
                data.resolve("west/functions"), data, Apps.HOME.resolve("examples/functions/SplitTags.java"));
        assertThat(one(west, "SELECT CAST(PREDICTION(twice USING 21 d) AS NUMBER(9)) FROM dual"))
                .isEqualTo("42");
        west.execute("""
                INSERT INTO digits VALUES (11); COMMIT; ALTER CUBE parity REBUILD;
                CREATE MINING MODEL thrice USING linear_regression (target = n) AS SELECT d, 3 * d n FROM digits;
                INSERT INTO places VALUES (ST_POINT(3, 4))""");

        assertThat(one(west, "SELECT /*+ REWRITE_OR_ERROR */ total FROM CUBE_TABLE(parity BY odd) WHERE odd = 1"))
                .isEqualTo("36");
        assertThat(one(west, "SELECT CAST(PREDICTION(thrice USING 21 d) AS NUMBER(9)) FROM dual"))
                .isEqualTo("63");
        assertThat(one(west, "SELECT COUNT(*) FROM places WHERE ST_DWITHIN(place, ST_POINT(3, 3.5), 1)"))
                .isEqualTo("2");
        assertThat(one(west, "SELECT MAX(tag) FROM " + SPLIT)).isEqualTo("b");
    }

    private void leaves() {
        west.execute("CREATE TOPIC out AS 'out' ON BROKER absent; CREATE CAPTURE out FROM t TO TOPIC out");
        await(() -> one(east, "SELECT MAX(state) || '.' FROM user_captures").equals("FAILING."));
        pair.guard("west").run(new Remove("east", false));
        pair.await("east", status -> status.seen("east").isEmpty());
        assertThat(pair.guard("east").run(new Failover(true)).sites()).isEmpty();
        assertThat(one(east, "SELECT state FROM user_captures")).isEqualTo("STOPPED");
        east.execute("TRUNCATE TABLE t");
        west.execute("INSERT INTO t (n) VALUES (1)");
        assertThat(one(west, CONTENTS)).isEqualTo("95 14006 c");
    }

    @Test
    void anObserverFailsOverUnderLoadAndNothingIsLostOrDoubled() throws Exception {
        east.execute("CREATE TABLE beats (n NUMBER)");
        pair.join();
        try (RulingFile rulings = new RulingFile(data.resolve("rulings"));
                FailoverRig rig = new FailoverRig(pair, rulings, "beats")) {
            rig.switchOver();
            rig.failOver(Fault.KILL);
            rig.failOver(Fault.FREEZE);

            SteadyWriter.Audit audit = rig.audit();
            assertThat(audit.acknowledged()).isPositive();
            assertThat(audit.lost()).isZero();
            assertThat(audit.doubled()).isZero();
            awaitSame("SELECT COUNT(*) || ' ' || SUM(n) FROM beats");
        }
    }

    private void awaitSame(String query) {
        await(() -> {
            try {
                return one(east, query).equals(one(west, query));
            } catch (GranaryException notYet) {
                return false;
            }
        });
    }

    private Cli.Outcome cli(String line) {
        try {
            return new Cli(data).run(line.split(" ", -1));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String one(GranaryClient site, String query) {
        return Answers.lines(site.query(query)).get(0);
    }
}
