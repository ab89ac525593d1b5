package dev.granary.sql.optimize;

import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/** Leaves out each table that is joined only as the parent of a foreign key, and gives nothing but that key. */
public final class JoinElimination {
    private JoinElimination() {}

    public static RelNode apply(RelNode plan, TrustedKeys keys) {
        return TrustedKeys.hasForeignKeys(plan) ? Relations.replace(plan, node -> eliminate(node, keys)) : plan;
    }

    private static Optional<RelNode> eliminate(RelNode node, TrustedKeys keys) {
        if (!(node instanceof Project)) {
            return Optional.empty();
        }
        FlatQuery whole = FlatQuery.of(node);
        FlatQuery query = whole;
        for (int atom = query.atoms().size() - 1; atom >= 0; atom--) {
            Optional<FlatQuery> shorter = without(query, atom, keys);
            if (shorter.isPresent()) {
                query = shorter.get();
                // Its child may now be no more than a parent itself.
                atom = query.atoms().size();
            }
        }
        return query.atoms().size() == whole.atoms().size()
                ? Optional.empty()
                : Optional.of(Relations.mapParts(query.build(), part -> apply(part, keys)));
    }

    private static Optional<FlatQuery> without(FlatQuery query, int atom, TrustedKeys keys) {
        TrustedKeys.Lookup lookup =
                keys.lookupOf(query, atom, query.conditions()).orElse(null);
        ImmutableBitSet own = query.columnsOf(atom);
        if (lookup == null
                || !own.intersect(Expressions.columnsUsed(query.outputs())).toList().stream()
                        .allMatch(column -> {
                            Integer child = lookup.childColumns().get(column);
                            return child != null
                                    && Types.of(query.column(child)).equals(Types.of(query.column(column)));
                        })) {
            return Optional.empty();
        }
        List<RexNode> conditions = new ArrayList<>(query.conditions());
        conditions.removeAll(lookup.conditions());
        lookup.childColumns().values().stream()
                .filter(column -> !query.tableColumn(column).orElseThrow().notNull())
                .forEach(column ->
                        conditions.add(Expressions.test(SqlStdOperatorTable.IS_NOT_NULL, query.column(column))));
        UnaryOperator<RexNode> moved = value -> Expressions.substitute(value, column -> {
            int kept = lookup.childColumns().getOrDefault(column, column);
            return Expressions.column(
                    kept < own.nth(0) ? kept : kept - own.cardinality(), Types.of(query.column(kept)));
        });
        List<RelNode> atoms = new ArrayList<>(query.atoms());
        atoms.remove(atom);
        return Optional.of(new FlatQuery(
                atoms,
                conditions.stream().map(moved).toList(),
                query.outputs().stream().map(moved).toList()));
    }
}
