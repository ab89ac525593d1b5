package dev.granary.sql.bind;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.ObjectChange;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.AtLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.DropLinkContext;
import dev.granary.sql.grammar.OracleSqlParser.LinkLoginContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.link.LinkAddress;
import dev.granary.sql.link.RemoteScan;
import dev.granary.sql.link.RemoteTable;
import dev.granary.sql.parse.Redaction;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.Statement;
import java.util.List;
import java.util.Optional;

/** Binds CREATE and DROP DATABASE LINK, and tables that are read through a link. */
final class LinkBinder extends OracleSqlBaseVisitor<Statement> {

    private final Binding binding;
    private final Snapshot snapshot;

    LinkBinder(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
    }

    @Override
    public Statement visitCreateLink(CreateLinkContext node) {
        ObjectName name = linkName(node.PUBLIC() != null, node.qualifiedName());
        if (find(name).isPresent()) {
            if (node.IF() != null) {
                return new Statement.Define(List.of());
            }
            throw Syntax.error(
                    node.qualifiedName(), ErrorCode.NAME_IN_USE, "Database link " + name.name() + " already exists");
        }
        String address = Syntax.string(node.STRING().getSymbol());
        if (!LinkAddress.isAlias(address)) {
            Syntax.run(
                    node.STRING().getSymbol(),
                    () -> binding.environment
                            .remote()
                            .requireAllowed(LinkAddress.parse(address), binding.clearance.reader));
        }
        return put(name, node.linkLogin(), address, System.currentTimeMillis(), false);
    }

    @Override
    public Statement visitAlterLink(AlterLinkContext node) {
        ObjectName name = linkName(node.PUBLIC() != null, node.qualifiedName());
        DatabaseLink old = find(name).orElseThrow(() -> missing(node.qualifiedName()));
        return put(name, node.linkLogin(), old.address(), old.createdMillis(), true);
    }

    private static Statement put(
            ObjectName name, LinkLoginContext login, String address, long createdMillis, boolean replace) {
        String password = UserBinder.password(login.password());
        DatabaseLink link = new DatabaseLink(name, Syntax.name(login.user), password, address, createdMillis);
        return new Statement.Define(List.of(new ObjectChange.PutObject(link, replace)));
    }

    @Override
    public Statement visitDropLink(DropLinkContext node) {
        ObjectName name = linkName(node.PUBLIC() != null, node.qualifiedName());
        if (find(name).isPresent()) {
            return new Statement.Define(
                    List.of(new ObjectChange.DropObject(CatalogObject.Namespace.DATABASE_LINK, name)));
        } else if (node.IF() == null) {
            throw missing(node.qualifiedName());
        }
        return new Statement.Define(List.of());
    }

    Relation table(QualifiedNameContext written, AtLinkContext at) {
        String linkName = nameOf(at.qualifiedName());
        DatabaseLink link = find(new ObjectName(binding.definer(), linkName))
                .or(() -> find(new ObjectName(DatabaseLink.PUBLIC, linkName)))
                .orElseThrow(() -> missing(at.qualifiedName()));
        ObjectName name = Syntax.objectName(written, "");
        binding.clearance.uses.add(new Footprint.Use(
                "SELECT",
                new ObjectName(name.schema(), Redaction.cut(name.name() + "@" + linkName, Syntax.MAX_NAME_LENGTH))));
        if (!link.name().schema().equals(DatabaseLink.PUBLIC)
                && !link.name().schema().equals(binding.clearance.reader.user())) {
            binding.clearance.borrowed++;
        }
        RemoteTable table =
                Syntax.at(written.start, () -> binding.environment.remote().describe(link, name));
        return Relation.of(
                new Supplied(new RemoteScan(table, List.of())),
                table.columns().stream().map(RemoteTable.Column::name).toList());
    }

    private ObjectName linkName(boolean isPublic, QualifiedNameContext written) {
        return new ObjectName(isPublic ? DatabaseLink.PUBLIC : binding.definer(), nameOf(written));
    }

    private Optional<DatabaseLink> find(ObjectName name) {
        return snapshot.object(CatalogObject.Namespace.DATABASE_LINK, name, DatabaseLink.class);
    }

    /** The dots are part of the name, as in SRC.EXAMPLE.COM. */
    private static String nameOf(QualifiedNameContext written) {
        return String.join(".", Syntax.names(written.identifier()));
    }

    private static GranaryException missing(QualifiedNameContext written) {
        return Syntax.error(written, ErrorCode.LINK_NOT_FOUND, "Database link " + nameOf(written) + " does not exist");
    }
}
