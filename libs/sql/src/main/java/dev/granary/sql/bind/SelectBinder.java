package dev.granary.sql.bind;

import dev.granary.model.error.ErrorCode;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.grammar.OracleSqlParser.AliasedContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.OrderByContext;
import dev.granary.sql.grammar.OracleSqlParser.ParenthesizedContext;
import dev.granary.sql.grammar.OracleSqlParser.PrimaryContext;
import dev.granary.sql.grammar.OracleSqlParser.SelectContext;
import dev.granary.sql.grammar.OracleSqlParser.SelectItemContext;
import dev.granary.sql.grammar.OracleSqlParser.SiblingOrderContext;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Binds one SELECT, clause by clause in the order in which they apply. */
final class SelectBinder {
    private final Binding binding;
    private final SelectContext select;
    private final Surroundings surroundings;
    private final SourceRows source;

    SelectBinder(
            Binding binding, SelectContext select, Surroundings surroundings, @Nullable SiblingOrderContext siblings) {
        binding.countQueryBlocks(1, select);
        this.binding = binding;
        this.select = select;
        this.surroundings = surroundings;
        this.source = new SourceRows(binding, select, surroundings, siblings);
    }

    Selection bind(@Nullable OrderByContext orderBy) {
        Scope scope = source.scope().with(Grouping::groupId);
        if (select.model() == null) {
            SelectList list =
                    list(source.from(), select.GROUP() == null ? scope : scope.with(Grouping::nested), orderBy);
            return finish(list, grouped(list.expressions(), scope), orderBy);
        }
        SelectList inputs = new SelectList();
        for (AliasedContext column : ModelBinder.columnsOf(select.model())) {
            inputs.add(
                    new ExpressionBinder(scope, Clause.SELECT).bind(column.expression()),
                    nameOf(column.expression(), column.identifier()));
        }
        Computed input = grouped(inputs.expressions(), scope);
        Relation cells = ModelBinder.bind(
                binding,
                select.model(),
                inputs.over(input.rows.rel(), input.values).sorted(null, null),
                surroundings);
        SelectList list = list(cells, new Scope(binding, cells, surroundings), orderBy);
        if (aggregates(list.expressions())) {
            throw Syntax.error(
                    select, ErrorCode.MISPLACED_FUNCTION, "With MODEL, an aggregate belongs in MEASURES or in a rule");
        }
        return finish(list, new Computed(OrderedRows.unordered(cells.rel()), list.expressions()), orderBy);
    }

    /** The step of a recursive WITH query: its select list, and then the hidden columns of its FROM. */
    RelNode bindStep() {
        Relation from = source.from();
        List<RexNode> values = new ArrayList<>(list(from, source.scope(), null).expressions());
        if (aggregates(values)
                || Stream.of(
                                select.GROUP(),
                                select.having,
                                select.DISTINCT(),
                                select.UNIQUE(),
                                select.connectBy(),
                                select.model())
                        .anyMatch(Objects::nonNull)) {
            throw RecursiveWith.invalid(
                    select,
                    "The step of a recursive WITH query cannot have an aggregate, GROUP BY, DISTINCT, CONNECT BY or MODEL");
        }
        IntStream.range(0, from.fields().size())
                .filter(i -> from.fields().get(i).isHidden())
                .forEach(i -> values.add(Expressions.column(from.rel(), i)));
        return Relations.project(source.rows().rel(), values);
    }

    /** Expressions, and the rows that they are computed from. */
    private record Computed(OrderedRows rows, List<RexNode> values) {}

    private SelectList list(Relation from, Scope scope, @Nullable OrderByContext orderBy) {
        SelectList list = new SelectList();
        select.selectItem().forEach(item -> addItem(list, item, from, scope));
        list.orderBy(orderBy, scope);
        return list;
    }

    private Computed grouped(List<RexNode> values, Scope scope) {
        if (select.GROUP() == null && select.having == null && !aggregates(values)) {
            return new Computed(source.rows(), values);
        }
        Grouping grouping = Grouping.by(source.scope(), select.groupingElement());
        boolean nested = values.stream().anyMatch(Grouping::hasNestedAggregate);
        List<RexNode> computed = values.stream()
                .map(nested ? grouping::rewriteInner : grouping::rewrite)
                .toList();
        List<RexNode> having = new ArrayList<>(grouping.nonEmpty());
        if (select.having != null) {
            having.add(grouping.rewrite(new ExpressionBinder(scope, Clause.HAVING).condition(select.having)));
        }
        RelNode rows = Relations.filter(grouping.aggregate(source.rows().rel()), having);
        if (nested) {
            Grouping all = Grouping.of(binding, List.of());
            computed = computed.stream().map(all::rewrite).toList();
            rows = all.aggregate(rows);
        }
        return new Computed(OrderedRows.unordered(rows), computed);
    }

    private Selection finish(SelectList list, Computed input, @Nullable OrderByContext orderBy) {
        RelNode rows = input.rows.rel();
        List<RexNode> computed = input.values;
        if (select.DISTINCT() != null || select.UNIQUE() != null) {
            List<RexNode> returned = computed.subList(0, list.returnedCount());
            Grouping distinct = Grouping.distinct(binding, returned);
            List<RexNode> sortOnly = computed.subList(returned.size(), computed.size());
            computed = Stream.concat(
                            returned.stream().map(distinct::rewrite),
                            sortOnly.stream()
                                    .map(key -> Syntax.at(
                                            Objects.requireNonNull(orderBy).start, () -> distinct.rewrite(key))))
                    .toList();
            return list.over(distinct.aggregate(rows), computed);
        }
        return orderBy == null ? list.inOrderOf(input.rows, computed) : list.over(rows, computed);
    }

    private static boolean aggregates(List<RexNode> values) {
        return values.stream().anyMatch(value -> Expressions.contains(value, Meaning.Aggregated.class));
    }

    private void addItem(SelectList list, SelectItemContext item, Relation from, Scope scope) {
        if (item.expression() != null) {
            list.add(
                    new ExpressionBinder(scope, Clause.SELECT).bind(item.expression()),
                    nameOf(item.expression(), item.identifier()));
            return;
        }
        List<String> qualifier = item.qualifiedName() == null
                ? List.of()
                : Syntax.names(item.qualifiedName().identifier());
        int before = list.returnedCount();
        List<String> present = from.fields().stream()
                .filter(field -> field.belongsTo(qualifier) && !field.isHidden())
                .map(SelectBinder::labelOf)
                .toList();
        Set<String> meant = new HashSet<>(binding.starColumns(item, present));
        if ((select.DISTINCT() != null || select.UNIQUE() != null)
                && !Set.copyOf(present).containsAll(meant)) {
            throw Syntax.error(item, ErrorCode.INVALID_IDENTIFIER, "A column that its * stands for has gone");
        }
        for (int i = 0; i < from.fields().size(); i++) {
            if (from.fields().get(i).belongsTo(qualifier)
                    && meant.contains(labelOf(from.fields().get(i)))) {
                list.add(
                        binding.written(Expressions.column(from.rel(), i), item),
                        from.fields().get(i).name());
            }
        }
        if (list.returnedCount() == before) {
            throw Syntax.error(item, ErrorCode.INVALID_IDENTIFIER, "FROM has no table " + String.join(".", qualifier));
        }
    }

    private static String labelOf(Relation.Field field) {
        return field.table() == null ? field.name() : field.table() + "." + field.name();
    }

    /** An expression without an alias is named by its text, as Oracle does it. */
    static String nameOf(ExpressionContext expression, @Nullable IdentifierContext alias) {
        if (alias != null) {
            return Syntax.name(alias);
        }
        ColumnReferenceContext column = bareColumn(expression);
        if (column != null) {
            List<IdentifierContext> parts = column.qualifiedName().identifier();
            return Syntax.name(parts.get(parts.size() - 1));
        }
        String text = expression.getText().toUpperCase(Locale.ROOT);
        return text.substring(
                0, text.offsetByCodePoints(0, Math.min(text.codePointCount(0, text.length()), Syntax.MAX_NAME_LENGTH)));
    }

    private static @Nullable ColumnReferenceContext bareColumn(ExpressionContext expression) {
        PrimaryContext primary = ExpressionBinder.solePrimary(expression);
        if (primary instanceof ParenthesizedContext inner) {
            return bareColumn(inner.expressionList().expression(0));
        }
        return primary instanceof ColumnReferenceContext column ? column : null;
    }
}
