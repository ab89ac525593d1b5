package dev.granary.sql.bind;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Dimension;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.MaterializedView.Method;
import dev.granary.model.catalog.MaterializedView.Refresh;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.TimeZones;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.AlterMaterializedViewContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateDimensionContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateMaterializedViewContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateViewLogContext;
import dev.granary.sql.grammar.OracleSqlParser.DropDimensionContext;
import dev.granary.sql.grammar.OracleSqlParser.DropMaterializedViewContext;
import dev.granary.sql.grammar.OracleSqlParser.DropViewLogContext;
import dev.granary.sql.grammar.OracleSqlParser.PrebuiltTableContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.RefreshOptionContext;
import dev.granary.sql.grammar.OracleSqlParser.ValueContext;
import dev.granary.sql.grammar.OracleSqlParser.ViewOptionContext;
import dev.granary.sql.mview.FastRefresh;
import dev.granary.sql.mview.ViewShape;
import dev.granary.sql.mview.ViewStatement;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Statement;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** Binds the statements of the grammar Views. */
final class MaterializedViewBinder extends OracleSqlBaseVisitor<Statement> {
    private static final Statement NOTHING = new Statement.Define(List.of());

    private final Binding binding;
    private final Snapshot snapshot;

    MaterializedViewBinder(Binding binding) {
        binding.forbidParameters();
        this.binding = binding;
        this.snapshot = binding.environment.snapshot();
    }

    /** Binds a stored query as its owner wrote it, whoever asks. */
    static ViewShape shapeOf(Binding asking, MaterializedView view) {
        Snapshot snapshot = asking.environment.snapshot();
        TableDefinition table = snapshot.table(view.tableId()).definition();
        SessionSettings settings = SessionSettings.DEFAULT;
        for (Map.Entry<String, String> setting : view.query().settings().entrySet()) {
            settings = settings.with(setting.getKey(), setting.getValue());
        }
        Binding own = asking.asOwner(table.name().schema(), settings);
        try {
            RelNode rows = own.view(
                            table.name(),
                            SqlParser.query(view.query().sql()),
                            new HashMap<>(view.query().stars()))
                    .rel();
            List<SqlType.Kind> stored = view.query().columnIds().stream()
                    .flatMap(id -> table.columns().stream().filter(column -> column.id() == id))
                    .map(column -> column.type().kind())
                    .toList();
            if (!stored.equals(Types.of(rows).stream().map(SqlType::kind).toList())
                    || stored.size() < view.query().columnIds().size()) {
                throw new GranaryException(ErrorCode.INVALID_VIEW, "its query no longer has the columns of its table");
            }
            ViewShape shape = new ViewShape(rows, own.resolved, asking.evaluator);
            if (shape.tableIds().contains(table.id())) {
                throw new GranaryException(ErrorCode.INVALID_VIEW, "its query reads its own table");
            }
            if (own.clearance.hidesRows) {
                // A refresh has no fence against errors from the rows that the view leaves out.
                throw own.clearance.reader.lacks("SELECT on the tables behind a view that its query reads");
            }
            requireRights(view, shape, own.clearance.reader, snapshot);
            return shape;
        } catch (GranaryException failure) {
            if (failure.code().fault() != ErrorCode.Fault.USER || failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
            throw new GranaryException(
                    ErrorCode.INVALID_VIEW,
                    "Materialized view " + table.name() + " is not valid: " + failure.getMessage(),
                    failure);
        }
    }

    /** These options give a view a part in the queries and commits of other schemas. */
    private static void requireRights(MaterializedView view, ViewShape shape, Rights owner, Snapshot snapshot) {
        boolean foreign = shape.tableIds().stream()
                .anyMatch(id -> !snapshot.table(id).definition().name().schema().equals(owner.user()));
        if (foreign && view.rewrite()) {
            owner.require(SystemPrivilege.GLOBAL_QUERY_REWRITE);
        }
        if (foreign && view.refresh().onCommit()) {
            owner.require(SystemPrivilege.ON_COMMIT_REFRESH);
        }
    }

    /** In milliseconds. */
    static long timeOf(Binding binding, ParserRuleContext written) {
        RexNode time = binding.conversions.toDatetime(
                TimeZones.comparable(ExpressionBinder.standalone(binding, Clause.constant("a schedule"))
                        .bind(written)));
        if (binding.evaluator.evaluate(List.of(time)).get(0) instanceof Datum.Moment moment) {
            return moment.value().toInstant(ZoneOffset.UTC).toEpochMilli();
        }
        throw Syntax.error(written, ErrorCode.INVALID_ARGUMENT, "A schedule needs a time, not NULL");
    }

    /** A refresh finds what changed by comparing segments, so a log has nothing to hold. */
    @Override
    public Statement visitCreateViewLog(CreateViewLogContext node) {
        TableDefinition table = new TableResolver(binding).source(node.qualifiedName());
        node.loggedItem().stream()
                .filter(item -> item.identifierList() != null)
                .forEach(item -> TableBinder.columnsNamed(item.identifierList(), table.columns()));
        return NOTHING;
    }

    @Override
    public Statement visitDropViewLog(DropViewLogContext node) {
        new TableResolver(binding).source(node.qualifiedName());
        return NOTHING;
    }

    @Override
    public Statement visitCreateMaterializedView(CreateMaterializedViewContext node) {
        ObjectName name = binding.newName(node.qualifiedName());
        boolean prebuilt = !node.prebuiltTable().isEmpty();
        if (node.IF() != null && find(name).isPresent()) {
            return NOTHING;
        } else if (find(name).isPresent() || (!prebuilt && snapshot.isNameInUse(name))) {
            throw Syntax.error(node.qualifiedName(), ErrorCode.NAME_IN_USE, "The name " + name + " is already in use");
        } else if (prebuilt
                && !(node.tableProperty().isEmpty() && node.buildTime().isEmpty())) {
            throw Syntax.error(
                    node.prebuiltTable(0),
                    ErrorCode.INVALID_DEFINITION,
                    "A prebuilt table has its own rows and storage already");
        }
        Map<Integer, List<String>> stars = new HashMap<>();
        Binding own = binding.asOwner(name.schema(), binding.environment.settings());
        Relation relation = own.view(name, node.query(), stars).renamed(node.identifierList());
        binding.clearance.uses.addAll(own.clearance.uses);
        TableBinder.requireDistinct(
                relation.names(), i -> node.identifierList() == null ? node.query() : node.identifierList());
        if (relation.names().size() > TableBinder.MAX_COLUMNS) {
            throw Syntax.error(
                    node, ErrorCode.LIMIT_EXCEEDED, "A table may have at most " + TableBinder.MAX_COLUMNS + " columns");
        }
        List<Column> columns = IntStream.range(0, relation.names().size())
                .mapToObj(i -> new Column(
                        i + 1,
                        relation.names().get(i),
                        TableBinder.selectedType(relation, i, node.query()),
                        false,
                        null))
                .toList();
        TableDefinition table = prebuilt
                ? new TableResolver(binding).table(node.qualifiedName())
                : new PartitionBinder(binding).apply(node.tableProperty(), TableDefinition.plain(name, columns));
        MaterializedView.Query query = new MaterializedView.Query(
                Syntax.source(node.query()),
                stars,
                columns.stream()
                        .map(column -> prebuilt ? counterpart(column, table, node.prebuiltTable(0)) : column.id())
                        .toList(),
                binding.environment.settings().dates().byName());
        MaterializedView view = changeBy(
                        node.viewOption(), new ViewShape(relation.rel(), List.of(), binding.evaluator), name.schema())
                .apply(new MaterializedView(table.id(), query, Refresh.USUAL, prebuilt, false));
        return new ViewStatement.Create(
                view, prebuilt ? null : table, node.buildTime().stream().anyMatch(time -> time.DEFERRED() != null));
    }

    @Override
    public Statement visitAlterMaterializedView(AlterMaterializedViewContext node) {
        MaterializedView view = require(node.qualifiedName());
        if (node.CONSIDER() != null) {
            return new ViewStatement.ConsiderFresh(view.tableId());
        }
        // Without the options, which may be what its owner no longer has the privileges for.
        ViewShape shape = shapeOf(binding, node.COMPILE() != null ? view : view.with(Refresh.USUAL, false));
        return node.COMPILE() != null
                ? NOTHING
                : new ViewStatement.Alter(
                        view.tableId(),
                        changeBy(node.viewOption(), shape, view.nameIn(snapshot).schema()));
    }

    @Override
    public Statement visitDropMaterializedView(DropMaterializedViewContext node) {
        if (node.IF() != null
                && find(Syntax.objectName(node.qualifiedName(), binding.schema()))
                        .isEmpty()) {
            return NOTHING;
        }
        MaterializedView view = require(node.qualifiedName());
        if (!view.prebuilt() && node.PRESERVE() == null) {
            return new SchemaDraft(snapshot)
                    .finishDropping(
                            List.of(snapshot.table(view.tableId()).definition()),
                            false,
                            List.of(new Change.DropTable(view.tableId())));
        }
        new PolicyBinder(binding).requireWhole(snapshot.table(view.tableId()).definition(), true);
        return new ViewStatement.Detach(view.tableId());
    }

    @Override
    public Statement visitCreateDimension(CreateDimensionContext node) {
        Dimension dimension =
                new DimensionBinder(binding).bind(binding.newName(node.qualifiedName()), node.dimensionParts());
        return new Statement.Define(List.of(new ObjectChange.PutObject(dimension, false)));
    }

    @Override
    public Statement visitDropDimension(DropDimensionContext node) {
        ObjectName name = Syntax.objectName(node.qualifiedName(), binding.schema());
        if (snapshot.isNameInUse(Namespace.DIMENSION, name)) {
            return new Statement.Define(List.of(new ObjectChange.DropObject(Namespace.DIMENSION, name)));
        } else if (node.IF() == null) {
            throw Syntax.error(
                    node.qualifiedName(), ErrorCode.DIMENSION_NOT_FOUND, "Dimension " + name + " does not exist");
        }
        return NOTHING;
    }

    private static int counterpart(Column wanted, TableDefinition table, PrebuiltTableContext clause) {
        Column column = table.column(wanted.name())
                .orElseThrow(() -> Syntax.error(
                        clause,
                        ErrorCode.PREBUILT_TABLE_MISMATCH,
                        "Table " + table.name() + " has no column " + wanted.name()));
        boolean sameKind = column.type().kind() == wanted.type().kind();
        if (!sameKind || (clause.WITH() == null && !ViewShape.holds(column.type(), wanted.type()))) {
            throw Syntax.error(
                    clause,
                    ErrorCode.PREBUILT_TABLE_MISMATCH,
                    "Column %s of %s is a %s, but the query gives a %s%s"
                            .formatted(
                                    column.name(),
                                    table.name(),
                                    column.type(),
                                    wanted.type(),
                                    sameKind ? "; add WITH REDUCED PRECISION" : ""));
        }
        return column.id();
    }

    private UnaryOperator<MaterializedView> changeBy(List<ViewOptionContext> options, ViewShape shape, String owner) {
        return original -> {
            MaterializedView view = original;
            for (ViewOptionContext option : options) {
                if (option.ENABLE() != null && shape.volatility().isPresent()) {
                    throw Syntax.error(
                            option,
                            ErrorCode.CANNOT_ENABLE_REWRITE,
                            "No query can be rewritten to this view, as it depends on "
                                    + shape.volatility().get());
                }
                view = option.REWRITE() != null
                        ? view.with(view.refresh(), option.ENABLE() != null)
                        : view.with(
                                option.NEVER() != null
                                        ? new Refresh(Method.NEVER, false, null, null)
                                        : refreshBy(option, view.refresh(), shape),
                                view.rewrite());
            }
            requireRights(view, shape, new Rights(snapshot, owner), snapshot);
            return view;
        };
    }

    private Refresh refreshBy(ViewOptionContext clause, Refresh old, ViewShape shape) {
        Method method = old.method() == Method.NEVER ? Method.FORCE : old.method();
        Boolean onCommit = null;
        Long start = null;
        ValueContext next = null;
        for (RefreshOptionContext option : clause.refreshOption()) {
            if (option.method != null) {
                method = Method.valueOf(option.method.getText().toUpperCase(Locale.ROOT));
            } else if (option.ON() != null) {
                onCommit = option.COMMIT() != null;
            } else if (option.START() != null) {
                start = timeOf(binding, option.value());
            } else if (option.NEXT() != null) {
                next = option.value();
            } else if (option.IDENTIFIER() != null
                    && !option.IDENTIFIER().getText().equalsIgnoreCase("ROWID")) {
                throw Syntax.error(option, ErrorCode.SYNTAX_ERROR, "Write WITH PRIMARY KEY or WITH ROWID");
            }
        }
        Optional<String> obstacle = method == Method.FAST ? FastRefresh.obstacle(shape) : Optional.empty();
        boolean scheduled = start != null || next != null;
        if (obstacle.isPresent()) {
            throw Syntax.error(
                    clause,
                    ErrorCode.CANNOT_REFRESH_FAST,
                    "This view cannot be refreshed FAST, as " + obstacle.get() + ". Use FORCE");
        } else if (Objects.equals(onCommit, true)
                && (scheduled || shape.volatility().isPresent())) {
            throw Syntax.error(
                    clause,
                    ErrorCode.CANNOT_REFRESH_ON_COMMIT,
                    "This view cannot be refreshed ON COMMIT, as it "
                            + shape.volatility()
                                    .map(cause -> "depends on " + cause)
                                    .orElse("has a schedule"));
        } else if (!scheduled) {
            return onCommit == null
                    ? new Refresh(method, old.onCommit(), old.dueMillis(), old.next())
                    : new Refresh(method, onCommit, null, null);
        }
        // Against the statement's own SYSDATE, which has no fraction of a second.
        if (next != null && timeOf(binding, next) <= timeOf(binding, SqlParser.expression("SYSDATE"))) {
            throw Syntax.error(next, ErrorCode.INVALID_ARGUMENT, "NEXT must give a time in the future");
        }
        return new Refresh(
                method,
                false,
                start != null ? start : timeOf(binding, Objects.requireNonNull(next)),
                next == null ? null : Syntax.source(next));
    }

    private Optional<MaterializedView> find(ObjectName name) {
        return snapshot.table(name)
                .flatMap(table ->
                        MaterializedView.of(snapshot, table.definition().id()));
    }

    private MaterializedView require(QualifiedNameContext written) {
        return Syntax.at(
                written.start, () -> MaterializedView.named(snapshot, Syntax.objectName(written, binding.schema())));
    }
}
