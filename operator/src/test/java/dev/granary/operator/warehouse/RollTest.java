package dev.granary.operator.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.StorageClient;
import dev.granary.model.placement.Member.State;
import dev.granary.model.placement.Redundancy;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RollTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final StorageClient.Report WHOLE = report(0, true);

    private final StatefulSet set = YAML.unmarshal("""
            metadata: {generation: 2}
            spec: {replicas: 2, template: {metadata: {annotations: {granary.dev/revision: new}}}}
            status: {observedGeneration: 2}
            """, StatefulSet.class);

    private final Pod old = pod("b", "old", true, 60);

    @Test
    void theFirstStalePodGoesWhenAllIsWell() {
        assertThat(next(WHOLE, pod("a", "old", true, 60), old)).contains("a");
        assertThat(next(WHOLE, pod("a", "new", true, 60), old)).contains("b");
        assertThat(next(WHOLE, pod("a", "new", true, 60), pod("b", "new", true, 60)))
                .isEmpty();
    }

    @Test
    void noneGoesUntilTheLastIsWellBack() {
        Pod stopping = pod("a", "old", true, 60);
        stopping.getMetadata().setDeletionTimestamp(NOW.toString());
        assertThat(next(WHOLE, stopping, old)).isEmpty();
        assertThat(next(WHOLE, old)).isEmpty();
        assertThat(next(WHOLE, pod("a", "new", false, 60), old)).isEmpty();
        assertThat(next(WHOLE, pod("a", "new", true, 1), old)).isEmpty();
    }

    @Test
    void noneGoesUnlessTheCatalogSaysThatEveryCopyIsThere() {
        Pod fresh = pod("a", "new", true, 60);
        assertThat(next(null, fresh, old)).isEmpty();
        assertThat(next(report(1, true), fresh, old)).isEmpty();
        assertThat(next(report(0, false), fresh, old)).isEmpty();
    }

    @Test
    void aBrokenPodGetsTheNewTemplateAtOnce() {
        assertThat(next(null, pod("a", "old", true, 60), pod("b", "old", false, 60)))
                .contains("b");
    }

    @Test
    void aTemplateThatFailsIsNotForcedOnAPodThatIsOnlySlow() {
        Pod failing = pod("a", "new", false, 600);
        assertThat(next(null, failing, pod("b", "old", false, 10))).isEmpty();
        assertThat(next(null, failing, pod("b", "old", false, 600))).contains("b");
    }

    @Test
    void noneGoesBeforeTheStatefulSetKnowsItsTemplate() {
        set.getMetadata().setGeneration(3L);
        assertThat(next(WHOLE, pod("a", "old", true, 60), old)).isEmpty();
    }

    private Optional<String> next(StorageClient.Report report, Pod... pods) {
        return new Roll(NOW)
                .add(set, List.of(pods))
                .next(report)
                .map(pod -> pod.getMetadata().getName());
    }

    private static StorageClient.Report report(long atRisk, boolean up) {
        return new StorageClient.Report(
                Redundancy.NORMAL,
                0,
                atRisk,
                0,
                false,
                List.of(
                        new StorageClient.Cell("a-1", State.ACTIVE, up),
                        new StorageClient.Cell("c-1", State.DROPPED, false)));
    }

    private static Pod pod(String name, String revision, boolean ready, int seconds) {
        return YAML.unmarshal(
                """
                metadata: {name: %s, annotations: {granary.dev/revision: %s}}
                status: {conditions: [{type: Ready, status: "%s", lastTransitionTime: "%s"}]}
                """.formatted(name, revision, ready ? "True" : "False", NOW.minusSeconds(seconds)), Pod.class);
    }
}
