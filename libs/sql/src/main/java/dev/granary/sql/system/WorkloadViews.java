package dev.granary.sql.system;

import dev.granary.model.catalog.ResourceRules;
import dev.granary.model.workload.Directive;
import dev.granary.model.workload.Limit;
import dev.granary.model.workload.Load;
import dev.granary.model.workload.Load.Count;
import dev.granary.model.workload.ResourcePlan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The resource manager's views. */
final class WorkloadViews {

    static final String QUEUE_EVENT = "resmgr:become active";

    private record Line(String plan, String group, Directive directive, int percent) {}

    private record Group(String name, List<Load> loads, long cellMillis) {
        long sessions(boolean queued) {
            return loads.stream()
                    .flatMap(load -> load.sessions().stream())
                    .map(Load.SessionLoad::standing)
                    .filter(standing ->
                            standing != null && standing.group().equals(name) && standing.queued() == queued)
                    .count();
        }

        long total(Count count) {
            return (count == Count.CONSUMED_CPU_TIME ? cellMillis : 0)
                    + loads.stream()
                            .mapToLong(load ->
                                    load.groups().getOrDefault(name, Map.of()).getOrDefault(count, 0L))
                            .sum();
        }
    }

    private record Member(long serial, Load.SessionLoad session, String usualGroup) {}

    private WorkloadViews() {}

    static List<SystemView<?>> all() {
        return List.of(
                new SystemView<Map.Entry<String, String>>(
                                "DBA_RSRC_CONSUMER_GROUPS", facts -> rules(facts).groups().entrySet().stream())
                        .text("CONSUMER_GROUP", Map.Entry::getKey)
                        .text("COMMENTS", Map.Entry::getValue)
                        .flag(
                                "MANDATORY",
                                group -> ResourceRules.BUILT_IN.groups().containsKey(group.getKey()),
                                "YES",
                                "NO"),
                new SystemView<Map.Entry<String, ResourcePlan>>(
                                "DBA_RSRC_PLANS", facts -> rules(facts).plans().entrySet().stream())
                        .text("PLAN", Map.Entry::getKey)
                        .number(
                                "NUM_PLAN_DIRECTIVES",
                                plan -> plan.getValue().directives().size())
                        .flag("MGMT_METHOD", plan -> plan.getValue().ratio(), "RATIO", "EMPHASIS")
                        .text("COMMENTS", plan -> plan.getValue().comment())
                        .flag(
                                "MANDATORY",
                                plan -> ResourceRules.BUILT_IN.plans().containsKey(plan.getKey()),
                                "YES",
                                "NO"),
                new SystemView<Map.Entry<String, String>>(
                                "DBA_RSRC_GROUP_MAPPINGS", facts -> rules(facts).users().entrySet().stream())
                        .text("ATTRIBUTE", mapping -> "ORACLE_USER")
                        .text("VALUE", Map.Entry::getKey)
                        .text("CONSUMER_GROUP", Map.Entry::getValue),
                new SystemView<String>(
                                "V$RSRC_PLAN", facts -> Stream.of(rules(facts).activePlan()))
                        .text("NAME", name -> name)
                        .text("IS_TOP_PLAN", name -> "TRUE"),
                directives(),
                groups(),
                sessions());
    }

    /** Adds the columns that say where a session's statement stands. An idle one is in its user's group. */
    static <R> SystemView<R> withStanding(
            SystemView<R> view, Function<R, Load.@Nullable Standing> standing, Function<R, String> usualGroup) {
        Function<R, Load.Standing> known = row ->
                Objects.requireNonNullElse(standing.apply(row), new Load.Standing(usualGroup.apply(row), false, 0));
        return view.text("RESOURCE_CONSUMER_GROUP", row -> known.apply(row).group())
                .number(
                        "CURRENT_QUEUE_DURATION",
                        row -> known.apply(row).queued() ? known.apply(row).queuedMillis() / 1000 : 0)
                .number("QUEUED_TIME", row -> known.apply(row).queuedMillis());
    }

    static boolean isQueued(Load.@Nullable Standing standing) {
        return standing != null && standing.queued();
    }

    private static SystemView<Line> directives() {
        SystemView<Line> view = new SystemView<Line>(
                        "DBA_RSRC_PLAN_DIRECTIVES",
                        facts -> rules(facts).plans().entrySet().stream()
                                .flatMap(plan -> plan.getValue().directives().entrySet().stream()
                                        .map(line -> new Line(
                                                plan.getKey(),
                                                line.getKey(),
                                                line.getValue(),
                                                plan.getValue().percentOf(line.getKey())))))
                .text("PLAN", Line::plan)
                .text("GROUP_OR_SUBPLAN", Line::group)
                .text("TYPE", line -> "CONSUMER_GROUP")
                .number("CPU_PERCENT", Line::percent);
        for (Limit limit : Limit.values()) {
            view = view.number(limit.name(), line -> line.directive.limits().get(limit));
        }
        return view.text("SWITCH_GROUP", line -> line.directive.switchGroup())
                .flag("SWITCH_ESTIMATE", line -> line.directive.switchEstimate(), "TRUE", "FALSE")
                .text("COMMENTS", line -> line.directive.comment());
    }

    private static SystemView<Group> groups() {
        SystemView<Group> view = new SystemView<Group>("V$RSRC_CONSUMER_GROUP", facts -> {
                    List<Load> loads = facts.activity().loads();
                    Map<String, Long> cells = facts.activity().cellCpuNanos();
                    return rules(facts).plan(rules(facts).activePlan()).directives().keySet().stream()
                            .map(name -> new Group(
                                    name, loads, TimeUnit.NANOSECONDS.toMillis(cells.getOrDefault(name, 0L))));
                })
                .text("NAME", Group::name)
                .number("ACTIVE_SESSIONS", group -> group.sessions(false))
                .number("QUEUE_LENGTH", group -> group.sessions(true));
        for (Count count : Count.values()) {
            view = view.number(count.name(), group -> group.total(count));
        }
        return view;
    }

    private static SystemView<Member> sessions() {
        return withStanding(
                new SystemView<Member>(
                                "GV$SESSION",
                                facts -> facts.activity().loads().stream()
                                        .flatMap(load -> load.sessions().stream()
                                                .filter(session -> facts.showsWorkOf(session.user()))
                                                .map(session -> new Member(
                                                        load.serial(),
                                                        session,
                                                        rules(facts).groupOf(session.user())))))
                        .number("INST_ID", Member::serial)
                        .number("SID", member -> member.session.sid())
                        .number("SERIAL#", Member::serial)
                        .text("USERNAME", member -> member.session.user())
                        .flag("STATUS", member -> member.session.active(), "ACTIVE", "INACTIVE")
                        .text("SQL_ID", member -> member.session.sqlId())
                        .date(
                                "SQL_EXEC_START",
                                member -> member.session.active()
                                        ? Instant.ofEpochMilli(member.session.sinceMillis())
                                        : null)
                        .text("EVENT", member -> isQueued(member.session.standing()) ? QUEUE_EVENT : null),
                member -> member.session.standing(),
                Member::usualGroup);
    }

    private static ResourceRules rules(Facts facts) {
        return ResourceRules.of(facts.snapshot());
    }
}
