package dev.granary.operator.warehouse.objects;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.client.JvmFlags;
import dev.granary.client.MemoryBudget;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.operator.kube.Digest;
import dev.granary.operator.kube.Overrides;
import dev.granary.operator.warehouse.api.BackupServiceSpec;
import dev.granary.operator.warehouse.api.PodsSpec;
import dev.granary.operator.warehouse.api.WarehouseDatabase;
import dev.granary.operator.warehouse.api.WarehouseSpec;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraintBuilder;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The pods of each role. */
public final class PodTemplates {
    private static final String REVISION = "granary.dev/revision";
    private static final String CONTAINER = "granary";
    private static final String DATA = "/data";
    private static final String SECRETS = "/etc/granary/";
    private static final String KEYS = "encryption";
    private static final String MANAGEMENT = "management";
    private static final long USER = 1000;
    private static final long GIB = 1 << 30;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Names names;
    private final WarehouseSpec spec;
    private final Image image;
    private final Function<Role, String> secretDigest;

    /** @param secretDigest stands for the secrets that a role reads only when it starts, so that a change restarts it */
    public PodTemplates(WarehouseDatabase warehouse, Image image, Function<Role, String> secretDigest) {
        this.names = Names.of(warehouse);
        this.spec = warehouse.getSpec();
        this.image = image;
        this.secretDigest = secretDigest;
    }

    /** Of a pod or its template. Pods restart when this changes, and for nothing else. */
    public static String revisionOf(ObjectMeta metadata) {
        return metadata.getAnnotations().getOrDefault(REVISION, "");
    }

    public PodTemplateSpec of(Role role) {
        PodTemplateSpec template = overridden(role, standard(role));
        template.getMetadata().getLabels().putAll(names.selector(role));
        template.getMetadata().getAnnotations().putAll(image.annotations());
        template.getMetadata().getAnnotations().put(REVISION, revision(role));
        Container container = template.getSpec().getContainers().get(0);
        container.setCommand(command(role, container.getResources().getLimits().get("memory")));
        return template;
    }

    /** Only the user's choices count, so that a newer operator, with another template, restarts nothing. */
    private String revision(Role role) {
        PodsSpec pods = role.pods(spec);
        return Digest.of(
                image.reference(),
                pods.resources().memory(),
                String.valueOf(pods.resources().cpu().getValue()),
                Objects.toString(pods.podTemplate(), ""),
                switch (role) {
                    case CATALOG -> "";
                    case CELL ->
                        Objects.toString(spec.cells().flashCacheSize(), "")
                                + keysSecret()
                                + (spec.servesTrino() ? clientSecret() : "");
                    case COORDINATOR -> secretDigest.apply(role) + clientSecret() + keysSecret();
                    case BACKUP -> secretDigest.apply(role) + backup().claimName() + BackupPod.settings(backup());
                });
    }

    private PodTemplateSpec overridden(Role role, PodTemplateSpec standard) {
        JsonNode changes = role.pods(spec).podTemplate();
        if (changes == null) {
            return standard;
        }
        JsonNode merged = Overrides.merge(JSON.valueToTree(standard), changes);
        if (!merged.at("/metadata/labels").isObject()
                || !merged.at("/spec/containers/0/resources/limits").has("memory")) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The %s's podTemplate must keep the labels, the container and its memory limit".formatted(role));
        }
        try {
            return JSON.treeToValue(merged, PodTemplateSpec.class);
        } catch (JsonProcessingException failure) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The %s's podTemplate is not a pod template: %s".formatted(role, failure.getOriginalMessage()),
                    failure);
        }
    }

    private static List<String> command(Role role, @Nullable Quantity memoryLimit) {
        long limit = bytes(Objects.requireNonNull(memoryLimit));
        // The kernel kills a container at its limit, so an eighth is left for what no budget counts.
        MemoryBudget budget = new MemoryBudget(Math.max(Math.min(limit, GIB), limit - limit / 8));
        List<String> command = new ArrayList<>(List.of("java"));
        command.addAll(JvmFlags.of(budget));
        if (role == Role.CATALOG || role == Role.BACKUP) {
            // They run no queries, and their heaps hold the whole catalog.
            command.removeIf(flag -> flag.startsWith("-Xmx"));
            command.add("-Xmx" + ((limit / 2) >> 20) + "m");
        }
        command.addAll(List.of(
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.io.tmpdir=" + DATA + "/tmp",
                "-jar",
                "/granary/" + role + "/quarkus-run.jar"));
        return command;
    }

    private static long bytes(Quantity size) {
        try {
            return size.getNumericalAmount().longValue();
        } catch (IllegalArgumentException | ArithmeticException failure) {
            throw new GranaryException(ErrorCode.INVALID_CONFIGURATION, size + " is not a size", failure);
        }
    }

    private PodTemplateSpec standard(Role role) {
        PodSpecBuilder pod = new PodSpecBuilder()
                .withAutomountServiceAccountToken(false)
                // A Service named granary-something would set variables that read as settings.
                .withEnableServiceLinks(false)
                .withTerminationGracePeriodSeconds(90L)
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser(USER)
                .withRunAsGroup(USER)
                .withFsGroup(USER)
                .withFsGroupChangePolicy("OnRootMismatch")
                .withNewSeccompProfile(null, "RuntimeDefault")
                .endSecurityContext()
                .withAffinity(apartOnNodes(role))
                .withTopologySpreadConstraints(spreadOverZones(role));
        ContainerBuilder container = container(role);
        mount(pod, container, "service-tls", names.serviceTlsSecret(), "GRANARY_SERVICE_CERTIFICATES");
        if (spec.encryption() != null && (role == Role.CELL || role == Role.COORDINATOR)) {
            // Optional, since tables that are not encrypted must work without it.
            mountSecret(pod, container, KEYS, keysSecret(), true);
            container.addToEnv(variable("GRANARY_ENCRYPTION_KEY_FILE", SECRETS + KEYS + "/master-keys"));
        }
        if (role == Role.BACKUP) {
            BackupPod.addTo(pod, container, backup());
        } else if (role == Role.COORDINATOR) {
            pod.addNewVolume()
                    .withName(Names.DATA_VOLUME)
                    .withNewEmptyDir()
                    .endEmptyDir()
                    .endVolume();
        }
        if (spec.tls().enabled() && (role == Role.COORDINATOR || (role == Role.CELL && spec.servesTrino()))) {
            mount(pod, container, "client-tls", clientSecret(), "GRANARY_CLIENT_CERTIFICATES");
        }
        return new PodTemplateSpecBuilder()
                .withNewMetadata()
                .addToLabels("app.kubernetes.io/name", "granary")
                .endMetadata()
                .withSpec(pod.withContainers(container.build()).build())
                .build();
    }

    private ContainerBuilder container(Role role) {
        Quantity memory = new Quantity(role.pods(spec).resources().memory());
        ContainerBuilder container = new ContainerBuilder()
                .withName(CONTAINER)
                .withImage(image.reference())
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withNewResources()
                .addToRequests(
                        "cpu",
                        new Quantity(
                                String.valueOf(role.pods(spec).resources().cpu().getValue())))
                .addToRequests("memory", memory)
                .addToLimits("memory", memory)
                .endResources()
                .withNewSecurityContext()
                .withAllowPrivilegeEscalation(false)
                .withReadOnlyRootFilesystem(true)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .endSecurityContext()
                .addNewVolumeMount()
                .withName(Names.DATA_VOLUME)
                .withMountPath(DATA)
                .endVolumeMount()
                .addNewPort()
                .withName(MANAGEMENT)
                .withContainerPort(Names.MANAGEMENT_PORT)
                .endPort()
                .withStartupProbe(probe("live", 1, 600))
                .withLivenessProbe(probe("live", 10, 6))
                .withReadinessProbe(probe("ready", 2, 3))
                .addToEnv(
                        variable("GRANARY_DATA", DATA),
                        // The root is read-only, and SQLite needs files for large transactions.
                        variable("TMPDIR", DATA + "/tmp"),
                        variable("GRANARY_CATALOG_ADDRESS", names.workload(Role.CATALOG) + ":" + Names.CATALOG_PORT),
                        variable("QUARKUS_HTTP_HOST", "0.0.0.0"));
        return container.addAllToEnv(environment(role));
    }

    private List<EnvVar> environment(Role role) {
        EnvVar onlyManagement = variable("QUARKUS_HTTP_PORT", Names.MANAGEMENT_PORT);
        boolean tls = spec.tls().enabled();
        EnvVar clientPort = variable("QUARKUS_HTTP_PORT", Names.clientPort(tls));
        EnvVar backupAddress =
                variable("GRANARY_BACKUP_ADDRESS", names.workload(Role.BACKUP) + ":" + Names.BACKUP_PORT);
        return switch (role) {
            case BACKUP ->
                List.of(
                        onlyManagement,
                        backupAddress,
                        variable("GRANARY_BACKUP_LISTEN", "0.0.0.0:" + Names.BACKUP_PORT));
            case CATALOG ->
                List.of(
                        onlyManagement,
                        variable("GRANARY_CATALOG_LISTEN", "0.0.0.0:" + Names.CATALOG_PORT),
                        // Even without a standby, so that adding one restarts nothing.
                        variable("GRANARY_GUARD_ADDRESS", names.guardAddress()),
                        variable("GRANARY_GUARD_LISTEN", "0.0.0.0:" + Names.GUARD_PORT),
                        variable("GRANARY_GUARD_CERTIFICATES", SECRETS + "service-tls"));
            case CELL -> {
                List<EnvVar> variables = new ArrayList<>(List.of(
                        spec.servesTrino() ? clientPort : onlyManagement,
                        new EnvVarBuilder()
                                .withName("GRANARY_CELL_NAME")
                                .withNewValueFrom()
                                .withNewFieldRef("v1", "metadata.name")
                                .endValueFrom()
                                .build(),
                        variable(
                                "GRANARY_CELL_ADDRESS",
                                "$(GRANARY_CELL_NAME)." + names.workload(role) + ":" + Names.CELL_PORT),
                        variable("GRANARY_CELL_LISTEN", "0.0.0.0:" + Names.CELL_PORT)));
                if (spec.servesTrino()) {
                    variables.add(variable("GRANARY_MANAGEMENT_PORT", Names.MANAGEMENT_PORT));
                    variables.add(variable(
                            "GRANARY_CELL_TICKET_URL",
                            "%s://%s:%d"
                                    .formatted(
                                            Names.scheme(tls),
                                            names.cellHost("$(GRANARY_CELL_NAME)"),
                                            Names.clientPort(tls))));
                }
                String flashCacheSize = spec.cells().flashCacheSize();
                if (flashCacheSize != null) {
                    variables.add(variable("GRANARY_CELL_FLASH_CACHE_SIZE", bytes(new Quantity(flashCacheSize))));
                }
                yield variables;
            }
            case COORDINATOR ->
                List.of(
                        clientPort,
                        variable("GRANARY_FLIGHT_PORT", Names.FLIGHT_PORT),
                        variable("GRANARY_MANAGEMENT_PORT", Names.MANAGEMENT_PORT),
                        // Even without the service, so that adding it restarts nothing.
                        backupAddress,
                        // It serves on until every node has taken it out of the Service.
                        variable("QUARKUS_SHUTDOWN_DELAY", "5s"),
                        variable("QUARKUS_SHUTDOWN_TIMEOUT", "60s"),
                        new EnvVarBuilder()
                                .withName("GRANARY_PASSWORD")
                                .withNewValueFrom()
                                .withNewSecretKeyRef("password", names.adminSecret(), null)
                                .endValueFrom()
                                .build());
        };
    }

    private BackupServiceSpec backup() {
        return Objects.requireNonNull(spec.backup());
    }

    private String keysSecret() {
        return spec.encryption() == null ? "" : spec.encryption().secretName();
    }

    private String clientSecret() {
        return Objects.requireNonNullElse(spec.tls().secretName(), names.clientTlsSecret());
    }

    private static void mount(
            PodSpecBuilder pod, ContainerBuilder container, String volume, String secret, String variable) {
        mountSecret(pod, container, volume, secret, null);
        container.addToEnv(variable(variable, SECRETS + volume));
    }

    private static void mountSecret(
            PodSpecBuilder pod, ContainerBuilder container, String volume, String secret, @Nullable Boolean optional) {
        pod.addToVolumes(new VolumeBuilder()
                .withName(volume)
                .withNewSecret()
                .withSecretName(secret)
                .withOptional(optional)
                .endSecret()
                .build());
        container.addToVolumeMounts(new VolumeMountBuilder()
                .withName(volume)
                .withMountPath(SECRETS + volume)
                .withReadOnly(true)
                .build());
    }

    /** Not a second spread constraint: the scheduler ignores all of those on nodes that have no zone. */
    private Affinity apartOnNodes(Role role) {
        return new AffinityBuilder()
                .withNewPodAntiAffinity()
                .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                .withWeight(100)
                .withNewPodAffinityTerm()
                .withTopologyKey("kubernetes.io/hostname")
                .withLabelSelector(new LabelSelector(List.of(), names.selector(role)))
                .endPodAffinityTerm()
                .endPreferredDuringSchedulingIgnoredDuringExecution()
                .endPodAntiAffinity()
                .build();
    }

    private TopologySpreadConstraint spreadOverZones(Role role) {
        return new TopologySpreadConstraintBuilder()
                .withTopologyKey("topology.kubernetes.io/zone")
                .withMaxSkew(1)
                .withWhenUnsatisfiable("ScheduleAnyway")
                .withNewLabelSelector()
                .withMatchLabels(names.selector(role))
                .endLabelSelector()
                .build();
    }

    private static Probe probe(String check, int periodSeconds, int failures) {
        return new ProbeBuilder()
                .withNewHttpGet()
                .withPath("/q/health/" + check)
                .withNewPort(MANAGEMENT)
                .endHttpGet()
                .withPeriodSeconds(periodSeconds)
                .withTimeoutSeconds(10)
                .withFailureThreshold(failures)
                .build();
    }

    private static EnvVar variable(String name, Object value) {
        return new EnvVar(name, value.toString(), null);
    }
}
