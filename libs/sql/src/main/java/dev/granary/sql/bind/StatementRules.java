package dev.granary.sql.bind;

import static dev.granary.model.security.SystemPrivilege.ALTER_ANY_INDEX;
import static dev.granary.model.security.SystemPrivilege.ALTER_ANY_MATERIALIZED_VIEW;
import static dev.granary.model.security.SystemPrivilege.ALTER_ANY_SEQUENCE;
import static dev.granary.model.security.SystemPrivilege.ALTER_ANY_TABLE;
import static dev.granary.model.security.SystemPrivilege.ALTER_TABLESPACE;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_CONTEXT;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_DIMENSION;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_DIRECTORY;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_INDEX;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_MATERIALIZED_VIEW;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_SEQUENCE;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_SYNONYM;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_TABLE;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_VIEW;
import static dev.granary.model.security.SystemPrivilege.CREATE_DATABASE_LINK;
import static dev.granary.model.security.SystemPrivilege.CREATE_DIMENSION;
import static dev.granary.model.security.SystemPrivilege.CREATE_MATERIALIZED_VIEW;
import static dev.granary.model.security.SystemPrivilege.CREATE_PUBLIC_DATABASE_LINK;
import static dev.granary.model.security.SystemPrivilege.CREATE_PUBLIC_SYNONYM;
import static dev.granary.model.security.SystemPrivilege.CREATE_ROLE;
import static dev.granary.model.security.SystemPrivilege.CREATE_SEQUENCE;
import static dev.granary.model.security.SystemPrivilege.CREATE_SESSION;
import static dev.granary.model.security.SystemPrivilege.CREATE_SYNONYM;
import static dev.granary.model.security.SystemPrivilege.CREATE_TABLE;
import static dev.granary.model.security.SystemPrivilege.CREATE_TABLESPACE;
import static dev.granary.model.security.SystemPrivilege.CREATE_USER;
import static dev.granary.model.security.SystemPrivilege.CREATE_VIEW;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_CONTEXT;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_DIMENSION;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_DIRECTORY;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_INDEX;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_MATERIALIZED_VIEW;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_SEQUENCE;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_SYNONYM;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_TABLE;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_VIEW;
import static dev.granary.model.security.SystemPrivilege.DROP_PUBLIC_DATABASE_LINK;
import static dev.granary.model.security.SystemPrivilege.DROP_PUBLIC_SYNONYM;
import static dev.granary.model.security.SystemPrivilege.DROP_TABLESPACE;
import static dev.granary.model.security.SystemPrivilege.DROP_USER;

import dev.granary.model.catalog.Snapshot;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.grammar.OracleSqlParser.ActivatePlanContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterCaptureContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterConsumerGroupContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterDataFileContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterExternalTableContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterFeedContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterMaterializedViewContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterParallelContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterPolicyContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterSequenceContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterSessionContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterTablespaceContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterUserContext;
import dev.granary.sql.grammar.OracleSqlParser.CommentOnContext;
import dev.granary.sql.grammar.OracleSqlParser.CommitContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateCaptureContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateConsumerGroupContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateContextContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateCubeContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateDimensionContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateDirectoryContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateFeedContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateFunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateMaskContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateMaterializedViewContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateMiningModelContext;
import dev.granary.sql.grammar.OracleSqlParser.CreatePolicyContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateResourcePlanContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateRoleContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateSequenceContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateSynonymContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTablespaceContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTopicContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateUserContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateViewContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateViewLogContext;
import dev.granary.sql.grammar.OracleSqlParser.DeleteRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.DescribeStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.DropConsumerGroupContext;
import dev.granary.sql.grammar.OracleSqlParser.DropContextContext;
import dev.granary.sql.grammar.OracleSqlParser.DropCubeContext;
import dev.granary.sql.grammar.OracleSqlParser.DropDimensionContext;
import dev.granary.sql.grammar.OracleSqlParser.DropDirectoryContext;
import dev.granary.sql.grammar.OracleSqlParser.DropFunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.DropIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.DropLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.DropMaterializedViewContext;
import dev.granary.sql.grammar.OracleSqlParser.DropMiningModelContext;
import dev.granary.sql.grammar.OracleSqlParser.DropPipeContext;
import dev.granary.sql.grammar.OracleSqlParser.DropPolicyContext;
import dev.granary.sql.grammar.OracleSqlParser.DropResourcePlanContext;
import dev.granary.sql.grammar.OracleSqlParser.DropRoleContext;
import dev.granary.sql.grammar.OracleSqlParser.DropSequenceContext;
import dev.granary.sql.grammar.OracleSqlParser.DropSynonymContext;
import dev.granary.sql.grammar.OracleSqlParser.DropTableContext;
import dev.granary.sql.grammar.OracleSqlParser.DropTablespaceContext;
import dev.granary.sql.grammar.OracleSqlParser.DropTopicContext;
import dev.granary.sql.grammar.OracleSqlParser.DropUserContext;
import dev.granary.sql.grammar.OracleSqlParser.DropViewContext;
import dev.granary.sql.grammar.OracleSqlParser.DropViewLogContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainAnalyzeContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainPlanContext;
import dev.granary.sql.grammar.OracleSqlParser.GrantPrivilegesContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertManyContext;
import dev.granary.sql.grammar.OracleSqlParser.KeyStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.LockStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.MergeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.ProcedureStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.RebuildCubeContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameObjectContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameTableContext;
import dev.granary.sql.grammar.OracleSqlParser.ResumableStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.RevokePrivilegesContext;
import dev.granary.sql.grammar.OracleSqlParser.RollbackContext;
import dev.granary.sql.grammar.OracleSqlParser.RollbackToSavepointContext;
import dev.granary.sql.grammar.OracleSqlParser.SavepointContext;
import dev.granary.sql.grammar.OracleSqlParser.StatementContext;
import dev.granary.sql.grammar.OracleSqlParser.StopSessionContext;
import dev.granary.sql.grammar.OracleSqlParser.TruncateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.UpdateRowsContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Procedures;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;

/**
 * The privilege that each kind of statement needs, which is checked before it is bound. What a statement only reads is
 * checked as its names are resolved. A kind without a rule is refused.
 */
final class StatementRules {
    private final Map<Class<?>, Consumer<ParserRuleContext>> rules = new HashMap<>();
    private final Binding binding;
    private final Snapshot snapshot;
    private final Rights user;
    private final ObjectChecks checks;

    private StatementRules(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.user = binding.clearance.reader;
        this.checks = new ObjectChecks(binding);
        ofRows();
        ofTables();
        ofOtherObjects();
        ofTheWarehouse();
        ofKafka();
    }

    static void check(Binding binding, StatementContext statement) {
        ParserRuleContext kind = kindOf(statement);
        if (!binding.environment.trusted() && !(kind instanceof QueryStatementContext)) {
            Objects.requireNonNull(
                            new StatementRules(binding).rules.get(kind.getClass()),
                            kind.getClass().getSimpleName())
                    .accept(kind);
        }
    }

    /** The statement itself, without the rule that only names its feature. */
    static ParserRuleContext kindOf(StatementContext statement) {
        return statement.getChildCount() == 1
                        && statement.getChild(0) instanceof ParserRuleContext inner
                        && !(inner instanceof QueryContext)
                ? inner
                : statement;
    }

    private void ofRows() {
        forAnyone(
                ExplainAnalyzeContext.class,
                DescribeStatementContext.class,
                CommitContext.class,
                RollbackContext.class,
                SavepointContext.class,
                RollbackToSavepointContext.class,
                AlterSessionContext.class,
                AlterParallelContext.class,
                ResumableStatementContext.class);
        rule(ExplainPlanContext.class, node -> check(binding, node.statement()));
        rule(InsertContext.class, node -> checks.onTable(node.tableName(), ObjectPrivilege.INSERT));
        rule(InsertManyContext.class, checks::insertMany);
        rule(UpdateRowsContext.class, checks::update);
        rule(DeleteRowsContext.class, checks::delete);
        rule(MergeRowsContext.class, checks::merge);
        rule(LockStatementContext.class, checks::lock);
        rule(
                ProcedureStatementContext.class,
                node -> node.procedureCall()
                        .forEach(call ->
                                Syntax.run(call.start, () -> Procedures.require(ProcedureBinder.nameOf(call), user))));
    }

    private void ofTables() {
        rule(CreateTableContext.class, node -> checks.create(node.qualifiedName(), CREATE_TABLE, CREATE_ANY_TABLE));
        rule(DropTableContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_TABLE));
        rule(TruncateTableContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_TABLE));
        rule(RenameTableContext.class, node -> checks.alter(node.qualifiedName()));
        rule(AlterExternalTableContext.class, node -> checks.owned(node.qualifiedName(), ALTER_ANY_TABLE));
        rule(AlterDefinitionContext.class, checks::redefine);
        rule(PartitionStatementContext.class, checks::maintain);
        rule(RenameObjectContext.class, node -> user.requireIn(binding.schema(), ALTER_ANY_TABLE));
        rule(CreateIndexContext.class, node -> {
            QualifiedNameContext name = node.indexDefinition().table;
            checks.granted(new TableResolver(binding).target(name), ObjectPrivilege.INDEX, CREATE_ANY_INDEX)
                    .filter(table -> node.indexDefinition().UNIQUE() != null)
                    .ifPresent(table -> checks.whole(table, true));
        });
        rule(AlterIndexContext.class, node -> checks.owned(node.qualifiedName(), ALTER_ANY_INDEX));
        rule(DropIndexContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_INDEX));
        checkedByBinder(CommentOnContext.class, CreateViewLogContext.class, DropViewLogContext.class);
    }

    private void ofOtherObjects() {
        rule(CreateViewContext.class, node -> checks.create(node.qualifiedName(), CREATE_VIEW, CREATE_ANY_VIEW));
        rule(DropViewContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_VIEW));
        rule(CreateMaterializedViewContext.class, node -> {
            checks.create(node.qualifiedName(), CREATE_MATERIALIZED_VIEW, CREATE_ANY_MATERIALIZED_VIEW);
            snapshot.table(checks.nameOf(node.qualifiedName()))
                    .filter(table -> !node.prebuiltTable().isEmpty())
                    .ifPresent(table -> checks.whole(table.definition(), true));
        });
        rule(
                AlterMaterializedViewContext.class,
                node -> checks.owned(node.qualifiedName(), ALTER_ANY_MATERIALIZED_VIEW));
        rule(DropMaterializedViewContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_MATERIALIZED_VIEW));
        rule(
                CreateCubeContext.class,
                node -> checks.create(node.qualifiedName(), CREATE_MATERIALIZED_VIEW, CREATE_ANY_MATERIALIZED_VIEW));
        rule(RebuildCubeContext.class, node -> checks.owned(node.qualifiedName(), ALTER_ANY_MATERIALIZED_VIEW));
        rule(DropCubeContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_MATERIALIZED_VIEW));
        rule(
                CreateDimensionContext.class,
                node -> checks.create(node.qualifiedName(), CREATE_DIMENSION, CREATE_ANY_DIMENSION));
        rule(DropDimensionContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_DIMENSION));
        rule(
                CreateMiningModelContext.class,
                node -> checks.create(
                        node.qualifiedName(),
                        SystemPrivilege.CREATE_MINING_MODEL,
                        SystemPrivilege.CREATE_ANY_MINING_MODEL));
        rule(
                DropMiningModelContext.class,
                node -> checks.owned(node.qualifiedName(), SystemPrivilege.DROP_ANY_MINING_MODEL));
        rule(
                CreateSequenceContext.class,
                node -> checks.create(node.qualifiedName(), CREATE_SEQUENCE, CREATE_ANY_SEQUENCE));
        rule(
                AlterSequenceContext.class,
                node -> checks.granted(checks.nameOf(node.qualifiedName()), ObjectPrivilege.ALTER, ALTER_ANY_SEQUENCE));
        rule(
                CreateFunctionContext.class,
                node -> checks.create(
                        node.qualifiedName(), SystemPrivilege.ALTER_SYSTEM, SystemPrivilege.ALTER_SYSTEM));
        rule(DropFunctionContext.class, node -> checks.owned(node.qualifiedName(), SystemPrivilege.ALTER_SYSTEM));
        rule(DropSequenceContext.class, node -> checks.owned(node.qualifiedName(), DROP_ANY_SEQUENCE));
        rule(CreateSynonymContext.class, node -> {
            if (node.PUBLIC() != null) {
                user.require(CREATE_PUBLIC_SYNONYM);
            } else {
                checks.create(node.qualifiedName(0), CREATE_SYNONYM, CREATE_ANY_SYNONYM);
            }
        });
        rule(DropSynonymContext.class, node -> {
            if (node.PUBLIC() != null) {
                user.require(DROP_PUBLIC_SYNONYM);
            } else {
                checks.owned(node.qualifiedName(), DROP_ANY_SYNONYM);
            }
        });
        rule(
                CreateLinkContext.class,
                node -> user.require(node.PUBLIC() != null ? CREATE_PUBLIC_DATABASE_LINK : CREATE_DATABASE_LINK));
        rule(
                AlterLinkContext.class,
                node -> user.require(node.PUBLIC() != null ? CREATE_PUBLIC_DATABASE_LINK : CREATE_DATABASE_LINK));
        rule(
                DropLinkContext.class,
                node -> user.require(node.PUBLIC() != null ? DROP_PUBLIC_DATABASE_LINK : CREATE_SESSION));
    }

    private void ofTheWarehouse() {
        needs(CREATE_ANY_DIRECTORY, CreateDirectoryContext.class);
        needs(DROP_ANY_DIRECTORY, DropDirectoryContext.class);
        needs(CREATE_TABLESPACE, CreateTablespaceContext.class);
        needs(ALTER_TABLESPACE, AlterTablespaceContext.class, AlterDataFileContext.class);
        needs(SystemPrivilege.ADMINISTER_KEY_MANAGEMENT, KeyStatementContext.class);
        needs(DROP_TABLESPACE, DropTablespaceContext.class);
        needs(
                SystemPrivilege.ADMINISTER_RESOURCE_MANAGER,
                CreateConsumerGroupContext.class,
                AlterConsumerGroupContext.class,
                DropConsumerGroupContext.class,
                CreateResourcePlanContext.class,
                DropResourcePlanContext.class);
        needs(SystemPrivilege.ALTER_SYSTEM, ActivatePlanContext.class, StopSessionContext.class);
        needs(CREATE_USER, CreateUserContext.class);
        needs(DROP_USER, DropUserContext.class);
        needs(CREATE_ROLE, CreateRoleContext.class);
        needs(CREATE_ANY_CONTEXT, CreateContextContext.class);
        needs(DROP_ANY_CONTEXT, DropContextContext.class);
        checkedByBinder(
                AlterUserContext.class,
                DropRoleContext.class,
                GrantPrivilegesContext.class,
                RevokePrivilegesContext.class,
                CreatePolicyContext.class,
                CreateMaskContext.class,
                AlterPolicyContext.class,
                DropPolicyContext.class);
    }

    private void ofKafka() {
        needs(SystemPrivilege.ADMINISTER_TOPICS, CreateTopicContext.class, DropTopicContext.class);
        checkedByBinder(CreateFeedContext.class, CreateCaptureContext.class);
        rule(AlterFeedContext.class, node -> checks.owned(node.qualifiedName(), SystemPrivilege.ADMINISTER_TOPICS));
        rule(AlterCaptureContext.class, node -> checks.owned(node.qualifiedName(), SystemPrivilege.ADMINISTER_TOPICS));
        rule(DropPipeContext.class, node -> checks.owned(node.qualifiedName(), SystemPrivilege.ADMINISTER_TOPICS));
    }

    private <T extends ParserRuleContext> void rule(Class<T> kind, Consumer<T> rule) {
        rules.put(kind, node -> rule.accept(kind.cast(node)));
    }

    private void needs(SystemPrivilege privilege, Class<?>... kinds) {
        Stream.of(kinds).forEach(kind -> rules.put(kind, node -> user.require(privilege)));
    }

    private void forAnyone(Class<?>... kinds) {
        needs(CREATE_SESSION, kinds);
    }

    /** For statements whose privilege depends on what their words turn out to name. */
    private void checkedByBinder(Class<?>... kinds) {
        forAnyone(kinds);
    }
}
