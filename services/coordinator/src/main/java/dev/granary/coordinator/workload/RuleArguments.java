package dev.granary.coordinator.workload;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.workload.Directive;
import dev.granary.model.workload.Limit;
import dev.granary.model.workload.ResourcePlan;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.ProcedureCall;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The arguments of a call of DBMS_RESOURCE_MANAGER, by their names without any NEW_. */
record RuleArguments(ProcedureCall call, Map<String, Datum> values) {

    /** In Oracle's order, and then Granary's own. */
    static final String OF_DIRECTIVE = """
            COMMENT CPU_P1 CPU_P2 CPU_P3 CPU_P4 CPU_P5 CPU_P6 CPU_P7 CPU_P8 ACTIVE_SESS_POOL_P1 QUEUEING_P1
            PARALLEL_DEGREE_LIMIT_P1 SWITCH_GROUP SWITCH_TIME SWITCH_ESTIMATE MAX_EST_EXEC_TIME UNDO_POOL MAX_IDLE_TIME
            MAX_IDLE_BLOCKER_TIME SWITCH_TIME_IN_CALL MGMT_P1 MGMT_P2 MGMT_P3 MGMT_P4 MGMT_P5 MGMT_P6 MGMT_P7 MGMT_P8
            SWITCH_IO_MEGABYTES SWITCH_IO_REQS SWITCH_FOR_CALL MAX_UTILIZATION_LIMIT PARALLEL_TARGET_PERCENTAGE
            PARALLEL_QUEUE_TIMEOUT PARALLEL_SERVER_LIMIT UTILIZATION_LIMIT SWITCH_IO_LOGICAL SWITCH_ELAPSED_TIME SHARES
            QUEUE_LENGTH""";

    private static final Set<String> NOT_LIMITS =
            Set.of("PLAN", "GROUP_OR_SUBPLAN", "COMMENT", "SWITCH_GROUP", "SWITCH_ESTIMATE", "SWITCH_FOR_CALL");

    /** Oracle's way to take a limit away. */
    private static final Datum UNLIMITED = Datum.of(-1);

    static RuleArguments of(ProcedureCall call, String parameters) {
        Map<String, Datum> values = new TreeMap<>();
        call.bind(
                        0,
                        Iterables.toArray(
                                Splitter.onPattern("\\s+").omitEmptyStrings().split(parameters), String.class))
                .forEach((name, value) -> values.put(name.replaceFirst("^NEW_", ""), value));
        values.values().removeIf(Datum.NULL::equals);
        return new RuleArguments(call, values);
    }

    /** A name as it would be written in SQL. */
    String name(String parameter) {
        return SqlParser.identifier(call.required(values, parameter));
    }

    Optional<String> text(String parameter) {
        return call.text(values, parameter);
    }

    ResourcePlan appliedTo(ResourcePlan plan) {
        Optional<String> method =
                text("MGMT_MTH").or(() -> text("CPU_MTH")).map(given -> given.toUpperCase(Locale.ROOT));
        if (method.isPresent() && !method.get().matches("EMPHASIS|RATIO")) {
            throw new GranaryException(
                    ErrorCode.INVALID_ARGUMENT, "MGMT_MTH is EMPHASIS or RATIO, not " + method.get());
        }
        return new ResourcePlan(
                text("COMMENT").orElse(plan.comment()),
                method.map("RATIO"::equals).orElse(plan.ratio()),
                plan.directives());
    }

    Directive appliedTo(Directive directive) {
        Map<Limit, BigDecimal> limits = new HashMap<>(directive.limits());
        values.forEach((parameter, value) -> {
            if (NOT_LIMITS.contains(parameter)) {
                return;
            }
            Limit limit = limitOf(parameter);
            if (value.equals(UNLIMITED)) {
                limits.remove(limit);
            } else if (value instanceof Datum.Decimal number) {
                limits.put(limit, number.value());
            } else {
                throw new GranaryException(
                        ErrorCode.TYPE_MISMATCH, parameter + " of " + call.name() + " must be a number");
            }
        });
        String kept = limits.containsKey(Limit.SWITCH_TIME) ? directive.switchGroup() : null;
        return new Directive(
                text("COMMENT").orElse(directive.comment()),
                limits,
                text("SWITCH_GROUP").isPresent() ? name("SWITCH_GROUP") : kept,
                call.flag(values, "SWITCH_ESTIMATE").orElse(directive.switchEstimate()));
    }

    private static Limit limitOf(String parameter) {
        String name = switch (parameter) {
            case "SWITCH_TIME_IN_CALL", "SWITCH_ELAPSED_TIME" -> "SWITCH_TIME";
            case "SHARES" -> "MGMT_P1";
            default -> parameter.replace("CPU_P", "MGMT_P");
        };
        return Stream.of(Limit.values())
                .filter(limit -> limit.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.NOT_SUPPORTED, "The limit " + parameter + " is not supported; leave it out"));
    }
}
