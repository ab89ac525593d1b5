package dev.granary.operator.warehouse.objects;

import dev.granary.operator.warehouse.api.WarehouseDatabase;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names, labels and ports of everything that belongs to a warehouse. */
public record Names(String namespace, String warehouse) {
    public static final String WAREHOUSE_LABEL = "granary.dev/warehouse";
    public static final String STANDBY_OF_LABEL = "granary.dev/standby-of";
    static final String ROLE_LABEL = "granary.dev/role";
    static final String DATA_VOLUME = "data";
    static final int CATALOG_PORT = 7400;
    static final int CELL_PORT = 7401;
    static final int BACKUP_PORT = 7390;
    static final int GUARD_PORT = 7500;
    static final int FLIGHT_PORT = 32010;
    static final int MANAGEMENT_PORT = 9000;

    public static Names of(HasMetadata warehouse) {
        return new Names(
                warehouse.getMetadata().getNamespace(), warehouse.getMetadata().getName());
    }

    public Resource<WarehouseDatabase> resource(KubernetesClient kubernetes) {
        return kubernetes
                .resources(WarehouseDatabase.class)
                .inNamespace(namespace)
                .withName(warehouse);
    }

    /** A role's StatefulSet or Deployment, and the Service through which its peers find it. */
    public String workload(Role role) {
        return warehouse + "-" + role;
    }

    public String pod(Role role, int ordinal) {
        return workload(role) + "-" + ordinal;
    }

    public String claim(Role role, int ordinal) {
        return DATA_VOLUME + "-" + pod(role, ordinal);
    }

    /** Whether a pod or claim is one of a StatefulSet's, and not a copy that someone made with its labels. */
    public boolean isNumbered(HasMetadata object, Role role) {
        return object.getMetadata()
                .getName()
                .matches("(%s-)?%s-\\d{1,4}".formatted(DATA_VOLUME, Pattern.quote(workload(role))));
    }

    /** The number that ends the name of a StatefulSet's pod or claim. */
    public static int ordinal(HasMetadata object) {
        String name = object.getMetadata().getName();
        return Integer.parseInt(name.substring(name.lastIndexOf('-') + 1));
    }

    /** A cell process numbers its cells from 1, after its name, which is its pod's. */
    public String cellId(int ordinal) {
        return pod(Role.CELL, ordinal) + "-1";
    }

    public OptionalInt ordinalOfCell(String cellId) {
        Matcher id = Pattern.compile(Pattern.quote(workload(Role.CELL)) + "-(\\d{1,4})-1")
                .matcher(cellId);
        return id.matches() ? OptionalInt.of(Integer.parseInt(id.group(1))) : OptionalInt.empty();
    }

    public String adminSecret() {
        return warehouse + "-admin";
    }

    public String authoritySecret() {
        return warehouse + "-authority";
    }

    public String serviceTlsSecret() {
        return warehouse + "-service-tls";
    }

    public String clientTlsSecret() {
        return warehouse + "-client-tls";
    }

    static int clientPort(boolean tls) {
        return tls ? 8443 : 8080;
    }

    static String scheme(boolean tls) {
        return tls ? "https" : "http";
    }

    public String url(boolean tls) {
        return scheme(tls) + "://" + host() + ":" + clientPort(tls);
    }

    /** It exists while the warehouse has standbys, and leads to whichever site is the primary. */
    public String readWriteService() {
        return warehouse + "-rw";
    }

    public String readOnlyService() {
        return warehouse + "-ro";
    }

    /**
     * The names by which clients may reach the coordinators; the last is for {@code kubectl port-forward}.
     *
     * @param database those of the warehouse that this is a standby of, or else these
     */
    public List<String> clientHosts(Names database) {
        return Stream.concat(
                        Stream.of(warehouse, database.readWriteService(), database.readOnlyService())
                                .flatMap(service -> Stream.of(
                                                "",
                                                "." + namespace,
                                                "." + namespace + ".svc",
                                                "." + namespace + ".svc.cluster.local")
                                        .map(service::concat)),
                        Stream.of("localhost"))
                .toList();
    }

    /** A cell's pod as other namespaces find it. */
    public String cellHost(String pod) {
        return pod + "." + workload(Role.CELL) + "." + namespace + ".svc";
    }

    /** Where other sites reach the catalog, from any namespace. */
    String guardAddress() {
        return workload(Role.CATALOG) + "." + namespace + ".svc:" + GUARD_PORT;
    }

    private String host() {
        return warehouse + "." + namespace + ".svc";
    }

    public Map<String, String> selector() {
        return Map.of(WAREHOUSE_LABEL, warehouse);
    }

    public Map<String, String> selector(Role role) {
        return new TreeMap<>(Map.of(WAREHOUSE_LABEL, warehouse, ROLE_LABEL, role.toString()));
    }

    public String selectorText(Role role) {
        return WAREHOUSE_LABEL + "=" + warehouse + "," + ROLE_LABEL + "=" + role;
    }

    public static boolean hasRole(HasMetadata object, Role role) {
        return role.toString().equals(object.getMetadata().getLabels().get(ROLE_LABEL));
    }

    /** With no owner, so that the object outlives the warehouse unless one is added. */
    public ObjectMetaBuilder metadata(String name) {
        return new ObjectMetaBuilder()
                .withName(name)
                .withNamespace(namespace)
                .addToLabels("app.kubernetes.io/name", "granary")
                .addToLabels(selector());
    }
}
