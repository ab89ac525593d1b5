package dev.granary.sql.statement;

import dev.granary.model.catalog.ObjectName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a statement touches, as far as it has been bound.
 *
 * @param action as the audit trail calls it, such as {@code CREATE TABLE}
 * @param definition its text, without passwords or queries' values, if it defines something or calls a procedure
 * @param uses what it does to which objects; for a definition, its own action comes first
 * @param refused the use that the user had no privilege for, if any
 * @param hidesRows whether a policy or a view keeps rows of its tables from the user
 * @param restricted whether it hides rows or masks columns
 * @param confidential whether it uses a protected schema
 * @param reusable false if it took in something of its own request
 */
public record Footprint(
        String action,
        String definition,
        List<Use> uses,
        @Nullable Use refused,
        boolean hidesRows,
        boolean restricted,
        boolean confidential,
        boolean reusable) {
    public static final Footprint NONE = new Footprint("", "", List.of(), null, false, false, false, true);

    public record Use(String action, @Nullable ObjectName object) {}
}
