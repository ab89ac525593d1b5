package dev.granary.sql.optimize;

import dev.granary.model.schema.Constraint;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** The constraints that a session may rely on: those that are validated, and with trust those that say RELY. */
public record TrustedKeys(boolean trusts) {
    /**
     * A join that keeps each row of a child exactly once, unless its foreign key is NULL.
     *
     * @param childColumns by the parent's column, the child's that equals it
     */
    public record Lookup(Map<Integer, Integer> childColumns, List<RexNode> conditions) {}

    static boolean hasForeignKeys(RelNode plan) {
        return Relations.scans(plan).stream()
                .flatMap(scan -> scan.table().declarations().constraints().stream())
                .anyMatch(constraint -> constraint.reference() != null);
    }

    /** The positions of the columns of each unique key. */
    public Stream<List<Integer>> keysOf(Scan scan) {
        return constraintsOf(scan)
                .filter(Constraint::isKey)
                .map(key -> key.columnIds().stream().map(scan.table()::indexOf).toList());
    }

    /** How an atom is joined, if only as the parent of a foreign key. No other of the conditions may use it. */
    public Optional<Lookup> lookupOf(FlatQuery query, int atom, List<RexNode> conditions) {
        if (!(query.atoms().get(atom) instanceof Scan parent) || parent.onlyPartition() != null) {
            return Optional.empty();
        }
        ImmutableBitSet own = query.columnsOf(atom);
        List<RexNode> joining = conditions.stream()
                .filter(condition -> own.intersects(Expressions.columnsUsed(List.of(condition))))
                .toList();
        if (!joining.stream().allMatch(Expressions::equatesColumns)) {
            return Optional.empty();
        }
        Set<ImmutableBitSet> pairs = joining.stream()
                .map(condition -> Expressions.columnsUsed(List.of(condition)))
                .collect(Collectors.toSet());
        for (int other = 0; other < query.atoms().size(); other++) {
            if (other == atom || !(query.atoms().get(other) instanceof Scan child)) {
                continue;
            }
            for (Constraint key : constraintsOf(child).toList()) {
                Constraint.Reference reference = key.reference();
                if (reference == null
                        || reference.tableId() != parent.table().id()
                        || constraintsOf(parent).noneMatch(unique -> key.refersTo(reference.tableId(), unique))) {
                    continue;
                }
                Map<Integer, Integer> columns = new HashMap<>();
                for (int i = 0; i < key.columnIds().size(); i++) {
                    columns.put(
                            query.offsetOf(atom)
                                    + parent.table()
                                            .indexOf(reference.columnIds().get(i)),
                            query.offsetOf(other)
                                    + child.table().indexOf(key.columnIds().get(i)));
                }
                if (pairs.equals(columns.entrySet().stream()
                        .map(pair -> ImmutableBitSet.of(pair.getKey(), pair.getValue()))
                        .collect(Collectors.toSet()))) {
                    return Optional.of(new Lookup(columns, joining));
                }
            }
        }
        return Optional.empty();
    }

    /** Nothing is known of a table's past. */
    private Stream<Constraint> constraintsOf(Scan scan) {
        return scan.table().declarations().constraints().stream()
                .filter(constraint -> scan.asOf() == null
                        && (constraint.state().validated()
                                || (trusts && constraint.state().rely())));
    }
}
