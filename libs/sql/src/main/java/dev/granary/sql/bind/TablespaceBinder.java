package dev.granary.sql.bind;

import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Tablespace;
import dev.granary.model.catalog.Tablespace.DataFile;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.TablespaceChange;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterDataFileContext;
import dev.granary.sql.grammar.OracleSqlParser.AlterTablespaceContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTablespaceContext;
import dev.granary.sql.grammar.OracleSqlParser.DropTablespaceContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.ResumableStatementContext;
import dev.granary.sql.grammar.OracleSqlParser.TablespaceActionContext;
import dev.granary.sql.grammar.OracleSqlParser.TablespaceDefaultsContext;
import dev.granary.sql.grammar.OracleSqlParser.TablespacePropertyContext;
import dev.granary.sql.parse.Redaction;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.session.Resumable;
import dev.granary.sql.statement.SetResumable;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Binds CREATE and ALTER TABLESPACE, ALTER DATABASE DATAFILE and DROP TABLESPACE. */
final class TablespaceBinder extends OracleSqlBaseVisitor<Statement> {
    private static final Statement NOTHING = new Statement.Define(List.of());

    private final Snapshot snapshot;

    TablespaceBinder(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    @Override
    public Statement visitCreateTablespace(CreateTablespaceContext node) {
        String name = Syntax.name(node.identifier());
        if (node.IF() != null && Tablespaces.find(snapshot, name).isPresent()) {
            return NOTHING;
        }
        boolean offline = false;
        Compression compression = null;
        for (TablespacePropertyContext property : node.tablespaceProperty()) {
            offline = property.OFFLINE() != null || (offline && property.ONLINE() == null);
            compression = compression(property.tablespaceDefaults(), compression);
        }
        long id = ThreadLocalRandom.current().nextLong(Tablespace.DEFAULT_ID + 1, Long.MAX_VALUE);
        List<DataFile> files = new DataFiles(snapshot).added(name, List.of(), node.dataFile());
        return define(new TablespaceChange.CreateTablespace(new Tablespace(
                id,
                Tablespace.nameOf(name),
                false,
                offline,
                files,
                compression,
                EncryptionClauses.ofTablespace(node.tablespaceProperty()))));
    }

    @Override
    public Statement visitAlterTablespace(AlterTablespaceContext node) {
        Tablespace old = named(node.identifier());
        TablespaceActionContext action = node.tablespaceAction();
        if (action.READ() != null && old.offline()) {
            throw Syntax.error(
                    action,
                    ErrorCode.TABLESPACE_OFFLINE,
                    "Tablespace " + old.name().name() + " is offline; bring it ONLINE first");
        } else if (old.encryption() == null && EncryptionClauses.saysEncrypt(action.tablespaceDefaults())) {
            throw Syntax.error(
                    action,
                    ErrorCode.NOT_SUPPORTED,
                    "A tablespace cannot be encrypted afterwards; MOVE its tables to one that is");
        }
        return define(new TablespaceChange.AlterTablespace(
                old,
                new Tablespace(
                        old.id(),
                        action.RENAME() == null ? old.name() : Tablespace.nameOf(Syntax.name(action.identifier())),
                        action.READ() == null ? old.readOnly() : action.ONLY() != null,
                        action.OFFLINE() != null || (old.offline() && action.ONLINE() == null),
                        files(old, action),
                        compression(action.tablespaceDefaults(), old.compression()),
                        old.encryption())));
    }

    @Override
    public Statement visitAlterDataFile(AlterDataFileContext node) {
        String name = Syntax.string(node.STRING().getSymbol());
        Tablespace old = new DataFiles(snapshot)
                .ownerOf(name)
                .orElseThrow(() -> noFile(node.STRING().getSymbol(), "The warehouse"));
        List<DataFile> files = grown(old).stream()
                .map(file -> file.name().equals(name) ? DataFiles.changed(file, node.fileChange()) : file)
                .toList();
        return define(new TablespaceChange.AlterTablespace(
                old,
                new Tablespace(
                        old.id(),
                        old.name(),
                        old.readOnly(),
                        old.offline(),
                        files,
                        old.compression(),
                        old.encryption())));
    }

    @Override
    public Statement visitDropTablespace(DropTablespaceContext node) {
        if (node.IF() != null
                && Tablespaces.find(snapshot, Syntax.name(node.identifier())).isEmpty()) {
            return NOTHING;
        }
        Tablespace tablespace = named(node.identifier());
        if (tablespace.id() == Tablespace.DEFAULT_ID) {
            throw Syntax.error(
                    node.identifier(), ErrorCode.INVALID_DEFINITION, "The default tablespace cannot be dropped");
        }
        List<Change> changes = new ArrayList<>();
        List<TableDefinition> tables = List.of();
        if (node.CONTENTS() != null) {
            tables = snapshot.tables().values().stream()
                    .map(Table::definition)
                    .filter(table -> table.partitioning().partitions().stream()
                            .anyMatch(leaf -> Tablespaces.idOf(leaf.tablespaceId()) == tablespace.id()))
                    .toList();
            List<Long> tableIds = tables.stream().map(TableDefinition::id).toList();
            changes.add(new TablespaceChange.RequireContained(tablespace.id(), tableIds));
            tableIds.forEach(tableId -> changes.add(new Change.DropTable(tableId)));
        }
        changes.add(new TablespaceChange.DropTablespace(tablespace.id()));
        return new SchemaDraft(snapshot).finishDropping(tables, node.CASCADE() != null, changes);
    }

    static Statement resumable(ResumableStatementContext node) {
        if (node.DISABLE() != null) {
            return new SetResumable(null);
        }
        return new SetResumable(new Resumable(
                node.TIMEOUT() == null
                        ? Resumable.DEFAULT_TIMEOUT_SECONDS
                        : Syntax.integer(node.NUMBER_LITERAL().getSymbol(), 1, 999_999_999, "TIMEOUT"),
                node.STRING() == null
                        ? null
                        : Redaction.cut(Syntax.string(node.STRING().getSymbol()), 4000)));
    }

    private List<DataFile> files(Tablespace old, TablespaceActionContext action) {
        String name = old.name().name();
        if (action.ADD() != null) {
            return new DataFiles(snapshot).added(name, old.files(), action.dataFile());
        } else if (action.DROP() != null) {
            String dropped = Syntax.string(action.STRING().getSymbol());
            List<DataFile> kept = old.files().stream()
                    .filter(file -> !file.name().equals(dropped))
                    .toList();
            if (kept.size() == old.files().size()) {
                throw noFile(action.STRING().getSymbol(), "Tablespace " + name);
            } else if (kept.isEmpty()) {
                throw Syntax.error(
                        action, ErrorCode.INVALID_DEFINITION, "A tablespace's only datafile cannot be dropped");
            }
            return kept;
        } else if (action.fileChange() == null) {
            return old.files();
        } else if (old.files().size() > 1) {
            throw Syntax.error(
                    action,
                    ErrorCode.INVALID_DEFINITION,
                    "Tablespace " + name + " has several datafiles; name one with ALTER DATABASE DATAFILE");
        }
        return List.of(DataFiles.changed(grown(old).get(0), action.fileChange()));
    }

    private List<DataFile> grown(Tablespace tablespace) {
        return tablespace.filesHolding(snapshot.space().of(tablespace.id()).bytes());
    }

    private Tablespace named(IdentifierContext name) {
        return Syntax.at(name.start, () -> Tablespaces.named(snapshot, Syntax.name(name)));
    }

    private static @Nullable Compression compression(
            @Nullable TablespaceDefaultsContext defaults, @Nullable Compression otherwise) {
        return defaults == null || defaults.compression() == null
                ? otherwise
                : TableBinder.compression(defaults.compression());
    }

    private static GranaryException noFile(Token name, String owner) {
        return Syntax.error(
                name, ErrorCode.DATA_FILE_NOT_FOUND, owner + " has no datafile '" + Syntax.string(name) + "'");
    }

    private static Statement define(Change change) {
        return new Statement.Define(List.of(change));
    }
}
