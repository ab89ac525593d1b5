package dev.granary.sql.bind;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.View;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.schema.Comments;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Policy;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.cube.CubeBinder;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterSessionContext;
import dev.granary.sql.grammar.OracleSqlParser.CallProceduresContext;
import dev.granary.sql.grammar.OracleSqlParser.ChangeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.ChangeSchemaContext;
import dev.granary.sql.grammar.OracleSqlParser.CommitContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateViewContext;
import dev.granary.sql.grammar.OracleSqlParser.DefineCubeContext;
import dev.granary.sql.grammar.OracleSqlParser.DefineExternalContext;
import dev.granary.sql.grammar.OracleSqlParser.DefineFunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.DefineLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.DefinePipeContext;
import dev.granary.sql.grammar.OracleSqlParser.DefineTablespaceContext;
import dev.granary.sql.grammar.OracleSqlParser.DefineViewContext;
import dev.granary.sql.grammar.OracleSqlParser.DescribeContext;
import dev.granary.sql.grammar.OracleSqlParser.DropTableContext;
import dev.granary.sql.grammar.OracleSqlParser.DropViewContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainAnalyzeContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainPlanContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierListContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertContext;
import dev.granary.sql.grammar.OracleSqlParser.LockPartitionContext;
import dev.granary.sql.grammar.OracleSqlParser.MaintainPartitionsContext;
import dev.granary.sql.grammar.OracleSqlParser.ManageWorkloadContext;
import dev.granary.sql.grammar.OracleSqlParser.MineContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.RollbackContext;
import dev.granary.sql.grammar.OracleSqlParser.SecureContext;
import dev.granary.sql.grammar.OracleSqlParser.SetKeyContext;
import dev.granary.sql.grammar.OracleSqlParser.SetResumableContext;
import dev.granary.sql.grammar.OracleSqlParser.SettingContext;
import dev.granary.sql.grammar.OracleSqlParser.StatementContext;
import dev.granary.sql.grammar.OracleSqlParser.StopSessionContext;
import dev.granary.sql.grammar.OracleSqlParser.TruncateTableContext;
import dev.granary.sql.kafka.BatchRows;
import dev.granary.sql.mview.ViewShape;
import dev.granary.sql.parse.Hints;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.SetKey;
import dev.granary.sql.statement.Signature;
import dev.granary.sql.statement.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
public final class StatementBinder extends OracleSqlBaseVisitor<Statement> {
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
            return statement.accept(this);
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
        QueryPlan plan = own.plan(query);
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

    @Override
    public Statement visitChangeSchema(ChangeSchemaContext node) {
        return node.schemaStatement().accept(new SchemaBinder(binding));
    }

    @Override
    public Statement visitSecure(SecureContext node) {
        return node.securityStatement().accept(new SecurityBinder(binding));
    }

    @Override
    public Statement visitManageWorkload(ManageWorkloadContext node) {
        return node.workloadStatement().accept(new WorkloadBinder(snapshot));
    }

    @Override
    public Statement visitMine(MineContext node) {
        return node.miningStatement().accept(new MiningBinder(binding));
    }

    @Override
    public Statement visitDefineView(DefineViewContext node) {
        return node.viewStatement().accept(new MaterializedViewBinder(binding));
    }

    @Override
    public Statement visitDefineCube(DefineCubeContext node) {
        return node.cubeStatement().accept(new CubeBinder(new TextBinder(binding, Surroundings.NONE)));
    }

    @Override
    public Statement visitQueryStatement(QueryStatementContext node) {
        return new Statement.Select(plan(node.query()));
    }

    @Override
    public Statement visitExplainAnalyze(ExplainAnalyzeContext node) {
        return new Statement.ExplainAnalyze(plan(node.query()));
    }

    @Override
    public Statement visitInsert(InsertContext node) {
        return new InsertBinder(binding).bind(node);
    }

    @Override
    public Statement visitChangeRows(ChangeRowsContext node) {
        return node.dmlStatement().accept(new DmlBinder(binding));
    }

    @Override
    public Statement visitExplainPlan(ExplainPlanContext node) {
        Statement explained = visit(node.statement());
        if (explained instanceof Statement.Select select) {
            return new Statement.Explain("SELECT STATEMENT", select.query());
        } else if (explained instanceof Statement.Insert insert) {
            return new Statement.Explain("INSERT INTO " + insert.table().name().name(), insert.rows());
        } else if (explained instanceof Modification change) {
            return new Statement.Explain(change.operation(), change.rows());
        } else if (explained instanceof Statement.CreateTableAs create) {
            return new Statement.Explain("CREATE TABLE " + create.table().name().name(), create.rows());
        }
        throw Syntax.error(node.statement(), ErrorCode.SYNTAX_ERROR, "Only a statement that has a query has a plan");
    }

    @Override
    public Statement visitCreateTable(CreateTableContext node) {
        binding.forbidParameters();
        ObjectName name = binding.newName(node.qualifiedName());
        if (node.IF() != null
                && (snapshot.table(name).isPresent()
                        || ExternalBinder.find(snapshot, name).isPresent())) {
            return new Statement.Define(List.of());
        }
        requireUnused(name, node.qualifiedName());
        return new TableBinder(binding).bind(node, name);
    }

    @Override
    public Statement visitMaintainPartitions(MaintainPartitionsContext node) {
        return PartitionMaintenanceBinder.bind(binding, node.partitionStatement());
    }

    @Override
    public Statement visitLockPartition(LockPartitionContext node) {
        return PartitionMaintenanceBinder.lock(binding, node.lockStatement());
    }

    @Override
    public Statement visitDefineExternal(DefineExternalContext node) {
        return node.externalStatement().accept(new ExternalBinder(binding));
    }

    @Override
    public Statement visitDropTable(DropTableContext node) {
        ObjectName name = Syntax.objectName(node.qualifiedName(), binding.schema());
        if (ExternalBinder.find(snapshot, name).isPresent()) {
            return define(new ObjectChange.DropObject(CatalogObject.Namespace.RELATION, name));
        } else if (node.IF() != null && snapshot.table(name).isEmpty()) {
            return new Statement.Define(List.of());
        }
        TableDefinition table = new TableResolver(binding).table(node.qualifiedName());
        if (MaterializedView.of(snapshot, table.id()).isPresent()) {
            throw Syntax.error(
                    node.qualifiedName(),
                    ErrorCode.MUST_DROP_MATERIALIZED_VIEW,
                    name + " holds a materialized view; use DROP MATERIALIZED VIEW");
        }
        return new SchemaDraft(snapshot)
                .finishDropping(List.of(table), node.CASCADE() != null, List.of(new Change.DropTable(table.id())));
    }

    @Override
    public Statement visitTruncateTable(TruncateTableContext node) {
        return define(new Change.TruncateTable(tableId(node.qualifiedName())));
    }

    @Override
    public Statement visitCreateView(CreateViewContext node) {
        binding.forbidParameters();
        ObjectName name = binding.newName(node.qualifiedName());
        if (node.REPLACE() == null || snapshot.view(name).isEmpty()) {
            requireUnused(name, node.qualifiedName());
        }
        Map<Integer, List<String>> stars = new HashMap<>();
        Relation relation = binding.view(name, node.query(), stars);
        IdentifierListContext list = node.identifierList();
        List<String> names = relation.renamed(list).names();
        TableBinder.requireDistinct(names, i -> list == null ? node.query() : list.identifier(i));
        return define(new ObjectChange.PutObject(
                new View(name, names, relation.names(), stars, Syntax.source(node.query()), Comments.NONE),
                node.REPLACE() != null));
    }

    @Override
    public Statement visitDropView(DropViewContext node) {
        ObjectName name = Syntax.objectName(node.qualifiedName(), binding.schema());
        if (snapshot.view(name).isPresent()) {
            return define(new ObjectChange.DropObject(CatalogObject.Namespace.RELATION, name));
        } else if (node.IF() == null) {
            throw Syntax.error(node.qualifiedName(), ErrorCode.TABLE_NOT_FOUND, "View " + name + " does not exist");
        }
        return new Statement.Define(List.of());
    }

    @Override
    public Statement visitDefineTablespace(DefineTablespaceContext node) {
        return node.tablespaceStatement().accept(new TablespaceBinder(snapshot));
    }

    @Override
    public Statement visitDefineFunction(DefineFunctionContext node) {
        return node.functionStatement().accept(new TableFunctionBinder(binding));
    }

    @Override
    public Statement visitDefinePipe(DefinePipeContext node) {
        return node.kafkaStatement().accept(new KafkaBinder(binding));
    }

    @Override
    public Statement visitSetKey(SetKeyContext node) {
        return new SetKey(
                node.keyStatement().FORCE() != null && node.keyStatement().KEYSTORE() == null);
    }

    @Override
    public Statement visitSetResumable(SetResumableContext node) {
        return TablespaceBinder.resumable(node.resumableStatement());
    }

    @Override
    public Statement visitDefineLink(DefineLinkContext node) {
        return node.linkStatement().accept(new LinkBinder(binding));
    }

    @Override
    public Statement visitDescribe(DescribeContext node) {
        return new DictionaryBinder(binding).describe(node.describeStatement());
    }

    @Override
    public Statement visitCallProcedures(CallProceduresContext node) {
        return new ProcedureBinder(binding, evaluator).bind(node.procedureStatement());
    }

    @Override
    public Statement visitCommit(CommitContext node) {
        return Statement.EndTransaction.COMMIT;
    }

    @Override
    public Statement visitRollback(RollbackContext node) {
        return Statement.EndTransaction.ROLLBACK;
    }

    @Override
    public Statement visitAlterSession(AlterSessionContext node) {
        SessionSettings settings = binding.environment.settings();
        for (SettingContext setting : node.setting()) {
            SessionSettings before = settings;
            String value = setting.STRING() == null ? setting.stop.getText() : Syntax.string(setting.stop);
            String name = Syntax.name(setting.name);
            settings = Syntax.at(
                    setting.start,
                    () -> name.equals("CURRENT_SCHEMA")
                            ? before.withContext(
                                    SessionSettings.CURRENT_SCHEMA,
                                    Account.named(snapshot, setting.word == null ? value : Syntax.name(setting.word))
                                            .user())
                            : before.with(name, value));
        }
        return new Statement.AlterSession(settings);
    }

    private QueryPlan plan(QueryContext query) {
        Relation relation = new QueryBinder(binding).bind(query, Surroundings.NONE);
        List<RexNode> results = Expressions.columns(
                        relation.rel(), relation.names().size())
                .stream()
                .map(binding.conversions::toResult)
                .toList();
        return new QueryPlan(Relations.project(relation.rel(), results), relation.names(), Hints.in(query));
    }

    private long tableId(QualifiedNameContext name) {
        return new TableResolver(binding).table(name).id();
    }

    private void requireUnused(ObjectName name, QualifiedNameContext written) {
        if (snapshot.isNameInUse(name)) {
            throw Syntax.error(written, ErrorCode.NAME_IN_USE, "The name " + name + " is already in use");
        }
    }

    private static Statement define(Change change) {
        return new Statement.Define(List.of(change));
    }
}
