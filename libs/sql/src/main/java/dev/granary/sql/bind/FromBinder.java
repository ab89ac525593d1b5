package dev.granary.sql.bind;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.cube.CubeSources;
import dev.granary.sql.function.ConditionalFunctions;
import dev.granary.sql.grammar.OracleSqlParser.CubeRowsContext;
import dev.granary.sql.grammar.OracleSqlParser.DerivedTableContext;
import dev.granary.sql.grammar.OracleSqlParser.ExpressionContext;
import dev.granary.sql.grammar.OracleSqlParser.JoinContext;
import dev.granary.sql.grammar.OracleSqlParser.JoinTypeContext;
import dev.granary.sql.grammar.OracleSqlParser.JoinedTableContext;
import dev.granary.sql.grammar.OracleSqlParser.NamedTableContext;
import dev.granary.sql.grammar.OracleSqlParser.NestedJoinContext;
import dev.granary.sql.grammar.OracleSqlParser.ReshapeContext;
import dev.granary.sql.grammar.OracleSqlParser.TableAliasContext;
import dev.granary.sql.grammar.OracleSqlParser.TableFunctionContext;
import dev.granary.sql.grammar.OracleSqlParser.TableReferenceContext;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/** Binds a FROM clause. */
final class FromBinder {
    static final int MAX_TABLES = 100;

    private final Binding binding;
    private final Surroundings surroundings;
    private final List<Relation> items = new ArrayList<>();
    private int tables;

    FromBinder(Binding binding, Surroundings surroundings) {
        this.binding = binding;
        this.surroundings = surroundings;
    }

    Relation bind(List<JoinedTableContext> written) {
        Relation all = null;
        for (JoinedTableContext item : written) {
            if (all == null) {
                all = joined(item);
                items.add(all);
            } else if (isLateral(item.tableReference())) {
                all = joinAll(lateral(all, item.tableReference(), false, null), item.join());
                items.clear();
                items.add(all);
            } else {
                Relation next = joined(item);
                items.add(next);
                all = beside(all, next, Relations.join(all.rel(), next.rel(), JoinRelType.INNER, List.of()));
            }
        }
        return all == null ? Relation.nothing() : all;
    }

    /** What the commas separate. A LATERAL item is one with all before it. */
    List<Relation> items() {
        return items;
    }

    private Relation joined(JoinedTableContext item) {
        return joinAll(table(item.tableReference(), surroundings), item.join());
    }

    private Relation joinAll(Relation first, List<JoinContext> joins) {
        Relation result = first;
        for (JoinContext join : joins) {
            result = join(result, join);
        }
        return result;
    }

    private Relation join(Relation left, JoinContext join) {
        if (join.tableReference() == null) {
            return reshaped(left, join);
        }
        JoinRelType type = typeOf(join.joinType());
        if ((join.before != null && type != JoinRelType.RIGHT) || (join.after != null && type != JoinRelType.LEFT)) {
            throw Syntax.error(
                    join,
                    ErrorCode.INVALID_OUTER_JOIN,
                    "PARTITION BY must follow the optional side of a LEFT or RIGHT join");
        } else if (join.APPLY() != null || isLateral(join.tableReference())) {
            if (join.after != null || !join.reshape().isEmpty()) {
                throw Syntax.unsupported(join, "LATERAL with PARTITION BY, PIVOT or UNPIVOT");
            }
            if (type.generatesNullsOnLeft() || join.NATURAL() != null || join.USING() != null) {
                throw Syntax.unsupported(join, "LATERAL in a RIGHT, FULL, NATURAL or USING join");
            }
            return lateral(
                    left, join.tableReference(), join.OUTER() != null || type == JoinRelType.LEFT, join.expression());
        }
        Relation right = reshaped(table(join.tableReference(), surroundings), join);
        Relation both = beside(left, right, Relations.join(left.rel(), right.rel(), type, List.of()));
        if (join.NATURAL() != null) {
            List<String> shared = new ArrayList<>(visibleNames(left));
            shared.retainAll(visibleNames(right));
            return Syntax.at(join.start, () -> using(left, right, both, join, shared));
        } else if (join.USING() != null) {
            return Syntax.at(
                    join.identifierList().start,
                    () -> using(
                            left,
                            right,
                            both,
                            join,
                            Syntax.names(join.identifierList().identifier())));
        } else if (join.expression() == null) {
            return both;
        }
        RexNode condition = new ExpressionBinder(new Scope(binding, both, surroundings), Clause.perRow("ON"))
                .condition(join.expression());
        return both.with(joinOn(left, right, join, condition));
    }

    private RelNode joinOn(Relation left, Relation right, JoinContext join, RexNode condition) {
        if (join.partitionedBy().isEmpty()) {
            return OuterJoins.join(binding, left.rel(), right.rel(), typeOf(join.joinType()), condition);
        }
        boolean onLeft = join.before != null;
        Scope partitioned = new Scope(binding, onLeft ? left : right, Surroundings.NONE);
        return PartitionedJoin.of(partitioned, join.partitionedBy(0), left.rel(), right.rel(), onLeft, condition);
    }

    private Relation reshaped(Relation source, JoinContext join) {
        Relation result = source;
        for (ReshapeContext reshape : join.reshape()) {
            result = Pivots.bind(binding, result, reshape, surroundings);
        }
        return result;
    }

    /** The shared columns come first, once each. */
    private Relation using(Relation left, Relation right, Relation both, JoinContext join, List<String> names) {
        List<RexNode> conditions = new ArrayList<>();
        List<RexNode> columns = new ArrayList<>();
        List<Relation.Field> fields = new ArrayList<>();
        for (String name : names) {
            RexNode fromLeft = Expressions.column(both.rel(), onlyColumn(left, name));
            RexNode fromRight = Expressions.column(both.rel(), left.fields().size() + onlyColumn(right, name));
            conditions.add(binding.comparisons.compare(SqlStdOperatorTable.EQUALS, fromLeft, fromRight));
            columns.add(
                    switch (typeOf(join.joinType())) {
                        case FULL -> ConditionalFunctions.coalesce(binding.conversions, List.of(fromLeft, fromRight));
                        case RIGHT -> fromRight;
                        default -> fromLeft;
                    });
            fields.add(new Relation.Field(null, null, name, false));
        }
        columns.addAll(Expressions.columns(both.rel(), both.fields().size()));
        both.fields()
                .forEach(field -> fields.add(new Relation.Field(
                        field.schema(), field.table(), field.name(), field.merged() || names.contains(field.name()))));
        return new Relation(Relations.project(joinOn(left, right, join, Expressions.and(conditions)), columns), fields);
    }

    private Relation lateral(
            Relation left, TableReferenceContext reference, boolean outer, @Nullable ExpressionContext on) {
        Correlation correlation = new Correlation(new Scope(binding, left, surroundings), binding);
        Surroundings inside = surroundings.within(correlation);
        Relation right = table(reference, inside);
        RelNode rows = right.rel();
        if (on != null) {
            rows = Relations.filter(
                    rows,
                    List.of(new ExpressionBinder(new Scope(binding, right, inside), Clause.perRow("ON"))
                            .condition(on)));
        }
        Map<Integer, Integer> columns = new HashMap<>();
        correlation.outerIds().forEach((column, id) -> columns.put(id, ((RexInputRef) column).getIndex()));
        return beside(left, right, new LateralJoin(left.rel(), rows, columns, outer));
    }

    private Relation table(TableReferenceContext reference, Surroundings visible) {
        if (reference instanceof NestedJoinContext nested) {
            return joined(nested.joinedTable());
        } else if (++tables > MAX_TABLES) {
            throw Syntax.error(
                    reference, ErrorCode.LIMIT_EXCEEDED, "A FROM clause may have at most " + MAX_TABLES + " tables");
        }
        Relation relation;
        if (reference instanceof DerivedTableContext derived) {
            relation = new QueryBinder(binding).bind(derived.query(), visible);
        } else if (reference instanceof CubeRowsContext cube) {
            TextBinder.Bound rows = CubeSources.bind(cube.cubeSource(), new TextBinder(binding, visible));
            relation = Relation.of(rows.rel(), rows.names());
        } else if (reference instanceof NamedTableContext named) {
            relation = new TableResolver(binding).resolve(named, visible);
        } else {
            relation = new TableResolver(binding).resolve((TableFunctionContext) reference, visible);
        }
        TableAliasContext alias = reference.getRuleContext(TableAliasContext.class, 0);
        return alias == null ? relation : relation.calledBy(null, Syntax.name(alias.aliasName()));
    }

    private static int onlyColumn(Relation side, String name) {
        int[] matches = IntStream.range(0, side.fields().size())
                .filter(i -> side.fields().get(i).name().equals(name)
                        && !side.fields().get(i).merged())
                .toArray();
        if (matches.length != 1) {
            throw new GranaryException(
                    matches.length == 0 ? ErrorCode.INVALID_IDENTIFIER : ErrorCode.AMBIGUOUS_COLUMN,
                    "Each side of the join must have exactly one column called " + name);
        }
        return matches[0];
    }

    private static List<String> visibleNames(Relation side) {
        return side.fields().stream()
                .filter(field -> !field.merged() && !field.isHidden())
                .map(Relation.Field::name)
                .distinct()
                .toList();
    }

    private static Relation beside(Relation left, Relation right, RelNode joined) {
        return new Relation(
                joined,
                Stream.concat(left.fields().stream(), right.fields().stream()).toList());
    }

    static boolean isLateral(TableReferenceContext reference) {
        return reference instanceof DerivedTableContext derived && derived.LATERAL() != null;
    }

    private static JoinRelType typeOf(@Nullable JoinTypeContext type) {
        if (type == null || (type.LEFT() == null && type.RIGHT() == null && type.FULL() == null)) {
            return JoinRelType.INNER;
        }
        return JoinRelType.valueOf(type.start.getText().toUpperCase(Locale.ROOT));
    }
}
