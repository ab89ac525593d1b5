package dev.granary.operator.warehouse.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.operator.warehouse.api.WarehouseDatabase;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodTemplatesTest {
    @Test
    void memoryFollowsTheLimitThatTheContainerEndsUpWith() {
        assertThat(container(templates("null").of(Role.CELL)).getCommand())
                .contains("-Dgranary.memory=" + (1792L << 20), "-Xmx358m");
        assertThat(container(templates("null").of(Role.CATALOG)).getCommand())
                .filteredOn(flag -> flag.startsWith("-Xmx"))
                .containsExactly("-Xmx1024m");
        PodTemplates larger = templates("{spec: {containers: [{name: granary, resources: {limits: {memory: 8Gi}}}]}}");
        assertThat(container(larger.of(Role.CELL)).getCommand()).contains("-Dgranary.memory=" + (7L << 30));
    }

    @Test
    void nativeCodeHasTheSameWritableFolderAsJava() {
        Container catalog = container(templates("null").of(Role.CATALOG));
        assertThat(catalog.getEnv()).contains(new EnvVar("TMPDIR", "/data/tmp", null));
        assertThat(catalog.getCommand()).contains("-Djava.io.tmpdir=/data/tmp");
    }

    @Test
    void coordinatorsServeFlightOnAPortOfTheClientService() {
        assertThat(container(templates("null").of(Role.COORDINATOR)).getEnv())
                .contains(new EnvVar("GRANARY_FLIGHT_PORT", "32010", null));
        assertThat(WarehouseObjects.clientService(true).buildPorts())
                .extracting(port -> port.getName() + ":" + port.getPort())
                .containsExactly("https:8443", "flight:32010");
    }

    @Test
    void cellsTakeTicketsOnlyWhenAskedAndThenOverTlsOnAPortThatThePolicyLeavesOpen() {
        PodTemplateSpec closed = templates("null").of(Role.CELL);
        assertThat(container(closed).getEnv())
                .extracting(EnvVar::getName)
                .doesNotContain("GRANARY_CELL_TICKET_URL", "GRANARY_CLIENT_CERTIFICATES");

        WarehouseDatabase warehouse = warehouse("null", "null\n  trino: true");
        PodTemplateSpec open = new PodTemplates(warehouse, new Image("granary", "1"), role -> "digest").of(Role.CELL);
        assertThat(container(open).getEnv())
                .contains(
                        new EnvVar(
                                "GRANARY_CELL_TICKET_URL",
                                "https://$(GRANARY_CELL_NAME).sales-cell.shop.svc:8443",
                                null),
                        new EnvVar("GRANARY_CLIENT_CERTIFICATES", "/etc/granary/client-tls", null),
                        new EnvVar("QUARKUS_HTTP_PORT", "8443", null),
                        new EnvVar("GRANARY_MANAGEMENT_PORT", "9000", null));
        assertThat(PodTemplates.revisionOf(open.getMetadata()))
                .isNotEqualTo(PodTemplates.revisionOf(closed.getMetadata()));
        assertThat(new WarehouseObjects(warehouse).networkPolicy().getSpec().getIngress())
                .filteredOn(rule -> rule.getFrom().isEmpty())
                .flatExtracting(rule -> rule.getPorts())
                .extracting(port -> port.getPort().getIntVal())
                .contains(8443)
                .doesNotContain(7401);
    }

    @Test
    void overridesMergeByNameAndCannotChangeTheSelector() {
        PodTemplateSpec cell = templates("""
                {metadata: {labels: {team: a, granary.dev/role: other}}, spec: {containers: [{name: sidecar},
                 {name: granary, env: [{name: QUARKUS_HTTP_HOST, value: "::"}, {name: MORE, value: x}]}]}}""").of(Role.CELL);
        assertThat(cell.getMetadata().getLabels()).containsEntry("team", "a").containsEntry("granary.dev/role", "cell");
        assertThat(cell.getSpec().getContainers())
                .extracting(Container::getName)
                .containsExactly("granary", "sidecar");
        assertThat(container(cell).getEnv())
                .contains(
                        new EnvVar("MORE", "x", null), new EnvVar("GRANARY_CELL_FLASH_CACHE_SIZE", "1073741824", null))
                .filteredOn(variable -> variable.getName().equals("QUARKUS_HTTP_HOST"))
                .containsExactly(new EnvVar("QUARKUS_HTTP_HOST", "::", null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {spec: {containers: none}}                                                  | must keep
            {spec: {tolerations: 7}}                                                    | not a pod template
            {spec: {containers: [{name: granary, resources: {limits: {memory: 1M}}}]}}  | at least 1g
            {spec: {containers: [{name: granary, resources: {limits: {memory: big}}}]}} | not a size
            """)
    void aBadOverrideIsNamed(String override, String why) {
        assertThatThrownBy(() -> templates(override).of(Role.CELL)).hasMessageContaining(why);
    }

    @Test
    void theBackupServiceGetsItsPlacesAndItsSecretOnlyByName() {
        Container backup = container(templates("null").of(Role.BACKUP));
        assertThat(backup.getEnv())
                .contains(
                        new EnvVar("GRANARY_BACKUP_LOCATIONS", "s3://vault/shop/,s3://other", null),
                        new EnvVar("GRANARY_BACKUP_ARCHIVE_TO", "s3://vault/shop/live", null),
                        new EnvVar("GRANARY_BACKUP_S3_ENDPOINT", "http://store:9000", null));
        assertThat(backup.getEnvFrom().get(0).getSecretRef().getName()).isEqualTo("keys");
        assertThat(container(templates("null").of(Role.COORDINATOR)).getEnvFrom())
                .isEmpty();
    }

    /** If these change, upgrading the operator restarts every warehouse. */
    @Test
    void revisionsStayTheSameFromReleaseToRelease() {
        assertThat(Arrays.stream(Role.values())
                        .map(templates("{spec: {priorityClassName: high}}")::of)
                        .map(template -> PodTemplates.revisionOf(template.getMetadata())))
                .containsExactly(
                        "a1d068c8ba715e3218553c54",
                        "a1a9c8a270f29957adc5e61d",
                        "26f8352c28371a645b1cad1a",
                        "e3a20934c37abc03e43b4213");
    }

    @Test
    void onlyCellsAndCoordinatorsGetTheMasterKeysAndRestartForThem() {
        for (Role role : Role.values()) {
            PodTemplateSpec keyed = templates("null", "{secretName: vault}").of(role);
            boolean needs = role == Role.CELL || role == Role.COORDINATOR;
            assertThat(container(keyed)
                            .getEnv()
                            .contains(new EnvVar(
                                    "GRANARY_ENCRYPTION_KEY_FILE", "/etc/granary/encryption/master-keys", null)))
                    .isEqualTo(needs);
            assertThat(keyed.getSpec().getVolumes().stream()
                            .anyMatch(volume -> volume.getSecret() != null
                                    && volume.getSecret().getSecretName().equals("vault")))
                    .isEqualTo(needs);
            assertThat(PodTemplates.revisionOf(keyed.getMetadata())
                            .equals(PodTemplates.revisionOf(
                                    templates("null").of(role).getMetadata())))
                    .isNotEqualTo(needs);
        }
    }

    private static Container container(PodTemplateSpec template) {
        return template.getSpec().getContainers().get(0);
    }

    private static PodTemplates templates(String cellOverride) {
        return templates(cellOverride, "null");
    }

    private static PodTemplates templates(String cellOverride, String encryption) {
        return new PodTemplates(warehouse(cellOverride, encryption), new Image("granary", "1"), role -> "digest");
    }

    private static WarehouseDatabase warehouse(String cellOverride, String encryption) {
        return new KubernetesSerialization()
                .unmarshal(
                        """
                metadata: {name: sales, namespace: shop, uid: u}
                spec:
                  tls: {enabled: true}
                  encryption: %s
                  backup: {resources: {memory: 1Gi, cpu: 1}, secretName: keys, archiveTo: live,
                           s3: {locations: [s3://vault/shop/, s3://other], endpoint: "http://store:9000"}}
                  catalog: {resources: {memory: 2Gi, cpu: 1}}
                  coordinators: {resources: {memory: 2Gi, cpu: 1}}
                  cells: {resources: {memory: 2Gi, cpu: 100m}, flashCacheSize: 1Gi, podTemplate: %s}
                """.formatted(encryption, cellOverride.replace('\n', ' '))
                                .replace(", podTemplate: null", ""),
                        WarehouseDatabase.class);
    }
}
