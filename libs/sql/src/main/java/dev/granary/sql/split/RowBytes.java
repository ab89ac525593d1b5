package dev.granary.sql.split;

import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Gather;
import dev.granary.sql.algebra.Types;
import java.util.List;
import org.apache.calcite.util.ImmutableBitSet;

/** Guesses the size of rows on their way from a cell. */
public final class RowBytes {
    /** Text is seldom as long as it may be. */
    private static final int USUAL_LENGTH = 100;

    private RowBytes() {}

    public static int of(List<SqlType> columns) {
        return columns.stream().mapToInt(RowBytes::of).sum();
    }

    /** The bytes that a gather brings of some of its columns. */
    public static double gathered(Gather gather, ImmutableBitSet columns, RowEstimates estimates) {
        return estimates.rows(gather)
                * of(columns.toList().stream().map(Types.of(gather)::get).toList());
    }

    private static int of(SqlType type) {
        if (type.isText() || type.isBinary()) {
            return Integer.BYTES + (type.size() == 0 ? 10 * USUAL_LENGTH : Math.min(type.size(), USUAL_LENGTH));
        }
        return Long.BYTES;
    }
}
