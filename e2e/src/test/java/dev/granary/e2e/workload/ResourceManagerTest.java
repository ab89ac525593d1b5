package dev.granary.e2e.workload;

import static dev.granary.e2e.Waiting.await;
import static dev.granary.e2e.workload.Statements.RUNAWAY;
import static dev.granary.e2e.workload.Statements.SHORT;
import static dev.granary.e2e.workload.Statements.TABLE;
import static dev.granary.e2e.workload.Statements.awaitIdle;
import static dev.granary.e2e.workload.Statements.awaitPool;
import static dev.granary.e2e.workload.Statements.figures;
import static dev.granary.e2e.workload.Statements.outcome;
import static dev.granary.e2e.workload.Statements.row;
import static dev.granary.e2e.workload.Statements.start;
import static dev.granary.e2e.workload.Statements.stop;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.sql.Answers;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.operator.warehouse.WorkloadUpkeep;
import dev.granary.operator.warehouse.api.WorkloadSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class ResourceManagerTest {

    @TempDir
    static Path folder;

    private static ServerProcess server;
    private static GranaryClient admin;
    private static GranaryClient ann;

    @BeforeAll
    static void startServer() {
        server = Apps.server(folder).start();
        admin = server.client();
        admin.execute(TABLE + """
                ; CREATE USER ann IDENTIFIED BY ann; GRANT CREATE SESSION, CREATE TABLE TO ann;
                CREATE CONSUMER GROUP team; ALTER CONSUMER GROUP team ADD USER ann""");
        ann = new GranaryClient(server.url(), "ann", "ann");
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Test
    void shortQueriesRunBesideRunawaysUnderTheDefaultPlan() {
        admin.execute("ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = ''");
        List<CompletableFuture<String>> runaways =
                IntStream.range(0, 6).mapToObj(i -> start(ann, RUNAWAY)).toList();
        awaitPool(admin, "OTHER_GROUPS", 6, 0);
        for (int n = 1; n <= 20; n++) {
            assertThat(row(ann, "SELECT SUM(n) FROM admin.numbers WHERE n <= " + n))
                    .isEqualTo(String.valueOf(n * (n + 1) / 2));
        }
        stop(admin, "CANCEL SQL", "ANN");
        assertThat(runaways).map(CompletableFuture::join).containsOnly("CANCELLED");
    }

    @Test
    void statementsQueueForTheirGroupAndAFullQueueSaysWhenToRetry() {
        plan("team ACTIVE 1 QUEUE 1");
        CompletableFuture<String> first = start(ann, RUNAWAY);
        awaitPool(admin, "TEAM", 1, 0);
        CompletableFuture<String> second = start(ann, SHORT);
        awaitPool(admin, "TEAM", 1, 1);
        assertThat(row(admin, "SELECT resource_consumer_group FROM v$session WHERE event = 'resmgr:become active'"))
                .isEqualTo("TEAM");
        assertThatThrownBy(() -> ann.execute(SHORT))
                .hasFieldOrPropertyWithValue("code", ErrorCode.QUEUE_FULL)
                .hasMessageContaining("try again in");
        assertThat(outcome(ann, "CREATE TABLE mine (n NUMBER)")).isEqualTo("OK");
        assertThatThrownBy(() -> ann.load(
                        "mine",
                        "n.csv",
                        new ByteArrayInputStream("n\n1\n".getBytes(UTF_8)),
                        Map.of(),
                        new Cancellation()))
                .hasFieldOrPropertyWithValue("code", ErrorCode.QUEUE_FULL);
        assertThat(second).isNotDone();
        stop(admin, "CANCEL SQL", "ANN");
        assertThat(List.of(first.join(), second.join())).containsExactly("CANCELLED", "OK");
        awaitIdle(admin, "TEAM");
    }

    @Test
    void aQueuedStatementFollowsThePlanThatIsActiveNow() {
        plan("team ACTIVE 0");
        CompletableFuture<String> queued = start(ann, SHORT);
        awaitPool(admin, "TEAM", 0, 1);
        plan("team ACTIVE 1");
        assertThat(queued.join()).isEqualTo("OK");

        plan("team ACTIVE 0");
        queued = start(ann, SHORT);
        awaitPool(admin, "TEAM", 0, 1);
        admin.execute("ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = ''; DROP RESOURCE PLAN tried");
        assertThat(queued.join()).isEqualTo("OK");
    }

    @Test
    void aWaitInTheQueueTimesOut() {
        plan("team ACTIVE 0 QUEUE TIMEOUT 0.3");
        assertThat(outcome(ann, SHORT)).isEqualTo("QUEUE_TIMEOUT");
        assertThat(figures(admin, "TEAM", "queue_time_outs, queue_length")).isEqualTo("1 | 0");
    }

    @Test
    void aStatementWhoseClientDoesNotReadIsStillStopped() throws Exception {
        plan("team ACTIVE 1");
        HttpRequest request = HttpRequest.newBuilder(server.url().resolve("/v1/sql"))
                .headers(
                        "Content-Type",
                        "text/plain",
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString("ann:ann".getBytes(UTF_8)))
                .POST(HttpRequest.BodyPublishers.ofString(
                        "SELECT RPAD(a.n, 1000), b.n FROM admin.numbers a, admin.numbers b"))
                .build();
        try (InputStream unread = HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofInputStream())
                .body()) {
            assertThat(unread.read()).isEqualTo('{');
            // The socket's buffers fill.
            Thread.sleep(1000);
            stop(admin, "CANCEL SQL", "ANN");
            awaitIdle(admin, "TEAM");
        }
    }

    @Test
    void aRefreshObeysTheLimitsWhateverBringsItAbout() {
        plan("team");
        admin.execute("GRANT CREATE MATERIALIZED VIEW TO ann");
        ann.execute("""
                CREATE TABLE base (n NUMBER);
                CREATE MATERIALIZED VIEW slow REFRESH COMPLETE ON COMMIT AS SELECT COUNT(*) c FROM base a, base b, base c WHERE a.n + b.n < c.n""");
        plan("team AFTER 1 SECONDS CANCEL SQL");
        assertThat(outcome(ann, "INSERT INTO base SELECT n FROM admin.numbers")).isEqualTo("TIME_LIMIT_EXCEEDED");
        plan("team ACTIVE 0 QUEUE 0");
        assertThat(outcome(ann, "EXEC DBMS_MVIEW.REFRESH('slow', 'C')")).isEqualTo("QUEUE_FULL");
    }

    @Test
    void aRaisedLimitReachesThoseWhoWaitAndAnAdministratorCanAlwaysLook() {
        plan("team ACTIVE 0, other_groups ACTIVE 0 QUEUE 0");
        CompletableFuture<String> waiting = start(ann, SHORT);
        awaitPool(admin, "TEAM", 0, 1);
        plan("team ACTIVE 2");
        assertThat(List.of(outcome(ann, SHORT), waiting.join())).containsOnly("OK");
    }

    @Test
    void aTransactionDoesNotQueueBehindWhatWaitsForItsLocks() {
        plan("team ACTIVE 1");
        String update = "UPDATE admin.numbers SET n = n WHERE n = 1";
        try (GranaryClient session = ann.openSession()) {
            session.execute(update);
            CompletableFuture<String> blocked = start(ann, update);
            await(() -> admin.metric("granary_catalog_lock_waiters") == 1);
            session.execute(SHORT + "; COMMIT");
            assertThat(blocked.join()).isEqualTo("OK");
        }
    }

    @Test
    void anEstimateRefusesOrDemotes() {
        plan("team ESTIMATE 10");
        assertThatThrownBy(() -> ann.execute(RUNAWAY))
                .hasFieldOrPropertyWithValue("code", ErrorCode.ESTIMATE_EXCEEDED)
                .hasMessageContaining("estimated time of");
        assertThat(outcome(ann, RUNAWAY + " WHERE a.n = c.n + 1 AND b.n = c.n")).isEqualTo("OK");

        admin.execute("CREATE POLICY few ON numbers USING (n > 0)");
        assertThatThrownBy(() -> ann.execute(RUNAWAY)).hasMessageContaining("estimated time is over the 10 s");
        admin.execute("DROP POLICY few ON numbers");

        plan("team AFTER ESTIMATED 1000 SECONDS SWITCH TO low_group, low_group ACTIVE 0 QUEUE 0");
        assertThat(outcome(ann, "CREATE TABLE counted AS SELECT 1 n FROM (" + RUNAWAY + ")"))
                .isEqualTo("QUEUE_FULL");
        assertThatThrownBy(() -> ann.execute(RUNAWAY)).hasMessageContaining("LOW_GROUP runs 0 at a time");
        assertThat(outcome(ann, SHORT)).isEqualTo("OK");
    }

    @Test
    void aLongStatementIsDemotedOnTheCellsAndFreesItsPlace() {
        plan("team ACTIVE 1 AFTER 0.2 SECONDS SWITCH TO low_group, low_group");
        CompletableFuture<String> runaway = start(ann, RUNAWAY);
        awaitPool(admin, "LOW_GROUP", 1, 0);
        await(() -> !figures(admin, "LOW_GROUP", "consumed_cpu_time").equals("0"));
        assertThat(outcome(ann, SHORT)).isEqualTo("OK");
        stop(admin, "CANCEL SQL", "ANN");
        assertThat(runaway.join()).isEqualTo("CANCELLED");
        awaitIdle(admin, "LOW_GROUP");
    }

    @Test
    void aLongStatementIsCancelledOrItsSessionKilled() {
        plan("team");
        try (GranaryClient session = ann.openSession()) {
            session.execute("CREATE TABLE kept (n NUMBER); INSERT INTO kept VALUES (1)");
            plan("team AFTER 0.3 SECONDS CANCEL SQL");
            assertThat(outcome(session, RUNAWAY)).isEqualTo("TIME_LIMIT_EXCEEDED");
            plan("team");
            assertThat(row(session, "SELECT COUNT(*) FROM kept")).isEqualTo("1");
            plan("team AFTER 0.3 SECONDS KILL SESSION");
            assertThat(outcome(session, RUNAWAY)).isEqualTo("SESSION_KILLED");
            assertThat(outcome(session, "COMMIT")).isEqualTo("SESSION_LOST");
        }
        assertThat(row(admin, "SELECT COUNT(*) FROM ann.kept")).isEqualTo("0");
    }

    @Test
    void theExampleMakesItsPlanActive() throws IOException {
        List<Result> results = admin.execute(Files.readString(Path.of("../examples/workload/plan.sql")));
        assertThat(Answers.lines(results.get(results.size() - 1)))
                .containsExactly(
                        "POWER | 70 | NULL | NULL | NULL | 60 | BACKGROUND",
                        "REPORTS | 20 | 40 | 1 | 30 | 120 | CANCEL_SQL",
                        "BACKGROUND | 10 | 5 | NULL | NULL | NULL | NULL",
                        "OTHER_GROUPS | 1 | NULL | NULL | NULL | NULL | NULL");
        assertThat(row(admin, "SELECT name FROM v$rsrc_plan")).isEqualTo("DAYTIME");
    }

    @Test
    void theOperatorAppliesItsSpecAndReportsWhatSqlChanged() {
        String shares =
                "SELECT mgmt_p1 FROM dba_rsrc_plan_directives WHERE plan = 'MANAGED' AND group_or_subplan = 'BI'";
        assertThat(upkeep(3)).isEmpty();
        assertThat(row(admin, "SELECT name FROM v$rsrc_plan")).isEqualTo("MANAGED");
        assertThat(upkeep(5)).isEmpty();
        assertThat(row(admin, shares)).isEqualTo("5");

        admin.execute("""
                EXEC DBMS_RESOURCE_MANAGER.CREATE_PENDING_AREA;
                EXEC DBMS_RESOURCE_MANAGER.UPDATE_PLAN_DIRECTIVE('managed', 'bi', new_mgmt_p1 => 9);
                EXEC DBMS_RESOURCE_MANAGER.SET_CONSUMER_GROUP_MAPPING('ORACLE_USER', 'bob', 'low_group');
                EXEC DBMS_RESOURCE_MANAGER.SUBMIT_PENDING_AREA;
                ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = default_plan""");
        assertThat(upkeep(5))
                .containsExactly(
                        "MGMT_P1 of BI is 9, not 5",
                        "BOB is in LOW_GROUP, not BI",
                        "The active plan is DEFAULT_PLAN, not MANAGED");
        assertThat(row(admin, shares)).isEqualTo("9");
    }

    private static List<String> upkeep(int shares) {
        String yaml =
                "plan: managed\ngroups: [{name: bi, users: [bob], shares: %d, activeStatements: 40, switchAfterSeconds: 60, switchTo: other_groups}]";
        return WorkloadUpkeep.run(
                admin, new KubernetesSerialization().unmarshal(yaml.formatted(shares), WorkloadSpec.class));
    }

    private static void plan(String directives) {
        admin.execute("CREATE OR REPLACE RESOURCE PLAN tried (" + directives
                + "); ALTER SYSTEM SET RESOURCE_MANAGER_PLAN = tried");
    }
}
