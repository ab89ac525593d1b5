package dev.granary.sql.bind;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.external.AccessParameters;
import dev.granary.sql.external.ExternalScan;
import dev.granary.sql.external.ExternalStatement;
import dev.granary.sql.external.FileNames;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterExternalTableContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateDirectoryContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.DropDirectoryContext;
import dev.granary.sql.grammar.OracleSqlParser.ExternalLimitContext;
import dev.granary.sql.grammar.OracleSqlParser.ExternalOrganizationContext;
import dev.granary.sql.grammar.OracleSqlParser.ExternalPropertyContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Binds the statements for directories and external tables. */
final class ExternalBinder extends OracleSqlBaseVisitor<Statement> {
    private static final int MAX_LOCATIONS = 10_000;
    private static final int MAX_PATH_LENGTH = 4000;

    private final Binding binding;
    private final Snapshot snapshot;

    ExternalBinder(Binding binding) {
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
    }

    static Optional<ExternalTable> find(Snapshot snapshot, ObjectName name) {
        return snapshot.object(CatalogObject.Namespace.RELATION, name, ExternalTable.class);
    }

    static Relation relation(ExternalTable table) {
        return Relation.of(
                new Supplied(new ExternalScan(table)),
                table.columns().stream().map(Column::name).toList());
    }

    static GranaryException readOnly(ParserRuleContext where, ObjectName name) {
        return Syntax.error(
                where,
                ErrorCode.EXTERNAL_TABLE_IS_READ_ONLY,
                name + " is an external table, which has no rows, storage, constraints or indexes of its own");
    }

    @Override
    public Statement visitCreateDirectory(CreateDirectoryContext node) {
        String name = ownDirectory(node.identifier());
        String path = Syntax.string(node.path);
        if (path.isEmpty() || path.length() > MAX_PATH_LENGTH) {
            throw Syntax.error(
                    node.path, ErrorCode.INVALID_PATH, "A path must have 1 to " + MAX_PATH_LENGTH + " characters");
        } else if (node.REPLACE() == null && exists(name)) {
            throw Syntax.error(node.identifier(), ErrorCode.NAME_IN_USE, "Directory " + name + " already exists");
        }
        return new ExternalStatement.CreateDirectory(
                new Directory(Directory.nameOf(name), path), node.REPLACE() != null);
    }

    @Override
    public Statement visitDropDirectory(DropDirectoryContext node) {
        if (!exists(ownDirectory(node.identifier())) && node.IF() != null) {
            return new Statement.Define(List.of());
        }
        return define(new ObjectChange.DropObject(
                CatalogObject.Namespace.DIRECTORY, Directory.nameOf(directory(node.identifier()))));
    }

    @Override
    public Statement visitAlterExternalTable(AlterExternalTableContext node) {
        ObjectName name = Syntax.objectName(node.qualifiedName(), binding.schema());
        ExternalTable table = find(snapshot, name)
                .orElseThrow(() -> Syntax.error(
                        node.qualifiedName(),
                        ErrorCode.TABLE_NOT_FOUND,
                        snapshot.isNameInUse(name)
                                ? name + " is not an external table"
                                : "Table " + name + " does not exist"));
        return define(new ObjectChange.PutObject(with(table, node.externalProperty(), List.of()), true));
    }

    /** @param source the rows to unload, if the statement has a query */
    Statement create(CreateTableContext create, ObjectName name, List<Column> columns, @Nullable Relation source) {
        ExternalOrganizationContext clause = create.externalOrganization();
        if (!create.tableProperty().isEmpty()) {
            throw Syntax.unsupported(create.tableProperty(0), "On an external table, this clause");
        } else if (columns.stream().anyMatch(column -> column.defaultSql() != null)) {
            throw Syntax.unsupported(clause, "A DEFAULT in an external table");
        }
        ExternalTable table = with(
                new ExternalTable(name, columns, driver(clause.driver), "", "", List.of(), 0),
                clause.externalProperty(),
                clause.externalLimit());
        if (table.defaultDirectory().isEmpty() || table.locations().isEmpty()) {
            throw Syntax.error(
                    clause, ErrorCode.INVALID_DEFINITION, "An external table needs a DEFAULT DIRECTORY and a LOCATION");
        } else if (source == null) {
            return define(new ObjectChange.PutObject(table, false));
        }
        requireUnloadable(table, clause);
        return new ExternalStatement.Unload(table, new QueryPlan(source.rel(), source.names()));
    }

    private static void requireUnloadable(ExternalTable table, ParserRuleContext clause) {
        if (table.driver() == ExternalTable.Driver.ORACLE_LOADER) {
            throw Syntax.error(
                    clause, ErrorCode.INVALID_DEFINITION, "To write files with AS SELECT, say TYPE ORACLE_DATAPUMP");
        }
        table.locations().forEach(location -> FileNames.requireExact(location.file()));
        Set<String> names = new HashSet<>();
        for (Column column : table.columns()) {
            if (!names.add(column.name().toUpperCase(Locale.ROOT))) {
                throw Syntax.error(
                        clause,
                        ErrorCode.DUPLICATE_COLUMN,
                        "In a Parquet file, two names cannot differ only in case; give column " + column.name()
                                + " another");
            }
        }
    }

    private ExternalTable with(
            ExternalTable table, List<ExternalPropertyContext> properties, List<ExternalLimitContext> limits) {
        String directory = table.defaultDirectory();
        String parameters = table.accessParameters();
        List<ExternalTable.Location> locations = table.locations();
        long limit = table.rejectLimit();
        ParserRuleContext where = null;
        for (ExternalPropertyContext property : properties) {
            if (property.directory != null) {
                directory = directory(property.directory);
            } else if (property.accessText() != null) {
                where = property;
                parameters = property.accessText().getChildCount() == 0 ? "" : Syntax.source(property.accessText());
            } else if (property.externalLimit() != null) {
                limit = limit(property.externalLimit());
            } else {
                locations = locations(property);
            }
        }
        for (ExternalLimitContext given : limits) {
            limit = limit(given);
        }
        ExternalTable changed = new ExternalTable(
                table.name(), table.columns(), table.driver(), directory, parameters, locations, limit);
        for (String used : changed.locations().stream()
                .map(changed::directoryOf)
                .distinct()
                .toList()) {
            for (String user : List.of(binding.definer(), table.name().schema())) {
                if (!used.equals(Directory.STAGING) && !used.isEmpty()) {
                    binding.clearance.rightsOf(user).require(Securable.ofDirectory(used), ObjectPrivilege.READ);
                }
            }
        }
        if (where != null) {
            Syntax.at(where.start, () -> checked(changed));
        }
        return changed;
    }

    private AccessParameters checked(ExternalTable table) {
        AccessParameters parameters = AccessParameters.of(table);
        FileNames.badFile(table, parameters);
        FileNames.logFile(table, parameters);
        for (AccessParameters.Output output : List.of(parameters.badFile(), parameters.logFile())) {
            String directory = output.directory();
            if (directory != null) {
                requireDirectory(directory);
            }
        }
        return parameters;
    }

    private List<ExternalTable.Location> locations(ExternalPropertyContext property) {
        if (property.externalLocation().size() > MAX_LOCATIONS) {
            throw Syntax.error(
                    property, ErrorCode.LIMIT_EXCEEDED, "A LOCATION may list at most " + MAX_LOCATIONS + " files");
        }
        return property.externalLocation().stream()
                .map(location -> new ExternalTable.Location(
                        location.identifier() == null ? null : directory(location.identifier()),
                        Syntax.at(location.file, () -> FileNames.requirePlain(Syntax.string(location.file)))))
                .toList();
    }

    private static long limit(ExternalLimitContext clause) {
        return clause.UNLIMITED() != null
                ? ExternalTable.UNLIMITED
                : Syntax.integer(clause.NUMBER_LITERAL().getSymbol(), 0, 999_999_999, "A REJECT LIMIT");
    }

    private static ExternalTable.Driver driver(@Nullable IdentifierContext written) {
        if (written == null) {
            return ExternalTable.Driver.ORACLE_LOADER;
        }
        String name = Syntax.name(written);
        return Arrays.stream(ExternalTable.Driver.values())
                .filter(driver -> driver.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Syntax.unsupported(written, "The access driver " + name));
    }

    private String directory(IdentifierContext written) {
        return Syntax.at(written.start, () -> requireDirectory(Syntax.name(written)));
    }

    private String requireDirectory(String name) {
        if (!name.equals(Directory.STAGING) && !exists(name)) {
            throw new GranaryException(ErrorCode.DIRECTORY_NOT_FOUND, "Directory " + name + " does not exist");
        }
        return name;
    }

    private boolean exists(String directory) {
        return snapshot.isNameInUse(CatalogObject.Namespace.DIRECTORY, Directory.nameOf(directory));
    }

    private static String ownDirectory(IdentifierContext written) {
        if (Syntax.name(written).equals(Directory.STAGING)) {
            throw Syntax.error(
                    written, ErrorCode.NAME_IN_USE, Directory.STAGING + " is the built-in directory of uploaded files");
        }
        return Syntax.name(written);
    }

    private static Statement define(Change change) {
        return new Statement.Define(List.of(change));
    }
}
