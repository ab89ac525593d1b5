package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.Attribute;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Declarations;
import dev.granary.model.schema.Index;
import dev.granary.model.type.SqlType;
import dev.granary.sql.grammar.OracleSqlParser.ClusteringContext;
import dev.granary.sql.grammar.OracleSqlParser.ClusteringJoinContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
import dev.granary.sql.grammar.OracleSqlParser.ComparisonTestContext;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexKeyContext;
import dev.granary.sql.grammar.OracleSqlParser.JoinedTableContext;
import dev.granary.sql.grammar.OracleSqlParser.NamedTableContext;
import dev.granary.sql.grammar.OracleSqlParser.NegationContext;
import dev.granary.sql.grammar.OracleSqlParser.ParenthesizedContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.ValueContext;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;

/** Binds the joins and columns of a bitmap join index or of CLUSTERING. */
final class AttributeBinder {
    private static final int MAX_CLUSTERING_COLUMNS = 10;

    private record Named(String name, TableDefinition table) {}

    /** @param table among those that are joined; the facts are the first */
    private record Place(int table, Column column) {}

    private final List<Named> tables = new ArrayList<>();
    private final List<List<Place>> equalities = new ArrayList<>();
    private final Map<Integer, List<Attribute.Hop>> paths = new HashMap<>(Map.of(0, List.of()));

    private AttributeBinder() {}

    static List<Attribute> ofIndex(Binding binding, TableDefinition facts, IndexDefinitionContext index) {
        AttributeBinder binder = new AttributeBinder();
        for (JoinedTableContext item : index.joinedTable()) {
            if (!item.join().isEmpty()
                    || !(item.tableReference() instanceof NamedTableContext named)
                    || named.getChildCount() > (named.tableAlias() == null ? 1 : 2)) {
                throw invalid(item, "A join index lists its tables with commas, and joins them in WHERE");
            }
            TableDefinition table =
                    new TableResolver(binding).source(named.tableName().qualifiedName());
            String name = named.tableAlias() == null
                    ? table.name().name()
                    : Syntax.name(named.tableAlias().aliasName());
            binder.tables.add(table.id() == facts.id() ? 0 : binder.tables.size(), new Named(name, table));
        }
        if (binder.tables.get(0).table.id() != facts.id()) {
            throw invalid(index.table, "The FROM of a join index must have " + facts.name());
        }
        binder.addEqualities(index.expression());
        binder.findPaths(index.expression());
        List<Attribute> attributes = new ArrayList<>();
        for (IndexKeyContext key : index.indexKey()) {
            Attribute attribute = binder.attribute(columnIn(key.value()));
            if (attribute.path().isEmpty()) {
                throw invalid(key, "A join index holds columns of dimensions, not of " + facts.name());
            }
            attributes.add(attribute);
        }
        return distinct(attributes, index.name);
    }

    static List<Attribute> ofClustering(Binding binding, TableDefinition facts, ClusteringContext clause) {
        if (clause.INTERLEAVED() != null) {
            throw Syntax.unsupported(clause, "INTERLEAVED ORDER");
        } else if (!clause.NO().isEmpty()) {
            throw Syntax.unsupported(clause, "Clustering that is switched off by NO");
        } else if (!clause.clusteringJoin().isEmpty()
                && !Syntax.objectName(clause.qualifiedName(0), binding.schema()).equals(facts.name())) {
            throw invalid(clause, "The joins of CLUSTERING must start from " + facts.name());
        }
        AttributeBinder binder = new AttributeBinder();
        binder.tables.add(new Named(facts.name().name(), facts));
        for (ClusteringJoinContext join : clause.clusteringJoin()) {
            TableDefinition table = new TableResolver(binding).source(join.qualifiedName());
            binder.tables.add(new Named(table.name().name(), table));
            binder.addEqualities(join.expression());
        }
        binder.findPaths(clause);
        List<Attribute> order = clause.columnNames().stream()
                .flatMap(group -> group.qualifiedName().stream())
                .map(binder::attribute)
                .toList();
        if (order.size() > MAX_CLUSTERING_COLUMNS) {
            throw Syntax.error(
                    clause,
                    ErrorCode.LIMIT_EXCEEDED,
                    "CLUSTERING takes at most " + MAX_CLUSTERING_COLUMNS + " columns");
        }
        return distinct(order, clause);
    }

    private void addEqualities(ExpressionContext condition) {
        if (condition.conjunction().size() > 1) {
            throw notEquality(condition);
        }
        for (NegationContext part : condition.conjunction(0).negation()) {
            if (ExpressionBinder.solePrimary(part) instanceof ParenthesizedContext inner
                    && inner.expressionList().expression().size() == 1) {
                addEqualities(inner.expressionList().expression(0));
            } else if (part.NOT().isEmpty()
                    && part.test() instanceof ComparisonTestContext test
                    && test.comparison().getText().equals("=")) {
                List<Place> pair = List.of(place(columnIn(part.value())), place(columnIn(test.value())));
                SqlType left = pair.get(0).column.type();
                SqlType right = pair.get(1).column.type();
                if (left.kind() != right.kind() || (left.kind() == SqlType.Kind.CHAR && !left.equals(right))) {
                    throw Syntax.error(
                            part, ErrorCode.TYPE_MISMATCH, "A " + left + " cannot be joined with a " + right + " here");
                }
                equalities.add(pair);
            } else {
                throw notEquality(part);
            }
        }
    }

    /** Outwards from the facts. Each table must be reached once, by a key. */
    private void findPaths(ParserRuleContext where) {
        if (tables.stream().map(named -> named.table.id()).distinct().count() < tables.size()) {
            throw invalid(where, "A table may be joined only once");
        }
        int used = 0;
        for (Deque<Integer> pending = new ArrayDeque<>(List.of(0)); !pending.isEmpty(); ) {
            int from = pending.remove();
            for (int to = 0; to < tables.size(); to++) {
                Map<Integer, Integer> byKey = paths.containsKey(to) ? Map.of() : between(from, to);
                if (!byKey.isEmpty()) {
                    TableDefinition table = tables.get(to).table;
                    requireKey(table, byKey.keySet(), where);
                    Attribute.Hop hop =
                            new Attribute.Hop(List.copyOf(byKey.values()), table.id(), List.copyOf(byKey.keySet()));
                    paths.put(to, Compose.concat(Objects.requireNonNull(paths.get(from)), List.of(hop)));
                    pending.add(to);
                    used += byKey.size();
                }
            }
        }
        if (paths.size() < tables.size() || used < equalities.size()) {
            throw invalid(where, "The joins must reach each dimension from the facts in just one way");
        }
    }

    /** By the id of a column of the second table, that of the first's which it equals. */
    private Map<Integer, Integer> between(int from, int to) {
        Map<Integer, Integer> columns = new TreeMap<>();
        for (List<Place> pair : equalities) {
            int side = pair.get(0).table == to ? 0 : 1;
            if (pair.get(side).table == to && pair.get(1 - side).table == from) {
                columns.put(
                        pair.get(side).column.id(), pair.get(1 - side).column.id());
            }
        }
        return columns;
    }

    private static void requireKey(TableDefinition table, Set<Integer> columnIds, ParserRuleContext where) {
        Declarations declared = table.declarations();
        if (Stream.concat(
                        declared.constraints().stream()
                                .filter(Constraint::isKey)
                                .map(Constraint::columnIds),
                        declared.indexes().stream().filter(Index::unique).map(Index::columnIds))
                .noneMatch(columnIds::containsAll)) {
            throw Syntax.error(
                    where,
                    ErrorCode.DIMENSION_NEEDS_KEY,
                    "Dimension " + table.name() + " needs a primary or unique key on the columns that it is joined by");
        }
    }

    private Attribute attribute(QualifiedNameContext written) {
        Place place = place(written);
        SqlType type = place.column.type();
        if (type.isLob()) {
            throw Syntax.error(
                    written,
                    ErrorCode.INDEX_ON_LOB,
                    "Column " + place.column.name() + " is a " + type + ", which has no order");
        }
        return new Attribute(Objects.requireNonNull(paths.get(place.table)), place.column.id());
    }

    private Place place(QualifiedNameContext written) {
        List<String> parts = Syntax.names(written.identifier());
        List<Place> found = IntStream.range(0, tables.size())
                .filter(i -> parts.size() == 1 || tables.get(i).name.equals(parts.get(parts.size() - 2)))
                .boxed()
                .flatMap(i ->
                        tables
                                .get(i)
                                .table
                                .column(parts.get(parts.size() - 1))
                                .map(column -> new Place(i, column))
                                .stream())
                .toList();
        if (found.size() != 1) {
            throw found.isEmpty()
                    ? Syntax.error(
                            written,
                            ErrorCode.INVALID_IDENTIFIER,
                            "There is no column " + String.join(".", parts) + " here")
                    : Syntax.error(
                            written,
                            ErrorCode.AMBIGUOUS_COLUMN,
                            "More than one column is called " + String.join(".", parts));
        }
        return found.get(0);
    }

    private static QualifiedNameContext columnIn(ValueContext value) {
        if (ExpressionBinder.solePrimary(value) instanceof ColumnReferenceContext column
                && column.OUTER_JOIN() == null) {
            return column.qualifiedName();
        }
        throw invalid(value, "Only a column may stand here");
    }

    private static List<Attribute> distinct(List<Attribute> attributes, ParserRuleContext where) {
        if (Set.copyOf(attributes).size() < attributes.size()) {
            throw Syntax.error(where, ErrorCode.DUPLICATE_COLUMN, "A column is named twice");
        }
        return attributes;
    }

    private static GranaryException notEquality(ParserRuleContext where) {
        return invalid(where, "Dimensions must be joined by equal columns, with AND between them");
    }

    private static GranaryException invalid(ParserRuleContext where, String message) {
        return Syntax.error(where, ErrorCode.INVALID_DEFINITION, message);
    }
}
