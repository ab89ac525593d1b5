package dev.granary.sql.algebra;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;

/**
 * Rows that were filtered in order to hide others. Nothing that could fail may be computed on the hidden rows, since the
 * error would tell of them.
 */
public final class Fence extends SingleRel {
    public Fence(RelNode input) {
        super(Relations.CLUSTER, Relations.TRAITS, input);
    }

    /** The fence goes below any ORDER BY and select list, which see only the rows that are left. */
    public static RelNode around(RelNode rows) {
        return rows instanceof Project || rows instanceof Sort
                ? Relations.withInputs(rows, List.of(around(rows.getInput(0))))
                : new Fence(rows);
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Fence(inputs.get(0));
    }
}
