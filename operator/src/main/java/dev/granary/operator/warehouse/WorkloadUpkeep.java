package dev.granary.operator.warehouse;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.workload.Limit;
import dev.granary.operator.kube.Digest;
import dev.granary.operator.table.plan.Sql;
import dev.granary.operator.warehouse.api.ConsumerGroupSpec;
import dev.granary.operator.warehouse.api.WorkloadSpec;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a warehouse's resource plan. A directive's comment holds a digest of the spec that made it, which tells
 * a change to the spec, which is applied, from a change by SQL, which is drift.
 */
public final class WorkloadUpkeep {

    private static final String MARK = "From the WarehouseDatabase spec ";
    private static final String OTHERS = ResourceRules.OTHER_GROUPS;

    private final GranaryClient client;
    private final WorkloadSpec spec;
    private final String plan;
    private final List<String> calls = new ArrayList<>();
    private final List<String> drift = new ArrayList<>();

    private WorkloadUpkeep(GranaryClient client, WorkloadSpec spec) {
        this.client = client;
        this.spec = spec;
        this.plan = upper(spec.plan());
    }

    /** Returns the differences that it leaves alone. */
    public static List<String> run(GranaryClient client, WorkloadSpec spec) {
        return new WorkloadUpkeep(client, spec).run();
    }

    private List<String> run() {
        Map<String, Map<String, String>> wanted = wantedDirectives();
        Set<String> groups =
                rows("SELECT consumer_group FROM dba_rsrc_consumer_groups").keySet();
        wanted.keySet().stream()
                .filter(group -> !groups.contains(group))
                .forEach(group -> call("CREATE_CONSUMER_GROUP", Sql.text(group)));
        boolean isNew = !rows("SELECT plan FROM dba_rsrc_plans").containsKey(plan);
        if (isNew) {
            call("CREATE_PLAN", Sql.text(plan), "mgmt_mth => 'RATIO'");
        }
        keepDirectives(wanted);
        keepUsers();
        if (!calls.isEmpty()) {
            calls.add(0, "EXEC DBMS_RESOURCE_MANAGER.CREATE_PENDING_AREA");
            call("SUBMIT_PENDING_AREA");
            if (isNew) {
                call("SWITCH_PLAN", Sql.text(plan));
            }
            client.execute(String.join(";\n", calls));
        }
        rows("SELECT name FROM v$rsrc_plan").keySet().stream()
                .filter(active -> !active.equals(plan))
                .forEach(active -> drift.add("The active plan is %s, not %s".formatted(active, plan)));
        return List.copyOf(drift);
    }

    private void keepDirectives(Map<String, Map<String, String>> wanted) {
        Map<String, Map<String, String>> found =
                rows("SELECT group_or_subplan, d.* FROM dba_rsrc_plan_directives d WHERE plan = " + Sql.text(plan));
        found.forEach((group, directive) -> {
            if (!wanted.containsKey(group) && comment(directive).startsWith(MARK)) {
                call("DELETE_PLAN_DIRECTIVE", Sql.text(plan), Sql.text(group));
            } else if (!wanted.containsKey(group)) {
                drift.add("Plan %s has a directive for %s, which the spec does not list".formatted(plan, group));
            }
        });
        wanted.forEach((group, limits) -> {
            String mark = MARK + Digest.of(limits.toString());
            Map<String, String> directive = found.get(group);
            if (directive == null) {
                create(group, limits, mark);
            } else if (comment(directive).startsWith(MARK)
                    && !comment(directive).equals(mark)) {
                call("DELETE_PLAN_DIRECTIVE", Sql.text(plan), Sql.text(group));
                create(group, limits, mark);
            } else {
                limits.forEach((name, value) -> {
                    String actual = directive.getOrDefault(name, "");
                    if (!actual.equals(value)) {
                        drift.add("%s of %s is %s, not %s"
                                .formatted(
                                        name,
                                        group,
                                        actual.isEmpty() ? "unset" : actual,
                                        value.isEmpty() ? "unset" : value));
                    }
                });
            }
        });
    }

    private void keepUsers() {
        Map<String, String> wanted = new TreeMap<>();
        for (ConsumerGroupSpec group : spec.groups()) {
            for (String user : Objects.requireNonNullElse(group.users(), List.<String>of())) {
                requireOnce(wanted.put(upper(user), upper(group.name())) == null, "user " + user);
            }
        }
        Map<String, Map<String, String>> found = rows("SELECT value, consumer_group FROM dba_rsrc_group_mappings");
        wanted.forEach((user, group) -> {
            if (!found.containsKey(user)) {
                call("SET_CONSUMER_GROUP_MAPPING", "'ORACLE_USER'", Sql.text('"' + user + '"'), Sql.text(group));
            }
        });
        found.forEach((user, mapping) -> {
            String group = mapping.getOrDefault("CONSUMER_GROUP", "");
            boolean listed = wanted.containsKey(user)
                    || spec.groups().stream().anyMatch(one -> upper(one.name()).equals(group));
            if (listed && !group.equals(wanted.get(user))) {
                drift.add("%s is in %s, not %s".formatted(user, group, wanted.getOrDefault(user, OTHERS)));
            }
        });
    }

    private void create(String group, Map<String, String> limits, String comment) {
        List<String> arguments = new ArrayList<>(List.of(Sql.text(plan), Sql.text(group), Sql.text(comment)));
        limits.forEach((name, value) -> {
            if (!value.isEmpty()) {
                arguments.add(name + " => " + (name.equals("SWITCH_GROUP") ? Sql.text(value) : value));
            }
        });
        call("CREATE_PLAN_DIRECTIVE", arguments.toArray(String[]::new));
    }

    /** By group, each limit as the dictionary names and shows it; empty for none. */
    private Map<String, Map<String, String>> wantedDirectives() {
        Map<String, Map<String, String>> wanted = new TreeMap<>();
        spec.groups()
                .forEach(group ->
                        requireOnce(wanted.put(upper(group.name()), limitsOf(group)) == null, "group " + group.name()));
        wanted.putIfAbsent(
                OTHERS,
                limitsOf(new ConsumerGroupSpec(OTHERS, null, 1, null, null, null, null, null, null, null, null)));
        return wanted;
    }

    private static Map<String, String> limitsOf(ConsumerGroupSpec group) {
        return new TreeMap<>(Map.of(
                Limit.MGMT_P1.name(),
                shown(group.shares()),
                Limit.ACTIVE_SESS_POOL_P1.name(),
                shown(group.activeStatements()),
                Limit.QUEUE_LENGTH.name(),
                shown(group.queueLength()),
                Limit.QUEUEING_P1.name(),
                shown(group.queueTimeoutSeconds()),
                Limit.PARALLEL_DEGREE_LIMIT_P1.name(),
                shown(group.parallelism()),
                Limit.MAX_EST_EXEC_TIME.name(),
                shown(group.maxEstimateSeconds()),
                Limit.SWITCH_TIME.name(),
                shown(group.switchAfterSeconds()),
                "SWITCH_GROUP",
                upper(shown(group.switchTo())),
                "SWITCH_ESTIMATE",
                Boolean.TRUE.equals(group.switchOnEstimate()) ? "TRUE" : "FALSE"));
    }

    /** By the first column's value, each row's values by their columns' names. */
    private Map<String, Map<String, String>> rows(String query) {
        Result result = client.query(query);
        Map<String, Map<String, String>> rows = new TreeMap<>();
        result.rows()
                .forEach(row -> rows.put(
                        shown(row.get(0)),
                        IntStream.range(1, row.size())
                                .boxed()
                                .collect(Collectors.toMap(
                                        i -> result.columns().get(i).name(), i -> shown(row.get(i))))));
        return rows;
    }

    private void call(String procedure, String... arguments) {
        calls.add("EXEC DBMS_RESOURCE_MANAGER.%s(%s)".formatted(procedure, String.join(", ", arguments)));
    }

    private static void requireOnce(boolean once, String what) {
        if (!once) {
            throw new GranaryException(ErrorCode.INVALID_CONFIGURATION, "spec.workload lists " + what + " twice");
        }
    }

    private static String comment(Map<String, String> directive) {
        return directive.getOrDefault("COMMENTS", "");
    }

    private static String shown(@Nullable Object value) {
        return value instanceof BigDecimal number
                ? number.stripTrailingZeros().toPlainString()
                : Objects.toString(value, "");
    }

    private static String upper(String name) {
        return name.toUpperCase(Locale.ROOT);
    }
}
