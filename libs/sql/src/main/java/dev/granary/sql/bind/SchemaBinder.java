package dev.granary.sql.bind;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.catalog.ObjectGrants;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Sequence;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.View;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.GrantChange;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.schema.Comments;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterSequenceContext;
import dev.granary.sql.grammar.OracleSqlParser.CommentOnContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateSequenceContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateSynonymContext;
import dev.granary.sql.grammar.OracleSqlParser.DropIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.DropSequenceContext;
import dev.granary.sql.grammar.OracleSqlParser.DropSynonymContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameObjectContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameTableContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.AlterSequence;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.statement.Statement;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Binds the statements of the grammar Schema. */
final class SchemaBinder extends OracleSqlBaseVisitor<Statement> {
    private static final int MAX_COMMENT_BYTES = 4000;

    private final Binding binding;
    private final Snapshot snapshot;
    private final SchemaDraft schema;

    SchemaBinder(Binding binding) {
        binding.forbidParameters();
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
        this.schema = new SchemaDraft(snapshot);
    }

    @Override
    public Statement visitAlterDefinition(AlterDefinitionContext node) {
        return external(node.qualifiedName())
                .map(table -> new ExternalColumnsBinder(table).bind(node.alteration()))
                .orElseGet(() -> new AlterTableBinder(binding, table(node.qualifiedName())).bind(node.alteration()));
    }

    @Override
    public Statement visitRenameTable(RenameTableContext node) {
        return rename(
                external(node.qualifiedName())
                        .map(ExternalTable::name)
                        .orElseGet(() -> table(node.qualifiedName()).name()),
                node.identifier());
    }

    @Override
    public Statement visitRenameObject(RenameObjectContext node) {
        ObjectName from = new ObjectName(binding.schema(), Syntax.name(node.identifier(0)));
        if (!snapshot.isNameInUse(from)) {
            throw Syntax.error(node.identifier(0), ErrorCode.NOTHING_TO_RENAME, from + " does not exist");
        }
        return rename(from, node.identifier(1));
    }

    private Statement rename(ObjectName from, IdentifierContext written) {
        ObjectName to = unusedName(from.schema(), written);
        CatalogObject object =
                snapshot.object(Namespace.RELATION, from, CatalogObject.class).orElse(null);
        CatalogObject renamed;
        if (object == null) {
            schema.table(snapshot.table(from).orElseThrow().definition()).rename(to.name());
            return schema.finish();
        } else if (object instanceof Sequence) {
            return new AlterSequence(from, sequence -> sequence.named(to));
        } else if (object instanceof MiningModel model) {
            renamed = model.named(to);
        } else if (object instanceof View view) {
            renamed = view.with(to, view.comments());
        } else if (object instanceof DeclaredFunction function) {
            renamed = function.named(to);
        } else if (object instanceof ExternalTable table) {
            renamed = table.with(to, table.columns());
        } else {
            renamed = new Synonym(to, ((Synonym) object).target());
        }
        List<Change> changes = new ArrayList<>(List.of(
                new ObjectChange.PutObject(renamed, false), new ObjectChange.DropObject(Namespace.RELATION, from)));
        if (!ObjectGrants.on(snapshot, from).isEmpty()) {
            changes.add(1, new GrantChange.CopyGrants(from, to));
        }
        return new Statement.Define(changes);
    }

    @Override
    public Statement visitCommentOn(CommentOnContext node) {
        List<String> parts = Syntax.names(node.qualifiedName().identifier());
        int length = parts.size() - (node.COLUMN() == null ? 0 : 1);
        if (length < 1 || length > 2) {
            throw Syntax.error(
                    node.qualifiedName(), ErrorCode.SYNTAX_ERROR, "Write [schema.]table, or [schema.]table.column");
        }
        ObjectName name = Synonym.resolve(
                snapshot,
                new ObjectName(length == 2 ? parts.get(0) : binding.schema(), parts.get(length - 1)),
                length == 1);
        binding.clearance.reader.requireIn(name.schema(), SystemPrivilege.COMMENT_ANY_TABLE);
        String column = node.COLUMN() == null ? null : parts.get(length);
        String written = Syntax.string(node.text);
        if (written.getBytes(StandardCharsets.UTF_8).length > MAX_COMMENT_BYTES) {
            throw Syntax.error(
                    node.text, ErrorCode.LIMIT_EXCEEDED, "A comment may have at most " + MAX_COMMENT_BYTES + " bytes");
        }
        String text = written.isEmpty() ? null : written;
        Optional<Table> table = snapshot.table(name);
        if (table.isPresent()) {
            schema.table(table.get().definition()).comment(column, text);
            return schema.finish();
        }
        View view = snapshot.view(name)
                .orElseThrow(() -> snapshot.object(Namespace.RELATION, name, ExternalTable.class)
                                .isPresent()
                        ? Syntax.unsupported(node, "A comment on an external table")
                        : Syntax.error(
                                node.qualifiedName(),
                                ErrorCode.TABLE_NOT_FOUND,
                                "Table or view " + name + " does not exist"));
        if (column != null && !view.columnNames().contains(column)) {
            throw Syntax.error(
                    node.qualifiedName(), ErrorCode.INVALID_IDENTIFIER, "View " + name + " has no column " + column);
        }
        Comments comments = view.comments().with(column, text);
        return define(new ObjectChange.PutObject(view.with(name, comments), true));
    }

    @Override
    public Statement visitCreateIndex(CreateIndexContext node) {
        new IndexBinder(binding, schema).create(node.indexDefinition());
        return schema.finish();
    }

    @Override
    public Statement visitAlterIndex(AlterIndexContext node) {
        new IndexBinder(binding, schema).alter(node);
        return schema.finish();
    }

    @Override
    public Statement visitDropIndex(DropIndexContext node) {
        new IndexBinder(binding, schema).drop(node);
        return schema.finish();
    }

    @Override
    public Statement visitCreateSequence(CreateSequenceContext node) {
        ObjectName name = binding.newName(node.qualifiedName());
        if (node.IF() != null
                && snapshot.object(Namespace.RELATION, name, Sequence.class).isPresent()) {
            return define();
        }
        return define(new ObjectChange.PutObject(new SequenceOptions(node.sequenceOption()).create(name), false));
    }

    @Override
    public Statement visitAlterSequence(AlterSequenceContext node) {
        return new AlterSequence(sequence(node.qualifiedName()), new SequenceOptions(node.sequenceOption())::alter);
    }

    @Override
    public Statement visitDropSequence(DropSequenceContext node) {
        ObjectName name = Syntax.objectName(node.qualifiedName(), binding.schema());
        return node.IF() != null
                        && snapshot.object(Namespace.RELATION, name, Sequence.class)
                                .isEmpty()
                ? define()
                : define(new ObjectChange.DropObject(Namespace.RELATION, sequence(node.qualifiedName())));
    }

    @Override
    public Statement visitCreateSynonym(CreateSynonymContext node) {
        Synonym synonym = new Synonym(
                synonymName(node.qualifiedName(0), node.PUBLIC() != null),
                Syntax.objectName(node.qualifiedName(1), binding.schema()));
        Change put = new ObjectChange.PutObject(synonym, node.REPLACE() != null);
        Synonym.resolve(put.applyTo(snapshot), synonym.name(), false);
        return define(put);
    }

    @Override
    public Statement visitDropSynonym(DropSynonymContext node) {
        ObjectName name = synonymName(node.qualifiedName(), node.PUBLIC() != null);
        if (snapshot.object(Namespace.RELATION, name, Synonym.class).isPresent()) {
            return define(new ObjectChange.DropObject(Namespace.RELATION, name));
        } else if (node.IF() == null) {
            throw Syntax.error(
                    node.qualifiedName(), ErrorCode.SYNONYM_NOT_FOUND, "Synonym " + name + " does not exist");
        }
        return define();
    }

    private ObjectName synonymName(QualifiedNameContext written, boolean isPublic) {
        if (isPublic && written.identifier().size() > 1) {
            throw Syntax.error(written, ErrorCode.SYNTAX_ERROR, "A public synonym belongs to no schema");
        }
        return isPublic ? Syntax.objectName(written, Synonym.PUBLIC) : binding.newName(written);
    }

    private ObjectName sequence(QualifiedNameContext written) {
        return Syntax.at(
                written.start,
                () -> Sequence.in(snapshot, Syntax.objectName(written, binding.schema()))
                        .name());
    }

    private Optional<ExternalTable> external(QualifiedNameContext written) {
        return ExternalBinder.find(snapshot, Syntax.objectName(written, binding.schema()));
    }

    private TableDefinition table(QualifiedNameContext written) {
        return new TableResolver(binding).table(written);
    }

    private ObjectName unusedName(String owner, IdentifierContext written) {
        ObjectName name = new ObjectName(owner, Syntax.name(written));
        if (snapshot.isNameInUse(name)) {
            throw Syntax.error(written, ErrorCode.NAME_IN_USE, "The name " + name + " is already in use");
        }
        return name;
    }

    private static Statement define(Change... changes) {
        return new Statement.Define(List.of(changes));
    }
}
