package dev.granary.operator.warehouse.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record EncryptionSpec(
        @JsonPropertyDescription(
                "A Secret of your own whose `master-keys` has a key on each line, the newest last. Pods follow changes to it without a restart.")
        @Required
        String secretName) {}
