package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.workload.Directive;
import dev.granary.model.workload.ResourcePlan;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.pcollections.TreePMap;

/**
 * All the consumer groups, plans and mappings. They are one object because they are valid only together.
 *
 * @param version rises with each commit of them
 * @param groups the comment on each
 * @param users the group of each, whether or not the user exists
 */
public record ResourceRules(
        long version,
        Map<String, String> groups,
        Map<String, ResourcePlan> plans,
        Map<String, String> users,
        String activePlan)
        implements CatalogObject {

    public static final String OTHER_GROUPS = "OTHER_GROUPS";
    public static final String DEFAULT_PLAN = "DEFAULT_PLAN";

    public static final ResourceRules BUILT_IN = new ResourceRules(
            0,
            Map.of(
                    OTHER_GROUPS,
                    "Users whose group has no directive in the plan",
                    "SYS_GROUP",
                    "For administrators",
                    "LOW_GROUP",
                    "For work that can wait"),
            Map.of(
                    DEFAULT_PLAN,
                    new ResourcePlan(
                            "Everyone in one group, without limits",
                            false,
                            Map.of(OTHER_GROUPS, Directive.ofShares(100)))),
            Map.of(),
            DEFAULT_PLAN);

    private static final ObjectName NAME = ObjectName.global("RESOURCE_MANAGER");

    public ResourceRules {
        groups = Collections.unmodifiableMap(new TreeMap<>(groups));
        plans = Collections.unmodifiableMap(new TreeMap<>(plans));
        users = Collections.unmodifiableMap(new TreeMap<>(users));
    }

    public static ResourceRules of(Snapshot snapshot) {
        return snapshot.object(Namespace.RESOURCE_RULES, NAME, ResourceRules.class)
                .orElse(BUILT_IN);
    }

    @Override
    public Namespace namespace() {
        return Namespace.RESOURCE_RULES;
    }

    @Override
    public ObjectName name() {
        return NAME;
    }

    /** The user's group under the active plan. */
    public String groupOf(String user) {
        String mapped = users.getOrDefault(user, OTHER_GROUPS);
        return plan(activePlan).directives().containsKey(mapped) ? mapped : OTHER_GROUPS;
    }

    public ResourcePlan plan(String name) {
        ResourcePlan plan = plans.get(name);
        if (plan == null) {
            throw new GranaryException(ErrorCode.RESOURCE_PLAN_NOT_FOUND, "Resource plan " + name + " does not exist");
        }
        return plan;
    }

    public void requireGroup(String name) {
        if (plans.containsKey(name)) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED,
                    name + " is a plan, and sub-plans are not supported; name a consumer group");
        } else if (!groups.containsKey(name)) {
            throw new GranaryException(
                    ErrorCode.CONSUMER_GROUP_NOT_FOUND, "Consumer group " + name + " does not exist");
        }
    }

    public void requireUnused(String name) {
        if (groups.containsKey(name) || plans.containsKey(name) || Directive.stops(name)) {
            throw new GranaryException(
                    ErrorCode.RESOURCE_NAME_IN_USE, "There is already a plan or a consumer group named " + name);
        }
    }

    public ResourceRules withGroup(String name, String comment) {
        return new ResourceRules(version, TreePMap.from(groups).plus(name, comment), plans, users, activePlan);
    }

    /** Its users go back to OTHER_GROUPS. */
    public ResourceRules withoutGroup(String name) {
        requireGroup(name);
        requireOwn(name);
        Map<String, String> others = new TreeMap<>(users);
        others.values().removeIf(name::equals);
        return new ResourceRules(version, TreePMap.from(groups).minus(name), plans, others, activePlan);
    }

    public ResourceRules withPlan(String name, ResourcePlan plan) {
        requireOwn(name);
        return new ResourceRules(version, groups, TreePMap.from(plans).plus(name, plan), users, activePlan);
    }

    public ResourceRules withoutPlan(String name) {
        requireOwn(name);
        plan(name);
        if (name.equals(activePlan)) {
            throw new GranaryException(
                    ErrorCode.INVALID_RESOURCE_PLAN,
                    "Plan " + name + " is active; first ALTER SYSTEM SET RESOURCE_MANAGER_PLAN to another");
        }
        return new ResourceRules(version, groups, TreePMap.from(plans).minus(name), users, activePlan);
    }

    public ResourceRules withUser(String user, String group) {
        requireGroup(group);
        return new ResourceRules(version, groups, plans, TreePMap.from(users).plus(user, group), activePlan);
    }

    public ResourceRules withoutUser(String user) {
        return new ResourceRules(version, groups, plans, TreePMap.from(users).minus(user), activePlan);
    }

    public ResourceRules withActivePlan(String name) {
        return new ResourceRules(version, groups, plans, users, name);
    }

    public void validate() {
        plan(activePlan);
        plans.forEach((name, plan) -> {
            plan.validate(name);
            plan.directives().keySet().stream()
                    .filter(group -> !groups.containsKey(group))
                    .findFirst()
                    .ifPresent(group -> {
                        throw new GranaryException(
                                ErrorCode.CONSUMER_GROUP_NOT_FOUND,
                                "Plan %s has a directive for %s, so that consumer group must exist"
                                        .formatted(name, group));
                    });
        });
    }

    /** The change that stores these, unless others have been stored since they were read. */
    public Change stored() {
        validate();
        return new ObjectChange.PutResourceRules(new ResourceRules(version + 1, groups, plans, users, activePlan));
    }

    private static void requireOwn(String name) {
        if (BUILT_IN.groups.containsKey(name) || BUILT_IN.plans.containsKey(name)) {
            throw new GranaryException(
                    ErrorCode.INVALID_RESOURCE_PLAN, name + " is built in, and cannot be changed or dropped");
        }
    }
}
