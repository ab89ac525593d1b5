package dev.granary.model.fragment;

import dev.granary.model.placement.CellInfo;
import java.util.List;
import java.util.Map;

/**
 * What a read says about clustering and join indexes.
 *
 * @param lenders by segment id, where to borrow the files of the arrangement's dimensions
 * @param joined what the read gives after its own columns. It may then leave out facts that have no row in those dimensions
 */
public record Star(Arrangement arrangement, Map<String, CellInfo> lenders, List<Joined> joined) {
    public static final Star NONE = new Star(Arrangement.NONE, Map.of(), List.of());

    /** A column of a dimension, as a join index holds it for each fact. */
    public record Joined(int coding, int link, int columnId) {
        /** In the place of a column's id: true if the fact has a row in the dimension, and else NULL. */
        public static final int FOUND = -1;
    }

    public static String joinedName(int position) {
        return "j" + position;
    }
}
