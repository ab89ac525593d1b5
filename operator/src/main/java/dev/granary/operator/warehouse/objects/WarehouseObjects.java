package dev.granary.operator.warehouse.objects;

import dev.granary.operator.kube.Ownership;
import dev.granary.operator.warehouse.api.StorageSpec;
import dev.granary.operator.warehouse.api.WarehouseDatabase;
import dev.granary.operator.warehouse.api.WarehouseSpec;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServiceSpecBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPort;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The objects that a warehouse should have. Nothing here talks to Kubernetes. */
public final class WarehouseObjects {
    private final WarehouseDatabase warehouse;
    private final WarehouseSpec spec;
    private final Names names;

    public WarehouseObjects(WarehouseDatabase warehouse) {
        this.warehouse = warehouse;
        this.spec = warehouse.getSpec();
        this.names = Names.of(warehouse);
    }

    public List<HasMetadata> servicesAndBudgets() {
        boolean tls = spec.tls().enabled();
        return List.of(
                service(
                        owned(names.warehouse())
                                .withAnnotations(Objects.requireNonNullElse(
                                        spec.service().annotations(), Map.of())),
                        clientService(tls)
                                .withSelector(names.selector(Role.COORDINATOR))
                                .withType(spec.service().type())),
                peerService(
                        Role.CATALOG,
                        port("grpc", Names.CATALOG_PORT)
                                .addAllToPorts(port("guard", Names.GUARD_PORT).buildPorts())),
                peerService(Role.BACKUP, port("grpc", Names.BACKUP_PORT)),
                peerService(Role.CELL, port("grpc", Names.CELL_PORT).withClusterIP("None")),
                service(
                        owned(names.warehouse() + "-metrics"),
                        port("management", Names.MANAGEMENT_PORT)
                                .withSelector(names.selector())
                                .withClusterIP("None")),
                budget(names.warehouse() + "-storage", Role.CATALOG, Role.CELL),
                budget(names.workload(Role.COORDINATOR), Role.COORDINATOR));
    }

    /** A session lives on one coordinator, so a client keeps to one. */
    public static ServiceSpecBuilder clientService(boolean tls) {
        return port(Names.scheme(tls), Names.clientPort(tls))
                .addAllToPorts(port("flight", Names.FLIGHT_PORT).buildPorts())
                .withSessionAffinity("ClientIP");
    }

    /** Anyone may reach SQL or a cell's tickets on the same port, health, metrics and the port for standbys, which wants a certificate; only the warehouse's own pods may reach the rest. */
    public NetworkPolicy networkPolicy() {
        LabelSelector own = matching(names.selector());
        return new NetworkPolicyBuilder()
                .withMetadata(owned(names.warehouse()).build())
                .withNewSpec()
                .withPodSelector(own)
                .withPolicyTypes("Ingress")
                .addNewIngress()
                .withPorts(
                        tcp(Names.clientPort(spec.tls().enabled())),
                        tcp(Names.FLIGHT_PORT),
                        tcp(Names.MANAGEMENT_PORT),
                        tcp(Names.GUARD_PORT))
                .endIngress()
                .addNewIngress()
                .withPorts(tcp(Names.CATALOG_PORT), tcp(Names.CELL_PORT), tcp(Names.BACKUP_PORT))
                .addNewFrom()
                .withPodSelector(own)
                .endFrom()
                .endIngress()
                .endSpec()
                .build();
    }

    public StatefulSet statefulSet(Role role, int replicas, PodTemplateSpec template) {
        PersistentVolumeClaim claims = claim(role, 0);
        claims.getMetadata().setName(Names.DATA_VOLUME);
        claims.getMetadata().setNamespace(null);
        return new StatefulSetBuilder()
                .withMetadata(workload(role))
                .withNewSpec()
                .withReplicas(replicas)
                .withServiceName(names.workload(role))
                .withSelector(matching(names.selector(role)))
                .withPodManagementPolicy("Parallel")
                // Only the operator can tell when the next pod may go.
                .withNewUpdateStrategy()
                .withType("OnDelete")
                .endUpdateStrategy()
                .withTemplate(template)
                .withVolumeClaimTemplates(claims)
                .endSpec()
                .build();
    }

    /** Each new pod is ready before an old one stops, so that even a single coordinator rolls without a gap. */
    public Deployment coordinators(PodTemplateSpec template) {
        return new DeploymentBuilder()
                .withMetadata(workload(Role.COORDINATOR))
                .withNewSpec()
                .withReplicas(spec.coordinators().count())
                .withSelector(matching(names.selector(Role.COORDINATOR)))
                .withRevisionHistoryLimit(1)
                .withNewStrategy()
                .withNewRollingUpdate()
                .withNewMaxSurge(1)
                .withNewMaxUnavailable(0)
                .endRollingUpdate()
                .endStrategy()
                .withTemplate(template)
                .endSpec()
                .build();
    }

    /** It has no owner, so that it outlives the warehouse. */
    public PersistentVolumeClaim claim(Role role, int ordinal) {
        StorageSpec storage = role.storage(spec).orElseThrow();
        return new PersistentVolumeClaimBuilder()
                .withMetadata(names.metadata(names.claim(role, ordinal))
                        .addToLabels(names.selector(role))
                        .build())
                .withNewSpec()
                .withAccessModes("ReadWriteOnce")
                .withStorageClassName(storage.className())
                .withNewResources()
                .addToRequests("storage", new Quantity(storage.size()))
                .endResources()
                .endSpec()
                .build();
    }

    private PodDisruptionBudget budget(String name, Role... roles) {
        List<String> labels = List.of(roles).stream().map(Role::toString).toList();
        return new PodDisruptionBudgetBuilder()
                .withMetadata(owned(name).build())
                .withNewSpec()
                .withNewSelector()
                .withMatchLabels(names.selector())
                .withMatchExpressions(new LabelSelectorRequirement(Names.ROLE_LABEL, "In", labels))
                .endSelector()
                .withNewMaxUnavailable(1)
                .withUnhealthyPodEvictionPolicy("AlwaysAllow")
                .endSpec()
                .build();
    }

    /** Peers judge for themselves who is up, and sooner than a probe does. */
    private Service peerService(Role role, ServiceSpecBuilder service) {
        return service(
                owned(names.workload(role)),
                service.withSelector(names.selector(role)).withPublishNotReadyAddresses(true));
    }

    private static Service service(ObjectMetaBuilder metadata, ServiceSpecBuilder service) {
        return new ServiceBuilder()
                .withMetadata(metadata.build())
                .withSpec(service.build())
                .build();
    }

    private static ServiceSpecBuilder port(String name, int port) {
        return new ServiceSpecBuilder()
                .addNewPort()
                .withName(name)
                .withProtocol("TCP")
                .withPort(port)
                .endPort();
    }

    private static NetworkPolicyPort tcp(int port) {
        return new NetworkPolicyPort(null, new IntOrString(port), "TCP");
    }

    private static LabelSelector matching(Map<String, String> labels) {
        return new LabelSelectorBuilder().withMatchLabels(labels).build();
    }

    private ObjectMeta workload(Role role) {
        return owned(names.workload(role)).addToLabels(names.selector(role)).build();
    }

    private ObjectMetaBuilder owned(String name) {
        return names.metadata(name).withOwnerReferences(Ownership.by(warehouse));
    }
}
