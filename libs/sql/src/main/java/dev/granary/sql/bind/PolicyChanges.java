package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TablePolicies;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.GrantChange;
import dev.granary.model.security.Policy;
import dev.granary.model.security.Rights;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Makes the changes that add, switch and drop policies, for statements and procedures alike. */
public final class PolicyChanges {
    private final Binding binding;
    private final Snapshot snapshot;
    private final Rights caller;
    private final TableDefinition table;

    /** @param masks whether the policies are masks rather than row policies */
    PolicyChanges(Binding binding, QualifiedNameContext written, boolean masks) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.caller = binding.clearance.reader;
        TableResolver resolver = new TableResolver(binding);
        ObjectName name = resolver.target(written);
        caller.requireToAdminister(name.schema(), masks);
        this.table = resolver.table(written, name);
    }

    public Column column(String name) {
        return table.column(name)
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.INVALID_IDENTIFIER, "Table " + table.name() + " has no column " + name));
    }

    public Change addRows(String name, String condition, Set<Policy.Action> actions, boolean enabled, boolean replace) {
        return add(new Policy(name, caller.user(), enabled, condition, actions, Map.of()), replace);
    }

    /** The columns keep their values where the condition {@code shown} holds. */
    public Change addMask(String name, String shown, Map<Column, String> values, boolean enabled, boolean replace) {
        Map<Integer, String> byId = new HashMap<>();
        values.forEach((column, value) -> {
            if (table.partitioning().keyColumnIds().contains(column.id())) {
                throw new GranaryException(
                        ErrorCode.INVALID_POLICY,
                        "Column " + column.name() + " cannot be masked, since a row's partition tells its value");
            }
            byId.put(column.id(), value);
        });
        return add(new Policy(name, caller.user(), enabled, shown, Set.of(), byId), replace);
    }

    public Change enable(String name, boolean on) {
        return new GrantChange.SetPolicy(table.id(), name, existing(name).enabled(on));
    }

    public Change drop(String name) {
        return new GrantChange.SetPolicy(table.id(), existing(name).name(), null);
    }

    boolean has(String name) {
        return TablePolicies.named(snapshot, table.id(), name).isPresent();
    }

    private Change add(Policy policy, boolean replace) {
        if (has(policy.name()) && !replace) {
            throw new GranaryException(
                    ErrorCode.POLICY_EXISTS, table.name() + " already has a policy or mask " + policy.name());
        } else if (has(policy.name())) {
            existing(policy.name());
        }
        new PolicyBinder(binding).check(policy, table);
        return new GrantChange.SetPolicy(table.id(), policy.name(), policy);
    }

    /** It may be of the other kind, which has a privilege of its own. */
    private Policy existing(String name) {
        Policy policy = TablePolicies.named(snapshot, table.id(), name)
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.POLICY_NOT_FOUND, table.name() + " has no policy or mask " + name));
        caller.requireToAdminister(table.name().schema(), policy.isMask());
        return policy;
    }
}
