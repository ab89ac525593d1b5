package dev.granary.e2e.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.Base64;
import java.util.List;
import java.util.Set;

/** A WarehouseDatabase, as its user sees it. */
record Warehouse(Cluster cluster, String name) implements Applied {
    @Override
    public String kind() {
        return "WarehouseDatabase";
    }

    /** A coordinator that has exited runs nothing and holds no name or volume, though Kubernetes lists it a while longer. */
    List<Pod> pods() {
        return api().pods().withLabel("granary.dev/warehouse", name).list().getItems().stream()
                .filter(pod ->
                        !"coordinator".equals(pod.getMetadata().getLabels().get("granary.dev/role"))
                                || !Set.of("Succeeded", "Failed")
                                        .contains(pod.getStatus().getPhase()))
                .toList();
    }

    List<Pod> pods(String role) {
        return pods().stream()
                .filter(pod -> role.equals(pod.getMetadata().getLabels().get("granary.dev/role")))
                .toList();
    }

    List<String> claims() {
        return api().persistentVolumeClaims().withLabel("granary.dev/warehouse", name).list().getItems().stream()
                .map(claim -> claim.getMetadata().getName())
                .toList();
    }

    String secret(String suffix, String key) {
        Secret secret = api().secrets().withName(name + "-" + suffix).require();
        return new String(Base64.getDecoder().decode(secret.getData().getOrDefault(key, "")), UTF_8);
    }

    /** Through the Service, made a NodePort: outside a cluster, that is the way in that survives its pods. */
    Sql connect() {
        change("{service: {type: NodePort}}");
        Resource<Service> service = api().services().withName(name);
        cluster.await("a node port", () -> service.require().getSpec().getType().equals("NodePort"));
        String node = api().nodes().list().getItems().get(0).getStatus().getAddresses().stream()
                .filter(address -> address.getType().equals("InternalIP"))
                .findFirst()
                .orElseThrow()
                .getAddress();
        Sql sql = new Sql(
                node,
                service.require().getSpec().getPorts().stream()
                        .filter(port -> port.getName().startsWith("http"))
                        .findFirst()
                        .orElseThrow()
                        .getNodePort(),
                secret("admin", "password"),
                secret("admin", "ca.crt"));
        cluster.await("the node port to open", sql::answers);
        return sql;
    }
}
