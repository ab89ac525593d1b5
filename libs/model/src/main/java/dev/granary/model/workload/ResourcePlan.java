package dev.granary.model.workload;

import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.pcollections.TreePMap;

/**
 * A directive for each of some consumer groups.
 *
 * @param ratio whether the first level holds shares of any total, rather than each level holding percentages
 */
public record ResourcePlan(String comment, boolean ratio, Map<String, Directive> directives) {

    public ResourcePlan {
        directives = Collections.unmodifiableMap(new TreeMap<>(directives));
    }

    public Directive directive(String group) {
        return Objects.requireNonNull(directives.get(group));
    }

    public ResourcePlan with(String group, Directive directive) {
        return new ResourcePlan(comment, ratio, TreePMap.from(directives).plus(group, directive));
    }

    public ResourcePlan without(String group) {
        return new ResourcePlan(comment, ratio, TreePMap.from(directives).minus(group));
    }

    /** A group's part of a busy engine. It is at least 1, so that no group starves. */
    public int percentOf(String group) {
        double all = directives.values().stream().mapToDouble(this::weight).sum();
        return Math.max(
                1, (int) Math.round(all == 0 ? 100.0 / directives.size() : 100 * weight(directive(group)) / all));
    }

    /** Each level divides what the levels above it leave. */
    private double weight(Directive directive) {
        if (ratio) {
            return directive.count(Limit.MGMT_P1).orElse(1);
        }
        double weight = 0;
        double left = 1;
        for (Limit level : Limit.LEVELS) {
            weight += left * directive.count(level).orElse(0);
            left *= 1 - total(level) / 100.0;
        }
        return weight;
    }

    public void validate(String name) {
        if (!directives.containsKey(ResourceRules.OTHER_GROUPS)) {
            throw invalid(name, "it needs a directive for OTHER_GROUPS");
        }
        for (Limit level : Limit.LEVELS) {
            if (ratio && level != Limit.MGMT_P1 && total(level) > 0) {
                throw invalid(name, "a plan of ratios has only MGMT_P1, not " + level);
            } else if (!ratio && total(level) > 100) {
                throw invalid(name, "%s adds up to %d, which is over 100".formatted(level, total(level)));
            }
        }
        directives.keySet().forEach(group -> validateSwitches(name, group));
    }

    private void validateSwitches(String name, String first) {
        Set<String> seen = new HashSet<>();
        for (String group = first;
                group != null && !Directive.stops(group);
                group = directive(group).switchGroup()) {
            if (!directives.containsKey(group)) {
                throw invalid(name, "statements switch to " + group + ", which has no directive in it");
            } else if (!seen.add(group)) {
                throw invalid(name, "the switches from " + group + " lead back to it");
            } else if ((directive(group).switchGroup() == null)
                    != directive(group).time(Limit.SWITCH_TIME).isEmpty()) {
                throw invalid(name, group + " needs both SWITCH_GROUP and SWITCH_TIME, or neither");
            }
        }
    }

    private long total(Limit level) {
        return directives.values().stream()
                .mapToLong(directive -> directive.count(level).orElse(0))
                .sum();
    }

    private static GranaryException invalid(String name, String reason) {
        return new GranaryException(ErrorCode.INVALID_RESOURCE_PLAN, "Plan " + name + " is not valid: " + reason);
    }
}
