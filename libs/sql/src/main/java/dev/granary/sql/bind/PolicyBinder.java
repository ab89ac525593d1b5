package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Governor;
import dev.granary.model.security.Policy;
import dev.granary.model.security.Policy.Action;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.function.ConditionalFunctions;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.session.SessionSettings;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** Puts a table's row policies and masks between its rows and a reader. */
final class PolicyBinder {
    /**
     * The rows that pass, with their true values.
     *
     * @param masks by position, what the reader gets in the place of a column
     */
    record Guarded(RelNode rows, boolean filtered, SortedMap<Integer, RexNode> masks) {
        RelNode masked() {
            return Relations.project(
                    rows,
                    IntStream.range(0, Relations.width(rows))
                            .mapToObj(i -> masks.getOrDefault(i, Expressions.column(rows, i)))
                            .toList());
        }
    }

    private final Binding binding;
    private final Clearance clearance;

    PolicyBinder(Binding binding) {
        this.binding = binding;
        this.clearance = binding.clearance;
    }

    /** @param rows whose first columns are the table's */
    Guarded guard(TableDefinition table, RelNode rows, Set<Action> actions) {
        SortedMap<Integer, RexNode> masks = new TreeMap<>();
        if (clearance.isUnlimited()) {
            return new Guarded(rows, false, masks);
        } else if (clearance.home != null) {
            // What is stored for everyone is made from all the rows.
            requireReadable(table);
            return new Guarded(rows, false, masks);
        }
        restricting(table)
                .filter(source -> source.id() != table.id())
                .findFirst()
                .ifPresent(source -> {
                    throw new GranaryException(
                            ErrorCode.INSUFFICIENT_PRIVILEGES,
                            "Materialized view %s is made from all of %s, of which a policy hides some from %s. Query the tables, or give the view its own policy of that kind"
                                    .formatted(table.name(), source.name(), clearance.reader.user()));
                });
        List<RexNode> conditions = conditions(table, rows, actions);
        for (Policy policy : clearance.reader.policiesOn(table)) {
            if (policy.isMask()) {
                masks.putAll(masksOf(policy, table, rows));
            }
        }
        clearance.hidesRows |= !conditions.isEmpty();
        clearance.masksColumns |= !masks.isEmpty();
        return new Guarded(
                conditions.isEmpty()
                        ? rows
                        : new Fence(
                                Relations.filter(rows, conditions),
                                ImmutableBitSet.of(table.partitioning().keyColumnIds().stream()
                                        .map(table::indexOf)
                                        .toList()),
                                false),
                !conditions.isEmpty(),
                masks);
    }

    /** What rows must meet for some actions, without what is true in this session whatever the row. */
    List<RexNode> conditions(TableDefinition table, RelNode rows, Set<Action> actions) {
        return clearance.isUnlimited()
                ? List.of()
                : clearance.reader.policiesOn(table).stream()
                        .filter(policy -> !Collections.disjoint(policy.actions(), actions))
                        .map(policy -> conditionOf(policy, table, rows))
                        .filter(condition -> !condition.equals(Expressions.TRUE))
                        .toList();
    }

    /** The tables whose policies leave out or change anything of this one for the reader. */
    Stream<TableDefinition> restricting(TableDefinition table) {
        return restricting(table, governor -> governor.policy().hides());
    }

    /** For work that copies or tests all of a table's rows. It is enough that the reader could drop the policies. */
    void requireReadable(TableDefinition table) {
        refuse(restricting(table, governor -> governor.policy().hides() && !couldDrop(governor)));
    }

    /**
     * For work that moves or changes all of a table's rows.
     *
     * @param orAdministers whether it is enough that the reader could drop the policies
     */
    void requireWhole(TableDefinition table, boolean orAdministers) {
        refuse(restricting(table, governor -> !(orAdministers && couldDrop(governor))));
    }

    private Stream<TableDefinition> restricting(TableDefinition table, Predicate<Governor> counts) {
        return Governor.of(binding.environment.snapshot(), table).stream()
                .filter(governor ->
                        !clearance.isUnlimited() && clearance.reader.isBoundBy(governor) && counts.test(governor))
                .filter(governor -> binding.isNested()
                        || !conditionOf(
                                        governor.policy(),
                                        governor.table(),
                                        new Scan(governor.table(), null, List.of(), null))
                                .equals(Expressions.TRUE))
                .map(Governor::table);
    }

    private boolean couldDrop(Governor governor) {
        return clearance.reader.mayAdminister(
                governor.schema(), governor.policy().isMask());
    }

    private void refuse(Stream<TableDefinition> restricting) {
        restricting.findFirst().ifPresent(source -> {
            throw clearance.reader.isRestrictedIn(source.name());
        });
    }

    /** Throws unless the policy can be bound. */
    void check(Policy policy, TableDefinition table) {
        RelNode rows = new Scan(table, null, List.of(), null);
        bind(policy, table, rows, policy.condition(), ExpressionBinder::condition);
        maskValues(policy, table, rows);
    }

    private Map<Integer, RexNode> masksOf(Policy policy, TableDefinition table, RelNode rows) {
        RexNode shown = conditionOf(policy, table, rows);
        Map<Integer, RexNode> masks = new HashMap<>();
        if (!shown.equals(Expressions.TRUE)) {
            maskValues(policy, table, rows)
                    .forEach((position, mask) -> masks.put(
                            position,
                            ConditionalFunctions.choose(
                                    binding.conversions,
                                    List.of(shown),
                                    List.of(Expressions.column(rows, position), mask))));
        }
        return masks;
    }

    private Map<Integer, RexNode> maskValues(Policy policy, TableDefinition table, RelNode rows) {
        Map<Integer, RexNode> values = new HashMap<>();
        for (Column column : table.columns()) {
            String sql = policy.masks().get(column.id());
            if (sql != null) {
                values.put(
                        table.indexOf(column.id()),
                        bind(
                                policy,
                                table,
                                rows,
                                sql,
                                (binder, text) ->
                                        new InsertBinder(binder.scope().binding()).convert(binder.bind(text), column)));
            }
        }
        return values;
    }

    private RexNode conditionOf(Policy policy, TableDefinition table, RelNode rows) {
        return settled(bind(policy, table, rows, policy.condition(), ExpressionBinder::condition));
    }

    /** With the default formats, or a session could change what a policy's dates mean. */
    private RexNode bind(
            Policy policy,
            TableDefinition table,
            RelNode rows,
            String sql,
            BiFunction<ExpressionBinder, ExpressionContext, RexNode> how) {
        SessionSettings settings = SessionSettings.DEFAULT;
        for (Map.Entry<String, String> attribute :
                binding.environment.settings().context().entrySet()) {
            settings = settings.withContext(attribute.getKey(), attribute.getValue());
        }
        Binding own = binding.actingFor(policy.author(), table.name().schema(), settings);
        Relation named = Relation.of(
                        rows, table.columns().stream().map(Column::name).toList())
                .calledBy(table.name().schema(), table.name().name());
        try {
            return how.apply(
                    new ExpressionBinder(new Scope(own, named, Surroundings.NONE), Clause.perRow("a policy")),
                    SqlParser.expression(sql));
        } catch (GranaryException failure) {
            if (failure.code().fault() != ErrorCode.Fault.USER || failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
            throw new GranaryException(
                    ErrorCode.INVALID_POLICY,
                    "Policy %s on %s is not valid: %s".formatted(policy.name(), table.name(), failure.getMessage()),
                    failure);
        }
    }

    /** Decides the branches that depend only on who is asking, so that the rest can prune. NULL is as good as false. */
    private RexNode settled(RexNode condition) {
        RexNode never = Expressions.constant(new Datum.Bool(false), SqlType.BOOLEAN);
        if (Expressions.isFixed(condition)
                && !Expressions.contains(condition, Meaning.Now.class)
                && !Expressions.contains(condition, Meaning.Scn.class)) {
            try {
                return binding.evaluator.evaluate(List.of(condition)).get(0).equals(new Datum.Bool(true))
                        ? Expressions.TRUE
                        : never;
            } catch (GranaryException failure) {
                // Another branch may settle it. If none does, the query fails.
                return condition;
            }
        } else if (!condition.isA(SqlKind.OR) && !condition.isA(SqlKind.AND)) {
            return condition;
        }
        boolean any = condition.isA(SqlKind.OR);
        RexNode decisive = any ? Expressions.TRUE : never;
        RexNode neutral = any ? never : Expressions.TRUE;
        List<RexNode> open = Expressions.operands(condition).stream()
                .map(this::settled)
                .filter(branch -> !branch.equals(neutral))
                .toList();
        if (open.isEmpty() || open.contains(decisive)) {
            return open.isEmpty() ? neutral : decisive;
        }
        return any ? Expressions.or(open) : Expressions.and(open);
    }
}
