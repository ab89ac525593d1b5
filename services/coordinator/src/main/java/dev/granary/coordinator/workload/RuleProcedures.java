package dev.granary.coordinator.workload;

import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.workload.Directive;
import dev.granary.model.workload.ResourcePlan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/** DBMS_RESOURCE_MANAGER, whose calls edit the session's pending area. */
final class RuleProcedures {

    private static final String PACKAGE = "DBMS_RESOURCE_MANAGER.";

    private interface Edit {
        ResourceRules apply(ResourceRules rules, RuleArguments given);
    }

    private RuleProcedures() {}

    static void addTo(Features features) {
        add(features, "CREATE_PENDING_AREA", "", (given, execution) -> {
            if (execution.session().pendingArea() != null) {
                throw new GranaryException(
                        ErrorCode.PENDING_AREA_ACTIVE, "The session already has a pending area; submit or clear it");
            }
            execution.session().pendingArea(ResourceRules.of(execution.state().snapshot()));
        });
        add(
                features,
                "CLEAR_PENDING_AREA",
                "",
                (given, execution) -> execution.session().pendingArea(null));
        add(
                features,
                "VALIDATE_PENDING_AREA",
                "",
                (given, execution) -> pending(execution).validate());
        add(features, "SUBMIT_PENDING_AREA", "", (given, execution) -> {
            execution.define(List.of(pending(execution).stored()));
            execution.session().pendingArea(null);
        });
        add(
                features,
                "SWITCH_PLAN",
                "PLAN_NAME SID ALLOW_SCHEDULER_PLAN_SWITCHES",
                (given, execution) -> execution.define(
                        List.of(ResourceRules.of(execution.state().snapshot())
                                .withActivePlan(given.name("PLAN_NAME"))
                                .stored())));
        ofGroups(features);
        ofPlans(features);
        ofDirectives(features);
    }

    private static void ofGroups(Features features) {
        edit(features, "CREATE_CONSUMER_GROUP", "CONSUMER_GROUP COMMENT CPU_MTH MGMT_MTH CATEGORY", (rules, given) -> {
            rules.requireUnused(given.name("CONSUMER_GROUP"));
            return rules.withGroup(
                    given.name("CONSUMER_GROUP"), given.text("COMMENT").orElse(""));
        });
        edit(
                features,
                "UPDATE_CONSUMER_GROUP",
                "CONSUMER_GROUP NEW_COMMENT NEW_CPU_MTH NEW_MGMT_MTH NEW_CATEGORY",
                (rules, given) -> {
                    rules.requireGroup(given.name("CONSUMER_GROUP"));
                    return given.text("COMMENT")
                            .map(comment -> rules.withGroup(given.name("CONSUMER_GROUP"), comment))
                            .orElse(rules);
                });
        edit(
                features,
                "DELETE_CONSUMER_GROUP",
                "CONSUMER_GROUP",
                (rules, given) -> rules.withoutGroup(given.name("CONSUMER_GROUP")));
        edit(features, "SET_CONSUMER_GROUP_MAPPING", "ATTRIBUTE VALUE CONSUMER_GROUP", (rules, given) -> {
            if (!given.call()
                    .name(given.values(), "ATTRIBUTE")
                    .replace(PACKAGE, "")
                    .equals("ORACLE_USER")) {
                throw new GranaryException(
                        ErrorCode.NOT_SUPPORTED, "Sessions can be mapped only by the attribute ORACLE_USER");
            }
            return given.text("CONSUMER_GROUP").isEmpty()
                    ? rules.withoutUser(given.name("VALUE"))
                    : rules.withUser(given.name("VALUE"), given.name("CONSUMER_GROUP"));
        });
        add(features, "SET_INITIAL_CONSUMER_GROUP", "USER CONSUMER_GROUP", (given, execution) -> {
            ResourceRules pending = execution.session().pendingArea();
            ResourceRules changed = (pending == null
                            ? ResourceRules.of(execution.state().snapshot())
                            : pending)
                    .withUser(given.name("USER"), given.name("CONSUMER_GROUP"));
            if (pending == null) {
                execution.define(List.of(changed.stored()));
            } else {
                execution.session().pendingArea(changed);
            }
        });
        // Oracle's users cannot be mapped to a group without this. Here the mapping is enough.
        features.procedure("DBMS_RESOURCE_MANAGER_PRIVS.GRANT_SWITCH_CONSUMER_GROUP", (call, execution) -> {
            RuleArguments given = RuleArguments.of(call, "GRANTEE_NAME CONSUMER_GROUP GRANT_OPTION");
            Objects.requireNonNullElse(
                            execution.session().pendingArea(),
                            ResourceRules.of(execution.state().snapshot()))
                    .requireGroup(given.name("CONSUMER_GROUP"));
        });
    }

    private static void ofPlans(Features features) {
        edit(
                features,
                "CREATE_PLAN",
                "PLAN COMMENT CPU_MTH ACTIVE_SESS_POOL_MTH PARALLEL_DEGREE_LIMIT_MTH QUEUEING_MTH MGMT_MTH",
                (rules, given) -> {
                    rules.requireUnused(given.name("PLAN"));
                    return rules.withPlan(given.name("PLAN"), given.appliedTo(new ResourcePlan("", false, Map.of())));
                });
        edit(
                features,
                "UPDATE_PLAN",
                "PLAN NEW_COMMENT NEW_CPU_MTH NEW_ACTIVE_SESS_POOL_MTH NEW_PARALLEL_DEGREE_LIMIT_MTH NEW_QUEUEING_MTH NEW_MGMT_MTH",
                (rules, given) -> rules.withPlan(given.name("PLAN"), given.appliedTo(rules.plan(given.name("PLAN")))));
        edit(features, "DELETE_PLAN", "PLAN", (rules, given) -> rules.withoutPlan(given.name("PLAN")));
        edit(features, "DELETE_PLAN_CASCADE", "PLAN", (rules, given) -> {
            ResourceRules left = rules.withoutPlan(given.name("PLAN"));
            for (String group : rules.plan(given.name("PLAN")).directives().keySet()) {
                boolean stays = ResourceRules.BUILT_IN.groups().containsKey(group)
                        || !left.groups().containsKey(group)
                        || left.plans().values().stream()
                                .anyMatch(plan -> plan.directives().containsKey(group));
                left = stays ? left : left.withoutGroup(group);
            }
            return left;
        });
    }

    private static void ofDirectives(Features features) {
        String names = "PLAN GROUP_OR_SUBPLAN ";
        edit(features, "CREATE_PLAN_DIRECTIVE", names + RuleArguments.OF_DIRECTIVE, (rules, given) -> {
            ResourcePlan plan = rules.plan(given.name("PLAN"));
            String group = given.name("GROUP_OR_SUBPLAN");
            rules.requireGroup(group);
            if (plan.directives().containsKey(group)) {
                throw new GranaryException(
                        ErrorCode.RESOURCE_NAME_IN_USE, "The plan already has a directive for " + group);
            }
            return rules.withPlan(given.name("PLAN"), plan.with(group, given.appliedTo(Directive.EMPTY)));
        });
        edit(
                features,
                "UPDATE_PLAN_DIRECTIVE",
                names + RuleArguments.OF_DIRECTIVE.replaceAll("\\w+", "NEW_$0"),
                (rules, given) -> {
                    ResourcePlan plan = rules.plan(given.name("PLAN"));
                    String group = directed(plan, given);
                    return rules.withPlan(given.name("PLAN"), plan.with(group, given.appliedTo(plan.directive(group))));
                });
        edit(features, "DELETE_PLAN_DIRECTIVE", names, (rules, given) -> {
            ResourcePlan plan = rules.plan(given.name("PLAN"));
            return rules.withPlan(given.name("PLAN"), plan.without(directed(plan, given)));
        });
    }

    private static String directed(ResourcePlan plan, RuleArguments given) {
        String group = given.name("GROUP_OR_SUBPLAN");
        if (!plan.directives().containsKey(group)) {
            throw new GranaryException(ErrorCode.CONSUMER_GROUP_NOT_FOUND, "The plan has no directive for " + group);
        }
        return group;
    }

    private static void edit(Features features, String name, String parameters, Edit edit) {
        add(
                features,
                name,
                parameters,
                (given, execution) -> execution.session().pendingArea(edit.apply(pending(execution), given)));
    }

    private static void add(
            Features features, String name, String parameters, BiConsumer<RuleArguments, Execution> body) {
        features.procedure(PACKAGE + name, (call, execution) -> {
            try {
                body.accept(RuleArguments.of(call, parameters), execution);
            } catch (GranaryException failure) {
                throw failure.orAt(call.position());
            }
        });
    }

    private static ResourceRules pending(Execution execution) {
        ResourceRules rules = execution.session().pendingArea();
        if (rules == null) {
            throw new GranaryException(
                    ErrorCode.NO_PENDING_AREA,
                    "The session has no pending area; first call DBMS_RESOURCE_MANAGER.CREATE_PENDING_AREA");
        }
        return rules;
    }
}
