package dev.granary.e2e.kubernetes;

import static dev.granary.e2e.kubernetes.Cluster.uids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.e2e.Apps;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the commands of the page on backups. It destroys and restores the warehouse that the others share. */
@OnKubernetes
@Order(4)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KubernetesBackupTest {
    private static final String VISITS = "SELECT COUNT(*), SUM(n) FROM visits";

    private final Cluster cluster;
    private final KubernetesClient api;
    private final Warehouse sales;
    private final Applied visits;
    private Sql sql;
    private Orders orders;

    KubernetesBackupTest(Cluster cluster) {
        this.cluster = cluster;
        api = cluster.api();
        sales = cluster.sales();
        visits = new Other(cluster, "PartitionedTable", "visits");
    }

    @BeforeAll
    void load() {
        sql = sales.connect();
        orders = new Orders(sql);
        visits.create(
                "{warehouse: sales, columns: [{name: seen, type: DATE}, {name: n, type: NUMBER}], partitioning: {column: seen, period: Year, since: 2020-01, ahead: 0}}");
        visits.awaitSettled();
        sql.run("""
                INSERT INTO visits VALUES (DATE '2020-06-01', 1), (DATE '2020-07-01', 2), (DATE '2999-01-01', 4);
                CREATE TABLESPACE closed;
                CREATE TABLE books TABLESPACE closed AS SELECT * FROM orders;
                ALTER TABLESPACE closed READ ONLY""");
    }

    @Test
    @Order(1)
    void aBackupWaitsForTheServiceWhichRestartsNothing() {
        List<String> before = uids(sales.pods());
        Applied first = new Other(cluster, "WarehouseBackup", "first");
        cluster.shell("kubectl apply -f examples/kubernetes/backup.yaml");
        first.awaitCondition("Complete", "Pending", "has no backup service");
        run("The service");
        assertThat(run("Backups"))
                .containsPattern("/first +sales +Succeeded +100% +\\d+ +\\d+ ")
                .containsPattern("/nightly +sales +30 2 \\* \\* \\* +BackedUp ");
        assertThat(first.json().at("/status/result/bytes").asLong()).isPositive();
        assertThat(uids(sales.pods())).containsAll(before).hasSize(before.size() + 1);
        assertThatThrownBy(() -> first.change("{repository: other}")).hasMessageContaining("cannot be changed");
        // Its hour may come while the other tests run.
        new Other(cluster, "BackupSchedule", "nightly").change("{suspend: true}");
    }

    @Test
    @Order(2)
    void theAlertsAndTheDashboardUseMetricsThatExist() throws IOException {
        StringBuilder served = new StringBuilder();
        for (Pod pod : sales.pods()) {
            served.append(api.raw("/api/v1/namespaces/%s/pods/%s:9000/proxy/q/metrics"
                    .formatted(Cluster.NAMESPACE, pod.getMetadata().getName())));
        }
        for (String file : List.of("alerts.yaml", "dashboard.json")) {
            assertThat(Pattern.compile("granary_\\w+")
                            .matcher(Files.readString(Apps.HOME.resolve("helm/granary/files/" + file)))
                            .results()
                            .map(MatchResult::group))
                    .isNotEmpty()
                    .allSatisfy(metric -> assertThat(served).containsPattern("(?m)^" + metric + "[ {]"));
        }
        cluster.shell(
                "helm lint --strict helm/granary --set"
                        + " monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true,monitoring.labels.a=b");
    }

    @Test
    @Order(2)
    void theChartEmitsTrinosCatalogFiles() {
        assertThat(
                        cluster.shell(
                                "helm template g helm/granary --show-only templates/trino.yaml --set"
                                        + " trino.catalogs.a.warehouse=sales,trino.catalogs.a.namespace=shop,trino.catalogs.a.user=ann"
                                        + " --set trino.catalogs.b.warehouse=plain,trino.catalogs.b.user=bob,trino.catalogs.b.tls=false"))
                .containsSubsequence(
                        "a.properties: |",
                        "connector.name=granary",
                        "granary.url=https://sales.shop.svc:8443",
                        "granary.ca-file=/etc/granary/a/ca.crt",
                        "granary.user=ann",
                        "granary.password-file=/etc/granary/a/password",
                        "b.properties: |",
                        "granary.url=http://plain." + Cluster.NAMESPACE + ".svc:8080\n    granary.user=bob");
    }

    @ParameterizedTest
    @Order(3)
    @CsvSource(delimiter = '|', textBlock = """
            WarehouseBackup     | {warehouse: sales, repository: /etc}                  | spec.repository
            WarehouseBackup     | {warehouse: sales, repository: a, keep: 0}            | spec.keep
            BackupSchedule      | {schedule: daily, backup: {warehouse: a, repository: a}} | spec.schedule
            WarehouseRestore    | {warehouse: sales, repository: a, backup: 1, scn: 2}  | at most one of
            WarehouseRestore    | {warehouse: sales, repository: a, time: noon}         | time must be like
            FailoverDrill       | {scenario: RestoreBackup, standby: a}                 | takes a warehouse
            TablespaceTransport | {bundle: a}                                           | give from, to, or both
            TablespaceTransport | {bundle: a, from: sales}                              | go together
            """)
    void aBadResourceIsRefusedWhenItIsApplied(String kind, String spec, String why) {
        assertThatThrownBy(() -> new Other(cluster, kind, "bad").create(spec)).hasMessageContaining(why);
    }

    @Test
    @Order(4)
    void aRestoreOverwritesNothing() {
        Applied mistake = new Other(cluster, "WarehouseRestore", "mistake");
        mistake.create("{warehouse: sales, repository: sales}");
        mistake.awaitCondition("Complete", "Failed", "WAREHOUSE_NOT_EMPTY");
        orders.check(sql);
    }

    @Test
    @Order(4)
    void aDrillRestoresIntoAScratchWarehouseAndLeavesNothingBehind() {
        assertThat(run("Rehearsing a restore")).containsPattern("restore +RestoreBackup +Passed +\\d+ +\\d+ ");
        String timeline = new Other(cluster, "FailoverDrill", "restore")
                .json()
                .at("/status/timeline")
                .toString();
        assertThat(timeline).containsPattern("Read [1-9]\\d* rows; ([1-9]\\d*) of \\1 tables were compared");
        cluster.await(
                "its volumes to go",
                () -> !cluster.shell("kubectl get wdb,pvc,secret").contains("drill-"));
    }

    @Test
    @Order(5)
    void aWarehouseThatIsDestroyedWithItsVolumesComesBack() {
        String oldPassword = sql.password();
        String grains = sql.run("SELECT COUNT(*) FROM grains");
        cluster.shell("kubectl delete wdb sales; kubectl delete pvc,secret -l granary.dev/warehouse=sales");
        assertThat(sales.claims()).isEmpty();

        run("Restoring");
        sql = sales.connect();
        assertThat(sql.password()).isNotEqualTo(oldPassword);
        orders.check(sql);
        assertThat(sql.run("SELECT COUNT(*) FROM grains")).isEqualTo(grains);
        assertThat(sql.run(VISITS)).isEqualTo("[[3,7]]");

        Applied foreign = new Other(cluster, "WarehouseBackup", "foreign");
        foreign.create("{warehouse: sales, repository: sales}");
        foreign.awaitCondition("Complete", "Failed", "FOREIGN_REPOSITORY");
    }

    @Test
    @Order(6)
    void anOldPeriodIsArchivedAndStaysOnceItIsBroughtBack() {
        visits.change("{partitioning: {readOnlyAfter: 1, archiveAfter: 2, archiveTo: archive}}");
        visits.awaitSettled();
        assertThat(sql.run(VISITS)).isEqualTo("[[1,4]]");

        Applied back = new Other(cluster, "TablespaceTransport", "back");
        back.create("{to: sales, bundle: %s}"
                .formatted(Pattern.compile("archive/VISITS/Y2020-\\w+")
                        .matcher(visits.events().toString())
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group()));
        back.awaitCondition("Complete", "Succeeded", "");
        visits.change("{partitioning: {ahead: 1}}");
        visits.awaitSettled();
        assertThat(visits.json().at("/status/drift").toString()).contains("Y2020 was brought back");
        assertThat(sql.run(VISITS)).isEqualTo("[[3,7]]");
    }

    @Test
    @Order(7)
    void aTablespaceGoesToASecondWarehouse() {
        run("Transporting tablespaces");
        assertThat(new Warehouse(cluster, "audit").connect().run("SELECT COUNT(*), SUM(amount) FROM sales_books"))
                .isEqualTo(sql.run("SELECT COUNT(*), SUM(amount) FROM orders"));
        new Warehouse(cluster, "audit").resource().delete();
    }

    private String run(String section) {
        return cluster.shell(String.join("", Cluster.commandsOf("docs/kubernetes-backup.md", section)));
    }
}
