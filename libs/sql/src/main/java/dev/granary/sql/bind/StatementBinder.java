package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Policy;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.grammar.OracleSqlParser.ChangeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainAnalyzeContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainPlanContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.StatementContext;
import dev.granary.sql.grammar.OracleSqlParser.StopSessionContext;
import dev.granary.sql.kafka.BatchRows;
import dev.granary.sql.mview.ViewShape;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Signature;
import dev.granary.sql.statement.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/** Parses a statement, resolves its names against a snapshot and checks its types, all by Oracle's rules. */
public final class StatementBinder {
    private final Binding binding;
    private final Evaluator evaluator;
    private final Snapshot snapshot;
    private @Nullable StatementContext parsed;

    public StatementBinder(Environment environment, Evaluator evaluator) {
        this.binding = new Binding(environment, evaluator);
        this.evaluator = evaluator;
        this.snapshot = environment.snapshot();
    }

    /** Lets the statement read a feed's rows by their name. */
    public StatementBinder reading(@Nullable BatchRows batch) {
        binding.batch = batch;
        return this;
    }

    /** Runs beforeDdl once DDL has parsed, which is when Oracle commits, even if the DDL then fails. */
    public Statement bind(SqlText text, Runnable beforeDdl) {
        StatementContext statement = SqlParser.statement(text);
        parsed = statement;
        if (Footprints.defines(statement) && !(StatementRules.kindOf(statement) instanceof StopSessionContext)) {
            beforeDdl.run();
        }
        binding.numberParameters(statement);
        return Syntax.at(statement.start, () -> {
            StatementRules.check(binding, statement);
            Footprints.requireRecordable(statement);
            return statement.accept(new StatementVisitor(binding, evaluator));
        });
    }

    /** Binds a query or DML to learn its signature. Any other statement is only parsed, since binding DDL commits. */
    public Signature signatureOf(SqlText text, Consumer<Footprint> touched) {
        StatementContext statement = SqlParser.statement(text);
        List<SqlType> unknown = Collections.nCopies(SqlParser.parameterCount(text.sql()), SqlType.TEXT);
        if (statement instanceof ExplainPlanContext || statement instanceof ExplainAnalyzeContext) {
            QueryPlan lines = QueryPlan.ofPlanLines(List.of(" "));
            return new Signature(unknown, lines.names(), lines.types());
        } else if (!SqlParser.returnsRows(text)
                && !(statement instanceof InsertContext || statement instanceof ChangeRowsContext)) {
            return new Signature(unknown, List.of(), List.of());
        }
        AtomicReference<Signature> found = new AtomicReference<>();
        StandInTypes.find(unknown.size(), types -> {
            StatementBinder own =
                    new StatementBinder(binding.environment.with(binding.environment.settings(), types), evaluator);
            try {
                Statement bound = own.bind(text, () -> {});
                List<SqlType> parameters = ParameterTypes.of(bound, statement, own.binding);
                found.set(
                        bound instanceof Statement.Select select
                                ? new Signature(
                                        parameters,
                                        select.query().names(),
                                        select.query().types())
                                : new Signature(parameters, List.of(), List.of()));
            } finally {
                touched.accept(own.footprint());
            }
        });
        return Objects.requireNonNull(found.get());
    }

    /** What the statement that was given to {@link #bind} touches, even if it was refused. */
    public Footprint footprint() {
        return parsed == null ? Footprint.NONE : Footprints.of(parsed, binding);
    }

    /** The table with a name as it would be written in SQL, if the user can see it or has one of the privileges. */
    public TableDefinition table(String name, SystemPrivilege... privileges) {
        TableResolver resolver = new TableResolver(binding);
        QualifiedNameContext written = SqlParser.name(name);
        if (Stream.of(privileges).noneMatch(binding.clearance.reader::has)) {
            resolver.seen(written, "Table");
        }
        return resolver.table(written);
    }

    public PolicyChanges policiesOf(String table, boolean masks) {
        return new PolicyChanges(binding, SqlParser.name(table), masks);
    }

    /** Whether the user may read every row and column of a table, and so be told its values in an error. */
    public boolean readsAllOf(TableDefinition table) {
        return binding.clearance.reader.may(Securable.of(table), ObjectPrivilege.SELECT)
                && new PolicyBinder(binding).restricting(table).findAny().isEmpty();
    }

    /**
     * A query for one of some new rows that a table's policies refuse; empty if they refuse none.
     *
     * @param rows a table with the same columns, which holds them
     */
    public Optional<QueryPlan> refused(TableDefinition table, TableDefinition rows, Set<Policy.Action> actions) {
        RelNode all = QueryPlan.ofTable(rows).root();
        List<RexNode> conditions = new PolicyBinder(binding).conditions(table, all, actions);
        RelNode failing = Relations.filter(
                all, List.of(Expressions.test(SqlStdOperatorTable.IS_NOT_TRUE, Expressions.and(conditions))));
        return conditions.isEmpty()
                ? Optional.empty()
                : Optional.of(new QueryPlan(
                        Relations.sort(
                                Relations.project(failing, List.of(Expressions.TRUE)),
                                List.of(),
                                null,
                                Expressions.number(1)),
                        List.of("REFUSED")));
    }

    /** A query for the last column of those rows that a table's policies refuse for every one of some actions. */
    public QueryPlan refusedAmong(TableDefinition table, BatchRows rows, Set<Policy.Action> actions) {
        RelNode all = new Supplied(rows);
        RelNode failing = Relations.filter(
                all,
                actions.stream()
                        .map(action -> new PolicyBinder(binding).conditions(table, all, Set.of(action)))
                        .map(conditions ->
                                Expressions.test(SqlStdOperatorTable.IS_NOT_TRUE, Expressions.and(conditions)))
                        .toList());
        return new QueryPlan(Relations.project(failing, List.of(Compose.lastColumn(failing))), List.of("REFUSED"));
    }

    /** The text of a query, with NULL for each bind parameter. What is learned from it must tell of no hidden row. */
    public QueryPlan withoutValues(String sql) {
        Environment given = binding.environment;
        StatementBinder own = new StatementBinder(
                new Environment(
                        snapshot,
                        given.user(),
                        given.settings(),
                        Collections.nCopies(SqlParser.parameterCount(sql), Optional.empty())),
                evaluator);
        QueryContext query = SqlParser.query(sql);
        own.binding.numberParameters(query);
        QueryPlan plan = new StatementVisitor(own.binding, evaluator).plan(query);
        if (own.binding.clearance.hidesRows || own.binding.clearance.masksColumns) {
            throw new GranaryException(
                    ErrorCode.INSUFFICIENT_PRIVILEGES,
                    "A query cannot be analysed for a user from whom a policy or a view hides a part of its tables");
        }
        return plan;
    }

    /** A stored query, with its names as they resolve now. */
    public ViewShape shapeOf(MaterializedView view) {
        return MaterializedViewBinder.shapeOf(binding, view);
    }

    /** The time that the NEXT of a materialized view gives now. */
    public long timeOf(String next) {
        return MaterializedViewBinder.timeOf(binding, SqlParser.expression(next));
    }

    /** A column's DEFAULT, as a query with one value. */
    public QueryPlan defaultOf(TableDefinition table, Column column) {
        return new QueryPlan(
                new Rows(List.of(List.of(new InsertBinder(binding).defaultOf(table.name(), column)))),
                List.of(column.name()));
    }
}
