package dev.granary.sql.bind;

import dev.granary.model.catalog.ApplicationContext;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Grantee;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.GrantChange;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.security.Policy.Action;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterPolicyContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterUserContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateContextContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateMaskContext;
import dev.granary.sql.grammar.OracleSqlParser.CreatePolicyContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateRoleContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateUserContext;
import dev.granary.sql.grammar.OracleSqlParser.DropContextContext;
import dev.granary.sql.grammar.OracleSqlParser.DropPolicyContext;
import dev.granary.sql.grammar.OracleSqlParser.DropRoleContext;
import dev.granary.sql.grammar.OracleSqlParser.DropUserContext;
import dev.granary.sql.grammar.OracleSqlParser.GrantPrivilegesContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.RevokePrivilegesContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Statement;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Binds the statements of the grammar Security. */
final class SecurityBinder extends OracleSqlBaseVisitor<Statement> {
    private final Binding binding;
    private final Snapshot snapshot;

    SecurityBinder(Binding binding) {
        binding.forbidParameters();
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
    }

    @Override
    public Statement visitCreateUser(CreateUserContext node) {
        return new UserBinder(binding).create(node);
    }

    @Override
    public Statement visitAlterUser(AlterUserContext node) {
        return new UserBinder(binding).alter(node);
    }

    @Override
    public Statement visitDropUser(DropUserContext node) {
        return new UserBinder(binding).drop(node);
    }

    /** As in Oracle, whoever creates a role holds it WITH ADMIN OPTION, unless they could grant it anyway. */
    @Override
    public Statement visitCreateRole(CreateRoleContext node) {
        String role = Syntax.name(node.identifier());
        Rights caller = binding.clearance.reader;
        if (node.IF() != null
                && Grantee.of(snapshot, role).filter(Grantee::role).isPresent()) {
            return define();
        }
        Change create = new GrantChange.CreateRole(role);
        return caller.has(SystemPrivilege.GRANT_ANY_ROLE)
                ? define(create)
                : define(create, new GrantChange.SetRole(caller.user(), role, true));
    }

    @Override
    public Statement visitDropRole(DropRoleContext node) {
        String role = Syntax.name(node.identifier());
        if (!binding.clearance.reader.administers(role)) {
            binding.clearance.reader.require(SystemPrivilege.DROP_ANY_ROLE);
        }
        return node.IF() != null && Grantee.of(snapshot, role).isEmpty()
                ? define()
                : define(new GrantChange.DropRole(role));
    }

    @Override
    public Statement visitGrantPrivileges(GrantPrivilegesContext node) {
        return new GrantBinder(binding, node.privileges(), node.grantees()).grant(node.option);
    }

    @Override
    public Statement visitRevokePrivileges(RevokePrivilegesContext node) {
        return new GrantBinder(binding, node.privileges(), node.grantees()).revoke(node.CASCADE() != null);
    }

    @Override
    public Statement visitCreateContext(CreateContextContext node) {
        String setter = Syntax.at(
                        node.identifier(1).start, () -> Grantee.named(snapshot, Syntax.name(node.identifier(1))))
                .grantee();
        return define(new ObjectChange.PutObject(
                new ApplicationContext(ObjectName.global(ContextBinder.namespace(node.identifier(0))), setter),
                node.REPLACE() != null));
    }

    @Override
    public Statement visitDropContext(DropContextContext node) {
        String name = ContextBinder.namespace(node.identifier());
        ApplicationContext context = ApplicationContext.of(snapshot, name)
                .orElseThrow(() ->
                        Syntax.error(node.identifier(), ErrorCode.INVALID_IDENTIFIER, "There is no context " + name));
        return define(new ObjectChange.DropObject(context.namespace(), context.name()));
    }

    @Override
    public Statement visitCreatePolicy(CreatePolicyContext node) {
        Set<Action> actions =
                node.policyAction().isEmpty() ? EnumSet.allOf(Action.class) : EnumSet.noneOf(Action.class);
        node.policyAction()
                .forEach(action -> actions.add(Action.valueOf(action.getText().toUpperCase(Locale.ROOT))));
        if (actions.contains(Action.UPDATE)) {
            actions.add(Action.UPDATE_CHECK);
        }
        return define(new PolicyChanges(binding, node.qualifiedName(), false)
                .addRows(
                        Syntax.name(node.identifier()),
                        Syntax.source(node.expression()),
                        actions,
                        true,
                        node.REPLACE() != null));
    }

    @Override
    public Statement visitCreateMask(CreateMaskContext node) {
        PolicyChanges table = new PolicyChanges(binding, node.qualifiedName(), true);
        Map<Column, String> values = new HashMap<>();
        for (IdentifierContext column : node.identifierList().identifier()) {
            values.put(
                    Syntax.at(column.start, () -> table.column(Syntax.name(column))),
                    node.mask == null ? "NULL" : Syntax.source(node.mask));
        }
        return define(table.addMask(
                Syntax.name(node.identifier()),
                node.expression() == null ? "FALSE" : Syntax.source(node.expression()),
                values,
                true,
                node.REPLACE() != null));
    }

    @Override
    public Statement visitAlterPolicy(AlterPolicyContext node) {
        return define(new PolicyChanges(binding, node.qualifiedName(), node.MASK() != null)
                .enable(Syntax.name(node.identifier()), node.ENABLE() != null));
    }

    @Override
    public Statement visitDropPolicy(DropPolicyContext node) {
        PolicyChanges table = new PolicyChanges(binding, node.qualifiedName(), node.MASK() != null);
        String name = Syntax.name(node.identifier());
        return node.IF() != null && !table.has(name) ? define() : define(table.drop(name));
    }

    private static Statement define(Change... changes) {
        return new Statement.Define(List.of(changes));
    }
}
