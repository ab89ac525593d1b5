package dev.granary.operator.warehouse.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "has(self.switchTo) == has(self.switchAfterSeconds)",
        message = "switchTo and switchAfterSeconds go together")
public record ConsumerGroupSpec(
        @JsonPropertyDescription("The group's name, in any case.") @Required @Pattern("^[A-Za-z][A-Za-z0-9_]{0,127}$")
        String name,

        @JsonPropertyDescription("Its users, in any case. They need not exist yet.") @Size(max = 1000) @Nullable
        List<String> users,

        @JsonPropertyDescription("Its part of the CPU, relative to the other groups' shares.")
        @Default("1")
        @Min(1)
        @Max(1000000)
        Integer shares,

        @JsonPropertyDescription("How many of its statements run at a time, over all coordinators.")
        @Min(0)
        @Max(1000000)
        @Nullable
        Integer activeStatements,

        @JsonPropertyDescription("How many more may wait; 200 if this is left out.") @Min(0) @Max(1000000) @Nullable
        Integer queueLength,

        @JsonPropertyDescription("How long one may wait.") @Min(0) @Max(1000000) @Nullable
        Integer queueTimeoutSeconds,

        @JsonPropertyDescription("The most threads for a statement in each process.") @Min(1) @Max(1000000) @Nullable
        Integer parallelism,

        @JsonPropertyDescription("A statement with a longer estimate is refused.") @Min(0) @Max(1000000) @Nullable
        Integer maxEstimateSeconds,

        @JsonPropertyDescription("How long a statement runs before switchTo applies.") @Min(0) @Max(1000000) @Nullable
        Integer switchAfterSeconds,

        @JsonPropertyDescription("Another group of the plan, CANCEL_SQL or KILL_SESSION.")
        @Pattern("^[A-Za-z][A-Za-z0-9_]{0,127}$")
        @Nullable
        String switchTo,

        @JsonPropertyDescription(
                "Whether switchTo applies at once to a statement whose estimate is longer than switchAfterSeconds.")
        @Nullable
        Boolean switchOnEstimate) {}
