package dev.granary.sql.bind;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.View;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.schema.Comments;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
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
import dev.granary.sql.grammar.OracleSqlParser.TruncateTableContext;
import dev.granary.sql.parse.Hints;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.SetKey;
import dev.granary.sql.statement.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexNode;

/** Binds each kind of statement, or hands it to its feature's binder. */
final class StatementVisitor extends OracleSqlBaseVisitor<Statement> {
    private final Binding binding;
    private final Evaluator evaluator;
    private final Snapshot snapshot;

    StatementVisitor(Binding binding, Evaluator evaluator) {
        this.binding = binding;
        this.evaluator = evaluator;
        this.snapshot = binding.environment.snapshot();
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

    QueryPlan plan(QueryContext query) {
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
