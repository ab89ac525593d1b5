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
import static dev.granary.model.security.SystemPrivilege.LOCK_ANY_TABLE;

import com.google.common.collect.Iterables;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.StagedFile;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.grammar.OracleSqlLexer;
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
import dev.granary.sql.grammar.OracleSqlParser.AssignmentsContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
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
import dev.granary.sql.grammar.OracleSqlParser.DmlTargetContext;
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
import dev.granary.sql.grammar.OracleSqlParser.DropPartitionsContext;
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
import dev.granary.sql.grammar.OracleSqlParser.ExchangePartitionContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainAnalyzeContext;
import dev.granary.sql.grammar.OracleSqlParser.ExplainPlanContext;
import dev.granary.sql.grammar.OracleSqlParser.GrantPrivilegesContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertManyContext;
import dev.granary.sql.grammar.OracleSqlParser.KeyStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.LockStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.MergeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyDefaultsContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyPartitionContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyStorageContext;
import dev.granary.sql.grammar.OracleSqlParser.MoveRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionOperationContext;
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
import dev.granary.sql.grammar.OracleSqlParser.ScoringContext;
import dev.granary.sql.grammar.OracleSqlParser.StatementContext;
import dev.granary.sql.grammar.OracleSqlParser.StopSessionContext;
import dev.granary.sql.grammar.OracleSqlParser.TableNameContext;
import dev.granary.sql.grammar.OracleSqlParser.TruncatePartitionsContext;
import dev.granary.sql.grammar.OracleSqlParser.TruncateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.UpdateRowsContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Procedures;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.antlr.v4.runtime.tree.Trees;

/**
 * The privilege that each kind of statement needs, which is checked before it is bound. What a statement only reads is
 * checked as its names are resolved. A kind without a rule is refused.
 */
final class StatementRules {
    /** Words of an ALTER TABLE whose success or error can tell what the rows hold. */
    private static final Set<Integer> TESTING_ROWS =
            Set.of(OracleSqlLexer.CHECK, OracleSqlLexer.MODIFY, OracleSqlLexer.ENABLE, OracleSqlLexer.VALIDATE);

    private final Map<Class<?>, Consumer<ParserRuleContext>> rules = new HashMap<>();
    private final Binding binding;
    private final Snapshot snapshot;
    private final Rights user;

    private StatementRules(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.user = binding.clearance.reader;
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
        rule(InsertContext.class, node -> onTable(node.tableName(), ObjectPrivilege.INSERT));
        rule(
                InsertManyContext.class,
                node -> descendants(node, DmlTargetContext.class)
                        .forEach(into -> onTable(into.tableName(), ObjectPrivilege.INSERT)));
        rule(UpdateRowsContext.class, node -> {
            TableDefinition table = onTable(node.dmlTarget().tableName(), ObjectPrivilege.UPDATE);
            if (node.where != null || node.errorLogging() != null || tellsOfRows(node.assignments(), table)) {
                onTable(node.dmlTarget().tableName(), ObjectPrivilege.SELECT);
            }
        });
        rule(DeleteRowsContext.class, node -> {
            onTable(node.dmlTarget().tableName(), ObjectPrivilege.DELETE);
            if (node.where != null || node.errorLogging() != null) {
                onTable(node.dmlTarget().tableName(), ObjectPrivilege.SELECT);
            }
        });
        rule(MergeRowsContext.class, this::merge);
        rule(LockStatementContext.class, node -> {
            QualifiedNameContext name = node.tableName().qualifiedName();
            if (user.has(LOCK_ANY_TABLE)) {
                return;
            }
            Securable table = Securable.of(seenTable(name));
            if (Stream.of(ObjectPrivilege.INSERT, ObjectPrivilege.DELETE, ObjectPrivilege.ALTER)
                    .noneMatch(privilege -> user.may(table, privilege))) {
                user.require(table, ObjectPrivilege.UPDATE);
            }
        });
        rule(
                ProcedureStatementContext.class,
                node -> node.procedureCall()
                        .forEach(call ->
                                Syntax.run(call.start, () -> Procedures.require(ProcedureBinder.nameOf(call), user))));
    }

    private void ofTables() {
        rule(CreateTableContext.class, node -> create(node.qualifiedName(), CREATE_TABLE, CREATE_ANY_TABLE));
        rule(DropTableContext.class, node -> owned(node.qualifiedName(), DROP_ANY_TABLE));
        rule(TruncateTableContext.class, node -> owned(node.qualifiedName(), DROP_ANY_TABLE));
        rule(RenameTableContext.class, node -> alter(node.qualifiedName()));
        rule(AlterExternalTableContext.class, node -> owned(node.qualifiedName(), ALTER_ANY_TABLE));
        rule(
                AlterDefinitionContext.class,
                node -> alter(node.qualifiedName()).ifPresent(table -> {
                    whole(table, true);
                    if (descendants(node, TerminalNode.class)
                            .anyMatch(word ->
                                    TESTING_ROWS.contains(word.getSymbol().getType()))) {
                        user.require(Securable.of(table), ObjectPrivilege.SELECT);
                    }
                }));
        rule(PartitionStatementContext.class, this::maintain);
        rule(RenameObjectContext.class, node -> user.requireIn(binding.schema(), ALTER_ANY_TABLE));
        rule(CreateIndexContext.class, node -> {
            QualifiedNameContext name = node.indexDefinition().table;
            granted(new TableResolver(binding).target(name), ObjectPrivilege.INDEX, CREATE_ANY_INDEX)
                    .filter(table -> node.indexDefinition().UNIQUE() != null)
                    .ifPresent(table -> whole(table, true));
        });
        rule(AlterIndexContext.class, node -> owned(node.qualifiedName(), ALTER_ANY_INDEX));
        rule(DropIndexContext.class, node -> owned(node.qualifiedName(), DROP_ANY_INDEX));
        checkedByBinder(CommentOnContext.class, CreateViewLogContext.class, DropViewLogContext.class);
    }

    private void ofOtherObjects() {
        rule(CreateViewContext.class, node -> create(node.qualifiedName(), CREATE_VIEW, CREATE_ANY_VIEW));
        rule(DropViewContext.class, node -> owned(node.qualifiedName(), DROP_ANY_VIEW));
        rule(CreateMaterializedViewContext.class, node -> {
            create(node.qualifiedName(), CREATE_MATERIALIZED_VIEW, CREATE_ANY_MATERIALIZED_VIEW);
            snapshot.table(nameOf(node.qualifiedName()))
                    .filter(table -> !node.prebuiltTable().isEmpty())
                    .ifPresent(table -> whole(table.definition(), true));
        });
        rule(AlterMaterializedViewContext.class, node -> owned(node.qualifiedName(), ALTER_ANY_MATERIALIZED_VIEW));
        rule(DropMaterializedViewContext.class, node -> owned(node.qualifiedName(), DROP_ANY_MATERIALIZED_VIEW));
        rule(
                CreateCubeContext.class,
                node -> create(node.qualifiedName(), CREATE_MATERIALIZED_VIEW, CREATE_ANY_MATERIALIZED_VIEW));
        rule(RebuildCubeContext.class, node -> owned(node.qualifiedName(), ALTER_ANY_MATERIALIZED_VIEW));
        rule(DropCubeContext.class, node -> owned(node.qualifiedName(), DROP_ANY_MATERIALIZED_VIEW));
        rule(CreateDimensionContext.class, node -> {
            create(node.qualifiedName(), CREATE_DIMENSION, CREATE_ANY_DIMENSION);
        });
        rule(DropDimensionContext.class, node -> owned(node.qualifiedName(), DROP_ANY_DIMENSION));
        rule(
                CreateMiningModelContext.class,
                node -> create(
                        node.qualifiedName(),
                        SystemPrivilege.CREATE_MINING_MODEL,
                        SystemPrivilege.CREATE_ANY_MINING_MODEL));
        rule(DropMiningModelContext.class, node -> owned(node.qualifiedName(), SystemPrivilege.DROP_ANY_MINING_MODEL));
        rule(CreateSequenceContext.class, node -> create(node.qualifiedName(), CREATE_SEQUENCE, CREATE_ANY_SEQUENCE));
        rule(
                AlterSequenceContext.class,
                node -> granted(nameOf(node.qualifiedName()), ObjectPrivilege.ALTER, ALTER_ANY_SEQUENCE));
        rule(
                CreateFunctionContext.class,
                node -> create(node.qualifiedName(), SystemPrivilege.ALTER_SYSTEM, SystemPrivilege.ALTER_SYSTEM));
        rule(DropFunctionContext.class, node -> owned(node.qualifiedName(), SystemPrivilege.ALTER_SYSTEM));
        rule(DropSequenceContext.class, node -> owned(node.qualifiedName(), DROP_ANY_SEQUENCE));
        rule(CreateSynonymContext.class, node -> {
            if (node.PUBLIC() != null) {
                user.require(CREATE_PUBLIC_SYNONYM);
            } else {
                create(node.qualifiedName(0), CREATE_SYNONYM, CREATE_ANY_SYNONYM);
            }
        });
        rule(DropSynonymContext.class, node -> {
            if (node.PUBLIC() != null) {
                user.require(DROP_PUBLIC_SYNONYM);
            } else {
                owned(node.qualifiedName(), DROP_ANY_SYNONYM);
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
        rule(AlterFeedContext.class, node -> owned(node.qualifiedName(), SystemPrivilege.ADMINISTER_TOPICS));
        rule(AlterCaptureContext.class, node -> owned(node.qualifiedName(), SystemPrivilege.ADMINISTER_TOPICS));
        rule(DropPipeContext.class, node -> owned(node.qualifiedName(), SystemPrivilege.ADMINISTER_TOPICS));
    }

    private void merge(MergeRowsContext node) {
        TableNameContext table = node.dmlTarget().tableName();
        if (node.mergeUpdate() != null) {
            onTable(table, ObjectPrivilege.UPDATE);
        }
        if (node.mergeUpdate() != null && node.mergeUpdate().deleted != null) {
            onTable(table, ObjectPrivilege.DELETE);
        }
        if (node.mergeInsert() != null) {
            onTable(table, ObjectPrivilege.INSERT);
        }
        onTable(table, ObjectPrivilege.SELECT);
    }

    private void maintain(PartitionStatementContext node) {
        PartitionOperationContext operation = node.partitionOperation();
        boolean onlyStorage = operation instanceof MoveRowsContext
                || operation instanceof ModifyStorageContext
                || operation instanceof ModifyPartitionContext
                || operation instanceof ModifyDefaultsContext;
        if (onlyStorage && user.has(ALTER_ANY_TABLE)) {
            return;
        }
        Optional<TableDefinition> table = alter(node.qualifiedName());
        if (operation instanceof DropPartitionsContext || operation instanceof TruncatePartitionsContext) {
            granted(nameOf(node.qualifiedName()), ObjectPrivilege.DELETE, DROP_ANY_TABLE);
        } else if (operation instanceof ExchangePartitionContext exchange) {
            // Each table's rows become the other's.
            Stream.concat(table.stream(), alter(exchange.qualifiedName()).stream())
                    .forEach(side -> {
                        Stream.of(ObjectPrivilege.SELECT, ObjectPrivilege.INSERT, ObjectPrivilege.DELETE)
                                .forEach(privilege -> binding.require(Securable.of(side), privilege));
                        whole(side, false);
                    });
        }
    }

    /** Whether a SET clause reads a column, or could be refused for one that it leaves alone. */
    private static boolean tellsOfRows(AssignmentsContext set, TableDefinition table) {
        return descendants(set, ScoringContext.class).findAny().isPresent()
                || descendants(set, QualifiedNameContext.class)
                        .anyMatch(name -> table.column(Syntax.name(Iterables.getLast(name.identifier())))
                                .filter(column -> name.getParent() instanceof ColumnReferenceContext
                                        || table.partitioning().keyColumnIds().contains(column.id()))
                                .isPresent());
    }

    private TableDefinition onTable(TableNameContext written, ObjectPrivilege privilege) {
        TableDefinition table = seenTable(written.qualifiedName());
        Syntax.run(written.start, () -> binding.require(Securable.of(table), privilege));
        return table;
    }

    private TableDefinition seenTable(QualifiedNameContext written) {
        TableResolver resolver = new TableResolver(binding);
        resolver.seen(written, "Table");
        return resolver.table(written);
    }

    private void create(QualifiedNameContext written, SystemPrivilege own, SystemPrivilege any) {
        if (!user.has(any) && nameOf(written).schema().equals(user.user())) {
            user.require(own);
        }
        owned(written, any);
    }

    private void owned(QualifiedNameContext written, SystemPrivilege any) {
        String schema = nameOf(written).schema();
        user.requireIn(schema, any);
        if (schema.equals(StagedFile.SCHEMA)) {
            throw user.lacks("any privilege in " + schema + ", which holds the staged files");
        }
        binding.clearance.confidential |= Rights.isProtected(snapshot, schema);
    }

    private Optional<TableDefinition> alter(QualifiedNameContext written) {
        return granted(nameOf(written), ObjectPrivilege.ALTER, ALTER_ANY_TABLE);
    }

    /** The refusal is the same whether or not the object exists. Returns it if it is a table. */
    private Optional<TableDefinition> granted(ObjectName name, ObjectPrivilege privilege, SystemPrivilege any) {
        if (Securable.named(snapshot, name)
                .filter(object -> user.may(object, privilege))
                .isEmpty()) {
            user.requireIn(name.schema(), any);
        }
        return snapshot.table(name).map(Table::definition);
    }

    private void whole(TableDefinition table, boolean orAdministers) {
        new PolicyBinder(binding).requireWhole(table, orAdministers);
    }

    private ObjectName nameOf(QualifiedNameContext written) {
        return Syntax.objectName(written, binding.schema());
    }

    private static <T> Stream<T> descendants(ParserRuleContext node, Class<T> kind) {
        return Trees.getDescendants(node).stream().filter(kind::isInstance).map(kind::cast);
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
