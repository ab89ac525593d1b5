package dev.granary.sql.algebra;

import dev.granary.model.type.SqlType;
import java.util.List;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;

/** Rows that the coordinator supplies from outside the cells, as those of a dictionary view or a file. */
public final class Supplied extends AbstractRelNode {
    /** What the rows are. The coordinator finds their source by its class. */
    public interface Origin {
        List<SqlType> types();

        /** What EXPLAIN PLAN calls reading them. */
        String operation();

        String name();

        /** The relations that the rows are made from, which are read by plans of their own. */
        default List<RelNode> sources() {
            return List.of();
        }

        /** Those of the sources that are run as they stand, which EXPLAIN PLAN shows. */
        default List<RelNode> queries() {
            return sources();
        }

        /** The same rows, of which it may leave out any that fail these conditions. The rest are still tested. */
        default Origin testedBy(List<RexNode> conditions) {
            return this;
        }
    }

    private final Origin origin;

    public Supplied(Origin origin) {
        super(Relations.CLUSTER, Relations.TRAITS);
        this.origin = origin;
        this.rowType = Types.row(origin.types());
    }

    public Origin origin() {
        return origin;
    }
}
