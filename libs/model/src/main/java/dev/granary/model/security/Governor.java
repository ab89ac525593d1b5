package dev.granary.model.security;

import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.catalog.ViewBuild;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** An enabled policy that stands for a table's rows, and the table that it is on. */
public record Governor(TableDefinition table, Policy policy) {
    /** A table's own, and those that a materialized view takes from its sources for want of a policy of the same kind. */
    public static List<Governor> of(Snapshot snapshot, TableDefinition table) {
        return Stream.of(
                        on(snapshot, table.id()).filter(own -> !own.policy.hides()),
                        hiding(snapshot, table.id(), false, new HashSet<>()),
                        hiding(snapshot, table.id(), true, new HashSet<>()))
                .flatMap(some -> some)
                .toList();
    }

    private static Stream<Governor> hiding(Snapshot snapshot, long tableId, boolean masks, Set<Long> seen) {
        if (!seen.add(tableId)) {
            return Stream.empty();
        }
        List<Governor> own = on(snapshot, tableId)
                .filter(one -> one.policy.hides() && one.policy.isMask() == masks)
                .toList();
        return !own.isEmpty()
                ? own.stream()
                : ViewBuild.of(snapshot, tableId).stream()
                        .flatMap(build -> build.sources().keySet().stream())
                        .flatMap(source -> hiding(snapshot, source, masks, seen));
    }

    private static Stream<Governor> on(Snapshot snapshot, long tableId) {
        return TablePolicies.on(snapshot, tableId).stream()
                .filter(Policy::enabled)
                .map(policy -> new Governor(snapshot.table(tableId).definition(), policy));
    }

    public String schema() {
        return table.name().schema();
    }
}
