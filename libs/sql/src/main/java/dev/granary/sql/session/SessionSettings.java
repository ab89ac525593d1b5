package dev.granary.sql.session;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a session that statements can see. It is part of a cached plan's key.
 *
 * @param disabled the optimisations that are switched off; none of them changes an answer
 * @param tableScale plans are chosen as if every table were this many times larger
 * @param lastPlan the lines of the last EXPLAIN PLAN, for DBMS_XPLAN.DISPLAY
 * @param context by {@code NAMESPACE.ATTRIBUTE}, what the session has set for SYS_CONTEXT
 */
public record SessionSettings(
        Set<Optimization> disabled,
        int tableScale,
        DateSettings dates,
        RewriteSettings rewrite,
        List<String> lastPlan,
        Map<String, String> context) {
    public static final SessionSettings DEFAULT =
            new SessionSettings(Set.of(), 1, DateSettings.DEFAULT, RewriteSettings.DEFAULT, List.of(), Map.of());

    public static final String CURRENT_SCHEMA = "USERENV.CURRENT_SCHEMA";
    public static final String CLIENT_IDENTIFIER = "USERENV.CLIENT_IDENTIFIER";
    public static final int MAX_ATTRIBUTE_LENGTH = 4000;

    private static final int MAX_ATTRIBUTES = 100;

    /** Scripts set these to be sure of them. Each has the one value that Granary follows. */
    private static final Map<String, String> FIXED = Map.of(
            "NLS_LANGUAGE", "AMERICAN",
            "NLS_DATE_LANGUAGE", "AMERICAN",
            "NLS_TERRITORY", "AMERICA",
            "NLS_CALENDAR", "GREGORIAN",
            "NLS_NUMERIC_CHARACTERS", ".,",
            "NLS_CURRENCY", "$",
            "NLS_SORT", "BINARY",
            "NLS_COMP", "BINARY",
            "NLS_LENGTH_SEMANTICS", "BYTE");

    public SessionSettings {
        disabled = Set.copyOf(disabled);
        lastPlan = List.copyOf(lastPlan);
        context = Map.copyOf(context);
    }

    public boolean uses(Optimization optimization) {
        return !disabled.contains(optimization);
    }

    /** A number of rows at which an optimisation begins or ceases to pay, as it applies in this session. */
    public double threshold(double rows) {
        return rows / tableScale;
    }

    public SessionSettings withLastPlan(List<String> lines) {
        return new SessionSettings(disabled, tableScale, dates, rewrite, lines, context);
    }

    /** A null value clears the attribute. */
    public SessionSettings withContext(String attribute, @Nullable String value) {
        Map<String, String> changed = new HashMap<>(context);
        changed.compute(attribute, (name, old) -> value);
        if (changed.size() > MAX_ATTRIBUTES || (value != null && value.length() > MAX_ATTRIBUTE_LENGTH)) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A session's context holds at most %d values of %d characters"
                            .formatted(MAX_ATTRIBUTES, MAX_ATTRIBUTE_LENGTH));
        }
        return new SessionSettings(disabled, tableScale, dates, rewrite, lastPlan, changed);
    }

    /** The schema of unqualified names in a session of this user. */
    public String schemaOf(String user) {
        return context.getOrDefault(CURRENT_SCHEMA, user);
    }

    /** What ALTER SESSION SET does. */
    public SessionSettings with(String name, String value) {
        Optional<DateSettings> changedDates = dates.with(name, value);
        if (changedDates.isPresent()) {
            return new SessionSettings(disabled, tableScale, changedDates.get(), rewrite, lastPlan, context);
        } else if (FIXED.containsKey(name)) {
            if (!value.equalsIgnoreCase(FIXED.get(name))) {
                throw new GranaryException(ErrorCode.NOT_SUPPORTED, name + " can only be '" + FIXED.get(name) + "'");
            }
            // As in Oracle, a territory brings its own formats.
            return name.equals("NLS_TERRITORY")
                    ? new SessionSettings(disabled, tableScale, dates.withDefaultFormats(), rewrite, lastPlan, context)
                    : this;
        } else if (name.equals("QUERY_REWRITE_INTEGRITY")) {
            return new SessionSettings(disabled, tableScale, dates, rewrite.withIntegrity(value), lastPlan, context);
        } else if (name.equals("OPTIMIZER_TABLE_SCALE")) {
            if (!value.matches("[1-9][0-9]{0,8}")) {
                throw new GranaryException(
                        ErrorCode.INVALID_ARGUMENT, name + " must be a whole number from 1 to 999999999");
            }
            return new SessionSettings(disabled, Integer.parseInt(value), dates, rewrite, lastPlan, context);
        }
        Optimization optimization = Stream.of(Optimization.values())
                .filter(candidate -> candidate.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.NOT_SUPPORTED, name + " is not a session setting that Granary has"));
        Set<Optimization> changed = new HashSet<>(disabled);
        boolean ofRewrite = optimization == Optimization.QUERY_REWRITE_ENABLED;
        boolean forced = ofRewrite && value.equalsIgnoreCase("FORCE");
        boolean withoutTemp =
                optimization == Optimization.STAR_TRANSFORMATION_ENABLED && value.equalsIgnoreCase("TEMP_DISABLE");
        switch (forced || withoutTemp ? "TRUE" : value.toUpperCase(Locale.ROOT)) {
            case "TRUE" -> changed.remove(optimization);
            case "FALSE" -> changed.add(optimization);
            default -> throw new GranaryException(ErrorCode.INVALID_ARGUMENT, name + " must be TRUE or FALSE");
        }
        return new SessionSettings(
                changed,
                tableScale,
                dates,
                ofRewrite ? new RewriteSettings(rewrite.integrity(), forced) : rewrite,
                lastPlan,
                context);
    }
}
