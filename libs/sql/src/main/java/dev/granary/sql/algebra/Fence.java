package dev.granary.sql.algebra;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Rows that were filtered in order to hide others. Nothing that could fail may be computed on the hidden rows, since the
 * error would tell of them.
 */
public final class Fence extends SingleRel {
    private final ImmutableBitSet keys;
    private final boolean sealed;

    /**
     * A sealed one also keeps out what cannot fail. Otherwise a condition that rules out every segment would spare
     * another part of the query from running, and the absence of that part's error would tell of the hidden values.
     *
     * @param keys the partition key's columns, by which even a sealed one is pruned
     */
    public Fence(RelNode input, ImmutableBitSet keys, boolean sealed) {
        super(Relations.CLUSTER, Relations.TRAITS, input);
        this.keys = keys;
        this.sealed = sealed;
    }

    public Fence sealed() {
        return new Fence(input, keys, true);
    }

    /** Whether a test of this column, if it cannot fail, may be made on the hidden rows too. */
    public boolean admits(int column) {
        return !sealed || keys.get(column);
    }

    /** The fence goes below any ORDER BY and select list, which see only the rows that are left. */
    public static RelNode around(RelNode rows) {
        return rows instanceof Project || rows instanceof Sort
                ? Relations.withInputs(rows, List.of(around(rows.getInput(0))))
                : new Fence(rows, ImmutableBitSet.of(), false);
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Fence(inputs.get(0), keys, sealed);
    }
}
