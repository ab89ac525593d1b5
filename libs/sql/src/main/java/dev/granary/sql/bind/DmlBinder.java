package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.security.Policy.Action;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterParallelContext;
import dev.granary.sql.grammar.OracleSqlParser.DeleteRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.ErrorLoggingContext;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertManyContext;
import dev.granary.sql.grammar.OracleSqlParser.MergeInsertContext;
import dev.granary.sql.grammar.OracleSqlParser.MergeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.MergeUpdateContext;
import dev.granary.sql.grammar.OracleSqlParser.RollbackToSavepointContext;
import dev.granary.sql.grammar.OracleSqlParser.SavepointContext;
import dev.granary.sql.grammar.OracleSqlParser.UpdateRowsContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Modification.ErrorLog;
import dev.granary.sql.statement.Modification.Kind;
import dev.granary.sql.statement.SavepointStatement;
import dev.granary.sql.statement.Statement;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Binds UPDATE, DELETE and MERGE as queries for the addresses of the rows to delete, and the values of those to add. */
final class DmlBinder extends OracleSqlBaseVisitor<Statement> {
    private final Binding binding;
    private final StepColumns steps;

    DmlBinder(Binding binding) {
        this.binding = binding;
        this.steps = new StepColumns(binding);
    }

    @Override
    public Statement visitUpdateRows(UpdateRowsContext node) {
        DmlTarget target = DmlTarget.of(binding, node.dmlTarget());
        Relation rows = where(rowsOf(target, node.errorLogging(), Action.UPDATE), node.where);
        Assignments set = new Assignments(binding, target, rows, node.assignments());
        ErrorLog log = steps.log(target, node.errorLogging());
        steps.replace(target, null, rows, null, set.newRow(target.offsetIn(rows)), set.assignedIds(), log);
        return steps.over(
                set.rows(), node, Kind.UPDATE, "UPDATE " + target.table().name().name());
    }

    @Override
    public Statement visitDeleteRows(DeleteRowsContext node) {
        DmlTarget target = DmlTarget.of(binding, node.dmlTarget());
        Relation rows = where(rowsOf(target, node.errorLogging(), Action.DELETE), node.where);
        steps.replace(target, null, rows, null, List.of(), Set.of(), steps.log(target, node.errorLogging()));
        return steps.over(
                rows.rel(),
                node,
                node.where == null && !binding.clearance.hidesRows ? Kind.DELETE_ALL : Kind.DELETE,
                "DELETE " + target.table().name().name());
    }

    @Override
    public Statement visitMergeRows(MergeRowsContext node) {
        DmlTarget target = DmlTarget.of(binding, node.dmlTarget());
        Relation source = new FromBinder(binding, Surroundings.NONE).bind(List.of(node.joinedTable()));
        MergeUpdateContext update = node.mergeUpdate();
        Relation old = node.mergeInsert() == null
                ? rowsOf(target, node.errorLogging(), Action.UPDATE)
                : rowsOf(target, node.errorLogging());
        Relation both = new Relation(
                Relations.join(source.rel(), old.rel(), JoinRelType.INNER, List.of()),
                Stream.concat(source.fields().stream(), old.fields().stream()).toList());
        RexNode on = binder(both, "ON").condition(node.on);
        MergeInsertContext insert = node.mergeInsert();
        Relation joined = both.with(OuterJoins.join(
                binding, source.rel(), old.rel(), insert == null ? JoinRelType.INNER : JoinRelType.LEFT, on));
        ErrorLog log = steps.log(target, node.errorLogging());
        RexNode position = Expressions.column(joined.rel(), joined.fields().size() - 1);

        // Where there is one clause, its condition filters the rows. Where there are two, each row says which it is
        // for.
        RexNode matched = Expressions.test(SqlStdOperatorTable.IS_NOT_NULL, position);
        RexNode updates = null;
        RexNode inserts = null;
        if (insert == null) {
            joined = where(joined, update.where);
        } else {
            inserts = and(Expressions.test(SqlStdOperatorTable.IS_NULL, position), source, insert.where);
            if (update != null) {
                // A row that may be seen but not updated is matched, and left alone.
                updates = and(allowing(matched, Action.UPDATE, target, joined), joined, update.where);
            }
            if (!matched.equals(updates) || insert.where != null) {
                joined = joined.with(Relations.filter(
                        joined.rel(), List.of(updates == null ? inserts : Expressions.or(List.of(updates, inserts)))));
            }
        }
        RelNode rows = update == null ? joined.rel() : bindUpdate(update, target, joined, on, updates, log);
        if (insert != null) {
            List<RexNode> row = new InsertBinder(binding)
                    .row(
                            target.table(),
                            target.columns(insert.columnList()),
                            insert.valuesRow(),
                            binder(source, "VALUES"));
            steps.insert(target, update == null ? null : inserts, row, log);
        }
        return steps.over(
                rows, node, Kind.MERGE, "MERGE " + target.table().name().name());
    }

    @Override
    public Statement visitInsertMany(InsertManyContext node) {
        return new MultiInsertBinder(binding).bind(node);
    }

    @Override
    public Statement visitSavepoint(SavepointContext node) {
        return new SavepointStatement(Syntax.name(node.identifier()), false);
    }

    @Override
    public Statement visitRollbackToSavepoint(RollbackToSavepointContext node) {
        return new SavepointStatement(Syntax.name(node.identifier()), true);
    }

    /** Every statement already runs in parallel. */
    @Override
    public Statement visitAlterParallel(AlterParallelContext node) {
        return new Statement.AlterSession(binding.environment.settings());
    }

    /** Returns rows that start with the joined ones' columns. */
    private RelNode bindUpdate(
            MergeUpdateContext clause,
            DmlTarget target,
            Relation joined,
            RexNode on,
            @Nullable RexNode when,
            @Nullable ErrorLog log) {
        List<Column> columns = target.table().columns();
        int offset = target.offsetIn(joined);
        Assignments set = new Assignments(binding, target, joined, clause.assignments());
        ImmutableBitSet matchedOn = Expressions.columnsUsed(List.of(on));
        for (Column column : set.assigned()) {
            if (matchedOn.get(offset + columns.indexOf(column))) {
                throw Syntax.error(
                        clause.assignments(),
                        ErrorCode.MERGE_UPDATES_JOIN_COLUMN,
                        "MERGE cannot update column " + column.name() + ", because ON uses it");
            }
        }
        List<RexNode> row = set.newRow(offset);
        RexNode dropped = null;
        if (clause.deleted != null) {
            // The condition sees the row as the update leaves it.
            dropped = Expressions.substitute(binder(joined, "WHERE").condition(clause.deleted), index -> {
                int column = index - offset;
                return column >= 0 && set.assigned().contains(columns.get(column))
                        ? binding.conversions.cast(
                                row.get(column), columns.get(column).type())
                        : Expressions.column(joined.rel(), index);
            });
            dropped = allowing(dropped, Action.DELETE, target, joined);
        }
        steps.replace(target, when, joined, dropped, row, set.assignedIds(), log);
        return set.rows();
    }

    /** A row that cannot be read cannot be changed either, since an expression on it could tell what it holds. */
    private Relation rowsOf(DmlTarget target, @Nullable ErrorLoggingContext log, Action... actions) {
        Relation rows = target.rows(binding, EnumSet.of(Action.SELECT, actions));
        if (log != null && target.offsetIn(rows) > 0) {
            throw Syntax.error(
                    log,
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    "LOG ERRORS would copy the columns of " + target.table().name() + " that are masked");
        }
        return rows;
    }

    /** The condition, for rows to which the policies allow an action. */
    private RexNode allowing(RexNode condition, Action action, DmlTarget target, Relation joined) {
        int offset = target.offsetIn(joined);
        List<RexNode> policies = new PolicyBinder(binding)
                .conditions(target.table(), new Scan(target.table(), null, List.of(), null), Set.of(action));
        RexNode allowed = Expressions.substitute(
                Expressions.and(policies), index -> Expressions.column(joined.rel(), offset + index));
        return policies.isEmpty() ? condition : Expressions.and(List.of(condition, steps.only(condition, allowed)));
    }

    private RexNode and(RexNode first, Relation visible, @Nullable ExpressionContext second) {
        return second == null
                ? first
                : Expressions.and(List.of(
                        first, steps.only(first, binder(visible, "WHERE").condition(second))));
    }

    private Relation where(Relation rows, @Nullable ExpressionContext condition) {
        if (condition == null) {
            return rows;
        }
        RowNumbers numbers = new RowNumbers(rows.fields().size());
        Scope scope = new Scope(binding, rows, Surroundings.NONE).with(numbers);
        RexNode test = new ExpressionBinder(scope, Clause.perRow("WHERE")).condition(condition);
        OrderedRows kept = numbers.apply(binding, OrderedRows.unordered(rows.rel()), RelOptUtil.conjunctions(test));
        return rows.with(Compose.narrowed(kept.rel(), rows.fields().size()));
    }

    private ExpressionBinder binder(Relation visible, String clause) {
        return new ExpressionBinder(new Scope(binding, visible, Surroundings.NONE), Clause.perRow(clause));
    }
}
