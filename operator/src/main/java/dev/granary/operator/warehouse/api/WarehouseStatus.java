package dev.granary.operator.warehouse.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.model.annotation.LabelSelector;
import io.fabric8.kubernetes.model.annotation.StatusReplicas;
import java.util.List;

public record WarehouseStatus(
        @JsonPropertyDescription("The generation of the spec that this status describes.")
        long observedGeneration,

        @JsonPropertyDescription(
                "Ready: it answers SQL on all its data. Settled: it is as the spec says, with every pod"
                        + " ready. Redundant: every segment has all its copies. InSync, with spec.workload: the resource plan has no drift.")
        List<Condition> conditions,

        @JsonPropertyDescription("Where clients in the cluster connect.")
        String url,

        @JsonPropertyDescription("The Secret with url, username, password and ca.crt.")
        String secret,

        @JsonPropertyDescription("The version that the pods run, or are moving to.")
        String version,

        @JsonPropertyDescription("How many cells there are, counting one that is being drained.") @StatusReplicas
        int cells,

        @JsonPropertyDescription("The label selector of the cells' pods.") @LabelSelector
        String cellSelector) {

    public static final String REDUNDANT = "Redundant";
    public static final String IN_SYNC = "InSync";
}
