package dev.granary.sql.statement;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.function.AggregateFunctions;
import dev.granary.sql.optimize.Fences;
import dev.granary.sql.optimize.FilterPushdown;
import dev.granary.sql.parse.Hints;
import dev.granary.sql.schema.SequenceCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** A query's logical plan. It depends on the schema but not on the data, so it is reused until the schema changes. */
public final class QueryPlan {
    /** A user's query as it was bound, which materialized views and constraints may make cheaper. */
    public record Written(RelNode rows, Hints hints) {}

    private final RelNode root;
    private final @Nullable Written written;
    private final List<ObjectName> views;
    private final List<String> names;

    /** A query that reads just the tables that it names, as Granary's own checks must. */
    public QueryPlan(RelNode bound, List<String> names) {
        this(bound, names, null, List.of());
    }

    public QueryPlan(RelNode bound, List<String> names, Hints hints) {
        this(bound, names, hints, List.of());
    }

    private QueryPlan(RelNode bound, List<String> names, @Nullable Hints hints, List<ObjectName> views) {
        this.views = List.copyOf(views);
        Complexity.requireBounded(bound);
        ZonedKeys.refuse(bound);
        RelNode rows = Fences.keepNeeded(bound);
        this.written = hints == null ? null : new Written(rows, hints);
        this.root = FilterPushdown.apply(NestedWindows.separate(rows));
        this.names = List.copyOf(names);
    }

    /** The query that returns the lines of a plan. */
    public static QueryPlan ofPlanLines(List<String> lines) {
        Rows rows = new Rows(lines.stream()
                .map(line -> List.of(Expressions.constant(Datum.of(line), SqlType.TEXT)))
                .toList());
        return new QueryPlan(rows, List.of("PLAN_TABLE_OUTPUT"));
    }

    /** The query that returns every row and column of a table. */
    public static QueryPlan ofTable(TableDefinition table) {
        return new QueryPlan(
                new Scan(table, null, List.of(), null),
                table.columns().stream().map(Column::name).toList());
    }

    /** The query that counts a column's different values. */
    public static QueryPlan ofDistinctCount(TableDefinition table, Column column) {
        return new QueryPlan(
                Relations.aggregate(
                        ofTable(table).root,
                        0,
                        null,
                        List.of(Relations.aggregateCall(
                                AggregateFunctions.COUNT, true, List.of(table.indexOf(column.id())), SqlType.NUMBER))),
                List.of("N"));
    }

    /** The query that returns the different combinations of some columns' values. */
    public static QueryPlan ofDistinctValues(TableDefinition table, List<Integer> columnIds) {
        RelNode all = ofTable(table).root;
        RelNode columns = Relations.project(
                all,
                columnIds.stream()
                        .map(id -> Expressions.column(all, table.indexOf(id)))
                        .toList());
        return new QueryPlan(
                Relations.aggregate(columns, columnIds.size(), null, List.of()),
                columnIds.stream().map(id -> table.column(id).name()).toList());
    }

    /** The rows, if the query only lists values that need no computing. */
    public Optional<List<List<Datum>>> listedRows(Evaluator evaluator) {
        RelNode input = root instanceof Project project ? project.getInput() : root;
        if (!(input instanceof Rows listed)) {
            return Optional.empty();
        }
        List<List<Datum>> rows = new ArrayList<>();
        for (List<RexNode> given : listed.values()) {
            List<Datum> row = new ArrayList<>();
            for (RexNode value : root instanceof Project project ? project.getProjects() : given) {
                Optional<Datum> known = evaluator.known(Expressions.substitute(value, given::get));
                if (known.isEmpty()) {
                    return Optional.empty();
                }
                row.add(known.get());
            }
            rows.add(row);
        }
        return Optional.of(rows);
    }

    /** Throws the error of any fixed value in it. Left until a row reaches it, the error would tell that there is such a row. */
    public void requireComputable(Evaluator evaluator) {
        List<RexNode> values = new ArrayList<>();
        Relations.walk(root, node -> values.addAll(Relations.expressions(node)));
        values.removeIf(SequenceCall::isIn);
        evaluator.requireComputable(values);
    }

    /** Where its rows come from, other than tables. */
    public Stream<Supplied.Origin> suppliers() {
        List<RelNode> nodes = new ArrayList<>();
        Relations.walk(root, nodes::add);
        return nodes.stream()
                .flatMap(node -> node instanceof Supplied supplied ? Stream.of(supplied.origin()) : Stream.empty());
    }

    /** Whether a column may be the text of an interval or a time with a zone, which the query's own conditions would compare as such. */
    public boolean isPrinted(int column) {
        List<RexNode> parts = new ArrayList<>();
        if (written != null && written.rows instanceof Project project) {
            Expressions.walk(project.getProjects().get(column), parts::add);
        }
        return types().get(column).isText()
                && parts.stream().map(Types::of).anyMatch(type -> type.isInterval() || type.isZoned());
    }

    public Optional<Written> written() {
        return Optional.ofNullable(written);
    }

    /** The same answer from other rows. */
    public QueryPlan rewritten(RelNode rows, List<ObjectName> viewsUsed) {
        return new QueryPlan(rows, names, null, viewsUsed);
    }

    /** The materialized views that it was rewritten to use. */
    public List<ObjectName> views() {
        return views;
    }

    public RelNode root() {
        return root;
    }

    public List<String> names() {
        return names;
    }

    public List<SqlType> types() {
        // A column of nothing but NULL is text of no length.
        return Types.of(root).stream()
                .map(type -> type.kind() == SqlType.Kind.VARCHAR2 && type.size() == 0
                        ? SqlType.of(SqlType.Kind.VARCHAR2, 1)
                        : type)
                .toList();
    }
}
