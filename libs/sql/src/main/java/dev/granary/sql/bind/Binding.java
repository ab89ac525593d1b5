package dev.granary.sql.bind;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.function.Arithmetic;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.grammar.OracleSqlLexer;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.kafka.BatchRows;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.session.SessionSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.antlr.v4.runtime.tree.Trees;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** What the binders of one statement share. */
final class Binding {
    /** Counted with views and WITH queries written out at each use, as they may run. */
    static final int MAX_QUERY_BLOCKS = 5000;

    static final int MAX_VIEW_DEPTH = 32;

    private record OpenView(ObjectName name, QueryContext query, Map<Integer, List<String>> stars) {}

    final Environment environment;
    final Evaluator evaluator;
    final Conversions conversions;
    final Comparisons comparisons;
    final Arithmetic arithmetic;
    final Clearance clearance;
    final List<ResolvedName> resolved = new ArrayList<>();

    /** What the statement may read besides tables, if it is a feed's. */
    @Nullable
    BatchRows batch;

    /** That of the statement, if this one is for a policy or a default within it. */
    private final @Nullable Binding outer;

    private final String schema;

    private final Map<Integer, Integer> parametersByOffset = new HashMap<>();
    private final IdentityHashMap<RexNode, ParserRuleContext> columnSources = new IdentityHashMap<>();
    private final Deque<OpenView> openViews = new ArrayDeque<>();
    private final Map<ObjectName, Surroundings.CommonTable> boundViews = new HashMap<>();
    private boolean parametersAllowed = true;
    private int queryBlocks;
    private int outerIds;
    private boolean reusable = true;

    Binding(Environment environment, Evaluator evaluator) {
        this(
                environment,
                evaluator,
                null,
                new Clearance(environment.snapshot(), environment.user(), null, environment.trusted()));
    }

    private Binding(Environment environment, Evaluator evaluator, @Nullable Binding outer, Clearance clearance) {
        this.outer = outer;
        this.clearance = clearance;
        this.schema = Objects.requireNonNullElse(
                clearance.home, environment.settings().schemaOf(environment.user()));
        this.parametersAllowed = clearance.home == null;
        this.evaluator = evaluator;
        this.environment = environment;
        this.conversions = new Conversions(environment.settings());
        this.comparisons = new Comparisons(conversions);
        this.arithmetic = new Arithmetic(conversions);
    }

    /** For stored text that is a part of this statement, but has another user's privileges and another schema's names. */
    Binding actingFor(String user, String home, SessionSettings settings) {
        return new Binding(
                environment.with(settings, List.of()),
                evaluator,
                this,
                new Clearance(environment.snapshot(), user, home, environment.trusted()));
    }

    /** For a materialized view's query, which means the same whoever asks. */
    Binding asOwner(String owner, SessionSettings settings) {
        Snapshot snapshot = environment.snapshot();
        return new Binding(
                new Environment(snapshot, owner, settings, List.of(), environment.remote(), false, Map.of()),
                evaluator,
                null,
                new Clearance(snapshot, owner, owner, false));
    }

    boolean isNested() {
        return outer != null;
    }

    /** Whether a sub-query here is a policy's own, rather than that of a view which the policy names. */
    boolean isPolicyText() {
        return isNested() && openViews.isEmpty();
    }

    /** Whose privileges and links the text that is being bound has. */
    String definer() {
        return openViews.isEmpty() ? clearance.reader.user() : schema();
    }

    void require(Securable object, ObjectPrivilege privilege) {
        clearance.require(definer(), object, privilege);
    }

    /** Says that the statement's meaning holds only for this request. */
    void dependOnRequest() {
        reusable = false;
        if (outer != null) {
            outer.dependOnRequest();
        }
    }

    boolean isReusable() {
        return reusable;
    }

    /** The schema of unqualified names: a view's own while it is bound, else the session's. */
    String schema() {
        return openViews.isEmpty() ? schema : openViews.element().name().schema();
    }

    /** The name of something to create, whose schema must exist. */
    ObjectName newName(QualifiedNameContext written) {
        ObjectName name = Syntax.objectName(written, schema());
        if (!name.schema().equals(schema()) && !environment.snapshot().users().containsKey(name.schema())) {
            throw Syntax.error(written, ErrorCode.INVALID_IDENTIFIER, "There is no schema " + name.schema());
        }
        return name;
    }

    /** Numbers the statement's parameters in the order in which they are written, which is not the order of binding. */
    void numberParameters(ParserRuleContext statement) {
        Map<String, Integer> indexes = new HashMap<>();
        for (Object node : Trees.findAllTokenNodes(statement, OracleSqlLexer.PARAMETER)) {
            Token token = ((TerminalNode) node).getSymbol();
            String name = SqlParser.parameterName(token);
            indexes.putIfAbsent(name, indexes.size());
            parametersByOffset.put(token.getStartIndex(), Objects.requireNonNull(indexes.get(name)));
        }
        int given = environment.parameterTypes().size();
        if (given > indexes.size() && !indexes.isEmpty()) {
            throw Syntax.error(
                    statement,
                    ErrorCode.UNBOUND_PARAMETER,
                    "The statement has " + indexes.size() + " parameters, but " + given + " values were given");
        }
    }

    void forbidParameters() {
        parametersAllowed = false;
    }

    RexNode parameter(Token token) {
        if (!parametersAllowed) {
            throw Syntax.error(token, ErrorCode.UNBOUND_PARAMETER, "A definition cannot use bind parameters");
        }
        int index = Objects.requireNonNull(parametersByOffset.get(token.getStartIndex()));
        if (index >= environment.parameterTypes().size()) {
            throw Syntax.error(
                    token, ErrorCode.UNBOUND_PARAMETER, "No value was given for parameter " + token.getText());
        }
        SqlType type = environment.parameterTypes().get(index).orElse(Expressions.UNTYPED);
        return Expressions.call(new Meaning.Parameter(index), type, List.of());
    }

    /** Remembers where a column was written, for errors that are found only after grouping. */
    RexNode written(RexNode column, ParserRuleContext source) {
        columnSources.put(column, source);
        return column;
    }

    @Nullable
    ParserRuleContext sourceOf(RexNode column) {
        return columnSources.get(column);
    }

    int nextOuterId() {
        return outer != null ? outer.nextOuterId() : outerIds++;
    }

    int queryBlocks() {
        return queryBlocks;
    }

    void countQueryBlocks(int count, ParserRuleContext where) {
        queryBlocks += count;
        if (queryBlocks > MAX_QUERY_BLOCKS) {
            throw Syntax.error(
                    where,
                    ErrorCode.LIMIT_EXCEEDED,
                    "A statement may have at most " + MAX_QUERY_BLOCKS
                            + " SELECTs, counting each use of a view or WITH query");
        }
    }

    /** Which of some columns a * stands for: in a view, as in Oracle, only those that there were when it was created. */
    List<String> starColumns(ParserRuleContext star, List<String> present) {
        OpenView view = openViews.peek();
        return view == null
                ? present
                : view.stars()
                        .computeIfAbsent(
                                star.start.getTokenIndex() - view.query().start.getTokenIndex(), offset -> present);
    }

    /** The same rows for each use of a view, so that they can be shared. */
    Relation once(ObjectName view, ParserRuleContext use, Supplier<Relation> bind) {
        Surroundings.CommonTable bound = boundViews.get(view);
        if (bound == null) {
            int before = queryBlocks;
            Relation relation = bind.get();
            boundViews.put(view, new Surroundings.CommonTable(relation, queryBlocks - before));
            return relation;
        }
        countQueryBlocks(bound.queryBlocks(), use);
        return Objects.requireNonNull(bound.relation());
    }

    /** Binds a view's query, and adds to the stars any that it meets for the first time. */
    Relation view(ObjectName view, QueryContext query, Map<Integer, List<String>> stars) {
        if (openViews.stream().anyMatch(open -> open.name().equals(view))) {
            throw new GranaryException(ErrorCode.INVALID_VIEW, "View " + view + " is defined in terms of itself");
        } else if (openViews.size() == MAX_VIEW_DEPTH) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED, "Views may be nested at most " + MAX_VIEW_DEPTH + " deep");
        }
        openViews.push(new OpenView(view, query, stars));
        try {
            return new QueryBinder(this).bind(query, Surroundings.NONE);
        } finally {
            openViews.pop();
        }
    }
}
