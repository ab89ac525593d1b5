package dev.granary.sql.bind;

import static dev.granary.model.security.SystemPrivilege.ALTER_ANY_TABLE;
import static dev.granary.model.security.SystemPrivilege.DROP_ANY_TABLE;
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
import dev.granary.sql.grammar.OracleSqlParser.AlterDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.AssignmentsContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
import dev.granary.sql.grammar.OracleSqlParser.DeleteRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.DmlTargetContext;
import dev.granary.sql.grammar.OracleSqlParser.DropPartitionsContext;
import dev.granary.sql.grammar.OracleSqlParser.ExchangePartitionContext;
import dev.granary.sql.grammar.OracleSqlParser.InsertManyContext;
import dev.granary.sql.grammar.OracleSqlParser.LockStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.MergeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyDefaultsContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyPartitionContext;
import dev.granary.sql.grammar.OracleSqlParser.ModifyStorageContext;
import dev.granary.sql.grammar.OracleSqlParser.MoveRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionOperationContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.ScoringContext;
import dev.granary.sql.grammar.OracleSqlParser.TableNameContext;
import dev.granary.sql.grammar.OracleSqlParser.TruncatePartitionsContext;
import dev.granary.sql.grammar.OracleSqlParser.UpdateRowsContext;
import dev.granary.sql.parse.Syntax;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.antlr.v4.runtime.tree.Trees;

/** Checks the user's privileges on the objects that a statement names, for {@link StatementRules}. */
final class ObjectChecks {
    /** Words of an ALTER TABLE whose success or error can tell what the rows hold. */
    private static final Set<Integer> TESTING_ROWS =
            Set.of(OracleSqlLexer.CHECK, OracleSqlLexer.MODIFY, OracleSqlLexer.ENABLE, OracleSqlLexer.VALIDATE);

    private final Binding binding;
    private final Snapshot snapshot;
    private final Rights user;

    ObjectChecks(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.user = binding.clearance.reader;
    }

    void insertMany(InsertManyContext node) {
        descendants(node, DmlTargetContext.class).forEach(into -> onTable(into.tableName(), ObjectPrivilege.INSERT));
    }

    void update(UpdateRowsContext node) {
        TableDefinition table = onTable(node.dmlTarget().tableName(), ObjectPrivilege.UPDATE);
        if (node.where != null || node.errorLogging() != null || tellsOfRows(node.assignments(), table)) {
            onTable(node.dmlTarget().tableName(), ObjectPrivilege.SELECT);
        }
    }

    void delete(DeleteRowsContext node) {
        onTable(node.dmlTarget().tableName(), ObjectPrivilege.DELETE);
        if (node.where != null || node.errorLogging() != null) {
            onTable(node.dmlTarget().tableName(), ObjectPrivilege.SELECT);
        }
    }

    void lock(LockStatementContext node) {
        QualifiedNameContext name = node.tableName().qualifiedName();
        if (user.has(LOCK_ANY_TABLE)) {
            return;
        }
        Securable table = Securable.of(seenTable(name));
        if (Stream.of(ObjectPrivilege.INSERT, ObjectPrivilege.DELETE, ObjectPrivilege.ALTER)
                .noneMatch(privilege -> user.may(table, privilege))) {
            user.require(table, ObjectPrivilege.UPDATE);
        }
    }

    void redefine(AlterDefinitionContext node) {
        alter(node.qualifiedName()).ifPresent(table -> {
            whole(table, true);
            if (descendants(node, TerminalNode.class)
                    .anyMatch(word -> TESTING_ROWS.contains(word.getSymbol().getType()))) {
                user.require(Securable.of(table), ObjectPrivilege.SELECT);
            }
        });
    }

    void merge(MergeRowsContext node) {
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

    void maintain(PartitionStatementContext node) {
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

    TableDefinition onTable(TableNameContext written, ObjectPrivilege privilege) {
        TableDefinition table = seenTable(written.qualifiedName());
        Syntax.run(written.start, () -> binding.require(Securable.of(table), privilege));
        return table;
    }

    private TableDefinition seenTable(QualifiedNameContext written) {
        TableResolver resolver = new TableResolver(binding);
        resolver.seen(written, "Table");
        return resolver.table(written);
    }

    void create(QualifiedNameContext written, SystemPrivilege own, SystemPrivilege any) {
        if (!user.has(any) && nameOf(written).schema().equals(user.user())) {
            user.require(own);
        }
        owned(written, any);
    }

    void owned(QualifiedNameContext written, SystemPrivilege any) {
        String schema = nameOf(written).schema();
        user.requireIn(schema, any);
        if (schema.equals(StagedFile.SCHEMA)) {
            throw user.lacks("any privilege in " + schema + ", which holds the staged files");
        }
        binding.clearance.confidential |= Rights.isProtected(snapshot, schema);
    }

    Optional<TableDefinition> alter(QualifiedNameContext written) {
        return granted(nameOf(written), ObjectPrivilege.ALTER, ALTER_ANY_TABLE);
    }

    /** The refusal is the same whether or not the object exists. Returns it if it is a table. */
    Optional<TableDefinition> granted(ObjectName name, ObjectPrivilege privilege, SystemPrivilege any) {
        if (Securable.named(snapshot, name)
                .filter(object -> user.may(object, privilege))
                .isEmpty()) {
            user.requireIn(name.schema(), any);
        }
        return snapshot.table(name).map(Table::definition);
    }

    void whole(TableDefinition table, boolean orAdministers) {
        new PolicyBinder(binding).requireWhole(table, orAdministers);
    }

    ObjectName nameOf(QualifiedNameContext written) {
        return Syntax.objectName(written, binding.schema());
    }

    private static <T> Stream<T> descendants(ParserRuleContext node, Class<T> kind) {
        return Trees.getDescendants(node).stream().filter(kind::isInstance).map(kind::cast);
    }
}
