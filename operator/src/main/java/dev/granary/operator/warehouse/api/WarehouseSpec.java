package dev.granary.operator.warehouse.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The API server fills in the defaults, so only what has none can be null. Numbers and flags are boxed because the CRD
 * generator would write a primitive's zero into the default of the object around it.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value =
                "!has(self.cells) || self.cells.count >= (self.redundancy == 'High' ? 3 : self.redundancy == 'Normal' ? 2 : 1)",
        message = "Normal redundancy needs at least 2 cells, and High needs 3")
public record WarehouseSpec(
        @JsonPropertyDescription("The image's tag. Changing it restarts one pod at a time. Without it, a warehouse"
                + " starts with the operator's version, and keeps that when the operator is upgraded.")
        @Pattern("^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}(@sha256:[0-9a-f]{64})?$")
        @Nullable
        String version,

        @JsonPropertyDescription(
                "The image, without its tag. Without it, a warehouse starts with the operator's, and keeps that.")
        @Pattern("^([A-Za-z0-9.-]+(:[0-9]+)?/)?[a-z0-9][a-z0-9._/-]*$")
        @Nullable
        String image,

        @JsonPropertyDescription("How many cells keep each segment: 1 for External, 2 for Normal, 3 for High.")
        @Default("Normal")
        Redundancy redundancy,

        @JsonPropertyDescription("The cells, which keep the rows and run most of each query.") @Default("{}")
        CellsSpec cells,

        @JsonPropertyDescription("The coordinators, which take SQL from clients.") @Default("{}")
        CoordinatorsSpec coordinators,

        @JsonPropertyDescription(
                "The catalog, which keeps the commit log. There is one, so give it storage that is redundant itself.")
        @Default("{}")
        CatalogSpec catalog,

        @JsonPropertyDescription(
                "The backup service, which backups, restores, transports and archiving need. Without this there is none.")
        @Nullable
        BackupServiceSpec backup,

        @JsonPropertyDescription("The Service through which clients connect. It has the warehouse's name.")
        @Default("{}")
        ServiceSpec service,

        @JsonPropertyDescription("TLS between clients and coordinators. Calls between pods always use mutual TLS.")
        @Default("{}")
        TlsSpec tls,

        @JsonPropertyDescription(
                "The master keys for encrypted tablespaces and columns. Adding this restarts the cells and coordinators.")
        @Nullable
        EncryptionSpec encryption,

        @JsonPropertyDescription("Whether a NetworkPolicy keeps all other pods from the catalog and the cells.")
        @Default("true")
        Boolean networkPolicy,

        @JsonPropertyDescription(
                "Whether cells take Trino's tickets, on the clients' port and with their certificate, which"
                        + " must then also be valid for *.NAME-cell.NAMESPACE.svc. Changing this restarts the cells.")
        @Nullable
        Boolean trino,

        @JsonPropertyDescription(
                "Scripts that admin runs in order, once, before a new warehouse becomes Ready. One that"
                        + " fails can be corrected; after they have all run, changes have no effect.")
        @Nullable
        List<String> initialSql,

        @JsonPropertyDescription(
                "A resource plan. The operator adds what is missing and applies changes to this spec. What SQL has"
                        + " changed it leaves alone, and reports in the condition InSync.")
        @Nullable
        WorkloadSpec workload) {
    public boolean servesTrino() {
        return Boolean.TRUE.equals(trino);
    }
}
