package dev.granary.operator.warehouse.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

@JsonInclude(JsonInclude.Include.NON_NULL)
public record WorkloadSpec(
        @JsonPropertyDescription("The resource plan's name. It is made active when it is created.")
        @Default("WAREHOUSE_PLAN")
        @Pattern("^[A-Za-z][A-Za-z0-9_]{0,127}$")
        String plan,

        @JsonPropertyDescription(
                "The consumer groups. Everyone else is in OTHER_GROUPS, which has one share unless it is listed.")
        @Required
        @Size(min = 1, max = 100)
        List<ConsumerGroupSpec> groups) {}
